"""Arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Out = Annotated[Path, Option(metavar="DIR", help="Where to keep the release, the store and the run history.")]
ConfigFolder = Annotated[Path | None, Option("--config", metavar="DIR", help="A config folder from `eurobench init`.")]
MirrorFolder = Annotated[
    Path | None, Option("--mirror", metavar="DIR", help="Read sources from DIR/<owner>/<name>/...")
]
Sample = Annotated[bool, Option("--sample", help="Read the small built-in sample instead of the sources.")]
Seed = Annotated[int | None, Option(metavar="N", help="The shuffle seed, instead of the config's.")]
Benchmarks = Annotated[list[str] | None, Option("--benchmark", metavar="NAME", help="Only this benchmark; repeatable.")]
Languages = Annotated[
    str, Option(metavar="WHICH", help="`europe`, `all`, or codes such as `de,fr`. English is always in.")
]
AllowPartial = Annotated[
    bool,
    Option("--allow-partial", help="Skip absent or unreadable sources, and publish incomplete languages as partial."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
ReleaseFolder = Annotated[Path, Argument(metavar="RELEASE", help="A release folder, such as build/release.")]
