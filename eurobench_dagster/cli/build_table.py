"""The table and warnings that end a build."""

from collections import Counter
from collections.abc import Iterator

from eurobench_dagster.build import Built
from eurobench_dagster.cli.terminal import console, print_table
from eurobench_dagster.config.models import TEST
from eurobench_dagster.errors import some
from eurobench_dagster.release.manifest import BenchmarkEntry, Manifest, Notice
from eurobench_dagster.transform import ledger


def print_summary(release: Built) -> None:
    manifest, screen = release.manifest, console()
    for change in release.changes:
        screen.print(change, end="\n\n", style="bold red")
    for warning in _warnings(manifest):
        screen.print(f"Warning: {warning}", style="yellow")
    dropped = Counter(ledger.dropped_items(release.ledger)["benchmark"])
    print_table(
        ["Benchmark", "Languages", "Test items", "Rows", "Top letter before", "after", "Dropped items", "High flags"],
        (row for name, benchmark in manifest.benchmarks.items() for row in _rows(name, benchmark, dropped[name])),
        numbers=range(2, 8),
    )
    outside = f" {count:,} more rows lie outside the labelled sample." if (count := manifest.outside_sample) else ""
    screen.print(f"High flags count test rows of all languages. report.html shows them, and every drop.{outside}")
    if manifest.sample:
        screen.print("This is the sample, not benchmark data.")
    if manifest.non_commercial:
        screen.print(f"Non-commercial: {', '.join(manifest.non_commercial)}.")
    screen.print(f"Release {manifest.release_id} is in {release.root}", style="bold")


def _rows(name: str, benchmark: BenchmarkEntry, dropped: int) -> Iterator[list[object]]:
    letters = benchmark.letters.get(TEST)
    shares = [f"{max(counts) / sum(counts):.1%}" for counts in (letters.before, letters.after)] if letters else ["", ""]
    for partial in (False, True):
        if languages := {lang: entry for lang, entry in benchmark.languages.items() if entry.partial == partial}:
            sizes = sorted({entry.rows[TEST] for entry in languages.values()})
            yield [
                f"{name} (partial)" if partial else name,
                " ".join(languages)
                if len(languages) <= 7
                else f"{next(iter(languages))} and {len(languages) - 1} more",
                sizes[0] if len(sizes) == 1 else f"{sizes[0]:,} to {sizes[-1]:,}",
                sum(sum(entry.rows.values()) for entry in languages.values()),
                *(["", "", ""] if partial else [*shares, dropped]),
                sum(entry.flagged.get("high", 0) for entry in languages.values()),
            ]


def _warnings(manifest: Manifest) -> Iterator[str]:
    """Languages that were left out for want of files share one line for each benchmark."""

    def place(name: str, notices: list[Notice]) -> str:
        languages = some((manifest.names[notice.lang] for notice in notices if notice.lang), 40)
        return f"{name} in {languages}" if languages else name

    for name in dict.fromkeys(notice.benchmark for notice in manifest.warnings):
        notices = [notice for notice in manifest.warnings if notice.benchmark == name]
        if absent := [notice for notice in notices if notice.kind == "skipped_language" and notice.absent]:
            sources = some(dict.fromkeys(dataset for notice in absent for dataset in notice.absent), 10)
            yield f"{place(name, absent)}: left out, with no files in {sources}."
        for message in dict.fromkeys(notice.message for notice in notices if notice not in absent):
            yield f"{place(name, [notice for notice in notices if notice.message == message])}: {message}"
