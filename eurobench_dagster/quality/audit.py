"""Compares each published row with its English row, and flags what looks broken. Flags never alter a split."""

import polars as pl

from eurobench_dagster.config.models import Language
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import has_empty_option


def audit_english(english: pl.DataFrame) -> pl.DataFrame:
    """`flagged` ledger lines for faults of the items themselves. The rows are published ones, with `split`."""
    rows = english.filter(has_empty_option()) if "choices" in english else english.clear()
    return ledger.lines(rows, "flagged", "empty_option", "an option is empty", severity="high")


def audit_translation(rows: pl.DataFrame, english: pl.DataFrame, language: Language) -> pl.DataFrame:
    """`flagged` ledger lines for faults that English doesn't share. The rows are published ones, with `split`."""
    return audit_english(rows).join(audit_english(english), on=["split", "id"], how="anti")
