"""Checks the very files that will be shipped. A verdict holds only for the bytes that it was given."""

from collections.abc import Iterable

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.pipeline.freshness import ALL, Stage, StaleError, Survey
from eurobench_dagster.pipeline.refresh import refusal
from eurobench_dagster.pipeline.store import Entry, progress
from eurobench_dagster.quality.findings import Finding, summary
from eurobench_dagster.release.manifest import LanguageEntry
from eurobench_dagster.transform import ledger


def verdicts(survey: Survey, languages: Iterable[str]) -> dict[str, list[Finding]]:
    """What the blocking checks find in each language. Files that were checked before are not checked again."""
    try:
        languages = list(languages)
        inputs = {
            lang: survey.inputs(Stage.CHECKED, lang) for lang in languages if survey.why_stale(Stage.CHECKED, lang)
        }
    except StaleError as stale:
        raise refusal(survey, stale) from None
    found = _inspect(survey, [lang for lang in inputs if "language" in survey.current(Stage.PERMUTED, lang).facts])
    for lang, digest in inputs.items():
        facts = {"findings": [finding.model_dump() for finding in found if finding.lang == lang]}
        survey.build.store.put(survey.benchmark.name, Stage.CHECKED, lang, inputs=digest, content={}, facts=facts)
    stored = {lang: survey.current(Stage.CHECKED, lang).facts["findings"] for lang in languages}
    return {lang: [Finding(**finding) for finding in findings] for lang, findings in stored.items()}


def _inspect(survey: Survey, languages: list[str]) -> list[Finding]:
    if not languages:
        return []
    progress.info("%s: checks", survey.benchmark.name)
    from eurobench_dagster.quality.inspection import LanguageFiles, inspect  # pandera is slow to import

    def files(lang: str) -> LanguageFiles:
        entry = survey.current(Stage.PERMUTED, lang)
        described = LanguageEntry(**entry.facts["language"])
        paths = {split: entry.folder / f"{split}.jsonl" for split in described.rows}
        clean = survey.current(Stage.CLEAN, lang)
        return LanguageFiles(
            paths, described.partial, described.accounts, lambda: clean.frame("rows").drop("groups", strict=False)
        )

    plan = survey.current(Stage.PLAN)
    entries = [plan, *(survey.current(Stage.PERMUTED, lang) for lang in {ENGLISH, *languages})]
    lines = ledger.join(entry.frame("ledger") for entry in entries)
    return inspect(
        survey.benchmark.shape, {lang: files(lang) for lang in languages}, files(ENGLISH), lines, plan.facts["locked"]
    )


def validate(survey: Survey) -> Entry:
    """Records that every language is current and has passed, or raises."""
    name = survey.benchmark.name
    found = [finding for findings in verdicts(survey, survey.benchmark.languages).values() for finding in findings]
    if blocking := [finding for finding in found if finding.blocking]:
        survey.build.store.discard(name, Stage.VALIDATED, ALL)
        raise EuroBenchError(failed_checks(name, blocking))
    facts = {"remarks": [f"`{finding.split}`: {finding.message}." for finding in found]}
    return survey.build.store.put(
        name, Stage.VALIDATED, ALL, inputs=survey.inputs(Stage.VALIDATED), content={}, facts=facts
    )


def failed_checks(name: str, findings: list[Finding]) -> str:
    return (
        f"{name} failed its checks, so nothing was published:\n{summary(findings)}\n"
        "Correct or drop those items in errata.yaml. If their source rows look sound, report a fault in EuroBench."
    )
