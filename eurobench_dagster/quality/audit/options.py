"""Faults in how an item's options relate to each other."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from eurobench_dagster.quality.audit.cells import ENGLISH, IS_OPTION, TEXT, Fault, is_option, where
from eurobench_dagster.transform.columns import LETTERS
from eurobench_dagster.transform.pins import find_groups

_ALSO_WORDS = set("AEIOSUVWYZ")  # in some language: "a", "e", "y", "w"
_STOPS = " .。"
_LETTER_LIST = r"(?i)\b[a-z]\b[).]*,? ?(and|&|n?or|but not|,) ?\(?[a-z]\b"


def equal_options(cells: pl.DataFrame, *, translated: bool) -> Iterator[Fault]:
    """Options that read the same: in English, or in a translation although English tells them apart.

    Case counts, as it does in `Tt` and `TT`, but for a capital that starts a word.
    """
    # Equal options share this number, which is quick to compare. It only narrows the search.
    tail = TEXT.str.strip_chars_end(_STOPS).str.slice(1)
    mark = cells.select(tail.hash() + pl.col("item")).to_series()
    same = defaultdict(list)
    for cell in where(cells.select("item", "field", "key", "text", "english"), mark.is_duplicated()):
        if is_option(cell) and cell["text"]:
            same[cell["item"], _plain(cell["text"])].append(cell)
    for group in same.values():
        if len({_plain(cell["english"]) for cell in group} if translated else group) > 1:
            first, *others = sorted(group, key=lambda cell: cell["field"])
            has_answer = any(cell["field"] == cell["key"] for cell in group)
            detail = f"the same text as {first['field']}" + (", and one of them is the answer" if has_answer else "")
            reason = "collapsed_options" if translated else "repeated_option"
            yield from (Fault.at(cell, reason, "high" if has_answer else "medium", detail) for cell in others)


def _plain(text: str) -> str:
    text = text.rstrip(_STOPS)
    return text[0].lower() + text[1:] if len(text) > 3 and text[:4].isalpha() and text[1:4].islower() else text


def names_letters(english: pl.DataFrame) -> pl.Series:
    """Whether each item has a pinned option such as "Both A and B". "Vitamins A and C" is not one."""
    if "choices" not in english:
        return pl.repeat(False, english.height, eager=True)
    choices = english["choices"]
    candidates = choices.list.join("\n").str.contains(_LETTER_LIST).arg_true()
    pinned = [item for item in candidates if "|" in find_groups(choices[item].to_list())]
    return pl.int_range(english.height, eager=True).is_in(pinned)


def broken_references(cells: pl.DataFrame) -> Iterator[Fault]:
    """Prompts label options with Latin letters, so "Both A and B" must keep its own."""
    if not cells["names_letters"].any():
        return
    referring = cells.filter("names_letters").with_columns(
        words=TEXT.str.extract_all(r"\p{Latin}+"), options=IS_OPTION.sum().over("item")
    )
    for cell in where(referring, IS_OPTION, TEXT != "", ENGLISH.str.contains(_LETTER_LIST)):
        english = cell["english"]
        letters = set(LETTERS[: cell["options"]])
        named = letters & set(re.findall(r"\b[A-Z]\b", english)) or letters & set(
            re.findall(r"\b\w\b", english.upper())
        )
        found = {word.upper() for word in cell["words"]}
        if named - found or found & letters - _ALSO_WORDS - named:
            detail = f"no longer names {', '.join(sorted(named))} in Latin letters"
            yield Fault.at(cell, "letter_reference", "high", detail)
