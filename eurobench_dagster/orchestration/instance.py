"""The Dagster instance that `eurobench build` and `eurobench ui` share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import dagster as dg
import sqlalchemy
import yaml
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage
from filelock import FileLock

from eurobench_dagster.files import write_text
from eurobench_dagster.pipeline.options import Options


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    """Dagster's SQLite event log on one kept engine. Stock Dagster makes an engine for each query, which costs more
    than all the rest of a build."""

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 30}, max_overflow=-1)
        sqlalchemy.event.listen(
            engine, "connect", lambda connection, _: connection.execute("PRAGMA synchronous=NORMAL")
        )
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    def has_table(self, table_name: str) -> bool:
        with self._connect() as connection:
            return self._engine.dialect.has_table(connection, table_name)

    def dispose(self) -> None:
        super().dispose()
        self._engine.dispose()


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
    event_log = {"module": __name__, "class": PooledEventLog.__name__, "config": {"base_dir": str(folder / "history")}}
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
