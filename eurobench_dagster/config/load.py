"""Reads a whole config folder, and checks that its files agree with each other."""

import shutil
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, model_validator

from eurobench_dagster.config.errata import Erratum
from eurobench_dagster.config.models import (
    ENGLISH,
    Benchmark,
    BenchmarkFacts,
    Language,
    LanguageCode,
    Name,
    Settings,
    Source,
    Translation,
)
from eurobench_dagster.config.yaml_files import Key, Strict, describe, mistake, read_yaml
from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.files import digest, file_digest

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL = _PACKAGE / "assets_config"
DEFAULT_FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parent / "assets_config"


@dataclass(frozen=True)
class Config:
    folder: Path
    settings: Settings
    languages: dict[str, Language]
    benchmarks: dict[str, Benchmark]
    errata: list[Erratum]

    @property
    def training_set(self) -> Path | None:
        """The folder of an assembled training set, if the settings name one."""
        return self.settings.training_set and self.folder / self.settings.training_set.expanduser()


class _LanguageLine(Strict):
    sources: list[Any] = Field(min_length=1)
    partial: bool = False
    size: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_list(cls, line: Any) -> Any:
        return {"sources": line} if isinstance(line, list) else line


class _BenchmarkFile(BenchmarkFacts):
    labels: str | None = None
    languages: dict[LanguageCode, _LanguageLine]


def load_config(folder: Path | None = None) -> Config:
    folder = folder or DEFAULT_FOLDER
    if not folder.is_dir():
        raise EuroBenchError(f"There is no config folder {folder}. `eurobench init {folder}` writes one.")
    return _load(folder, config_digest(folder))


def config_digest(folder: Path) -> str:
    paths = [*folder.glob("*.yaml"), *folder.glob("benchmarks/*.yaml")]
    return digest({path.relative_to(folder).as_posix(): file_digest(path) for path in paths})


@lru_cache(maxsize=1)
def _load(folder: Path, _digest: str) -> Config:
    """Every step asks for the config, and gets it parsed anew only if a file has changed."""
    settings = read_yaml(folder / "settings.yaml", Settings)
    languages = read_yaml(folder / "languages.yaml", dict[LanguageCode, Language])
    sources = read_yaml(folder / "sources.yaml", dict[Name, Source])
    paths = sorted((folder / "benchmarks").glob("*.yaml"))
    if not paths:
        raise EuroBenchError(f"{folder / 'benchmarks'} holds no .yaml file. `eurobench init DIR` writes examples.")
    benchmarks = {path.stem: _benchmark(path, sources, languages) for path in paths}
    return Config(folder, settings, languages, benchmarks, _errata(folder / "errata.yaml", benchmarks))


def packaged_sources() -> dict[str, Source]:
    return read_yaml(DEFAULT_FOLDER / "sources.yaml", dict[Name, Source])


def copy_default_config(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise EuroBenchError(f"{folder} is not an empty folder, so nothing was written. Name a new one.")
    shutil.copytree(DEFAULT_FOLDER, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)


def _benchmark(path: Path, sources: dict[str, Source], languages: dict[str, Language]) -> Benchmark:
    if not (path.stem.isascii() and path.stem.isidentifier()):
        raise EuroBenchError(f"{path}: a benchmark's name has only letters, digits and `_`. Rename the file.")
    file = read_yaml(path, _BenchmarkFile)
    if ENGLISH not in file.languages:
        raise mistake(path, ["languages"], "`en` is missing, and English decides the items. Add it")
    translations = {}
    for lang in sorted(file.languages, key=lambda code: (code != ENGLISH, code)):
        line, key = file.languages[lang], ["languages", lang]
        if lang not in languages:
            raise mistake(path, key, "unknown language. Add a line for it to languages.yaml")
        used = [_source(path, [*key, index], entry, lang, sources) for index, entry in enumerate(line.sources)]
        used = [source.model_copy(update={"letters": languages[lang].letters}) for source in used]
        if len({source.dataset for source in used}) < len(used):
            raise mistake(path, key, "two sources have the same repository or file name. Remove or rename one")
        if lang == ENGLISH and (len(used) > 1 or line.partial):
            raise mistake(path, key, "English is the reference: give it one source, and no `partial`")
        translations[lang] = Translation(sources=used, partial=line.partial, size=line.size)
    labels = _source(path, ["labels"], file.labels, ENGLISH, sources) if file.labels else None
    return Benchmark(**{**dict(file), "name": path.stem, "labels": labels, "languages": translations})


def _source(path: Path, key: Key, entry: Any, lang: str, sources: dict[str, Source]) -> Source:
    """Expands `mmmlu/DE-DE`, `{use: insait, repo: ...}` or `{file: mt.xlsx, tier: human}`."""
    if isinstance(entry, str):
        use, _, name = entry.partition("/")
        entry = {"use": use, "name": name or lang}
    if not isinstance(entry, dict) or not ({"use", "file"} & set(entry)):
        raise mistake(path, key, "expected a source's name, `{use: NAME, ...}` or `{file: PATH, tier: TIER}`")
    base: dict[str, Any] = {"layout": "sheet"}
    if "use" in entry:
        if str(entry["use"]) not in sources:
            raise mistake(path, key, f"no source `{entry['use']}` in sources.yaml, which has {some(sources, 20)}")
        base = sources[entry["use"]].model_dump()
        if "repo" in entry or "file" in entry:  # the pinned commit belongs to the other repository
            base |= {"repo": None, "revision": None}
    try:
        source = Source.model_validate({**base, "name": lang, **entry, "overrides": sorted(map(str, entry))})
    except ValidationError as error:
        raise EuroBenchError(describe(path, error, under=key)) from None
    if source.file:
        file = (path.parents[1] / source.file.expanduser()).absolute()  # the same for the CLI and the UI
        return source.model_copy(update={"file": file, "dataset": f"local:{file.name}"})
    return source.model_copy(update={"dataset": source.repo})


def _errata(path: Path, benchmarks: dict[str, Benchmark]) -> list[Erratum]:
    errata = read_yaml(path, list[Erratum], empty=[]) if path.exists() else []
    for index, erratum in enumerate(errata):
        benchmark = benchmarks.get(erratum.benchmark)
        if benchmark is None:
            raise mistake(path, [index, "benchmark"], f"expected one of {some(benchmarks, 20)}")
        if erratum.split not in benchmark.splits:
            raise mistake(path, [index, "split"], f"expected one of {some(benchmark.splits)}")
        if erratum.lang and erratum.lang not in benchmark.languages:
            raise mistake(path, [index, "lang"], f"expected one of {some(benchmark.languages, 40)}")
    return errata
