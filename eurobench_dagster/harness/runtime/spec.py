"""What the build tells the shipped code about a task, and how tasks are named."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

Row = dict[str, Any]
Form = Literal["letter", "cloze", "gen", "circular", "maths"]

PREFIX = "eurobench"
ENGLISH = "en"
TEST = "test"
LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
CHOICE_FORMS: tuple[Form, ...] = ("letter", "cloze", "gen", "circular")
SETTINGS_FILE = "tasks/settings.json"
TRAINING_SET = "training_set"
TRAINING_POOL = "tasks/training_examples.jsonl"

FORM_METRICS: dict[Form, list[str]] = {
    "letter": ["acc"],
    "cloze": ["acc", "acc_norm"],
    "gen": ["exact_match", "unparsed"],
    "circular": ["acc", "acc_all"],
    "maths": ["exact_match", "unparsed"],
}


@dataclass(frozen=True)
class TaskSpec:
    """Stands under `eurobench` in a task's metadata and in each of its logged rows."""

    release_id: str
    benchmark: str
    lang: str  # of the question
    form: Form
    native: bool = False
    partial: bool = False
    setting: Literal["paper", "paper_enshot", "cross"] | None = None
    prompt_lang: str = ENGLISH
    passage_lang: str | None = None  # this and the next only under `cross`
    options_lang: str | None = None
    examples_from: str | None = None  # a split, or TRAINING_SET
    examples_lang: str | None = None

    @property
    def paper(self) -> bool:
        """Whether prompts have the five-shot layout of Belebele's authors."""
        return self.setting in ("paper", "paper_enshot")

    @property
    def suffix(self) -> str:
        if self.paper:
            return f"_{self.setting}"
        return ("" if self.form in ("letter", "maths") else f"_{self.form}") + ("_native" if self.native else "")

    @property
    def name(self) -> str:
        langs = f"cross_{self.passage_lang}_{self.lang}_{self.options_lang}" if self.setting == "cross" else self.lang
        return f"{PREFIX}_{self.benchmark}_{langs}{self.suffix}"


@dataclass(frozen=True)
class BenchmarkSpec:
    shape: str
    pins: dict[str, dict[str, str]] = field(default_factory=dict)  # split -> id -> groups, such as AB|C|D
    levels: list[str] = field(default_factory=list)
    weights: dict[str, float] = field(default_factory=dict)  # of the levels; empty if there is no weighted score
    classes: bool = False  # every item has the same options, such as topics

    def metrics(self, form: Form) -> list[str]:
        by_level = [f"exact_match_{level}" for level in self.levels]
        return [*FORM_METRICS[form], *by_level, *(["weighted"] if self.weights else [])]


def fingerprint(row: Row) -> str:
    """Names an item by the text of its English row, so that it is the same in every shuffle and benchmark."""
    texts = [row.get("passage") or "", row["question"], *(row.get("choices") or [])]
    passage, question, *options = ("".join(text.casefold().split()) for text in texts)
    return hashlib.sha256("\n".join([passage, question, *sorted(options)]).encode()).hexdigest()[:16]
