"""The benchmarks' blocking checks, on the very bytes that will be written.

`quality.inspection.inspect` demands a test split, so this calls its parts.
"""

from collections.abc import Mapping

import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.quality.accounting import Account, check_accounts
from eurobench_dagster.quality.findings import Finding, findings_in
from eurobench_dagster.quality.rules import check_balance, check_options, check_shuffle
from eurobench_dagster.quality.schemas import check_schema
from eurobench_dagster.transform.columns import ITEM


def check_files(
    files: Mapping[str, bytes], unshuffled: pl.DataFrame, lines: pl.DataFrame, accounts: list[Account]
) -> list[Finding]:
    """`files` are by split, and at least one has rows."""
    splits = [
        pl.read_ndjson(data).with_columns(file_lang=pl.lit(ENGLISH), split=pl.lit(split))
        for split, data in files.items()
        if data
    ]
    if broken := [finding for rows in splits for finding in check_schema(rows, "passages")]:
        return broken
    rows, pins = pl.concat(splits), unshuffled.select(*ITEM, "groups")
    moves = (
        check_shuffle(rows, pins)
        or check_options(rows, unshuffled.with_columns(file_lang=pl.lit(ENGLISH)))
        or _check_right_answers(rows, unshuffled)
    )
    balance = [] if moves else check_balance(rows.with_columns(subject="source_dataset"), pins, locked={})
    return moves + balance + check_accounts(ENGLISH, accounts, rows, lines)


def _check_right_answers(rows: pl.DataFrame, unshuffled: pl.DataFrame) -> list[Finding]:
    """`right_text` was noted before any option was drawn, borrowed or moved."""
    rows = rows.join(unshuffled.select(*ITEM, "right_text"), on=ITEM, how="left")
    lost = rows.filter(pl.col("choices").list.get(pl.col("answer")).ne_missing(pl.col("right_text")))
    return findings_in(lost, "shuffle", "the right option is not the source's right answer")
