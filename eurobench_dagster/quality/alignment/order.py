"""Measures whether two options of an item would fit English's better in each other's place."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from eurobench_dagster.quality.alignment.arrays import PLACE_BITS, Ints, Mask, log, places, tally
from eurobench_dagster.quality.alignment.grid import OPTIONS, PASSAGE, Grid
from eurobench_dagster.quality.alignment.lexicon import Lexicon
from eurobench_dagster.quality.alignment.runs import CLEAR, Track
from eurobench_dagster.quality.alignment.words import STEM_BITS, Words
from eurobench_dagster.quality.audit.cells import Fault
from eurobench_dagster.transform.columns import LETTERS

NOTHING = -1000  # the gain of a swap that cannot be made
_WEIGHTS = np.rint(100 * (np.arange(101) / 100) ** 0.6).astype(np.int64)  # by Dice score
_ROOTS = np.rint(100 * np.sqrt(np.arange(1024) / 2 + 1)).astype(np.int64)  # by the words in two options
_COGNATE = 80  # the weight of an equal stem
_SAME_TEXT = 30
_IN_PASSAGE = 8  # what the order in a passage adds or takes
# The gains from which a single item is flagged. A false alarm costs little beside a wrong key that goes unseen.
_WITH_ANSWER, _WITHOUT_ANSWER, _IF_GARBLED = 12, 30, 7


def swaps(grid: Grid, lexicon: Lexicon) -> Ints:
    """For each row and pair of options, what a swap gains, in hundredths of a well-known word."""
    height, width = grid.shape
    rows, count = np.flatnonzero(grid.read), width - OPTIONS
    if not count:
        return np.zeros((height, 0, 0), np.int64)
    usable = np.zeros(grid.shape, bool)
    usable[rows, OPTIONS:] = True
    ours, theirs = (
        words.where(usable.ravel().take(words.text) & ~common.take(words.stem))
        for words, common in zip((grid.ours.words, grid.english.words), lexicon.common, strict=True)
    )
    word, other, weight = _matches(ours, theirs, lexicon, width)

    def side(words: Words, matched: Ints, cell: Ints) -> tuple[Ints, Ints]:
        """How well each option's words are met by each option of the other side; and how many words it has."""
        best = np.zeros((len(words.text) + 1, count), np.int32)
        np.maximum.at(best.ravel(), (matched + 1) * count + cell % width - OPTIONS, weight.astype(np.int32))
        lengths = np.bincount(words.text, minlength=height * width).reshape(grid.shape)[rows, OPTIONS:]
        sums = np.cumsum(best, axis=0, out=best)
        ends = np.cumsum(lengths).reshape(lengths.shape)
        return sums.take(ends, axis=0) - sums.take(ends - lengths, axis=0), lengths

    (forth, our_words), (back, their_words) = side(ours, word, theirs.text[other]), side(theirs, other, ours.text[word])
    met = (forth + back.transpose(0, 2, 1)) // 2
    own = np.einsum("nii->ni", met)
    # A real swap improves both options, seen from either side.
    weakest = np.minimum(met, met.transpose(0, 2, 1)) - np.maximum(own[:, :, None], own[:, None, :])
    sizes, english_sizes = grid.ours.sizes[rows, OPTIONS:], grid.english.sizes[rows, OPTIONS:]
    by_length = -_gain(np.abs(log(sizes + 6)[:, :, None] - log(english_sizes + 6)[:, None, :]))
    by_words = _gain(100 * met // _ROOTS.take(our_words[:, :, None] + their_words[:, None, :], mode="clip"))
    filled = (sizes > 0) & (english_sizes > 0)
    possible = filled[:, :, None] & filled[:, None, :] & ~np.eye(count, dtype=bool)
    if grid.english.sizes[:, PASSAGE].any():
        # Options that name things of the passage do so in its order. That decides if no word of theirs is known.
        against = -(_passage_order(grid.ours.words, grid) * _passage_order(grid.english.words, grid))[rows]
        unknown = np.maximum(met.max(axis=1), met.max(axis=2)) < _COGNATE // 4
        by_words += against * np.where(unknown[:, :, None] & unknown[:, None, :], _WITHOUT_ANSWER, _IN_PASSAGE)
    if (recurs := grid.recurs[rows, OPTIONS]).any():  # their words may be too common to count, but not their text
        by_words[recurs] += _SAME_TEXT * _gain(_same_text(grid, rows[recurs]))
    gains = np.full((height, count, count), NOTHING)
    gains[rows] = np.where(possible, by_words + (20 * by_length + 30 * weakest) // 100, NOTHING)
    return gains


def order_tracks(grid: Grid, gains: Ints) -> Iterator[Track]:
    best = gains.max(axis=(1, 2), initial=NOTHING)
    evidence = np.where(best == NOTHING, 0, np.clip(best - 5, -60, 50))
    if not evidence.any():
        return
    # The table learns a set of options that recurs as it finds it, so such rows cannot vouch for their order.
    evidence = np.where(grid.recurs[:, OPTIONS] & ~grid.fixed[-1], np.maximum(evidence, 0), evidence)
    dense = np.where(evidence >= CLEAR, 3, -1) * (best != NOTHING)  # but scattered swaps among them are no stretch
    what = "have their options in another order than English's, so that keys are wrong"
    for order in grid.orders:
        yield Track("reordered", order, evidence[order], what, doubtful=-20, proof=dense[order])


def reordered_items(grid: Grid, gains: Ints, rows: Mask) -> Iterator[Fault]:
    best = gains.max(axis=(1, 2), initial=NOTHING)
    # If even a long file hardly prefers its own order, its translation is garbled, and all gains are small.
    garbled = rows.sum() >= 500 and 2 * (best[rows] > -2 * _WITH_ANSWER).sum() > rows.sum()
    least = _IF_GARBLED if garbled else _WITH_ANSWER
    for row in np.flatnonzero(rows & (best >= least)).tolist():
        gain, key = gains[row], int(grid.key[row])
        one, other = divmod(int(gain.argmax()), len(gain))
        # A swap of two wrong options makes others that involve either look a little better too.
        if gain[key].max() >= max(least, gain.max() // 2):
            one, other = key, int(gain[key].argmax())
        elif gain.max() < _WITHOUT_ANSWER:
            continue
        for place, home in ((one, other), (other, one)):
            detail = f"fits English's {LETTERS[home]} better"
            yield Fault(row, LETTERS[place], "options_reordered", "high" if place == key else "medium", detail)


def _matches(ours: Words, theirs: Words, lexicon: Lexicon, width: int) -> tuple[Ints, Ints, Ints]:
    """Pairs of a word and an English word of the same item that it may translate, and the weight of each pair."""
    entries = np.bincount(lexicon.stem, minlength=2**STEM_BITS)
    counts, every = entries.take(ours.stem), np.arange(len(ours.stem))
    entry = places((np.cumsum(entries) - entries).take(ours.stem), counts)
    word = np.concatenate([np.repeat(every, counts), every])
    meaning = np.concatenate([lexicon.meaning.take(entry), ours.stem])
    weight = np.concatenate([_WEIGHTS.take(lexicon.dice).take(entry), np.full(len(every), _COGNATE)])

    known = np.sort((theirs.text // width << STEM_BITS | theirs.stem) << PLACE_BITS | np.arange(len(theirs.stem)))
    keys, sought = known >> PLACE_BITS, (ours.text // width << STEM_BITS).take(word) | meaning
    distinct, counts = tally(keys)
    at = np.searchsorted(distinct, sought)
    found = np.flatnonzero(np.append(distinct, -1).take(at) == sought)
    starts, counts = (np.cumsum(counts) - counts).take(at.take(found)), counts.take(at.take(found))
    guess, other = np.repeat(found, counts), known.take(places(starts, counts)) & 2**PLACE_BITS - 1
    word = word.take(guess)
    apart = np.abs(ours.place.take(word) - theirs.place.take(other))  # it tells "rises, falls" from "falls, rises"
    return word, other, weight.take(guess) * (200 - apart) // 200


def _same_text(grid: Grid, rows: Ints) -> Ints:
    """For each of `rows`: whether an option is an English one, letter for letter."""
    ours, theirs = (side.texts[rows, OPTIONS:].select(pl.all().hash()).to_numpy() for side in (grid.ours, grid.english))
    return np.where(ours[:, :, None] == theirs[:, None, :], 1, 0)


def _passage_order(words: Words, grid: Grid) -> Ints:
    """For each row and pair of options: 1 or -1, as the passage names them, or 0."""
    height, width = grid.shape
    row, column = np.divmod(words.text, width)

    def single(chosen: Mask) -> tuple[Ints, Ints]:
        """The stems that occur once in a row's chosen words, as keys, and which words those are."""
        ordered = np.sort(((row << STEM_BITS | words.stem) << PLACE_BITS | np.arange(len(row)))[chosen])
        keys, counts = tally(ordered >> PLACE_BITS)
        return keys[counts == 1], ordered[np.cumsum(counts)[counts == 1] - 1] & 2**PLACE_BITS - 1

    (told, place), (asked, word) = single(column == PASSAGE), single(column >= OPTIONS)
    _, first, second = np.intersect1d(told, asked, assume_unique=True, return_indices=True)
    sums, counts = np.zeros((2, height * width), np.int64)
    np.add.at(sums, words.text[word[second]], place[first])
    np.add.at(counts, words.text[word[second]], 1)
    middle, named = (each.reshape(grid.shape)[:, OPTIONS:] for each in (sums // np.maximum(counts, 1), counts > 0))
    return np.where(named[:, :, None] & named[:, None, :], np.sign(middle[:, :, None] - middle[:, None, :]), 0)


def _gain(scores: Ints) -> Ints:
    own = np.einsum("nii->ni", scores)
    return scores + scores.transpose(0, 2, 1) - own[:, :, None] - own[:, None, :]
