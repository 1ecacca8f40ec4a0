import json
import shutil

import polars as pl
import pytest

from eurobench_dagster.config.load import load_config
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.harness.tasks import render_tasks
from eurobench_dagster.release.exclude import exclude_flagged
from eurobench_dagster.release.manifest import LEDGER
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import verify
from eurobench_dagster.transform import ledger
from tests.support import reseal, snapshot


def excluding(root, severity, *flags):
    """The release at `root` after the exclusion, with these flags on MMLU items added: (lang, split, ids)."""
    release = Release.open(root)
    lines = [
        ledger.lines(
            pl.DataFrame({"split": split, "id": ids}),
            "flagged",
            "run_on",
            "A: odd",
            benchmark="mmlu",
            lang=lang,
            severity="high",
        )
        for lang, split, ids in flags
    ]
    kept = exclude_flagged(release, ledger.join([release.ledger, *lines]), severity)
    (root / LEDGER).write_text(kept.write_ndjson(), "utf-8")
    (root / "manifest.json").write_text(release.manifest.model_dump_json())
    return reseal(root)


def assert_only_items_are_gone(before, release):
    gone = set(release.ledger.filter(reason="exclude_flagged").select("benchmark", "split", "id").rows())
    for path, data in before.items():
        if path.endswith(".jsonl") and path.count("/") == 2 and not path.startswith("tasks/"):
            name, _, split = path.removesuffix(".jsonl").split("/")
            kept = [line for line in data.splitlines(True) if (name, split, json.loads(line)["id"]) not in gone]
            assert (release.root / path).read_bytes() == b"".join(kept)
    assert [finding for finding in verify(release) if finding.blocking] == []


@pytest.mark.parametrize("severity, lost", [("high", ["Sample_E2"]), ("medium", ["Sample_E2", "Sample_E4"])])
def test_items_with_such_a_flag_or_a_worse_one_leave_every_language(release_copy, severity, lost):
    before = snapshot(release_copy)
    release = excluding(release_copy, severity, (None, "test", ["anatomy/0"]))
    assert release.ledger.filter(reason="exclude_flagged", benchmark="arc_easy")["id"].to_list() == lost
    assert_only_items_are_gone(before, release)
    easy = release.manifest.benchmarks["arc_easy"]
    assert easy.excluded == {"test": len(lost)} and easy.languages["es"].flagged == {}
    assert sum(easy.letters["test"].after) == sum(easy.languages["de"].tiers.values()) == 4 - len(lost)


def test_a_file_that_the_last_release_shares_is_not_touched(release_copy, tmp_path):
    path = release_copy / "arc_easy/de/test.jsonl"
    (tmp_path / "last").hardlink_to(path)
    before = path.read_bytes()
    excluding(release_copy, "high")
    assert (tmp_path / "last").read_bytes() == before != path.read_bytes()


def test_a_split_or_a_partial_language_that_loses_everything_goes(release_copy):
    release = Release.open(release_copy)
    croatian, dev = (release.rows("mmlu", *file)["id"] for file in [("hr", "test"), ("en", "dev")])
    release = excluding(release_copy, "high", ("hr", "test", croatian), ("de", "dev", dev))
    mmlu = release.manifest.benchmarks["mmlu"]
    assert "hr" not in mmlu.languages and list(mmlu.languages["en"].rows) == list(mmlu.letters) == ["test"]
    assert "Croatian" in release.manifest.warnings[-1].message
    assert [finding for finding in verify(release) if finding.check != "balance" or finding.blocking] == []
    assert "tasks/eurobench_mmlu_de.yaml" in render_tasks(release, load_config())


def test_losing_every_test_item_is_an_error(release_copy):
    everything = Release.open(release_copy).rows("mmlu", "en", "test")["id"]
    with pytest.raises(EuroBenchError, match="leaves mmlu no test item"):
        excluding(release_copy, "high", ("de", "test", everything))


def test_the_real_rows_keep_their_bytes(real_release, tmp_path):
    root = shutil.copytree(real_release, tmp_path / "copy")
    release = excluding(root, "high")
    assert release.ledger.filter(action="flagged", severity="high").is_empty()
    assert release.manifest.benchmarks["mmlu"].excluded["test"] >= 20
    assert_only_items_are_gone(snapshot(real_release), release)
