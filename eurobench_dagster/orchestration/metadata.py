"""What the Dagster UI shows of each asset. Data goes in as text or tables, never as Markdown."""

import json
from itertools import islice
from typing import Any

import dagster as dg

from eurobench_dagster.config.models import TEST, Source
from eurobench_dagster.pipeline.freshness import Stage
from eurobench_dagster.pipeline.store import Entry
from eurobench_dagster.release.reader import Release
from eurobench_dagster.transform.columns import LETTERS

PREVIEW_ROWS, PREVIEW_WIDTH = 3, 160


def of_source(source: Source) -> dict[str, Any]:
    facts: dict[str, Any] = {"licence": source.licence}
    if source.repo:
        facts["revision"] = source.revision or "not pinned"
        facts["page"] = dg.MetadataValue.url(f"https://huggingface.co/datasets/{source.repo}")
    return facts


def of_language(stage: Stage, entry: Entry, computed: bool) -> dict[str, Any]:
    facts, sources = entry.facts, entry.facts.get("sources", {})
    shown: dict[str, Any] = {
        "dagster/row_count": sum(facts["language"]["rows"].values()) if "language" in facts else facts.get("rows", 0),
        "work": "computed" if computed else "skipped: inputs, config and code are unchanged",
        "source": ", ".join(sources) or "none",
        "revision": ", ".join(source["revision"] or "none" for source in sources.values()) or "none",
        "inputs_digest": entry.inputs[:16],
    }
    if facts["notices"]:
        shown["warnings"] = " ".join(notice["message"] for notice in facts["notices"])
    if not shown["dagster/row_count"]:
        return shown
    if stage != Stage.RAW:
        shown["drops"] = _pairs(facts["drops"]) or "none"
    if "letters" in facts:
        shown["letters"] = _letters(facts["letters"])
    if stage == Stage.PERMUTED:
        with (entry.folder / f"{TEST}.jsonl").open("rb") as file:
            rows = [json.loads(line) for line in islice(file, PREVIEW_ROWS)]
    else:
        rows = entry.frame("rows", PREVIEW_ROWS).to_dicts()
    return shown | {"preview": _table(rows)}


def of_plan(entry: Entry) -> dict[str, Any]:
    shown = {"items": _pairs(entry.facts["items"]), "dropped_everywhere": entry.frame("ledger").height}
    for split, letters in entry.facts["letters"].items():
        shown |= {f"{split}_letters_{when}": _letters(counts) for when, counts in letters.items()}
    return shown | {"locked": _pairs(entry.facts["locked"]) or "none", "inputs_digest": entry.inputs[:16]}


def of_release(release: Release) -> dict[str, Any]:
    manifest = release.manifest
    return {
        "release_id": manifest.release_id,
        "path": dg.MetadataValue.path(str(release.root)),
        "languages": _pairs({name: len(benchmark.languages) for name, benchmark in manifest.benchmarks.items()}),
        "warnings": "\n".join(
            f"{notice.benchmark} {notice.lang or ''}: {notice.message}" for notice in manifest.warnings
        )
        or "none",
    }


def _pairs(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _letters(counts: list[int]) -> str:
    return _pairs(dict(zip(LETTERS, counts, strict=False)))


def _table(rows: list[dict[str, Any]]) -> dg.MetadataValue[Any]:
    def cells(row: dict[str, Any]) -> dict[str, Any]:
        texts = {
            "id": row["id"],
            "question": row["question"],
            "choices": " / ".join(row.get("choices", [])),
            "answer": row["answer"],
        }
        return {name: str(text)[:PREVIEW_WIDTH] for name, text in texts.items()}

    schema = dg.TableSchema([dg.TableColumn(name) for name in ("id", "question", "choices", "answer")])
    return dg.MetadataValue.table([dg.TableRecord(cells(row)) for row in rows], schema)
