"""What the card, the report and a build's summary tell a reader, drawn from the manifest."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from eurobench_dagster.config.licences import is_known, is_non_commercial
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import as_flags, some
from eurobench_dagster.release.manifest import Manifest, Notice, SourceEntry


class Restriction(NamedTuple):
    """A benchmark's configs that hold non-commercial rows."""

    benchmark: str
    langs: list[str]
    sources: list[str]


def language_names(manifest: Manifest) -> dict[str, str]:
    """Every language that the release has or mentions, by code, in the order of their names."""
    names = {notice.lang: notice.lang for notice in manifest.warnings if notice.lang} | manifest.names
    names |= {lang: entry.name for each in manifest.benchmarks.values() for lang, entry in each.languages.items()}
    return dict(sorted(names.items(), key=lambda pair: pair[::-1]))


def left_out(manifest: Manifest, benchmark: str) -> dict[str, str]:
    """The languages that were asked for and that a benchmark lacks, each with the build's account of why."""
    causes = defaultdict(list)
    for notice in manifest.warnings:
        if notice.benchmark == benchmark and notice.lang not in (None, *manifest.benchmarks[benchmark].languages):
            causes[str(notice.lang)].append(notice.message)
    return {lang: " ".join(messages) for lang, messages in causes.items()}


def warning_lines(manifest: Manifest) -> Iterator[str]:
    """Languages share a line if the same is said of them, or if they were left out for want of files."""
    names = language_names(manifest)

    def place(name: str, notices: list[Notice]) -> str:
        languages = some((names[notice.lang] for notice in notices if notice.lang), 40)
        return f"{name} in {languages}" if languages else name

    for name in dict.fromkeys(notice.benchmark for notice in manifest.warnings):
        notices = [notice for notice in manifest.warnings if notice.benchmark == name]
        if absent := [notice for notice in notices if notice.kind == "skipped_language" and notice.absent]:
            sources = some(dict.fromkeys(dataset for notice in absent for dataset in notice.absent), 10)
            yield f"{place(name, absent)}: left out, with no files in {sources}."
        for message in dict.fromkeys(notice.message for notice in notices if notice not in absent):
            yield f"{place(name, [notice for notice in notices if notice.message == message])}: {message}"


def chosen_flags(manifest: Manifest) -> list[str]:
    """The choices, as they are given to `eurobench build`."""
    return [" ".join(as_flags([choice])) for choice in manifest.choices if choice[1]]


def licence_of(source: SourceEntry) -> str:
    remarks = ["unconfirmed"] if is_known(source) and "licence" in source.unconfirmed else []
    remarks += ["non-commercial"] if is_non_commercial(source) else []
    return ", ".join([source.licence if is_known(source) else "unknown", *remarks])


def unlicensed(manifest: Manifest) -> list[str]:
    return [dataset for dataset, source in manifest.sources.items() if not is_known(source)]


def restrictions(manifest: Manifest) -> list[Restriction]:
    found, restricted = [], set(manifest.non_commercial)
    for name, benchmark in manifest.benchmarks.items():
        used = {
            lang: restricted & {account.source for account in entry.accounts if account.kept}
            for lang, entry in benchmark.languages.items()
        }
        if langs := [lang for lang in used if used[lang] or used[ENGLISH]]:  # a translation inherits from English
            found.append(Restriction(name, langs, sorted(set().union(*used.values()))))
    return found
