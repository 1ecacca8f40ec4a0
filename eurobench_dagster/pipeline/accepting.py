"""Applies `accept` errata, and remembers the text that those without a checksum were first applied to."""

import json
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from eurobench_dagster.config.errata import Erratum
from eurobench_dagster.files import write_text
from eurobench_dagster.transform.false_alarms import Accepted, accept_flags


def accept(flags: pl.DataFrame, rows: pl.DataFrame, errata: Sequence[Erratum], memory: Path) -> Accepted:
    """`memory` is a file for this benchmark and language, outside the store, whose entries come and go."""
    before = json.loads(memory.read_bytes()) if memory.exists() else {}
    accepted = accept_flags(flags, rows, errata, before)
    if accepted.first_seen != before:
        write_text(memory, json.dumps(accepted.first_seen))
    return accepted
