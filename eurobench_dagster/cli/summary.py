"""The table and warnings that end a build."""

from collections.abc import Iterator

from eurobench_dagster.cli.terminal import console, print_table
from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.errors import some
from eurobench_dagster.release.manifest import BenchmarkEntry, Manifest
from eurobench_dagster.release.reader import Release


def print_summary(release: Release) -> None:
    manifest, screen = release.manifest, console()
    for warning in _warnings(manifest):
        screen.print(f"Warning: {warning}", style="yellow")
    print_table(
        ["Benchmark", "Languages", "Test items", "Rows", "Top letter before", "after", "Dropped"],
        (row for name, benchmark in manifest.benchmarks.items() for row in _rows(name, benchmark)),
        numbers=range(2, 7),
    )
    if outside := manifest.outside_sample:
        screen.print(f"Dropped rows are in ledger.jsonl. {outside:,} more lie outside the MMLU-Redux sample.")
    if manifest.sample:
        screen.print("This is the sample, not benchmark data.")
    if manifest.non_commercial:
        screen.print(f"Non-commercial: {', '.join(manifest.non_commercial)}.")
    screen.print(f"Release {manifest.release_id} is in {release.root}", style="bold")


def _rows(name: str, benchmark: BenchmarkEntry) -> Iterator[list[object]]:
    letters = benchmark.letters.get(TEST)
    shares = [f"{max(counts) / sum(counts):.1%}" for counts in (letters.before, letters.after)] if letters else ["", ""]
    for partial in (False, True):
        if languages := {lang: entry for lang, entry in benchmark.languages.items() if entry.partial == partial}:
            sizes = sorted({entry.rows[TEST] for entry in languages.values()})
            yield [
                f"{name} (partial)" if partial else name,
                " ".join(languages)
                if len(languages) <= 7
                else f"{ENGLISH} and {len(languages) - 1} more"
                if not partial
                else len(languages),
                sizes[0] if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}",
                sum(sum(entry.rows.values()) for entry in languages.values()),
                *(["", ""] if partial else shares),
                sum(
                    account.dropped - account.outside_sample
                    for entry in languages.values()
                    for account in entry.accounts
                ),
            ]


def _warnings(manifest: Manifest) -> Iterator[str]:
    """Languages that were left out share one line for each benchmark."""
    for name in dict.fromkeys(notice.benchmark for notice in manifest.warnings):
        notices = [notice for notice in manifest.warnings if notice.benchmark == name]
        absent = [notice for notice in notices if notice.kind == "skipped_language" and notice.absent]
        if absent:
            sources = some(dict.fromkeys(dataset for notice in absent for dataset in notice.absent), 10)
            yield f"{name} {' '.join(str(notice.lang) for notice in absent)}: left out, with no files in {sources}."
        for notice in notices:
            if notice not in absent:
                yield f"{' '.join(filter(None, [name, notice.lang]))}: {notice.message}"
