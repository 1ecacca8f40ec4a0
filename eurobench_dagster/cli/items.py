"""Commands on the items of a release: show and export."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from eurobench_dagster.cli import flags


def show(
    folder: flags.ReleaseFolder,
    id: Annotated[str, Argument(metavar="ID", help="The item's id, such as anatomy/12.")],
    languages: flags.Languages = "all",
    benchmark: flags.Benchmarks = None,
    as_json: flags.AsJson = False,
) -> None:
    """Print an item in English and other languages, with its ledger lines, also if it was dropped."""
    from eurobench_dagster.cli.item_text import print_item
    from eurobench_dagster.release.reader import Release
    from eurobench_dagster.release.show import find

    release = Release.open(folder)
    found = find(release, id, languages, benchmark or ())
    if as_json:
        print(found.model_dump_json(indent=1))
    else:
        for item in found.items:
            print_item(item, release.manifest.benchmarks[item.benchmark])


def export(
    folder: flags.ReleaseFolder,
    file: Annotated[Path, Argument(metavar="FILE", help="The file to write: NAME.jsonl or NAME.jsonl.gz.")],
) -> None:
    """Write every distinct question and passage as JSON lines, for decontaminating training data."""
    from eurobench_dagster.release import export as texts
    from eurobench_dagster.release.reader import Release

    release = Release.open(folder)
    print(f"Wrote {texts.export(release, file):,} texts of release {release.manifest.release_id} to {file}.")
