"""Turns a saved file's bytes into text.

charset-normalizer offers the readings. Its own choice among code pages, like chardet's, can be wrong in a few letters.
"""

import re
from contextlib import suppress

from eurobench_dagster.errors import SourceError

_UNICODE = ["utf_32", "utf_16", "utf_16_le", "utf_16_be"]
_LEGACY = [
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "iso8859_2", "iso8859_3", "iso8859_5", "iso8859_7",
    "iso8859_13", "iso8859_16", "mac_roman", "cp850", "koi8_r",
]  # fmt: skip
_PUNCTUATION = "\xa0«»‘’“”„–—…°€×¿¡"
_PLAUSIBLE = 0.75
_REMEDY = "Save it as UTF-8, or name its `encoding` in the source's config"


def decode(data: bytes, encoding: str | None = None, letters: str = "") -> str:
    """`letters`, the language's non-ASCII ones, choose among the readings of a file that isn't UTF-8."""
    if encoding:
        try:
            return data.decode(encoding).lstrip("\ufeff")
        except (LookupError, UnicodeDecodeError) as error:
            raise SourceError(f"it cannot be read as {encoding} ({error})", "encoding", remedy=_REMEDY) from None
    wide = data.count(0, 0, 400) > 4  # UTF-16 and UTF-32, which can pass for UTF-8
    with suppress(UnicodeDecodeError):
        if not wide:
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    readings = from_bytes(data, cp_isolation=_UNICODE if wide else _LEGACY, threshold=10)
    if wide and readings:
        return str(readings.best())
    commonest_first = sorted(readings, key=lambda one: min(map(_LEGACY.index, one.could_be_from_charset)))
    best = max(map(str, commonest_first), key=lambda text: _fit(text, letters), default="")
    if _fit(best, letters) < _PLAUSIBLE:
        raise SourceError("it is not whole UTF-8, and no other encoding fits its language", "encoding", remedy=_REMEDY)
    return best


def _fit(text: str, letters: str) -> float:
    """How much of the text outside ASCII belongs to the language."""
    letters += "şţ" if "ș" in letters else ""  # Windows-1250 has only these forms of Romanian's
    weights = dict.fromkeys(letters.upper(), 0.5) | dict.fromkeys(_PUNCTUATION, 0.9) | dict.fromkeys(letters, 1.0)
    others = re.sub("[\0-\x7f]+", "", text)
    return sum(others.count(char) * weight for char, weight in weights.items()) / (len(others) or 1)
