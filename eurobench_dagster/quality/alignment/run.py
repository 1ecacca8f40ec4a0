"""Runs the detectors on one source's rows."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eurobench_dagster.config.models import Language
from eurobench_dagster.quality.alignment.fit import Fit
from eurobench_dagster.quality.alignment.grid import OPTIONS, Grid
from eurobench_dagster.quality.alignment.language import foreign_stretches
from eurobench_dagster.quality.alignment.lexicon import learn
from eurobench_dagster.quality.alignment.misplaced import mismatch_tracks, other_items, shift_tracks, strays
from eurobench_dagster.quality.alignment.order import order_tracks, reordered_items, swaps
from eurobench_dagster.quality.alignment.runs import Stretch, stretches_in
from eurobench_dagster.quality.alignment.untranslated import blank_rows, blank_tracks, english_tracks
from eurobench_dagster.quality.audit.cells import Fault


class Found(NamedTuple):
    stretches: list[Stretch]
    faults: list[Fault]  # of single rows of the grid


def detect(grid: Grid, lang: str, languages: Mapping[str, Language]) -> Found:
    """A row is in one stretch at most. The more telling causes go first."""
    taken = np.zeros(grid.shape[0], bool)
    stretches = list(blank_rows(grid))
    for stretch in stretches:
        taken[stretch.rows] = True
    stretches += stretches_in(blank_tracks(grid), taken)
    stretches += stretches_in(english_tracks(grid), taken)
    stretches += foreign_stretches(grid, lang, languages, taken)
    lexicon = learn(grid)
    fit = Fit.of(grid, lexicon)
    astray = list(strays(grid, fit, grid.wanted & ~taken))
    stretches += stretches_in(shift_tracks(grid, fit, astray), taken)
    stretches += stretches_in(mismatch_tracks(grid, fit), taken)
    faults = list(other_items(grid, fit, astray, grid.wanted & ~taken))
    if grid.shape[1] > OPTIONS:
        gains = swaps(grid, lexicon)
        stretches += stretches_in(order_tracks(grid, gains), taken)
        faults += reordered_items(grid, gains, grid.wanted & ~taken)
    needed = (stretch._replace(rows=stretch.rows[grid.listed[stretch.rows]]) for stretch in stretches)
    return Found([stretch for stretch in needed if len(stretch.rows)], faults)
