"""The `clean` stage: one row for each item, from the best source that has a sound one, repaired and corrected."""

from functools import partial

import polars as pl
from pydantic import BaseModel

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.pipeline.raw import RAW, Read, by_split
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.quality.alignment import text_marks
from eurobench_dagster.release.manifest import Notice
from eurobench_dagster.store.entries import Output
from eurobench_dagster.store.freshness import Inputs, Stage
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import ITEM, has_empty_option
from eurobench_dagster.transform.errata import apply_errata, correct_rows
from eurobench_dagster.transform.merge import OUTSIDE, choose, drop_lines, replacement_lines, restore_numbers
from eurobench_dagster.transform.pins import pin_lines, with_groups


class Count(BaseModel):
    """The rows of one source and split."""

    source_dataset: str
    split: str
    read: int
    outside_sample: int
    listed: int  # dropped, with a line in the ledger


class Cleaned(Read):
    drops: dict[str, int] = {}  # by reason
    counts: list[Count] = []


def _inputs(work: BenchmarkWork, lang: str) -> Inputs:
    """`raw` has the config and the errata among its inputs."""
    raw = work.current(RAW, lang)
    return Inputs([raw.inputs, raw.digest])


CLEAN = Stage("clean", Cleaned, _inputs)


def clean(work: BenchmarkWork, lang: str) -> Output[Cleaned]:
    benchmark, raw = work.benchmark, work.current(RAW, lang)
    if not raw.record.rows:
        return Output(Cleaned(**dict(raw.record)), {})
    read, english = choose(raw.frame("rows")), work.shared(RAW, "rows")
    first_choice = {
        split: source.dataset
        for source in reversed(benchmark.languages[lang].sources)
        for split in source.splits or benchmark.splits
    }
    own = [drop_lines(read), replacement_lines(read, first_choice)]
    rows = read.filter(pl.col("fault").is_null()).drop("fault", "rank")
    if lang != ENGLISH:
        rows, repairs = restore_numbers(rows.sort(ITEM), english)
        own.append(repairs)
    errata, barred = partial(work.build.corrections, benchmark, lang), bool(benchmark.languages[lang].barred)
    rows, corrections, warnings = correct_rows(rows, english, errata("now", "answer"), lang, barred=barred)
    lines = [pl.concat(own).with_columns(lang=pl.lit(lang)), corrections, raw.frame("ledger")]
    if lang == ENGLISH:
        rows, overridden = apply_errata(with_groups(rows), errata("pins"))
        lines += [overridden, pin_lines(rows.join(overridden, on=ITEM, how="anti"))]
    notices = [Notice(benchmark=work.name, lang=lang, kind="erratum", message=message) for message in warnings]
    counts = read.group_by("source_dataset", "split").agg(
        read=pl.len(), outside_sample=(pl.col("fault") == OUTSIDE).sum(), listed=(pl.col("fault") != OUTSIDE).sum()
    )
    coverage = rows.select(
        *ITEM, lang=pl.lit(lang), partial=raw.record.partial, empty=(pl.col("split") != TEST) & has_empty_option()
    )
    record = Cleaned(
        **raw.record.model_dump(exclude={"rows", "notices"}),
        rows=by_split(rows),
        notices=raw.record.notices + notices,
        drops=dict(read["fault"].drop_nulls().value_counts().sort("fault").iter_rows()),
        counts=[Count(**count) for count in counts.sort("source_dataset", "split").to_dicts()],
    )
    return Output(record, {"rows": rows, "coverage": coverage, "marks": text_marks(rows), "ledger": ledger.join(lines)})
