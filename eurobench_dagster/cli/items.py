"""Commands on the items of a release: show and export."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eurobench_dagster.cli import flags

SomeLanguages = Annotated[
    str, Option(metavar="CODES", help="`all`, `europe`, or codes such as `de,fr`. English is always in.")
]


def language_codes(choice: str, present: set[str]) -> list[str]:
    """What --languages names; nothing stands for all."""
    if choice == "europe":
        from eurobench_dagster.config.load import load_config

        return [code for code, language in load_config().languages.items() if language.europe and code in present]
    return [] if choice == "all" else choice.replace(",", " ").split()


def show(
    folder: flags.ReleaseFolder,
    id: Annotated[str, Argument(metavar="ID", help="The item's id, such as anatomy/12.")],
    languages: SomeLanguages = "all",
    benchmark: flags.Benchmarks = None,
    as_json: flags.AsJson = False,
) -> None:
    """Print an item in English and other languages, with its ledger lines, also if it was dropped."""
    from eurobench_dagster.cli.item_text import print_item
    from eurobench_dagster.release.reader import Release
    from eurobench_dagster.release.show import find

    release = Release.open(folder)
    present = {lang for entry in release.manifest.benchmarks.values() for lang in entry.languages}
    found = find(release, id, language_codes(languages, present), benchmark or ())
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
