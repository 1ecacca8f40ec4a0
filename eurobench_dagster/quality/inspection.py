"""Runs every blocking check on a benchmark's files. The build's gate and `eurobench verify` both use this."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST, Shape
from eurobench_dagster.quality.accounting import Account, check_accounts
from eurobench_dagster.quality.findings import Finding
from eurobench_dagster.quality.rules import check_balance, check_options, check_shuffle
from eurobench_dagster.quality.schemas import check_parallel, check_schema
from eurobench_dagster.threads import in_parallel
from eurobench_dagster.transform.columns import COLUMNS, ITEM

BATCH_BYTES = 16 * 2**20


@dataclass(frozen=True)
class LanguageFiles:
    paths: dict[str, Path]  # by split
    partial: bool
    accounts: list[Account]
    unshuffled: Callable[[], pl.DataFrame] | None = None  # a build still has the rows that went into the shuffle


def inspect(
    shape: Shape,
    languages: Mapping[str, LanguageFiles],
    english_files: LanguageFiles,
    lines: pl.DataFrame,
    pinned: Mapping[str, Mapping[str, str]],
    locked: Mapping[str, int],
    move_answer: bool = True,
    excluded: Mapping[str, int] | None = None,
) -> list[Finding]:
    """`lines` is the benchmark's ledger. A language with a broken schema gets no further checks."""
    english, broken = _read(shape, {ENGLISH: english_files})
    if broken or english.is_empty():
        others = [lang for lang in languages if lang != ENGLISH]
        message = "cannot be compared, as English's files are unsound"
        return broken + [Finding(check="parallel", lang=lang, message=message) for lang in others]
    pairs = [(split, *pin) for split, pins in pinned.items() for pin in pins.items()]
    pins = pl.DataFrame(pairs, schema=dict.fromkeys([*ITEM, "groups"], pl.String), orient="row")

    def check(batch: Mapping[str, LanguageFiles]) -> list[Finding]:
        rows, unreadable = _read(shape, batch)
        faults = unreadable + check_schema(rows, shape)
        unsound = {fault.lang for fault in faults}
        sound = {lang: files for lang, files in batch.items() if lang not in unsound}
        rows = rows.filter(pl.col("file_lang").is_in(list(sound))) if unsound else rows
        faults += check_parallel(rows, english, shape, {lang for lang, files in sound.items() if files.partial})
        if shape != "maths":
            faults += check_shuffle(rows, pins, move_answer) + _check_sources_options(rows, sound)
            if ENGLISH in sound and not any(fault.lang == ENGLISH for fault in faults):
                faults += check_balance(english, pins, locked, move_answer, excluded)
        sources = rows.select("file_lang", "split", "source_dataset")
        for lang, files in sound.items():
            faults += check_accounts(lang, files.accounts, sources.filter(file_lang=lang), lines)
        return faults

    return [finding for faults in in_parallel(check, _batches(languages)) for finding in faults]


def _check_sources_options(rows: pl.DataFrame, languages: Mapping[str, LanguageFiles]) -> list[Finding]:
    before = [
        files.unshuffled().select(*ITEM, "choices", "answer", file_lang=pl.lit(lang))
        for lang, files in languages.items()
        if files.unshuffled
    ]
    return check_options(rows, pl.concat(before)) if before else []


def _batches(languages: Mapping[str, LanguageFiles]) -> Iterator[dict[str, LanguageFiles]]:
    batch, size = {}, 0
    for lang, files in languages.items():
        batch[lang] = files
        size += sum(path.stat().st_size for path in files.paths.values() if path.is_file())
        if size > BATCH_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


def _read(shape: Shape, languages: Mapping[str, LanguageFiles]) -> tuple[pl.DataFrame, list[Finding]]:
    """The rows of files with the right columns, and findings for the others. Types are inferred, not forced."""
    schema = pl.Schema({**COLUMNS[shape], "file_lang": pl.String(), "split": pl.String()})
    frames, found = [pl.DataFrame(schema=schema)], []
    for lang, files in languages.items():
        if TEST not in files.paths:
            found.append(Finding(check="schema", lang=lang, message="there is no test split"))
        for split, path in files.paths.items():
            try:
                rows = pl.read_ndjson(path.read_bytes()).with_columns(file_lang=pl.lit(lang), split=pl.lit(split))
            except (OSError, pl.exceptions.PolarsError) as error:
                cause = error.strerror if isinstance(error, OSError) else str(error).partition("\n")[0][:150]
                found.append(Finding(check="schema", lang=lang, split=split, message=f"cannot be read ({cause})"))
                continue
            if rows.schema == schema:
                frames.append(rows)
            else:
                found += check_schema(rows, shape)
    return pl.concat(frames), found
