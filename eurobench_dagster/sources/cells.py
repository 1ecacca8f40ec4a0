"""Expressions that turn text cells into values. What doesn't parse becomes null."""

from collections.abc import Iterable

import polars as pl

from eurobench_dagster.transform.columns import LETTERS


def whole_number(cell: pl.Expr) -> pl.Expr:
    """`7`, also as a spreadsheet saves it: `7.0`, `7,00`. `1.000` could be a thousand, so it is null."""
    return cell.str.extract(r"^\s*'?\+?([0-9]{1,9})(?:[.,]00?)?\s*$").cast(pl.Int64)


def letter_index(cell: pl.Expr) -> pl.Expr:
    """`B`, also as `b`, `(B)` or `B.`."""
    places = {letter: place for place, letter in enumerate(LETTERS)}
    return (
        cell.str.strip_chars(" \t\n().").str.to_uppercase().replace_strict(places, default=None, return_dtype=pl.Int64)
    )


def plain_id(cell: pl.Expr) -> pl.Expr:
    """Trimmed, and `7` where a spreadsheet saved `7.0`."""
    return cell.str.strip_chars().str.replace(r"^([0-9]+)[.,]00?$", "$1")


def is_filled(cell: pl.Expr) -> pl.Expr:
    return cell.fill_null("").str.strip_chars() != ""


def count_up_to_last(flags: Iterable[pl.Expr]) -> pl.Expr:
    """How many options there are up to the last one whose flag is set."""
    return pl.max_horizontal(flag * count for count, flag in enumerate(flags, 1))
