"""Decides which of a source's items are kept. A dropped item counts under the first rule that it breaks."""

import polars as pl

from eurobench_dagster.training.distractors import borrow, draw
from eurobench_dagster.training.readers import OPTIONS
from eurobench_dagster.training.settings import SourceName, TrainingSource
from eurobench_dagster.training.text import repeats_test_text, sentence_count
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import ITEM, has_empty_text
from eurobench_dagster.transform.pins import pin_lines, with_groups

EXPLANATIONS = {
    "conflicting_duplicate": "the id occurs more than once, with different content",
    "duplicate": "the item occurs more than once",
    "in_test_set": "its passage repeats text of Belebele's test set",
    "fill_in_blank": "the question has a blank (`_`)",
    "no_passage": "the passage is empty",
    "not_one_answer": "it doesn't have exactly one right option",
    "long_passage": "the passage has more sentences than `max_sentences`",
    "not_four_options": "it doesn't have four options",
    "empty_text": "the question or an option is empty",
}
_TO_FOUR = {"multirc": (draw, "options_drawn"), "mcscript": (borrow, "distractors_borrowed")}


def apply_rules(
    items: pl.DataFrame, name: SourceName, source: TrainingSource, test_passages: pl.Series, seed: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The kept items, ready to shuffle, and the source's ledger lines."""
    items, unfit = _sift(items, _faults(items, source, test_passages))
    items = items.with_columns(
        answer=pl.col("right").list.first(),
        right_text=pl.col("choices").list.get(pl.col("right").list.first()),  # the last check compares with this
        change=pl.lit(None, pl.String),
    )
    to_four, reason = _TO_FOUR.get(name, (None, None))
    items, unusable = _sift(
        to_four(items, seed) if to_four else items,
        {
            "not_four_options": pl.col("choices").list.len() != OPTIONS,
            "empty_text": has_empty_text(),
        },
    )
    changed = ledger.lines(items.drop_nulls("change"), "repaired", reason, pl.col("change"))
    items = with_groups(items.select(*ITEM, "passage", "question", "choices", "answer", "right_text"))
    lines = ledger.join([unfit, unusable, changed, pin_lines(items)])
    return items.with_columns(source_dataset=pl.lit(source.title)), lines.with_columns(source=pl.lit(source.title))


def _faults(items: pl.DataFrame, source: TrainingSource, test_passages: pl.Series) -> dict[str, pl.Expr]:
    passage, faults = pl.col("passage"), {}
    if items.select(ITEM).is_duplicated().any():
        faults["conflicting_duplicate"] = pl.struct("passage", "question", "choices", "right").n_unique().over(ITEM) > 1
        faults["duplicate"] = ~pl.struct(ITEM).is_first_distinct()
    passages = items.select(passage.unique())  # many questions share one
    faults["in_test_set"] = passage.is_in(
        passages.filter(repeats_test_text(passage, test_passages))["passage"].implode()
    )
    if source.drop_blanks:
        faults["fill_in_blank"] = pl.col("question").str.contains("_", literal=True)
    faults["no_passage"] = passage == ""
    faults["not_one_answer"] = pl.col("right").list.len() != 1
    if source.max_sentences:
        faults["long_passage"] = pl.coalesce("sentences", sentence_count(passage)) > source.max_sentences
    return faults


def _sift(items: pl.DataFrame, faults: dict[str, pl.Expr]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The items with no fault, and a ledger line for each of the others."""
    fault = pl.col("fault")
    items = items.with_columns(fault=pl.coalesce(pl.when(found).then(pl.lit(name)) for name, found in faults.items()))
    lines = ledger.lines(items.filter(fault.is_not_null()), "dropped", fault, fault.replace(EXPLANATIONS))
    return items.filter(fault.is_null()).drop("fault"), lines
