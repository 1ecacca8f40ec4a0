"""What the flag browser needs: the flags, and the text of each flagged row and of its English."""

import json
from collections import defaultdict
from typing import Any

import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.release.manifest import rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.transform import ledger

# A language that is broken throughout must not make the page too big to open. Its other flags are listed without text.
ROWS_PER_CONFIG = 500

_FLAG = ["benchmark", "lang", "split", "id", "reason", "severity", "detail"]
_SHOWN = ["passage", "question", "choices", "perm", "answer", "source_dataset"]


def ordered_flags(lines: pl.DataFrame) -> pl.DataFrame:
    """The most severe first. A fault of the item itself is filed under English."""
    flags = lines.filter(action="flagged").with_columns(pl.col("lang").fill_null(ENGLISH)).select(_FLAG)
    rank = pl.col("severity").cast(pl.Enum(ledger.SEVERITIES), strict=False)
    return flags.sort(rank, *_FLAG, nulls_last=True)


def browser_data(release: Release, flags: pl.DataFrame) -> dict[str, Any]:
    """`rows` is keyed by file, then by id."""
    items = flags.select("benchmark", "lang", "split", "id").unique(maintain_order=True)
    wanted = defaultdict(set)
    for benchmark, lang, split, item in items.filter(
        pl.int_range(pl.len()).over("benchmark", "lang") < ROWS_PER_CONFIG
    ).iter_rows():
        wanted[benchmark, lang, split].add(item)
        wanted[benchmark, ENGLISH, split].add(item)
    rows = {"/".join(file): _find_rows(release, *file, ids) for file, ids in sorted(wanted.items())}
    return {"flags": flags.rows(), "rows": rows}


def _find_rows(release: Release, benchmark: str, lang: str, split: str, ids: set[str]) -> dict[str, Any]:
    """Parses only the lines that start with one of `ids`, which is many times quicker than reading the split."""
    starts = {b'{"id":' + json.dumps(item, ensure_ascii=False).encode() for item in ids}
    with (release.root / rows_path(benchmark, lang, split)).open("rb", buffering=1 << 18) as lines:
        found = [json.loads(line) for line in lines if line[: line.find(b',"')] in starts]
    if len(found) < len(ids):  # an id that is written in some other way
        found = release.rows(benchmark, lang, split).filter(pl.col("id").is_in(list(ids))).to_dicts()
    return {row["id"]: {name: row[name] for name in _SHOWN if name in row} for row in found}
