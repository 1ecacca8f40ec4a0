"""The stages of a benchmark in their order, and how a run goes through them. Dagster's assets come from this table."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.pipeline.clean import CLEAN, clean
from eurobench_dagster.pipeline.failures import Failure, failures_of
from eurobench_dagster.pipeline.permute import PERMUTED, permute_language
from eurobench_dagster.pipeline.plan import PLAN, plan
from eurobench_dagster.pipeline.raw import RAW, at_once, read
from eurobench_dagster.pipeline.status import stale_failures, was_refused
from eurobench_dagster.pipeline.validate import VALIDATED, FailedChecksError, check_languages, validate
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.progress import progress
from eurobench_dagster.store.entries import Output
from eurobench_dagster.store.freshness import ALL, Stage, StaleError
from eurobench_dagster.threads import in_parallel


@dataclass(frozen=True)
class Step:
    stage: Stage[Any]
    compute: Callable[[BenchmarkWork, str], Output[Any]]
    after: tuple[Stage[Any], ...]
    per_language: bool
    description: str


STEPS = (
    Step(RAW, read, (), True, "Each language's rows as its sources have them. A fallback is read only if needed."),
    Step(CLEAN, clean, (RAW,), True, "One row for each item, from the best source, with repairs and errata applied."),
    Step(PLAN, plan, (CLEAN,), False, "Each split's items and permutations, which all languages share."),
    Step(PERMUTED, permute_language, (CLEAN, PLAN), True, "The rows as they are released, with their checks."),
    Step(VALIDATED, validate, (PERMUTED,), False, "The gate: every language is up to date and has passed its checks."),
)


@dataclass
class Result:
    """What became of one step. A key is a language, or `ALL`."""

    step: Step
    computed: dict[str, bool] = field(default_factory=dict)  # the keys that are now current; False if they were before
    failures: list[Failure] = field(default_factory=list)


def run_steps(work: BenchmarkWork, languages: Collection[str], steps: Sequence[Step] = STEPS) -> Iterator[Result]:
    """Takes the languages as far as each can go, and with them any that their changes outdate.

    A failure in English or in the plan stops the benchmark. Any other stops only its own language, and the gate.
    """
    asked, failed = set(languages), set[str | None]()
    for step in steps:
        if failed & {ENGLISH, None} or (failed and step.stage is VALIDATED):
            return
        result = Result(step)
        first = ENGLISH if step.per_language else ALL  # the others are judged against English
        if first in (*asked, ALL) or work.why_stale(step.stage, first):
            _refresh(work, result, [first])
        if step.stage is RAW and result.computed.get(ENGLISH):
            asked |= work.benchmark.languages.keys()
        if step.per_language and not result.failures:
            others = [lang for lang in work.benchmark.languages if lang != ENGLISH and lang not in failed]
            _refresh(work, result, [lang for lang in others if lang in asked or _follows(work, step.stage, lang)])
        if step.stage is PERMUTED:
            check_languages(work, result.computed)
        failed |= {failure.lang for failure in result.failures}
        yield result


def _follows(work: BenchmarkWork, stage: Stage[Any], lang: str) -> bool:
    """Whether the language needs only this stage, as after a new plan. Its sources are never read unasked."""
    stale = stage is not RAW and work.why_stale(stage, lang)
    return bool(stale and stale.stage is stage and stale.key == lang)


def _refresh(work: BenchmarkWork, result: Result, keys: list[str]) -> None:
    stage = result.step.stage

    def attempt(key: str) -> bool | list[Failure]:
        lang = None if key == ALL else key
        progress.info("%s: %s %s", work.name, stage.name, lang or "")
        try:
            if stage is RAW and was_refused(work, key):
                work.discard(RAW, key)
            if stage is VALIDATED:
                current = [lang for lang in work.benchmark.languages if not work.why_stale(PERMUTED, lang)]
                check_languages(work, current)
            return work.refresh(stage, key, result.step.compute)
        except StaleError:
            return stale_failures(work)
        except (EuroBenchError, FailedChecksError) as error:
            work.discard(*((RAW, key) if lang else (VALIDATED, ALL)))  # it needs a run even if the edit is undone
            return failures_of(error, work.name, lang)

    for key, outcome in zip(keys, in_parallel(attempt, keys, at_once(work) if stage is RAW else None), strict=True):
        if isinstance(outcome, bool):
            result.computed[key] = outcome
        else:
            result.failures += outcome
