"""What stopped a build, as data, and its wording for the terminal and for the UI."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from eurobench_dagster.config.models import Language
from eurobench_dagster.errors import OFFLINE, EuroBenchError, NetworkError, some
from eurobench_dagster.pipeline.gather import Incomplete
from eurobench_dagster.pipeline.validate import FailedChecksError
from eurobench_dagster.quality.alignment import explanations
from eurobench_dagster.quality.findings import Finding, summary

Kind = Literal["source", "incomplete", "misaligned", "network", "stale", "checks", "other"]
SKIPPABLE: set[Kind] = {"source", "incomplete", "misaligned"}  # --allow-partial goes on without these
_ANYWHERE: dict[Kind, str] = {
    "network": OFFLINE,
    "checks": "Correct or drop those items in errata.yaml. If the rows look sound, report a fault in EuroBench.",
}
_SHOWN = 3  # causes under one heading


class Failure(BaseModel):
    kind: Kind
    benchmark: str = ""
    lang: str | None = None
    source: str = ""
    cause: str = ""
    remedy: str = ""
    findings: list[Finding] = []


class BuildError(EuroBenchError):
    """`remedies` are closing advice by kind of failure, in which `{codes}` stands for the stale languages."""

    def __init__(
        self, failures: Sequence[Failure], languages: Mapping[str, Language], remedies: Mapping[Kind, str] = {}
    ) -> None:
        self.failures, self.languages = failures, languages
        super().__init__(self.explain(remedies))

    def explain(self, remedies: Mapping[Kind, str]) -> str:
        """Names each source once, however many languages need it."""
        groups: dict[tuple[str, ...], list[Failure]] = defaultdict(list)
        for failure in self.failures:
            groups[(failure.source,) if failure.source else (failure.kind, failure.cause)].append(failure)
        lines = [line for group in groups.values() for line in _lines(group, self.languages)]
        kinds = {failure.kind for failure in self.failures}
        codes = some(dict.fromkeys(failure.lang for failure in self.failures if failure.kind == "stale"), 8)
        closing = [text for kind, text in {**_ANYWHERE, **remedies}.items() if kind in kinds]
        return "\n".join([*lines, *(text.replace("{codes}", codes) for text in dict.fromkeys(closing))])


def failures_of(error: Exception, benchmark: str, lang: str | None) -> list[Failure]:
    failure = partial(Failure, benchmark=benchmark, lang=lang)
    match error:
        case Incomplete(problems=[_, *_] as problems):
            return [
                failure(kind="source", source=one.source.dataset, cause=f"{one.cause}.", remedy=one.advice)
                for one in problems
            ] + [failure(kind="misaligned", cause=message) for _, message in explanations(error.refusals)]
        case Incomplete():
            return [failure(kind="misaligned" if error.refusals else "incomplete", cause=str(error))]
        case NetworkError():
            return [failure(kind="network", source="The Hub", cause=str(error))]
        case FailedChecksError():
            by_language = {code: [*found] for code, found in groupby(error.findings, lambda finding: finding.lang)}
            return [
                failure(kind="checks", lang=code, cause=f"failed its checks:\n{summary(found)}", findings=found)
                for code, found in by_language.items()
            ]
    return [failure(kind="other", cause=str(error))]


def _lines(group: list[Failure], languages: Mapping[str, Language]) -> Iterator[str]:
    first, named = group[0], defaultdict[str, dict[str, None]](dict)
    for failure in group:
        named[failure.benchmark] |= {languages[failure.lang].name: None} if failure.lang else {}
    places = "; ".join(f"{name} in {some(names, 8)}" if names else name for name, names in named.items())
    causes = list(dict.fromkeys(failure.cause for failure in group))
    remedies = [f"{remedy}." for remedy in dict.fromkeys(failure.remedy for failure in group) if remedy]
    if first.kind == "stale":
        yield f"Out of date or not yet built: {places}."
    elif not first.source:
        yield ": ".join(filter(None, [places, " ".join([first.cause, *remedies])]))
    else:
        yield f"{first.source}, for {places}:"
        shown = len(causes) if first.kind == "network" else _SHOWN  # an outage has one line for each repository
        more = [f"and {len(causes) - shown} more; `eurobench doctor` lists them."] if len(causes) > shown else []
        yield from (f"  {line}" for line in [*causes[:shown], *more, *remedies[:_SHOWN]])
