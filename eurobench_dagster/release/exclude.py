"""Takes flagged items out of a staged release. It comes after the shuffle, so no other row changes by a byte."""

import hashlib
from collections import Counter
from itertools import compress

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST, Severity
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.fingerprints import locator
from eurobench_dagster.release.manifest import Letters, Notice, rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.columns import ITEM

_KEY = ["benchmark", *ITEM]


def exclude_flagged(staged: Release, lines: pl.DataFrame, severity: Severity) -> pl.DataFrame:
    """Rewrites the staged rows, updates the manifest in place, and returns the new ledger.

    An item goes if it has an open flag of this severity or worse in any language. Its flags become its `dropped` line.
    """
    is_flag = pl.col("action") == "flagged"
    flag = pl.format("{} ({}) in {}", "reason", "severity", pl.col("lang").fill_null("all languages"))
    severe = lines.filter(is_flag, pl.col("severity").cast(ledger.SEVERITY) <= severity)
    gone = severe.group_by(_KEY).agg(flags=pl.format("{}: {}", flag, "detail").sort().str.join(" | "))
    kept = pl.concat([lines.filter(~is_flag), lines.filter(is_flag).join(gone, on=_KEY, how="anti")])
    for name in sorted(gone["benchmark"].unique()):
        _take_out(staged, name, gone.filter(benchmark=name), severity)
        for lang, entry in staged.manifest.benchmarks[name].languages.items():
            entry.flagged = ledger.flagged_items(kept.filter(pl.col("lang").fill_null(ENGLISH) == lang, benchmark=name))
    dropped = ledger.lines(gone, "dropped", "exclude_flagged", pl.col("flags"), benchmark=pl.col("benchmark"))
    return ledger.join([kept, dropped])


def _take_out(staged: Release, name: str, gone: pl.DataFrame, severity: Severity) -> None:
    benchmark, warnings = staged.manifest.benchmarks[name], staged.manifest.warnings
    sizes = dict(benchmark.languages[ENGLISH].rows)
    benchmark.excluded = {split: count for split in sizes if (count := gone.filter(split=split).height)}
    if benchmark.excluded.get(TEST) == sizes[TEST]:
        raise EuroBenchError(
            f"--exclude-flagged {severity} leaves {name} no test item, so nothing was published. Build without it, "
            "and see in report.html which language is flagged throughout."
        )
    losses = ", ".join(f"{count:,} of {sizes[split]:,} {split} items" for split, count in benchmark.excluded.items())
    message = f"--exclude-flagged {severity} took {losses} out of every language."
    warnings.append(Notice(benchmark=name, kind="excluded", message=message))
    for lang, entry in list(benchmark.languages.items()):
        for split in [split for split in entry.rows if split in benchmark.excluded]:
            _rewrite(staged, name, lang, split, gone.filter(split=split)["id"])
        if TEST not in entry.rows:
            for split in entry.rows:
                _remove_file(staged, rows_path(name, lang, split))
            del benchmark.languages[lang]
            message = f"left out, as --exclude-flagged {severity} took all the test items that {entry.name} has."
            warnings.append(Notice(benchmark=name, lang=lang, kind="skipped_language", message=message))


def _rewrite(staged: Release, name: str, lang: str, split: str, ids: pl.Series) -> None:
    benchmark, path = staged.manifest.benchmarks[name], rows_path(name, lang, split)
    entry, rows = benchmark.languages[lang], staged.rows(name, lang, split)
    stays = ~rows["id"].is_in(ids.implode())
    left, lost = rows.filter(stays), Counter(rows.filter(~stays)["source_dataset"])
    for account in entry.accounts:
        if account.split == split:
            count = lost.total() if account.labels else lost[account.source]
            account.kept -= count
            account.dropped += count
            account.dropped_everywhere += count
    data = b"".join(compress((staged.root / path).read_bytes().splitlines(keepends=True), stays))
    _remove_file(staged, path)  # it may be a hard link to the last release's, which must not change
    if left.is_empty():
        del entry.rows[split], entry.locators[split]
        if lang == ENGLISH:
            benchmark.letters.pop(split, None)
        return
    (staged.root / path).write_bytes(data)
    staged.manifest.files[path] = hashlib.sha256(data).hexdigest()
    entry.rows[split], entry.locators[split] = left.height, locator(data)
    if split == TEST:
        entry.tiers = dict(sorted(Counter(left["translation_tier"]).items()))
    if lang == ENGLISH and split in benchmark.letters:
        places = range(len(benchmark.letters[split].after))
        before, after = Counter(left["answer_original"]), Counter(left["answer"])
        benchmark.letters[split] = Letters(before=[before[n] for n in places], after=[after[n] for n in places])


def _remove_file(staged: Release, path: str) -> None:
    (staged.root / path).unlink()
    del staged.manifest.files[path]
