"""`summary.json`: what a training set holds, and what it lacks."""

from pathlib import Path

from pydantic import BaseModel

from eurobench_dagster.training.settings import SourceName

SUMMARY = "summary.json"


class SplitSummary(BaseModel):
    read: int
    kept: int
    dropped: dict[str, int]  # by rule


class SourceSummary(BaseModel):
    title: str
    url: str
    licence: str
    credit: str
    sha256: str | None  # of the files read, so the same packed or unpacked
    splits: dict[str, SplitSummary]


class Skipped(BaseModel):
    source: str
    splits: list[str]
    cause: str


class Summary(BaseModel):
    format_version: int = 1
    seed: int
    non_commercial: bool = True
    test_passages: int  # of Belebele, against which every item was checked
    letters: dict[str, list[int]]  # by split: how often each letter is right
    sources: dict[SourceName, SourceSummary]
    skipped: list[Skipped]
    warnings: list[str]
    files: dict[str, str]  # name -> SHA-256


def read_summary(folder: Path) -> Summary | None:
    try:
        return Summary.model_validate_json((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return None
