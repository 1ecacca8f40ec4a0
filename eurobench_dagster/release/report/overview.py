"""The report's tables and charts, as plain data for the template."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.release.disclosures import language_names, left_out
from eurobench_dagster.release.manifest import BenchmarkEntry, LanguageEntry, Letters, Manifest
from eurobench_dagster.transform.columns import LETTERS


@dataclass
class Verdict:
    """One language's test items across the benchmarks that it was asked for in."""

    lang: str
    built: dict[str, LanguageEntry] = field(default_factory=dict)  # by benchmark
    left_out: dict[str, str] = field(default_factory=dict)  # by benchmark: why
    wanted: int = 0  # English's test items in all of those

    @property
    def items(self) -> int:
        return sum(entry.rows[TEST] for entry in self.built.values())

    @property
    def high(self) -> int:
        return sum(entry.flagged.get("high", 0) for entry in self.built.values())

    @property
    def tiers(self) -> Counter[str]:
        return sum((Counter(entry.tiers) for entry in self.built.values()), Counter())

    def badness(self) -> tuple[float, ...]:
        return self.high / self.items, -self.items / self.wanted, self.tiers["machine"] / self.items


class LetterShares(NamedTuple):
    letter: str
    before: int
    after: int
    before_share: float
    after_share: float


class FlagRow(NamedTuple):
    lang: str  # English stands for faults of the item itself
    entry: LanguageEntry
    by_reason: dict[str, int]
    items: int  # flagged ones, in all splits
    share: float


def verdicts(manifest: Manifest) -> list[Verdict]:
    """The worst first: by having no rows, then by the rate of high-severity flags, by coverage, and by tier."""
    found = {lang: Verdict(lang) for lang in language_names(manifest)}
    for name, benchmark in manifest.benchmarks.items():
        absent = left_out(manifest, name)
        for lang in (*benchmark.languages, *absent):
            found[lang].wanted += benchmark.languages[ENGLISH].rows[TEST]
            if lang in absent:
                found[lang].left_out[name] = absent[lang]
            else:
                found[lang].built[name] = benchmark.languages[lang]
    asked = [verdict for verdict in found.values() if verdict.wanted]
    return sorted(asked, key=lambda verdict: verdict.badness() if verdict.built else (2,), reverse=True)


def letter_shares(letters: Letters) -> list[LetterShares]:
    total = sum(letters.before)
    return [
        LetterShares(letter, before, after, before / total, after / total)
        for letter, before, after in zip(LETTERS, letters.before, letters.after, strict=False)
        if before or after
    ]


def flag_rows(benchmark: BenchmarkEntry, flags: pl.DataFrame) -> list[FlagRow]:
    """A row for each language that has flags, the most flagged first. `flags` are this benchmark's."""
    reasons: dict[str, dict[str, int]] = defaultdict(dict)
    for lang, reason, count in flags.group_by("lang", "reason").len().iter_rows():
        reasons[lang][reason] = count
    items = dict(flags.unique(["lang", "split", "id"])["lang"].value_counts().iter_rows())
    rows = [
        FlagRow(lang, entry, reasons[lang], items[lang], items[lang] / sum(entry.rows.values()))
        for lang, entry in benchmark.languages.items()
        if lang in items
    ]
    return sorted(rows, key=lambda row: (row.lang != ENGLISH, -row.share, row.lang))
