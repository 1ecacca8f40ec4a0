"""Scheduled rebuilds with the real daemon, and `dagster dev` through workspace.yaml."""

import os
import sys

import pytest

from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import verify
from tests.e2e.services import finished, free_port, graphql, serving, start_schedule, ui, wait_for
from tests.support import ROOT, edit

pytestmark = pytest.mark.e2e


def test_the_schedule_publishes_only_after_every_benchmark_has_passed(project):
    made = project("belebele", "polymath")
    edit(made.config / "settings.yaml", "0 3 * * 1", "* * * * *")
    french = made.mirror / "Qwen/PolyMath/fr/top.parquet"
    hidden = french.rename(made.root / "hidden")
    with ui(made) as (address, instance):
        assert instance.get_runs() == []
        start_schedule(address)
        assert not finished(instance, "release")[0].is_success and not made.options.release.exists()
        hidden.rename(french)
        wait_for(lambda: any(run.is_success for run in finished(instance, "release")), "the next tick")
    release = Release.open(made.options.release)
    assert list(release.manifest.benchmarks) == ["belebele", "polymath"] and verify(release) == []


def test_dagster_dev_loads_the_workspace(tmp_path):
    port = free_port()
    (tmp_path / "dagster.yaml").write_text("telemetry: {enabled: false}")
    environment = {**os.environ, "DAGSTER_HOME": str(tmp_path), "EUROBENCH_OUT": str(tmp_path / "out")}
    with serving([sys.executable, "-m", "dagster", "dev", "--port", port], port, cwd=ROOT, env=environment) as address:
        nodes = graphql(address, "{ assetNodes { assetKey { path } } }")["assetNodes"]
    assert ["mmlu", "raw"] in [node["assetKey"]["path"] for node in nodes]
