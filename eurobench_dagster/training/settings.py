"""What `training.yaml` says about the archives."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, get_args

from pydantic import Field, HttpUrl, PositiveInt, field_validator

from eurobench_dagster.config.folder import ConfigFile
from eurobench_dagster.config.yaml_files import Strict

SourceName = Literal["race", "sciq", "multirc", "mctest", "mcscript", "reclor"]
SplitName = Literal["train", "dev"]
SOURCES: tuple[SourceName, ...] = get_args(SourceName)
SPLITS: tuple[SplitName, ...] = get_args(SplitName)
SETTINGS_FILE = "training.yaml"


def leaves_folder(path: str) -> bool:
    parts = PurePosixPath(path.replace("\\", "/"))
    return parts.is_absolute() or ".." in parts.parts or path[1:3] in (":/", ":\\")


class TrainingSource(Strict):
    title: str = Field(min_length=1)  # what rows give as `source_dataset`
    url: HttpUrl
    files: dict[SplitName, Annotated[list[str], Field(min_length=1)]] = Field(min_length=1)
    sizes: dict[SplitName, int] = {}
    encoding: str | None = None
    drop_blanks: bool = False
    max_sentences: PositiveInt | None = None
    licence: str = "unknown"
    credit: str = ""

    @field_validator("files")
    @classmethod
    def _inside(cls, files: dict[str, list[str]]) -> dict[str, list[str]]:
        if any(
            leaves_folder(path) or "**" in path or not path.strip("./") for paths in files.values() for path in paths
        ):
            raise ValueError("give paths inside the archive, with no `..` or `**`")
        return files

    @property
    def patterns(self) -> list[str]:
        return [pattern for patterns in self.files.values() for pattern in patterns]

    @property
    def archive(self) -> str:
        return PurePosixPath(self.url.path or "").name or "archive"


class TrainingSettings(Strict):
    max_mib: PositiveInt
    sources: dict[SourceName, TrainingSource] = Field(min_length=1)


def load_training_settings(folder: Path) -> TrainingSettings:
    file = ConfigFile(folder, SETTINGS_FILE)
    settings = file.read(TrainingSettings)
    if len({source.title for source in settings.sources.values()}) < len(settings.sources):
        raise file.mistake(["sources"], "two sources have the same title. Rename one")
    return settings
