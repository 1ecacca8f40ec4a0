"""Where upstream files come from: a mirror folder here, or the Hub in `hub.py`."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

from eurobench_dagster.config.models import Source
from eurobench_dagster.errors import SourceError
from eurobench_dagster.files import files_in


class Origin(Protocol):
    def listing(self, source: Source) -> Sequence[str]:
        """Every path in the source's repository."""

    def fetch(self, source: Source, paths: Sequence[str]) -> list[Path]:
        """Local copies of those paths."""

    def revision(self, source: Source) -> str | None: ...

    def state(self, source: Source) -> object:
        """A value that changes whenever the source does, but for the content of a mirror's files. Uses no network."""


class Match(NamedTuple):
    path: str
    split: str | None  # upstream's name
    part: str | None


def matching(pattern: str, name: str, listing: Sequence[str]) -> list[Match]:
    """The paths that fit one of a source's `files` patterns."""
    needle = name if "{name}" in pattern else ""
    found = (_regex(pattern, name).fullmatch(path) for path in listing if needle in path)
    return [Match(match[0], match.groupdict().get("split"), match.groupdict().get("part")) for match in found if match]


@cache
def _regex(pattern: str, name: str) -> re.Pattern[str]:
    fields = {"{name}": re.escape(name), "{split}": r"(?P<split>\w+?)", "{part}": "(?P<part>[^/]+)", "*": "[^/]*"}
    pieces = re.split(r"(\{\w+\}|\*)", pattern)
    # A field that comes a second time repeats the first.
    return re.compile(
        "".join(
            f"(?P={piece[1:-1]})"
            if piece in ("{split}", "{part}") and piece in pieces[:place]
            else fields.get(piece) or re.escape(piece)
            for place, piece in enumerate(pieces)
        )
    )


class Mirror:
    """Reads `<root>/<owner>/<name>/...`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._listings: dict[str | None, list[str]] = {}

    def listing(self, source: Source) -> list[str]:
        if not (paths := self._paths(source)):
            raise SourceError(
                f"the mirror has no folder {source.repo}, where {source.files[0].replace('{name}', source.name)} is "
                f"expected. `hf download {source.repo} --repo-type dataset --local-dir MIRROR/{source.repo}` adds it",
                "repo",
                absent=True,
            )
        return paths

    def fetch(self, source: Source, paths: Sequence[str]) -> list[Path]:
        return [self.root / str(source.repo) / path for path in paths]

    def revision(self, source: Source) -> str | None:
        return source.revision

    def state(self, source: Source) -> list[str]:
        paths = self._paths(source)
        return [match.path for pattern in source.files for match in matching(pattern, source.name, paths)]

    def _paths(self, source: Source) -> list[str]:
        if source.repo not in self._listings:
            self._listings[source.repo] = files_in(self.root / str(source.repo))
        return self._listings[source.repo]


def editable_files(source: Source, origin: Origin) -> list[Path]:
    """The source's files that someone can change here."""
    if source.file:
        return [*source.local_files.values()]
    return origin.fetch(source, origin.state(source)) if isinstance(origin, Mirror) else []
