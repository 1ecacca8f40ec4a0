"""Measures how well any row's text fits any English item, from its lengths and from the words that it should have."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eurobench_dagster.quality.alignment.arrays import Ints, Mask, log
from eurobench_dagster.quality.alignment.grid import OPTIONS, Grid, Side
from eurobench_dagster.quality.alignment.lexicon import Lexicon
from eurobench_dagster.quality.alignment.words import STEM_BITS, Words, too_common

# The fields are a grid's columns, with the options as a whole, in any order, put in before the single ones.
WHOLE = 3  # passage, question and options: the fields that make up a row
_LANES = 6  # of 64 bits
_SURE = 25  # the Dice score from which a word is expected in English
_MET, _MISSED = 18, 9  # what an expected word adds if it is there, and takes if not
_UNSAID = 3  # what an English word takes that no word stands for
_SAME_LENGTH = 12

Small = NDArray[np.int16]


class _Prints(NamedTuple):
    """By row and field. Small types keep the arrays in the processor's cache."""

    bits: NDArray[np.uint64]  # a bit for each English stem, with the lanes as the first axis
    total: Small  # of bits
    due: Small  # how many of them the table is sure of
    size: Small  # logarithm of the length, or 0
    options: Small  # the sizes of the options, sorted, so that their order doesn't matter


@dataclass(frozen=True)
class Fit:
    """Scores are in tenths of a nat: the log odds of a translation against unrelated text."""

    ours: _Prints
    english: _Prints

    @classmethod
    def of(cls, grid: Grid, lexicon: Lexicon) -> "Fit":
        english, telling = _english_prints(grid.english)
        sure = np.flatnonzero(lexicon.dice >= _SURE)[::-1]  # the best meaning is written last
        meaning = np.full(2**STEM_BITS, -1, np.int32)
        meaning[lexicon.stem[sure]] = lexicon.meaning[sure]
        words = grid.ours.words
        meant = meaning.take(words.stem)
        # A word without a meaning may be a name, a number or a cognate. It stands for itself, and isn't missed.
        expected = words._replace(stem=np.where(meant < 0, words.stem, meant))
        counts = telling.take(expected.stem)
        due = np.bincount(words.text[counts & (meant >= 0)], minlength=grid.ours.sizes.size)
        return cls(_prints(expected.where(counts), grid.ours.sizes, due.reshape(grid.shape)), english)

    @cached_property
    def own(self) -> Ints:
        rows = np.arange(len(self.ours.size))
        return self.between(rows, rows)

    def between(self, rows: Ints, items: Ints, fields: int | None = None) -> Ints:
        """Each of the first `fields` of `rows` against that of the English `items`."""
        ours, theirs = self.ours, self.english

        def of(values: NDArray[Any], at: Ints) -> NDArray[Any]:
            return values.take(at, axis=0)[:, :fields]

        scores = _by_length(of(ours.size, rows), of(theirs.size, items))
        options = _by_length(ours.options.take(rows, axis=0), theirs.options.take(items, axis=0))
        scores[:, OPTIONS] = options.sum(axis=1) // 2
        read = np.flatnonzero(of(ours.total, rows).any(axis=1))
        rows, items = rows[read], items[read]
        met = np.zeros((len(read), scores.shape[1]), np.int16)
        for lane, english_lane in zip(ours.bits, theirs.bits, strict=True):
            met += np.bitwise_count(of(lane, rows) & of(english_lane, items))
        words = _by_words(met, of(ours.total, rows), of(ours.due, rows), of(theirs.total, items))
        scores[read] += np.clip(words, -80, 100) * (of(theirs.size, items) > 0)
        return scores.astype(np.int64)

    def homes(self, rows: Ints, field: int) -> tuple[Ints, Ints]:
        """The English item that one field of each of `rows` fits best, and the score. Long texts get no advantage."""
        ours, theirs = self.ours, self.english
        lanes, counts = np.ascontiguousarray(theirs.bits[:, :, field]), theirs.total[:, field]
        found = []
        for row in rows.tolist():
            count, due = ours.total[row, field], ours.due[row, field]
            met = np.bitwise_count(lanes & ours.bits[:, row, field, None]).sum(axis=0, dtype=np.uint8)
            near = np.flatnonzero(met >= (met.max() + 1) // 2)
            score = _by_words(met[near].astype(np.int16), count, due, counts[near]) - _UNSAID * (
                counts[near] - met[near]
            )
            score += _by_length(ours.size[row, field], theirs.size[near, field])
            found.append((near[score.argmax()], score.max()))
        homes, scores = np.array(found, np.int64).reshape(-1, 2).T
        return homes, scores

    def at_best(self, field: int) -> Ints:
        """The most that each row can score in `homes`."""
        return _MET * self.ours.total[:, field].astype(np.int64) + _SAME_LENGTH


@lru_cache(2)
def _english_prints(english: Side) -> tuple[_Prints, Mask]:
    """Also which stems are telling: English has them, but not everywhere."""
    words = english.words
    counts = np.bincount(words.stem, minlength=2**STEM_BITS)
    telling = (counts > 0) & ~too_common(counts, max(8, len(words.stem) // 400))
    return _prints(words.where(telling[words.stem]), english.sizes, english.sizes), telling


def _prints(words: Words, sizes: Ints, due: Ints) -> _Prints:
    bits = np.zeros((_LANES, *sizes.shape), np.uint64)
    lane, bit = words.stem // 64 % _LANES, (words.stem % 64).astype(np.uint64)
    np.bitwise_or.at(bits.ravel(), lane * sizes.size + words.text, np.uint64(1) << bit)
    bits = np.insert(bits, OPTIONS, np.bitwise_or.reduce(bits[:, :, OPTIONS:], axis=2), axis=2)
    sizes, due = (np.insert(each, OPTIONS, each[:, OPTIONS:].sum(axis=1), axis=1) for each in (sizes, due))
    count, logs = np.bitwise_count(bits).sum(axis=0, dtype=np.int64), log(sizes + 8) * (sizes > 0)
    small = (count, np.minimum(due, count), logs, np.sort(logs[:, WHOLE:], axis=1))
    return _Prints(bits, *(each.astype(np.int16) for each in small))


def _by_length(ours: Small, theirs: Small) -> Small:
    return np.maximum(_SAME_LENGTH - (np.abs(ours - theirs) >> 1), -35) * ((ours > 0) & (theirs > 0))


def _by_words(met: Small, ours: Small, due: Small, theirs: Small) -> Small:
    """From the number of stems that both have, that each has, and that English ought to have."""
    by_chance = (_MET * ours.astype(np.int32) * theirs // (64 * _LANES)).astype(np.int16)
    return _MET * met - by_chance - _MISSED * np.maximum(due - met, 0)
