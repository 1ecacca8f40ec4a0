"""Scores a maths reply: finds its box, and tests mathematical equality."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from statistics import fmean

from .notation import NUMBER, bare, plain, readings, without_thousands_commas, without_unit
from .reasoning import without_reasoning
from .symbolic import TOLERANCE, same_maths

_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{")
_BRACE = re.compile(r"\\.|[{}]", re.S)
_BLANK = re.compile(r"(?:\\(?:[lc]?dots|cdot|square|qquad|underline|[hv]?phantom\{[^{}]*\})|[\W_])*|\D*answer\D*", re.I)
_WORDS = re.compile(r"[<\[({]*(?:[^\W\d]{3}|[^\W\dA-Za-zͰ-Ͽ]{2})[^\d\\=+^*/]*")
_SIX_PLACES = Decimal("5e-7")


def boxed_answer(reply: str) -> str | None:
    r"""What the first box after the reasoning holds.

    \boxed{}, \boxed{?} and \boxed{answer} only echo the instruction. So do other words, if a box of maths follows.
    """
    text = without_reasoning(reply)
    boxes = [_inside(text[box.end() :]).strip() for box in _BOX.finditer(text)]
    filled = [box for box in boxes if not _BLANK.fullmatch(plain(bare(box)))]
    return min(filled, key=lambda box: bool(_WORDS.fullmatch(plain(box))), default=None)


def _inside(text: str) -> str:
    depth = 1
    for brace in _BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[: brace.start()]
    return text.partition("\n")[0].rpartition("}")[0]  # unbalanced, as a published answer is


def same_answer(published: str, given: str, decimal_comma: bool, seconds: int) -> bool:
    """Equal text, or else equal maths. Each parse or comparison that takes over `seconds` counts as unequal."""
    if plain(published) == plain(given):
        return True
    published, given = without_thousands_commas(bare(published)), bare(given)
    if NUMBER.fullmatch(published):
        given = without_unit(given)
    return any(_same(published, reading, seconds) for reading in readings(given, decimal_comma, "," in published))


def _same(published: str, given: str, seconds: int) -> bool:
    if NUMBER.fullmatch(published) and NUMBER.fullmatch(given):
        expected = Decimal(published)
        return abs(Decimal(given) - expected) <= min(_SIX_PLACES, abs(expected) * Decimal(TOLERANCE))
    return plain(published) == plain(given) or same_maths(published, given, seconds)


def level_mean(scores: Sequence[float | None]) -> float:
    """The mean over a level's items; those of other levels are None. NaN if `--limit` left it none."""
    own = [score for score in scores if score is not None]
    return fmean(own) if own else math.nan


def weighted_mean(scores: Sequence[tuple[str, float]], weights: Mapping[str, float]) -> float:
    means = {level: level_mean([score for own, score in scores if own == level]) for level in weights}
    return sum(weights[level] * mean for level, mean in means.items()) / sum(weights.values())
