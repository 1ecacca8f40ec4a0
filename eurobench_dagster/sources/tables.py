"""Reads a CSV, TSV, xlsx, JSON, JSONL, Parquet or Arrow file into a frame with the wanted columns."""

import io
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import SourceError
from eurobench_dagster.files import MAX_BYTES
from eurobench_dagster.sources.columns import Columns
from eurobench_dagster.sources.delimited import read_delimited
from eurobench_dagster.sources.encodings import decode
from eurobench_dagster.sources.json_rows import line_count, read_json, read_plain_jsonl

AGAIN = "Fetch or save it again"
_JSON = (".jsonl", ".ndjson", ".json")
_DAMAGE = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, EOFError, zipfile.BadZipFile, zlib.error)


def read_table(path: Path, columns: Columns, source: Source) -> pl.DataFrame:
    """Text is never taken for a null."""
    data, suffix = _bytes_of(path), path.suffix.lower()
    try:
        if suffix == ".parquet":
            names = [*pl.read_parquet_schema(data)]
            return columns.pick(pl.read_parquet(data, columns=sorted({*columns.demand(names).values()})))
        if suffix == ".arrow":
            return columns.pick(pl.read_ipc(data) if data.startswith(b"ARROW1") else pl.read_ipc_stream(data))
        if suffix == ".xlsx":
            from eurobench_dagster.sources.workbook import read_workbook  # openpyxl is slow to import

            _refuse_large(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()))
            return read_workbook(data, columns)
        if suffix in _JSON:
            plain = None if source.encoding else read_plain_jsonl([data], columns)
            return read_json(decode(data, source.encoding, source.letters), columns) if plain is None else plain
        if suffix in (".csv", ".tsv", ".txt"):
            return read_delimited(decode(data, source.encoding, source.letters), columns, source.header, source.quoted)
    except _DAMAGE as error:
        cause = str(error).strip().partition("\n")[0][:200]
        raise SourceError(
            f"expected a whole {suffix} file, but it is cut short or damaged ({cause})", remedy=AGAIN
        ) from None
    raise SourceError(
        "expected a .csv, .tsv, .xlsx, .json, .jsonl, .parquet or .arrow file", remedy="Save it as one of those"
    )


def read_together(paths: Sequence[Path], columns: Columns, source: Source) -> tuple[pl.DataFrame, list[int]] | None:
    """Many small JSONL files in one go, with the rows of each counted. None if they must be read one by one."""
    if len(paths) > 1 and not source.encoding and all(path.suffix == ".jsonl" for path in paths):
        with suppress(SourceError):
            files = [_bytes_of(path) for path in paths]
            if (table := read_plain_jsonl(files, columns)) is not None:
                return table, [line_count(data) for data in files]
    return None


def _bytes_of(path: Path) -> bytes:
    try:
        _refuse_large(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise SourceError(f"it cannot be read ({error.strerror})", remedy="Check the path") from None
    start = data[:200].lstrip(b"\xef\xbb\xbf \r\n\t").lower()
    if not start and not data.lstrip(b"\xef\xbb\xbf \r\n\t"):
        raise SourceError("expected rows, but it is empty", remedy=AGAIN)
    if start.startswith(b"version https://git-lfs"):
        raise SourceError("expected rows, but it is a Git LFS pointer", remedy="Run `git lfs pull` in its repository")
    if start.startswith((b"<!doctype", b"<html", b"<?xml", b"<head", b"<body")):
        raise SourceError("expected rows, but it is an HTML page, probably an error from a server", remedy=AGAIN)
    return data


def _refuse_large(size: int) -> None:
    if size > MAX_BYTES:
        cause = f"it holds {size >> 20} MiB, and the limit is {MAX_BYTES >> 20} MiB"
        raise SourceError(cause, remedy="Check that it is the right file")
