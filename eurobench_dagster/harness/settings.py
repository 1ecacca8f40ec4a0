"""What `prompts.yaml` and `tasks.yaml` say."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from eurobench_dagster.config.folder import ConfigFile, config_digest
from eurobench_dagster.config.load import Config
from eurobench_dagster.config.models import ENGLISH, LanguageCode, Name
from eurobench_dagster.config.yaml_files import Strict
from eurobench_dagster.errors import EuroBenchError

TRAINING_FILE = "train.jsonl"


def _split(words: Any) -> Any:
    return words.split() if isinstance(words, str) else words


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Words = Annotated[tuple[Annotated[str, StringConstraints(pattern=r"^\w+\*?$")], ...], BeforeValidator(_split)]


class ReplyWords(Strict):
    """The words around a letter that tell the extractor whether it is the answer."""

    leads: Words = ()
    verbs: Words = ()
    fillers: Words = ()
    denials: Words = ()
    joins: Words = ()
    reasons: Words = ()


class Prompts(Strict):
    """One language's wording."""

    written_by: Text
    passage: Text | None = None
    question: Text | None = None
    answer: Text | None = None
    choose: Text | None = None
    read: Text | None = None
    solve: Text | None = None
    decimal_comma: bool = False
    replies: ReplyWords = ReplyWords()

    @model_validator(mode="after")
    def _complete(self) -> "Prompts":
        missing = [key for key in ("passage", "question", "answer", "choose", "read") if getattr(self, key) is None]
        if 0 < len(missing) < 5:
            raise ValueError(f"the multiple-choice wording is incomplete. Add {', '.join(missing)}")
        if self.solve and r"\boxed{}" not in self.solve:
            raise ValueError(r"`solve` must ask for the answer in \boxed{}, as only a box is scored")
        return self


class CrossLingual(Strict):
    passage: LanguageCode
    question: LanguageCode
    options: LanguageCode


class Options(Strict):
    reply_tokens: PositiveInt
    maths_reply_tokens: PositiveInt
    maths_seconds: PositiveInt
    level_weights: dict[str, PositiveFloat] = Field(default_factory=dict)
    training_examples: PositiveInt
    cross_lingual: tuple[CrossLingual, ...] = ()
    native_prompts: dict[Name, dict[LanguageCode, LanguageCode]] = Field(default_factory=dict)


@dataclass(frozen=True)
class TaskSettings:
    prompts: dict[str, Prompts]
    options: Options

    def prompt_lang(self, benchmark: str, lang: str, key: str) -> str | None:
        """The entry of prompts.yaml with a language's own wording, if it has `key`."""
        entry = self.options.native_prompts.get(benchmark, {}).get(lang, lang)
        return entry if getattr(self.prompts.get(entry), key, None) else None


@lru_cache(maxsize=1)
def _read(prompts: ConfigFile, tasks: ConfigFile, _digest: str) -> tuple[dict[str, Prompts], Options]:
    """A build asks several times, and gets them parsed anew only if a file has changed."""
    return prompts.read(dict[LanguageCode, Prompts]), tasks.read(Options)


def load_task_settings(config: Config) -> TaskSettings:
    prompts_file, tasks_file = ConfigFile(config.folder, "prompts.yaml"), ConfigFile(config.folder, "tasks.yaml")
    prompts, options = _read(prompts_file, tasks_file, config_digest(config.folder))
    english = prompts.get(ENGLISH)
    if not (english and english.question and english.solve):
        raise prompts_file.mistake([ENGLISH], "every task can fall back on English, so `en` needs all its wording")
    for index, languages in enumerate(options.cross_lingual):
        key: list[str | int] = ["cross_lingual", index]
        for part, lang in languages:
            if lang not in config.languages:
                raise tasks_file.mistake([*key, part], f"`{lang}` is not in languages.yaml. Correct or remove it")
        if languages.passage == languages.question == languages.options:
            raise tasks_file.mistake(key, "all three languages are the same, which is the ordinary task. Remove it")
        if languages in options.cross_lingual[:index]:
            raise tasks_file.mistake(key, "this combination is given twice. Remove one")
    for benchmark, entries in options.native_prompts.items():
        for lang, entry in entries.items():
            if entry not in prompts:
                raise tasks_file.mistake(["native_prompts", benchmark, lang], f"add `{entry}` to prompts.yaml")
    if config.training_set and not (config.training_set / TRAINING_FILE).is_file():
        raise EuroBenchError(
            f"{config.folder / 'settings.yaml'} names the training set {config.training_set}, which has no "
            f"{TRAINING_FILE}. Run `eurobench training-set --out {config.training_set}`, or set `training_set: null`."
        )
    return TaskSettings(prompts, options)
