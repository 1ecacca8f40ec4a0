"""Text that belongs to another item: in runs, as after a lost row or a paste one row off, and in single rows."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import polars as pl

from eurobench_dagster.quality.alignment.arrays import Mask
from eurobench_dagster.quality.alignment.fit import WHOLE, Fit
from eurobench_dagster.quality.alignment.grid import FIELDS, OPTIONS, QUESTION, Grid
from eurobench_dagster.quality.alignment.runs import Track
from eurobench_dagster.quality.audit.cells import Fault
from eurobench_dagster.transform.columns import LETTERS

_NEAR = [1, -1]  # offsets that are always tried; single rows that find their item suggest others
_WRONG_KEY = 50  # what a key that differs adds to a row's evidence
_SOUGHT = 300  # texts of a field whose item is sought, the worst first
_LIST_MARK = re.compile(r"[,;] |[，、；،]")
_POOR = -15  # a text that fits its own item better than this is not astray
_BETTER, _LEAST = 85, -10  # how much better it must fit another item, and how well
_ALONE = 30  # added to both if the rest of its row is in place, and for options, which many items share
_BETTER_AS_TWIN = 45  # enough, where a second row points to the same item


class Stray(NamedTuple):
    row: int
    field: int
    home: int  # the item that its text fits


def strays(grid: Grid, fit: Fit, rows: Mask) -> Iterator[Stray]:
    """The texts among `rows` that fit their own item badly, and another one well."""
    for field in range(WHOLE):
        own = fit.own[:, field]
        alone = (fit.own[:, :WHOLE].sum(axis=1) > own) | (field == OPTIONS)
        least = np.maximum(own + _BETTER, _LEAST) + _ALONE * alone
        suspects = np.flatnonzero(rows & (own <= _POOR) & (fit.at_best(field) >= least))
        suspects = suspects[np.argsort(own[suspects], kind="stable")[:_SOUGHT]]
        homes, scores = fit.homes(suspects, field)
        found = scores >= least[suspects]
        for row, home in zip(suspects[found].tolist(), homes[found].tolist(), strict=True):
            yield Stray(row, field, home)
            if (
                own[home] < 0
                and fit.between(np.array([home]), np.array([row]))[0, field] >= own[home] + _BETTER_AS_TWIN
            ):
                yield Stray(home, field, row)  # the two have changed places


def shift_tracks(grid: Grid, fit: Fit, found: list[Stray]) -> Iterator[Track]:
    """For each offset, whether a whole row or one field fits the item so far away better than its own."""
    names = ["text", *FIELDS, *(f"option {letter}" for letter in LETTERS)]
    for order in grid.orders:
        place = np.full(grid.shape[0], -(2**30))
        place[order] = np.arange(len(order))
        votes = Counter(int(place[stray.home] - place[stray.row]) for stray in found)
        far = [offset for offset, count in votes.most_common(12) if count > 1 and abs(offset) < len(order)]
        for offset in dict.fromkeys(_NEAR + far):
            homes = np.roll(order, -offset)
            there, own = fit.between(order, homes), fit.own[order]
            gains = np.clip(there - own, -100, 100)
            gains = np.column_stack([gains[:, :WHOLE].sum(axis=1) + _WRONG_KEY * grid.key_differs[order], gains])
            for column in np.flatnonzero(gains.any(axis=0)):
                what = f"have the {names[column]} of other items"
                limits = (200, 3, -25) if column == 0 else (220, 6, -15)
                yield Track("shifted", order, gains[:, column] - 5 * grid.present[order], what, *limits, homes)


def mismatch_tracks(grid: Grid, fit: Fit) -> Iterator[Track]:
    """Text that fits no item in particular, as after a column was sorted alone."""
    own, rows = fit.own[:, :WHOLE], np.arange(grid.shape[0])
    # A text that recurs would repeat one chance misfit row after row.
    counts = grid.read[:, None] & ~grid.recurs & (fit.ours.size[:, :WHOLE] > 0)
    unrelated = sum(fit.between(rows, np.roll(rows, away), WHOLE) for away in (-7, 7)) // 2
    # A loose translation fits badly too, but still better than unrelated text does.
    evidence = counts * np.minimum(unrelated - own + 25, 20 - own)
    no_better = counts * (unrelated - own + 8)
    parts = {"text": slice(None)} | {name: slice(field, field + 1) for field, name in enumerate(FIELDS)}
    for (name, columns), order in product(parts.items(), grid.orders):
        what = f"do not match English's {name}"
        poor, proof = (each[order, columns].sum(axis=1) for each in (evidence, no_better))
        yield Track("shifted", order, poor, what, 300, 8, -40, proof=proof)


def split_options(grid: Grid, rows: Mask) -> Iterator[Fault]:
    """Each English option is a list, and the translation has the entries of one list as its options."""
    sizes, expected = grid.ours.sizes[:, OPTIONS:], grid.english.sizes[:, OPTIONS:]
    counts = (expected > 0).sum(axis=1)
    short = (sizes.sum(axis=1) * np.maximum(counts, 3) < 2 * expected.sum(axis=1)) & sizes.any(axis=1)
    for row in np.flatnonzero(rows & short & (counts > 1)).tolist():
        count = int(counts[row])
        ours, theirs = (side.texts.row(row)[OPTIONS : OPTIONS + count] for side in (grid.ours, grid.english))
        parts = [[len(_LIST_MARK.findall(text)) + 1 for text in texts] for texts in (ours, theirs)]
        if max(parts[1]) >= count and min(parts[1]) > 1 and sum(parts[0]) <= max(parts[1]) + 1:
            yield from (Fault(row, name, "split_option", "high", "a part of one option") for name in LETTERS[:count])


def other_items(grid: Grid, fit: Fit, found: list[Stray], rows: Mask) -> Iterator[Fault]:
    found = [*found, *_copied(grid, fit), *_contradicting(grid, fit, rows)]
    for row, field, home in {stray[:2]: stray for stray in found}.values():
        if rows[row]:
            options = LETTERS[: np.count_nonzero(grid.ours.sizes[row, OPTIONS:])]
            fields = [["passage"], ["question"], options][field]
            yield from (Fault(row, name, "other_item", "high", f"belongs to {grid.name(home)}") for name in fields)


def _copied(grid: Grid, fit: Fit) -> Iterator[Stray]:
    """A text that another row has too, where it fits much better."""
    for field, columns in enumerate(FIELDS.values()):
        own = fit.own[:, field]
        if not (poor := grid.read & (own <= _POOR)).any():
            continue
        marks = grid.ours.texts[:, columns].hash_rows().to_numpy()  # only compared, so any hash will do
        twins = np.flatnonzero(grid.read & np.isin(marks, marks[poor]))
        best = {marks[twin]: int(twin) for twin in twins[np.argsort(own[twins], kind="stable")]}
        for row in np.flatnonzero(poor).tolist():
            if own[home := best[marks[row]]] >= max(own[row] + _BETTER_AS_TWIN, 0):
                yield Stray(row, field, home)


def _contradicting(grid: Grid, fit: Fit, rows: Mask) -> Iterator[Stray]:
    """One question for two items that English tells apart by a word, and that offer the same options or nearly."""
    if grid.shape[1] == OPTIONS or grid.fixed[QUESTION]:
        return
    ours, english = grid.ours.texts, grid.english.texts
    asked = ours.select("passage", "question", original=english["question"]).with_row_index().filter(grid.present)
    repeated = asked.filter(pl.col("question").is_duplicated()).group_by("passage", "question", maintain_order=True)
    groups = repeated.agg(pl.col("index").head(8), differ=pl.col("original").n_unique() > 1).filter("differ")
    for group in groups["index"].to_list():
        texts = {row: english.row(row) for row in group}
        for row, twin in ((row, twin) for row in group if rows[row] for twin in group):
            answer, others = texts[row][OPTIONS + grid.key[row]], texts[twin][OPTIONS:]
            contradicts = answer in others and answer != others[grid.key[twin]]
            if contradicts and texts[row][QUESTION] != texts[twin][QUESTION]:
                own, there = fit.between(np.array([row, row]), np.array([row, twin]))[:, QUESTION]
                if there >= own:
                    yield Stray(row, QUESTION, twin)
                    break
