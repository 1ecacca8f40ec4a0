"""Uploads, with the real client against a server on loopback."""

import pytest

from eurobench_dagster.config.models import Upload
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.upload import upload_release
from tests.hub_server import LFS_FROM, Repo
from tests.support import edit, eurobench, snapshot

UPLOAD = Upload(repo="lab/bench", allow_sample=True)


def held(hub):
    return {path: data for path, data in hub.repos["lab/bench"].files.items() if path != ".gitattributes"}


def test_one_commit_then_none_then_stale_files_go(hub, sample_release, project):
    release = Release.open(sample_release)
    assert "new private repository" in upload_release(release, UPLOAD)
    repo = hub.repos["lab/bench"]
    assert held(hub) == snapshot(sample_release) and max(map(len, held(hub).values())) > LFS_FROM
    assert repo.private and repo.tags == {release.manifest.release_id: repo.head}
    assert "no commit" in upload_release(release, UPLOAD)
    assert len(hub.asked("/commit/")) == 1

    smaller = project("belebele").run()
    upload_release(smaller, UPLOAD)
    assert held(hub) == snapshot(smaller.root) and ".gitattributes" in repo.files
    assert len(hub.asked("/commit/")) == 2 and len(repo.tags) == 2


def test_the_command_has_a_dry_run_and_can_make_a_public_repository(hub, sample_release):
    command = ["publish", sample_release, "--repo", "lab/bench", "--allow-sample", "--public"]
    assert "Dry run for the new public repository" in eurobench(*command, "--dry-run").stdout
    assert {request[0] for request in hub.requests} == {"GET"}
    assert eurobench(*command).returncode == 0 and not hub.repos["lab/bench"].private


def test_a_sample_or_non_commercial_data_needs_its_flag(hub, sample_release, project):
    with pytest.raises(EuroBenchError, match="--allow-sample"):
        upload_release(Release.open(sample_release), Upload(repo="lab/bench"))
    okapi = project("okapi_arc").run()
    with pytest.raises(EuroBenchError, match=r"m_arc.*--allow-non-commercial"):
        upload_release(okapi, UPLOAD)
    assert hub.requests == []
    upload_release(okapi, Upload(repo="lab/bench", allow_non_commercial=True))
    assert held(hub) == snapshot(okapi.root)


def test_a_damaged_release_is_not_uploaded(hub, release_copy):
    edit(release_copy / "mmlu/de/test.jsonl", "Das Herz", "Die Haut")
    with pytest.raises(EuroBenchError, match=r"mmlu/de/test\.jsonl"):
        upload_release(Release.open(release_copy), UPLOAD)
    assert hub.requests == []


def test_someone_elses_files_are_not_removed(hub, sample_release):
    hub.repos["lab/bench"] = Repo({"a" * 40: {"thesis.csv": b"x"}}, "a" * 40)
    with pytest.raises(EuroBenchError, match=r"thesis\.csv"):
        upload_release(Release.open(sample_release), UPLOAD)
    assert held(hub) == {"thesis.csv": b"x"}


def test_a_failed_commit_is_retried_and_a_refusal_is_explained(hub, waits, project):
    release = project("belebele").run()
    hub.fail("POST", "/commit/", (403, {}))
    with pytest.raises(EuroBenchError, match="HF_TOKEN"):
        upload_release(release, UPLOAD)
    assert held(hub) == {}
    hub.fail("POST", "/commit/", (502, {}))
    upload_release(release, UPLOAD)
    assert held(hub) == snapshot(release.root) and len(hub.repos["lab/bench"].commits) == 2


def test_the_publish_asset_uploads_when_a_repository_is_configured(hub, project):
    made = project("belebele")
    edit(made.config / "settings.yaml", "repo: null", "repo: lab/bench")
    release = made.build()
    assert held(hub) == snapshot(release.root)
