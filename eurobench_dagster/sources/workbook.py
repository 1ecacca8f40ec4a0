"""Reads an xlsx workbook's cells as they are displayed, and refuses one whose text a spreadsheet has replaced."""

import io
import re
import warnings
from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import islice
from typing import Any

import polars as pl
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from eurobench_dagster.errors import SourceError, some
from eurobench_dagster.sources.columns import HEADER_WITHIN, Columns
from eurobench_dagster.sources.delimited import below_header

_PLAIN_NUMBER = re.compile(r"0(?:\.(0+))?(%?)")  # formats such as 0.00 and 0%, which look the same everywhere
_ERRORS = {"e": "an error", "d": "a date or time"}

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions that it doesn't keep


def read_workbook(data: bytes, columns: Columns) -> pl.DataFrame:
    try:
        return _read(data, columns)
    except (LookupError, ValueError, TypeError, SyntaxError) as error:  # openpyxl has no class of its own for these
        raise SourceError(
            f"expected a workbook, but it is damaged ({str(error)[:100]})", remedy="Save it again"
        ) from None


def _read(data: bytes, columns: Columns) -> pl.DataFrame:
    book = load_workbook(io.BytesIO(data), read_only=True)
    tops = {
        sheet.title: [[str(cell.value or "") for cell in row] for row in islice(_rows(sheet), HEADER_WITHIN)]
        for sheet in book.worksheets
    }
    found = {name: columns.header_in(rows) for name, rows in tops.items()}
    if len(usable := [name for name in tops if found[name][0] == len(columns.required)]) > 1:
        raise SourceError(f"the sheets {some(usable)} all have the expected columns", remedy="Keep one")
    name = max(found, key=lambda name: found[name][0])
    header = tops[name][found[name][1]] if tops[name] else []
    places = sorted({*columns.demand(header).values()})
    body = [
        [row[place] if place < len(row) else None for place in places]
        for row in islice(_rows(book[name]), found[name][1] + 1, None)
    ]
    results = {}
    if formulas := {cell.coordinate for row in body for cell in row if cell and cell.data_type == "f"}:
        saved = _rows(load_workbook(io.BytesIO(data), read_only=True, data_only=True)[name])
        results = {cell.coordinate: cell for row in saved for cell in row if cell.value and cell.coordinate in formulas}
    texts = [[_displayed(cell, results) for cell in row] for row in body]
    cells = pl.DataFrame(texts, schema=dict.fromkeys(map(str, places), pl.String), orient="row")
    return below_header(cells, [header[place] for place in places], columns)


def _rows(sheet: Any) -> Iterator[Any]:
    """Only the rows that exist, each as long as its own cells: one stray cell can make a sheet's stated size huge."""
    sheet.reset_dimensions()
    return filter(None, sheet.iter_rows())


def _displayed(cell: Any, results: dict[str, Any]) -> str:
    if cell is None or cell.value is None:
        return ""
    if cell.data_type == "f":
        if cell.coordinate not in results:  # some programs save 0 for a result that they never computed
            raise _refusal(cell, "a formula with no saved result")
        cell = results[cell.coordinate]
    value, style = cell.value, cell.number_format
    if cell.data_type in _ERRORS:
        raise _refusal(cell, f"{_ERRORS[cell.data_type]} ({value})")
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).upper()
    number = Decimal(f"{value:.15g}")
    if style.lower() in ("general", "@"):
        return f"{number:f}"
    if not (plain := _PLAIN_NUMBER.fullmatch(style)):
        raise _refusal(cell, f"the number {value} in the format {style}")
    with localcontext(rounding=ROUND_HALF_UP):
        return f"{number * (100 if plain[2] else 1):.{len(plain[1] or '')}f}{plain[2]}"


def _refusal(cell: Any, holds: str) -> SourceError:
    cause = f"cell {cell.coordinate} holds {holds} instead of text"
    return SourceError(cause, remedy="Format the column as Text, and type the cell again")
