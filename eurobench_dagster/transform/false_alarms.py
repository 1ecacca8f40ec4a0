"""Closes the flags that an erratum accepts, for as long as their row's text is unchanged."""

import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import polars as pl

from eurobench_dagster.config.errata import Erratum
from eurobench_dagster.errors import some
from eurobench_dagster.transform.columns import ITEM
from eurobench_dagster.transform.errata import Row, matches, rows_of, texts_of, warnings_about


class Accepted(NamedTuple):
    flags: pl.DataFrame  # a false alarm's line has the action `accepted`
    warnings: list[str]
    first_seen: dict[str, str]


def checksum(row: Row) -> str:
    """Of a row's passage, question and options in the source's order. The review desk computes the same."""
    joined = "\x1f".join(text for name, text in texts_of(row).items() if text or name != "passage")
    return f"{zlib.crc32(joined.encode()):08x}"


def vouches_for(erratum: Erratum, row: Row) -> bool:
    """Whether an `accept` was written for the text that this row has, as far as the erratum itself says."""
    return erratum.checksum in (None, checksum(row)) and matches(texts_of(row).get(erratum.field), erratum)


def accept_flags(
    flags: pl.DataFrame, rows: pl.DataFrame, errata: Sequence[Erratum], first_seen: Mapping[str, str]
) -> Accepted:
    """`flags` and `rows` are one language's, the rows corrected but not shuffled.

    An erratum without a `checksum` holds for the text that its row had when it was first applied: `first_seen`.
    """
    if not errata:
        return Accepted(flags, [], {})
    found, raised = rows_of(rows, [erratum.item for erratum in errata]), set(flags.select(*ITEM, "reason").rows())
    accepted: dict[tuple[str, str, str | None], str] = {}
    seen: dict[str, str] = {}
    idle, lapsed, unsealed = defaultdict(list), [], []
    for erratum in errata:
        flag, name = (*erratum.item, erratum.accept), f"{erratum.split} {erratum.id} {erratum.accept}"
        if erratum.item not in found:
            idle["accept a flag of an item that this language lacks"].append(erratum)
            continue
        row = found[erratum.item]
        expected = erratum.checksum or seen.setdefault(name, first_seen.get(name, checksum(row)))
        if flag not in raised:
            idle["accept a flag that isn't raised"].append(erratum)
        elif expected != checksum(row) or not vouches_for(erratum, row):
            lapsed.append((flag, f"{erratum.id} (`checksum: {checksum(row)}`)"))
        elif flag in accepted:
            idle["are given twice"].append(erratum)
        else:
            accepted[flag] = erratum.reason
            unsealed += [] if erratum.checksum else [f"{erratum.id} (`checksum: {expected}`)"]
    warnings = warnings_about(idle)
    if reopened := [said for flag, said in lapsed if flag not in accepted]:
        warnings.append(
            f"accepted flags are open again, as the text has changed: {some(reopened)}. Read each in report.html, and "
            "accept it there or give its erratum that checksum."
        )
    if unsealed:
        warnings.append(
            f"only this output folder knows which text was accepted for {some(unsealed)}. Add the checksum to the "
            "erratum, so that a build elsewhere notices a change too."
        )
    why = pl.Series([accepted.get(flag) for flag in flags.select(*ITEM, "reason").rows()], dtype=pl.String)
    closed = flags.with_columns(
        action=pl.when(why.is_null()).then("action").otherwise(pl.lit("accepted")),
        detail=pl.concat_str("detail", why, separator=". Accepted: ", ignore_nulls=True),
    )
    return Accepted(closed, warnings, seen)
