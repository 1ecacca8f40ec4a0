"""Checks of published rows: what shows only across languages, and what `verify` can tell from the files alone."""

from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

import numpy as np
import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.quality.alignment.grid import lay_out
from eurobench_dagster.quality.alignment.refusals import describe
from eurobench_dagster.quality.alignment.run import detect
from eurobench_dagster.quality.alignment.runs import Track, stretches_in
from eurobench_dagster.quality.audit.cells import texts
from eurobench_dagster.quality.audit.english import needs_translation
from eurobench_dagster.quality.findings import Finding
from eurobench_dagster.transform.columns import ITEM

Overrides = Mapping[str, Collection[tuple[str, str]]]  # by language: a source, and a check that it is trusted in
_VOTE, _RUN = 30, 10  # rows, or all of a shorter file
_LEAST_SHARED = 3
_LONG = 20  # rows; a build judges more rows than it publishes, so `verify` leaves shorter runs to it


def check_copies(rows: Mapping[str, pl.DataFrame], names: Mapping[str, str], overrides: Overrides) -> list[Finding]:
    """Two translations with the same text, row after row. No identifier tells such close relatives apart."""
    english = rows[ENGLISH]
    original = _marks(english, english)
    marks = {lang: _marks(frame, english) for lang, frame in rows.items() if lang != ENGLISH}
    found = []
    for one, other in combinations(marks, 2):
        both = (marks[one] != 0) & (marks[other] != 0)
        same = both & (marks[one] == marks[other]) & (marks[one] != original)
        if same.sum() < _LEAST_SHARED:
            continue
        for lang in (one, other):
            trusted = _trusted(rows[lang], english, overrides.get(lang, ()), "copy", "language")
            same, both = same & ~trusted, both & ~trusted
        prose = same.copy()
        prose[same] = [
            needs_translation(text)
            for text in english.filter(same).select(texts(english.columns).list.join(" ")).to_series()
        ]
        least = min(_RUN, max(_LEAST_SHARED, int(both.sum())))
        evidence = np.where(prose, _VOTE, -2 * _VOTE * (both & ~same))
        track = Track("copy", np.arange(english.height), evidence, "", least * _VOTE, least)
        for stretch in stretches_in([track], ~both):
            message = (
                f"{names[one]} and {names[other]} have the same text in {len(stretch.rows):,} rows from here on. Check "
                "the files' names; if both are right, give either source `trust: {copy: your reason}`"
            )
            split, id = english.select(ITEM).row(int(stretch.rows[0]))
            found += [
                Finding(check="alignment", lang=lang, split=split, id=id, message=message) for lang in (one, other)
            ]
    return found


def check_alignment(rows: Mapping[str, pl.DataFrame], names: Mapping[str, str], overrides: Overrides) -> list[Finding]:
    """Copies, and long runs of rows that are blank, in English, shifted or reordered."""
    english = _as_read(rows[ENGLISH]).with_columns(fault=pl.lit(None, pl.String))
    found = check_copies(rows, names, overrides)
    for lang in rows:
        if lang != ENGLISH:
            found += _long_runs(_as_read(rows[lang]), english, lang, names[lang], overrides.get(lang, ()))
    return found


def _long_runs(
    rows: pl.DataFrame, english: pl.DataFrame, lang: str, name: str, overrides: Collection[tuple[str, str]]
) -> Iterator[Finding]:
    # Rows that one check would have refused can look wrong to the next, so any override exempts its source.
    rows = rows.remove(pl.col("source_dataset").is_in([source for source, _ in overrides]))
    grid = lay_out(rows.with_columns(offered=True, line=None), english)
    for stretch in detect(grid).stretches:
        if len(stretch.rows) >= min(_LONG, grid.listed.sum()):
            split, id, _ = grid.items.row(int(stretch.rows[0]))
            yield Finding(check="alignment", lang=lang, split=split, id=id, message=describe(stretch, grid, name))


def _as_read(rows: pl.DataFrame) -> pl.DataFrame:
    """With every column of a source's rows, and the options in the source's order."""
    choices, answer = pl.lit([], pl.List(pl.String)), pl.col("answer")
    if "choices" in rows:
        choices = pl.col("choices").list.gather(pl.col("perm").list.eval(pl.element().arg_sort()))
        answer = pl.col("answer_original")
    passage = pl.col("passage") if "passage" in rows else pl.lit("")
    return rows.select(*ITEM, "question", "source_dataset", choices=choices, answer=answer, passage=passage)


def _marks(rows: pl.DataFrame, english: pl.DataFrame) -> np.ndarray:
    """For each English row, a hash of the language's text, or 0. It is only compared, and never stored."""
    marked = rows.select(
        *ITEM, mark=pl.struct(name for name in ("passage", "question", "choices") if name in rows).hash()
    )
    return english.select(ITEM).join(marked, on=ITEM, how="left", maintain_order="left")["mark"].fill_null(0).to_numpy()


def _trusted(
    rows: pl.DataFrame, english: pl.DataFrame, overrides: Collection[tuple[str, str]], *checks: str
) -> np.ndarray:
    sources = english.select(ITEM).join(rows, on=ITEM, how="left", maintain_order="left")["source_dataset"]
    return sources.is_in([source for source, check in overrides if check in checks]).fill_null(False).to_numpy()
