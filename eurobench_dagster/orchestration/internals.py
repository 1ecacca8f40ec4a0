"""Every name of Dagster's that isn't public, and why it is needed. They tie EuroBench to one minor version."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core import events
from dagster._core.definitions import data_version
from dagster._core.definitions.asset_checks.asset_check_evaluation import AssetCheckEvaluationTargetMaterializationData
from dagster._core.storage import tags
from dagster._core.storage.event_log import ConsolidatedSqliteEventLogStorage, schema
from dagster._core.storage.event_log.polling_event_watcher import SqlPollingEventWatcher
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager

# Capturing a step's output costs a process for each step, and would swallow the build's spinner.
NO_COMPUTE_LOGS = {"module": NoOpComputeLogManager.__module__, "class": NoOpComputeLogManager.__name__}


def partition_range(languages: Sequence[str]) -> dict[str, str]:
    """Run tags that make one run cover the partitions from the first to the last. A schedule has no other way."""
    return {tags.ASSET_PARTITION_RANGE_START_TAG: languages[0], tags.ASSET_PARTITION_RANGE_END_TAG: languages[-1]}


def is_part_of_a_backfill(run: dg.DagsterRun) -> bool:
    """The UI turns one launch for languages that aren't neighbours into several runs."""
    return tags.BACKFILL_ID_TAG in run.tags


def plan_late(context: dg.AssetExecutionContext, asset: dg.AssetKey, lang: str) -> None:
    """For a language that follows unasked. Its page tells of the last run that planned it, even one that failed."""
    data = events.AssetMaterializationPlannedData(asset, partition=lang)
    event = dg.DagsterEvent.build_asset_materialization_planned_event(context.job_name, context.op_def.name, data)
    context.instance.report_dagster_event(event, context.run.run_id)


def version_tags(version: str) -> dict[str, str]:
    """`MaterializeResult` gives all partitions of a run one data version. These give each its own."""
    return {data_version.DATA_VERSION_TAG: version, data_version.DATA_VERSION_IS_USER_PROVIDED_TAG: "true"}


def provenance_tags(code: str, parents: Mapping[dg.AssetKey, dg.EventLogRecord | None]) -> dict[str, str]:
    """What Dagster compares with the parents' later events to call a partition unsynced. Takes their latest ones."""
    found = {data_version.CODE_VERSION_TAG: code}
    for key, record in parents.items():
        version = record and data_version.extract_data_version_from_entry(record.event_log_entry)
        found[data_version.get_input_data_version_tag(key)] = (version or data_version.DEFAULT_DATA_VERSION).value
        pointer = str(record.storage_id) if record else data_version.NULL_EVENT_POINTER
        found[data_version.get_input_event_pointer_tag(key)] = pointer
    return found


def check_targets(instance: dg.DagsterInstance, asset: dg.AssetKey, languages: Sequence[str]) -> dict[str, Any]:
    """The UI shows a language's check only while it names that language's latest materialisation."""
    latest = instance.get_latest_storage_id_by_partition(asset, dg.DagsterEventType.ASSET_MATERIALIZATION)
    ids = [latest[lang] for lang in languages if lang in latest]
    wanted = dg.AssetRecordsFilter(asset, storage_ids=ids)
    records = instance.fetch_materializations(wanted, len(ids)).records if ids else []
    return {
        str(record.partition_key): AssetCheckEvaluationTargetMaterializationData(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
        for record in records
    }


def failing_languages(instance: dg.DagsterInstance, check: dg.AssetCheckKey) -> list[str]:
    """Those for which the UI shows a check as failed. No public call gives a check's state by partition."""
    found = instance.event_log_storage.get_asset_check_partition_info([check])
    return [one.partition_key for one in found if one.partition_key and one.latest_execution_status.name == "FAILED"]


def _update_or_insert(table: sqlalchemy.Table, *key: str) -> tuple[sqlalchemy.Update, sqlalchemy.Insert]:
    return table.update().where(
        *(table.c[name].is_(sqlalchemy.bindparam(f"of_{name}")) for name in key)
    ), table.insert()


_ADD_EVENT = schema.SqlEventLogStorageTable.insert()
_ASSET_STATEMENTS = _update_or_insert(schema.AssetKeyTable, "asset_key")
_CHECK_STATEMENTS = _update_or_insert(
    schema.AssetCheckExecutionsTable, "asset_key", "check_name", "run_id", "partition"
)
_BY_THE_THOUSAND = {
    dg.DagsterEventType.ASSET_MATERIALIZATION_PLANNED,
    dg.DagsterEventType.ASSET_MATERIALIZATION,
    dg.DagsterEventType.ASSET_OBSERVATION,
    dg.DagsterEventType.ASSET_CHECK_EVALUATION,
}


class PooledEventLog(ConsolidatedSqliteEventLogStorage):
    """Quick enough for an event for each language: the stock class makes and closes an engine for each query."""

    @cached_property
    def _engine(self) -> sqlalchemy.Engine:
        engine = sqlalchemy.create_engine(self._conn_string, connect_args={"timeout": 30}, max_overflow=-1)
        sqlalchemy.event.listen(engine, "connect", lambda opened, _: opened.execute("PRAGMA synchronous=NORMAL"))
        return engine

    @contextmanager
    def _connect(self) -> Iterator[sqlalchemy.Connection]:
        with self._engine.begin() as connection:
            yield connection

    @cached_property
    def _tables(self) -> list[str]:
        return sqlalchemy.inspect(self._engine).get_table_names()

    def has_table(self, table_name: str) -> bool:
        return table_name in self._tables

    def store_event(self, event: dg.EventLogEntry) -> None:
        """The stock class's rows, with prepared statements for the kinds of event that come by the thousand."""
        if not (event.run_id and event.dagster_event and event.dagster_event_type in _BY_THE_THOUSAND):
            return super().store_event(event)
        row, data = self._event_to_row(event), event.dagster_event.event_specific_data
        with self._connect() as connection:
            number = connection.execute(_ADD_EVENT, row).lastrowid
            if isinstance(data, dg.AssetCheckEvaluation):
                target, (change, add) = data.target_materialization_data, _CHECK_STATEMENTS
                key: dict[str, Any] = {"asset_key": data.asset_key.to_string(), "check_name": data.check_name}
                key |= {"run_id": event.run_id, "partition": data.partition}
                values: dict[str, Any] = {
                    "execution_status": "SUCCEEDED" if data.passed else "FAILED",
                    "evaluation_event": row["event"],
                    "evaluation_event_timestamp": row["timestamp"],
                    "evaluation_event_storage_id": number,
                    "materialization_event_storage_id": target and target.storage_id,
                }
            else:
                self._store_asset_event_tags(connection, [event], [number])
                key, (change, add) = {"asset_key": row["asset_key"]}, _ASSET_STATEMENTS
                values = self._get_asset_entry_values(event, number, has_asset_key_index_cols=True)
            if not connection.execute(change, values | {f"of_{name}": value for name, value in key.items()}).rowcount:
                connection.execute(add, values | key)

    @cached_property
    def _watcher(self) -> SqlPollingEventWatcher:
        """Feeds the UI's live log. The stock class watches the database file, which an open engine seldom touches."""
        return SqlPollingEventWatcher(self)

    def watch(self, run_id: str, cursor: str | None, callback: Any) -> None:
        self._watcher.watch_run(run_id, cursor, callback)

    def end_watch(self, run_id: str, handler: Any) -> None:
        self._watcher.unwatch_run(run_id, handler)

    def dispose(self) -> None:
        self._watcher.close()
        self._engine.dispose()
