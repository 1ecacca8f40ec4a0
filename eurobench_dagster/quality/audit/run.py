"""Runs the checks, and turns their faults into ledger lines."""

from collections import defaultdict
from collections.abc import Iterable

import polars as pl

from eurobench_dagster.config.models import Language
from eurobench_dagster.quality.audit.cells import ENGLISH, Fault, fields, key, texts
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
        english=texts(columns), field=fields(columns), key=key(columns), names_letters=names_letters(english)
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
    rows: pl.DataFrame, english: pl.DataFrame, language: Language, cleaned: pl.DataFrame | None = None
) -> pl.DataFrame:
    """`flagged` ledger lines for faults that English doesn't share. The rows are published ones, with `split`."""
    english = prepare_english(english)
    if not all(rows[name].equals(english[name]) for name in ITEM):
        english = rows.select(ITEM).join(english, on=ITEM, maintain_order="left")
    cells = _cells(rows, english)
    return _lines(
        rows,
        empty_cells(cells, translated=True),
        equal_options(cells, translated=True),
        left_in_english(cells),
        wrong_script(cells, language),
        mojibake(cells, translated=True),
        number_faults(cells),
        odd_lengths(cells, language),
        broken_references(cells),
        repeated_items(rows, english),
    )


def _cells(rows: pl.DataFrame, english: pl.DataFrame) -> pl.DataFrame:
    paired = english.select("key", "names_letters", *_CELL_FEATURES).hstack(rows.select(text=texts(rows.columns)))
    return paired.with_row_index("item").explode("text", *_CELL_FEATURES)


def _lines(rows: pl.DataFrame, *found: Iterable[Fault]) -> pl.DataFrame:
    """A line for each item and reason, as severe as its worst fault."""
    grouped = defaultdict(list)
    for fault in sorted(fault for faults in found for fault in faults):
        grouped[fault.item, fault.reason].append(fault)
    splits, ids = rows["split"], rows["id"]
    flags = [
        (
            splits[item],
            ids[item],
            reason,
            "; ".join(f"{fault.field}: {fault.detail}" for fault in faults),
            min((fault.severity for fault in faults), key=ledger.SEVERITIES.index),
        )
        for (item, reason), faults in grouped.items()
    ]
    frame = pl.DataFrame(flags, schema=dict.fromkeys([*ITEM, "reason", "detail", "severity"], pl.String), orient="row")
    return ledger.lines(frame, "flagged", pl.col("reason"), pl.col("detail"), severity=pl.col("severity"))
