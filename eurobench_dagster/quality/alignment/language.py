"""Rows in another language, as py3langid tells it. It is slow, so it reads a few rows, and on from any odd one."""

import re
import threading
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import compress
from typing import Any

import numpy as np

from eurobench_dagster.config.models import ENGLISH, AlignmentCheck, Language
from eurobench_dagster.quality.alignment.arrays import Ints, Mask
from eurobench_dagster.quality.alignment.grid import PASSAGE, QUESTION, Grid
from eurobench_dagster.quality.alignment.runs import Stretch, Track, stretches_in
from eurobench_dagster.quality.alignment.words import STEM_BITS

# Relatives that the identifier cannot be trusted to tell apart, by our codes and by its own.
_KIN = [
    "hr bs sr", "nb no nn", "id ms", "ar acm apc ars ary arz", "zh yue wuu", "xh zu ss", "st nso tn", "ckb ku sdh",
    "gn gug", "pt kea", "ht gcf gcr", "am ti", "uz uzs", "lv ltg", "el grc", "he hbo", "en pcm",
]  # fmt: skip
_NO_LANGUAGE = "zxx"
_ENOUGH_TO_TELL = 16  # rows
_VOTE, _RUN = 30, 10  # a run has so many more votes for another language than against
_EVERY = 128  # one row in so many is always read
_WINDOW, _PATIENCE = 8, 8  # rows in a window; odd windows that turn out sound before a short search ends
_NOT_PROSE = re.compile(r"\$[^$]*\$|\\\w+|[\d\s_{}^=+*/<>|()\[\]]+")
_LOADING = threading.Lock()


def foreign_stretches(grid: Grid, lang: str, languages: Mapping[str, Language], taken: Mask) -> Iterator[Stretch]:
    """Rows that are certainly foreign become `taken`."""
    if grid.read.sum() < _ENOUGH_TO_TELL:
        return
    identifier = load_identifier()
    own, told = _kin(lang), taken.copy()
    known = not own.isdisjoint(identifier.labels) and not lang.endswith("-Latn")
    for columns in (slice(QUESTION, None), slice(PASSAGE, QUESTION)):
        if not grid.ours.sizes[:, columns].any():
            continue
        reader = _Reader(grid, columns, own, identifier)
        for order in grid.orders:
            order = order[(grid.read & ~told & reader.has_text)[order]]
            votes = reader.survey(order)
            for label, count in sorted(Counter(votes.values()).items()):
                if label in own | {""} or count < _RUN:
                    continue
                other = _named(label, languages)
                if not known and not (other and other.europe and count * 10 >= len(order) * 9):
                    continue  # a language that it doesn't know always reads as some other
                evidence = np.full(len(order), -_VOTE)
                for place, vote in votes.items():
                    evidence[place] = _VOTE if vote == label else -_VOTE if vote in own else -1
                what = f"read as {other.name if other else f'the language `{label}`'}, not {languages[lang].name}"
                check: AlignmentCheck = "english" if label == ENGLISH else "language"
                track = Track(check, order, evidence, what, _RUN * _VOTE, _RUN, -2)
                for stretch in stretches_in([track], told.copy()):
                    if reader.pooled(stretch.rows) == label:
                        told[stretch.rows] = True
                        taken[stretch.rows] = certain = known and other is not None
                        yield stretch._replace(certain=certain)


class _Reader:
    """Identifies some columns of single rows, each row once."""

    def __init__(self, grid: Grid, columns: slice, own: set[str], identifier: Any) -> None:
        self.own, self.identifier = own, identifier
        chosen = np.zeros(grid.shape[1], bool)
        chosen[columns] = True
        chosen &= ~grid.fixed
        self.texts, self.chosen = grid.ours.texts, chosen
        self.has_text = grid.ours.sizes[:, chosen].any(axis=1)
        self.labels: dict[int, str] = {}
        self.usual = _usual_words(grid, chosen)

    def survey(self, order: Ints) -> dict[int, str]:
        """The label of each place that was read; "" if it has too little prose."""
        rows, votes = order.tolist(), dict[int, str]()

        def read_on(start: int) -> str:
            waiting = [start]
            while waiting:
                if 0 <= (place := waiting.pop()) < len(rows) and place not in votes:
                    votes[place] = vote = self._label(rows[place])
                    if vote not in self.own:
                        waiting += range(place - 3, place + 4) if vote else [place + 1]
            return votes[start]

        starts, patience = np.arange(0, len(rows), _WINDOW), _PATIENCE + len(rows) // 200
        for start in starts[:: _EVERY // _WINDOW].tolist():
            read_on(start)
        # Another language lacks many of the file's most usual words.
        usual = np.bitwise_count(np.bitwise_or.reduceat(self.usual[order], starts)) if rows else starts
        for start in starts[np.argsort(usual, kind="stable")].tolist():
            patience -= read_on(min(start + _WINDOW // 2, len(rows) - 1)) in self.own
            if not patience:
                break
        return votes

    def pooled(self, rows: Ints) -> str:
        """Many rows together leave little doubt."""
        return self._identify(" ".join(self._prose(int(row)) for row in rows[:: len(rows) // 40 + 1]))

    def _label(self, row: int) -> str:
        if row not in self.labels:
            self.labels[row] = self._identify(self._prose(row))
        return self.labels[row]

    def _prose(self, row: int) -> str:
        tails = (text[-160:] for text in compress(self.texts.row(row), self.chosen))
        return _NOT_PROSE.sub(" ", " ".join(["", *tails])[:300])[:120]

    def _identify(self, prose: str) -> str:
        label = self.identifier.classify(prose)[0] if len(prose.encode()) >= 30 else ""
        return "" if label == _NO_LANGUAGE else label


def _usual_words(grid: Grid, columns: Mask) -> Ints:
    """For each row, a bit for each of the file's most frequent stems that it has."""
    words, (height, width) = grid.ours.words, grid.shape
    words = words.where(np.tile(columns, height).take(words.text))
    counts = np.bincount(words.stem, minlength=2**STEM_BITS)
    english = grid.english.words
    shared = np.bincount(english.stem[np.repeat(grid.read, width).take(english.text)], minlength=2**STEM_BITS)
    stems = np.flatnonzero(counts > 2 * shared + 1)  # numbers and formulas are those of any language
    frequent = stems[np.argsort(-counts[stems], kind="stable")[:32]]
    bit, bits = np.zeros_like(counts), np.zeros(height, np.int64)
    bit[frequent] = 1 << np.arange(len(frequent))
    np.bitwise_or.at(bits, words.text // width, bit.take(words.stem))
    return bits


def load_identifier() -> Any:
    """Takes a second the first time, mostly outside Python's lock."""
    with _LOADING:
        return _identifier()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def _kin(code: str) -> set[str]:
    base = code.partition("-")[0]
    return next((set(group.split()) for group in _KIN if base in group.split()), {base})


def _named(label: str, languages: Mapping[str, Language]) -> Language | None:
    relatives = (language for code, language in languages.items() if label in _kin(code))
    return languages.get(label) or next(relatives, None)
