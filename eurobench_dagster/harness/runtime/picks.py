"""From likelihoods to the option that a model picked, and the orders in which `_circular` shows options."""

import math
from collections.abc import Sequence

from .spec import LETTERS, Row


def likeliest(scores: Sequence[float], order: Sequence[int] | None = None) -> int | None:
    """The place of the best score; of equals, the first in `order`. None if the model gave no usable number."""
    if any(map(math.isnan, scores)) or max(scores) == -math.inf:
        return None
    return max(order or range(len(scores)), key=scores.__getitem__)


def cloze_pick(row: Row, scores: Sequence[float], per_character: bool) -> int | None:
    """An empty option never wins, the shuffle breaks no tie, and a copy of the right text is the right answer."""
    choices = row["choices"]
    scaled = [
        score / (len(text) if per_character else 1) if text else -math.inf
        for score, text in zip(scores, choices, strict=True)
    ]
    pick = likeliest(scaled, order=sorted(range(len(choices)), key=row["perm"].__getitem__))
    return row["answer"] if pick is not None and choices[pick] == choices[row["answer"]] else pick


def rotations(options: int, answer: int, groups: str | None) -> list[list[int]]:
    """An order of the options for each place that the answer may take, the published order first.

    Only the answer's group turns, so a pinned option keeps its place and its meaning.
    """
    group = next(group for group in (groups or LETTERS[:options]).split("|") if LETTERS[answer] in group)
    places = [LETTERS.index(letter) for letter in group]
    turns = [dict(zip(places[turn:] + places[:turn], places, strict=True)) for turn in range(len(places))]
    return [[moved.get(place, place) for place in range(options)] for moved in turns]


def reordered(row: Row, order: Sequence[int]) -> Row:
    moved = {column: [row[column][place] for place in order] for column in ("choices", "perm")}
    return row | moved | {"answer": order.index(row["answer"])}
