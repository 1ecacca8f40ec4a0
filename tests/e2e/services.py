"""Starts and stops the real servers that end-to-end tests use, all on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import dagster as dg

from eurobench_dagster.orchestration.instance import dagster_home
from tests.support import EUROBENCH

PATIENCE = 400  # seconds


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def graphql(address, query):
    request = urllib.request.Request(
        f"{address}/graphql", json.dumps({"query": query}).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)["data"]


def start_schedule(address):
    selector = '{repositoryLocationName: "eurobench", repositoryName: "__repository__", scheduleName: "rebuild"}'
    graphql(address, f"mutation {{ startSchedule(scheduleSelector: {selector}) {{ __typename }} }}")


@contextmanager
def serving(command, port, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        wait_for(lambda: process.poll() is not None or is_listening(port), "the server")
        assert process.poll() is None
        address = f"http://127.0.0.1:{port}"
        wait_for(lambda: graphql(address, "{ assetNodes { id } }")["assetNodes"], "the definitions")
        yield address
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def ui(project):
    """`eurobench ui`: its address, and the instance behind it."""
    port = free_port()
    with (
        serving([*EUROBENCH, "ui", *project.flags(), "--port", port], port) as address,
        dg.DagsterInstance.from_config(str(dagster_home(project.options))) as instance,
    ):
        yield address, instance


def finished(instance, job, count=1):
    """Waits until a job has that many finished runs, and returns them, oldest first."""

    def runs():
        found = [run for run in instance.get_runs(dg.RunsFilter(job_name=job), ascending=True) if run.is_finished]
        return found if len(found) >= count else None

    return wait_for(runs, f"{count} runs of {job}")
