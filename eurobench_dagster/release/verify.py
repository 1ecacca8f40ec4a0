"""Checks a release from its files alone."""

import json
from collections.abc import Callable, Mapping

import polars as pl

from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.files import file_digest, files_in
from eurobench_dagster.quality.findings import Finding, summary
from eurobench_dagster.release.fingerprints import changed_line, mentions_id, release_id
from eurobench_dagster.release.manifest import LEDGER, MANIFEST, LanguageEntry, rows_path
from eurobench_dagster.release.reader import Release


def verify(release: Release) -> list[Finding]:
    """Hashes, schema, parallel ids and text, shuffle rules, balance and row accounting. Sound if nothing blocks."""
    from eurobench_dagster.quality.inspection import LanguageFiles, inspect  # pandera is slow to import

    found = check_files(release)
    try:
        ledger = release.ledger
    except EuroBenchError:
        return [*found, Finding(check="accounting", file=LEDGER, message="cannot be read, so no rows were checked")]
    for name, benchmark in release.manifest.benchmarks.items():
        languages = {
            lang: LanguageFiles(
                {split: release.root / rows_path(name, lang, split) for split in entry.rows},
                entry.partial,
                entry.accounts,
            )
            for lang, entry in benchmark.languages.items()
        }
        if ENGLISH not in languages:
            found.append(Finding(check="files", file=MANIFEST, message=f"{name} has no English"))
            continue
        pins = {split: release.pins(name, split) for split in benchmark.letters}
        faults = inspect(
            benchmark.shape,
            languages,
            languages[ENGLISH],
            ledger.filter(benchmark=name),
            pins,
            benchmark.locked,
            benchmark.move_answer,
            benchmark.excluded,
        )
        if not any(fault.blocking for fault in faults):
            faults += _check_text(release, name)
        for finding in faults:
            file = (
                rows_path(name, finding.lang, finding.split)
                if finding.lang and finding.split
                else f"{name}/{finding.lang}"
            )
            found.append(finding.model_copy(update={"file": file}))
    return found


def _check_text(release: Release, name: str) -> list[Finding]:
    from eurobench_dagster.quality.alignment import check_alignment

    entries = release.manifest.benchmarks[name].languages

    def read(lang: str) -> pl.DataFrame:
        return pl.concat(
            release.rows(name, lang, split).with_columns(split=pl.lit(split)) for split in entries[lang].rows
        )

    return check_alignment(read, *names_and_overrides(entries))


def names_and_overrides(
    entries: Mapping[str, LanguageEntry],
) -> tuple[dict[str, str], dict[str, list[tuple[str, str]]]]:
    """By language, as the alignment checks take them."""
    overrides = {lang: [(one.source, one.check) for one in entry.overrides] for lang, entry in entries.items()}
    return {lang: entry.name for lang, entry in entries.items()}, overrides


def demand_sound(release: Release, check: Callable[[Release], list[Finding]] = verify) -> None:
    if faults := [finding for finding in check(release) if finding.blocking]:
        raise EuroBenchError(f"{release.root} is damaged:\n{summary(faults)}\nCopy or build the release again.")


def check_files(release: Release) -> list[Finding]:
    """The files are those that the manifest lists, and together with it they give its release id."""
    manifest, present = release.manifest, set(files_in(release.root))
    found = [
        Finding(check="files", file=path, message="is not part of the release", blocking=path.startswith("tasks/"))
        for path in sorted(present - {MANIFEST, *manifest.files})
    ]
    damaged = [
        _name_change(release, path) if path in present else Finding(check="files", file=path, message="is missing")
        for path, expected in manifest.files.items()
        if path not in present or file_digest(release.root / path) != expected
    ]
    if not damaged:
        texts = {
            path: (release.root / path).read_bytes().decode(errors="replace")
            for path in manifest.files
            if mentions_id(path)
        }
        if release_id(manifest, texts) != manifest.release_id:
            damaged.append(
                Finding(check="files", file=MANIFEST, message="has changed: the content gives another release id")
            )
    return damaged + found


def _name_change(release: Release, path: str) -> Finding:
    locators = {
        rows_path(name, lang, split): recorded
        for name, benchmark in release.manifest.benchmarks.items()
        for lang, entry in benchmark.languages.items()
        for split, recorded in entry.locators.items()
    }
    content = (release.root / path).read_bytes()
    try:
        if path in locators and (line := changed_line(content, locators[path])):
            id = json.loads(content.splitlines()[line - 1])["id"]
            return Finding(check="files", file=path, id=str(id), message=f"line {line} has changed since the build")
    except (ValueError, LookupError, TypeError):
        pass  # the line is beyond naming
    return Finding(check="files", file=path, message="has changed since the build")
