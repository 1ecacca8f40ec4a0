"""Text in the wrong script or encoding."""

from collections.abc import Iterator

import polars as pl

from eurobench_dagster.config.models import Language
from eurobench_dagster.quality.audit.cells import ENGLISH, TEXT, Fault, where
from eurobench_dagster.quality.audit.english import needs_translation, prose

# Unicode's scripts for the ISO 15924 codes that name a style or a mixture.
_UNICODE_SCRIPTS = {
    "Hans": ["Hani"], "Hant": ["Hani"], "Jpan": ["Hani", "Hira", "Kana"], "Hang": ["Hang", "Hani"],
    "Kore": ["Hang", "Hani"], "Aran": ["Arab"], "Cyrs": ["Cyrl"], "Latf": ["Latn"], "Latg": ["Latn"],
}  # fmt: skip

# UTF-8 read as Windows-1252 or Latin-1: a lead byte, then continuation bytes. Capitals and punctuation look like
# that too ("AMANHÃ”", "ÉTÉ…"), hence the context.
_TAIL = "[\u0080-¿€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = "|".join(
    [
        "[\ufffd\u0080-\u009f]",
        "[ÂÃ][\u00a1-ª¬-º¼-¿]",
        rf"[a-z][Â-ÅÈ]{_TAIL}|[Â-ÅÈ]{_TAIL}[a-z]|[ \d][ÂÃ]\u00a0",
        f"â[€ˆ‰„†]{_TAIL}|á[º»]{_TAIL}",
        f"(?:[Î-Û]{_TAIL}){{2}}|(?:[à-í]{_TAIL}{{2}}){{2}}",
    ]
)
_MAY_BE_MOJIBAKE = f"[\ufffd\u0080-\u009f]|[Â-Û]{_TAIL}|[à-í]{_TAIL}{{2}}"


def mojibake(cells: pl.DataFrame, *, translated: bool) -> Iterator[Fault]:
    suspects = cells.filter(cells["text"].str.contains(_MAY_BE_MOJIBAKE))
    if suspects.height:
        for cell in where(suspects, TEXT.str.contains(_MOJIBAKE), ~ENGLISH.str.contains(_MOJIBAKE) | (not translated)):
            yield Fault.at(cell, "mojibake", "medium", "has characters damaged by a wrong encoding")


def wrong_script(cells: pl.DataFrame, language: Language) -> Iterator[Fault]:
    scripts = [name for code in language.scripts for name in _UNICODE_SCRIPTS.get(code, [code])]
    own = "[" + "".join(rf"\p{{{name}}}" for name in scripts) + "]"
    if not _compiles(own):  # a script that Unicode doesn't know by this code
        return
    # Latin letters and short runs of Greek are symbols in any language.
    foreign = rf"[\p{{L}}--[{own}\p{{Latn}}\p{{Grek}}\p{{Common}}]]" + ("" if "Grek" in scripts else r"|\p{Grek}{5}")
    strays = cells.filter(cells["text"].str.contains(foreign))
    if strays.height:
        strays = strays.with_columns(mostly=TEXT.str.count_matches(foreign) * 2 > TEXT.str.count_matches(own))
        for cell in where(strays, ~ENGLISH.str.contains(foreign)):
            severity, detail = ("medium", "is in") if cell["mostly"] else ("low", "has letters of")
            yield Fault.at(cell, "wrong_script", severity, f"{detail} another script")
    if "Latn" not in scripts:
        for cell in where(cells, cells["wordy"] & ~cells["text"].str.contains(own), TEXT != ENGLISH):
            if needs_translation(cell["english"]) and len(prose(cell["text"])) >= 2:
                yield Fault.at(cell, "wrong_script", "medium", "is in Latin script")


def _compiles(pattern: str) -> bool:
    return pl.Series([""]).str.contains(pattern, strict=False).item() is not None
