"""What the review desk needs: open flags, and the text of each flagged row and of its English."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.release.manifest import rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.transform import ledger

# A release that is broken throughout must not make the page too big to open. Flags past a limit are only counted.
MOST_ROWS = 5_000
MOST_BYTES = 6_000_000

_ROW = ["benchmark", "lang", "split", "id"]
_FLAG = [*_ROW, "reason", "severity", "detail"]
_SHOWN = ["passage", "question", "choices", "perm", "answer", "source_dataset"]


def open_flags(release: Release) -> pl.DataFrame:
    """The most severe first, test items before others. A fault of the item itself is filed under English."""
    configs = [f"{name}/{lang}" for name, each in release.manifest.benchmarks.items() for lang in each.languages]
    flags = release.ledger.filter(action="flagged").with_columns(pl.col("lang").fill_null(ENGLISH)).select(_FLAG)
    shipped = flags.filter(pl.format("{}/{}", "benchmark", "lang").is_in(configs))
    return shipped.sort(pl.col("severity").cast(ledger.SEVERITY), pl.col("split") != TEST, maintain_order=True)


def desk_data(release: Release, flags: pl.DataFrame) -> dict[str, Any]:
    """Configs take turns, each with its worst row, until the page is full. `rows` is keyed by file, then by id."""
    flagged = flags.select(_ROW).unique(maintain_order=True)
    chosen = flagged.sort(pl.int_range(pl.len()).over("benchmark", "lang"), maintain_order=True).head(MOST_ROWS)
    wanted, own_flags = defaultdict(set), defaultdict(list)
    for benchmark, lang, split, id, *rest in flags.join(chosen, on=_ROW, how="semi").iter_rows():
        wanted[benchmark, lang, split].add(id)
        wanted[benchmark, ENGLISH, split].add(id)
        own_flags[benchmark, lang, split, id].append([benchmark, lang, split, id, *rest])
    texts = {(*file, id): row for file, ids in wanted.items() for id, row in _find_rows(release, *file, ids)}

    rows: dict[str, dict[str, Any]] = defaultdict(dict)
    room, fits = MOST_BYTES, []
    for benchmark, lang, split, id in chosen.iter_rows():
        files = {f"{benchmark}/{code}/{split}": texts[benchmark, code, split, id] for code in (lang, ENGLISH)}
        new = {file: row for file, row in files.items() if id not in rows[file]}
        size = len(inert_json([id, id, list(new.values()), own_flags[benchmark, lang, split, id]]).encode())
        fits.append(size <= room)
        if size <= room:
            room -= size
            for file, row in new.items():
                rows[file][id] = row
    shown = chosen.filter(pl.Series(fits, dtype=pl.Boolean))
    kinds = ["benchmark", "lang", "split", "reason", "severity"]
    return {
        "flags": flags.join(shown, on=_ROW, how="semi", maintain_order="left").rows(),
        "omitted": flags.join(shown, on=_ROW, how="anti").group_by(kinds).len().sort(kinds).rows(),
        "rows": rows,
    }


def inert_json(data: object) -> str:
    """With no `<` in it, no text can end its script element."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _find_rows(release: Release, benchmark: str, lang: str, split: str, ids: set[str]) -> Iterator[tuple[str, Any]]:
    """Parses only the lines that start with one of `ids`, which is many times quicker than reading the split."""
    starts = {b'{"id":' + json.dumps(item, ensure_ascii=False).encode() for item in ids}
    found = []
    with (release.root / rows_path(benchmark, lang, split)).open("rb", buffering=1 << 18) as lines:
        for line in lines:
            if line[: line.find(b',"')] in starts:
                found.append(json.loads(line))
                if len(found) == len(ids):
                    break
    if len(found) < len(ids):  # an id that is written in some other way
        found = release.rows(benchmark, lang, split).filter(pl.col("id").is_in(list(ids))).to_dicts()
    return ((row["id"], {name: row[name] for name in _SHOWN if name in row}) for row in found)
