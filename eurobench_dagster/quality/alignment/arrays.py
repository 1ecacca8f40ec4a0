"""Integer arithmetic that the detectors share. No score is a float, so that every machine gives the same flags."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]

_LOGS = np.rint(100 * np.log(np.arange(1, 2**14))).astype(np.int64)


def log(values: Ints) -> Ints:
    """A hundred times the natural logarithm, of values from 1 up."""
    return _LOGS[np.clip(values, 1, len(_LOGS)) - 1]


def spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every place in each span, and before it which span that is."""
    which = np.repeat(np.arange(len(starts)), counts)
    return which, np.arange(len(which)) + (starts - np.cumsum(counts) + counts)[which]


def tally(ordered: Ints) -> tuple[Ints, Ints]:
    """The distinct values of a sorted array, and how often each occurs."""
    starts = np.flatnonzero(np.concatenate([ordered[:1] >= 0, ordered[1:] != ordered[:-1]]))
    return ordered[starts], np.diff(starts, append=len(ordered))


def distinct(values: Ints) -> Ints:
    ordered = np.sort(values)
    return ordered[np.concatenate([ordered[:1] >= 0, ordered[1:] != ordered[:-1]])]
