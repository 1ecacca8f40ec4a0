"""The job as a capable user of `datasets` does it: batched, with no index mapping, and a language on each core."""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import datasets

from benchmarks.scripts import Split, splits
from benchmarks.scripts.row_wise import common, load, shuffle

Batch = dict[str, list[Any]]
MIRROR, OUT = map(Path, sys.argv[1:3])


def prepare(split: Split, wanted: set[str] | None, lang: str) -> datasets.Dataset:
    """Maps, filters and shuffles in one pass."""
    source, seen = split.sources[lang], Counter[str]()
    table = load(MIRROR, source, split.name)

    def convert(batch: Batch) -> Batch:
        rows = (dict(zip(batch, cells, strict=True)) for cells in zip(*batch.values(), strict=True))
        items = (common(row, str(source.layout), seen) for row in rows if row.get("Split", split.name) == split.name)
        kept = [item | shuffle(item) for item in items if wanted is None or item["id"] in wanted]
        return {
            name: [item[name] for item in kept] for name in ("id", "question", "options", "answer", "perm", "passage")
        }

    if split.benchmark.shape == "maths":
        return table
    return table.map(
        convert, batched=True, batch_size=None, remove_columns=table.column_names, new_fingerprint=lang + split.name
    )


def write(split: Split, shared: set[str] | None, lang: str, table: datasets.Dataset) -> None:
    if len(table):
        frame = table.to_polars()
        frame = frame if shared is None else frame.filter(frame["id"].is_in(list(shared)))
        frame.sort("id").write_ndjson(split.path(OUT, lang))


def build(pool: ProcessPoolExecutor, split: Split) -> None:
    wanted = shared = None
    if split.benchmark.labels and split.name == "test":
        labels, english = load(MIRROR, split.benchmark.labels, "test")[:], prepare(split, None, "en")[:]
        sound = {
            text for text, verdict in zip(labels["question"], labels["error_type"], strict=True) if verdict == "ok"
        }
        shared = wanted = {id for id, text in zip(english["id"], english["question"], strict=True) if text in sound}
    tables = list(pool.map(partial(prepare, split, wanted), split.sources))
    if split.benchmark.missing == "drop":
        shared = set.intersection(*(set(table["id"][:]) for table in tables))
    list(pool.map(partial(write, split, shared), split.sources, tables))


if __name__ == "__main__":
    datasets.disable_progress_bars()
    with ProcessPoolExecutor() as workers:
        for each in splits():
            build(workers, each)
