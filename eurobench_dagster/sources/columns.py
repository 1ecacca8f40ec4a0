"""Finds the wanted columns in a table, and gives each as text or as a list of texts."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import polars as pl

from eurobench_dagster.errors import SourceError, some

HEADER_WITHIN = 30  # rows; a title or notes may stand above the header


@dataclass(frozen=True)
class Columns:
    """A name may be a dotted path into a column: `choices.text`."""

    required: Sequence[str]
    optional: Sequence[str] = ()
    renamed: dict[str, str] = field(default_factory=dict)  # the file's name, where it isn't the expected one
    named_by: dict[str, str] = field(default_factory=dict)  # for a user's own mapping: the field that names each

    @property
    def all(self) -> list[str]:
        return [*self.required, *self.optional]

    def in_file(self, name: str) -> str:
        column, dot, path = name.partition(".")
        return self.renamed.get(name, self.renamed.get(column, column) + dot + path)

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The place of each known column in a header, whatever its case and spacing."""
        plain, places = [_plain(name) for name in header], {}
        for name in self.all:
            for wanted in (self.in_file(name).partition(".")[0], self.in_file(name)):
                if _plain(wanted) in plain:
                    places[name] = plain.index(_plain(wanted))
        return places

    def demand(self, header: Sequence[str]) -> dict[str, int]:
        places = self.find(header)
        if missing := [name for name in self.required if name not in places]:
            expected = some((self.in_file(name) or "(blank)" for name in missing), 10)
            found = some(filter(None, header), 40)[:800] or "none"
            raise self.error(missing[0], f"expected the column {expected}, but found {found}")
        plain = [_plain(name) for name in header]
        if twice := [header[place] for place in places.values() if plain[place] and plain.count(plain[place]) > 1]:
            raise SourceError(f"it has two columns named `{twice[0]}`", "columns", remedy="Remove one")
        return places

    def header_in(self, rows: Iterable[Sequence[str]]) -> tuple[int, int]:
        """How many required columns the likeliest header row has, and its place."""
        counts = [len(self.find(row).keys() & self.required) for row in rows] or [0]
        return max(counts), counts.index(max(counts))

    def error(self, name: str, cause: str) -> SourceError:
        if name in self.named_by:
            return SourceError(
                cause, f"fields.{self.named_by[name]}", remedy=f"Correct `{self.named_by[name]}` in `fields`"
            )
        remedy = f"If it was renamed, set `columns: {{{name.partition('.')[0]}: NEW_NAME}}` in the source's config"
        return SourceError(cause, "columns", remedy=remedy)

    def pick(self, frame: pl.DataFrame, header: Sequence[str] | None = None) -> pl.DataFrame:
        """Every wanted column. An absent optional one is null."""
        header = header or frame.columns
        places, picked = self.demand(header), {}
        for name in self.all:
            if name not in places:
                picked[name] = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
                continue
            whole = _plain(header[places[name]]) == _plain(self.in_file(name))
            picked[name] = self._follow(
                frame.to_series(places[name]), name, [] if whole else self.in_file(name).split(".")[1:]
            )
        return pl.DataFrame(picked)

    def _follow(self, column: pl.Series, name: str, path: list[str]) -> pl.Series:
        for step in path:
            try:
                column = _inside(column, step)
            except pl.exceptions.PolarsError:
                cause = f"expected `{step}` of `{self.in_file(name)}`, but found {_described(column.dtype)}"
                raise self.error(name, cause) from None
        if getattr(column.dtype, "inner", column.dtype).is_nested():
            cause = f"expected text or a list of texts in `{self.in_file(name)}`, but found {_described(column.dtype)}"
            raise self.error(name, cause)
        return column.cast(pl.List(pl.String) if column.dtype.is_nested() else pl.String)


def _described(dtype: Any) -> str:
    if isinstance(dtype, pl.Struct):
        return f"a struct of {some((part.name for part in dtype.fields), 20)}"
    return f"a list, each entry {_described(dtype.inner)}" if dtype.is_nested() else "plain text"


def _inside(column: pl.Series, step: str) -> pl.Series:
    """A struct's field, that field of each struct in a list, or a list's entry by number. Text is read as JSON."""
    if column.dtype == pl.String:
        column = column.replace("", None).str.json_decode(infer_schema_length=None)
    if column.dtype == pl.Array:
        column = column.arr.to_list()
    if column.dtype != pl.List:
        return column.struct.field(step)
    return (
        column.list.get(int(step), null_on_oob=True)
        if step.isdecimal()
        else column.list.eval(pl.element().struct[step])
    )


@lru_cache(maxsize=1000)
def _plain(name: str) -> str:
    plain = re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", name).strip().casefold())
    return "" if plain == "unnamed:_0" else plain  # pandas fills blank names
