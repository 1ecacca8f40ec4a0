"""Integer arithmetic that the detectors share. No score is a float, so that every machine gives the same flags."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

PLACE_BITS = 26  # the low bits of a sort key, which say where it came from: quicker than argsort
_LOGS = np.rint(100 * np.log(np.arange(1, 2**14))).astype(np.int64)


def log(values: Ints) -> Ints:
    """A hundred times the natural logarithm, of values from 1 up."""
    return _LOGS[np.clip(values, 1, len(_LOGS)) - 1]


def places(starts: Ints, counts: Ints) -> Ints:
    """Every place in each span, one span after the other."""
    offsets = np.repeat(starts - np.cumsum(counts) + counts, counts)
    offsets += np.arange(len(offsets))
    return offsets


def tally(ordered: Ints) -> tuple[Ints, Ints]:
    """The distinct values of a sorted array, and how often each occurs."""
    starts = np.flatnonzero(np.concatenate([ordered[:1] >= 0, ordered[1:] != ordered[:-1]]))
    return ordered[starts], np.diff(starts, append=len(ordered))
