"""Reads the numbers in a text, whatever its digits and separators, and pairs them with another text's."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_NUMBER = re.compile(r"\d+\.\d+(?=,\d+\.\d)|\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
_BARE_POINT = re.compile(r"\.(?<![^\s$=(-]\.)(?=\d)")  # .5
_DIGITS = re.compile(r"\d[\d.,'’ ]*")  # Python finds this far more quickly than `_NUMBER`
_RAISED = re.compile("[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹]*|[₀-₉][₀-₉]*|[¼½¾⅐-⅞]")
_LATEX_SEPARATOR = re.compile(r"(\d)(?:\{([.,])\}|(,)\\!|\\[, ;])(?=\d)")


class Number(NamedTuple):
    written: str
    readings: frozenset[str]  # `1,500` is 1500 or 1.5, as conventions differ

    @property
    def values(self) -> list[float]:
        return [float(reading) for reading in self.readings if re.fullmatch(r"\d+(\.\d+)?", reading)]


def numbers_in(text: str, decimal_marks: str = ".,") -> list[Number]:
    if "{," in text or "{." in text or "\\" in text:
        text = _LATEX_SEPARATOR.sub(lambda match: match[1] + (match[2] or match[3] or " "), text)
    if not text.isascii():
        text = _RAISED.sub(lambda match: f"^{unicodedata.normalize('NFKC', match[0])}^", text)
        for odd, plain in zip("\u00a0\u202f\u2009٫٬", "   .,", strict=True):
            text = text.replace(odd, plain)
    text = _BARE_POINT.sub("0.", text)
    return [_read(written, decimal_marks) for written in _NUMBER.findall("|".join(_DIGITS.findall(text)))]


@lru_cache(4096)
def _read(written: str, decimal_marks: str = ".,") -> Number:
    written = "".join(str(unicodedata.digit(character, character)) for character in written)
    *groups, last = re.split(r"\D", written)
    if not groups:
        return Number(written, frozenset([written.lstrip("0") or "0"]))
    readings = set()
    if all(len(group) in (2, 3) for group in groups[1:]):  # India groups by two
        whole = "".join(groups).lstrip("0")
        if len(last) == 3 and whole:
            readings.add(whole + last)
        if written[-len(last) - 1] in decimal_marks:
            readings.add(f"{whole or 0}.{last}".rstrip("0").rstrip("."))
    return Number(written, frozenset(readings or [written]))


def unmatched(english: str, text: str) -> tuple[list[Number], list[Number]]:
    """The numbers that only English has, and those that only `text` has."""
    ours, theirs = numbers_in(english, "."), numbers_in(text)
    ours, theirs = pair_off(*pair_off(ours, theirs, lambda a, b: a.written == b.written), _may_be_equal)
    if not ours:
        return ours, theirs
    if sorted(_parts(*ours)) == sorted(_parts(*theirs)):
        return [], []
    ours, theirs = _pair_parts(ours, theirs)
    theirs, ours = _pair_parts(theirs, ours)
    return ours, theirs


def pair_off(
    ours: list[Number], theirs: list[Number], match: Callable[[Number, Number], bool]
) -> tuple[list[Number], list[Number]]:
    """What each side has left once every number has taken one that matches it."""
    left, theirs = [], list(theirs)
    for number in ours:
        if twin := next((other for other in theirs if match(number, other)), None):
            theirs.remove(twin)
        else:
            left.append(number)
    return left, theirs


def _may_be_equal(ours: Number, theirs: Number) -> bool:
    return not ours.readings.isdisjoint(theirs.readings)


def _parts(*numbers: Number) -> list[Number]:
    return [_read(part) for number in numbers for part in re.split(r"\D", number.written)]


def _pair_parts(ours: list[Number], theirs: list[Number]) -> tuple[list[Number], list[Number]]:
    """`1,2` and `8.30` may be two numbers on the other side."""
    left = []
    for number in ours:
        unpaired, rest = pair_off(_parts(number), theirs, _may_be_equal)
        if unpaired:
            left.append(number)
        else:
            theirs = rest
    return left, theirs
