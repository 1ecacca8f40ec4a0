"""A word table, learned from a source's own rows: which English stems each of its stems tends to stand beside."""

from typing import NamedTuple

import numpy as np

from eurobench_dagster.quality.alignment.arrays import Ints, distinct, spans, tally
from eurobench_dagster.quality.alignment.grid import PASSAGE, Grid
from eurobench_dagster.quality.alignment.words import STEM_BITS, Words

_BAND = 3  # a word meets the English words that are at most so far from its own place
_MEANINGS = 3  # kept for each stem
_LEAST_DICE = 3  # percent
_LOW = 2**STEM_BITS - 1


class Lexicon(NamedTuple):
    """Sorted by `stem`, and then best first."""

    stem: Ints
    meaning: Ints  # an English stem
    dice: Ints  # percent


def learn(grid: Grid) -> Lexicon:
    """Each pair is counted once an item, less one: no item can vouch for itself."""
    height, width = grid.shape
    usable = np.repeat(grid.read[:, None], width, axis=1)
    usable[:, PASSAGE] &= grid.unit == np.arange(height)
    ours, theirs = (side.words.where(usable.ravel()[side.words.text]) for side in (grid.ours, grid.english))
    unit = np.repeat(grid.unit, width)
    our_counts, their_counts = item_counts(ours, unit), item_counts(theirs, unit)
    ours = ours.where(our_counts[ours.stem] > 1)

    lengths = np.bincount(theirs.text, minlength=height * width)
    length = lengths[ours.text]
    met = np.minimum(length, 2 * _BAND + 1)
    starts = (np.cumsum(lengths) - lengths)[ours.text] + np.clip(ours.place * length // 100 - _BAND, 0, length - met)
    word, other = spans(starts, met)
    meetings = (ours.stem << 2 * STEM_BITS | unit[ours.text])[word] | (theirs.stem << STEM_BITS)[other]
    pairs = distinct(meetings) >> STEM_BITS
    pairs, count = tally(pairs[1:][pairs[1:] == pairs[:-1]])

    stem, meaning = pairs >> STEM_BITS, pairs & _LOW
    dice = 200 * count // (our_counts[stem] + their_counts[meaning] + 8)  # rare words prove less
    ranked = np.sort((stem << 28 | (100 - dice) << STEM_BITS | meaning)[dice >= _LEAST_DICE])
    stem = ranked >> 28
    ranked = ranked[stem != np.concatenate([np.full(_MEANINGS, -1), stem])[: len(stem)]]
    return Lexicon(ranked >> 28, ranked & _LOW, 100 - (ranked >> STEM_BITS & 255))


def item_counts(words: Words, unit: Ints) -> Ints:
    """In how many items each stem occurs. `unit` is each cell's item."""
    return np.bincount(distinct(words.stem << STEM_BITS | unit[words.text]) >> STEM_BITS, minlength=2**STEM_BITS)
