"""The steps up to the shuffle. Each leaves an entry in the store, which later steps accept only if it is current."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError, NetworkError, SourceError, some
from eurobench_dagster.files import digest
from eurobench_dagster.pipeline.freshness import ALL, code_digest
from eurobench_dagster.pipeline.gather import Raw, read_english
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import Build
from eurobench_dagster.pipeline.store import Entry, progress
from eurobench_dagster.training.archives import DamagedArchiveError, Found, read_archive, read_local
from eurobench_dagster.training.readers import ITEM_SCHEMA, read_items
from eurobench_dagster.training.rules import apply_rules
from eurobench_dagster.training.settings import (
    SETTINGS_FILE,
    SOURCES,
    SourceName,
    TrainingSettings,
    load_training_settings,
)

NAME = "training_set"  # of the job, and of its part of the store
TEST_PASSAGES, RAW, CLEAN = "test_passages", "raw", "clean"
BELEBELE = "belebele"


@dataclass(frozen=True)
class Assembly:
    """A run's options, resolved. `build.options.out` is the training set's folder."""

    build: Build
    settings: TrainingSettings
    archives: Path | None

    @classmethod
    def open(cls, options: Options, archives: Path | None) -> "Assembly":
        if archives and not archives.is_dir():
            raise EuroBenchError(f"{archives} is not a folder. Name the folder that holds the archives.")
        # The sample's passages are not the test set's, so they would prove nothing.
        build = Build.open(replace(options, sample=False, benchmarks=(), languages=ENGLISH))
        if BELEBELE not in build.benchmarks:
            raise EuroBenchError(
                f"{build.config.folder / 'benchmarks'} has no {BELEBELE}.yaml, which is needed to keep test passages "
                "out of the training set. `eurobench init DIR` writes one to copy."
            )
        return cls(build, load_training_settings(build.config.folder), archives)

    def sources(self, among: Sequence[str] = SOURCES) -> list[SourceName]:
        return [name for name in SOURCES if name in self.settings.sources and name in among]

    def current(self, stage: str, key: str = ALL) -> Entry:
        entry = self.build.store.get(NAME, stage, key)
        if entry is None or entry.inputs != self._inputs(stage, key) or not entry.is_intact():
            raise EuroBenchError(
                f"`{stage}`{'' if key == ALL else f' of {key}'} is missing or out of date, so nothing was written. "
                f"Materialise all partitions of the `{NAME}` job."
            )
        return entry

    def put(self, stage: str, key: str, content: dict[str, pl.DataFrame], **facts: object) -> Entry:
        return self.build.store.put(NAME, stage, key, inputs=self._inputs(stage, key), content=content, facts=facts)

    def _inputs(self, stage: str, key: str) -> str:
        build = self.build
        if stage == TEST_PASSAGES:
            source = build.benchmarks[BELEBELE].languages[ENGLISH].sources[0]
            return digest(code_digest(), source, build.origin_kind, source.file or build.origin.state(source))
        if stage == RAW:
            source_config = self.settings.model_dump()["sources"][key]
            return digest(code_digest(), source_config, self.archives, build.options.allow_partial)
        raw = self.current(RAW, key)
        return digest(raw.inputs, raw.digest, self.current(TEST_PASSAGES).digest, build.seed)


def read_test_passages(assembly: Assembly) -> Entry:
    """Never skipped: without them, nothing shows that the set is safe to train on."""
    build, why = assembly.build, "English Belebele is needed to keep its passages out, even with --allow-partial."
    progress.info("reading Belebele's test passages")
    build.store.discard(NAME, TEST_PASSAGES, ALL)
    try:
        english = read_english(build, build.benchmarks[BELEBELE])
    except NetworkError as error:
        raise EuroBenchError(f"{error} {why} Try again, or read it from a folder with --mirror.") from None
    if not isinstance(english, Raw):
        raise EuroBenchError(" ".join([*map(str, english), why]))
    warnings = [f"Belebele's {notice.message} Passages that it lacks were not checked." for notice in english.notices]
    passages = english.rows.select(pl.col("passage").unique().sort()).filter(pl.col("passage") != "")
    return assembly.put(TEST_PASSAGES, ALL, {"rows": passages}, rows=passages.height, warnings=warnings)


def read_sources(assembly: Assembly, names: Sequence[SourceName]) -> dict[SourceName, Entry]:
    """Tries them all, so that one run names every source that is missing."""
    entries, failures = {}, []
    for name in names:
        source = assembly.settings.sources[name]
        progress.info("%s: reading", source.title)
        assembly.build.store.discard(NAME, RAW, name)
        frames, checksum, problems = _read_source(assembly, name)
        if problems and not assembly.build.options.allow_partial:
            failures += [f"  {source.title}: {cause}." for _, cause in problems]
            continue
        rows = pl.concat([pl.DataFrame(schema={**ITEM_SCHEMA, "split": pl.String}), *frames.values()])
        counts = {split: frame.height for split, frame in frames.items()}
        entries[name] = assembly.put(
            RAW, name, {"rows": rows}, rows=rows.height, read=counts, sha256=checksum, skipped=problems
        )
    if failures:
        raise EuroBenchError(
            "\n".join(["Not every source can be read:", *failures, "--allow-partial goes on without these."])
        )
    return entries


def _read_source(
    assembly: Assembly, name: SourceName
) -> tuple[dict[str, pl.DataFrame], str | None, list[tuple[list[str], str]]]:
    """The items of each split that can be read, a checksum of their files, and why the other splits cannot."""
    source, frames, checksums = assembly.settings.sources[name], dict[str, pl.DataFrame](), []
    try:
        found = _fetch(assembly, name)
    except SourceError as error:
        return {}, None, [(list(source.files), str(error))]
    problems: list[tuple[list[str], str]] = []
    for split, patterns in source.files.items():
        files = {path: data for pattern in patterns for path, data in found[pattern].items()}
        try:
            if absent := [pattern for pattern in patterns if not found[pattern]]:
                raise SourceError(
                    f"found no {some(absent)}. Get all of {source.url}, or correct `files` in {SETTINGS_FILE}"
                )
            frames[split] = read_items(name, split, files, source.encoding)
            checksums += [hashlib.sha256(data).hexdigest() for data in files.values()]
        except SourceError as error:
            problems.append(([split], str(error)))
    return frames, digest(checksums) if checksums else None, problems


def _fetch(assembly: Assembly, name: SourceName) -> Found:
    source, max_mib = assembly.settings.sources[name], assembly.settings.max_mib
    if assembly.archives:
        return read_local(assembly.archives, name, source, max_mib)
    from eurobench_dagster.training.download import download  # every build loads this module, and few need HTTP

    path = download(source, assembly.build.options.workspace / "downloads", max_mib)
    try:
        return read_archive(path, name, source, max_mib)
    except DamagedArchiveError as error:
        path.unlink()
        cause = str(error).rpartition(". ")[0]
        raise SourceError(f"the download of {cause}. Try again, or correct `url` in {SETTINGS_FILE}") from None


def clean_source(assembly: Assembly, name: SourceName) -> Entry:
    source, items = assembly.settings.sources[name], assembly.current(RAW, name).frame("rows")
    progress.info("%s: applying the rules", source.title)
    passages = assembly.current(TEST_PASSAGES).frame("rows")["passage"]
    rows, lines = apply_rules(items, name, source, passages, assembly.build.seed)
    return assembly.put(CLEAN, name, {"rows": rows, "ledger": lines}, rows=rows.height)
