"""The assets of a benchmark, and `publish`.

A benchmark's stages are one step that reports each language by itself. A step for each stage could only pass or fail
all its languages together, and give them one data version.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from eurobench_dagster.config.models import Benchmark, Source
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration import checks, metadata
from eurobench_dagster.orchestration.internals import is_part_of_a_backfill, plan_late, provenance_tags, version_tags
from eurobench_dagster.orchestration.resources import RESOURCE_KEYS, explained, open_build
from eurobench_dagster.pipeline.failures import BuildError, Failure
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.order import STEPS, Result, Step, run_steps
from eurobench_dagster.pipeline.permute import PERMUTED
from eurobench_dagster.pipeline.plan import PLAN
from eurobench_dagster.pipeline.publish import publish
from eurobench_dagster.pipeline.raw import RAW
from eurobench_dagster.pipeline.status import inputs_version, outdated_languages
from eurobench_dagster.pipeline.validate import VALIDATED
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.release.reader import Release
from eurobench_dagster.store.entries import code_digest
from eurobench_dagster.store.freshness import ALL

PUBLISH = "publish"


def source_key(source: Source) -> dg.AssetKey:
    return dg.AssetKey(
        ["hub", *source.repo.split("/")] if source.repo else ["local", source.dataset.removeprefix("local:")]
    )


def inputs_key(benchmark: str) -> dg.AssetKey:
    return dg.AssetKey([benchmark, "inputs"])


def outside_assets(benchmarks: Sequence[Benchmark], languages: dg.PartitionsDefinition) -> list[dg.AssetSpec]:
    """What no run writes: repositories, a user's files, and the state of each language's inputs."""
    sources = {source_key(source): source for benchmark in benchmarks for source in benchmark.sources}
    watched = "Each language's source files, config and errata, as the sensor `inputs_changed` last saw them."
    return [
        dg.AssetSpec(key, group_name="sources", description=source.credit or None, metadata=metadata.of_source(source))
        for key, source in sources.items()
    ] + [
        dg.AssetSpec(
            inputs_key(benchmark.name), group_name=benchmark.name, description=watched, partitions_def=languages
        )
        for benchmark in benchmarks
    ]


def observe_inputs(work: BenchmarkWork, lang: str) -> dg.AssetObservation:
    return dg.AssetObservation(inputs_key(work.name), partition=lang, tags=version_tags(inputs_version(work, lang)))


def _spec(benchmark: Benchmark, step: Step, languages: dg.PartitionsDefinition) -> dg.AssetSpec:
    parents = [dg.AssetKey([benchmark.name, stage.name]) for stage in step.after]
    parents += [] if step.stage is PLAN else [inputs_key(benchmark.name)]  # as Dagster looks only one hop up
    return dg.AssetSpec(
        [benchmark.name, step.stage.name],
        deps=parents + ([] if step.after else list(dict.fromkeys(map(source_key, benchmark.sources)))),
        group_name=benchmark.name,
        description=step.description,
        partitions_def=languages if step.per_language else None,
        code_version=code_digest()[:16],
        skippable=True,
    )


def benchmark_assets(options: Options, benchmark: Benchmark, languages: dg.PartitionsDefinition) -> dg.AssetsDefinition:
    name, specs = benchmark.name, {step: _spec(benchmark, step, languages) for step in STEPS}

    @dg.multi_asset(
        name=f"build_{name}",
        specs=list(specs.values()),
        check_specs=checks.check_specs(benchmark, languages),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
        required_resource_keys=RESOURCE_KEYS,
    )
    def stages(context: dg.AssetExecutionContext) -> Iterator[Any]:
        with explained(context):
            build, asked = open_build(context, options), _asked_languages(context, languages.get_partition_keys())
            if name not in build.benchmarks:
                raise EuroBenchError(f"The config no longer builds {name}. Reload the definitions under Deployment.")
            with build.store.lock(name):
                build.store.mark_started(name)  # from now on, `publish` waits for this benchmark
                work, failures = BenchmarkWork(build, build.benchmarks[name]), list[Failure]()
                along = outdated_languages(work) if is_part_of_a_backfill(context.run) else []
                reported = dict.fromkeys([*asked, *along])
                steps = [step for step in STEPS if specs[step].key in context.selected_asset_keys]
                for result in run_steps(work, [*asked, *along], steps):
                    failures += result.failures
                    yield from _report(context, work, specs[result.step], result, asked)
                    reported |= dict.fromkeys(result.computed if result.step.stage is PERMUTED else [])
                yield from checks.evaluations(context, work, list(reported), failures)
            if failures:
                raise BuildError(failures, build.config.languages)

    return stages


def _asked_languages(context: dg.AssetExecutionContext, everything: Sequence[str]) -> Sequence[str]:
    """A run without a partition or range means all of them. Dagster would let a reversed range succeed."""
    if not (context.has_partition_key or context.has_partition_key_range):
        return everything
    first, last = context.partition_key_range
    if not {first, last} <= {*everything} or everything.index(first) > everything.index(last):
        raise EuroBenchError(f"The partition range is empty or reversed. The order is {', '.join(everything)}.")
    return everything[everything.index(first) : everything.index(last) + 1]


def _report(
    context: dg.AssetExecutionContext, work: BenchmarkWork, spec: dg.AssetSpec, result: Result, asked: Sequence[str]
) -> Iterator[Any]:
    """A language that failed gets no materialisation, which is how Dagster knows to show it in red."""
    stage = result.step.stage
    if stage is RAW:
        yield from (observe_inputs(work, lang) for lang in result.computed)
    parents = {dep.asset_key: context.instance.get_latest_data_version_record(dep.asset_key) for dep in spec.deps}
    provenance = provenance_tags(str(spec.code_version), parents)
    if not result.step.per_language:
        if ALL in result.computed:
            entry, shown = work.current(stage), metadata.of_benchmark(work, stage)
            data = dg.DataVersion((entry.files["items.arrow"] if stage is PLAN else entry.inputs)[:16])
            yield dg.MaterializeResult(asset_key=spec.key, metadata=shown, data_version=data, tags=provenance)
        return
    for lang in dict.fromkeys([*result.computed, *asked]):
        if lang in result.computed:
            entry = work.current(stage, lang)
            version, shown = entry.digest[:16], metadata.of_language(work, stage, lang, result.computed[lang])
            for notice in entry.record.notices if stage is PERMUTED else []:
                context.log.warning(f"{work.name} in {work.build.config.languages[lang].name}: {notice.message}")
        elif lang not in work.benchmark.languages:
            version, shown = "not-offered", {"dagster/row_count": 0, "work": checks.not_offered(work, lang)}
        else:
            continue
        if lang not in asked:
            plan_late(context, spec.key, lang)
        yield dg.AssetMaterialization(spec.key, partition=lang, metadata=shown, tags=provenance | version_tags(version))


def publish_asset(options: Options, benchmarks: Sequence[str]) -> dg.AssetsDefinition:
    @dg.asset(
        name=PUBLISH,
        deps=[dg.AssetKey([name, VALIDATED.name]) for name in benchmarks],
        group_name="release",
        code_version=code_digest()[:16],
        required_resource_keys=RESOURCE_KEYS,
    )
    def release(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
        """Writes the release in one step, and uploads it if the settings name a repository.

        Refuses if anything is out of date or has failed a check.
        """
        with explained(context):
            build = open_build(context, options)
            published = publish(build)
            for warning in published.warnings:
                context.log.warning(warning)
            shown = metadata.of_release(Release.open(build.options.release), published)
            return dg.MaterializeResult(metadata=shown, data_version=dg.DataVersion(published.release_id))

    return release
