"""Where a complete copy of the config differs from the packaged one, whose later fixes it doesn't get."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from eurobench_dagster.config.folder import DEFAULT_FOLDER, ConfigFile, layers, yaml_files
from eurobench_dagster.config.yaml_files import Key

_USERS_OWN = ("settings.yaml", "errata.yaml")


class Difference(NamedTuple):
    file: str  # such as sources.yaml
    place: str  # file, line and key in the copy
    packaged: str
    found: str


def differences(folder: Path) -> list[Difference]:
    """Empty for an overlay."""
    if DEFAULT_FOLDER in layers(folder):
        return []
    found = []
    for name in yaml_files(DEFAULT_FOLDER):
        copy = ConfigFile(folder, name)
        if not (folder / name).exists() and name not in _USERS_OWN:
            found.append(Difference(name, str(folder / name), "this file", "nothing"))
        elif name not in _USERS_OWN:
            pairs = _differing(ConfigFile(DEFAULT_FOLDER, name).data(), copy.data(), [])
            found += [Difference(name, copy.place(key), _brief(theirs), _brief(ours)) for key, theirs, ours in pairs]
    return found


def _differing(theirs: Any, ours: Any, key: Key) -> Iterator[tuple[Key, Any, Any]]:
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for name in theirs | ours:
            yield from _differing(theirs.get(name), ours.get(name), [*key, name])
    elif theirs != ours:
        yield key, theirs, ours


def _brief(value: Any) -> str:
    text = "nothing" if value is None else str(value)
    return text if len(text) <= 120 else f"{text[:117]}..."
