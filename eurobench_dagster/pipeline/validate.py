"""The gate: checks the very files that will be shipped. A verdict holds only for the bytes that it was given."""

from collections.abc import Iterable

from pydantic import BaseModel

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.pipeline.clean import CLEAN
from eurobench_dagster.pipeline.permute import PERMUTED
from eurobench_dagster.pipeline.plan import PLAN
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.progress import progress
from eurobench_dagster.quality.alignment import check_copies
from eurobench_dagster.quality.findings import Finding
from eurobench_dagster.release.verify import names_and_overrides
from eurobench_dagster.store.entries import Output
from eurobench_dagster.store.freshness import Inputs, Stage
from eurobench_dagster.transform import ledger


class Verdict(BaseModel):
    findings: list[Finding]


class FailedChecksError(Exception):
    def __init__(self, findings: list[Finding]) -> None:
        super().__init__(findings)
        self.findings = findings


def _files_to_check(work: BenchmarkWork, lang: str) -> Inputs:
    entries = [work.current(CLEAN, lang), *(work.current(PERMUTED, one) for one in (lang, ENGLISH)), work.current(PLAN)]
    return Inputs([entry.digest for entry in entries])


def _every_verdict(work: BenchmarkWork, _: str) -> Inputs:
    return Inputs({lang: work.current(CHECKED, lang).inputs for lang in work.benchmark.languages})


CHECKED = Stage("checked", Verdict, _files_to_check)
VALIDATED = Stage("validated", Verdict, _every_verdict)


def check_languages(work: BenchmarkWork, languages: Iterable[str]) -> None:
    """Stores a verdict on each that has none. Many are checked in one go, which is much quicker."""
    unchecked = [lang for lang in languages if work.why_stale(CHECKED, lang)]
    found = _inspect(work, [lang for lang in unchecked if work.current(PERMUTED, lang).record.language])

    def verdict(_: BenchmarkWork, lang: str) -> Output[Verdict]:
        return Output(Verdict(findings=[finding for finding in found if finding.lang == lang]), {})

    for lang in unchecked:
        work.refresh(CHECKED, lang, verdict)


def _inspect(work: BenchmarkWork, languages: list[str]) -> list[Finding]:
    if not languages:
        return []
    progress.info("%s: checks", work.name)
    from eurobench_dagster.quality.inspection import LanguageFiles, inspect  # pandera is slow to import

    def files(lang: str) -> LanguageFiles:
        entry, clean = work.current(PERMUTED, lang), work.current(CLEAN, lang)
        described = entry.record.language
        assert described
        paths = {split: entry.folder / f"{split}.jsonl" for split in described.rows}
        return LanguageFiles(paths, described.partial, described.accounts, lambda: clean.frame("rows"))

    plan = work.current(PLAN)
    entries = [plan, *(work.current(PERMUTED, lang) for lang in {ENGLISH, *languages})]
    lines = ledger.join(entry.frame("ledger").filter(action="dropped") for entry in entries)
    chosen = {lang: files(lang) for lang in languages}
    return inspect(
        work.benchmark.shape,
        chosen,
        files(ENGLISH),
        lines,
        plan.record.pins,
        plan.record.locked,
        work.benchmark.move_answer,
    )


def validate(work: BenchmarkWork, _: str) -> Output[Verdict]:
    """An entry exists only if nothing blocks. Its findings are remarks."""
    found = [finding for lang in work.benchmark.languages for finding in work.current(CHECKED, lang).record.findings]
    found += _copies(work)
    if blocking := [finding for finding in found if finding.blocking]:
        raise FailedChecksError(sorted(blocking, key=lambda finding: finding.lang or ""))
    return Output(Verdict(findings=found), {})


def _copies(work: BenchmarkWork) -> list[Finding]:
    """The one check that needs every language."""
    entries = {
        lang: entry for lang in work.benchmark.languages if (entry := work.current(PERMUTED, lang).record.language)
    }
    if len(entries) < 3:
        return []
    marks = {lang: work.current(CLEAN, lang).frame("marks") for lang in entries}
    return check_copies(work.shared(CLEAN, "rows"), marks, *names_and_overrides(entries))
