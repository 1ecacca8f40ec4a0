"""One benchmark's assets: raw -> clean -> plan -> permuted -> validated."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import dagster as dg

from eurobench_dagster.config.models import ENGLISH, Benchmark, Source
from eurobench_dagster.errors import EuroBenchError, explain_os_error
from eurobench_dagster.orchestration import checks, metadata
from eurobench_dagster.pipeline import gate
from eurobench_dagster.pipeline.freshness import ALL, Stage, Survey
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.publish import publish
from eurobench_dagster.pipeline.refresh import refresh
from eurobench_dagster.pipeline.scope import Build

DESCRIPTIONS = {
    Stage.RAW: "Each language's rows as its sources have them. A fallback is read only if an item needs it.",
    Stage.CLEAN: "One row for each item, from the best source that has a sound one, with repairs and errata applied.",
    Stage.PLAN: "Each split's items and permutations, which balance the letters and are shared by all languages.",
    Stage.PERMUTED: "The rows as they are released. Languages that a new plan has outdated follow by themselves.",
    Stage.VALIDATED: "The gate: every language is up to date, and its files have passed the blocking checks.",
}


@contextmanager
def explained() -> Iterator[None]:
    """Shows what a user can repair as a plain failure in the UI."""
    try:
        yield
    except EuroBenchError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
    except OSError as error:
        raise dg.Failure(explain_os_error(error), allow_retries=False) from None


def asked_partitions(context: dg.AssetExecutionContext, everything: Sequence[str]) -> Sequence[str]:
    """A run without a partition or range means all of them. Dagster would let a reversed range succeed."""
    asked = context.partition_keys if context.has_partition_key or context.has_partition_key_range else everything
    if not asked:
        raise EuroBenchError(f"The partition range is empty or reversed. The order is {', '.join(everything)}.")
    return asked


def source_key(source: Source) -> dg.AssetKey:
    return dg.AssetKey(
        ["hub", *source.repo.split("/")] if source.repo else ["local", source.dataset.removeprefix("local:")]
    )


def source_assets(sources: Sequence[Source]) -> list[dg.AssetSpec]:
    """Upstream repositories and local files, for the lineage."""
    return [
        dg.AssetSpec(key, group_name="sources", description=source.credit or None, metadata=metadata.of_source(source))
        for key, source in {source_key(source): source for source in sources}.items()
    ]


def benchmark_assets(options: Options, benchmark: Benchmark) -> list[dg.AssetsDefinition]:
    name, languages = benchmark.name, dg.StaticPartitionsDefinition(list(benchmark.languages))
    keys = {stage: dg.AssetKey([name, stage.value]) for stage in DESCRIPTIONS}

    @contextmanager
    def surveying() -> Iterator[Survey]:
        """Reads the config anew, so that an erratum needs no reload."""
        with explained():
            build = Build.open(options)
            with build.store.lock(name):
                build.store.mark_started(name)  # from now on, `publish` waits for this benchmark
                yield Survey(build, build.benchmarks[name])

    def asset(
        stage: Stage, deps: list[dg.AssetKey], partitioned: bool, specs: Sequence[dg.AssetCheckSpec] = ()
    ) -> Callable[[Callable[..., object]], dg.AssetsDefinition]:
        return dg.asset(
            key=keys[stage],
            deps=deps,
            group_name=name,
            description=DESCRIPTIONS[stage],
            partitions_def=languages if partitioned else None,
            backfill_policy=dg.BackfillPolicy.single_run() if partitioned else None,
            check_specs=specs,
        )

    def run_partitions(context: dg.AssetExecutionContext, survey: Survey, stage: Stage) -> list[str]:
        """Returns the languages that were asked for or followed."""
        asked = asked_partitions(context, list(benchmark.languages))
        result = refresh(survey, stage, asked)
        for lang, entry in result.entries.items():
            facts = metadata.of_language(stage, entry, lang in result.computed)
            if lang in asked:
                context.add_asset_metadata(facts, asset_key=keys[stage], partition_key=lang)
            else:
                context.log_event(dg.AssetMaterialization(keys[stage], partition=lang, metadata=facts))
        return [lang for lang in benchmark.languages if lang in result.entries]

    @asset(Stage.RAW, list(dict.fromkeys(map(source_key, benchmark.sources))), partitioned=True)
    def raw(context: dg.AssetExecutionContext) -> None:
        with surveying() as survey:
            run_partitions(context, survey, Stage.RAW)

    @asset(Stage.CLEAN, [keys[Stage.RAW]], partitioned=True)
    def clean(context: dg.AssetExecutionContext) -> None:
        with surveying() as survey:
            run_partitions(context, survey, Stage.CLEAN)

    @asset(Stage.PLAN, [keys[Stage.CLEAN]], partitioned=False)
    def plan() -> dg.MaterializeResult[None]:
        with surveying() as survey:
            return dg.MaterializeResult(metadata=metadata.of_plan(refresh(survey, Stage.PLAN).entries[ALL]))

    per_language = checks.language_specs(keys[Stage.PERMUTED], benchmark, languages)

    @asset(Stage.PERMUTED, [keys[Stage.CLEAN], keys[Stage.PLAN]], partitioned=True, specs=per_language)
    def permuted(context: dg.AssetExecutionContext) -> Iterator[checks.Event]:
        with surveying() as survey:
            verdicts = gate.verdicts(survey, run_partitions(context, survey, Stage.PERMUTED))
            yield dg.MaterializeResult()
            yield from checks.language_results(context, per_language, survey, verdicts)

    whole = checks.balance_specs(keys[Stage.VALIDATED], benchmark)

    @asset(Stage.VALIDATED, [keys[Stage.PERMUTED]], partitioned=False, specs=whole)
    def validated() -> Iterator[checks.Event]:
        with surveying() as survey:
            balance = checks.balance_results(whole, name, gate.verdicts(survey, [ENGLISH])[ENGLISH])
            try:
                gate.validate(survey)
            except EuroBenchError:
                yield from balance
                raise
        yield dg.MaterializeResult(metadata={"languages": len(survey.benchmark.languages)})
        yield from balance

    return [raw, clean, plan, permuted, validated]


def publish_asset(options: Options, benchmarks: Sequence[str]) -> dg.AssetsDefinition:
    @dg.asset(
        name="publish",
        deps=[dg.AssetKey([name, Stage.VALIDATED.value]) for name in benchmarks],
        group_name="release",
        description="Writes the release in one step, and uploads it if the settings name a repository. "
        "Refuses if anything is out of date or has failed a check.",
    )
    def release() -> dg.MaterializeResult[None]:
        with explained():
            return dg.MaterializeResult(metadata=metadata.of_release(publish(Build.open(options))))

    return release
