"""Downloads, with the real client against a server on loopback."""

import shutil
from dataclasses import replace

import pytest

from eurobench_dagster.config.load import load_config
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.pipeline.scope import SAMPLE
from eurobench_dagster.sources.hub import ATTEMPTS, PARALLEL_DOWNLOADS, Hub
from tests.support import edit, eurobench, snapshot

GERMAN = "data/deu_Latn.jsonl"


@pytest.fixture
def online(project, hub):
    def make(*benchmarks, **options):
        made = project(*benchmarks, **options)
        hub.serve(made.mirror, load_config())
        made.options = replace(made.options, mirror=None)
        return made

    return make


@pytest.fixture
def fetch(hub, tmp_path):
    config = load_config()
    hub.serve(SAMPLE, config)
    source = config.benchmarks["belebele"].languages["de"].sources[0]
    return lambda: Hub(tmp_path / "listings").fetch(source, [GERMAN])[0].read_bytes()


def test_rows_equal_a_mirrors_and_a_second_build_makes_no_request(online, hub, tmp_path):
    project = online("mmlu", languages="bg,de,es,fr,hr")
    release, from_mirror = project.run(), project.run(mirror=SAMPLE, out=tmp_path / "mirrored")
    assert snapshot(release.root / "mmlu") == snapshot(from_mirror.root / "mmlu")
    assert hub.asked("/resolve/c30699e8356da336a370243923dbaf21066bb9fe/all/test")
    hub.requests.clear()
    assert project.run().manifest == project.run(out=tmp_path / "elsewhere").manifest == release.manifest
    assert hub.requests == []


def test_only_needed_fallbacks_are_downloaded(online, hub):
    online("mmlu", languages="bg,es,fr").run()
    assert {request[1].rpartition("/")[2] for request in hub.asked("mmlux/resolve")} == {
        "hendrycks_astronomy_BG_test.jsonl"
    }
    assert hub.asked("fr/dev-") and not hub.asked("fr/test-") and not hub.asked("ES-LA")


def test_an_unpinned_branch_is_resolved_once_and_kept(online, hub, tmp_path):
    project, name = online("mmlu", languages="bg"), "INSAIT-Institute/MMLU-bgeval"
    first = hub.repos[name].head
    assert project.run().manifest.sources[name].revision == first
    hub.repos[name].commit({})
    shutil.rmtree(tmp_path / "hf")
    shutil.rmtree(project.options.workspace / "store")
    assert project.run().manifest.sources[name].revision == first


def test_downloads_run_in_parallel_within_a_limit(online, hub):
    hub.delay = 0.05
    online("polymath").run()
    assert 1 < hub.most_busy <= PARALLEL_DOWNLOADS


@pytest.mark.parametrize("method, part", [("GET", "/api/"), ("HEAD", GERMAN), ("GET", GERMAN)])
@pytest.mark.parametrize("headers", [{"Retry-After": 17}, {"RateLimit": '"resolvers";r=0;t=17'}])
def test_429_waits_as_told(fetch, hub, waits, method, part, headers):
    hub.fail(method, part, (429, headers), times=2)
    assert fetch() == (SAMPLE / "facebook/belebele" / GERMAN).read_bytes()
    assert waits and min(waits) >= 17


@pytest.mark.parametrize("method, part", [("GET", "/api/"), ("HEAD", GERMAN), ("GET", GERMAN)])
def test_5xx_is_retried_a_bounded_number_of_times(fetch, hub, waits, method, part):
    hub.fail(method, part, (503, {}), times=1000)
    with pytest.raises(EuroBenchError, match="HTTP 503"):
        fetch()
    assert ATTEMPTS <= len(hub.asked(part, method)) <= 8
    hub.faults[0][3] = 2
    assert fetch()


def test_a_cut_download_resumes(fetch, hub, waits, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.DOWNLOAD_CHUNK_SIZE", 64)
    hub.fail("GET", GERMAN, "cut")
    assert fetch() == (SAMPLE / "facebook/belebele" / GERMAN).read_bytes()
    assert "Range" in hub.asked(GERMAN, "GET")[-1][2]


def test_half_a_file_is_never_kept(fetch, hub, waits, tmp_path):
    hub.fail("GET", GERMAN, "cut", times=1000)
    with pytest.raises(EuroBenchError, match=GERMAN):
        fetch()
    assert not [path for path in (tmp_path / "hf/hub").glob("datasets*/*/**/*") if path.is_file()]


def test_an_outage_never_swaps_in_a_worse_translation(online, hub, waits):
    hub.fail("*", "MMMLU", (500, {}), times=1000)
    message = online("mmlu", languages="fr").error(allow_partial=True)
    assert all(part in message for part in ("openai/MMMLU", "HTTP 500", "--mirror", "--sample"))


def test_a_gated_source_is_skipped_with_a_warning_and_asked_again_on_request(online, hub):
    project = online("mmlu", languages="fr")
    hub.repos["openai/MMMLU"].gated = True
    assert any("gated" in notice.message for notice in project.build().manifest.warnings)
    hub.repos["openai/MMMLU"].gated = False
    hub.requests.clear()
    assert "openai/MMMLU" not in project.build().manifest.sources and hub.requests == []
    assert "openai/MMMLU" in project.build(only="fr").manifest.sources


def test_a_wrong_revision_is_named(online):
    project = online("belebele")
    edit(project.config / "sources.yaml", "7899cdfa", "00000000")
    assert "facebook/belebele: the Hub has no such commit of it. Correct `revision`" in project.error()


def test_the_environment_works_as_elsewhere_and_no_token_is_stored(online, hub, tmp_path):
    online("belebele")
    token, flags = "hf_aSecretThatMustStaySecret", ["build", "--benchmark", "belebele", "--languages", "de"]
    cold = eurobench(*flags, "--out", tmp_path / "a", env={"HF_HUB_OFFLINE": "1"})
    assert cold.returncode == 1 and hub.requests == []
    assert (
        all(part in cold.stderr for part in ("HF_HUB_OFFLINE", "--mirror", "--sample"))
        and "Traceback" not in cold.stderr
    )

    hub.fail("GET", GERMAN, (502, {}))
    warm = eurobench(*flags, "--out", tmp_path / "a", env={"HF_TOKEN": token})
    assert warm.returncode == 0, warm.stderr
    assert {request[2]["authorization"] for request in hub.asked("belebele")} == {f"Bearer {token}"}
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(token.encode() in data for data in [*written, (warm.stdout + warm.stderr).encode()])

    hub.requests.clear()
    assert eurobench(*flags, "--out", tmp_path / "b", env={"HF_HUB_OFFLINE": "1"}).returncode == 0
    assert hub.requests == []


def test_no_network_points_to_mirror_and_sample(online, hub, waits):
    project = online("belebele")
    hub.close()
    message = project.error()
    assert all(part in message for part in ("facebook/belebele", "connect error", "--mirror", "--sample"))
