"""A whole build: launches the Dagster jobs whose inputs have changed, then `publish`."""

from eurobench_dagster.errors import OFFLINE, EuroBenchError, some
from eurobench_dagster.harness.settings import load_task_settings
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.publish import is_published, surveys_of
from eurobench_dagster.pipeline.scope import Build
from eurobench_dagster.pipeline.store import progress
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.swap import ensure_replaceable


def build_release(options: Options, only: str | None = None) -> Release:
    """Builds what is out of date, or with `only` just that language, and returns the current release."""
    build = Build.open(options)
    load_task_settings(build.config)  # a mistake should show before the work, not after it
    languages = {lang for benchmark in build.benchmarks.values() for lang in benchmark.languages}
    if only and only not in languages:
        raise EuroBenchError(f"--only {only} is not a language of this build, which has {some(sorted(languages), 40)}.")
    with build.store.lock("build"):
        with surveys_of(build) as surveys:
            ensure_replaceable(options.release)
            work = {survey.benchmark.name: stale for survey in surveys if (stale := survey.outdated_languages())}
            if only:
                work |= {survey.benchmark.name: [only] for survey in surveys if survey.was_refused(only)}
            if not work and is_published(build, surveys):
                progress.warning("Nothing has changed since the last build.")
                return Release.open(options.release)
        if only:
            _refuse_first_build(build, only)
            work = {name: [only] for name in work if only in build.benchmarks[name].languages}
        _run_jobs(options, work)
        return Release.open(options.release)


def _refuse_first_build(build: Build, only: str) -> None:
    if unbuilt := [name for name in build.benchmarks if not build.store.was_started(name)]:
        raise EuroBenchError(
            f"--only {only} updates an earlier build, but {build.options.out} has none of {some(unbuilt)}. Build "
            f"without --only first, or use --languages {only} to build that language and English alone."
        )


def _run_jobs(options: Options, work: dict[str, list[str]]) -> None:
    progress.info("starting Dagster")
    from eurobench_dagster.orchestration.automation import PUBLISH_JOB
    from eurobench_dagster.orchestration.graph import build_definitions
    from eurobench_dagster.orchestration.runner import INTERRUPTED, runner

    with runner(build_definitions(options), options) as dagster:
        failures = []
        for name, languages in work.items():
            try:
                dagster.run(name, languages)
                progress.warning("%s: built and checked.", name)
            except EuroBenchError as error:
                failures.append(str(error))
                if str(error).endswith((OFFLINE, INTERRUPTED)):  # the other benchmarks would fare no better
                    break
        if failures:
            raise EuroBenchError("\n".join([*failures, "No release was written; an earlier one is as it was."]))
        dagster.run(PUBLISH_JOB)
