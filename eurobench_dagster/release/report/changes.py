"""The ledger's drops and other changes, grouped for the report."""

from collections import defaultdict
from typing import NamedTuple

import polars as pl

from eurobench_dagster.transform.reasons import explain

LISTED = 4_000  # ledger lines in the whole page, shared among the groups
_MOST = {"item": LISTED, "row": LISTED, "source": LISTED, "spare": 0}  # in one group, by kind
_MOST_OF_OTHERS = 100
_LONGEST = 200  # characters of an id or a detail

_DROPPED = pl.col("action") == "dropped"
# A dropped line is about an item, one source's row, a spare row or a whole source.
_KIND = (
    pl.when(~_DROPPED)
    .then("action")
    .when(pl.col("reason").is_in(["min_tier", "commercial"]))
    .then(pl.lit("source"))
    .when(pl.col("lang").is_null())
    .then(pl.lit("item"))
    .when(pl.col("reason") == "not_needed")
    .then(pl.lit("spare"))
    .otherwise(pl.lit("row"))
)


class Line(NamedTuple):
    lang: str | None
    split: str | None
    id: str | None
    detail: str | None  # None if it only repeats the explanation
    source: str | None


class Change(NamedTuple):
    benchmark: str
    reason: str
    explanation: str
    size: int
    lines: list[Line]  # the first few, taking turns by language


def changes(lines: pl.DataFrame) -> dict[str, list[Change]]:
    """By kind: `item`, `row`, `spare` and `source` for drops, else the action. Open flags are left to the desk."""
    lines = lines.filter(pl.col("action") != "flagged").with_columns(kind=_KIND)
    groups = lines.partition_by("kind", "benchmark", "reason", as_dict=True)
    room, listed = LISTED, {}
    # What a small group doesn't need of its share goes to the larger ones.
    for done, (group, part) in enumerate(sorted(groups.items(), key=lambda pair: (pair[1].height, pair[0]))):
        share = min(room // (len(groups) - done), _MOST.get(group[0], _MOST_OF_OTHERS))
        listed[group] = _first_lines(part, share)
        room -= len(listed[group])
    found = defaultdict(list)
    for group in sorted(groups):
        kind, benchmark, reason = group
        found[kind].append(Change(benchmark, reason, explain(reason), groups[group].height, listed[group]))
    return dict(found)


def _first_lines(part: pl.DataFrame, count: int) -> list[Line]:
    first = part.sort(pl.int_range(pl.len()).over("lang"), maintain_order=True).head(count)
    detail = pl.col("detail").replace(explain(part["reason"][0]), None)
    first = first.with_columns(pl.col("id").str.head(_LONGEST), detail.str.head(_LONGEST))
    return [Line(*line) for line in first.sort("lang", maintain_order=True).select(Line._fields).iter_rows()]
