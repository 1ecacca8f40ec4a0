"""Measures how well any row's text fits any English item, from its lengths and from the words that it should have."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eurobench_dagster.quality.alignment.arrays import Ints, log
from eurobench_dagster.quality.alignment.grid import OPTIONS, Grid
from eurobench_dagster.quality.alignment.lexicon import Lexicon
from eurobench_dagster.quality.alignment.words import STEM_BITS, Words

# The fields are a grid's columns, with the options as a whole, in any order, put in before the single ones.
WHOLE = 3  # passage, question and options: the fields that make up a row
_LANES = 6  # of 64 bits
_SURE = 25  # the Dice score from which a word is expected in English
_MET, _MISSED = 18, 9  # what an expected word adds if it is there, and takes if not


class _Prints(NamedTuple):
    """Arrays whose last two axes are rows and fields."""

    bits: NDArray[np.uint64]  # a bit for each English stem
    count: Ints  # of bits
    size: Ints  # logarithm of the length, or 0

    def at(self, rows: Ints | slice) -> "_Prints":
        return _Prints(self.bits[:, rows], self.count[rows], self.size[rows])


@dataclass(frozen=True)
class Fit:
    """Scores are in tenths of a nat: the log odds of a translation against unrelated text."""

    ours: _Prints
    english: _Prints
    option_sizes: tuple[Ints, Ints]  # sorted, so that their order doesn't matter

    @classmethod
    def of(cls, grid: Grid, lexicon: Lexicon) -> "Fit":
        english = grid.english.words
        counts = np.bincount(english.stem, minlength=2**STEM_BITS)
        common = max(8, len(english.stem) // 400)
        meaning = np.full(2**STEM_BITS, -1, np.int32)
        sure = np.flatnonzero(lexicon.dice >= _SURE)[::-1]
        meaning[lexicon.stem[sure]] = lexicon.meaning[sure]
        ours = grid.ours.words
        meant = meaning[ours.stem]
        expected = ours._replace(stem=np.where(meant < 0, ours.stem, meant))
        seen = counts[expected.stem]
        # An unknown word that English has too may be a name, a number or a cognate, or be so by chance.
        sides = [
            _prints(expected.where((seen > 0) & (seen <= common)), grid.ours.sizes),
            _prints(english.where(counts[english.stem] <= common), grid.english.sizes),
        ]
        sizes = [np.sort(side.size[:, WHOLE:], axis=1) for side in sides]
        return cls(sides[0], sides[1], (sizes[0], sizes[1]))

    @cached_property
    def own(self) -> Ints:
        return self.between(slice(None), slice(None))

    def between(self, rows: Ints | slice, items: Ints | slice) -> Ints:
        """Each field of `rows` against that of the English `items`."""
        ours, theirs = self.ours.at(rows), self.english.at(items)
        lengths = _by_length(ours.size, theirs.size)
        lengths[:, OPTIONS] = _by_length(self.option_sizes[0][rows], self.option_sizes[1][items]).sum(axis=1) // 2
        return lengths + _by_words(ours, theirs)

    def against_all(self, rows: Ints, field: int) -> Ints:
        """One field of each of `rows` against that of every English item."""
        ours = _Prints(*(part[..., rows, field, None] for part in self.ours))
        theirs = _Prints(*(np.ascontiguousarray(part[..., None, :, field]) for part in self.english))
        return _by_length(ours.size, theirs.size) + _by_words(ours, theirs)


def _prints(words: Words, sizes: Ints) -> _Prints:
    bits = np.zeros((_LANES, *sizes.shape), np.uint64)
    lane, bit = words.stem // 64 % _LANES, (words.stem % 64).astype(np.uint64)
    np.bitwise_or.at(bits.ravel(), lane * sizes.size + words.text, np.uint64(1) << bit)
    bits = np.insert(bits, OPTIONS, np.bitwise_or.reduce(bits[:, :, OPTIONS:], axis=2), axis=2)
    sizes = np.insert(sizes, OPTIONS, sizes[:, OPTIONS:].sum(axis=1), axis=1)
    return _Prints(bits, np.bitwise_count(bits).sum(axis=0, dtype=np.int64), log(sizes + 8) * (sizes > 0))


def _by_length(ours: Ints, theirs: Ints) -> Ints:
    return np.maximum(12 - np.abs(ours - theirs) // 2, -35) * (ours > 0) * (theirs > 0)


def _by_words(ours: _Prints, theirs: _Prints) -> Ints:
    met = sum(np.bitwise_count(a & b).astype(np.int16) for a, b in zip(ours.bits, theirs.bits, strict=True))
    by_chance = ours.count * theirs.count // (64 * _LANES)
    score = _MET * (met - by_chance) - _MISSED * (ours.count - met)
    return np.clip(score, -80, 100) * (theirs.size > 0)
