"""Shows the gate's findings and the audit's flags as Dagster asset checks."""

from collections.abc import Iterator, Sequence
from itertools import product

import dagster as dg
import polars as pl
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as Target,
)

from eurobench_dagster.config.models import Benchmark
from eurobench_dagster.errors import some
from eurobench_dagster.pipeline.freshness import Stage, Survey
from eurobench_dagster.pipeline.gate import failed_checks
from eurobench_dagster.quality.findings import KEPT, Finding
from eurobench_dagster.transform import ledger

Event = dg.MaterializeResult[None] | dg.AssetCheckResult | dg.AssetCheckEvaluation
AUDIT = "audit"
_PER_LANGUAGE = {
    "schema": "Columns, types and values are as documented (pandera).",
    "parallel": "Items, order, keys and permutations equal English's (pandera).",
    "shuffle": "The shuffle rules hold, and undoing a permutation gives the source's options.",
    "accounting": "For every source, rows read = rows kept + rows dropped.",
    AUDIT: "No translation has a flag of high severity. Flags never block a release.",
}


def language_specs(
    asset: dg.AssetKey, benchmark: Benchmark, languages: dg.PartitionsDefinition
) -> list[dg.AssetCheckSpec]:
    return [
        dg.AssetCheckSpec(name, asset=asset, description=text, blocking=name != AUDIT, partitions_def=languages)
        for name, text in _PER_LANGUAGE.items()
        if name != "shuffle" or benchmark.shape != "maths"
    ]


def balance_specs(asset: dg.AssetKey, benchmark: Benchmark) -> list[dg.AssetCheckSpec]:
    text = "Right letters are even in each split and subject. Only warns where pins, a lock or size forbid that."
    return (
        []
        if benchmark.shape == "maths"
        else [dg.AssetCheckSpec("balance", asset=asset, description=text, blocking=True)]
    )


def language_results(
    context: dg.AssetExecutionContext,
    specs: Sequence[dg.AssetCheckSpec],
    survey: Survey,
    verdicts: dict[str, list[Finding]],
) -> Iterator[Event]:
    """An evaluation for each language, which a ranged run doesn't get by itself, then each check's overall result.

    Call it after the materialisations: the UI shows an evaluation only while it names its language's latest one.
    """
    latest = context.instance.fetch_materializations(specs[0].asset_key, limit=len(verdicts)).records
    targets = {
        record.partition_key: Target(storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp)
        for record in latest
    }
    own = context.partition_key if context.has_partition_key else None  # Dagster files the overall result there
    flags = {lang: _flagged(survey, lang) for lang in verdicts}

    def result(check: str, languages: Sequence[str]) -> dg.AssetCheckResult:
        if check == AUDIT:
            return _flags(pl.concat(flags[lang] for lang in languages))
        found = [finding for lang in languages for finding in verdicts[lang] if finding.check == check]
        return _result(check, survey.benchmark.name, found)

    for spec, lang in product(specs, verdicts):
        if lang != own:
            one = result(spec.name, [lang])
            yield dg.AssetCheckEvaluation(
                spec.asset_key, spec.name, one.passed, one.metadata, targets.get(lang), one.severity,
                one.description, blocking=spec.blocking, partition=lang,
            )  # fmt: skip
    yield from (result(spec.name, [own] if own else list(verdicts)) for spec in specs)


def balance_results(specs: Sequence[dg.AssetCheckSpec], benchmark: str, findings: list[Finding]) -> Iterator[Event]:
    for spec in specs:
        yield _result(spec.name, benchmark, [finding for finding in findings if finding.check == spec.name])


def _result(check: str, benchmark: str, findings: list[Finding]) -> dg.AssetCheckResult:
    if not findings:
        return dg.AssetCheckResult(check_name=check, passed=True)
    blocking = [finding for finding in findings if finding.blocking]
    return dg.AssetCheckResult(
        check_name=check,
        passed=False,
        severity=dg.AssetCheckSeverity.ERROR if blocking else dg.AssetCheckSeverity.WARN,
        description=f"{len(findings)} findings.",
        metadata={
            "failing_ids": ", ".join(dict.fromkeys(finding.id for finding in findings if finding.id)),
            "findings": failed_checks(benchmark, blocking) if blocking else "\n".join(map(str, findings)),
        },
    )


def _flagged(survey: Survey, lang: str) -> pl.DataFrame:
    entry = survey.current(Stage.PERMUTED, lang)
    return (entry.frame("ledger") if entry.files else ledger.join([])).filter(action="flagged")


def _flags(flags: pl.DataFrame) -> dg.AssetCheckResult:
    serious = flags.filter(severity="high")["id"].unique(maintain_order=True)
    counts = dict(flags["reason"].value_counts().sort("reason").iter_rows())
    return dg.AssetCheckResult(
        check_name=AUDIT,
        passed=serious.is_empty(),
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"flags": flags.height, "failing_ids": some(serious, KEPT), **counts},
    )
