"""A build's options, resolved: its config, the benchmarks and languages chosen, the origin and the store."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from eurobench_dagster.config.errata import Erratum
from eurobench_dagster.config.load import Config, load_config
from eurobench_dagster.config.models import ENGLISH, Benchmark, Source, Split
from eurobench_dagster.config.yaml_files import read_yaml
from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.store import Store
from eurobench_dagster.sources.origins import Mirror, Origin

SAMPLE = Path(__file__).parents[1] / "sample"


@dataclass(frozen=True)
class Build:
    options: Options
    config: Config
    benchmarks: dict[str, Benchmark]  # the chosen ones, with only the chosen languages

    @classmethod
    def open(cls, options: Options) -> "Build":
        if options.sample and options.mirror:
            raise EuroBenchError("--sample and --mirror name two different sources. Give one of them.")
        if options.mirror and not options.mirror.is_dir():
            raise EuroBenchError(f"The mirror {options.mirror} is not a folder. Name one that holds <owner>/<name>/...")
        config = load_config(options.config)
        if unknown := [name for name in options.benchmarks if name not in config.benchmarks]:
            raise EuroBenchError(f"There is no benchmark {some(unknown)}. Choose from {some(config.benchmarks, 20)}.")
        languages = _languages(options.languages, config)
        chosen = [benchmark for name, benchmark in config.benchmarks.items() if name in (options.benchmarks or [name])]
        if options.sample:
            contents = read_yaml(SAMPLE / "contents.yaml", dict[str, list[str]])
            chosen = [
                _as_sample(benchmark, contents[benchmark.name]) for benchmark in chosen if benchmark.name in contents
            ]
        narrowed = {
            benchmark.name: benchmark.model_copy(
                update={"languages": {lang: entry for lang, entry in benchmark.languages.items() if lang in languages}}
            )
            for benchmark in chosen
        }
        named = set() if options.languages in ("all", "europe") else languages
        if absent := named - {lang for benchmark in narrowed.values() for lang in benchmark.languages}:
            where = "the sample's" if options.sample else "the chosen"
            raise EuroBenchError(
                f"None of {where} benchmarks has {some(sorted(absent))}. Change --languages or --benchmark."
            )
        return cls(options, config, narrowed)

    @property
    def seed(self) -> int:
        return self.config.settings.seed if self.options.seed is None else self.options.seed

    @property
    def origin_kind(self) -> Literal["hub", "mirror", "sample"]:
        return "sample" if self.options.sample else "mirror" if self.options.mirror else "hub"

    @cached_property
    def origin(self) -> Origin:
        if self.origin_kind != "hub":
            return Mirror(self.options.mirror or SAMPLE)
        from eurobench_dagster.sources.hub import Hub

        return Hub(self.options.workspace / "hub")

    @cached_property
    def store(self) -> Store:
        return Store(self.options.workspace / "store")

    def drops(self, benchmark: Benchmark) -> list[Erratum]:
        return [erratum for erratum in self.config.errata if erratum.benchmark == benchmark.name and erratum.drop]

    def corrections(self, benchmark: Benchmark, lang: str) -> list[Erratum]:
        """A language's text errata, and for English the overridden pins too."""
        errata = [erratum for erratum in self.config.errata if erratum.benchmark == benchmark.name and not erratum.drop]
        return [erratum for erratum in errata if (erratum.lang or ENGLISH) == lang]


def _languages(choice: str, config: Config) -> set[str]:
    if choice in ("all", "europe"):
        return {ENGLISH} | {code for code, language in config.languages.items() if choice == "all" or language.europe}
    codes = {code.strip() for code in choice.split(",")} - {""}
    if unknown := sorted(codes - config.languages.keys()):
        path = config.folder / "languages.yaml"
        raise EuroBenchError(
            f"Unknown language {some(unknown)}. Give `europe`, `all`, or codes like `de,fr` from {path}."
        )
    return codes | {ENGLISH}


def _as_sample(benchmark: Benchmark, languages: list[str]) -> Benchmark:
    """The same sources and readers, but no row claims to be upstream's, and no size is expected."""
    facts = {
        "revision": None,
        "licence": "Apache-2.0",
        "non_commercial": False,
        "credit": "Model-written for EuroBench",
    }

    def relabel(source: Source, lang: str) -> Source:
        tier = "original" if lang == ENGLISH else "machine"
        return (
            source
            if source.file
            else source.model_copy(update={**facts, "tier": tier, "dataset": f"sample:{source.repo}"})
        )

    translations = {
        lang: entry.model_copy(update={"size": None, "sources": [relabel(source, lang) for source in entry.sources]})
        for lang, entry in benchmark.languages.items()
        if lang in languages or any(source.file for source in entry.sources)
    }
    labels = benchmark.labels and relabel(benchmark.labels, ENGLISH)
    return benchmark.model_copy(
        update={
            "languages": translations,
            "labels": labels,
            "max_missing": 0.5,
            "splits": dict.fromkeys(benchmark.splits, Split()),
        }
    )
