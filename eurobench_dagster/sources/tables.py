"""Reads a CSV, TSV, xlsx, JSONL, Parquet or Arrow file into a frame with the columns that a layout expects."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import polars as pl

from eurobench_dagster.errors import SourceError, some
from eurobench_dagster.sources.encodings import decode

MAX_BYTES = 256 * 2**20  # the largest upstream file is about a tenth of this
HEADER_WITHIN = 30  # rows; a title or notes may stand above the header
_SEPARATORS = ",;\t|"
_AGAIN = "Fetch or save it again"


@dataclass(frozen=True)
class Columns:
    required: dict[str, pl.DataType]
    optional: dict[str, pl.DataType] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)  # the file's name, where it isn't the expected one

    @property
    def all(self) -> dict[str, pl.DataType]:
        return self.required | self.optional

    def find(self, header: Sequence[str]) -> dict[str, int]:
        """The place of each known column in a header, whatever its case and spacing."""
        plain, places = [_plain(name) for name in header], {}
        for name in self.all:
            wanted = _plain(self.renamed.get(name, name))
            if wanted in plain:
                places[name] = plain.index(wanted)
        return places

    def demand(self, header: Sequence[str]) -> dict[str, int]:
        places = self.find(header)
        if missing := [self.renamed.get(name, name) or "(blank)" for name in self.required if name not in places]:
            raise SourceError(
                f"expected the column {some(missing, 10)}, but found {some(filter(None, header), 20)[:400] or 'none'}. "
                f"If it was renamed, set `columns: {{{missing[0]}: NEW_NAME}}` in the source's config",
                "columns",
            )
        plain = [_plain(name) for name in header]
        if twice := [header[place] for place in places.values() if plain[place] and plain.count(plain[place]) > 1]:
            raise SourceError(f"it has two columns named `{twice[0]}`. Remove one", "columns")
        return places


def _plain(name: str) -> str:
    return re.sub(r"^unnamed:_0$", "", re.sub(r"[\s_-]+", "_", name.strip().casefold()))  # pandas fills blank names


def read_table(path: Path, columns: Columns, encoding: str | None = None, letters: str = "") -> pl.DataFrame:
    """Every column of `columns`, typed; an absent optional one is null. Text is never taken for a null."""
    try:
        _refuse_large(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(f"it cannot be read ({error.strerror}). Check the path") from None
    _refuse_stand_ins(data)
    try:
        match path.suffix.lower():
            case ".parquet":
                return _typed(pl.read_parquet(data), columns)
            case ".arrow":
                return _typed(pl.read_ipc_stream(data), columns)
            case ".jsonl" | ".ndjson":
                return _read_jsonl(data, columns, encoding, letters)
            case ".xlsx":
                return _read_workbook(data, columns)
            case ".csv" | ".tsv" | ".txt":
                return _read_csv(decode(data, encoding, letters), columns)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, zipfile.BadZipFile) as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise SourceError(
            f"expected a whole {path.suffix} file, but it is cut short or damaged ({cause}). {_AGAIN}"
        ) from None
    raise SourceError("expected a .csv, .tsv, .xlsx, .jsonl, .parquet or .arrow file. Save it as one of those")


def _refuse_large(size: int) -> None:
    if size > MAX_BYTES:
        raise SourceError(
            f"it holds {size >> 20} MiB, and the limit is {MAX_BYTES >> 20} MiB. Check that it is the right file"
        )


def _refuse_stand_ins(data: bytes) -> None:
    start = data[:200].lstrip(b"\xef\xbb\xbf \r\n\t").lower()
    if not data or data.isspace():
        raise SourceError(f"expected rows, but it is empty. {_AGAIN}")
    if start.startswith(b"version https://git-lfs"):
        raise SourceError("expected rows, but it is a Git LFS pointer. Run `git lfs pull` in its repository")
    if start.startswith((b"<!doctype", b"<html", b"<?xml", b"<head", b"<body")):
        raise SourceError(f"expected rows, but it is an HTML page, probably an error from a server. {_AGAIN}")


def _typed(frame: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    places, typed = columns.demand(frame.columns), []
    for name, dtype in columns.all.items():
        column = frame.to_series(places[name]) if name in places else pl.repeat(None, frame.height, eager=True)
        try:
            if column.dtype.is_nested() != dtype.is_nested() and name in places:
                raise pl.exceptions.SchemaError
            typed.append(column.cast(dtype).alias(name))
        except pl.exceptions.PolarsError:
            raise SourceError(f"expected column `{name}` to hold {dtype}, but found {column.dtype}", "layout") from None
    return pl.DataFrame(typed)


def _read_jsonl(data: bytes, columns: Columns, encoding: str | None, letters: str) -> pl.DataFrame:
    if data.startswith(b'{"') and not encoding:
        try:
            return _parse_jsonl(data, columns)
        except (ValueError, pl.exceptions.PolarsError):
            pass  # the slow way below decodes it, or finds the line
    lines = re.split(r"\r\n?|\n", decode(data, encoding, letters))
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and not isinstance(json.loads(line), dict):
                raise ValueError
        except ValueError:
            raise SourceError(
                f"expected a JSON object on line {number}, but it is cut short or damaged. {_AGAIN}"
            ) from None
    return _parse_jsonl("\n".join(filter(None, map(str.strip, lines))).encode() or b"{}", columns)


def _parse_jsonl(data: bytes, columns: Columns) -> pl.DataFrame:
    keys = list(json.loads(io.BytesIO(data).readline()))
    if set(columns.required) - set(columns.find(keys)):  # the first row may just leave one out
        keys = list(dict.fromkeys(key for line in data.splitlines() if line.strip() for key in json.loads(line)))
    places = columns.demand(keys)
    names = {name: keys[places[name]] if name in places else columns.renamed.get(name, name) for name in columns.all}
    frame = pl.read_ndjson(data, schema={names[name]: dtype for name, dtype in columns.all.items()})
    frame.columns = list(columns.all)
    return frame


def _read_csv(text: str, columns: Columns) -> pl.DataFrame:
    csv.field_size_limit(MAX_BYTES)

    def rows(content: str, separator: str, strict: bool) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(content, newline=None), delimiter=separator, strict=strict, skipinitialspace=True)

    tops = {separator: list(islice(rows(text[:100_000], separator, False), HEADER_WITHIN)) for separator in _SEPARATORS}
    separator = max(tops, key=lambda candidate: _header(tops[candidate], columns)[0])
    columns.demand(tops[separator][_header(tops[separator], columns)[1]] if tops[separator] else [])
    table: list[list[str]] = []
    try:
        table.extend(rows(text, separator, True))
    except csv.Error as error:
        raise SourceError(f"row {len(table) + 1} has a stray quote or is cut short ({error}). {_AGAIN}") from None
    return _below_header(table, columns)


def _read_workbook(data: bytes, columns: Columns) -> pl.DataFrame:
    import fastexcel

    _refuse_large(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    try:
        book = fastexcel.read_excel(data)
        sheets = {
            name: book.load_sheet(name, header_row=None, dtypes="string").to_polars().fill_null("").rows()
            for name in book.sheet_names
        }
    except fastexcel.FastExcelError as error:
        raise SourceError(f"expected a workbook, but it is damaged ({str(error)[:100]}). {_AGAIN}") from None
    found = {name: _header(rows, columns)[0] for name, rows in sheets.items()}
    if len(usable := [name for name in sheets if found[name] == len(columns.required)]) > 1:
        raise SourceError(f"the sheets {some(usable)} all have the expected columns. Keep one")
    best = sheets[max(found, key=found.__getitem__)]
    return _below_header([[cell.replace("\r\n", "\n") for cell in row] for row in best], columns)


def _header(rows: Sequence[Sequence[str]], columns: Columns) -> tuple[int, int]:
    """How many required columns the likeliest header row has, and its place."""
    best = (0, 0)
    for place, row in enumerate(rows[:HEADER_WITHIN]):
        count = len(columns.find(row).keys() & columns.required)
        if count == len(columns.required):
            return count, place
        best = max(best, (count, place), key=lambda candidate: candidate[0])
    return best


def _below_header(table: list[list[str]], columns: Columns) -> pl.DataFrame:
    _, start = _header(table, columns)
    header = table[start] if table else []
    places = columns.demand(header)
    needed = max(places.values()) + 1
    rows = []
    for number, row in enumerate(table[start + 1 :], start + 2):
        if row == header or not any(cell.strip() for cell in row):
            continue
        if 2 < len(row) < needed or any(cell.strip() for cell in row[len(header) :]):
            raise SourceError(
                f"row {number} has {len(row)} cells and the header {len(header)}, so it is cut short or its cells "
                "are shifted. Put quotes around text that holds a separator or a line break"
            )
        rows.append(row + [""] * (needed - len(row)))
    cells = {
        name: [row[places[name]] for row in rows] if name in places else [None] * len(rows) for name in columns.all
    }
    if rows and (blank := [name for name in columns.required if not any(cells[name])]):
        raise SourceError(f"the column {some(blank)} is empty in every row. Fill it in")
    return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
