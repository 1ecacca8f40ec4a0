"""The name by which a build folder's `dagster.yaml` knows its event log."""

from eurobench_dagster.orchestration.internals import PooledEventLog

__all__ = ["PooledEventLog"]
