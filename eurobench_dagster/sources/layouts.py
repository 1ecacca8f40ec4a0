"""One reader for each upstream layout.

A reader gets a table with the layout's columns, and `file`, `split` and `part` from the file's path. It adds the common
ones: `id`, `question`, `choices`, `answer` (from 0, or text for maths), `passage`, and `fault` if a row is unusable.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from eurobench_dagster.config.models import Layout as LayoutName
from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import SourceError, some
from eurobench_dagster.sources import sheet
from eurobench_dagster.sources.cells import letter_index, options, whole_number
from eurobench_dagster.sources.tables import Columns
from eurobench_dagster.transform.align import by_position, settle_offset

TEXT, TEXTS = pl.String(), pl.List(pl.String)
Reader = Callable[[pl.DataFrame, Source, pl.DataFrame], pl.DataFrame]  # table, source, all English rows


@dataclass(frozen=True)
class Layout:
    read: Reader
    columns: Columns


def _text(*names: str, **others: pl.DataType) -> dict[str, pl.DataType]:
    return {**dict.fromkeys(names, TEXT), **others}


def _mmlu(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    place = pl.int_range(pl.len()).over("split", "subject")
    return table.with_columns(id=pl.format("{}/{}", "subject", place), answer=whole_number("answer"))


def _insait(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    return by_position(table.with_columns(answer=whole_number("answer")), english)


def _redux(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    """Rows have no MMLU id. `fault` is the annotators' verdict, where it isn't `ok`."""
    verdict = pl.col("error_type").fill_null("unlabelled").str.strip_chars().str.replace_all(" ", "_")
    return table.with_columns(
        id=pl.format("{}/redux-{}", "part", pl.int_range(pl.len()).over("part")),
        answer=whole_number("answer"),
        fault=pl.when(verdict != "ok").then("redux_" + verdict),
    )


def _mmmlu(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    subject = pl.col("Subject").str.strip_chars().str.to_lowercase().str.replace(r"_test([._-].*)?$", "")
    return table.with_columns(
        id=pl.format("{}/{}", subject, whole_number("idx")),
        question="Question",
        choices=options("A", "B", "C", "D"),
        answer=letter_index("Answer"),
    )


def _global_mmlu(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        id=pl.col("sample_id").str.replace(r"/[a-z]+/", "/"),
        choices=options(*_OPTION_COLUMNS[:4]),
        answer=letter_index("answer"),
    )


def _mmlux(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    parts = pl.col("id").str.extract_groups(r"^(?<subject>[^/]+)/(?:[a-z]+[/_-])?(?<number>\d+)$")
    rows = table.with_columns(parts.struct.unnest(), answer=whole_number("answer"))
    if (odd := rows.filter(pl.col("number").is_null())).height:
        raise SourceError(
            f"{odd['file'][0]}: expected ids like `anatomy/3` or `anatomy/test/3`, but found `{odd['id'][0]}`", "layout"
        )
    return settle_offset(rows.with_columns(pl.col("number").cast(pl.Int64)), english)


def _eu_mmlu(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    ours = pl.col("Language").str.strip_chars().str.to_uppercase().str.head(2) == source.name[:2].upper()
    if table.filter(ours).is_empty():
        found = some(table["Language"].unique().sort())
        raise SourceError(f"{table['file'][0]}: expected rows of language {source.name[:2]}, but found {found}")
    index = pl.col("Index").str.replace(r"\s+\p{L}.*$", "")  # some have a word after the number
    return table.with_columns(
        split=pl.col("Split").str.strip_chars().str.to_lowercase(),
        id=pl.format("{}/{}", pl.col("Subject").str.strip_chars().str.to_lowercase(), whole_number(index)),
        question="Question",
        choices=options(*_CHOICE_COLUMNS),
        answer=whole_number("Answer"),
        fault=pl.when(~ours).then(pl.lit("other_language")),
    )


def _belebele(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        id=pl.format("{}#{}", "link", whole_number("question_number")),
        passage="flores_passage",
        choices=options(*_ANSWER_COLUMNS),
        answer=whole_number("correct_answer_num") - 1,
    )


def _arc(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    labels, key = pl.col("choices").struct["label"], pl.col("answerKey").str.strip_chars()
    places = [pl.when(labels.list.get(place, null_on_oob=True) == key).then(place) for place in range(5)]
    return table.with_columns(choices=pl.col("choices").struct["text"], answer=pl.coalesce(places).cast(pl.Int64))


def _m_arc(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    used = pl.max_horizontal(pl.col(name).is_not_null() * count for count, name in enumerate(_OPTION_COLUMNS, 1))
    return table.with_columns(
        id=pl.col("id").str.replace(r"^.*/", ""),
        question="instruction",
        choices=options(*_OPTION_COLUMNS).list.head(used),
        answer=letter_index("answer"),
    )


def _polymath(table: pl.DataFrame, source: Source, english: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        id=pl.col("id").str.replace(r"^([a-z]+)-.*-(\d+)$", "$1/$2"), answer=pl.col("answer").str.strip_chars()
    )


_OPTION_COLUMNS: Sequence[str] = [f"option_{letter}" for letter in "abcde"]
_CHOICE_COLUMNS = [f"Choice_{place}" for place in range(4)]
_ANSWER_COLUMNS = [f"mc_answer{number}" for number in range(1, 5)]
_MMLU = Columns(_text("question", "subject", "answer", choices=TEXTS))
_ARC = Columns(_text("id", "question", "answerKey", choices=pl.Struct({"text": TEXTS, "label": TEXTS})))

LAYOUTS: dict[LayoutName, Layout] = {
    "mmlu": Layout(_mmlu, _MMLU),
    "insait": Layout(_insait, _MMLU),
    "redux": Layout(_redux, Columns(_text("question", "answer", "error_type", choices=TEXTS))),
    "mmmlu": Layout(_mmmlu, Columns(_text("idx", "Question", *"ABCD", "Answer", "Subject"), renamed={"idx": ""})),
    "global_mmlu": Layout(_global_mmlu, Columns(_text("sample_id", "question", *_OPTION_COLUMNS[:4], "answer"))),
    "mmlux": Layout(_mmlux, Columns(_text("id", "question", "answer", choices=TEXTS))),
    "eu_mmlu": Layout(
        _eu_mmlu, Columns(_text("Language", "Subject", "Split", "Index", "Question", *_CHOICE_COLUMNS, "Answer"))
    ),
    "belebele": Layout(
        _belebele,
        Columns(_text("link", "question_number", "flores_passage", "question", *_ANSWER_COLUMNS, "correct_answer_num")),
    ),
    "ai2_arc": Layout(_arc, _ARC),
    "arcx": Layout(_arc, _ARC),
    "m_arc": Layout(
        _m_arc, Columns(_text("id", "instruction", "answer", *_OPTION_COLUMNS[:3]), _text(*_OPTION_COLUMNS[3:]))
    ),
    "polymath": Layout(_polymath, Columns(_text("id", "question", "answer"))),
    "sheet": Layout(sheet.read_sheet, sheet.COLUMNS),
}
