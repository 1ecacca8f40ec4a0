"""Finds the test items that two benchmarks of a release share, from their English text."""

from itertools import permutations
from typing import NamedTuple

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.release.reader import Release

_TELLING = 30  # letters and digits: a shorter passage could occur in another by chance


class Overlap(NamedTuple):
    benchmark: str
    other: str
    items: int  # of `benchmark`, that `other` has too
    passages: int  # further ones, whose passage is in one of `other`'s


def overlaps(release: Release) -> list[Overlap]:
    """Items are the same if their passage, question and options are, in any order, case and punctuation."""
    if len(release.manifest.benchmarks) < 2:
        return []
    texts = {name: _texts(release.rows(name, ENGLISH, TEST)) for name in release.manifest.benchmarks}
    found = []
    for (name, ours), (other, theirs) in permutations(texts.items(), 2):
        same = ours["item"].is_in(theirs["item"].implode())
        passages, inside = ours["passage"].filter(~same).drop_nulls(), 0
        if passages.len() and theirs["passage"].count():
            held = (
                theirs["passage"].drop_nulls().unique().str.extract_many(passages.unique().to_list(), overlapping=True)
            )
            inside = int(passages.is_in(held.explode().drop_nulls().implode()).sum())
        # Shared items are told once, of the smaller benchmark.
        items = int(same.sum()) if (ours.height, name) < (theirs.height, other) else 0
        if items or inside:
            found.append(Overlap(name, other, items, inside))
    return found


def _texts(rows: pl.DataFrame) -> pl.DataFrame:
    def bare(text: pl.Expr) -> pl.Expr:
        return text.str.to_lowercase().str.replace_all(r"\W+", "")

    passage = bare(pl.col("passage") if "passage" in rows else pl.lit(""))
    options = pl.col("choices").list.sort().list.join("") if "choices" in rows else pl.lit("")
    return rows.select(
        item=passage + bare(pl.col("question") + options),
        passage=pl.when(passage.str.len_chars() >= _TELLING).then(passage),
    )
