"""A sheet of English items to translate, and the reader that takes it back."""

import csv
import re
import unicodedata
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import TEST, Source
from eurobench_dagster.errors import EuroBenchError, SourceError, some
from eurobench_dagster.files import replacing
from eurobench_dagster.sources.cells import count_up_to_last, is_filled, letter_index, plain_id, whole_number
from eurobench_dagster.sources.columns import Columns
from eurobench_dagster.transform.columns import ITEM, LETTERS

COLUMNS = Columns(["id", "question"], ["split", "passage", *LETTERS, "answer", "english_question"])
# Spreadsheets run a CSV cell that starts like this, unless an apostrophe stands before it.
_FORMULA = r"'*[=+\-@\t\r]"


def sheet_of(english: pl.DataFrame) -> pl.DataFrame:
    """Each English text beside an empty cell for its translation. Options are in the source's order."""
    width = english.select(pl.col("choices").list.len().max()).item() or 0
    texts = {"passage": pl.col("passage")} if english["passage"].str.len_bytes().sum() else {}
    texts["question"] = pl.col("question")
    texts |= {LETTERS[place]: pl.col("choices").list.get(place, null_on_oob=True) for place in range(width)}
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
            temporary.write_bytes(sheet.write_ndjson().encode())
        elif suffix == ".parquet":
            with temporary.open("wb") as parquet:
                sheet.write_parquet(parquet)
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
    widths = english["choices"].list.len()
    expected = [*(["passage"] if english["passage"].str.len_bytes().sum() else []), *LETTERS[: min(widths)]]
    if absent := [name for name in expected if table[name].null_count() == table.height]:
        remedy = "`eurobench sheet` writes a file with every column"
        raise SourceError(f"expected the column {some(absent)}", "columns", remedy=remedy)
    letters = [*LETTERS[: max(widths) + 1]]  # one more shows a row with too many options
    texts = ["question", "passage", *letters]
    if nested := [name for name in table.columns if table[name].dtype != pl.String]:
        raise SourceError(
            f"expected text in the column {nested[0]}, but found lists", "columns", remedy="Give each option a column"
        )
    if source.file and source.file.suffix.lower() in (".csv", ".tsv", ".txt"):
        table = table.with_columns(pl.col(texts).str.replace(f"^'({_FORMULA})", "$1"))

    def filled(name: str) -> pl.Expr:
        return is_filled(pl.col(name))

    def gist(name: str) -> pl.Expr:
        return (
            pl.col(name).str.normalize("NFD").str.replace_all(r"_x00[0-9A-F]{2}_|[^A-Za-z0-9]", "").str.to_lowercase()
        )

    splits = english["split"].unique().to_list()
    meant = {typed: _split_meant(typed, splits) for typed in table["split"].fill_null("").unique()}
    known = english.select(*ITEM, key="answer", width=pl.col("choices").list.len(), original="question")
    rows = table.with_columns(
        id=plain_id(pl.col("id")).str.normalize("NFC"), split=pl.col("split").fill_null("").replace(meant)
    ).join(known, on=ITEM, how="left", maintain_order="left")
    key, is_maths = pl.col("answer"), english.schema["answer"] == pl.String
    given = key.str.strip_chars() if is_maths else pl.coalesce(letter_index(key), whole_number(key))
    width = pl.max_horizontal("width", count_up_to_last(map(filled, letters)))
    return rows.with_columns(
        choices=pl.concat_list(letters).list.head(width),
        answer=pl.when(filled("answer")).then(given).otherwise("key"),
        fault=pl.when(~pl.any_horizontal(map(filled, texts)))
        .then(pl.lit("untranslated"))
        .when(~pl.col("split").is_in(splits))
        .then(pl.lit("unknown_split"))
        .when(filled("english_question") & (gist("english_question") != gist("original")))
        .then(pl.lit("english_differs")),
    )


def _split_meant(typed: str, splits: list[str]) -> str:
    """`Test.` is `test`, and `val` is `validation`."""
    word = re.sub(r"\W", "", unicodedata.normalize("NFKC", typed).lower()) or TEST
    fitting = [split for split in splits if split == word] or [split for split in splits if split.startswith(word)]
    return fitting[0] if len(fitting) == 1 else word
