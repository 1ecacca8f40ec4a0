"""The `compare` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eurobench_dagster.cli import flags
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.files import write_text

Results = Annotated[
    list[Path], Argument(metavar="RESULTS...", help="Folders that `lm_eval --log_samples --output_path` wrote.")
]
FlaggedIn = Annotated[
    Path | None, Option("--release", metavar="DIR", help="Also score without the items that this release flags.")
]
Page = Annotated[Path | None, Option("--html", metavar="FILE", help="Also write a self-contained page with charts.")]


def compare(results: Results, release: FlaggedIn = None, html: Page = None, as_json: flags.AsJson = False) -> None:
    """Analyse lm-eval sample logs: scores, language gaps, model differences, position bias and memorisation."""
    if html and (html.is_dir() or html.suffix in (".json", ".jsonl")):
        raise EuroBenchError(f"--html takes the name of the page to write, such as comparison.html, not {html}.")

    from eurobench_dagster.analysis.comparison import compare_logs
    from eurobench_dagster.analysis.page import render_page
    from eurobench_dagster.analysis.screen import print_notes, print_tables
    from eurobench_dagster.cli.terminal import console
    from eurobench_dagster.release.reader import Release

    comparison = compare_logs(results, Release.open(release) if release else None)
    if html:
        write_text(html, render_page(comparison))
    if as_json:
        print(comparison.to_json())
    else:
        print_tables(comparison, console())
    print_notes(comparison, console(stderr=as_json))
    if html:
        console(stderr=True).print(f"Wrote {html}")
