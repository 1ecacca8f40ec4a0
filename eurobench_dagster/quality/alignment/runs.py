"""Finds the runs in a sequence of evidence, which is in tenths of a nat and positive where a row looks wrong."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from eurobench_dagster.config.models import AlignmentCheck
from eurobench_dagster.quality.alignment.arrays import Ints, Mask

CLEAR = 20  # a row with so much evidence counts towards a run's least length
_REACH = 8  # a run takes in up to so many doubtful rows at each end


class Stretch(NamedTuple):
    check: AlignmentCheck
    rows: Ints  # of the grid
    what: str  # follows "20 rows"
    example: tuple[int, int] | None = None  # a row, and the item whose text it has
    certain: bool = True  # if not, it is only a warning


class Track(NamedTuple):
    """The evidence for one fault, row by row."""

    check: AlignmentCheck
    order: Ints  # the grid's rows, in the sequence in which the fault would spread
    evidence: Ints  # for each of them
    what: str
    enough: int = 150  # the evidence that starts a run, and that ends it
    least: int = 5  # clear rows
    doubtful: int = 0  # a row at a run's end joins it, if its evidence is above this
    homes: Ints | None = None  # the item whose text each row would have
    proof: Ints | None = None  # stricter evidence, which must be positive over a run as a whole


def stretches_in(tracks: Iterable[Track], taken: Mask) -> list[Stretch]:
    """The runs among rows that aren't `taken`, which they then are. The strongest track claims its rows first."""
    found, left = [], list(tracks)
    while weighed := [(track, runs) for track in left if (runs := list(_runs(track, taken[track.order])))]:
        best, runs = max(weighed, key=lambda pair: sum(weight - pair[0].enough for weight, _ in pair[1]))
        for _, places in runs:
            places = places[~taken[best.order[places]]]
            taken[best.order[places]] = True
            if len(places):  # the run before it may have reached this far
                clearest = places[best.evidence[places[:10]].argmax()]
                example = None if best.homes is None else (int(best.order[clearest]), int(best.homes[clearest]))
                found.append(Stretch(best.check, best.order[places], best.what, example))
        left = [track for track, _ in weighed if track is not best]
    return found


def _runs(track: Track, taken: Mask) -> Iterator[tuple[int, Ints]]:
    """The weight and places of each run."""
    places = np.flatnonzero(~taken)
    evidence = track.evidence[places]
    sums = np.concatenate([[0], np.cumsum(evidence)])
    if (sums - np.minimum.accumulate(sums)).max() < track.enough:
        return
    for start, end in _climbs(sums.tolist(), track.enough):
        proven = track.proof is None or track.proof[places[start:end]].sum() > 0
        if proven and (evidence[start:end] >= CLEAR).sum() >= track.least:
            before = np.cumprod(evidence[:start][::-1][:_REACH] > track.doubtful).sum()
            after = np.cumprod(evidence[end:][:_REACH] > track.doubtful).sum()
            yield int(sums[end] - sums[start]), places[start - before : end + after]


def _climbs(sums: list[int], enough: int) -> Iterator[tuple[int, int]]:
    """From each low to the next high, ignoring swings under `enough`: the best path of a model with two states."""
    low = high = 0
    for place, value in enumerate(sums):
        climbed = sums[high] - sums[low] >= enough
        if climbed and sums[high] - value >= enough:
            yield low, high
            low = high = place
        elif not climbed and value <= sums[low]:
            low = high = place
        elif value > sums[high]:
            high = place
    if sums[high] - sums[low] >= enough:
        yield low, high
