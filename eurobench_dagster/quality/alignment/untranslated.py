"""Rows that are blank, or still English."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from eurobench_dagster.quality.alignment.arrays import Mask
from eurobench_dagster.quality.alignment.grid import FIELDS, OPTIONS, PASSAGE, QUESTION, Grid
from eurobench_dagster.quality.alignment.runs import Stretch, Track
from eurobench_dagster.quality.audit.english import WORDY, needs_translation

_VOTE = 30


def blank_rows(grid: Grid) -> Iterator[Stretch]:
    """Rows without a passage, a question or most of their options. One empty option leaves an item answerable."""
    blank = _blank(grid)
    options, lost = (grid.english.sizes[:, OPTIONS:] > 0).sum(axis=1), blank[:, OPTIONS:].sum(axis=1)
    kinds = {
        "have no question": blank[:, QUESTION],
        "have most or all options empty": (lost > 1) & (2 * lost > options),
        "have no passage (each row needs its own copy)": blank[:, PASSAGE],
    }
    left = grid.wanted.copy()
    for what, rows in kinds.items():
        yield Stretch("blank", np.flatnonzero(rows & left), what)
        left &= ~rows


def blank_tracks(grid: Grid) -> Iterator[Track]:
    """One empty option in row after row is a column that was left out."""
    lacks = _blank(grid)[:, OPTIONS:].any(axis=1)
    for order in grid.orders:
        evidence = np.where(lacks, _VOTE, -_VOTE * grid.present)[order]
        yield Track("blank", order, evidence, "have an empty option each", 10 * _VOTE, 10)


def _blank(grid: Grid) -> Mask:
    return (grid.ours.sizes == 0) & (grid.english.sizes > 0) & grid.listed[:, None]


def english_tracks(grid: Grid) -> Iterator[Track]:
    """Names and formulas are the same in any language, so only prose counts."""
    ours, theirs = grid.ours.texts, grid.english.texts
    filled = (grid.ours.sizes > 0) & ~grid.fixed
    same = (ours == theirs).to_numpy() & filled
    prose = np.zeros_like(same)
    for column, texts in enumerate(theirs.iter_columns()):
        rows = np.flatnonzero(same[:, column])
        wordy = rows[texts.gather(rows).str.contains(WORDY).to_numpy()] if len(rows) else rows
        prose[wordy, column] = [needs_translation(text[:300]) for text in texts.gather(pl.Series(wordy))]
    if not prose.any():
        return
    whole_file = min(5, max(3, int(grid.present.sum())))
    parts = [("are in English", slice(None), whole_file)]
    parts += [(f"have their {name} in English", columns, 10) for name, columns in FIELDS.items()]
    for what, columns, least in parts:
        translated = (filled & ~same)[:, columns].any(axis=1)
        votes = np.where(prose[:, columns].any(axis=1), _VOTE, same[:, columns].any(axis=1))
        evidence = np.where(translated, -2 * _VOTE, votes)
        for order in grid.orders:
            yield Track("english", order, evidence[order], what, least * _VOTE, least)
