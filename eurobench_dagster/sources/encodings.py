"""Turns a saved file's bytes into text, without guessing where the encoding is in doubt."""

import codecs
from collections import Counter

from eurobench_dagster.errors import SourceError

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
_LEGACY = [
    "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1257", "iso8859-2", "iso8859-3", "iso8859-5", "iso8859-7",
    "iso8859-13", "iso8859-16", "mac-roman", "cp850", "koi8-r",
]  # fmt: skip
_PUNCTUATION = "\xa0«»‘’“”„–—…°€×¿¡"
_PLAUSIBLE = 0.75
_REMEDY = "Save it as UTF-8, or name its `encoding` in the config"


def decode(data: bytes, encoding: str | None = None, letters: str = "") -> str:
    """`letters` are the non-ASCII letters of the file's language."""
    known = next((name for mark, name in _MARKS if data.startswith(mark)), encoding)
    head = data[:200]
    if not known and head.count(0) > len(head) // 4:
        known = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        return data.decode(known or "utf-8").lstrip("\ufeff")
    except LookupError:
        raise SourceError(f"`{known}` is not an encoding. {_REMEDY}", "encoding") from None
    except UnicodeDecodeError as error:
        if error.reason in ("unexpected end of data", "truncated data"):
            raise SourceError("it ends in the middle of a character, so it is cut short. Fetch it again") from None
        if known or not (legacy := _legacy_encoding(data, letters)):
            line = data.count(b"\n", 0, error.start) + 1
            cause = f"line {line} is not {known or 'UTF-8'}, and no other encoding fits the language beyond doubt"
            raise SourceError(f"{cause}. {_REMEDY}", "encoding") from None
        return data.decode(legacy)


def _legacy_encoding(data: bytes, letters: str) -> str | None:
    """The one code page that can hold the whole alphabet and makes the file's bytes into its letters."""
    counts = Counter(data.translate(None, bytes(range(128))))
    weight = dict.fromkeys(letters.upper(), 0.5) | dict.fromkeys(_PUNCTUATION, 0.9) | dict.fromkeys(letters, 1.0)
    readings: dict[str, tuple[float, str]] = {}
    for name in _LEGACY:
        try:
            letters.encode(name)
            characters = bytes(counts).decode(name)
        except UnicodeError:
            continue
        score = sum(weight.get(char, 0) * count for char, count in zip(characters, counts.values(), strict=True))
        readings.setdefault(characters, (score / counts.total(), name))
    best, second, *_ = [*sorted(readings.values(), reverse=True), (0, ""), (0, "")]
    return best[1] if best[0] >= _PLAUSIBLE and best[0] > second[0] else None
