"""Runs the checks, and turns their faults into ledger lines."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from eurobench_dagster.config.models import Language
from eurobench_dagster.quality.audit.cells import ENGLISH, TEXT, Fault, fields, fixed_fields, key, texts
from eurobench_dagster.quality.audit.characters import mojibake, wrong_script
from eurobench_dagster.quality.audit.english import WORDY, left_in_english
from eurobench_dagster.quality.audit.lengths import empty_cells, odd_lengths
from eurobench_dagster.quality.audit.numbers import digits, number_faults
from eurobench_dagster.quality.audit.options import broken_references, equal_options, names_letters
from eurobench_dagster.quality.audit.repeats import repeated_items
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import ITEM

_CELL_FEATURES = ["field", "english", "english_size", "digits", "wordy"]


def prepare_english(english: pl.DataFrame) -> pl.DataFrame:
    """English rows plus what the checks need to know of them, so that many languages can share the work."""
    if "english" in english:
        return english
    columns, each = english.columns, pl.element()
    return english.with_columns(
        english=texts(columns),
        field=fields(columns),
        key=key(columns),
        names_letters=names_letters(english),
        fixed=pl.lit(fixed_fields(english), pl.List(pl.String)),
    ).with_columns(
        english_size=ENGLISH.list.eval(each.str.len_chars()),
        digits=ENGLISH.list.eval(digits(each)),
        wordy=ENGLISH.list.eval(each.str.contains(WORDY)),
    )


def audit_english(english: pl.DataFrame) -> pl.DataFrame:
    """`flagged` ledger lines for faults of the items themselves. The rows are published ones, with `split`."""
    cells = _cells(english, prepare_english(english))
    return _lines(
        english,
        empty_cells(cells, translated=False),
        equal_options(cells, translated=False),
        mojibake(cells, translated=False),
        repeated_items(english),
    )


def audit_translation(
    rows: pl.DataFrame,
    english: pl.DataFrame,
    language: Language,
    cleaned: pl.DataFrame | None = None,
    fixed: Sequence[str] = (),
) -> pl.DataFrame:
    """`flagged` ledger lines for faults that English doesn't share. The rows are published ones, with `split`.

    `cleaned` has the same items, with the `doubts` that alignment had about them. `fixed` is the text that a
    source's templates put into every row, which may be English.
    """
    english = prepare_english(english)
    if not all(rows[name].equals(english[name]) for name in ITEM):
        english = rows.select(ITEM).join(english, on=ITEM, maintain_order="left")
    cells = _cells(rows, english)
    if english.height and (shared := english["fixed"][0].to_list()):
        cells = cells.filter(~pl.col("field").is_in(shared) | (TEXT != ENGLISH))
    return _lines(
        rows,
        empty_cells(cells, translated=True),
        equal_options(cells, translated=True),
        left_in_english(cells, fixed),
        wrong_script(cells, language),
        mojibake(cells, translated=True),
        number_faults(cells),
        odd_lengths(cells, language),
        broken_references(cells),
        repeated_items(rows, english),
        [] if cleaned is None else _doubts(rows, cleaned),
    )


def _doubts(rows: pl.DataFrame, cleaned: pl.DataFrame) -> Iterator[Fault]:
    doubted = cleaned.select(*ITEM, "doubts").drop_nulls()
    keyed = rows.select(*ITEM, key=key(rows.columns)).with_row_index("item").join(doubted, on=ITEM)
    for item, right, doubts in keyed.select("item", "key", "doubts").iter_rows():
        for doubt in doubts:  # an erratum may have changed the key since
            mild = doubt["reason"] == "options_reordered" and doubt["field"] != right
            yield Fault(item, severity="medium" if mild else "high", **doubt)


def _cells(rows: pl.DataFrame, english: pl.DataFrame) -> pl.DataFrame:
    paired = english.select("key", "names_letters", *_CELL_FEATURES).hstack(rows.select(text=texts(rows.columns)))
    return paired.with_row_index("item").explode("text", *_CELL_FEATURES)


def _lines(rows: pl.DataFrame, *found: Iterable[Fault]) -> pl.DataFrame:
    """A line for each item and reason, as severe as its worst fault."""
    grouped: dict[tuple[int, str], dict[str, Fault]] = defaultdict(dict)
    for fault in sorted(fault for faults in found for fault in faults):
        grouped[fault.item, fault.reason].setdefault(fault.field, fault)
    splits, ids = rows["split"], rows["id"]
    flags = [
        (
            splits[item],
            ids[item],
            reason,
            "; ".join(f"{fault.field}: {fault.detail}" for fault in faults.values()),
            min((fault.severity for fault in faults.values()), key=ledger.SEVERITIES.index),
        )
        for (item, reason), faults in grouped.items()
    ]
    frame = pl.DataFrame(flags, schema=dict.fromkeys([*ITEM, "reason", "detail", "severity"], pl.String), orient="row")
    return ledger.lines(frame, "flagged", pl.col("reason"), pl.col("detail"), severity=pl.col("severity"))
