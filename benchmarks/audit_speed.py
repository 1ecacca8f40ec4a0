"""Times the audit and the report at the size of a full European build, by repeating a release's translations.

python benchmarks/audit_speed.py RELEASE [PAGE_TO_WRITE]
"""

import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import polars as pl

from eurobench_dagster.config.load import load_config
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.quality.audit import audit_english, audit_translation, prepare_english
from eurobench_dagster.release.manifest import LEDGER, rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report.page import render_report
from eurobench_dagster.transform import ledger

TRANSLATIONS = {"mmlu": 23, "belebele": 32, "arc_easy": 20, "arc_challenge": 20, "okapi_arc": 19, "polymath": 6}


def read(release: Release, name: str, lang: str) -> pl.DataFrame:
    splits = release.manifest.benchmarks[name].languages[lang].rows
    return pl.concat(
        (release.rows(name, lang, split).with_columns(split=pl.lit(split)) for split in splits), rechunk=True
    )


def main(release: Release, folder: Path) -> None:
    languages, manifest = load_config().languages, release.manifest.model_copy(deep=True)
    lines, seconds, total = [], 0.0, 0
    for name, benchmark in manifest.benchmarks.items():
        source = name if len(benchmark.languages) > 1 else "arc_challenge"  # ARC Easy has no real translation here
        entries = release.manifest.benchmarks[source].languages
        size, english = sum(benchmark.languages[ENGLISH].rows.values()), read(release, source, ENGLISH)
        real = {lang: read(release, source, lang) for lang in entries if entries[lang].rows["test"] > 100}
        start = time.process_time()
        english = prepare_english(english)
        audit_english(english)
        seconds += time.process_time() - start
        codes = [code for code in languages if code != ENGLISH][: TRANSLATIONS[name]]
        copies = {ENGLISH: ENGLISH} | dict(zip(codes, cycle(list(real)[1:])))
        benchmark.languages = {code: entries[lang] for code, lang in copies.items()}
        for code, lang in copies.items():
            total, rows = total + size, real[lang]
            if code != ENGLISH:
                start = time.process_time()
                flags = audit_translation(rows, english, languages[lang])
                seconds += (time.process_time() - start) * size / rows.height  # a partial language counts as a full one
                lines.append(flags.with_columns(benchmark=pl.lit(name), lang=pl.lit(code)))
            rows = pl.concat([rows] * -(-size // rows.height)).head(size)
            for (split,), part in rows.partition_by("split", as_dict=True, include_key=False).items():
                (folder / name / code).mkdir(parents=True, exist_ok=True)
                part.write_ndjson(folder / rows_path(name, code, split))
    ledger.join(lines).write_ndjson(folder / LEDGER)
    print(f"Audit: {seconds:.1f} s of CPU for {total:,} rows")
    start = time.process_time()
    html = render_report(Release(folder, manifest))
    seconds, flags_found = time.process_time() - start, sum(part.height for part in lines)
    print(f"Report: {seconds:.2f} s of CPU and {len(html.encode()) / 1e6:.1f} MB for {flags_found:,} flags")
    if len(sys.argv) > 2:
        Path(sys.argv[2]).write_text(html, "utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Release.open(Path(sys.argv[1])), Path(temporary))
