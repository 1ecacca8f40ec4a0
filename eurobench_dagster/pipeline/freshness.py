"""Decides which stored entries are current, from digests of their inputs, config and code.

Dagster's own staleness looks one hop up and ignores failed checks, so nothing here relies on it.
"""

from enum import StrEnum
from functools import cache
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import ENGLISH, Benchmark
from eurobench_dagster.files import digest, file_digest, files_in
from eurobench_dagster.pipeline.scope import Build
from eurobench_dagster.pipeline.store import Entry
from eurobench_dagster.release.lock import LOCK
from eurobench_dagster.sources.origins import local_state

ALL = "all"  # the key of a stage that isn't partitioned by language


class Stage(StrEnum):
    RAW = "raw"
    CLEAN = "clean"
    PLAN = "plan"
    PERMUTED = "permuted"
    CHECKED = "checked"
    VALIDATED = "validated"


@cache
def code_digest() -> str:
    package = Path(__file__).parents[1]
    code = (path for path in files_in(package) if not path.startswith(("sample/", "assets_config/")))
    return digest({path: file_digest(package / path) for path in code}, pl.__version__)


class StaleError(Exception):
    """Names the furthest entry upstream that isn't current, and the `inputs` that it should have."""

    def __init__(self, stage: Stage, lang: str, inputs: str) -> None:
        super().__init__(stage, lang, inputs)
        self.stage, self.lang, self.inputs = stage, lang, inputs


class Survey:
    """One benchmark's entries in the store. Answers are remembered, so hold the benchmark's lock while using it."""

    def __init__(self, build: Build, benchmark: Benchmark) -> None:
        self.build, self.benchmark = build, benchmark
        self._current: dict[tuple[Stage, str], Entry] = {}
        self._shared: dict[tuple[str, str], pl.DataFrame] = {}

    def stored(self, stage: Stage, lang: str = ALL) -> Entry | None:
        return self.build.store.get(self.benchmark.name, stage, lang)

    def current(self, stage: Stage, lang: str = ALL) -> Entry:
        """The entry, if it is intact and was made from what is there now, all the way up. Raises `StaleError`."""
        if (stage, lang) not in self._current:
            inputs, entry = self.inputs(stage, lang), self.stored(stage, lang)
            if entry is None or entry.inputs != inputs or not entry.is_intact():
                raise StaleError(stage, lang, inputs)
            self._current[stage, lang] = entry
        return self._current[stage, lang]

    def shared(self, stage: Stage, name: str) -> pl.DataFrame:
        """A frame of English's or of the plan, which every language needs, read once."""
        entry = self.current(stage, ALL if stage == Stage.PLAN else ENGLISH)
        key = (name, entry.files[f"{name}.arrow"])
        if key not in self._shared:
            self._shared[key] = entry.frame(name)
        return self._shared[key]

    def why_stale(self, stage: Stage, lang: str = ALL) -> StaleError | None:
        try:
            self.current(stage, lang)
        except StaleError as stale:
            return stale
        return None

    def was_refused(self, lang: str) -> bool:
        """Whether the language was built without a repository that the Hub wouldn't serve."""
        entry = self.stored(Stage.RAW, lang)
        return entry is not None and entry.facts.get("refused", False)

    def forget(self, stage: Stage, lang: str) -> None:
        self._current.pop((stage, lang), None)
        self.build.store.discard(self.benchmark.name, stage, lang)

    def outdated_languages(self) -> list[str]:
        """The languages to run again. Those that are stale only through others follow by themselves."""
        languages = list(self.benchmark.languages)
        for stage in (Stage.CLEAN, Stage.CHECKED):
            if stale := [lang for lang in languages if self.why_stale(stage, lang)]:
                return stale
        return [ENGLISH] if self.why_stale(Stage.VALIDATED) else []

    def inputs(self, stage: Stage, lang: str = ALL) -> str:
        return digest(code_digest(), self._inputs(stage, lang))

    def _inputs(self, stage: Stage, lang: str) -> list[object]:
        build, benchmark, current = self.build, self.benchmark, self.current
        match stage:
            case Stage.RAW:
                translation = benchmark.languages[lang]
                sources = translation.sources + ([benchmark.labels] if benchmark.labels and lang == ENGLISH else [])
                return [
                    build.drops(benchmark) if lang == ENGLISH else current(Stage.RAW, ENGLISH).digest,
                    benchmark.model_dump(exclude={"languages"}),
                    translation.model_dump(),
                    build.origin_kind,
                    build.options.allow_partial,
                    [local_state(source.file) if source.file else build.origin.state(source) for source in sources],
                ]
            case Stage.CLEAN:
                raw = [current(Stage.RAW, code) for code in (ENGLISH, lang)]
                return [[(entry.inputs, entry.digest) for entry in raw], build.corrections(benchmark, lang)]
            case Stage.PLAN:  # nothing of a translation's wording
                coverage = {code: current(Stage.CLEAN, code).files["coverage.arrow"] for code in benchmark.languages}
                lock = local_state(build.config.folder / LOCK)
                return [current(Stage.CLEAN, ENGLISH).inputs, coverage, build.seed, lock]
            case Stage.PERMUTED:
                clean = [current(Stage.CLEAN, code) for code in (lang, ENGLISH)]
                plan = current(Stage.PLAN).files["items.arrow"]
                return [
                    [entry.digest for entry in clean],
                    plan,
                    benchmark.shape,
                    benchmark.categories,
                    build.config.languages[lang],
                ]
            case Stage.CHECKED:
                return [
                    current(Stage.PERMUTED, lang).digest,
                    current(Stage.PERMUTED, ENGLISH).digest,
                    current(Stage.PLAN).digest,
                ]
            case Stage.VALIDATED:
                return [{code: current(Stage.CHECKED, code).inputs for code in benchmark.languages}]
