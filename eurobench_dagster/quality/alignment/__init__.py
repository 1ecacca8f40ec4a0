"""Finds files, runs of rows and single items whose text is not parallel to English's."""

from eurobench_dagster.quality.alignment.refusals import Refusal

__all__ = ["Refusal"]
