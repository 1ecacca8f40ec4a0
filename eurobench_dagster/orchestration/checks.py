"""Shows each language's verdicts and flags as Dagster asset checks."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import dagster as dg
import polars as pl

from eurobench_dagster.config.models import ENGLISH, Benchmark
from eurobench_dagster.orchestration.internals import check_targets, failing_languages
from eurobench_dagster.orchestration.metadata import table
from eurobench_dagster.orchestration.resources import IN_THE_UI
from eurobench_dagster.pipeline.clean import CLEAN
from eurobench_dagster.pipeline.failures import BuildError, Failure
from eurobench_dagster.pipeline.permute import PERMUTED
from eurobench_dagster.pipeline.validate import CHECKED, VALIDATED
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.quality.findings import Finding
from eurobench_dagster.transform import ledger

UP_TO_DATE, SOURCES, ALIGNMENT, AUDIT, BALANCE = "up_to_date", "sources", "alignment", "audit", "balance"
FLAGS_SHOWN = 200
_PER_LANGUAGE = {
    UP_TO_DATE: "The language's sources, config and errata are as they were at its last run.",
    SOURCES: "Its sources and errata can be read, and give it the items that it should have.",
    ALIGNMENT: "Its text is English's item by item: not shifted, reordered, blank, or another language's.",
    "schema": "Columns, types and values are as documented (pandera).",
    "parallel": "Items, order, keys and permutations equal English's (pandera).",
    "shuffle": "The shuffle rules hold, and undoing a permutation gives the source's options.",
    "accounting": "For every source, rows read = rows kept + rows dropped.",
    AUDIT: "No item has an open flag of high severity. Flags never block a release.",
}
# A build that goes on in spite of these fails the check with a warning.
_NOTICES = {
    SOURCES: {"skipped_benchmark", "skipped_language", "partial", "unused_rows"},
    ALIGNMENT: {"unsound_rows", "wrong_language"},
}


class Outcome(NamedTuple):
    passed: bool
    description: str | None = None
    metadata: dict[str, Any] = {}
    blocks: bool = False

    @property
    def severity(self) -> dg.AssetCheckSeverity:
        return dg.AssetCheckSeverity.ERROR if self.blocks else dg.AssetCheckSeverity.WARN

    def evaluation(
        self, check: dg.AssetCheckKey, lang: str | None = None, target: Any = None
    ) -> dg.AssetCheckEvaluation:
        return dg.AssetCheckEvaluation(
            check.asset_key, check.name, self.passed, self.metadata, target, self.severity, self.description,
            blocking=check.name not in (UP_TO_DATE, AUDIT), partition=lang,
        )  # fmt: skip


def checked_asset(benchmark: str) -> dg.AssetKey:
    return dg.AssetKey([benchmark, PERMUTED.name])


def check_specs(benchmark: Benchmark, languages: dg.PartitionsDefinition) -> list[dg.AssetCheckSpec]:
    asset, gate = checked_asset(benchmark.name), dg.AssetKey([benchmark.name, VALIDATED.name])
    even = "Right letters are even in each split and subject. Only warns where pins, a lock or size forbid that."
    specs = [
        dg.AssetCheckSpec(
            name, asset=asset, description=text, blocking=name not in (UP_TO_DATE, AUDIT), partitions_def=languages
        )
        for name, text in _PER_LANGUAGE.items()
    ] + [dg.AssetCheckSpec(BALANCE, asset=gate, description=even, blocking=True)]
    return [spec for spec in specs if benchmark.shape != "maths" or spec.name not in ("shuffle", BALANCE)]


def not_offered(work: BenchmarkWork, lang: str) -> str:
    return f"{work.benchmark.title} has no {work.build.config.languages[lang].name} in this build's config."


def freshness(work: BenchmarkWork, lang: str, current: bool) -> Outcome:
    if current:
        return Outcome(True)
    name, remedy = work.build.config.languages[lang].name, IN_THE_UI["stale"].format(codes=lang)
    return Outcome(False, f"{name} needs a run: its sources, config or errata have changed. {remedy}")


def evaluations(
    context: dg.AssetExecutionContext, work: BenchmarkWork, languages: Sequence[str], failures: Sequence[Failure]
) -> Iterator[dg.AssetCheckEvaluation | dg.AssetCheckResult]:
    """The selected checks, for each language by itself. Call it after the materialisations."""
    selected = {key.name: key for key in context.selected_asset_check_keys}
    if ALIGNMENT in selected:  # a copy fails two languages, and repairing either clears both.
        before = failing_languages(context.instance, selected[ALIGNMENT]) if not work.why_stale(VALIDATED) else []
        languages = [*dict.fromkeys([*languages, *before, *(str(one.lang) for one in failures if one.findings)])]
    targets = check_targets(context.instance, checked_asset(work.name), languages)
    for lang in languages if selected.keys() - {BALANCE} else []:
        for name, outcome in _outcomes(work, lang, failures).items():
            if name in selected:
                yield outcome.evaluation(selected[name], lang, targets.get(lang))
    if BALANCE in selected and not work.why_stale(CHECKED, ENGLISH):
        outcome = of_findings(BALANCE, work.current(CHECKED, ENGLISH).record.findings)
        yield dg.AssetCheckResult(
            asset_key=selected[BALANCE].asset_key,
            check_name=BALANCE,
            passed=outcome.passed,
            severity=outcome.severity,
            description=outcome.description,
        )


def _outcomes(work: BenchmarkWork, lang: str, failures: Sequence[Failure]) -> dict[str, Outcome]:
    if lang not in work.benchmark.languages:
        return dict.fromkeys(_PER_LANGUAGE, Outcome(True, not_offered(work, lang)))
    own = [failure for failure in failures if failure.lang == lang and failure.kind != "stale"]
    if work.why_stale(CHECKED, lang):
        return _unbuilt(work, own) if own else {UP_TO_DATE: freshness(work, lang, False)}
    findings = [*work.current(CHECKED, lang).record.findings, *(found for failure in own for found in failure.findings)]
    outcomes = {name: of_findings(name, findings) for name in _PER_LANGUAGE}
    for check, kinds in _NOTICES.items():
        notices = [notice.message for notice in work.current(CLEAN, lang).record.notices if notice.kind in kinds]
        if notices and outcomes[check].passed:
            outcomes[check] = Outcome(False, f"{work.build.config.languages[lang].name}: {' '.join(notices)}")
    return outcomes | {AUDIT: _of_flags(work.current(PERMUTED, lang).frame("ledger").filter(action="flagged"))}


def _unbuilt(work: BenchmarkWork, failures: Sequence[Failure]) -> dict[str, Outcome]:
    """The UI lists a check that didn't run as failed too, so each of those gives the cause."""
    check = ALIGNMENT if any(failure.kind == "misaligned" for failure in failures) else SOURCES
    message = BuildError(failures, work.build.config.languages).explain(IN_THE_UI)
    not_run = dict.fromkeys(_PER_LANGUAGE, Outcome(False, f"Not run, as `{check}` failed. {message}"))
    return not_run | {check: Outcome(False, message, blocks=True)}


def of_findings(check: str, findings: Sequence[Finding]) -> Outcome:
    if not (found := list(dict.fromkeys(finding for finding in findings if finding.check == check))):
        return Outcome(True)
    rows = table([finding.model_dump(include={"split", "id", "message"}) for finding in found])
    description = found[0].message + (f" (the first of {len(found):,} findings)" if len(found) > 1 else "")
    return Outcome(False, description, {"findings": rows}, any(finding.blocking for finding in found))


def _of_flags(flags: pl.DataFrame) -> Outcome:
    if flags.is_empty():
        return Outcome(True)
    high = flags.filter(severity="high").height
    worst = flags.sort(pl.col("severity").cast(ledger.SEVERITY), maintain_order=True).head(FLAGS_SHOWN)
    rest = f" The table has the worst {FLAGS_SHOWN}, and ledger.jsonl all." if flags.height > FLAGS_SHOWN else ""
    description = f"{flags.height:,} flags in all splits, {high:,} of them high. Decide them in report.html.{rest}"
    rows = table(worst.select("id", "reason", "severity", "detail", "split").to_dicts())
    return Outcome(not high, description, {"flags": rows})
