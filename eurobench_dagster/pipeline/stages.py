"""What each stage computes from the current entries before it: files and facts for the store."""

from collections import Counter
from typing import Any, NamedTuple

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.errors import WITHOUT_HUB, EuroBenchError
from eurobench_dagster.pipeline.accounts import accounts_of
from eurobench_dagster.pipeline.freshness import Stage, Survey
from eurobench_dagster.pipeline.gather import Raw, read_english, read_translation
from eurobench_dagster.pipeline.store import jsonl
from eurobench_dagster.quality.audit import audit_english, audit_translation, prepare_english
from eurobench_dagster.release.fingerprints import locator
from eurobench_dagster.release.lock import read_lock
from eurobench_dagster.release.manifest import LanguageEntry, Notice, SourceEntry
from eurobench_dagster.transform import ledger
from eurobench_dagster.transform.align import subject
from eurobench_dagster.transform.columns import COLUMNS, ITEM, has_empty_option
from eurobench_dagster.transform.errata import apply_errata
from eurobench_dagster.transform.merge import OUTSIDE, choose, drop_lines, replacement_lines, restore_numbers
from eurobench_dagster.transform.pins import pin_lines, with_groups
from eurobench_dagster.transform.plan import permute, plan_permutations, unshared_lines


class Output(NamedTuple):
    content: dict[str, pl.DataFrame | bytes]
    facts: dict[str, Any]


def raw(survey: Survey, lang: str) -> Output:
    """A language that is left out has no rows, here and in every later stage."""
    build, benchmark = survey.build, survey.benchmark
    if lang != ENGLISH:
        english = survey.shared(Stage.RAW, "rows")
        result = read_translation(build, benchmark, lang, english) if english.height else Raw(english)
    elif isinstance(found := read_english(build, benchmark), Raw):
        result = found
    elif build.options.allow_partial:
        message = "left out, as English cannot be read. " + " ".join(problem.summary for problem in found)
        notice = Notice(benchmark=benchmark.name, kind="skipped_benchmark", message=message)
        result = Raw(pl.DataFrame(), notices=[notice], problems=found)
    else:
        raise EuroBenchError(" ".join([*map(str, found), *([WITHOUT_HUB] if build.origin_kind == "hub" else [])]))
    read = set(result.rows["source_dataset"].unique()) if result.rows.height else set()
    sources = [source for source in benchmark.languages[lang].sources if source.dataset in read]
    sources += [benchmark.labels] if benchmark.labels and result.labels_read else []
    facts = {
        "rows": result.rows.height,
        "partial": result.partial,
        "labels_read": result.labels_read,
        "refused": build.origin_kind == "hub" and any(problem.setting == "repo" for problem in result.problems),
        "notices": [notice.model_dump() for notice in result.notices],
        "sources": {
            source.dataset: SourceEntry(
                **source.model_dump(include={"licence", "non_commercial", "credit", "unconfirmed"}),
                revision=None if source.file else build.origin.revision(source),
            ).model_dump()
            for source in sources
        },
    }
    return Output({"rows": result.rows, "ledger": result.lines}, facts)


def clean(survey: Survey, lang: str) -> Output:
    benchmark, entry = survey.benchmark, survey.current(Stage.RAW, lang)
    if not entry.facts["rows"]:
        return Output({"coverage": pl.DataFrame()}, entry.facts)
    sources = benchmark.languages[lang].sources
    read = choose(entry.frame("rows"))
    first_choice = {
        split: source.dataset for source in reversed(sources) for split in source.splits or benchmark.splits
    }
    lines = [drop_lines(read), replacement_lines(read, first_choice)]
    rows = read.filter(pl.col("fault").is_null()).drop("fault", "rank")
    if lang != ENGLISH:
        rows, repairs = restore_numbers(rows.sort(ITEM), survey.shared(Stage.RAW, "rows"))
        lines.append(repairs)
    errata = survey.build.corrections(benchmark, lang)
    rows, corrections = apply_errata(rows, [erratum for erratum in errata if erratum.pins is None])
    own = ledger.join([*lines, corrections]).with_columns(lang=pl.lit(lang))
    for_all = [entry.frame("ledger")]
    if lang == ENGLISH:
        rows, overridden = apply_errata(with_groups(rows), [erratum for erratum in errata if erratum.pins is not None])
        for_all += [overridden, pin_lines(rows.join(overridden, on=ITEM, how="anti"))]
    counts = read.group_by("source_dataset", "split").agg(
        read=pl.len(), outside_sample=(pl.col("fault") == OUTSIDE).sum(), listed=(pl.col("fault") != OUTSIDE).sum()
    )
    coverage = rows.select(
        *ITEM, lang=pl.lit(lang), partial=entry.facts["partial"], empty=(pl.col("split") != TEST) & has_empty_option()
    )
    facts = {
        **entry.facts,
        "rows": rows.height,
        "drops": dict(read["fault"].drop_nulls().value_counts().sort("fault").iter_rows()),
        "counts": counts.sort("source_dataset", "split").to_dicts(),
        "variants": {source.dataset: source.name for source in sources},
    }
    return Output({"rows": rows, "coverage": coverage, "ledger": ledger.join([own, *for_all])}, facts)


