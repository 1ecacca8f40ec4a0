"""Reads JSON and JSONL. Numbers are read as text, so that no type is guessed from some of the rows."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from eurobench_dagster.errors import SourceError
from eurobench_dagster.sources.columns import Columns

_FAILURES = (ValueError, RecursionError, pl.exceptions.PolarsError)
_DEEPEST = 8


def read_plain_jsonl(files: Sequence[bytes], columns: Columns) -> pl.DataFrame | None:
    """The quick way, for one file or many at once. None unless all are UTF-8, start alike, and have a row a line."""
    with suppress(*_FAILURES):
        first, *others = (json.loads(io.BytesIO(data).readline()) for data in files if data.startswith(b'{"'))
        whole = len(others) + 1 == len(files)
        if (
            whole
            and columns.find([*first]).keys() >= {*columns.required}
            and all(row.keys() == first.keys() for row in others)
        ):
            frame = _parse(b"\n".join(data.rstrip() for data in files), first, columns)
            return frame if frame.height == sum(map(line_count, files)) else None
    return None


def line_count(data: bytes) -> int:
    return data.rstrip().count(b"\n") + 1


def read_json(text: str, columns: Columns) -> pl.DataFrame:
    """An object a line, an array of objects, or an object that holds one such array."""
    rows = _array_in(text, columns)
    if rows is None:
        lines = enumerate(re.split(r"\r\n?|\n", text), 1)
        rows = [_object(line, number) for number, line in lines if line.strip()]
    example: dict[str, Any] = {}
    for row in rows:
        example |= {key: value for key, value in row.items() if not example.get(key)}
    columns.demand([*example])
    keys = [[*example][place] for place in columns.find([*example]).values()]
    data = "\n".join(json.dumps({key: row.get(key) for key in keys}) for row in rows)
    return _parse(data.encode(), example, columns)


def _loads(text: str) -> Any:
    return json.loads(text, parse_float=str, parse_constant=lambda _: None)


def _array_in(text: str, columns: Columns) -> list[dict[str, Any]] | None:
    try:
        whole = _loads(text)
    except _FAILURES as error:
        if text.lstrip().startswith(("[", "{\n", "{\r")):
            cause = f"expected JSON, but it is cut short, damaged or nested too deeply ({error})"
            raise SourceError(cause, remedy="Fetch or save it again") from None
        return None
    if isinstance(whole, dict) and columns.find([*whole]).keys() >= {*columns.required}:
        return [whole]
    values = whole.values() if isinstance(whole, dict) else [whole]
    arrays = [
        value for value in values if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    ]
    return arrays[0] if len(arrays) == 1 else [whole] if isinstance(whole, dict) else None


def _object(line: str, number: int) -> dict[str, Any]:
    with suppress(*_FAILURES):
        if isinstance(row := _loads(line), dict):
            return row
    cause = f"expected a JSON object on line {number}, but it is cut short, damaged or nested too deeply"
    raise SourceError(cause, remedy="Fetch or save it again")


def _parse(data: bytes, example: dict[str, Any], columns: Columns) -> pl.DataFrame:
    """`example` is a row, whose values give the columns their shapes."""
    keys = [*example]
    schema = {keys[place]: _shape(example[keys[place]]) for place in columns.demand(keys).values()}
    schema |= {columns.in_file(name): pl.String() for name in columns.optional if name not in columns.find(keys)}
    return columns.pick(pl.read_ndjson(data, schema=schema))


def _shape(value: Any, depth: int = 0) -> pl.DataType:
    if isinstance(value, list) and depth < _DEEPEST:
        return pl.List(_shape(value[0] if value else "", depth + 1))
    if isinstance(value, dict) and value and depth < _DEEPEST:
        return pl.Struct({key: _shape(inner, depth + 1) for key, inner in value.items()})
    return pl.String()
