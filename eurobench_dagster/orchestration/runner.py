"""Runs the graph's own jobs in this process, and turns a failed run into a plain error."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import dagster as dg
import sqlalchemy.exc

from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration.automation import partition_range
from eurobench_dagster.orchestration.instance import dagster_home
from eurobench_dagster.pipeline.options import Options

INTERRUPTED = "The run was interrupted. Build again to go on from there."
_FROM_CLI = "eurobench/cli"
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass(frozen=True)
class Runner:
    definitions: dg.Definitions
    instance: dg.DagsterInstance
    tags: dict[str, str]

    def run(self, job: str, partitions: Sequence[str] = ()) -> None:
        """Runs one job over the range of `partitions`, which are in the job's order."""
        tags = self.tags | (partition_range(partitions) if partitions else {})
        result = self.definitions.resolve_job_def(job).execute_in_process(
            _QUIET, self.instance, raise_on_error=False, tags=tags
        )
        if not result.success:
            raise EuroBenchError(_why_failed(result))


@contextmanager
def runner(definitions: dg.Definitions, options: Options) -> Iterator[Runner]:
    """Hold the store's `build` lock: any unfinished command-line run on this folder is then one that was killed."""
    tags = {_FROM_CLI: str(options.out.absolute())}
    try:
        with dg.DagsterInstance.from_config(str(dagster_home(options))) as instance:
            unfinished = [dg.DagsterRunStatus.NOT_STARTED, dg.DagsterRunStatus.STARTED]
            for run in instance.get_runs(dg.RunsFilter(statuses=unfinished, tags=tags)):
                instance.report_run_failed(run, "The build's process ended before this run did.")
            yield Runner(definitions, instance, tags)
    except sqlalchemy.exc.DBAPIError as error:
        raise EuroBenchError(
            f"Dagster's run history cannot be written ({error.orig}). Free some disk space or check its database, and "
            "build again. The release is intact."
        ) from None


def _why_failed(result: dg.ExecuteInProcessResult) -> str:
    checks = [
        check
        for check in result.get_asset_check_evaluations()
        if not check.passed and check.severity == dg.AssetCheckSeverity.ERROR
    ]
    if overall := [check for check in checks if check.partition is None] or checks:
        return "\n".join(str(check.metadata["findings"].value) for check in overall)
    failures = [event.step_failure_data for event in result.get_step_failure_events()]
    if not failures or any(failure.error and "Interrupt" in (failure.error.cls_name or "") for failure in failures):
        return INTERRUPTED
    return "\n".join(
        str(failure.user_failure_data.description)
        if failure.user_failure_data
        else f"A fault in EuroBench:\n{failure.error}"
        for failure in failures
    )
