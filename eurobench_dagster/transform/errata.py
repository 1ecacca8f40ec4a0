"""Applies a user's errata. One that no longer matches its row is an error."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from eurobench_dagster.config.errata import Erratum
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import ITEM, LETTERS
from eurobench_dagster.transform.groups import free


def apply_errata(rows: pl.DataFrame, errata: Sequence[Erratum]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Corrects text and overrides `groups`. Returns the rows, and a ledger line for each erratum.

    A dropped item keeps its row here: the plan takes it out of every language.
    """
    changed: dict[tuple[str, str], dict[str, Any]] = {}
    lines = []
    for erratum in errata:
        key = (erratum.split, erratum.id)
        if key not in changed:
            found = rows.filter(split=erratum.split, id=erratum.id)
            if found.is_empty():
                raise _stale(erratum, f"`{erratum.split}` has no such item")
            changed[key] = found.row(0, named=True)
        action, detail = _apply(erratum, changed[key])
        line = {"split": erratum.split, "id": erratum.id, "action": action, "reason": "erratum", "detail": detail}
        lines.append(line | {"lang": erratum.lang})
    if changed:
        rows = rows.update(pl.DataFrame(list(changed.values()), schema=rows.schema), on=ITEM)
    return rows, pl.DataFrame(lines, schema=ledger.SCHEMA)


def _apply(erratum: Erratum, row: dict[str, Any]) -> tuple[str, str]:
    texts = {"question": row["question"], "passage": row["passage"], **dict(zip(LETTERS, row["choices"], strict=False))}
    text, was, now = texts.get(erratum.field), erratum.was, erratum.now
    if was is not None and not _matches(text, was, now):
        options = "".join(f"\n  {name}: {value}" for name, value in texts.items() if value)
        raise _stale(erratum, f"expected {was!r} once in `{erratum.field}`, but the source has:{options}\n")
    if erratum.pins is not None:
        everything = free(len(row["choices"]))
        groups = everything if erratum.pins == "none" else erratum.pins
        if not everything or "".join(sorted(groups.replace("|", ""))) != everything:
            raise _stale(erratum, f"`pins` must name each of its options ({everything or 'it has none'}) once")
        row["groups"] = groups
        return "pinned", f"{groups}: {erratum.reason}"
    if text is None or was is None or now is None:
        return "dropped", erratum.reason
    corrected = (text.replace(was, now) if was else now).strip()
    if erratum.field in row:
        row[erratum.field] = corrected
    else:
        row["choices"][LETTERS.index(erratum.field)] = corrected
    return "repaired", f"{erratum.field}: {was!r} -> {now!r}: {erratum.reason}"


def _matches(text: str | None, was: str, now: str | None) -> bool:
    if text is None or text == was:
        return text == was
    already_corrected = now is not None and was in now and now in text
    return bool(was) and text.count(was) == 1 and not already_corrected


def _stale(erratum: Erratum, cause: str) -> EuroBenchError:
    item = " ".join(filter(None, [erratum.benchmark, erratum.id, erratum.lang and f"({erratum.lang})"]))
    end = "" if cause.endswith("\n") else ". "
    return EuroBenchError(f"errata.yaml: the erratum for {item} doesn't match: {cause}{end}Correct or remove it.")
