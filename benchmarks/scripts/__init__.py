"""The scripts that a build is timed against: `python -m benchmarks.scripts.NAME MIRROR OUT`.

Each loads, filters, shuffles and writes the default benchmarks. It reads a language's first source only, and has no
fallback, pins, balance, checks, ledger, audit, tasks or report.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eurobench_dagster.config.load import load_config
from eurobench_dagster.config.models import Benchmark, Source


class Split(NamedTuple):
    benchmark: Benchmark
    name: str
    sources: dict[str, Source]  # by language, English first

    def path(self, out: Path, lang: str) -> Path:
        (folder := out / self.benchmark.name / lang).mkdir(parents=True, exist_ok=True)
        return folder / f"{self.name}.jsonl"


def splits() -> Iterator[Split]:
    config = load_config()
    for benchmark in (benchmark for benchmark in config.benchmarks.values() if benchmark.default):
        for split in benchmark.splits:
            sources = {
                lang: next((source for source in entry.sources if split in (source.splits or [split])), None)
                for lang, entry in benchmark.languages.items()
                if config.languages[lang].europe
            }
            yield Split(benchmark, split, {lang: source for lang, source in sources.items() if source})


def files(mirror: Path, source: Source, split: str) -> list[Path]:
    pattern = source.files[0].format(name=source.name, split=source.splits.get(split, split), part="*")
    return sorted((mirror / str(source.repo)).glob(pattern))