def plan(survey: Survey, _: str) -> Output:
    build, benchmark = survey.build, survey.benchmark
    entries = [survey.current(Stage.CLEAN, lang) for lang in benchmark.languages]
    if not entries[0].facts["rows"]:
        return Output({"items": pl.DataFrame(), "ledger": ledger.join([])}, {"items": {}, "locked": {}, "letters": {}})
    items = entries[0].frame("rows").filter(~pl.col("withdrawn"))
    lines = unshared_lines(items, pl.concat(entry.frame("coverage") for entry in entries if entry.facts["rows"]))
    items = items.join(lines, on=ITEM, how="anti", maintain_order="left")
    if items.filter(split=TEST).is_empty():
        raise EuroBenchError(
            "no test item is left that all languages share. Build fewer --languages, or drop fewer items."
        )
    planned, locked, letters = items.select(ITEM), {}, {}
    if benchmark.shape != "maths":
        items = items.with_columns(subject=subject() if benchmark.shape == "subjects" else None)
        planned = plan_permutations(items, build.seed, read_lock(build.config.folder).filter(benchmark=benchmark.name))
        locked = dict(sorted(Counter(planned.filter("locked")["split"]).items()))
        planned = planned.drop("locked")
        letters = {
            split: {"before": letter_counts(rows, "answer_original"), "after": letter_counts(rows, "answer")}
            for (split,), rows in permute(items, planned).partition_by("split", as_dict=True).items()
        }
    return Output(
        {"items": planned, "ledger": lines}, {"items": Counter(planned["split"]), "locked": locked, "letters": letters}
    )


def letter_counts(rows: pl.DataFrame, column: str) -> list[int]:
    options = rows.select(pl.col("choices").list.len().max()).item()
    counts = dict(rows[column].value_counts().iter_rows())
    return [counts.get(place, 0) for place in range(options)]


def published(survey: Survey, lang: str) -> pl.DataFrame:
    """A language's rows as they are released, with `split`."""
    benchmark = survey.benchmark
    rows = permute(survey.current(Stage.CLEAN, lang).frame("rows"), survey.shared(Stage.PLAN, "items"))
    category = {name: category for category, names in benchmark.categories.items() for name in names}
    derived = {
        "lang": pl.lit(lang),
        "level": subject(),
        "subject": subject(),
        "subject_category": subject().replace(category),
        "idx": pl.col("id").str.extract(r"(\d+)$").cast(pl.Int64),
    }
    return rows.select("split", *(derived.get(name, pl.col(name)).alias(name) for name in COLUMNS[benchmark.shape]))


def permuted(survey: Survey, lang: str) -> Output:
    benchmark, entry = survey.benchmark, survey.current(Stage.CLEAN, lang)
    if not entry.facts["rows"]:
        return Output({}, {"notices": entry.facts["notices"]})
    rows, language, lines = published(survey, lang), survey.build.config.languages[lang], entry.frame("ledger")
    if lang == ENGLISH:
        english = prepare_english(rows)
        flags = audit_english(english)  # a fault of the item itself holds for all languages
    else:
        english = survey.shared(Stage.PERMUTED, "reference")
        flags = audit_translation(rows, english, language).with_columns(lang=pl.lit(lang))
    splits = {split: part for split in benchmark.splits if (part := rows.filter(split=split)).height}
    files = {split: jsonl(part.drop("split")) for split, part in splits.items()}
    used = set(rows["source_dataset"].unique())
    described = LanguageEntry(
        name=language.name,
        partial=entry.facts["partial"],
        rows={split: part.height for split, part in splits.items()},
        tiers=dict(rows.filter(split=TEST)["translation_tier"].value_counts().sort("translation_tier").iter_rows()),
        variants={dataset: name for dataset, name in entry.facts["variants"].items() if dataset in used},
        accounts=accounts_of(benchmark, entry.facts, entry.frame("rows"), rows, lines),
        locators={split: locator(data) for split, data in files.items()},
    )
    content: dict[str, pl.DataFrame | bytes] = {f"{split}.jsonl": data for split, data in files.items()}
    content["ledger"] = ledger.join([lines, flags])
    if lang == ENGLISH:
        content["reference"] = english
    facts = {key: entry.facts[key] for key in ("notices", "sources")} | {"language": described.model_dump()}
    everywhere = entry.facts["rows"] - rows.height
    facts["drops"] = entry.facts["drops"] | ({"dropped_everywhere": everywhere} if everywhere else {})
    if benchmark.shape != "maths" and TEST in splits:
        facts["letters"] = letter_counts(splits[TEST], "answer")
    return Output(content, facts)
