"""Puts a finished training set in its folder, and never replaces a file that it didn't write."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import file_digest
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.release.manifest import LEDGER
from eurobench_dagster.training.settings import SPLITS
from eurobench_dagster.training.summary import SUMMARY, Summary, read_summary

FILES = [*(f"{split}.jsonl" for split in SPLITS), LEDGER, SUMMARY]  # the summary is put in place last


def _staging(options: Options) -> Path:
    return options.workspace / "training-staging"


def ensure_replaceable(options: Options) -> None:
    out = options.out
    if out.exists() and not out.is_dir():
        raise EuroBenchError(f"{out} is a file. Name a folder with --out.")
    current, interrupted = read_summary(out), read_summary(_staging(options))

    def is_ours(path: Path) -> bool:
        if path.is_symlink() or not path.is_file():
            return False
        if path.name == SUMMARY:
            return current is not None
        return file_digest(path) in [summary.files.get(path.name) for summary in (current, interrupted) if summary]

    if foreign := [name for name in FILES if os.path.lexists(out / name) and not is_ours(out / name)]:
        raise EuroBenchError(
            f"{out} holds {some(foreign)}, which `eurobench training-set` didn't write or which changed since, so "
            "nothing was written. Move that away, or choose another --out."
        )


def write_output(options: Options, files: Mapping[str, bytes], summary: Summary) -> None:
    """Every file is whole and on disk before the first one is put in place."""
    ensure_replaceable(options)
    staging = _staging(options)
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    for name, data in {**files, SUMMARY: f"{summary.model_dump_json(indent=2)}\n".encode()}.items():
        with (staging / name).open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    for name in FILES:
        (staging / name).replace(options.out / name)
    staging.rmdir()
