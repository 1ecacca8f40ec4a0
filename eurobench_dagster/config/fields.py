"""A source's `fields`: which of a table's columns hold an item's parts."""

import re
from string import Formatter
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field, field_validator, model_validator
from pydantic_core import SchemaError, SchemaValidator, core_schema

from eurobench_dagster.config.yaml_files import Strict

MAX_OPTIONS = 26


class Text(Strict):
    """A column, a dotted path into one, a template with `{columns}`, or fixed `text`."""

    model_config = ConfigDict(serialize_by_alias=True)

    source: str | None = Field(None, alias="from")
    text: str | None = None
    pattern: str | None = None  # a regular expression whose one group takes a part

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, field: Any) -> Any:
        if isinstance(field, dict) and [*field.values()] == [None]:
            raise ValueError(f'put quotes around a template: "{{{next(iter(field))}}}"')
        return {"from": field} if isinstance(field, str) else field

    @field_validator("pattern")
    @classmethod
    def _one_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and re.compile(pattern).groups != 1:
                raise ValueError("expected a regular expression with exactly one (group)")
            SchemaValidator(core_schema.str_schema(pattern=pattern))  # the dialect that polars has
        except (re.error, SchemaError):
            raise ValueError("expected a regular expression, without look-around or back-references") from None
        return pattern

    @model_validator(mode="after")
    def _one_kind(self) -> "Text":
        if (self.source is None) == (self.text is None):
            raise ValueError("give either `from`, a column or template, or fixed `text`")
        if any(column == "" for _, column in self.pieces):
            raise ValueError("name a column between the braces, or write {{ and }} for braces that are text")
        return self

    @property
    def pieces(self) -> list[tuple[str, str | None]]:
        """Each run of fixed text, with the column that follows it."""
        if self.source is None:
            return [(self.text or "", None)]
        if "{" not in self.source:
            return [("", self.source)]
        parsed = Formatter().parse(self.source)
        return [(text, f"{name}:{rest}" if rest else name) for text, name, rest, _ in parsed]

    @property
    def columns(self) -> list[str]:
        return [column for _, column in self.pieces if column]


def _as_list(options: Any) -> Any:
    if isinstance(options, dict) and [*options] == ["fixed"] and isinstance(options["fixed"], list):
        return [{"text": text} for text in options["fixed"]]
    return options if isinstance(options, list) else [options]


Texts = Annotated[list[Text], BeforeValidator(_as_list), Field(max_length=MAX_OPTIONS)]


class Key(Text):
    kind: Literal["index", "number", "letter", "text", "label", "one_hot", "value"] = Field(alias="as")
    labels: Texts = []  # for `label`: what each option is called

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, field: Any) -> Any:
        if isinstance(field, str):
            raise ValueError(f"say what the column holds, as in `{{from: {field}, as: index}}`")
        return field

    @model_validator(mode="after")
    def _has_labels(self) -> "Key":
        if (self.kind == "label") != bool(self.labels):
            raise ValueError("`as: label` and `labels` go together")
        return self


class Fields(Strict):
    id: Text | None = None  # otherwise the row's number
    subject: Text | None = Field(None, validation_alias=AliasChoices("subject", "level"))  # goes before the id
    question: Text
    passage: Text | None = None
    choices: Texts = []
    min_options: int | None = Field(None, ge=2)  # so many columns count even if null; the rest may be absent
    answer: Key | None = None  # a translation with ids may leave the key to English
    split: Text | None = None  # for a file that holds several
    where: dict[str, str] = {}  # column -> the value of the rows to read

    @model_validator(mode="after")
    def _fit_together(self) -> "Fields":
        if self.answer is None and self.id is None:
            raise ValueError("give `answer`. Without ids, only the keys can prove a join")
        if self.answer and (self.answer.kind == "value") == bool(self.choices):
            raise ValueError("give `choices`, or else a free-form answer with `as: value`")
        return self

    def columns(self) -> dict[str, str]:
        """Each column that is read, with the field that first names it."""
        labels = self.answer.labels if self.answer else []
        texts = {name: value if isinstance(value, list) else [value] for name, value in self}
        texts["answer"] = [self.answer, *labels]
        named = dict.fromkeys(self.where, "where")
        for name, values in texts.items():
            for column in (column for text in values if isinstance(text, Text) for column in text.columns):
                named.setdefault(column, name)
        return named
