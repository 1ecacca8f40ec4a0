"""The audit's unit is a cell: one passage, question or option, beside its English.

A frame of cells has `item` (the row's position), `field`, `text`, `english`, `key` (the right option's field), and
the features that `prepare_english` adds. A check narrows the frame down with polars, then judges the few cells left.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from eurobench_dagster.transform.columns import LETTERS

TEXT, ENGLISH = pl.col("text"), pl.col("english")
IS_OPTION = pl.col("field").str.len_bytes() == 1

Cell = dict[str, Any]


class Fault(NamedTuple):
    item: int
    field: str  # `passage`, `question`, or an option's letter in the source's order, as errata name it
    reason: str
    severity: str
    detail: str

    @classmethod
    def at(cls, cell: Cell, reason: str, severity: str, detail: str) -> "Fault":
        return cls(cell["item"], cell["field"], reason, severity, detail)


def is_option(cell: Cell) -> bool:
    return len(cell["field"]) == 1


def where(cells: pl.DataFrame, *conditions: pl.Expr | pl.Series) -> list[Cell]:
    return cells.filter(*conditions).to_dicts()


def texts(columns: Sequence[str]) -> pl.Expr:
    """A row's cells as a list."""
    return pl.concat_list(name for name in ("passage", "question", "choices") if name in columns)


def fields(columns: Sequence[str]) -> pl.Expr:
    """The names of `texts`."""
    names = [pl.repeat(name, pl.len()) for name in ("passage", "question") if name in columns]
    options = [pl.col("perm").list.eval(_letter(pl.element()))] if "choices" in columns else []
    return pl.concat_list(*names, *options)


def fixed_fields(english: pl.DataFrame) -> list[str]:
    """A question or options that every item shares, such as a list of topics, may stay in English."""

    def is_fixed(text: pl.Expr) -> bool:  # the first rows nearly always settle it
        return english.height > 2 and all(rows.select(text.n_unique()).item() == 1 for rows in (english[:50], english))

    options = "choices" in english and is_fixed(pl.col("choices").list.sort())
    return ["question"] * is_fixed(pl.col("question")) + list(LETTERS) * options


def key(columns: Sequence[str]) -> pl.Expr:
    return _letter(pl.col("answer_original")) if "choices" in columns else pl.lit("")


def _letter(place: pl.Expr) -> pl.Expr:
    return place.replace_strict(dict(enumerate(LETTERS)), return_dtype=pl.String)
