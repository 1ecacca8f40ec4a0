"""The optional job that assembles Belebele's English training set. No build, schedule or upload runs it."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dagster as dg

from eurobench_dagster.orchestration.assets import asked_partitions, explained
from eurobench_dagster.orchestration.runner import runner
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.quality.findings import Finding
from eurobench_dagster.training import assemble, stages
from eurobench_dagster.training.output import ensure_replaceable
from eurobench_dagster.training.settings import SOURCES, SourceName
from eurobench_dagster.training.stages import CLEAN, NAME, RAW, TEST_PASSAGES, Assembly
from eurobench_dagster.training.summary import SUMMARY, Summary

warnings.filterwarnings("ignore", category=dg.BetaWarning)  # single-run backfills

ARCHIVES_VARIABLE = "EUROBENCH_ARCHIVES"
ROW_COUNT = "dagster/row_count"
_CHECKS = {
    "schema": "Columns, types and values are Belebele's (pandera).",
    "shuffle": "The shuffle rules hold, and every item has its source's right answer.",
    "balance": "Right letters are even in each split and source. Only warns where pins or size forbid that.",
    "accounting": "For every source, rows read = rows kept + rows dropped.",
}


def training_definitions(options: Options) -> dg.Definitions:
    """The job as the UI shows it beside the benchmarks, writing to OUT/training. It reads no config until it runs."""
    archives = os.environ.get(ARCHIVES_VARIABLE, "").strip()
    return _definitions(replace(options, out=options.out / "training"), Path(archives) if archives else None)


def run_training_job(options: Options, archives: Path | None) -> Summary:
    """Runs the job over all sources, and writes to `options.out`."""
    assembly = Assembly.open(options, archives)
    ensure_replaceable(options)  # a mistake should show before the work, not after it
    with assembly.build.store.lock("build"), runner(_definitions(options, archives), options) as dagster:
        dagster.run(NAME, SOURCES)
        return Summary.model_validate_json((options.out / SUMMARY).read_bytes())


def _definitions(options: Options, archives: Path | None) -> dg.Definitions:
    partitions = dg.StaticPartitionsDefinition(list(SOURCES))
    passages_key, raw_key, clean_key, files_key = (
        dg.AssetKey([NAME, stage]) for stage in (TEST_PASSAGES, RAW, CLEAN, "files")
    )

    @contextmanager
    def assembling() -> Iterator[Assembly]:
        with explained():
            assembly = Assembly.open(options, archives)
            with assembly.build.store.lock(NAME):
                yield assembly

    @dg.asset(key=passages_key, group_name=NAME)
    def test_passages() -> dg.MaterializeResult[None]:
        """English Belebele's passages, which no training item may repeat."""
        with assembling() as assembly:
            return dg.MaterializeResult(metadata={ROW_COUNT: stages.read_test_passages(assembly).facts["rows"]})

    @dg.asset(key=raw_key, group_name=NAME, partitions_def=partitions, backfill_policy=dg.BackfillPolicy.single_run())
    def raw(context: dg.AssetExecutionContext) -> None:
        """Each source's questions, from its download or from the folder that EUROBENCH_ARCHIVES names."""
        with assembling() as assembly:
            for name, entry in stages.read_sources(assembly, _asked(context, assembly)).items():
                skipped = " ".join(f"{cause}." for _, cause in entry.facts["skipped"]) or "nothing"
                licence = assembly.settings.sources[name].licence
                facts = {ROW_COUNT: entry.facts["rows"], "licence": licence, "skipped": skipped}
                context.add_asset_metadata(facts, asset_key=raw_key, partition_key=name)

    @dg.asset(
        key=clean_key,
        deps=[raw_key, passages_key],
        group_name=NAME,
        partitions_def=partitions,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def clean(context: dg.AssetExecutionContext) -> None:
        """The items that pass the rules, each with four options."""
        with assembling() as assembly:
            for name in _asked(context, assembly):
                entry = stages.clean_source(assembly, name)
                reasons = entry.frame("ledger").filter(action="dropped")["reason"].value_counts().sort("reason")
                facts = {ROW_COUNT: entry.facts["rows"], **{f"dropped_{rule}": count for rule, count in reasons.rows()}}
                context.add_asset_metadata(facts, asset_key=clean_key, partition_key=name)

    specs = [
        dg.AssetCheckSpec(name, asset=files_key, description=text, blocking=True) for name, text in _CHECKS.items()
    ]

    @dg.asset(key=files_key, deps=[clean_key], group_name=NAME, check_specs=specs)
    def files() -> Iterator[dg.AssetCheckResult | dg.MaterializeResult[None]]:
        """train.jsonl and dev.jsonl, written only if every source is up to date and the checks pass."""
        with assembling() as assembly:
            draft = assemble.draft(assembly)
            for name in _CHECKS:
                yield _check_result(name, [finding for finding in draft.findings if finding.check == name])
            assemble.publish(assembly, draft)
        sizes = {split: sum(letters) for split, letters in draft.summary.letters.items()}
        notes = " ".join(draft.summary.warnings) or "none"
        yield dg.MaterializeResult(metadata={**sizes, "path": options.out, "warnings": notes})

    assets = [test_passages, raw, clean, files]
    description = "Optional: Belebele's English training set. Mostly non-commercial, and never part of a release."
    return dg.Definitions(assets=assets, jobs=[dg.define_asset_job(NAME, assets, description=description)])


def _asked(context: dg.AssetExecutionContext, assembly: Assembly) -> list[SourceName]:
    return assembly.sources(asked_partitions(context, SOURCES))


def _check_result(name: str, findings: list[Finding]) -> dg.AssetCheckResult:
    blocking = [finding for finding in findings if finding.blocking]
    return dg.AssetCheckResult(
        check_name=name,
        passed=not findings,
        severity=dg.AssetCheckSeverity.ERROR if blocking else dg.AssetCheckSeverity.WARN,
        metadata={"findings": assemble.failed_checks(blocking) if blocking else "\n".join(map(str, findings))},
    )
