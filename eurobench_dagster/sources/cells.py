"""Expressions that turn text cells into values. What doesn't parse becomes null."""

import polars as pl

from eurobench_dagster.transform.columns import LETTERS


def whole_number(cell: str | pl.Expr) -> pl.Expr:
    """`7`, also as a spreadsheet saves it: `7.0`, `7,00`. `1.000` could be a thousand, so it is null."""
    text = pl.col(cell) if isinstance(cell, str) else cell
    return text.str.extract(r"^\s*'?\+?([0-9]{1,9})(?:[.,]00?)?\s*$").cast(pl.Int64)


def letter_index(column: str) -> pl.Expr:
    places = {letter: place for place, letter in enumerate(LETTERS)}
    return (
        pl.col(column).str.strip_chars().str.to_uppercase().replace_strict(places, default=None, return_dtype=pl.Int64)
    )


def options(*columns: str) -> pl.Expr:
    return pl.concat_list(columns)
