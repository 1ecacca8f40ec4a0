"""A word table, learned from a source's own rows: which English stems each of its stems tends to stand beside."""

from typing import NamedTuple

import numpy as np

from eurobench_dagster.quality.alignment.arrays import PLACE_BITS, Ints, Mask, places, tally
from eurobench_dagster.quality.alignment.grid import PASSAGE, Grid
from eurobench_dagster.quality.alignment.words import STEM_BITS, Words, too_common

_BAND = 3  # a word meets the English words that are at most so far from its own place
_MEANINGS = 3  # kept for each stem
_LEAST_DICE = 3  # percent
_COMMON, _FEW = 6, 40  # a word in over a sixth of the items, and in more than a few, says nothing
_ITEM_BITS = 63 - STEM_BITS - PLACE_BITS
_LOW = 2**STEM_BITS - 1


class Lexicon(NamedTuple):
    """Sorted by `stem`, and then best first."""

    stem: Ints
    meaning: Ints  # an English stem
    dice: Ints  # percent
    common: tuple[Mask, Mask]  # for each of our stems and each English one: it is in too many items to tell any apart


def learn(grid: Grid) -> Lexicon:
    """Each pair is counted once an item, less one: no item can vouch for itself."""
    height, width = grid.shape
    usable = np.repeat(grid.read[:, None], width, axis=1)
    usable[:, PASSAGE] &= grid.unit == np.arange(height)
    unit, most = np.repeat(grid.unit, width), max(_FEW, int(grid.read.sum()) // _COMMON)
    ours, theirs = (side.words.where(usable.ravel().take(side.words.text)) for side in (grid.ours, grid.english))
    (firsts, our_counts), (_, their_counts) = _first_uses(ours, unit), _first_uses(theirs, unit)
    common = too_common(our_counts, most), too_common(their_counts, most)
    ours = ours.where(firsts[((our_counts > 1) & ~common[0]).take(ours.stem.take(firsts))])
    theirs = theirs.where(~common[1].take(theirs.stem))

    lengths = np.bincount(theirs.text, minlength=height * width)
    length = lengths.take(ours.text)
    met = np.minimum(length, 2 * _BAND + 1)
    starts = (np.cumsum(lengths) - lengths).take(ours.text)
    starts += np.clip(ours.place * length // 100 - _BAND, 0, length - met)
    pairs = theirs.stem.take(places(starts, met))
    pairs |= np.repeat(ours.stem << STEM_BITS, met)
    pairs.sort()
    pairs, count = tally(pairs[1:][pairs[1:] == pairs[:-1]])

    stem, meaning = pairs >> STEM_BITS, pairs & _LOW
    count = np.minimum(count, np.minimum(our_counts[stem], their_counts[meaning]) - 1)  # a text can repeat a word
    dice = 200 * count // (our_counts[stem] + their_counts[meaning] + 8)  # rare words prove less
    ranked = np.sort(((stem << 8 | 100 - dice) << STEM_BITS | meaning)[dice >= _LEAST_DICE])
    stem = ranked >> STEM_BITS + 8
    ranked = ranked[stem != np.concatenate([np.full(_MEANINGS, -1), stem])[: len(stem)]]
    return Lexicon(ranked >> STEM_BITS + 8, ranked & _LOW, 100 - (ranked >> STEM_BITS & 255), common)


def _first_uses(words: Words, unit: Ints) -> tuple[Ints, Ints]:
    """The words that are the first of their stem in an item, and in how many items each stem occurs."""
    keys = np.sort((words.stem << _ITEM_BITS | unit.take(words.text)) << PLACE_BITS | np.arange(len(words.stem)))
    uses = keys >> PLACE_BITS
    first = np.flatnonzero(np.concatenate([uses[:1] >= 0, uses[1:] != uses[:-1]]))
    return keys.take(first) & 2**PLACE_BITS - 1, np.bincount(uses.take(first) >> _ITEM_BITS, minlength=2**STEM_BITS)
