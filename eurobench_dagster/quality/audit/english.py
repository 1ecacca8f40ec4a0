"""Text that was left in English."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from eurobench_dagster.quality.audit.cells import Fault, is_option, where

# Common in English, and in no other language of the config.
_FUNCTION_WORD = re.compile(
    r"the|and|that|[Ww]hich|[Ww]hat|with|from|this|these|those|their|they|have|been|were|would|when|where|why|how|"
    r"who|does|its|into|than|following|because|between|about|there|other|each|only|both"
)
_SMALL_WORD = re.compile(r"of|to|is|are|was|has|will|not|by|for|in|on|at|an|it|be|or|as|most")
WORDY = r"[a-z]{2},? [a-z]{2}"  # a quick test of whether a text may need translating
_WORD = re.compile(r"(?<![\w\\])[A-Za-z]{2,}\b")
_MATHS = re.compile(r"\$\$.*?\$\$|\$.*?\$|\\\[.*?\\\]|\\\(.*?\\\)|\[asy\].*?\[/asy\]|`.*?`", re.DOTALL)
_QUOTED = re.compile(r"[\"“„«].{0,200}?[\"”“»]|\(.*?\)")
_TITLE = re.compile(r"[A-Z]\w+(?: (?:(?:of|the|and|from|with) )+[A-Z]\w+)+")


def prose(text: str) -> list[str]:
    """The words in ASCII letters, outside formulas and code."""
    return _WORD.findall(_MATHS.sub(" ", text))


def needs_translation(english: str) -> bool:
    """Names, formulas and short terms can be the same in any language."""
    words = prose(english)
    plain = [word for word in words if word.islower()]
    if any(_FUNCTION_WORD.fullmatch(word.lower()) for word in words):
        return len(plain) >= 2
    long = sum(len(word) > 3 for word in plain)
    return long >= 4 or (long >= 2 and any(map(_SMALL_WORD.fullmatch, plain)))


def without(text: pl.Expr, fixed: Sequence[str]) -> pl.Expr:
    return text.str.replace_many(sorted(fixed, key=len, reverse=True), [" "], leftmost=True).str.strip_chars()


def left_in_english(cells: pl.DataFrame, fixed: Sequence[str]) -> Iterator[Fault]:
    if fixed:
        cells = cells.with_columns(without(pl.col("text", "english"), fixed))
    text = cells["text"]
    suspect = (text == cells["english"]) & cells["wordy"] | text.str.contains(" the |Which |What ")
    for cell in where(cells, suspect):
        if cell["text"] == cell["english"]:
            if needs_translation(cell["english"]):
                yield Fault.at(cell, "untranslated", "medium" if is_option(cell) else "high", "left in English")
        elif _largely_english(cell["text"], cell["english"]):
            yield Fault.at(cell, "untranslated", "medium", "largely in English")


def _largely_english(text: str, english: str) -> bool:
    """Quotations, titles and glosses in brackets may stay in English."""
    words = prose(_TITLE.sub(" ", _QUOTED.sub(" ", text)))
    common = sum(bool(_FUNCTION_WORD.fullmatch(word)) for word in words)
    return common >= max(2, len(words) / 10) and len(set(words) & set(prose(english))) >= len(set(words)) / 3
