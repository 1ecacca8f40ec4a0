"""Turns texts into stems: integers that are equal for forms of one word, and often for cognates in other scripts."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from eurobench_dagster.quality.alignment.arrays import Ints, Mask

STEM_BITS = 18
_STEM = 4  # letters
# Scripts without spaces (Thai to Burmese, Khmer, kana and Han), and how many characters stand for a word in each.
_UNSPACED = [(0x0E00, 0x109F, 4), (0x1780, 0x17FF, 4), (0x3040, 0x9FFF, 2)]
_HANGUL = np.arange(0xAC00, 0xD7A4)
_SIGNS = "+<>=%/^√∼⊃∨≡"  # each is a word
# Letters that cognates tend to exchange become one.
_ALIKE = {
    "a": "аαяæա", "b": "бβբ", "c": "kqкцчκχхћկքց", "d": "дδđðђդ", "e": "еэєεեէ", "g": "гґγգ", "i": "yjиіыјηιυıիյ",
    "l": "лλłљլ", "m": "мμմ", "n": "нνњն", "o": "оοωøոօ", "p": "fпфπφψպփֆ", "r": "рρրռ", "s": "zсзшщжσςζßսզ",
    "t": "тτθþտթ", "u": "ую", "v": "wвվ", "x": "ξ",
}  # fmt: skip
_SKIPPED = "hьъհالأإ"  # `ph` and `th` then meet `f` and `t`, and Arabic loses its article
_SKIP, _END = 1, 2  # what such a letter and the end of a text are read as; any other character is 0
_DIGIT, _ALONE = 8, 16  # added to a stem's length: a kind of word of its own; a word starts at every character
_MIXERS = np.array([0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D, 0x27D4EB2F], np.uint32)


class Words(NamedTuple):
    """The words of many texts, in order."""

    text: Ints  # which text each is in
    stem: Ints
    place: Ints  # how far into its text, in percent

    def where(self, keep: Mask | Ints) -> "Words":
        chosen = np.flatnonzero(keep) if keep.dtype == bool else keep
        everything = keep.dtype == bool and len(chosen) == len(keep)
        return self if everything else Words(*(column.take(chosen) for column in self))


def words_of(texts: pl.Series) -> Words:
    letters, kinds = _tables()
    joined = texts.str.join("\0").item()
    if joined.count("\0") >= len(texts):  # a text has one of its own
        return words_of(texts.str.replace_all("\0", " ", literal=True))
    codes = letters.take(np.frombuffer(f"{joined}\0{' ' * _STEM}".encode("utf-16-le"), np.uint16))
    codes = codes.compress(codes != _SKIP)
    kind = kinds.take(codes)
    first = kind != 0
    first[1:] &= (kind[1:] != kind[:-1]) | (kind[1:] > _ALONE)
    starts = np.flatnonzero(first)
    own = kind.take(starts)
    lengths = own % _DIGIT
    if (han := own == _ALONE + 2).any():  # a word may be one character as well as two
        twice = np.repeat(np.arange(len(starts)), 1 + han)
        starts, own, lengths = starts[twice], own[twice], lengths[twice]
        lengths[1:][starts[1:] == starts[:-1]] = 1
    mixed, inside = np.zeros(len(starts), np.uint32), np.ones(len(starts), bool)
    for step in range(_STEM):
        inside &= (kind[step:].take(starts) == own) & (lengths > step)
        mixed += codes[step:].take(starts) * inside * _MIXERS[step]
    stem = ((mixed ^ mixed >> 15) * _MIXERS[0]) >> (32 - STEM_BITS)
    ends = np.searchsorted(starts, np.flatnonzero(codes == _END))
    counts = np.diff(ends, prepend=0)
    text = np.repeat(np.arange(len(ends)), counts)
    place = (100 * (np.arange(len(text)) - np.repeat(ends - counts, counts)) + 50) // np.repeat(counts, counts)
    return Words(text, stem.astype(np.int64), place)


def too_common(counts: Ints, most: int) -> Mask:
    """The stems that occur over `most` times. In a small vocabulary all do, so they must also stand out."""
    used = np.sort(counts[counts > 0])
    return counts > max(most, min(used[len(used) * 97 // 100], used.sum() // 30) if len(used) else 0)


@cache
def _tables() -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
    """What each UTF-16 unit is read as, and what kind of stem that starts."""
    letters, kinds = np.zeros(2**16, np.uint16), np.zeros(2**16, np.uint8)
    alike = {other: letter for letter, others in _ALIKE.items() for other in others}
    database = unicodedata.ucd_3_2_0  # the same in every Python
    for code in range(0x30, 0x2100):
        character = chr(code)
        category = database.category(character)
        if (digit := database.digit(character, None)) is not None:
            letters[code], kinds[ord("0") + digit] = ord("0") + digit, _DIGIT + _STEM
        elif character.lower() in _SKIPPED or (category == "Mn" and code < 0x900):  # accents, but not Indic vowels
            letters[code] = _SKIP
        elif category[0] in "LM":
            plain = database.normalize("NFD", character)[0].lower()
            letters[code] = ord(alike.get(plain, plain))
            kinds[letters[code]] = _STEM
    for low, high, length in _UNSPACED:
        letters[low : high + 1], kinds[low : high + 1] = np.arange(low, high + 1), _ALONE + length
    letters[_HANGUL], kinds[_HANGUL] = _HANGUL, 2
    for code in map(ord, _SIGNS):
        letters[code], kinds[code] = code, _ALONE + 1
    letters[0] = _END
    return letters, kinds
