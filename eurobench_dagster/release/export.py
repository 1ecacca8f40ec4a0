"""A release's text as JSON lines, for keeping it out of training data."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.files import replacing
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import check_files, demand_sound
from eurobench_dagster.transform.plan import unpermuted

_OTHER_FORMATS = {".bz2", ".csv", ".parquet", ".xz", ".zip", ".zst"}  # readers go by the name, and would fail


def export(release: Release, file: Path) -> int:
    """Writes each distinct text once, and returns how many there are."""
    target = file.resolve()
    if (target.exists() and not target.is_file()) or file.suffix.lower() in _OTHER_FORMATS:
        raise EuroBenchError(f"Cannot write JSON lines to {file}. Name a file such as texts.jsonl or texts.jsonl.gz.")
    if target.is_relative_to(release.root.resolve()):
        raise EuroBenchError(f"{file} is inside the release, which must not change. Name a file outside it.")
    demand_sound(release, check_files)
    texts = pl.concat(_texts(release)).filter(pl.col("text") != "").unique("text", keep="first", maintain_order=True)
    with replacing(target) as temporary, (gzip.open if file.suffix == ".gz" else open)(temporary, "wb") as lines:
        for part in texts.iter_slices():
            lines.write(part.write_ndjson().encode())
    return len(texts)


def _texts(release: Release) -> Iterator[pl.DataFrame]:
    """Options are in the source's order, as that is how they stand on the web."""
    for name, benchmark in release.manifest.benchmarks.items():
        for lang, entry in benchmark.languages.items():
            for split in entry.rows:
                rows, id = release.rows(name, lang, split), pl.lit(f"{name}/{lang}/{split}/") + pl.col("id")
                parts = pl.concat_list("question", *([unpermuted()] if "choices" in rows else []))
                yield rows.select(id=id, text=parts.list.join("\n").str.strip_chars())
                if "passage" in rows:
                    yield rows.select(id=id + "/passage", text="passage")
