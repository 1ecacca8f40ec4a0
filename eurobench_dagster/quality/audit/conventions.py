"""Numbers that a good translator writes differently: 3 pm as 15:00, 1.5 million as 150万, 6 miles as 10 km."""

import re
from collections.abc import Callable

from eurobench_dagster.quality.audit.numerals import Number, pair_off

_WORDS = (
    "zero|one first once single january|two second twice double half both pair february|three third triple march|"
    "four fourth quarter april|five fifth may|six sixth june|seven seventh july|eight eighth august|"
    "nine ninth september|ten tenth decade october|eleven eleventh november|twelve twelfth dozen december|"
    "thirteen thirteenth|fourteen fourteenth|fifteen fifteenth|sixteen sixteenth|seventeen seventeenth|"
    "eighteen eighteenth|nineteen nineteenth|twenty twentieth"
)
_SPELT = {word: str(value) for value, words in enumerate(_WORDS.split("|")) for word in words.split()}
_SCALE = re.compile(r"illion|thousand|hundred|\d ?(?:k|bn)\b")
_CLOCK = re.compile(r"\d ?[ap]\.? ?m\b|\d:\d\d|o.clock|\d (?:gmt|utc)")
_ERA = re.compile(r"\d0['’]?s\b|centur")
_RENAMED = re.compile(r"\bgrade (\d+)|(\d+)(?:st|nd|rd|th)[ -](?:grade|floor)|\b(\d{4}) (?:gmt|utc|hours|hrs)")
_IMPERIAL = re.compile(
    r"(\d[\d.,]*)(?:(?:-| to | by )(\d[\d.,]*))?[ -]?(?:square |sq\.? |degrees |[°º] ?)?\(?"
    r"(?:miles?|mi|mph|f[eo]+t|ft|inch(?:es)?|yards?|pounds?|lbs?|ounces?|gallons?|acres?|f|fahrenheit)\b"
)
# Miles, square miles, feet (to m and cm), inches (to m, cm and mm), yards, pounds, ounces, gallons and acres.
_TO_METRIC = [1.609, 2.59, 0.3048, 30.48, 0.0254, 2.54, 25.4, 0.9144, 0.4536, 28.35, 3.785, 0.4047]

Sides = tuple[list[Number], list[Number]]


def unexplained(lost: list[Number], gained: list[Number], english: str, text: str) -> Sides:
    """Of the numbers that only English has and those that only `text` has, the ones that no convention explains."""
    english = re.sub(r"(\$[\d.]+) ?m\b", r"\1 million", english.lower())
    if _SCALE.search(english) or re.search(r"\d ?[^\W\d_]", text):  # "40 mil"
        lost, gained = pair_off(lost, gained, lambda ours, theirs: _rescaled(ours, theirs, english))
    if _CLOCK.search(english):
        lost, gained = pair_off(
            lost, gained, _by_value(lambda ours, theirs: ours < 13 and round(theirs - ours, 2) in (12, -12))
        )
    if _ERA.search(english):
        lost, gained = pair_off(lost, gained, _by_value(_same_era))
    if "%" in english or "percent" in english:
        lost, gained = pair_off(lost, gained, _by_value(lambda ours, theirs: abs(ours - theirs * 100) < 1e-9))
    imperial = {written for pair in _IMPERIAL.findall(english) for written in pair}
    converted = _by_value(_converted)
    lost, gained = pair_off(lost, gained, lambda ours, theirs: ours.written in imperial and converted(ours, theirs))
    spelt = {_SPELT.get(word) for word in re.findall("[a-z]+", english)}
    gained = [number for number in gained if spelt.isdisjoint(number.readings) and number.written != "00"]
    optional = {"00", *(written for found in _RENAMED.findall(english) for written in found)}
    if not gained:  # "5 km (3 miles)" may lose its second half, and "the 1500s" become "el siglo XVI"
        optional |= imperial | set(re.findall(r"(\d+0)['’]?s\b", english))
    return [number for number in lost if number.written not in optional], gained


def _by_value(test: Callable[[float, float], bool]) -> Callable[[Number, Number], bool]:
    return lambda ours, theirs: any(test(a, b) for a in ours.values for b in theirs.values)


def _rescaled(ours: Number, theirs: Number, english: str) -> bool:
    """The same digits but for zeros, where a word can carry the difference."""
    large = max(ours.values, default=0) >= 10_000 and len(theirs.written) < len(ours.written)
    scaled = re.search(
        rf"{re.escape(ours.written)}(?:\D{{1,5}}[\d.]+)?[ -]?(?:[mb]illion|tri|thou|hund|k\b|bn)", english
    )
    significant = {re.sub(r"\D", "", number.written).strip("0") for number in (ours, theirs)}
    return len(significant) == 1 and bool(large or scaled)


def _same_era(ours: float, theirs: float) -> bool:
    """The 1960s are "the 60s", the 1800s a century, and in Swedish the 17th century is "the 1600s"."""
    if ours >= 100:
        return theirs in (ours % 100, ours % 1000) or (ours % 100 == 0 and theirs - ours / 100 in (0, 1))
    return theirs in ((ours - 1) * 100, (ours - 11) * 100, ours + 1900)


def _converted(ours: float, theirs: float) -> bool:
    return abs((ours - 32) / 1.8 - theirs) <= 1 or any(
        abs(ours * factor - theirs) <= theirs / 20 for factor in _TO_METRIC
    )
