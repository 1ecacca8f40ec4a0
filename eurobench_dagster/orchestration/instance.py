"""The Dagster instance that `eurobench build` and `eurobench ui` share."""

import os
import shutil
from pathlib import Path

import dagster as dg
import yaml
from filelock import FileLock

from eurobench_dagster.files import write_text
from eurobench_dagster.orchestration.event_log import PooledEventLog
from eurobench_dagster.pipeline.options import Options


def dagster_home(options: Options) -> Path:
    """`DAGSTER_HOME` if it is set, as on a team's instance. Otherwise one beside the store, made if need be."""
    if home := os.environ.get("DAGSTER_HOME"):
        return Path(home)
    folder = options.workspace.absolute() / "dagster"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():  # made aside, so that a kill cannot leave half a database
            draft = folder.with_suffix(".new")
            shutil.rmtree(draft, ignore_errors=True)
            _configure(draft)
            with dg.DagsterInstance.from_config(str(draft)) as instance:
                instance.get_runs(limit=1)
            draft.rename(folder)
        _configure(folder)
    return folder


def _configure(folder: Path) -> None:
    event_log = {
        "module": PooledEventLog.__module__,
        "class": PooledEventLog.__name__,
        "config": {"base_dir": str(folder / "history")},
    }
    settings = {
        "telemetry": {"enabled": False},
        "nux": {"enabled": False},
        "event_log_storage": event_log,
        "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"},
    }
    write_text(
        folder / "dagster.yaml",
        "# Written by EuroBench. For your own settings, set DAGSTER_HOME.\n" + yaml.safe_dump(settings),
    )
