"""The optional job that assembles Belebele's English training set."""

import dagster as dg

from eurobench_dagster.pipeline.options import Options


def training_definitions(options: Options) -> dg.Definitions:
    return dg.Definitions()
