"""Runs every analysis on a set of logs."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import polars as pl

from eurobench_dagster.analysis import caveats
from eurobench_dagster.analysis.flags import check_release, is_flagged
from eurobench_dagster.analysis.lineup import Entry, grouped, line_up
from eurobench_dagster.analysis.logs import find_logs
from eurobench_dagster.analysis.memorisation import memorisation
from eurobench_dagster.analysis.pairs import language_gaps, model_differences
from eurobench_dagster.analysis.positions import position_bias
from eurobench_dagster.analysis.samples import METRICS
from eurobench_dagster.analysis.scores import LEVEL_WEIGHTS, MEAN, breakdowns, measured_by, scores
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.reader import Release

FORMAT = 1
TABLES = ["runs", "scores", "breakdowns", "language_gaps", "model_differences", "positions", "memorisation"]
MAX_ALL_PAIRS = 10  # more models than this are each compared with the first only
_KINDS = ["full", MEAN, "partial", "cross"]

Row = dict[str, Any]
Named = tuple[str, pl.DataFrame]


@dataclass(frozen=True)
class Comparison:
    tables: dict[str, list[Row]]  # by the names in TABLES
    notes: list[str]

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT, "notes": self.notes, **self.tables}, indent=1, allow_nan=False)


def compare_logs(paths: Sequence[Path], release: Release | None = None) -> Comparison:
    notes: list[str] = []
    logs = find_logs(paths, notes)
    if logs and release:
        check_release(release, logs, notes)
    tables: dict[str, list[Row]] = {name: [] for name in TABLES}
    for (benchmark, form), same in sorted(grouped(logs, lambda log: (log.task.benchmark, log.form)).items()):
        entries, remarks = line_up(same, notes), list[str]()
        found = defaultdict(list)
        for name, table in _analyse(entries, release, remarks) if entries else []:
            found[name].append(table)
        for name, parts in found.items():
            rows = _in_order(pl.concat(parts, how="vertical_relaxed"), _models(entries))
            tables[name] += [{"benchmark": benchmark, "form": form} | _rounded(row) for row in rows.to_dicts()]
        notes += [f"{benchmark}, {form}: {remark}" for remark in remarks]
    if not tables["scores"]:
        raise EuroBenchError("\n".join(["There are no EuroBench samples to compare.", *notes]))
    return Comparison(tables, list(dict.fromkeys(notes)))


def _analyse(entries: list[Entry], release: Release | None, notes: list[str]) -> Iterator[Named]:
    """The tables of one benchmark and form."""
    form = entries[0][0].task.form
    samples = pl.concat(
        rows.with_columns(
            model=pl.lit(log.model, pl.Categorical),
            lang=pl.lit(log.lang, pl.Categorical),
            kind=pl.lit(log.kind, pl.Categorical),
            flagged=is_flagged(log, release),
        )
        for log, rows in entries
    ).rechunk()
    notes += caveats.about_runs(entries)
    yield "runs", _runs(entries)
    if form not in ("cloze", "maths"):  # these show the model no letters
        yield "positions", position_bias(samples)
        yield "memorisation", memorisation(samples)
    has_levels = set(samples["level"].unique()) == set(LEVEL_WEIGHTS)
    for metric in [*METRICS[form], *(["weighted"] if has_levels else [])]:
        for name, table in _by_metric(entries, measured_by(samples, metric), metric, notes):
            yield name, table.select(pl.lit(metric).alias("metric"), pl.all())


def _by_metric(entries: list[Entry], rows: pl.DataFrame, metric: str, notes: list[str]) -> Iterator[Named]:
    table = scores(rows)
    notes += caveats.about_scores(entries, table, metric)
    yield "scores", table
    if metric != "weighted":
        yield from (("breakdowns", parts) for parts in breakdowns(rows))
    else:
        notes = []  # its pairs are those of exact_match, less any that lack a level

    languages = {model: [log.lang for log, _ in entries if log.model == model] for model in _models(entries)}
    gaps = language_gaps(rows)
    yield "language_gaps", gaps
    for model, own in languages.items():
        others = [lang for lang in own if lang != ENGLISH] if ENGLISH in own else []
        notes += caveats.about_pairs(gaps.filter(model=model), others, f"{model} against English")

    first, *later = languages
    pairs = list(combinations(languages, 2))
    if len(languages) > MAX_ALL_PAIRS:
        pairs = [(first, other) for other in later]
        notes.append(f"with over {MAX_ALL_PAIRS} models, only the first, {first}, is compared with the others.")
    for model, other in pairs:
        differences = model_differences(rows, model, other)
        yield "model_differences", differences
        shared = [lang for lang in languages[model] if lang in languages[other]]
        notes += caveats.about_pairs(differences, shared, f"{model} against {other}")


def _models(entries: list[Entry]) -> list[str]:
    return list(dict.fromkeys(log.model for log, _ in entries))


def _runs(entries: list[Entry]) -> pl.DataFrame:
    rows = [
        {
            "model": log.model,
            "lang": log.lang,
            "kind": log.kind,
            "release_id": log.task.release_id,
            "shots": log.shots,
            "chat_template": "chat_template" in log.settings if log.settings else None,
            "items": len(samples),
            "task_items": log.task_items,
            "file": log.path.name,
        }
        for log, samples in entries
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def _in_order(table: pl.DataFrame, models: list[str]) -> pl.DataFrame:
    """Models as they were given. English, the other full languages, their mean, and then those that stand apart."""
    table = table.with_columns(pl.col(pl.Categorical).cast(pl.String))
    levels = {level: str(place) for place, level in enumerate(LEVEL_WEIGHTS)}
    order = {
        "metric": [pl.col("metric")],
        "model": [pl.col("model").cast(pl.Enum(models))],
        "other": [pl.col("other").cast(pl.Enum(models))],
        "lang": [pl.col("kind").cast(pl.Enum(_KINDS)), pl.col("lang") != ENGLISH, pl.col("lang")],
        "part": [pl.col("by"), pl.col("part").replace(levels)],
        "letter": [pl.col("letter")],
    }
    return table.sort(key for column, keys in order.items() if column in table for key in keys)


def _rounded(row: Row) -> Row:
    """Sums in parallel differ in their last bits, which would show as 0.7999999999999999, or as a gap of -0.0."""

    def tidy(name: str, value: float) -> float:
        return float(f"{value:.10g}") if name == "p" or name.startswith("p_") else round(value, 12) + 0.0

    return {name: tidy(name, value) if isinstance(value, float) else value for name, value in row.items()}
