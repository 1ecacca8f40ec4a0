"""What the tasks need to know of each benchmark's English items."""

import polars as pl

from eurobench_dagster.config.load import Config
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.harness.runtime.spec import BenchmarkSpec
from eurobench_dagster.harness.settings import Options
from eurobench_dagster.release.reader import Release


def benchmark_spec(release: Release, name: str, items: pl.DataFrame, config: Config, options: Options) -> BenchmarkSpec:
    entry = release.manifest.benchmarks[name]
    if entry.shape != "maths":
        pins = {split: release.pins(name, split) for split in entry.languages[ENGLISH].rows}
        classes = len(items) > 1 and items["choices"].list.sort().n_unique() == 1
        return BenchmarkSpec(entry.shape, pins=pins, classes=classes)
    levels = [level for level in dict.fromkeys([*config.benchmarks[name].levels, *items["level"]]) if level]
    weighted = all(level in options.level_weights for level in levels)
    weights = {level: options.level_weights[level] for level in levels} if weighted else {}
    return BenchmarkSpec(entry.shape, levels=levels, weights=weights)


def repeats(items: dict[str, pl.DataFrame]) -> dict[str, set[str]]:
    """For each benchmark, the larger ones that hold most of its items. Of two of one size, the first is the larger."""
    text = pl.struct(pl.col("^(passage|question)$"), pl.col("^choices$").list.sort()).hash()
    texts = {name: set(rows.select(text).to_series()) for name, rows in items.items()}
    order = sorted(items, key=lambda name: -len(items[name]))
    return {
        name: {other for other in order[:place] if len(texts[name] & texts[other]) > len(texts[name]) / 2}
        for place, name in enumerate(order)
    }
