"""Commands on a finished release: verify, diff, freeze and publish."""

import json

import typer

from eurobench_dagster.cli import flags


def verify(folder: flags.ReleaseFolder, as_json: flags.AsJson = False) -> None:
    """Check a release from its files alone."""
    from eurobench_dagster.quality.findings import summary
    from eurobench_dagster.release import verify as checks
    from eurobench_dagster.release.reader import Release

    release = Release.open(folder)
    manifest, findings = release.manifest, checks.verify(release)
    faults = [finding for finding in findings if finding.blocking]
    if as_json:
        report = {
            "ok": not faults,
            "release_id": manifest.release_id,
            "findings": [finding.model_dump() for finding in findings],
        }
        print(json.dumps(report, indent=1))
    elif faults:
        print(f"{folder} is damaged:\n{summary(faults, 40)}\nDon't score on it. Copy or build the release again.")
    else:
        entries = [entry for benchmark in manifest.benchmarks.values() for entry in benchmark.languages.values()]
        rows = sum(sum(entry.rows.values()) for entry in entries)
        print(
            f"Release {manifest.release_id} is sound: {len(entries)} configs, {rows:,} rows, {len(manifest.files)} files."
        )
        if findings:
            print(f"Remarks:\n{summary(findings)}")
    raise typer.Exit(1 if faults else 0)
