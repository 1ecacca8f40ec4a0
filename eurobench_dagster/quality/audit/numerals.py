"""Reads the numbers in a text, whatever its digits and separators, and pairs them with another text's."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

_NUMBER = re.compile(r"\d{1,3}(?:[ '’]\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+|[¼½¾⅐-⅞]")
_LATEX_SEPARATOR = re.compile(r"(?<=\d)(?:\{([.,])\}|(,)\\!|\\[, ;])(?=\d)")


class Number(NamedTuple):
    written: str
    readings: frozenset[str]  # `1,500` is 1500 or 1.5, as conventions differ


def numbers_in(text: str) -> list[Number]:
    if "\\" in text or "{" in text:
        text = _LATEX_SEPARATOR.sub(lambda match: match[1] or match[2] or " ", text)
    if not text.isascii():
        text = _RAISED.sub(lambda match: f"^{unicodedata.normalize('NFKC', match[0])}^", text)
        for odd, plain in zip("\u00a0\u202f\u2009٫٬", "   .,", strict=True):
            text = text.replace(odd, plain)
    return [_read(written) for written in _NUMBER.findall(text)]


@lru_cache(4096)
def _read(written: str) -> Number:
    written = "".join(str(unicodedata.digit(character, character)) for character in written)
    *groups, last = re.split(r"\D", written)
    if not groups:
        return Number(written, frozenset([written.lstrip("0") or "0"]))
    readings = set()
    if all(len(group) in (2, 3) for group in groups[1:]):  # India groups by two
        whole = "".join(groups).lstrip("0")
        if len(last) == 3 and whole:
            readings.add(whole + last)
        if written[-len(last) - 1] in ".,":
            readings.add(f"{whole or 0}.{last}".rstrip("0").rstrip("."))
    return Number(written, frozenset(readings or [written]))


def significant(numbers: list[Number]) -> list[Number]:
    """The same numbers, equal whatever their power of ten."""
    return [Number(written, frozenset([re.sub(r"\D", "", written).strip("0")])) for written, _ in numbers]


def unmatched(ours: list[Number], theirs: list[Number]) -> tuple[list[Number], list[Number]]:
    """What each side has left after pairing equal numbers. `1,2` and `8.30` may also be two numbers."""
    ours, theirs = _pair_off(ours, theirs)
    if ours and theirs:
        for sides in ((_split(ours), theirs), (ours, _split(theirs)), (_split(ours, ","), _split(theirs, ","))):
            left = _pair_off(*sides)
            if len(left[0]) < len(sides[0]) and len(left[0]) + len(left[1]) < len(ours) + len(theirs):
                ours, theirs = left
    return ours, theirs


def _split(numbers: list[Number], separator: str = r"\D") -> list[Number]:
    return [_read(part) for number in numbers for part in re.split(separator, number.written)]


def _pair_off(ours: list[Number], theirs: list[Number]) -> tuple[list[Number], list[Number]]:
    left, theirs = [], list(theirs)
    for number in ours:
        equal = (other for other in theirs if number.readings & other.readings)
        if twin := number if number in theirs else next(equal, None):
            theirs.remove(twin)
        else:
            left.append(number)
    return left, theirs
