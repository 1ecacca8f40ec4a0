"""Which languages of a benchmark need a run."""

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.files import digest
from eurobench_dagster.pipeline.clean import CLEAN
from eurobench_dagster.pipeline.failures import Failure
from eurobench_dagster.pipeline.permute import PERMUTED
from eurobench_dagster.pipeline.plan import PLAN, plan_settings
from eurobench_dagster.pipeline.raw import RAW, own_inputs
from eurobench_dagster.pipeline.validate import CHECKED, VALIDATED
from eurobench_dagster.pipeline.work import BenchmarkWork


def outdated_languages(work: BenchmarkWork) -> list[str]:
    """The languages to run for a release. Those that are stale only through others follow by themselves."""
    for stage in (CLEAN, CHECKED):
        if stale := [lang for lang in work.benchmark.languages if work.why_stale(stage, lang)]:
            return stale
    return [ENGLISH] if work.why_stale(VALIDATED) else []


def stale_failures(work: BenchmarkWork) -> list[Failure]:
    return [Failure(kind="stale", benchmark=work.name, lang=lang) for lang in outdated_languages(work)]


def was_refused(work: BenchmarkWork, lang: str) -> bool:
    entry = work.stored(RAW, lang)
    return entry is not None and entry.record.refused


def was_edited(work: BenchmarkWork, lang: str) -> bool:
    """Whether a language's own sources, config or errata changed after it was built. English answers for the plan."""
    stale, plan = work.why_stale(RAW, lang), work.stored(PLAN) if lang == ENGLISH else None
    edited = (stale and stale.key == lang) or (plan and plan.record.settings != plan_settings(work).digest)
    return bool(edited and work.stored(PERMUTED, lang))


def inputs_version(work: BenchmarkWork, lang: str) -> str:
    """Changes with each edit that `was_edited` sees."""
    return digest(own_inputs(work, lang).digest, lang == ENGLISH and plan_settings(work).digest)[:16]
