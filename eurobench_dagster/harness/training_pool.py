"""Picks the few rows of an assembled training set that ship as English examples."""

import mmap
from pathlib import Path

from pydantic import BaseModel, ValidationError, model_validator

from eurobench_dagster.errors import EuroBenchError


class _Example(BaseModel):
    id: str
    passage: str
    question: str
    choices: list[str]
    answer: int

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> "_Example":
        if not 0 <= self.answer < len(self.choices):
            raise ValueError("`answer` is not a place in `choices`")
        return self


def training_pool(path: Path, size: int) -> str:
    """Up to `size` lines from evenly spaced bytes of the file, which is too large to parse on every build."""
    remedy = f"Write it again with `eurobench training-set --out {path.parent}`."
    if not path.stat().st_size:
        raise EuroBenchError(f"{path} is empty. {remedy}")
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        starts = sorted({data.rfind(b"\n", 0, len(data) * step // size) + 1 for step in range(size)})
        lines = []
        for start in starts:
            data.seek(start)
            line = data.readline().strip()
            try:
                _Example.model_validate_json(line)
            except ValidationError as error:
                number, fault = data[:start].count(b"\n") + 1, error.errors()[0]
                cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
                raise EuroBenchError(f"{path}:{number} is not a training row ({cause}). {remedy}") from None
            lines.append(line.decode() + "\n")
    return "".join(lines)
