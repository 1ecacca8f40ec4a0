"""Puts a finished training set in its folder, and never replaces a file that it didn't write."""

import os
from collections.abc import Mapping

from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import file_digest, write_together
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.release.manifest import LEDGER
from eurobench_dagster.training.contents import SUMMARY, Summary, read_summary
from eurobench_dagster.training.settings import SPLITS

FILES = [*(f"{split}.jsonl" for split in SPLITS), LEDGER, SUMMARY]


def ensure_replaceable(options: Options) -> None:
    out = options.out
    if out.exists() and not out.is_dir():
        raise EuroBenchError(f"{out} is a file. Name a folder with --out.")
    current, intended = read_summary(out), read_summary(options.workspace)

    def is_ours(name: str) -> bool:
        if (out / name).is_symlink() or not (out / name).is_file():
            return False
        if name == SUMMARY:
            return current is not None
        return file_digest(out / name) in [summary.files.get(name) for summary in (current, intended) if summary]

    if foreign := [name for name in FILES if os.path.lexists(out / name) and not is_ours(name)]:
        raise EuroBenchError(
            f"{out} holds {some(foreign)}, which `eurobench training-set` didn't write or which changed since, so "
            "nothing was written. Move that away, or choose another --out."
        )


def write_output(options: Options, files: Mapping[str, bytes], summary: Summary) -> None:
    """A copy of the summary goes first, so that after a kill the new files are known as ours."""
    ensure_replaceable(options)
    described = f"{summary.model_dump_json(indent=2)}\n".encode()
    named = {options.out / name: data for name, data in {**files, SUMMARY: described}.items()}
    write_together({options.workspace / SUMMARY: described, **named})
