"""Reads CSV and TSV text, and refuses it where cells may have moved."""

import csv
import io
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from eurobench_dagster.errors import SourceError
from eurobench_dagster.sources.columns import HEADER_WITHIN, Columns

_SEPARATORS = ",;\t|"
_QUOTE = "Put quotes around text that holds a separator or a line break"
csv.field_size_limit(2**30)


def read_delimited(text: str, columns: Columns, header: list[str], quoted: bool) -> pl.DataFrame:
    """`header` names the columns of a file that has no such row."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")

    def reader(content: str, separator: str, strict: bool) -> Any:
        quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        return csv.reader(
            io.StringIO(content), delimiter=separator, strict=strict, skipinitialspace=True, quoting=quoting
        )

    tops = {
        separator: list(islice(reader(text[:100_000] or "\n", separator, False), HEADER_WITHIN))
        for separator in _SEPARATORS
    }
    if header:
        separator, skip = max(tops, key=lambda one: sum(len(row) == len(header) for row in tops[one])), 0
    else:
        separator = max(tops, key=lambda one: (columns.header_in(tops[one])[0], len(tops[one][0])))
        skip = columns.header_in(tops[separator])[1] + 1
        header = tops[separator][skip - 1]
    needed = max(columns.demand(header).values()) + 1
    if quoted and skip == 1 and (frame := _well_formed(text, separator)) is not None:
        return below_header(frame.slice(1), header, columns)
    lines, rows, start = reader(text, separator, True), {}, 1
    try:
        for place, row in enumerate(lines):
            if place >= skip and row != header and "".join(row).strip():
                rows[start] = row
            start = lines.line_num + 1
    except csv.Error as error:
        remedy = "Fetch or save it again. If its quotes are just text, set `quoted: false` in the source's config"
        raise SourceError(f"line {start} has a stray quote or is cut short ({error})", remedy=remedy) from None
    _refuse_shifted(rows, len(header), needed)
    cells = {str(place): [row[place] for row in rows.values()] for place in range(needed)}
    return below_header(pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String)), header[:needed], columns)


def _well_formed(text: str, separator: str) -> pl.DataFrame | None:
    """polars is quick but lenient, so its reading counts only if writing it again gives the same text."""
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_csv(text.encode(), separator=separator, has_header=False, infer_schema=False)
        if frame.write_csv(separator=separator, include_header=False).rstrip("\n") == text.rstrip("\n"):
            return frame.select(pl.all().fill_null("").str.strip_chars_start(" "))
    return None


def _refuse_shifted(rows: dict[int, list[str]], width: int, needed: int) -> None:
    """An unquoted separator makes a row longer than the others, and an unquoted line break leaves a short one."""

    def in_place(row: list[str]) -> bool:
        """Its text ends in the last column that is read, so none has been pushed along."""
        return bool(row[needed - 1].strip()) and not "".join(row[needed:]).strip()

    widths = {len(row) for row in rows.values() if len(row) >= needed}
    usual = min([width, *widths])
    if len(widths) == 1 and any(len(row) >= needed and in_place(row) for row in rows.values()):
        usual = max(widths)  # every line may end in a separator
    for line, row in rows.items():
        if len(row) < needed or "".join(row[width:]).strip() or (len(row) > usual and not in_place(row)):
            cause = f"line {line} has {len(row)} cells where {usual} are expected, so it is cut short or shifted"
            raise SourceError(cause, remedy=f"{_QUOTE}, and give every row all its cells")


def below_header(cells: pl.DataFrame, header: list[str], columns: Columns) -> pl.DataFrame:
    """The wanted columns of a grid of text, without its blank rows and repeated headers."""
    blank = pl.all_horizontal(pl.all().str.strip_chars() == "")
    repeated = pl.all_horizontal(pl.nth(place) == name for place, name in enumerate(header))
    return columns.pick(cells.filter(~blank, ~repeated), header)
