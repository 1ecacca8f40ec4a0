"""Counts a passage's sentences, and recognises a test passage in it."""

import polars as pl

TELLING_LENGTH = 80  # letters and digits; a shorter sentence could recur by chance

_ABBREVIATION = r"\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Fig|vs|e\.g|i\.e|[ap]\.m|[A-HJ-Z])\."
_CLOSERS = r"""["'”’)\]]*"""
# A full stop, or a `!` or `?` that no lower-case word follows as in `"Help!" he cried`. Either needs a next sentence.
_BREAK = rf"\.{_CLOSERS}\s+[^\s.]|[!?]{_CLOSERS}\s+[^\s\p{{Ll}}]"


def sentence_count(passage: pl.Expr) -> pl.Expr:
    return passage.str.replace_all(_ABBREVIATION, "X").str.count_matches(_BREAK) + 1


def _plain(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]+", "")


def repeats_test_text(passage: pl.Expr, test_passages: pl.Series) -> pl.Expr:
    """Whether it is a test passage, or holds one or a long sentence of one. Only letters and digits are compared."""
    sentences = test_passages.str.extract_all(r"[^.!?]+").explode()
    whole, pieces = (
        pl.select(_plain(pl.lit(texts))).to_series().unique()
        for texts in (test_passages, pl.concat([test_passages, sentences]))
    )
    telling = pieces.filter(pieces.str.len_chars() >= TELLING_LENGTH)
    return _plain(passage).is_in(whole.implode()) | _plain(passage).str.contains_any(telling.to_list())
