"""The Dagster code location. `EUROBENCH_*` variables stand for the flags of `eurobench build`."""

from eurobench_dagster.orchestration.graph import build_definitions, executor_from_environment
from eurobench_dagster.pipeline.options import Options

defs = build_definitions(Options.from_environment(), executor_from_environment())
