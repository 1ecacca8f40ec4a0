"""What the Dagster UI shows of each asset. Data goes in as text or tables, never as Markdown."""

import json
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import dagster as dg

from eurobench_dagster.config.models import TEST, Source
from eurobench_dagster.pipeline.clean import CLEAN
from eurobench_dagster.pipeline.permute import PERMUTED
from eurobench_dagster.pipeline.plan import PLAN
from eurobench_dagster.pipeline.publish import Published
from eurobench_dagster.pipeline.raw import RAW
from eurobench_dagster.pipeline.work import BenchmarkWork
from eurobench_dagster.release.reader import Release
from eurobench_dagster.store.freshness import Stage
from eurobench_dagster.transform.columns import LETTERS

PREVIEW_ROWS, CELL_WIDTH, ID_WIDTH = 3, 500, 48


def of_source(source: Source) -> dict[str, Any]:
    facts: dict[str, Any] = {"licence": source.licence}
    if source.repo:
        facts["revision"] = source.revision or "not pinned"
        facts["page"] = dg.MetadataValue.url(f"https://huggingface.co/datasets/{source.repo}")
    return facts


def of_language(work: BenchmarkWork, stage: Stage[Any], lang: str, computed: bool) -> dict[str, Any]:
    read = work.current(RAW, lang).record if stage is RAW else work.current(CLEAN, lang).record
    rows, extra = read.rows, dict[str, Any]()
    if stage is not RAW and rows:
        extra["drops_in_all_splits"] = _pairs(work.current(CLEAN, lang).record.drops) or "none"
    if stage is PERMUTED and (described := (entry := work.current(PERMUTED, lang)).record.language):
        extra["dropped_in_every_language"] = sum(rows.values()) - sum(described.rows.values())
        rows = described.rows
        if letters := entry.record.letters:
            extra["test_letters"] = _pairs({LETTERS[place]: count for place, count in letters.items()})
        with (entry.folder / f"{TEST}.jsonl").open("rb") as file:
            extra["test_preview"] = table([_preview(json.loads(line)) for line in islice(file, PREVIEW_ROWS)])
    notices = " ".join(notice.message for notice in work.current(stage, lang).record.notices)
    return {
        "language": work.build.config.languages[lang].name,
        "dagster/row_count": sum(rows.values()),
        "rows_by_split": _pairs(rows) or "none",
        **({"warnings": notices} if notices else {}),
        "work": "computed" if computed else "skipped: inputs, config and code are unchanged",
        "source": ", ".join(read.sources) or "none",
        "revision": ", ".join(source.revision or "none" for source in read.sources.values()) or "none",
        **extra,
    }


def of_benchmark(work: BenchmarkWork, stage: Stage[Any]) -> dict[str, Any]:
    if stage is not PLAN:
        return {"languages": len(work.benchmark.languages)}
    plan = work.current(PLAN).record
    shown: dict[str, Any] = {"items": _pairs(plan.items) or "none", "seed": str(work.build.seed)}
    for split, letters in plan.letters.items():
        shown |= {f"{split}_letters_{when}": _pairs(dict(zip(LETTERS, row, strict=False))) for when, row in letters}
    return shown | {"locked": _pairs(plan.locked) or "none"}


def of_release(release: Release, published: Published) -> dict[str, Any]:
    manifest = release.manifest
    warnings = [
        {"benchmark": notice.benchmark, "language": manifest.names.get(notice.lang or ""), "warning": notice.message}
        for notice in manifest.warnings
    ]
    return {
        "release_id": manifest.release_id,
        "path": dg.MetadataValue.path(str(release.root)),
        "languages": _pairs({name: len(benchmark.languages) for name, benchmark in manifest.benchmarks.items()}),
        "since_the_last_release": "\n".join(published.warnings) or "nothing was lost or moved",
        "warnings": table(warnings) if warnings else "none",
    }


def table(rows: Sequence[Mapping[str, object]]) -> dg.MetadataValue[Any]:
    records = [dg.TableRecord({name: _cell(name, cell) for name, cell in row.items()}) for row in rows]
    return dg.MetadataValue.table(records, dg.TableSchema([dg.TableColumn(name) for name in rows[0]]))


def _cell(column: str, value: object) -> str:
    text = "" if value is None else str(value)
    if column == "id" and len(text) > ID_WIDTH:  # it cannot wrap, and would push the other columns off the page
        return "…" + text[1 - ID_WIDTH :]
    return text if len(text) <= CELL_WIDTH else text[:CELL_WIDTH] + "…"


def _pairs(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _preview(row: dict[str, Any]) -> dict[str, object]:
    if "choices" not in row:
        return {name: row[name] for name in ("id", "question", "answer")}
    options = "  ".join(f"{letter}) {text}" for letter, text in zip(LETTERS, row["choices"], strict=False))
    return {"id": row["id"], "question": row["question"], "options": options, "answer": LETTERS[row["answer"]]}
