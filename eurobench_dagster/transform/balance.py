"""Chooses a place for each answer so that no letter is a better guess than another (rule 3)."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

SPLIT_SPREAD = 1  # the most by which letter counts should differ in a split...
SUBJECT_SPREAD = 4  # ...and in a subject


@dataclass
class Answer:
    subject: str | None
    open: Sequence[int]  # the places it may take, in the order that breaks ties
    place: int = -1


class Tally:
    """Letter counts of answers that share a split and a number of options."""

    def __init__(self, options: int, answers: Iterable[Answer] = ()) -> None:
        self.total = [0] * options
        self.by_subject: dict[str | None, list[int]] = defaultdict(lambda: [0] * options)
        self.movable: dict[str | None, list[Answer]] = defaultdict(list)
        for answer in answers:
            self.add(answer)

    @property
    def spread(self) -> int:
        return _spread(self.total)

    def add(self, answer: Answer) -> None:
        self._count(answer, +1)
        if len(answer.open) > 1:
            self.movable[answer.subject].append(answer)

    def add_greedily(self, answer: Answer) -> None:
        in_subject = self.by_subject[answer.subject]
        answer.place = min(answer.open, key=lambda place: (in_subject[place], self.total[place]))
        self.add(answer)

    def uneven_subjects(self) -> list[str]:
        return [name for name, counts in self.by_subject.items() if name and _spread(counts) > SUBJECT_SPREAD]

    def misses(self) -> str:
        """The counts that miss their target, in words. Empty if none does."""
        missed = [f"{self.total} in the split"] if self.spread > SPLIT_SPREAD else []
        return ", ".join(missed + [f"{self.by_subject[name]} in {name}" for name in sorted(self.uneven_subjects())])

    def repair(self, chains: bool = True) -> bool:
        """Makes one move, or chain of moves, that evens out a subject or the split. False if there is none."""
        for name in self.uneven_subjects():
            if self._shift(self.by_subject[name], self.movable[name], None, chains):
                return True
        everyone = [answer for answers in self.movable.values() for answer in answers]
        return any(self._shift(self.total, everyone, limit, chains) for limit in range(1, SUBJECT_SPREAD + 1))

    def _shift(self, counts: list[int], answers: list[Answer], limit: int | None, chains: bool) -> bool:
        """Moves one count from a commoner letter to a rarer one, through other letters if need be.

        With a `limit`, no subject's spread grows past it.
        """
        if _spread(counts) < 2:
            return False
        for start in sorted(range(len(counts)), key=lambda place: -counts[place]):
            queue: deque[list[tuple[Answer, int]]] = deque([[]])
            seen = {start}
            while queue:
                chain = queue.popleft()
                here = chain[-1][1] if chain else start
                for answer in answers:
                    for there in answer.open if answer.place == here else ():
                        longer = [*chain, (answer, there)]
                        if there in seen or not self._keeps_subject_even(longer, limit):
                            continue
                        if counts[there] <= counts[start] - 2:
                            self._move(longer)
                            return True
                        seen.add(there)
                        queue += [longer] if chains else []
        return False

    def _keeps_subject_even(self, chain: list[tuple[Answer, int]], limit: int | None) -> bool:
        subject = chain[-1][0].subject
        if limit is None or subject is None:
            return True
        before = self.by_subject[subject]
        after = before.copy()
        for answer, there in chain:
            if answer.subject == subject:
                after[answer.place] -= 1
                after[there] += 1
        if _spread(before) > SUBJECT_SPREAD:  # never undo this subject's own repair
            return sum(count**2 for count in after) <= sum(count**2 for count in before)
        return _spread(after) <= max(limit, _spread(before))

    def _move(self, chain: list[tuple[Answer, int]]) -> None:
        for answer, there in chain:
            self._count(answer, -1)
            answer.place = there
            self._count(answer, +1)

    def _count(self, answer: Answer, change: int) -> None:
        self.total[answer.place] += change
        self.by_subject[answer.subject][answer.place] += change


def _spread(counts: list[int]) -> int:
    return max(counts) - min(counts)


def assign(answers: Sequence[Answer], options: int) -> None:
    """Sets each answer's `place`: first those that cannot move, then the rest greedily in order, then repairs."""
    tally = Tally(options)
    for answer in sorted(answers, key=lambda answer: len(answer.open) > 1):
        tally.add_greedily(answer)
    while tally.repair():
        pass
