"""Completes a staged release: ledger, tasks, card, report, and last the manifest with the release id."""

import hashlib
from collections.abc import Iterable

import polars as pl

from eurobench_dagster.config.load import Config
from eurobench_dagster.harness.tasks import render_tasks
from eurobench_dagster.release.card import render_card
from eurobench_dagster.release.fingerprints import mentions_id, release_id
from eurobench_dagster.release.manifest import BLANK_ID, LEDGER, MANIFEST
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report.page import render_report
from eurobench_dagster.transform import ledger


def finish_release(staged: Release, lines: Iterable[pl.DataFrame], config: Config) -> None:
    """`staged` holds the rows, and its manifest their hashes."""
    manifest = staged.manifest

    def write(path: str, text: str) -> None:
        data = text.encode()
        (staged.root / path).parent.mkdir(parents=True, exist_ok=True)
        (staged.root / path).write_bytes(data)
        manifest.files[path] = hashlib.sha256(data).hexdigest()

    write(LEDGER, ledger.join(lines).write_ndjson())
    texts = {"README.md": render_card(staged), "report.html": render_report(staged), **render_tasks(staged, config)}
    for path in [path for path in texts if not mentions_id(path)]:
        write(path, texts.pop(path))
    manifest.release_id = release_id(manifest, texts)
    for path, text in texts.items():
        write(path, text.replace(BLANK_ID, manifest.release_id))
    manifest.files = dict(sorted(manifest.files.items()))
    (staged.root / MANIFEST).write_bytes(f"{manifest.model_dump_json(indent=1)}\n".encode())
