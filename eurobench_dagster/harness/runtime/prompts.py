"""The templates. They are plain Python, so a row's text reaches the model unchanged."""

from collections.abc import Mapping

from .spec import LETTERS, Row

Wording = Mapping[str, str]  # one language of prompts.yaml


def instruction(row: Row, words: Wording) -> str:
    return words["read" if "passage" in row else "choose"]


def question_prompt(row: Row, words: Wording, with_options: bool = True) -> str:
    passage = [f"{words['passage']} {row['passage']}"] if "passage" in row else []
    options = _options(row, ".") if with_options else []
    return "\n".join([*passage, f"{words['question']} {row['question']}", *options, words["answer"]])


def paper_prompt(row: Row) -> str:
    """The few-shot layout of Bandarkar et al., 2024."""
    return "\n".join([f"P: {row['passage']}", f"Q: {row['question']}", *_options(row, ":"), "Answer:"])


def maths_prompt(row: Row, words: Wording) -> str:
    return f"{row['question']}\n\n{words['solve']}"


def next_question(row: Row, words: Wording) -> list[str]:
    """How a base model starts a question of its own once it has answered."""
    return [f"\n{start}" for start in (words["question"], words["passage"], instruction(row, words))]


def _options(row: Row, mark: str) -> list[str]:
    return [f"{letter}{mark} {choice}" for letter, choice in zip(LETTERS, row["choices"], strict=False)]
