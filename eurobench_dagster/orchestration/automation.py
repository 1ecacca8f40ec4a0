"""The scheduled rebuild, and the sensors that watch a build's inputs and the upstream repositories."""

import json
from collections.abc import Sequence
from typing import Any

import dagster as dg

from eurobench_dagster.config.folder import SETTINGS, ConfigFile
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration import checks
from eurobench_dagster.orchestration.assets import observe_inputs, source_key
from eurobench_dagster.orchestration.internals import check_targets, partition_range
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import Build
from eurobench_dagster.pipeline.status import inputs_version, was_edited
from eurobench_dagster.pipeline.work import BenchmarkWork

ROUND = "eurobench/rebuild"  # tags the runs of a scheduled rebuild


def rebuild_schedule(build: Build, release: Any) -> dg.ScheduleDefinition:
    settings = build.config.settings
    try:
        return dg.ScheduleDefinition(
            name="rebuild",
            job=release,
            cron_schedule=settings.cron,
            execution_timezone=settings.timezone,
            execution_fn=lambda _: dg.RunRequest(tags=partition_range(build.languages) | {ROUND: "true"}),
            description="Runs `release` for every language.",
        )
    except dg.DagsterInvalidDefinitionError as error:
        key = "timezone" if "timezone" in str(error) else "cron"
        raise ConfigFile(build.config.folder, SETTINGS).mistake([key], str(error)) from None


def continuing_sensor(build: Build, release: Any, benchmark_jobs: Sequence[Any]) -> dg.SensorDefinition:
    @dg.run_status_sensor(run_status=dg.DagsterRunStatus.SUCCESS, monitored_jobs=benchmark_jobs, request_job=release)
    def continue_rebuild(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
        """Runs `release` after one benchmark's job that is tagged `eurobench/rebuild`. The schedule doesn't need it."""
        run = context.dagster_run
        if ROUND not in run.tags:
            return dg.SkipReason(f"The run has no tag {ROUND}.")
        return dg.RunRequest(run_key=run.run_id, tags=partition_range(build.languages))

    return continue_rebuild


def inputs_sensor(options: Options) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def inputs_changed(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Marks each language whose source files, config or errata were edited since its last run. Starts no run."""
        build, before = Build.open(options), json.loads(context.cursor or "{}")
        marked: dict[str, dict[str, list[str]]] = {}
        events: list[dg.AssetObservation | dg.AssetCheckEvaluation] = []
        for name, benchmark in build.benchmarks.items():
            work, was = BenchmarkWork(build, benchmark), before.get(name, {})
            edited = [lang for lang in benchmark.languages if was_edited(work, lang)]
            check = dg.AssetCheckKey(checks.checked_asset(name), checks.UP_TO_DATE)
            targets = check_targets(context.instance, check.asset_key, [*edited, *was])
            # A mark is given again after a run that didn't clear it.
            marked[name] = now = {lang: [inputs_version(work, lang), str(targets.get(lang))] for lang in edited}
            for lang in benchmark.languages:
                if now.get(lang) != was.get(lang):
                    outcome = checks.freshness(work, lang, current=lang not in now)
                    events += [observe_inputs(work, lang), outcome.evaluation(check, lang, targets.get(lang))]
        names = {build.config.languages[lang].name: None for languages in marked.values() for lang in languages}
        message = f"In need of a run: {', '.join(names)}." if names else "Nothing that was built has been edited."
        return dg.SensorResult(skip_reason=message, asset_events=events, cursor=json.dumps(marked))

    return inputs_changed


def upstream_sensor(options: Options) -> dg.SensorDefinition:
    @dg.sensor(
        minimum_interval_seconds=6 * 3600,
        description="Reports repositories whose main branch has moved past the pinned revision. Never moves a pin.",
    )
    def upstream_moved(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        from eurobench_dagster.sources.hub import repository

        build, reported = Build.open(options), json.loads(context.cursor or "{}")
        sources = {
            source.repo: source
            for benchmark in build.benchmarks.values()
            for source in benchmark.sources
            if source.repo
        }
        events, notes = [], []
        for repo, source in sources.items():
            if not (pinned := build.origin.revision(source)):
                continue
            try:
                latest = repository(repo).sha
            except EuroBenchError as error:
                notes.append(f"{repo} could not be checked: {error}")
                continue
            if latest != pinned:
                notes.append(f"{repo} has moved from {pinned} to {latest}.")
                if reported.get(repo) != latest:
                    context.log.warning(f"{notes[-1]} To follow it, change `revision` and run `eurobench doctor`.")
                    events.append(
                        dg.AssetObservation(source_key(source), metadata={"pinned": pinned, "latest": latest})
                    )
                reported[repo] = latest
        message = "\n".join(notes) or "Every repository is at its pinned revision."
        return dg.SensorResult(skip_reason=message, asset_events=events, cursor=json.dumps(reported))

    return upstream_moved
