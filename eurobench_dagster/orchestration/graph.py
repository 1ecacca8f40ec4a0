"""Options in, Definitions out. Never uses the network."""

import os
import warnings

import dagster as dg

from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration.assets import benchmark_assets, publish_asset, source_assets
from eurobench_dagster.orchestration.automation import PUBLISH_JOB, rebuild, upstream_sensor
from eurobench_dagster.orchestration.training import training_definitions
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import Build

warnings.filterwarnings("ignore", category=dg.PreviewWarning)  # partitioned checks
warnings.filterwarnings("ignore", category=dg.BetaWarning)


def executor_from_environment() -> dg.ExecutorDefinition:
    executors = {"in_process": dg.in_process_executor, "multiprocess": dg.multiprocess_executor}
    if (name := os.environ.get("EUROBENCH_EXECUTOR") or "in_process") not in executors:
        raise EuroBenchError(f"EUROBENCH_EXECUTOR is `{name}`. Set it to {' or '.join(executors)}.")
    return executors[name]


def build_definitions(options: Options, executor: dg.ExecutorDefinition = dg.in_process_executor) -> dg.Definitions:
    """Steps share nothing but the store, so any executor will do. In process is the quickest on one machine."""
    build = Build.open(options)
    assets = {name: benchmark_assets(options, benchmark) for name, benchmark in build.benchmarks.items()}
    descriptions = {
        name: f"{benchmark.title}: materialise all languages, or one. Then run `{PUBLISH_JOB}`."
        for name, benchmark in build.benchmarks.items()
    }
    assets[PUBLISH_JOB] = [publish_asset(options, list(build.benchmarks))]
    descriptions[PUBLISH_JOB] = "Writes the release from the validated benchmarks."
    # One job cannot hold two sets of partitions, so each benchmark has its own.
    jobs = {
        name: dg.define_asset_job(name, selection, description=descriptions[name]) for name, selection in assets.items()
    }
    schedule, chain = rebuild(build, jobs)
    sources = source_assets([source for benchmark in build.benchmarks.values() for source in benchmark.sources])
    benchmarks = dg.Definitions(
        assets=[*sources, *(asset for group in assets.values() for asset in group)],
        jobs=jobs.values(),
        schedules=[schedule],
        sensors=[chain, upstream_sensor(options)],
        executor=executor,
    )
    return dg.Definitions.merge(benchmarks, training_definitions(options))
