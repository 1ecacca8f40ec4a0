"""The last stage: gathers validated files into a new release, and puts it in place."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import polars as pl

from eurobench_dagster.config.load import config_digest
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import digest, file_digest
from eurobench_dagster.harness.settings import TRAINING_FILE
from eurobench_dagster.pipeline.assemble import finish_release
from eurobench_dagster.pipeline.freshness import ALL, Stage, StaleError, Survey, code_digest
from eurobench_dagster.pipeline.refresh import refusal
from eurobench_dagster.pipeline.scope import Build
from eurobench_dagster.pipeline.store import progress
from eurobench_dagster.release import swap
from eurobench_dagster.release.manifest import BenchmarkEntry, Manifest, Notice, SourceEntry, rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import check_files
from eurobench_dagster.sources.origins import local_state

_PUBLISHED = ("publish", ALL)
TRAINING_SET = {
    "local:belebele-training-set": SourceEntry(
        revision=None,
        licence="Each source's own, mostly for non-commercial research",
        non_commercial=True,
        credit="Few-shot examples from RACE, SciQ, MultiRC, MCTest, MCScript 2.0 and ReClor, by their authors",
    )
}


def staging_folder(build: Build) -> Path:
    return build.options.workspace / "staging"


@contextmanager
def surveys_of(build: Build) -> Iterator[list[Survey]]:
    """A survey of every benchmark, with all of the store locked."""
    with ExitStack() as locks:
        for name in ["publish", *sorted(build.benchmarks)]:
            locks.enter_context(build.store.lock(name))
        swap.recover(staging_folder(build), build.options.release)
        yield [Survey(build, benchmark) for benchmark in build.benchmarks.values()]


def is_published(build: Build, surveys: list[Survey]) -> bool:
    """Whether the release folder holds, intact, exactly what publishing would write."""
    try:
        record, release = build.store.get(*_PUBLISHED), Release.open(build.options.release)
        made_from = (_inputs(build, surveys), {"release_id": release.manifest.release_id})
    except (StaleError, EuroBenchError):
        return False
    return (
        record is not None
        and (record.inputs, record.facts) == made_from
        and not any(found.blocking for found in check_files(release))
    )


def publish(build: Build) -> Release:
    with surveys_of(build) as everything:
        target = build.options.release
        swap.ensure_replaceable(target)
        released = Release.open(target).manifest.benchmarks if any(target.glob("*")) else {}
        # In the UI a person may publish before trying every benchmark. One that is in the release never drops out so.
        surveys = [
            survey
            for survey in everything
            if survey.benchmark.name in released or build.store.was_started(survey.benchmark.name)
        ] or everything
        if refusals := [
            str(refusal(survey, stale)) for survey in surveys if (stale := survey.why_stale(Stage.VALIDATED))
        ]:
            raise EuroBenchError("\n".join(["Nothing was published.", *refusals]))
        untried = [survey.benchmark.name for survey in everything if survey not in surveys]
        if not is_published(build, everything):
            progress.info("writing the release")
            try:
                _write(build, surveys, untried)
                if kept := swap.promote(staging_folder(build), target):
                    progress.warning("Files that someone added to the last release are now in %s.", kept)
            finally:
                swap.recover(staging_folder(build), target)
        release = Release.open(target)
        if (upload := build.config.settings.upload).repo:
            if untried:
                raise EuroBenchError(
                    f"The release was written, but not uploaded without {some(untried)}. Materialise those first."
                )
            from eurobench_dagster.release.upload import upload_release

            progress.warning("%s", upload_release(release, upload))
        build.store.put(
            *_PUBLISHED, inputs=_inputs(build, surveys), content={}, facts={"release_id": release.manifest.release_id}
        )
        return release


def _inputs(build: Build, surveys: list[Survey]) -> str:
    config = build.config
    return digest(
        code_digest(),
        {survey.benchmark.name: survey.current(Stage.VALIDATED).inputs for survey in surveys},
        config_digest(config.folder),
        config.training_set and local_state(config.training_set / TRAINING_FILE),
        build.origin_kind,
        build.seed,
    )


def _write(build: Build, surveys: list[Survey], untried: list[str]) -> None:
    notices = [
        Notice(benchmark=name, kind="skipped_benchmark", message="left out, as it has not been materialised.")
        for name in untried
    ]
    sources: dict[str, SourceEntry] = {}
    benchmarks, hashes, lines = {}, {}, []
    for survey in surveys:
        benchmark, plan = survey.benchmark, survey.current(Stage.PLAN)
        entries = {lang: survey.current(Stage.PERMUTED, lang) for lang in benchmark.languages}
        notices += [Notice(**notice) for entry in entries.values() for notice in entry.facts["notices"]]
        notices += [
            Notice(benchmark=benchmark.name, kind="balance", message=text)
            for text in survey.current(Stage.VALIDATED).facts["remarks"]
        ]
        entries = {lang: entry for lang, entry in entries.items() if "language" in entry.facts}
        if ENGLISH not in entries:
            continue
        benchmarks[benchmark.name] = BenchmarkEntry(
            **benchmark.model_dump(include={"title", "description", "shape", "notes", "default", "move_answer"}),
            offered=list(build.config.benchmarks[benchmark.name].languages),
            languages={lang: entry.facts["language"] for lang, entry in entries.items()},
            letters=plan.facts["letters"],
            locked=plan.facts["locked"],
        )
        lines += [
            entry.frame("ledger").with_columns(benchmark=pl.lit(benchmark.name)) for entry in (plan, *entries.values())
        ]
        for lang, entry in entries.items():
            sources |= {dataset: SourceEntry(**source) for dataset, source in entry.facts["sources"].items()}
            for split in entry.facts["language"]["rows"]:
                path = rows_path(benchmark.name, lang, split)
                hashes[path] = entry.files[f"{split}.jsonl"]
                if not _ship(entry.folder / f"{split}.jsonl", build, path, hashes[path]):
                    build.store.discard(benchmark.name, Stage.PERMUTED, lang)
                    raise EuroBenchError(
                        f"{path} changed in the store after it was checked, so nothing was published. Build again."
                    )
    if not benchmarks:
        causes = "".join(f"\n  {notice.benchmark}: {notice.message}" for notice in notices)
        raise EuroBenchError(
            f"No benchmark could be built, so nothing was published. Check --mirror and the config.{causes}"
        )
    if build.config.training_set and any(entry.shape == "passages" for entry in benchmarks.values()):
        sources |= TRAINING_SET
    manifest = Manifest(
        origin=build.origin_kind,
        sample=build.options.sample,
        seed=build.seed,
        sources=dict(sorted(sources.items())),
        benchmarks=benchmarks,
        warnings=notices,
        files=hashes,
    )
    finish_release(Release(staging_folder(build), manifest), lines, build.config)


def _ship(stored: Path, build: Build, path: str, checked: str) -> bool:
    """Stages a file, and says whether its bytes have the digest of those that were checked."""
    staged, released = staging_folder(build) / path, build.options.release / path
    staged.parent.mkdir(parents=True, exist_ok=True)
    with suppress(OSError):  # the last release is about to go, so an unchanged file of it needs no copy
        if released.lstat().st_nlink == 1 and not released.is_symlink() and file_digest(released) == checked:
            staged.hardlink_to(released)
            return True
    data = stored.read_bytes()
    staged.write_bytes(data)
    return hashlib.sha256(data).hexdigest() == checked
