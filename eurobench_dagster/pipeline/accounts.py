"""Draws up a language's accounts from the counts of its stages."""

from collections import Counter
from typing import Any

import polars as pl

from eurobench_dagster.config.models import TEST, Benchmark
from eurobench_dagster.quality.accounting import Account
from eurobench_dagster.transform.columns import ITEM


def accounts_of(
    benchmark: Benchmark, facts: dict[str, Any], cleaned: pl.DataFrame, rows: pl.DataFrame, lines: pl.DataFrame
) -> list[Account]:
    """Each figure is counted where it arose, so that the accounting check compares independent counts."""
    by = ["source_dataset", "split"]

    def count(frame: pl.DataFrame) -> Counter[tuple[str, str]]:
        return Counter({(source, split): size for source, split, size in frame.group_by(by).len().iter_rows()})

    kept, everywhere = (
        count(rows),
        count(cleaned.select("source_dataset", *ITEM).join(rows.select(ITEM), on=ITEM, how="anti")),
    )
    accounts = []
    for counts in facts["counts"]:
        source, split = key = counts["source_dataset"], counts["split"]
        accounts.append(
            Account(
                source=source,
                split=split,
                read=counts["read"],
                kept=kept[key],
                dropped=counts["outside_sample"] + counts["listed"] + everywhere[key],
                outside_sample=counts["outside_sample"],
                dropped_everywhere=everywhere[key],
            )
        )
    if benchmark.labels and facts["labels_read"]:
        test, source = next(account for account in accounts if account.split == TEST), benchmark.labels.dataset
        dropped = lines.filter(action="dropped", source=source).height + test.dropped_everywhere
        update = {
            "source": source,
            "read": facts["labels_read"],
            "dropped": dropped,
            "outside_sample": 0,
            "labels": True,
        }
        accounts.append(test.model_copy(update=update))
    return accounts
