"""Judges each source's rows against English, and takes every item from the first source with a sound row."""

import polars as pl

from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.align import subject
from eurobench_dagster.transform.columns import ITEM, has_empty_text

OUTSIDE = "outside_sample"  # the one fault that is counted, not listed
_EXPLANATIONS = {
    "bad_id": "the row has no usable id",
    "unknown_id": "English has no item with this id",
    "other_language": "the row is in another language",
    "untranslated": "the row is blank",
    "english_differs": "its english_question is not this item's",
    "conflicting_duplicate": "the id occurs more than once, with different content",
    "duplicate": "the row occurs more than once",
    "misaligned": "most keys of this subject or split differ from English, so those that agree may do so by chance",
    "option_count_differs": "its number of options differs from English",
    "key_differs": "its key differs from English",
    "empty_text": "it has an empty question or option, and a later source has none",
    "not_needed": "another source has this item",
}
_ENOUGH_TO_TELL = 10  # rows, for `misaligned`
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)$"


def judge(rows: pl.DataFrame, english: pl.DataFrame) -> pl.DataFrame:
    """Sets `fault` on each row of one source that cannot stand for its English item."""
    known = english.select(*ITEM, key="answer", width=pl.col("choices").list.len(), in_sample=pl.col("fault").is_null())
    usable, group = pl.col("fault").is_null(), ("split", "group")
    rows = rows.join(known, on=ITEM, how="left", maintain_order="left").with_columns(
        group=subject(),
        agrees=pl.when(usable & pl.col("key").is_not_null()).then(pl.col("answer").eq_missing(pl.col("key"))),
        repeated=usable & pl.struct(*ITEM, usable).is_duplicated(),
    )
    conflicting = again = pl.lit(False)
    if rows["repeated"].any():
        content = pl.struct("question", "choices", "answer", "passage")
        conflicting = pl.col("repeated") & (content.n_unique().over(*ITEM, "repeated") > 1)
        again = pl.col("repeated") & ~pl.struct(*ITEM, "repeated").is_first_distinct()
    checks = {
        "bad_id": pl.col("id").is_null() | (pl.col("id") == ""),
        OUTSIDE: ~pl.col("in_sample") | ~pl.col("split").is_in(english["split"].unique().implode()),
        "unknown_id": pl.col("in_sample").is_null(),
        "conflicting_duplicate": conflicting,
        "duplicate": again,
        "key_differs": ~pl.col("agrees"),
        "misaligned": (pl.col("agrees").count().over(group) >= _ENOUGH_TO_TELL)
        & (pl.col("agrees").mean().over(group) < 0.5),
        "option_count_differs": pl.col("choices").list.len() != pl.col("width"),
    }
    fault = pl.coalesce("fault", *(pl.when(failed).then(pl.lit(name)) for name, failed in checks.items()))
    return rows.with_columns(fault=fault).drop("key", "width", "in_sample", "group", "agrees", "repeated")


def lacking(wanted: pl.DataFrame, rows: pl.DataFrame, accept_gaps: bool) -> pl.DataFrame:
    """The wanted items that no sound row supplies."""
    sound = rows.filter(pl.col("fault").is_null() & (accept_gaps | ~has_empty_text()))
    return wanted.join(sound.select(ITEM), on=ITEM, how="anti", maintain_order="left")


def choose(rows: pl.DataFrame) -> pl.DataFrame:
    """Gives a `fault` to every row but the best one of each item. `rank` is its source's place in the config."""
    cost = pl.when(pl.col("fault").is_null()).then(has_empty_text() * 1000 + pl.col("rank"))
    beaten = pl.when(has_empty_text()).then(pl.lit("empty_text")).otherwise(pl.lit("not_needed"))
    rows = rows.with_columns(cost=cost)
    return rows.with_columns(
        fault=pl.coalesce("fault", pl.when(pl.col("cost") > pl.col("cost").min().over(ITEM)).then(beaten))
    ).drop("cost")


def drop_lines(rows: pl.DataFrame) -> pl.DataFrame:
    dropped = rows.filter(pl.col("fault") != OUTSIDE)
    detail = pl.col("fault").replace(_EXPLANATIONS)
    return ledger.lines(dropped, "dropped", pl.col("fault"), detail, source=pl.col("source_dataset"))


def replacement_lines(rows: pl.DataFrame, first_choice: dict[str, str]) -> pl.DataFrame:
    """A line for each item that doesn't come from `first_choice`, the best source that has its split."""
    rows = rows.select(*ITEM, "fault", "source_dataset", best=pl.col("split").replace(first_choice))
    from_best = pl.col("source_dataset") == pl.col("best")
    why = rows.filter(from_best).group_by(ITEM).agg(why=pl.col("fault").min())
    replaced = rows.filter(pl.col("fault").is_null(), ~from_best).join(why, on=ITEM, how="left")
    detail = pl.format("{} has no sound row", "best")
    return ledger.lines(
        replaced, "replaced", pl.col("why").fill_null("missing"), detail, source=pl.col("source_dataset")
    )


def restore_numbers(rows: pl.DataFrame, english: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Options that a spreadsheet respelt (`100.0` for `100`) get English's text. Returns rows and ledger lines."""
    numeric = pl.col("choices").list.eval(pl.element().str.contains(_NUMBER)).list.any()
    pairs = (
        rows.select(*ITEM, "choices", "source_dataset")
        .filter(numeric)
        .join(english.select(*ITEM, original="choices"), on=ITEM)
    )
    ours, theirs = pl.col("choices"), pl.col("original")
    respelt = (
        (ours != theirs.str.strip_suffix("."))  # a full stop that the translator left out is no damage
        & (ours != theirs)
        & ours.str.contains(_NUMBER)
        & theirs.str.contains(_NUMBER)
        & (ours.cast(pl.Decimal(38, 18), strict=False) == theirs.cast(pl.Decimal(38, 18), strict=False))
    )
    repairs = (
        pairs.explode("choices", "original")
        .with_columns(respelt=respelt.fill_null(False))
        .group_by(*ITEM, "source_dataset")
        .agg(
            restored=pl.when("respelt").then(theirs).otherwise(ours),
            detail=pl.format("{} -> {}", ours, theirs).filter("respelt").str.join("; "),
        )
        .filter(pl.col("detail") != "")
    )
    lines = ledger.lines(repairs, "repaired", "number_restored", pl.col("detail"), source=pl.col("source_dataset"))
    if repairs.height:
        rows = rows.join(repairs.select(*ITEM, "restored"), on=ITEM, how="left", maintain_order="left")
        rows = rows.with_columns(choices=pl.coalesce("restored", "choices")).drop("restored")
    return rows, lines
