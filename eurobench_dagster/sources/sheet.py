"""A sheet of English items to translate, and the reader that takes it back."""

import csv
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import TEST, Source
from eurobench_dagster.errors import EuroBenchError, SourceError
from eurobench_dagster.files import replacing
from eurobench_dagster.sources.cells import letter_index, options, whole_number
from eurobench_dagster.sources.tables import Columns
from eurobench_dagster.transform.columns import ITEM

_OPTIONS = list("ABCDE")
COLUMNS = Columns(
    required=dict.fromkeys(["id", "question"], pl.String()),
    optional=dict.fromkeys(["split", "passage", *_OPTIONS, "answer", "english_question"], pl.String()),
)
# Spreadsheets run a CSV cell that starts like this, unless an apostrophe stands before it.
_FORMULA = r"'*[=+\-@\t\r]"


def sheet_of(english: pl.DataFrame) -> pl.DataFrame:
    """Each English text beside an empty cell for its translation. Options are in the source's order."""
    width = english.select(pl.col("choices").list.len().max()).item() or 0
    texts = {"passage": pl.col("passage")} if english["passage"].str.len_bytes().sum() else {}
    texts["question"] = pl.col("question")
    texts |= {_OPTIONS[place]: pl.col("choices").list.get(place, null_on_oob=True) for place in range(width)}
    pairs = [cell for name, text in texts.items() for cell in (text.alias(f"english_{name}"), pl.lit("").alias(name))]
    return english.select(*ITEM, *pairs).fill_null("")


def write_sheet(sheet: pl.DataFrame, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix not in (".xlsx", ".csv", ".tsv", ".jsonl", ".parquet"):
        raise EuroBenchError(f"Cannot write {path}. End its name in .xlsx, .csv, .tsv, .jsonl or .parquet.")
    with replacing(path) as temporary:
        if suffix == ".xlsx":
            _write_workbook(sheet, temporary)
        elif suffix == ".jsonl":
            sheet.write_ndjson(temporary)
        elif suffix == ".parquet":
            sheet.write_parquet(temporary)
        else:
            safe = sheet.select(pl.all().str.replace(f"^({_FORMULA})", "'$1"))
            with temporary.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",", quoting=csv.QUOTE_ALL)
                writer.writerows([safe.columns, *safe.rows()])


def _write_workbook(sheet: pl.DataFrame, path: Path) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet("translate")
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}  # "@" keeps a typed 1/2 from becoming a date
        heading = book.add_format({"bold": True})
        for place, column in enumerate(sheet.iter_columns()):
            style = book.add_format(
                text | ({} if column.name in COLUMNS.all and place > 1 else {"bg_color": "#F0F0F0"})
            )
            page.set_column(place, place, 50 if column.name.endswith(("question", "passage")) else 24, style)
            page.write_string(0, place, column.name, heading)
            for row, cell in enumerate(column, 1):
                if cell:
                    page.write_string(row, place, cell, style)
        page.freeze_panes(1, 2)


def read_sheet(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    """Joins by id. `answer` and `english_question` are optional, and prove the join where they are given."""
    if source.file and source.file.suffix.lower() in (".csv", ".tsv", ".txt"):
        table = table.with_columns(pl.col("question", "passage", *_OPTIONS).str.replace(f"^'({_FORMULA})", "$1"))
    expected = sheet_of(english).columns
    for name in ("passage", "A", "B", "C", "D"):
        if name in expected and table[name].null_count() == table.height:
            raise SourceError(
                f"expected the column {name}. `eurobench sheet` writes a file with every column", "columns"
            )

    split = pl.col("split").fill_null("").str.strip_chars().str.to_lowercase().replace("", TEST)
    known = english.select(*ITEM, key="answer", width=pl.col("choices").list.len(), original="question")
    rows = table.with_columns(pl.col("id").str.strip_chars(), split=split).join(known, on=ITEM, how="left")

    def filled(name: str) -> pl.Expr:
        return pl.col(name).fill_null("").str.strip_chars() != ""

    def gist(name: str) -> pl.Expr:
        return pl.col(name).str.replace_all(r"_x00[0-9A-F]{2}_|[^A-Za-z0-9]", "").str.to_lowercase()

    is_maths = english.schema["answer"] == pl.String
    given = (
        pl.col("answer").str.strip_chars() if is_maths else pl.coalesce(letter_index("answer"), whole_number("answer"))
    )
    width = pl.max_horizontal("width", *(filled(name) * count for count, name in enumerate(_OPTIONS, 1)))
    return rows.with_columns(
        choices=options(*_OPTIONS).list.head(width),
        answer=pl.when(filled("answer")).then(given).otherwise("key"),
        fault=pl.when(~pl.any_horizontal(map(filled, ["question", "passage", *_OPTIONS])))
        .then(pl.lit("untranslated"))
        .when(filled("english_question") & (gist("english_question") != gist("original")))
        .then(pl.lit("english_differs")),
    )
