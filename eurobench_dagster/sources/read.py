"""Reads the wanted files of one source into the common frame, and says which could not be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import polars as pl

from eurobench_dagster.config.load import packaged_sources
from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import SourceError, some
from eurobench_dagster.sources.layouts import LAYOUTS
from eurobench_dagster.sources.origins import Match, Origin, matching
from eurobench_dagster.sources.tables import read_table

_ADD_IT = "Add the file, or correct `files` in the source's config"
Needs = dict[str, list[str]]  # split -> the subjects or levels wanted of it


@dataclass(frozen=True)
class Problem:
    source: Source
    splits: list[str]
    cause: str
    setting: str
    absent: bool = False
    remedy: str = ""  # like the cause, it doesn't end in a full stop

    def __str__(self) -> str:
        return f"{self.summary} {self.remedy}." if self.remedy else self.summary

    @property
    def summary(self) -> str:
        return f"{self.source.dataset}: {self.cause}."


@dataclass
class Reading:
    frames: list[pl.DataFrame] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def read_source(source: Source, origin: Origin, needs: Needs, english: pl.DataFrame) -> Reading:
    """Fetches only the files that `needs` asks for. A bad file is a problem; the others are still read."""
    reading = Reading()
    splits = [split for split in needs if split in source.splits or not source.splits]
    if not splits:
        return reading

    def note(error: SourceError, affected: list[str], file: str = "") -> None:
        cause = f"{file}: {error.cause}" if file else error.cause
        reading.problems.append(Problem(source, affected, cause, error.setting, error.absent, error.remedy))

    try:
        found = (
            {None: [Match(source.file.name, None, None)]} if source.file else _find(source, origin, splits, needs, note)
        )
        paths = [match.path for matches in found.values() for match in matches]
        local = dict(zip(paths, [source.file] if source.file else origin.fetch(source, paths), strict=True))
    except SourceError as error:
        note(error, splits)
        return reading
    for split, matches in found.items():
        affected, tables = [split] if split else splits, []
        for match in matches:
            try:
                tables.append(_table(source, local[match.path], match, split or splits[0]))
            except SourceError as error:
                note(error, affected, match.path)
        try:
            if tables:
                reading.frames.append(_common(LAYOUTS[source.layout].read(pl.concat(tables), source, english), source))
        except SourceError as error:
            note(error, affected)
    return reading


def _find(
    source: Source, origin: Origin, splits: list[str], needs: Needs, note: Callable[[SourceError, list[str]], None]
) -> dict[str | None, list[Match]]:
    """The files of each split, or under None those that hold every split."""
    listing = origin.listing(source)
    pattern = next((pattern for pattern in source.files if matching(pattern, source.name, listing)), None)
    if pattern is None:
        _refuse_bad_revision(source, listing)
        expected = " or ".join(pattern.replace("{name}", source.name) for pattern in source.files)
        raise SourceError(f"expected {expected}, but found {_nearest(listing, expected)}", absent=True, remedy=_ADD_IT)
    matches = matching(pattern, source.name, listing)
    found: dict[str | None, list[Match]] = {}
    for split in splits if "{split}" in pattern else [None]:
        upstream = split and source.splits.get(split, split)
        parts: Sequence[str | None] = needs[split or splits[0]] if "{part}" in pattern else []
        parts = parts or [None]
        found[split] = [match for part in parts for match in matches if (match.split, match.part) == (upstream, part)]
        there = {match.part for match in found[split]}
        if absent := [
            pattern.format(name=source.name, split=upstream, part=part) for part in parts if part not in there
        ]:
            cause = f"expected {some(absent, 3)}, which is missing"
            note(SourceError(cause, absent=True, remedy=_ADD_IT), [split] if split else splits)
    return found


def _refuse_bad_revision(source: Source, listing: Sequence[str]) -> None:
    """Blames the pin if the packaged config knows it to be bad, and no language's files are there."""
    if source.revision and not any(matching(pattern.replace("{name}", "*"), "", listing) for pattern in source.files):
        for packaged in packaged_sources().values():
            if why := packaged.bad_revisions.get(source.revision):
                cause = f"the config pins {source.revision}, which {why}"
                raise SourceError(cause, "revision", remedy="Delete the `revision` line, to follow the main branch")


def _nearest(listing: Sequence[str], expected: str) -> str:
    alike = [path for path in listing if PurePath(path).suffix == PurePath(expected).suffix]
    return "only " + some(alike or listing, 3) if listing else "no files"


def _table(source: Source, path: Path, match: Match, split: str) -> pl.DataFrame:
    columns = LAYOUTS[source.layout].columns
    table = read_table(
        path, replace(columns, renamed=columns.renamed | source.columns), source.encoding, source.letters
    )
    if table.is_empty():
        raise SourceError("expected rows, but it has none", remedy="Fetch or save it again")
    context = {"file": match.path, "part": match.part, "split": split}
    return table.with_columns(
        pl.lit(value, pl.String).alias(name) for name, value in context.items() if name not in table
    )


def _common(rows: pl.DataFrame, source: Source) -> pl.DataFrame:
    """The common columns, with outer whitespace trimmed and no null text."""

    def given(name: str, otherwise: pl.Expr) -> pl.Expr:
        return pl.col(name) if name in rows else otherwise

    nothing = pl.lit(None, pl.String)
    choices = given("choices", pl.lit([], pl.List(pl.String))).fill_null([])
    return rows.select(
        "split",
        "id",
        pl.col("question").fill_null("").str.strip_chars(),
        "answer",
        choices=choices.list.eval(pl.element().fill_null("").str.strip_chars()),
        passage=given("passage", nothing).fill_null("").str.strip_chars(),
        fault=given("fault", nothing),
        source_dataset=pl.lit(source.dataset),
        translation_tier=pl.lit(source.tier),
    )
