"""The scheduled rebuild, and the sensor that watches upstream repositories."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg

from eurobench_dagster.config.yaml_files import mistake
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration.assets import source_key
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import Build

PUBLISH_JOB = "publish_release"
ROUND = "eurobench/rebuild"  # tags the runs of one scheduled rebuild


def partition_range(languages: Sequence[str]) -> dict[str, str]:
    """Run tags that make one run cover the partitions from the first to the last of `languages`."""
    return {"dagster/asset_partition_range_start": languages[0], "dagster/asset_partition_range_end": languages[-1]}


def rebuild(build: Build, jobs: Mapping[str, Any]) -> tuple[dg.ScheduleDefinition, dg.SensorDefinition]:
    """A schedule can start one job only. So it starts the first, and each success starts the next, `publish` last."""
    order, settings = [*build.benchmarks, PUBLISH_JOB], build.config.settings

    def request(job: str, round_id: str) -> dg.RunRequest:
        tags = partition_range(list(build.benchmarks[job].languages)) if job in build.benchmarks else {}
        return dg.RunRequest(run_key=f"{round_id} {job}", job_name=job, tags={**tags, ROUND: round_id})

    def start(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        return request(order[0], context.scheduled_execution_time.isoformat())

    try:
        schedule = dg.ScheduleDefinition(
            name="rebuild",
            job=jobs[order[0]],
            cron_schedule=settings.cron,
            execution_timezone=settings.timezone,
            execution_fn=start,
            description="Rebuilds every benchmark in turn, and publishes once after all have passed.",
        )
    except dg.DagsterInvalidDefinitionError as error:
        key = "timezone" if "timezone" in str(error) else "cron"
        raise mistake(build.config.folder / "settings.yaml", [key], str(error)) from None

    @dg.run_status_sensor(
        run_status=dg.DagsterRunStatus.SUCCESS,
        monitored_jobs=[jobs[name] for name in order[:-1]],
        request_jobs=[jobs[name] for name in order[1:]],
        default_status=dg.DefaultSensorStatus.RUNNING,
        minimum_interval_seconds=5,
        description="Starts the next job of a scheduled rebuild when one has passed. Ignores all other runs.",
    )
    def continue_rebuild(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
        run = context.dagster_run
        if ROUND not in run.tags:
            return dg.SkipReason("Not part of a scheduled rebuild.")
        return request(order[order.index(run.job_name) + 1], run.tags[ROUND])

    return schedule, continue_rebuild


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
