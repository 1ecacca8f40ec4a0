"""Assets, checks, jobs and schedules: the only package that imports Dagster."""
