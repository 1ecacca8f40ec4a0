import json

import pytest

from eurobench_dagster.config.models import Upload
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.upload import upload_release
from eurobench_dagster.release.verify import verify
from tests.support import edit, ledger_of


def languages(release, name):
    return {lang: entry.partial for lang, entry in release.manifest.benchmarks[name].languages.items()}


def test_min_tier_keeps_machine_rows_out_and_says_so(project):
    made = project("mmlu", languages="bg,de")
    release = made.run(min_tier="human")
    assert languages(release, "mmlu") == {"en": False, "de": False}
    assert ledger_of(release, reason="min_tier") == [(lang, None, "min_tier") for lang in ("bg", "bg", "de")]
    card = (release.root / "README.md").read_text("utf-8")
    assert "`--min-tier human`" in card and "Left out of this build: Bulgarian." in card
    assert verify(release) == []


def test_commercial_keeps_out_unknown_and_non_commercial_sources_and_the_training_set(project):
    made = project("okapi_arc", "belebele", "mmlu", languages="de")
    example = {"id": "x", "passage": "p", "question": "q", "choices": ["a", "b", "c", "d"], "answer": 0}
    (made.config / "train.jsonl").write_text(json.dumps(example))
    edit(made.config / "settings.yaml", "training_set: null", "training_set: .")
    release = made.run(commercial=True)
    assert languages(release, "okapi_arc") == {"en": False} and release.manifest.non_commercial == []
    assert set(release.ledger.filter(reason="commercial")["source"]) == {
        "alexandrainst/m_arc", "Eurolingua/mmlux", "local:belebele-training-set",
    }  # fmt: skip
    assert not any("training" in path and path.endswith(".jsonl") for path in release.manifest.files)
    assert verify(release) == []


def test_a_licence_that_says_nc_stops_an_upload_without_a_second_key(project, hub):
    made = project("belebele", languages="de")
    edit(made.config / "sources.yaml", "licence: CC BY-SA 4.0", "licence: CC BY-NC 4.0")
    with pytest.raises(EuroBenchError, match="facebook/belebele"):
        upload_release(made.run(), Upload(repo="lab/bench"))
    assert "leaves nothing to build" in made.error(commercial=True)
