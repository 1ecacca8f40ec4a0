"""Notes on whatever makes the figures of one benchmark and form less comparable than they look."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from eurobench_dagster.analysis.lineup import Entry, grouped
from eurobench_dagster.analysis.logs import Log
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import some


def about_runs(entries: list[Entry]) -> Iterator[str]:
    logs = [log for log, _ in entries]
    for log, samples in entries:
        if log.scored_items is not None and len(samples) != log.scored_items:
            yield (
                f"{log.path} has {len(samples):,} samples, where lm-eval scored {log.scored_items:,}. "
                "The figures are for those in the file. Copy it again if it was cut short."
            )
    limited = [log for log in logs if (log.scored_items or 0) < (log.task_items or 0)]
    for (model, size), same in grouped(limited, lambda log: (log.model, log.scored_items)).items():
        yield f"{model} ran on only {size:,} of the items (--limit) in {_languages(same)}."
    if len({len(samples) for log, samples in entries if log.kind == "full"}) > 1:
        yield (
            "the logs hold different numbers of items, so don't compare their scores. "
            "Means, gaps and differences use only shared items."
        )
    if len(releases := sorted({log.task.release_id for log in logs})) > 1:
        yield (
            f"the logs are of different releases ({some(releases)}), whose prompts may differ. "
            "Gaps and differences use only unchanged items."
        )
    known = [log for log in logs if log.settings]
    if len({(log.shots, "chat_template" in log.settings) for log in known}) > 1:
        yield f"the models were prompted differently: {some(dict.fromkeys(map(_prompting, known)))}."
    by_model = grouped(logs, lambda log: log.model)
    if len({frozenset(log.lang for log in own if log.kind == "full") for own in by_model.values()}) > 1:
        yield "the models ran on different languages, so don't compare their means. Their differences use shared ones."
    for model, own in by_model.items():
        if all(log.lang != ENGLISH for log in own):
            task = replace(own[0].task, lang=ENGLISH, setting=own[0].task.setting if own[0].task.paper else None)
            yield f"{model} has no language gaps, as it has no English log. Run {task.name} with the same settings."


def about_scores(entries: list[Entry], scores: pl.DataFrame, metric: str) -> Iterator[str]:
    """Checks each score of a whole log against lm-eval's own."""
    ours = {(model, lang): score for model, lang, score in scores.select("model", "lang", "score").iter_rows()}
    for log, samples in entries:
        score, reported = ours.get((log.model, log.lang)), log.reported.get(metric)
        whole = len(samples) == log.scored_items
        if whole and score is not None and isinstance(reported, float) and abs(score - reported) > 1e-6:
            cause = "Its release has other level weights" if metric == "weighted" else "One of the files was changed"
            yield f"{log.path} gives {metric} {score:.2%}, but lm-eval reported {reported:.2%}. {cause}."


def about_pairs(table: pl.DataFrame, languages: list[str], pair: str) -> Iterator[str]:
    """`languages` are those that both sides of the pair have."""
    if changed := table.filter(pl.col("changed") > 0).sort("lang").select("lang", "changed").rows():
        counts = some(f"{count:,} in {lang}" for lang, count in changed)
        yield f"{pair} leaves out items that differ between the releases: {counts}."
    if missing := sorted(set(languages) - set(table["lang"])):
        yield (
            f"{pair} is not given for {some(missing)}: the logs share no items, or most differ between the releases. "
            "Run both on one release, with the same --limit or none."
        )


def _languages(logs: list[Log]) -> str:
    return some(sorted(log.lang for log in logs), 8)


def _prompting(log: Log) -> str:
    return f"{log.model} {log.shots}-shot" + (" with a chat template" if "chat_template" in log.settings else "")
