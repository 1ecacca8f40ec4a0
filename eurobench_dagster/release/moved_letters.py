"""Counts the items whose options a build has put in another order than the last release had."""

import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.release.manifest import rows_path
from eurobench_dagster.release.reader import Release


def moved_letters(old: Release, new: Release) -> dict[str, int]:
    """By benchmark, over all splits. An item whose own key was corrected had to move, and isn't counted."""
    moved: dict[str, int] = {}
    for name, benchmark in new.manifest.benchmarks.items():
        for split in benchmark.letters:
            path = rows_path(name, ENGLISH, split)
            if old.manifest.files.get(path) not in (None, new.manifest.files[path]) and (
                old.manifest.benchmarks[name].letters
            ):
                before, after = (release.rows(name, ENGLISH, split) for release in (old, new))
                both = before.join(after, on=["id", "answer_original"], suffix="_new")
                if count := both.filter(pl.col("perm") != pl.col("perm_new")).height:
                    moved[name] = moved.get(name, 0) + count
    return moved
