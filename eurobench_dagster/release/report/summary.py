"""The report's tables and charts, as plain data for the template."""

from collections import Counter, defaultdict
from typing import NamedTuple

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.release.manifest import BenchmarkEntry, LanguageEntry, Letters, Manifest
from eurobench_dagster.transform.columns import LETTERS


class Coverage(NamedTuple):
    benchmark: str
    lang: str
    entry: LanguageEntry
    items: int
    of: int  # English's test items


class LetterShares(NamedTuple):
    letter: str
    before: int
    after: int
    before_share: float
    after_share: float


class FlagRow(NamedTuple):
    lang: str  # English stands for faults of the item itself
    entry: LanguageEntry
    by_reason: Counter[str]
    items: int  # flagged ones, in all splits
    share: float


class Change(NamedTuple):
    action: str
    reason: str
    by_lang: dict[str | None, int]  # None: all languages


def coverage(manifest: Manifest, *, partial: bool) -> dict[str, dict[str, Coverage]]:
    """The full or the partial configs, by language (English first) and benchmark."""
    grid: dict[str, dict[str, Coverage]] = defaultdict(dict)
    for name, benchmark in manifest.benchmarks.items():
        total = benchmark.languages[ENGLISH].rows[TEST]
        for lang, entry in benchmark.languages.items():
            if entry.partial == partial:
                grid[lang][name] = Coverage(name, lang, entry, entry.rows.get(TEST, 0), total)
    names = language_names(manifest)
    return {lang: grid[lang] for lang in sorted(grid, key=lambda lang: (lang != ENGLISH, names[lang], lang))}


def language_names(manifest: Manifest) -> dict[str, str]:
    names = {lang: entry.name for each in manifest.benchmarks.values() for lang, entry in each.languages.items()}
    return dict(sorted(names.items()))


def letter_shares(letters: Letters) -> list[LetterShares]:
    total = sum(letters.before)
    return [
        LetterShares(letter, before, after, before / total, after / total)
        for letter, before, after in zip(LETTERS, letters.before, letters.after, strict=False)
        if before or after
    ]


def flag_rows(benchmark: BenchmarkEntry, flags: pl.DataFrame) -> list[FlagRow]:
    """A row for each language that has flags, the most flagged first. `flags` are this benchmark's."""
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    items = defaultdict(set)
    for lang, reason, *item in flags.select("lang", "reason", "split", "id").iter_rows():
        reasons[lang][reason] += 1
        items[lang].add(tuple(item))
    rows = [
        FlagRow(lang, entry, reasons[lang], len(items[lang]), len(items[lang]) / sum(entry.rows.values()))
        for lang, entry in benchmark.languages.items()
        if lang in items
    ]
    return sorted(rows, key=lambda row: (row.lang != ENGLISH, -row.share, row.lang))


def changes(lines: pl.DataFrame) -> list[Change]:
    """How many of one benchmark's rows were dropped, pinned, repaired or replaced."""
    counts = lines.filter(pl.col("action") != "flagged").group_by("action", "reason", "lang").len()
    grouped: dict[tuple[str, str], dict[str | None, int]] = defaultdict(dict)
    for action, reason, lang, count in counts.sort("action", "reason", "lang").iter_rows():
        grouped[action, reason][lang] = count
    return [Change(action, reason, by_lang) for (action, reason), by_lang in grouped.items()]
