"""What one release had and the next lacks, and why, from their manifests alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.errors import some
from eurobench_dagster.release.disclosures import chosen_flags
from eurobench_dagster.release.manifest import BenchmarkEntry, LanguageEntry, Manifest

Kind = Literal["benchmark", "config", "split", "partial", "items", "source"]

_WHAT: dict[Kind, str] = {
    "benchmark": "all of {title}",
    "config": "{title} in {languages}",
    "split": "the `{part}` split of {title} in {languages}",
    "partial": "the full set of {title} in {languages}, now partial",
    "items": "some test items of {title} in {languages}",
    "source": "rows of {part} in {title} in {languages}",
}
# Notices that say why rows are missing, as opposed to remarks on the rows that are there.
_DAMAGE = {"skipped_source", "wrong_language", "unsound_rows", "unused_rows"}
_CAUSES = _DAMAGE | {"skipped_benchmark", "skipped_language", "barred_source", "partial"}


@dataclass(frozen=True)
class Loss:
    kind: Kind
    benchmark: str
    title: str
    cause: str
    lang: str | None = None
    language: str = ""  # its name
    part: str = ""  # the split or the source


def losses(old: Manifest, new: Manifest) -> list[Loss]:
    """Items that leave every language alike, as after an erratum, are no loss: `eurobench diff` lists those."""
    return [loss for name in old.benchmarks for loss in _of_benchmark(name, old, new)]


def describe(found: Sequence[Loss]) -> list[str]:
    """A line for each loss. Languages that lost the same thing for the same cause share one."""
    groups: dict[tuple[Kind, str, str, str], list[str]] = {}
    for loss in found:
        groups.setdefault((loss.kind, loss.title, loss.part, loss.cause), []).append(loss.language)
    return [
        f"{_WHAT[kind].format(title=title, part=part, languages=some(languages, 40))}: {cause}"
        for (kind, title, part, cause), languages in groups.items()
    ]


def _of_benchmark(name: str, old: Manifest, new: Manifest) -> Iterator[Loss]:
    before, after = old.benchmarks[name], new.benchmarks.get(name)
    if after is None:
        cause = _told(new, name, None) or "this build wasn't asked for it (--benchmark), or its config lacks it."
        yield Loss("benchmark", name, before.title, cause)
        return
    for lang, had in before.languages.items():
        told, has = _told(new, name, lang), after.languages.get(lang)
        loss = partial(Loss, benchmark=name, title=before.title, lang=lang, language=had.name)
        if has is None:
            unoffered = after.offered and lang not in after.offered
            asked = "no longer in the config." if unoffered else "this build wasn't asked for it (--languages)."
            yield loss("config", cause=told or asked)
            continue
        cause = told or _chosen(old, new) or "the config or the sources have changed."
        if has.partial and not had.partial:
            yield loss("partial", cause=cause)
        elif has.partial and _lacking(after, lang) > _lacking(before, lang):
            yield loss("items", cause=cause)
        elif gone := [split for split in had.rows if split not in has.rows]:
            yield from (loss("split", cause=cause, part=split) for split in gone)
        elif any((one.benchmark, one.lang) == (name, lang) and one.kind in _DAMAGE for one in new.warnings):
            # A fallback has stood in for a damaged source, so the translation is a worse one.
            fewer = _kept(had) - _kept(has)
            left_all = max(0, had.rows.get(TEST, 0) - has.rows.get(TEST, 0))
            yield from (loss("source", cause=cause, part=one) for one, count in fewer.items() if count > left_all)


def _lacking(benchmark: BenchmarkEntry, lang: str) -> int:
    return benchmark.languages[ENGLISH].rows.get(TEST, 0) - benchmark.languages[lang].rows.get(TEST, 0)


def _kept(entry: LanguageEntry) -> Counter[str]:
    """Test rows by their source."""
    return Counter({account.source: account.kept for account in entry.accounts if account.split == TEST})


def _told(new: Manifest, name: str, lang: str | None) -> str:
    """What the build said of a language, or with None of the whole benchmark."""
    about = (lang,) if lang else (None, ENGLISH)
    notices = (one for one in new.warnings if one.benchmark == name and one.lang in about and one.kind in _CAUSES)
    return " ".join(notice.message for notice in notices)


def _chosen(old: Manifest, new: Manifest) -> str:
    """The restrictions that only the new build was given."""
    flags = [flag for flag in chosen_flags(new) if flag not in chosen_flags(old)]
    return f"this build has {' and '.join(flags)}." if flags else ""
