"""Numbers that differ from English's, in value or in which option has them."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from eurobench_dagster.quality.audit.cells import ENGLISH, TEXT, Cell, Fault, is_option, where
from eurobench_dagster.quality.audit.numerals import Number, numbers_in, significant, unmatched

_LEADING = re.compile(r"([-−–]?) ?(\d+)")
_WORDS = (
    "zero|one first once single january|two second twice double half both pair february|three third triple march|"
    "four fourth quarter april|five fifth may|six sixth june|seven seventh july|eight eighth august|"
    "nine ninth september|ten tenth decade october|eleven eleventh november|twelve twelfth dozen december|"
    "thirteen thirteenth|fourteen fourteenth|fifteen fifteenth|sixteen sixteenth|seventeen seventeenth|"
    "eighteen eighteenth|nineteen nineteenth|twenty twentieth"
)
_SPELT = {word: str(value) for value, words in enumerate(_WORDS.split("|")) for word in words.split()}
_OFTEN_SPELT = re.compile(r"[12]?\d|\d0[0,]*|\d\.5")
_SCALE = re.compile(r"illion|thousand|hundred|\d ?(?:k|bn)\b")
_LARGE = re.compile(r"\d,000\b|\d00,000")
_WORD_AFTER_NUMBER = re.compile(r"\d ?[^\W\d_]")

# Where English has the first pattern, translators rightly rewrite numbers like the second.
_CONVENTIONS = [
    (re.compile(context), re.compile(rewritten))
    for context, rewritten in [
        (r"\d ?[ap]\.? ?m\b|\d:\d\d|o.clock|\d (?:gmt|utc)", r"\d\d?(?:\.\d\d)?|[012]\d[0-5][05]"),  # 3 pm is 15:00
        (r"\d0['’]?s\b|centur", r"\d\d?|\d{3}0"),  # the 1960s are "the 60s", and the 1800s a century
        (r"\bgrade \d|\d(?:st|nd|rd|th)[ -](?:grade|floor)", r"\d\d?"),
    ]
]
_IMPERIAL = re.compile(
    r"(\d[\d.,]*)(?:(?:-| to | by )(\d[\d.,]*))?[ -]?(?:square |sq\.? |degrees |[°º] ?)?"
    r"(?:miles?|mi|mph|f[eo]+t|ft|inch(?:es)?|yards?|pounds?|lbs?|ounces?|gallons?|acres?|f|fahrenheit)\b"
)


def digits(text: pl.Expr) -> pl.Expr:
    """A quick summary of a text's numbers. Where it equals English's, none has changed."""
    return text.str.extract_all("^[-−–]|[0-9]+").list.join(" ")


def number_faults(cells: pl.DataFrame) -> Iterator[Fault]:
    numeric = cells.filter((cells["digits"] != "") & (cells["text"] != cells["english"]))
    copied = (TEXT.hash() + pl.col("item")).is_in((ENGLISH.hash() + pl.col("item")).implode())
    numeric = numeric.select("item", "field", "key", "text", "english", "digits", found=digits(TEXT), copied=copied)
    by_item = defaultdict(list)
    for cell in where(numeric, (pl.col("found") != pl.col("digits")) | pl.col("copied")):
        kept = sorted(cell["found"].split()) == sorted(cell["digits"].split())
        cell["change"] = describe_change(cell["english"], cell["text"]) if cell["text"] and not kept else None
        by_item[cell["item"]].append(cell)
    for group in by_item.values():
        for cell in group:
            if home := next((other for other in group if _belongs_at(cell, other)), None):
                yield Fault.at(cell, "options_reordered", "high", f"has the numbers of English's {home['field']}")
            elif cell["change"]:
                severity = "high" if cell["field"] == cell["key"] else "low" if cell["field"] == "passage" else "medium"
                yield Fault.at(cell, "changed_number", severity, cell["change"])


def _belongs_at(cell: Cell, other: Cell) -> bool:
    """Whether an option translates the English of `other`, which has lost its own numbers too."""
    if cell is other or not (is_option(cell) and is_option(other)):
        return False
    if cell["text"] == other["english"]:
        return True
    english, text = other["english"], cell["text"]
    changed = cell["change"] and other["change"]
    return bool(changed) and unmatched(numbers_in(english), numbers_in(text)) == ([], []) and not _flips(english, text)


def _flips(english: str, text: str) -> bool:
    """Whether both start with the same number, and only one with a minus."""
    ours, theirs = _LEADING.match(english), _LEADING.match(text)
    return bool(ours and theirs and ours[2] == theirs[2] and bool(ours[1]) != bool(theirs[1]))


def describe_change(english: str, text: str) -> str | None:
    """How the numbers of `text` differ from English's, unless a translator would have reason to write them so."""
    found = numbers_in(text)
    lost, gained = unmatched(numbers_in(english), found)
    if not lost:
        return "the sign differs from English" if _flips(english, text) else None
    # A number that is still there once, or that is often written in words, isn't missed.
    present = {reading for number in found for reading in number.readings}
    missed = {n for n in lost if present.isdisjoint(n.readings) and not _OFTEN_SPELT.fullmatch(n.written)}
    if not gained and not missed:
        return None
    lost, gained = _unexplained(lost, gained, english.lower(), text)
    if lost and gained:
        return f"{_listed(lost)} became {_listed(gained)}"
    gone = [number for number in lost if number in missed]
    return f"{_listed(gone)} is missing" if gone else None


def _unexplained(
    lost: list[Number], gained: list[Number], english: str, text: str
) -> tuple[list[Number], list[Number]]:
    spelt = {_SPELT.get(word) for word in re.findall("[a-z]+", english)}
    gained = [number for number in gained if spelt.isdisjoint(number.readings)]
    # 1.5 million is 150万, and 40,000 is "40 mil"
    if _SCALE.search(english) or (_LARGE.search(english) and _WORD_AFTER_NUMBER.search(text)) or "万" in text:
        left = [{number.written for number in side} for side in unmatched(significant(lost), significant(gained))]
        lost, gained = ([n for n in side if n.written in kept] for side, kept in zip((lost, gained), left, strict=True))
    for context, rewritten in _CONVENTIONS:
        if context.search(english):
            lost, gained = ([n for n in side if not rewritten.fullmatch(n.written)] for side in (lost, gained))
    converted = {written for pair in _IMPERIAL.findall(english) for written in pair}
    return [number for number in lost if number.written not in converted], gained


def _listed(numbers: list[Number]) -> str:
    return ", ".join(number.written for number in numbers[:4]) + (", …" if len(numbers) > 4 else "")
