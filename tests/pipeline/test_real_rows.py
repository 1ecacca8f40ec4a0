"""The build from real upstream rows, read in place."""

import json
from collections import Counter

import polars as pl
import pytest

from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import verify
from eurobench_dagster.transform.plan import permute, plan_permutations, unpermuted

OKAPI = "ca da de en es eu fr hr hu it nl pt ro ru sk sr sv uk"
ROWS = {
    "mmlu": {"en": {"test": 5315, "dev": 285}, "es pl ru": {"test": 1710}, "fr": {"test": 2513}, "hr ga": {"test": 7}},
    "belebele": {"en de es fr it": {"test": 900}},
    "arc_easy": {"en": {"test": 2376, "validation": 570}},
    "arc_challenge": {"en de": {"test": 1172, "validation": 298}},
    "okapi_arc": {OKAPI: {"test": 1120, "validation": 283, "train": 1076}},
    "polymath": {"en de es fr it pt ru": {"test": 500}},
}


@pytest.fixture(scope="module")
def release(real_release):
    return Release.open(real_release)


def item(release, benchmark, id, lang="en"):
    return release.rows(benchmark, lang, "test").filter(id=id).row(0, named=True)


def spread(rows):
    counts = Counter(rows.filter(pl.col("choices").list.len() == 4)["answer"])
    return max(counts.values()) - min(counts[place] for place in range(4))


def test_row_counts(release):
    found = {
        name: {lang: entry.rows for lang, entry in benchmark.languages.items()}
        for name, benchmark in release.manifest.benchmarks.items()
    }
    assert found == {
        name: {lang: rows for langs, rows in groups.items() for lang in langs.split()} for name, groups in ROWS.items()
    }
    partial = [
        (name, lang)
        for name, benchmark in release.manifest.benchmarks.items()
        for lang, entry in benchmark.languages.items()
        if entry.partial
    ]
    assert partial == [("mmlu", lang) for lang in ("es", "fr", "ga", "hr", "pl", "ru")]
    assert release.rows("mmlu", "fr", "test").filter(source_dataset="openai/MMMLU").height == 1172
    assert verify(release) == []


def test_the_redux_filter(release):
    assert release.manifest.benchmarks["mmlu"].letters["test"].before == [1197, 1290, 1362, 1466]
    reasons = Counter(release.ledger.filter(source="edinburgh-dawg/mmlu-redux-2.0")["reason"])
    assert (reasons["redux_no_match"], reasons["redux_repeat"], reasons.total()) == (2, 13, 385)


def test_every_translated_right_answer_is_the_sources(release, real_hub):
    """Read with nothing of ours, so that a fault in a reader cannot hide itself."""
    for lang in set(OKAPI.split()) - {"en"}:
        source = map(json.loads, (real_hub / f"alexandrainst/m_arc/data/{lang}/test.jsonl").read_bytes().splitlines())
        right = {row["id"].split("/")[-1]: (row.get(f"option_{row['answer'].lower()}") or "").strip() for row in source}
        for row in release.rows("okapi_arc", lang, "test").iter_rows(named=True):
            assert row["choices"][row["answer"]] == right[row["id"]]
    source = map(json.loads, (real_hub / "facebook/belebele/data/deu_Latn.jsonl").read_bytes().splitlines())
    right = {
        f"{row['link']}#{row['question_number']}": row[f"mc_answer{row['correct_answer_num']}"].strip()
        for row in source
    }
    assert {
        row["id"]: row["choices"][row["answer"]] for row in release.rows("belebele", "de", "test").to_dicts()
    } == right


def test_every_split_is_balanced(release):
    for name, benchmark in release.manifest.benchmarks.items():
        for split in benchmark.letters:
            assert spread(release.rows(name, "en", split)) <= 1, (name, split)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, -7, 2**63])
def test_mmlu_targets_hold_for_any_seed(release, seed):
    groups = pl.col("id").replace_strict(release.pins("mmlu", "test"), default="ABCD")
    items = release.rows("mmlu", "en", "test").select(
        "id", "subject", split=pl.lit("test"), choices=unpermuted(), answer="answer_original", groups=groups
    )
    rows = permute(items, plan_permutations(items, seed))
    assert spread(rows) <= 1 and max(map(spread, rows.partition_by("subject"))) <= 4


def test_known_pins(release):
    for id in ("astronomy/101", "computer_security/13", "security_studies/20"):
        assert not item(release, "mmlu", id)["shuffled"]
    assert item(release, "mmlu", "electrical_engineering/125")["perm"] == [1, 0, 2, 3]
    pins = release.pins("mmlu", "test")
    assert pins["conceptual_physics/227"] == "AB|C|D" and "human_aging/32" not in pins
    assert release.pins("belebele", "test") == {}


def test_known_source_traps(release):
    none = item(release, "mmlu", "college_physics/60")
    assert none["choices"][none["answer"]] == "None"
    arc = pl.concat(
        release.rows(name, "en", split) for name in ("arc_easy", "arc_challenge") for split in ("test", "validation")
    )
    assert arc.filter(id="NYSEDREGENTS_2008_8_34")["answer_original"].item() == 1
    assert arc.filter(id="TIMSS_2003_8_pg29").select(pl.col("perm").list.len(), "answer_original").row(0) == (5, 4)
    assert "5" in item(release, "mmlu", "astronomy/67", "fr")["choices"]
    assert release.ledger.filter(lang="fr", id="astronomy/67", action="repaired").height == 1
    assert release.ledger.filter(benchmark="arc_challenge", action="dropped").select("id", "reason").rows() == [
        ("NYSEDREGENTS_2014_4_19", "empty_option")
    ]


def test_the_card_says_that_okapi_is_non_commercial(release):
    assert "Okapi ARC is non-commercial" in (release.root / "README.md").read_text()
