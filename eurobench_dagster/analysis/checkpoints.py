"""Recognises the steps of one training run in the names of models and folders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_NUMBER = r"(?P<number>[0-9]{1,15})(?P<unit>[km])?(?![a-z0-9])"
_WORD = r"(?<![a-z])(?:(?:global)?steps?|iter(?:ation)?|checkpoint|ckpt|chkpt)[-_= ]?"
_TOKENS = r"(?:[-_](?:tokens?[-_]?)?[0-9.]+[mbt](?![a-z]))?"  # as in step1000-tokens4B
_NAMED = re.compile(rf"(?:epoch[-_=]?[0-9]+[-_])?(?P<word>{_WORD}){_NUMBER}{_TOKENS}", re.IGNORECASE)
# A folder, label or revision that is nothing but a number.
_BARE = re.compile(rf"(?P<word>^|[/(]|revision=){_NUMBER}(?=$|[/),])")
_UNITS = {"": 1, "k": 1_000, "m": 1_000_000}


@dataclass(frozen=True)
class Checkpoint:
    run: str  # the model's name, with * for the step
    step: int


def step_folder(folder: Path) -> str:
    """The innermost part of a path that names a step. A bare number doesn't, as it may be a job's."""
    return next((part for part in reversed(folder.parts) if _NAMED.search(part)), "")


def checkpoints(models: Iterable[str]) -> dict[str, Checkpoint]:
    """Those of the models whose names differ from another's in nothing but the step."""
    found = {model: checkpoint for model in models if (checkpoint := _checkpoint(model))}
    sizes = Counter(checkpoint.run for checkpoint in found.values())
    distinct = Counter(checkpoint.run for checkpoint in set(found.values()))
    return {model: own for model, own in found.items() if sizes[own.run] == distinct[own.run] > 1}


def in_step_order(models: list[str]) -> list[str]:
    """As they were given, but a run's checkpoints stand together, by step."""
    steps, runs = checkpoints(models), defaultdict(list)
    for model in models:
        runs[steps[model].run if model in steps else model].append(model)
    return [model for own in runs.values() for model in sorted(own, key=lambda m: steps[m].step if m in steps else 0)]


def _checkpoint(model: str) -> Checkpoint | None:
    for pattern in (_NAMED, _BARE):
        if steps := [_step(found) for found in pattern.finditer(model)]:
            break
    else:
        return None
    # An earlier step in the name is where the run began.
    run = pattern.sub(lambda found: f"{found['word']}*" if _step(found) == steps[-1] else found[0], model)
    return Checkpoint(run, steps[-1])


def _step(found: re.Match[str]) -> int:
    return int(found["number"]) * _UNITS[(found["unit"] or "").lower()]
