"""Renders the report."""

from eurobench_dagster.release.reader import Release


def render_report(release: Release) -> str:
    return f"<!doctype html><title>{release.manifest.release_id}</title>"
