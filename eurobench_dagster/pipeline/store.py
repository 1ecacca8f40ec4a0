"""What the stages share: folders of files, each with a record of the inputs that made it.

The store is a cache. Deleting it loses nothing but time.
"""

import hashlib
import io
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock, Timeout

from eurobench_dagster.files import digest, file_digest, write_text
from eurobench_dagster.progress import progress

RECORD = "record.json"


@dataclass(frozen=True)
class Entry:
    folder: Path
    inputs: str  # digest of the upstream entries, config and code
    files: dict[str, str]  # name -> SHA-256
    stamps: dict[str, list[int]]  # name -> size and times when it was written
    facts: dict[str, Any]

    @property
    def digest(self) -> str:
        return digest(self.files, self.facts)

    def frame(self, name: str, rows: int | None = None) -> pl.DataFrame:
        return pl.read_ipc(self.folder / f"{name}.arrow", n_rows=rows)

    def is_intact(self) -> bool:
        try:
            return all(
                _stamp(self.folder / name) == self.stamps[name] or file_digest(self.folder / name) == expected
                for name, expected in self.files.items()
            )
        except OSError:
            return False


def _stamp(path: Path) -> list[int]:
    stat = path.stat()
    return [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]


@dataclass(frozen=True)
class Store:
    root: Path

    def get(self, *key: str) -> Entry | None:
        folder = self.root.joinpath(*key)
        try:
            return Entry(folder, **json.loads((folder / RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None

    def put(self, *key: str, inputs: str, content: Mapping[str, pl.DataFrame | bytes], facts: dict[str, Any]) -> Entry:
        """The record is written last, so an interrupted entry doesn't exist."""
        folder = self.root.joinpath(*key)
        self.discard(*key)
        folder.mkdir(parents=True)
        files, stamps = {}, {}
        for stem, value in content.items():
            name, data = (f"{stem}.arrow", _arrow(value)) if isinstance(value, pl.DataFrame) else (stem, value)
            (folder / name).write_bytes(data)
            files[name], stamps[name] = hashlib.sha256(data).hexdigest(), _stamp(folder / name)
        record = json.dumps({"inputs": inputs, "files": files, "stamps": stamps, "facts": facts})
        write_text(folder / RECORD, record)
        return Entry(folder, **json.loads(record))

    def mark_started(self, benchmark: str) -> None:
        (self.root / benchmark).mkdir(exist_ok=True)

    def was_started(self, benchmark: str) -> bool:
        """Whether any step of it has run here, even one that failed."""
        return (self.root / benchmark).exists()

    def discard(self, *key: str) -> None:
        folder = self.root.joinpath(*key)
        (folder / RECORD).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Waits for other processes. The system frees the lock of one that is killed."""
        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / f"{name}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress.warning("Another build is using %s. Waiting for it to finish.", self.root.parents[1])
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def jsonl(rows: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    rows.write_ndjson(buffer)
    return buffer.getvalue()


def _arrow(frame: pl.DataFrame) -> memoryview:
    """One chunk in the oldest format, so that equal frames give equal bytes."""
    buffer = io.BytesIO()
    frame.rechunk().write_ipc(buffer, compat_level=pl.CompatLevel.oldest())
    return buffer.getbuffer()
