"""Numbers that differ from English's, in value or in which option has them."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from eurobench_dagster.quality.audit.cells import ENGLISH, TEXT, Cell, Fault, is_option, where
from eurobench_dagster.quality.audit.conventions import unexplained
from eurobench_dagster.quality.audit.numerals import Number, numbers_in, unmatched

_LEADING = re.compile(r"([-−–]?) ?(\d+)")
_OFTEN_SPELT = re.compile(r"[12]?\d|\d0[0,]*|\d\.5")


def digits(text: pl.Expr) -> pl.Expr:
    """A quick summary of a text's numbers. Where it equals English's, none has changed."""
    return text.str.extract_all("^[-−–]|[0-9]+").list.join(" ")


def number_faults(cells: pl.DataFrame) -> Iterator[Fault]:
    numeric = cells.filter((cells["digits"] != "") & (cells["text"] != cells["english"]))
    copied = (TEXT.hash() + pl.col("item")).is_in((ENGLISH.hash() + pl.col("item")).implode())
    numeric = numeric.select("item", "field", "key", "text", "english", "digits", found=digits(TEXT), copied=copied)
    by_item = defaultdict(list)
    for cell in where(numeric, (pl.col("found") != pl.col("digits")) | pl.col("copied")):
        cell["differs"] = sorted(cell["found"].split()) != sorted(cell["digits"].split())
        cell["change"] = describe_change(cell["english"], cell["text"]) if cell["text"] and cell["differs"] else None
        by_item[cell["item"]].append(cell)
    for group in by_item.values():
        for cell in group:
            if home := next((other for other in group if _belongs_at(cell, other)), None):
                severity = "high" if cell["key"] in (cell["field"], home["field"]) else "medium"
                yield Fault.at(cell, "options_reordered", severity, f"has the numbers of English's {home['field']}")
            elif cell["change"]:
                decisive = cell["key"] in (cell["field"], "")  # the right option, or a maths problem
                severity = "high" if decisive else "low" if cell["field"] == "passage" else "medium"
                yield Fault.at(cell, "changed_number", severity, cell["change"])


def _belongs_at(cell: Cell, other: Cell) -> bool:
    """Whether an option translates the English of `other`, which has lost its own numbers too."""
    if cell is other or not (is_option(cell) and is_option(other)):
        return False
    english, text = other["english"], cell["text"]
    if text == english:
        return True
    if cell["found"] == other["digits"] != cell["digits"] and other["found"] != other["digits"]:
        # Grammar can reverse two numbers, so their order alone proves nothing.
        return bool(cell["change"] or other["change"]) or cell["found"].count(" ") >= 2
    return (
        bool(cell["change"]) and other["differs"] and unmatched(english, text) == ([], []) and not _flips(english, text)
    )


def _flips(english: str, text: str) -> bool:
    """Whether both start with the same number, and only one with a minus."""
    ours, theirs = _LEADING.match(english), _LEADING.match(text)
    return bool(ours and theirs and ours[2] == theirs[2] and bool(ours[1]) != bool(theirs[1]))


def describe_change(english: str, text: str) -> str | None:
    """How the numbers of `text` differ from English's, unless a translator would have reason to write them so."""
    lost, gained = unmatched(english, text)
    if not lost:
        return "the sign differs from English" if _flips(english, text) else None
    if not gained and all(_OFTEN_SPELT.fullmatch(number.written) for number in lost):
        return None
    lost, gained = unexplained(lost, gained, english, text)
    if lost and gained:
        return f"{_listed(lost)} became {_listed(gained)}"
    if not lost:
        return None
    # A number that is still there once, or that is often written in words, isn't missed.
    present = {reading for number in numbers_in(text) for reading in number.readings}
    gone = [n for n in lost if present.isdisjoint(n.readings) and not _OFTEN_SPELT.fullmatch(n.written)]
    return f"{_listed(gone)} is missing" if gone else None


def _listed(numbers: list[Number]) -> str:
    return ", ".join(number.written for number in numbers[:4]) + (", …" if len(numbers) > 4 else "")
