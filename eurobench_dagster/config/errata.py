"""Corrections that a user keeps in `errata.yaml`."""

from typing import Annotated, Literal

from pydantic import StringConstraints, model_validator

from eurobench_dagster.config.models import TEST
from eurobench_dagster.config.yaml_files import Strict


class Erratum(Strict):
    """Corrects text in one language (`now`), drops an item everywhere (`drop`), or overrides its `pins`."""

    benchmark: str
    id: str
    split: str = TEST
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    lang: str | None = None
    field: Literal["question", "passage", "A", "B", "C", "D", "E"] = "question"  # options in the source's order
    was: str | None = None  # the field's text, or a part that occurs once in it
    now: str | None = None
    drop: bool = False
    pins: Annotated[str, StringConstraints(pattern=r"^(none|[A-Z]+(\|[A-Z]+)*)$")] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> "Erratum":
        if (self.now is not None) + self.drop + (self.pins is not None) != 1:
            raise ValueError("give exactly one of `now`, `drop: true` and `pins`")
        if self.now is not None and (self.lang is None or self.was is None):
            raise ValueError('a correction needs `lang` and `was` (`was: ""` for an empty option)')
        if self.now is None and self.lang is not None:
            raise ValueError("`drop` and `pins` hold for every language, so remove `lang`")
        return self
