"""Brings one stage of a benchmark up to date, doing only the work whose inputs have changed."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import OFFLINE, EuroBenchError, NetworkError
from eurobench_dagster.pipeline import stages
from eurobench_dagster.pipeline.freshness import ALL, Stage, StaleError, Survey
from eurobench_dagster.pipeline.store import Entry, progress

_COMPUTE: dict[Stage, Callable[[Survey, str], stages.Output]] = {
    Stage.RAW: stages.raw,
    Stage.CLEAN: stages.clean,
    Stage.PLAN: stages.plan,
    Stage.PERMUTED: stages.permuted,
}
_TOLD_IN_FULL = 4  # failures of one benchmark
WORKERS = min(4, os.cpu_count() or 1)


@dataclass
class Refreshed:
    entries: dict[str, Entry] = field(default_factory=dict)  # the languages asked for, and those that followed
    computed: set[str] = field(default_factory=set)


def refresh(survey: Survey, stage: Stage, languages: Sequence[str] = (ALL,)) -> Refreshed:
    """Finishes every language that it can, then names all that failed.

    Languages that weren't asked for follow if they were built before and this change has outdated them.
    """
    result = Refreshed()
    failures: dict[str, EuroBenchError] = {}

    def run(lang: str) -> None:
        if any(isinstance(error, NetworkError) for error in list(failures.values())):
            return  # each language would wait through the same retries
        try:
            if stage == Stage.RAW and lang in languages and survey.was_refused(lang):
                survey.forget(stage, lang)  # a person may have been given access since
            if stale := survey.why_stale(stage, lang):
                if (stale.stage, stale.lang) != (stage, lang):
                    raise refusal(survey, stale)
                progress.info("%s: %s %s", survey.benchmark.name, stage, "" if lang == ALL else lang)
                content, facts = _COMPUTE[stage](survey, lang)
                survey.build.store.put(
                    survey.benchmark.name, stage, lang, inputs=stale.inputs, content=content, facts=facts
                )
                result.computed.add(lang)
            result.entries[lang] = survey.current(stage, lang)
        except StaleError:
            failures[lang] = EuroBenchError("a source file changed while it was being read. Build again.")
        except EuroBenchError as error:
            failures[lang] = error

    first = ALL if stage == Stage.PLAN else ENGLISH  # the others are judged against English
    if first in languages or survey.why_stale(stage, first):
        run(first)
    if not failures and stage != Stage.PLAN:
        may_follow = stage != Stage.RAW or ENGLISH in result.computed
        others = [
            lang for lang in survey.benchmark.languages
            if lang != ENGLISH and (lang in languages or (may_follow and _follows(survey, stage, lang)))
        ]  # fmt: skip
        with ThreadPoolExecutor(WORKERS) as pool:
            list(pool.map(run, others))
    if failures:
        raise EuroBenchError(_explain(survey.benchmark.name, failures))
    return result


def _follows(survey: Survey, stage: Stage, lang: str) -> bool:
    stale = survey.why_stale(stage, lang)
    return stale is not None and (stale.stage, stale.lang) == (stage, lang) and survey.stored(stage, lang) is not None


def _explain(name: str, failures: dict[str, EuroBenchError]) -> str:
    by_message: dict[str, list[str]] = {}
    for lang, error in sorted(failures.items()):
        by_message.setdefault(str(error), []).extend([] if lang == ALL else [lang])
    lines = [f"{' '.join([name, *languages])}: {message}" for message, languages in by_message.items()]
    if rest := [lang for languages in list(by_message.values())[_TOLD_IN_FULL:] for lang in languages]:
        lines[_TOLD_IN_FULL:] = [f"{name} {' '.join(rest)}: failed too. `eurobench doctor` tests each one's sources."]
    return "\n".join(lines + ([OFFLINE] if any(isinstance(error, NetworkError) for error in failures.values()) else []))


def refusal(survey: Survey, stale: StaleError) -> EuroBenchError:
    name, built = survey.benchmark.name, survey.stored(stale.stage, stale.lang) is not None
    asset = f"{name}/{Stage.PERMUTED if stale.stage == Stage.CHECKED else stale.stage}"
    what = asset if stale.lang == ALL else f"{asset} for {stale.lang}"
    state = (
        "has not been checked" if stale.stage == Stage.CHECKED else "is out of date" if built else "has not been built"
    )
    partitions = f"for {stale.lang}" if built and stale.lang not in (ALL, ENGLISH) else "for all languages"
    return EuroBenchError(
        f"{what} {state}. Run `eurobench build` without --only, or materialise the job `{name}` {partitions}."
    )
