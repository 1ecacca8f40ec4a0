"""Which logged items the release's ledger flags."""

import polars as pl

from eurobench_dagster.analysis.logs import Log
from eurobench_dagster.config.models import TEST
from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import file_digest
from eurobench_dagster.release.manifest import LEDGER
from eurobench_dagster.release.reader import Release


def check_release(release: Release, logs: list[Log], notes: list[str]) -> None:
    own, logged = release.manifest.release_id, {log.task.release_id for log in logs}
    if own not in logged:
        raise EuroBenchError(
            f"{release.root} is release {own}, but the logs are of {some(sorted(logged))}. "
            "Give --release the one that lm-eval ran on, or leave it out."
        )
    ledger = release.root / LEDGER
    if not ledger.is_file() or file_digest(ledger) != release.manifest.files.get(LEDGER):
        raise EuroBenchError(f"{ledger} is not the file that the manifest lists. Copy the release again.")
    if others := sorted(logged - {own}):
        notes.append(f"--release is {own}, so logs of {some(others)} have no scores without flagged items.")


def is_flagged(log: Log, release: Release | None) -> pl.Expr:
    """True for an item with a fault of its own, or in a language that the task shows. Null if nothing is known."""
    task = log.task
    if release is None or release.manifest.release_id != task.release_id:
        return pl.lit(None, pl.Boolean)
    shown = [lang for lang in (task.lang, task.passage_lang, task.options_lang) if lang]
    lines = release.ledger.filter(action="flagged", benchmark=task.benchmark, split=TEST)
    ids = lines.filter(pl.col("lang").is_null() | pl.col("lang").is_in(shown))["id"]
    return pl.col("id").cast(pl.String).is_in(ids.implode())
