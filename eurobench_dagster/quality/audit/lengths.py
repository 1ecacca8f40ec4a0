"""Text that is missing, cut short or runs on."""

import re
from collections.abc import Iterator
from typing import cast

import polars as pl

from eurobench_dagster.config.models import Language
from eurobench_dagster.quality.audit.cells import Fault, is_option, where

_DENSE_SCRIPTS = {"Hans", "Hant", "Hani", "Jpan", "Hang", "Kore", "Ethi"}  # their bytes compare better than letters
_NO_FULL_STOP = {"Thai", "Laoo", "Tibt"}
_STOP = re.compile(r"[.?!…:;。？！：؟۔।॥።፧։។။]\W*$")

# Pairs of a ratio to the expected length and a gap in characters: the longer the text, the less a translation varies.
_TOO_SHORT = [(0.15, 15), (0.35, 28), (0.5, 40), (0.65, 100)]
_TOO_SHORT_IF_UNFINISHED = [(0.55, 20), (0.7, 40)]
_TOO_LONG = [(2.5, 50), (1.75, 100)]


def empty_cells(cells: pl.DataFrame, *, translated: bool) -> Iterator[Fault]:
    for cell in where(cells, cells["text"] == ""):
        if cell["english"] or not translated:
            yield Fault.at(cell, "empty_option" if is_option(cell) else "empty_text", "high", "empty")


def odd_lengths(cells: pl.DataFrame, language: Language) -> Iterator[Fault]:
    """Compares each length with what is usual for this language, which its own rows show."""
    dense = not _DENSE_SCRIPTS.isdisjoint(language.scripts)
    size = cells["text"].str.len_bytes() if dense else cells["text"].str.len_chars()
    expected = cells["english_size"] * _usual_ratio(size, cells["english_size"])
    ratio, gap = pl.col("size") / pl.col("expected"), (pl.col("size") - pl.col("expected")).abs()
    sized = cells.hstack([size.alias("size"), expected.alias("expected")])
    odd = sized.filter((ratio < 0.7) & (gap >= 15) & (ratio > 0) | (ratio > 1.75) & (gap >= 50) & ratio.is_finite())
    has_stops = _NO_FULL_STOP.isdisjoint(language.scripts)
    for cell in odd.select("item", "field", "text", "english", "size", "expected").to_dicts():
        share, distance = cell["size"] / cell["expected"], abs(cell["size"] - cell["expected"])
        unfinished = has_stops and _STOP.search(cell["english"][-4:]) and not _STOP.search(cell["text"][-4:])
        limits = _TOO_SHORT + (_TOO_SHORT_IF_UNFINISHED if unfinished else [])
        detail = f"{share:.0%} of the expected length"
        if any(share < limit and distance >= least for limit, least in limits):
            yield Fault.at(cell, "cut_short", "medium", detail)
        elif any(share > limit and distance >= least for limit, least in _TOO_LONG):
            yield Fault.at(cell, "run_on", "low" if share < 4 else "medium", detail)


def _usual_ratio(size: pl.Series, english_size: pl.Series) -> float:
    """Bounded, so that a file in which every row is cut short doesn't pass for a terse language."""
    ratios = (size / english_size).filter(english_size >= 40)
    return min(max(cast(float, ratios.median()), 0.7), 1.8) if ratios.len() >= 10 else 1.0
