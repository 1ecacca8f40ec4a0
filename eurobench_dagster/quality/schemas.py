"""Pandera checks of the schema and of line-parallelism.

Each takes the rows of many files at once, since a validation costs far more than a row does. Beside the published
columns, the rows have `file_lang` and `split`, from their file's path.
"""

import threading
from functools import cache
from typing import get_args

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaErrors

from eurobench_dagster.config.models import Shape, Tier
from eurobench_dagster.quality.findings import Check, Finding, findings_in
from eurobench_dagster.transform.columns import COLUMNS, ITEM, TRANSLATED

FILE = ["file_lang", "split"]
_ONE_AT_A_TIME = threading.Lock()  # pandera makes no promise about threads


def _rules(rules: dict[str, pl.Expr]) -> list[pa.Check]:
    """Checks that fail with their key as the message. A null is a failure."""

    def check(message: str, holds: pl.Expr) -> pa.Check:
        return pa.Check(lambda data: data.lazyframe.select(holds.fill_null(False)), error=message, ignore_na=False)

    return [check(message, holds) for message, holds in rules.items()]


@cache
def row_schema(shape: Shape) -> pa.DataFrameSchema:
    options = pl.col("choices").list.len()
    rules = {
        "the id occurs twice": ~pl.struct(*FILE, "id").is_duplicated(),
        "lang is not the file's language": pl.col("lang") == pl.col("file_lang"),
        "unknown translation_tier": pl.col("translation_tier").is_in(get_args(Tier)),
    }
    if shape == "maths":
        rules["the answer is empty"] = pl.col("answer") != ""
    else:
        rules |= {
            "choices has a null, or fewer than two options": (options >= 2)
            & (pl.col("choices").list.drop_nulls().list.len() == options),
            "perm doesn't have one entry for each option": pl.col("perm").list.drop_nulls().list.len() == options,
            "answer is not the place of an option": pl.col("answer").is_between(0, options - 1),
        }
    columns = {name: pa.Column(dtype) for name, dtype in COLUMNS[shape].items()}
    columns["id"] = pa.Column(pl.String, _rules(rules))
    return pa.DataFrameSchema({**columns, **dict.fromkeys(FILE, pa.Column(pl.String))}, strict=True, ordered=True)


def _shared(shape: Shape) -> list[str]:
    return [name for name in COLUMNS[shape] if name not in TRANSLATED and name != "id"]


@cache
def parallel_schema(shape: Shape) -> pa.DataFrameSchema:
    """For rows joined to English's. A full language's missing item is a row with no `line`."""
    absent, extra = pl.col("line").is_null(), pl.col("line_en").is_null()
    in_order = pl.col("line_en").diff().over(FILE).fill_null(1) > 0
    rules = {
        "English has this item, but this file lacks it": ~absent,
        "English has no such item": ~extra,
        "the row is out of English's order": absent | in_order,
        **{
            f"{name} differs from English": absent | extra | (pl.col(name) == pl.col(f"{name}_en"))
            for name in _shared(shape)
        },
    }
    return pa.DataFrameSchema({"id": pa.Column(pl.String, _rules(rules), nullable=True)})


def check_schema(rows: pl.DataFrame, shape: Shape) -> list[Finding]:
    return _validate(row_schema(shape), rows, "schema")


def check_parallel(rows: pl.DataFrame, english: pl.DataFrame, shape: Shape, partial: set[str]) -> list[Finding]:
    def skeleton(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.select(*FILE, "id", *_shared(shape), line=pl.int_range(pl.len()).over(FILE))

    ours, theirs = skeleton(rows), skeleton(english).drop("file_lang").unique(ITEM, keep="first")
    full = ours.select(FILE).unique().filter(~pl.col("file_lang").is_in(sorted(partial)))
    absent = full.join(theirs.select(ITEM), on="split").join(ours, on=[*FILE, "id"], how="anti").sort(*FILE, "id")
    joined = pl.concat([ours, absent], how="diagonal").join(
        theirs, on=ITEM, how="left", suffix="_en", maintain_order="left"
    )
    return _validate(parallel_schema(shape), joined, "parallel")


def _validate(schema: pa.DataFrameSchema, rows: pl.DataFrame, check: Check) -> list[Finding]:
    try:
        with _ONE_AT_A_TIME:
            schema.validate(rows, lazy=True)
    except SchemaErrors as errors:
        cases = errors.failure_cases
        message = pl.when(pl.col("check") == "not_nullable").then(pl.format("{} is null", "column")).otherwise("check")
        in_rows = cases.filter(pl.col("index").is_not_null()).select("index", message=message)
        failed = rows.select(*FILE, "id")[in_rows["index"]].hstack(in_rows) if "id" in rows else in_rows.clear()
        found = findings_in(failed, check, pl.col("message")) if failed.height else []
        for case in cases.filter(pl.col("index").is_null()).iter_rows(named=True):
            text = f"{case['check']} failed for {case['column'] or 'the file'}: {str(case['failure_case'])[:100]}"
            found += [
                Finding(check=check, lang=lang, split=split, message=text)
                for lang, split in rows.select(FILE).unique().rows()
            ]
        return found
    return []
