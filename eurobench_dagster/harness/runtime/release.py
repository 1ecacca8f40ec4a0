"""Reads the release that this copy of the code stands in."""

import hashlib
import json
from collections import Counter
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from .spec import ENGLISH, SETTINGS_FILE, TEST, TRAINING_POOL, TRAINING_SET, BenchmarkSpec, Row, TaskSpec
from .words import Vocabulary

_REMEDY = "Copy the whole release folder again; `eurobench verify` lists what is damaged."


class Release:
    def __init__(self, root: Path, release_id: str) -> None:
        self.root = root
        try:
            manifest = json.loads((root / "manifest.json").read_bytes())
        except (OSError, ValueError) as error:
            raise RuntimeError(f"These tasks need the release around them ({error}). {_REMEDY}") from None
        if manifest["release_id"] != release_id:
            raise RuntimeError(f"A task of {release_id} is in {root}, which is {manifest['release_id']}. {_REMEDY}")
        self._hashes: dict[str, str] = manifest["files"]
        self._english: dict[str, dict[str, Row]] = {}
        self.settings: dict[str, Any] = json.loads(self._read(SETTINGS_FILE))

    def benchmark(self, name: str) -> BenchmarkSpec:
        return BenchmarkSpec(**self.settings["benchmarks"][name])

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary([prompts["replies"] for prompts in self.settings["prompts"].values()])

    def english(self, benchmark: str, split: str) -> dict[str, Row]:
        """English rows by id. All tasks share them, so they are not to be changed."""
        path = TRAINING_POOL if split == TRAINING_SET else f"{benchmark}/{ENGLISH}/{split}.jsonl"
        if path not in self._english:
            self._english[path] = self._rows(path)
        return self._english[path]

    def rows(self, task: TaskSpec, split: str) -> dict[str, Row]:
        """The rows that a task's language has, by id. A cross-lingual task takes each part from its own language."""
        rows = self._translated(task.benchmark, task.lang, split)
        for column, lang in (("passage", task.passage_lang), ("choices", task.options_lang)):
            if lang and lang != task.lang:
                other = self._translated(task.benchmark, lang, split)
                rows = {key: row | {column: other[key][column]} for key, row in rows.items() if key in other}
        return rows

    def items(self, task: TaskSpec) -> list[Row]:
        """Test rows, taking subjects, levels or classes in turn, so that `--limit` spreads over them."""
        rows, classes = self.rows(task, TEST), self.benchmark(task.benchmark).classes
        seen: Counter[str | None] = Counter()
        turns = {}
        for key, row in self.english(task.benchmark, TEST).items():
            part = row.get("subject") or row.get("level") or (row["choices"][row["answer"]] if classes else None)
            seen[part] += 1
            turns[key] = seen[part]
        return sorted(rows.values(), key=lambda row: turns[row["id"]])

    def _translated(self, benchmark: str, lang: str, split: str) -> dict[str, Row]:
        path = f"{benchmark}/{lang}/{split}.jsonl"
        return self._rows(path) if split == TEST or path in self._hashes else {}

    def _rows(self, path: str) -> dict[str, Row]:
        return {row["id"]: row for row in json.loads(b"[%b]" % b",".join(self._read(path).splitlines()))}

    def _read(self, path: str) -> bytes:
        """Results carry the release id, so a file must be the one that the id stands for."""
        try:
            data = (self.root / path).read_bytes()
        except OSError as error:
            raise RuntimeError(f"Cannot read {self.root / path} ({error.strerror}). {_REMEDY}") from None
        if hashlib.sha256(data).hexdigest() != self._hashes.get(path):
            raise RuntimeError(f"{self.root / path} is not the file that manifest.json lists. {_REMEDY}")
        return data


@cache
def own_release(release_id: str) -> Release:
    return Release(Path(__file__).parents[2], release_id)
