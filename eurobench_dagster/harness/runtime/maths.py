"""Scores a maths reply: finds its box, and tests mathematical equality."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from .reasoning import without_reasoning

_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"\\.|[{}]", re.S)
_DOLLAR = re.compile(r"\\?\$|(?<!\\)\\[()]")
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|quad)(?![a-z])|(?<!\\)\\[,;:! ]|[\s~]")
_TEXT = re.compile(r"\\(?:text|textbf|mathrm)\{([^{}]*)\}")
_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:(?:\\[,; ]|[ ~\u00a0\u2009\u202f])\d{3})+(?!\d)")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:\.|\{\.\})\d{3})+(?!\d)")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_AMOUNT = re.compile(r"[€£¥]?\s*(-?\d(?:[\d.,{}]*\d)?)(.*)")
_VARIABLES = re.compile(r"[A-Za-zͰ-Ͽ]{1,2}")
_TOLERANCE = 1e-4


def boxed_answer(reply: str) -> str | None:
    """What the first box after the reasoning holds. An empty box only echoes the instruction."""
    text = without_reasoning(reply)
    boxes = (_inside(text[box.end() :]).strip() for box in _BOX.finditer(text))
    return next(filter(None, boxes), None)


def _inside(text: str) -> str:
    depth = 1
    for brace in _BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[: brace.start()]
    return text.partition("\n")[0].rpartition("}")[0]  # unbalanced, as a published answer is


def same_answer(published: str, given: str, decimal_comma: bool, seconds: int) -> bool:
    """Equal text, or else equal maths. Each parse or comparison that takes over `seconds` counts as unequal."""
    published, given = _bare(published), _SPACED_THOUSANDS.sub(_digits, _bare(given))
    if _NUMBER.fullmatch(published):
        given = _without_unit(given)
    readings = [given, _with_decimal_point(given, is_list="," in published)] if decimal_comma else [given]
    if _plain(published) in map(_plain, readings):
        return True
    return any(_same_maths(published, reading, seconds) for reading in dict.fromkeys(readings))


def _same_maths(published: str, given: str, seconds: int) -> bool:
    from math_verify import LatexExtractionConfig, parse, verify

    expected, found = (
        parse(rf"\boxed{{{text}}}", [LatexExtractionConfig()], "no_fallback", "first_match", seconds)
        for text in (published, given)
    )
    return verify(expected, found, timeout_seconds=seconds) and not _different_numbers(expected[0], found[0])


def _different_numbers(expected: Any, found: Any) -> bool:
    """math-verify ignores small differences, so it finds any two tiny numbers equal."""
    if not all(getattr(value, "is_number", False) and value.is_finite is not False for value in (expected, found)):
        return False
    expected, found = (value.doit().evalf(30) for value in (expected, found))
    return bool(abs(expected - found) > _TOLERANCE * abs(expected))


def _bare(text: str) -> str:
    """Without maths delimiters and a full stop, and with ASCII digits."""
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), _DOLLAR.sub("", text))
    return re.sub(r"(\\left|\\right)\s+", r"\1", text).strip().removesuffix(".").strip()


def _plain(text: str) -> str:
    return _LAYOUT.sub("", _TEXT.sub(r"\1", re.sub(r"\\[dt]frac", r"\\frac", text)))


def _without_unit(text: str) -> str:
    """`18 Euro` as `18`. math-verify drops only English units, which would favour English."""
    amount = _AMOUNT.fullmatch(text)
    if not amount:
        return text
    unit = _plain(amount[2]).removesuffix("%").removesuffix("\\")
    is_word = all(unicodedata.category(char).startswith(("L", "M", "Sc")) for char in unit)
    return amount[1] if is_word and not _VARIABLES.fullmatch(unit) else text


def _with_decimal_point(text: str, is_list: bool) -> str:
    """`1.000,5` as `1000.5`. In a list, only `{,}` is a decimal comma."""
    comma = r"\{,\}" if is_list else r"(?:\{,\}|,)"
    return re.sub(rf"(?<=\d){comma}(?=\d)", ".", _DOTTED_THOUSANDS.sub(_digits, text))


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])


def level_mean(scores: Sequence[float | None]) -> float:
    """The mean over a level's items; those of other levels are None. NaN if `--limit` left it none."""
    own = [score for score in scores if score is not None]
    return fmean(own) if own else math.nan


def weighted_mean(scores: Sequence[tuple[str, float]], weights: Mapping[str, float]) -> float:
    means = {level: level_mean([score for own, score in scores if own == level]) for level in weights}
    return sum(weights[level] * mean for level, mean in means.items()) / sum(weights.values())
