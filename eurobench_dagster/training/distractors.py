"""Brings an item to four options. A hash of the seed and its id supplies all chance."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

import polars as pl

from eurobench_dagster.training.readers import OPTIONS

Offer = tuple[str, str]  # the gist of a question, and one of its options
_ARTICLES = {"a", "an", "the"}


def gist(option: str) -> str:
    """What is left of an option without case, punctuation and articles: `The kitchen.` equals `kitchen`."""
    words = re.findall(r"\w+", option.casefold().replace("'", "").replace("’", ""))
    return " ".join([word for word in words if word not in _ARTICLES] or words)


def _chance(*values: object) -> int:
    return int.from_bytes(hashlib.shake_256(":".join(map(str, values)).encode()).digest(8))


def draw(items: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Keeps the right option and three wrong ones, in the source's order. Empty and repeated ones are the last resort.

    Like `borrow`, sets `choices` and `answer`, and says in `change` what it did.
    """
    choices, answers, changes = [], [], []
    for id, options, key in items.select("id", "choices", "answer").iter_rows():
        gists = [gist(option) for option in options]
        wrong = sorted(
            (not text or text == gists[key] or text in gists[:place], _chance(seed, id, place), place)
            for place, text in enumerate(gists)
            if place != key
        )
        kept = sorted([key, *(place for *_, place in wrong[: OPTIONS - 1])])
        left_out = [option for place, option in enumerate(options) if place not in kept]
        choices.append([options[place] for place in kept])
        answers.append(kept.index(key))
        changes.append("left out: " + " / ".join(left_out) if left_out else None)
    return _changed(items, choices, answers, changes)


def borrow(items: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Adds options of the passage's other questions, then of any in the split. None equals an option already there."""
    rows = items.select("split", "id", "passage", "question", "choices").rows()
    by_passage: dict[tuple[str, str], list[Offer]] = defaultdict(list)
    by_split: dict[str, list[Offer]] = defaultdict(list)
    for split, _, passage, question, options in rows:
        offers = [(gist(question), option) for option in options]
        by_passage[split, passage] += offers
        by_split[split] += offers
    for offers in by_split.values():
        offers.sort(key=lambda offer: _chance(seed, *offer))

    def offers_to(split: str, id: str, passage: str) -> Iterator[Offer]:
        near, far = sorted(by_passage[split, passage], key=lambda offer: _chance(seed, id, *offer)), by_split[split]
        start = _chance(seed, id)
        return chain(near, (far[(start + step) % len(far)] for step in range(len(far))))

    choices, changes = [], []
    for split, id, passage, question, options in rows:
        asked, taken, borrowed = gist(question), {"", *map(gist, options)}, list[str]()
        for its_question, option in offers_to(split, id, passage):
            if len(options) + len(borrowed) >= OPTIONS:
                break
            if its_question != asked and gist(option) not in taken:  # the same question's answer may be right here too
                taken.add(gist(option))
                borrowed.append(option)
        choices.append(options + borrowed)
        changes.append("borrowed: " + " / ".join(borrowed) if borrowed else None)
    return _changed(items, choices, items["answer"].to_list(), changes)


def _changed(
    items: pl.DataFrame, choices: list[list[str]], answers: list[int], changes: list[str | None]
) -> pl.DataFrame:
    return items.with_columns(
        choices=pl.Series(choices, dtype=pl.List(pl.String)),
        answer=pl.Series(answers, dtype=pl.Int64),
        change=pl.Series(changes, dtype=pl.String),
    )
