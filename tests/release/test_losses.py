"""What a release lacks that the one before had."""

import pytest

from eurobench_dagster.config.models import Choices
from eurobench_dagster.release.losses import describe, losses
from eurobench_dagster.release.manifest import Notice
from eurobench_dagster.release.reader import Release


@pytest.fixture
def old(sample_release):
    return Release.open(sample_release).manifest


@pytest.fixture
def new(old):
    return old.model_copy(deep=True, update={"warnings": []})


def test_gains_and_items_that_leave_every_language_are_no_loss(old, new):
    for entry in new.benchmarks["mmlu"].languages.values():
        entry.rows["test"] -= 1
    assert losses(old, new) == []
    del new.benchmarks["belebele"], new.benchmarks["polymath"].languages["de"]
    assert losses(new, old) == []


def test_a_benchmark_was_not_asked_for_or_has_its_notice(old, new):
    del new.benchmarks["belebele"], new.benchmarks["polymath"]
    new.warnings.append(Notice(benchmark="belebele", kind="skipped_benchmark", message="English cannot be read."))
    belebele, polymath = describe(losses(old, new))
    assert belebele == "all of Belebele: English cannot be read."
    assert polymath.startswith("all of PolyMath: this build wasn't asked for it (--benchmark)")


def test_languages_with_one_cause_share_a_line(old, new):
    belebele = new.benchmarks["belebele"]
    belebele.languages = {"en": belebele.languages["en"]}
    belebele.offered = ["en", "de", "es", "fr"]
    new.warnings += [
        Notice(benchmark="belebele", lang="fr", kind="skipped_language", message="left out. It is damaged."),
        Notice(benchmark="belebele", lang="de", kind="size", message="A remark, and no cause."),
    ]
    assert sorted(describe(losses(old, new))) == [
        "Belebele in Bulgarian: no longer in the config.",
        "Belebele in French: left out. It is damaged.",
        "Belebele in German, Spanish: this build wasn't asked for it (--languages).",
    ]


def test_a_language_turns_partial_or_shrinks_or_loses_a_split(old, new):
    languages = new.benchmarks["mmlu"].languages
    languages["de"].partial = True
    languages["hr"].rows["test"] -= 1
    del languages["fr"].rows["dev"]
    new.choices = Choices(min_tier="human", commercial=True)
    found = losses(old, new)
    assert {(loss.kind, loss.lang, loss.part) for loss in found} == {
        ("partial", "de", ""), ("items", "hr", ""), ("split", "fr", "dev"),
    }  # fmt: skip
    assert {loss.cause for loss in found} == {"this build has --min-tier human and --commercial."}


def test_rows_of_a_source_that_were_refused_are_a_loss_but_an_erratum_beside_them_is_not(old, new):
    german = new.benchmarks["mmlu"].languages["de"]
    best = next(one for one in german.accounts if (one.source, one.split) == ("sample:openai/MMMLU", "test"))
    new.warnings.append(Notice(benchmark="mmlu", lang="de", kind="unsound_rows", message="A stretch is shifted."))
    best.kept -= 1
    assert describe(losses(old, new)) == ["rows of sample:openai/MMMLU in MMLU-mix in German: A stretch is shifted."]
    german.rows["test"] -= 1
    assert losses(old, new) == []


def test_a_fallback_that_stands_in_for_a_damaged_source_is_a_loss(project):
    made = project("mmlu", languages="de")
    old = made.run().manifest
    (made.mirror / "openai/MMMLU/test/mmlu_DE-DE.csv").write_text("<html>")
    new = made.run().manifest
    (line,) = describe(losses(old, new))
    assert line.startswith("rows of openai/MMMLU in MMLU-mix in German: ") and "mmlu_DE-DE.csv" in line
    new.warnings.clear()  # as when a person has taken the source out of the config
    assert losses(old, new) == []
