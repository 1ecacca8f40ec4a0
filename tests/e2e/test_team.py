"""The same definitions on PostgreSQL, with each step in a process of its own."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import dagster as dg
import pytest

from eurobench_dagster.orchestration.internals import partition_range
from tests.e2e.services import free_port
from tests.support import ROOT, eurobench, snapshot

pytestmark = pytest.mark.e2e


@pytest.fixture
def postgres():
    pytest.importorskip("dagster_postgres")
    found = shutil.which("pg_ctl") or max(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None)
    if not found:
        pytest.skip("PostgreSQL's server is not installed")
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*arguments):
            subprocess.run([found, "-D", f"{folder}/data", *arguments], user=user, cwd=folder, check=True)

        pg_ctl("initdb", "-o", "--auth=trust --username=dagster --encoding=UTF8")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}")
        yield f"postgresql+psycopg2://dagster@127.0.0.1:{port}/postgres"
        pg_ctl("stop", "-m", "immediate")


def test_postgres_and_the_multiprocess_executor_give_the_same_release(project, postgres, tmp_path):
    made, home = project("mmlu", "polymath"), tmp_path / "home"
    home.mkdir()
    settings = {"storage": {"postgres": {"postgres_url": postgres}}, "telemetry": {"enabled": False}}
    (home / "dagster.yaml").write_text(json.dumps(settings))
    environment = {
        **os.environ,
        **made.options.to_environment(),
        "DAGSTER_HOME": str(home),
        "EUROBENCH_EXECUTOR": "multiprocess",
    }
    command = [
        sys.executable,
        "-m",
        "dagster",
        "job",
        "execute",
        "-m",
        "eurobench_dagster.definitions",
        "-j",
        "release",
    ]
    subprocess.run(
        [*command, "--tags", json.dumps(partition_range(["en", "fr"]))], env=environment, cwd=ROOT, check=True
    )
    assert snapshot(made.options.release) == snapshot(made.run(out=tmp_path / "alone").root)

    assert eurobench("build", *made.flags(), "--seed", 1, env={"DAGSTER_HOME": str(home)}).returncode == 0
    with dg.DagsterInstance.from_config(str(home)) as instance:
        runs = instance.get_runs(ascending=True)
        assert [(run.job_name, run.is_success) for run in runs] == [("release", True)] * 2
        starts = instance.all_logs(runs[0].run_id, of_type=dg.DagsterEventType.STEP_START)
        assert len({event.dagster_event.pid for event in starts}) == len(starts) == 3
