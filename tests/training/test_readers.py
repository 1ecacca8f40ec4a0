import csv
import io
import json

import pytest

from eurobench_dagster.errors import SourceError
from eurobench_dagster.training.readers import read_items
from tests.training.archives import (
    FILES,
    SCIQ_DEV,
    mcscript_file,
    mctest_story,
    multirc_file,
    race_article,
    reclor_file,
)

KEYS = "A\tB\tC\tD\r\n"
ONE_SPLIT = {
    "race": [race_article("high1.txt")],
    "sciq": [FILES["sciq"][SCIQ_DEV]],
    "multirc": [multirc_file("a")],
    "mctest": [mctest_story("mc.0"), KEYS],
    "mcscript": [mcscript_file()],
    "reclor": [reclor_file("val")],
}


def read(name, *texts, saved_as="utf-8", encoding=None):
    files = {f"file{number}": text.encode(saved_as) for number, text in enumerate(texts)}
    return read_items(name, "dev", files, encoding)


@pytest.mark.parametrize(
    ("name", "id", "passage", "question"),
    [
        ("race", "race/high1#1", "Tom rows. He is tired.", "Who?"),
        ("sciq", "sciq/dev/0", "Ice melts.", "What is 0?"),
        ("multirc", "multirc/a#0", "Bees hum. Owls don't.", "Which 0?"),
        ("mctest", "mctest/mc.0#1", '"Go," said Ann.\n\tShe went.', "At 3:00?"),
        ("mcscript", "mcscript/0#0", "I made tea & toast 0 .", "When 0 0?"),
        ("reclor", "reclor/val_0", "So. " * 29 + "So.", "Thus _?"),
    ],
)
def test_each_format_gives_its_text_and_marks_the_right_options(name, id, passage, question):
    items = read(name, *ONE_SPLIT[name])
    assert items.height == 4
    assert items.select("id", "passage", "question").row(0) == (id, passage, question)
    for choices, right in items.select("choices", "right").rows():
        assert {choices[place] for place in right} == {option for option in choices if option.startswith("right")}


@pytest.mark.parametrize("name", ONE_SPLIT)
@pytest.mark.parametrize("saved_as", ["utf-8-sig", "utf-16"])
def test_a_file_that_windows_saved_reads_the_same(name, saved_as):
    assert read(name, *ONE_SPLIT[name], saved_as=saved_as).equals(read(name, *ONE_SPLIT[name]))


def test_a_legacy_encoding_is_named_not_guessed():
    files = mctest_story("mc.0", "Zoë went."), KEYS
    with pytest.raises(SourceError, match=r"file0: it is not whole UTF-8.*`encoding`"):
        read("mctest", *files, saved_as="cp1252")
    assert read("mctest", *files, saved_as="cp1252", encoding="cp1252")["passage"][0] == "Zoë went."


def test_sciq_answers_start_in_every_place_so_that_the_shuffle_can_reach_every_letter():
    assert read("sciq", *ONE_SPLIT["sciq"])["right"].to_list() == [[0], [1], [2], [3]]


def test_multirc_counts_its_own_sentences():
    assert set(read("multirc", multirc_file("a"))["sentences"]) == {2}


def test_a_key_outside_the_options_marks_none():
    assert read("mctest", mctest_story("mc.0"), "E\tb\t\tAB\n")["right"].to_list() == [[], [1], [], []]
    assert read("reclor", reclor_file("val").replace('"label": 0', '"label": -1'))["right"][0].to_list() == []


def test_mctest_from_a_spreadsheet_loses_the_added_quotes():
    story, saved = mctest_story("mc.0"), io.StringIO()
    csv.writer(saved, delimiter="\t").writerow([*story.strip().split("\t"), "", ""])
    assert '""Go' in saved.getvalue()
    assert read("mctest", saved.getvalue() + "\t\t\n", KEYS).equals(read("mctest", story, KEYS))


@pytest.mark.parametrize(
    ("name", "texts", "message"),
    [
        ("race", [race_article("a")[:-9]], "file0 is damaged.*Invalid JSON"),
        ("race", [json.dumps(json.loads(race_article("a")) | {"answers": ["A"]})], "differ in length"),
        ("sciq", [FILES["sciq"][SCIQ_DEV].replace("support", "context")], "at 0.support: Field required"),
        ("sciq", ["[]"], "file0 holds no questions"),
        ("multirc", ["<html>Not found</html>"], "file0 is damaged"),
        ("mctest", [mctest_story("mc.0") + mctest_story("mc.1"), KEYS], "2 stories, but file1 has 1 lines"),
        ("mctest", [mctest_story("mc.1") + mctest_story("mc.0"), KEYS * 2], "out of order"),
        ("mctest", [mctest_story("mc.0", "a\ttab"), KEYS], "line 1 has 24 tab-separated cells, not 23"),
        ("mctest", ["\t".join(mctest_story("mc.0").strip().split("\t")[::-1]), KEYS], "starts with `one:`"),
        ("mctest", [mctest_story("mc.0")], "expected two files"),
        ("mcscript", [mcscript_file()[:-9]], "file0 is damaged.*line 2"),
        ("mcscript", [mcscript_file().replace("correct=", "ok=")], "no attribute 'correct' in instance 0"),
        ("mcscript", ['<!DOCTYPE data [<!ENTITY a "b">]><data>&a;</data>'], "defines XML entities"),
        ("reclor", [FILES["sciq"][SCIQ_DEV]], "at 0.id_string: Field required"),
    ],
)
def test_a_damaged_file_is_named_with_its_fault(name, texts, message):
    with pytest.raises(SourceError, match=message):
        read(name, *texts)
