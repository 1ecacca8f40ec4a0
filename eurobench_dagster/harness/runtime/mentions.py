"""Each place where a reply names an option, and whether it lists, doubts or rejects the option there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from .words import Kind, Token

NOTHING = Kind(0)
SENTENCE_END = Kind.STOP | Kind.QUERY | Kind.BREAK
CLAUSE_END = Kind.STOP | Kind.BREAK | Kind.COMMA | Kind.COLON | Kind.REASON
LINK = Kind.VERB | Kind.COLON | Kind.PARTICLE  # between a lead and the answer
_LONGEST_LEAD_IN = 80  # tokens; a reply that repeats itself may be one endless sentence


@dataclass(eq=False)
class Mention:
    """A LETTER or TEXT among its reply's tokens."""

    tokens: list[Token]
    index: int
    listed: bool = False  # one line of a list of options
    hedged: bool = False  # "A or B"

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def preceding(self) -> Iterator[Kind]:
        """The kinds before it, nearest first."""
        return (self.tokens[index].kind for index in range(self.index - 1, -1, -1))

    def following(self) -> Iterator[Kind]:
        return (self.tokens[index].kind for index in range(self.index + 1, len(self.tokens)))

    def before(self, skipping: Kind = NOTHING) -> Kind:
        return first(self.preceding(), skipping)

    def after(self, skipping: Kind = NOTHING) -> Kind:
        return first(self.following(), skipping)

    @property
    def lead_in(self) -> list[Kind]:
        """Its sentence back to any other letter, nearest first; if it opens a line, the sentence before."""
        kinds = islice(self.preceding(), self.opens_line, _LONGEST_LEAD_IN)
        return list(takewhile(lambda kind: kind not in SENTENCE_END | Kind.LETTER, kinds))

    @property
    def opens_line(self) -> bool:
        return self.before() is Kind.BREAK

    @property
    def fills_line(self) -> bool:
        return self.opens_line and self.after(Kind.STOP) is Kind.BREAK

    @property
    def bare(self) -> bool:
        """A line with a letter and nothing else."""
        return self.fills_line and not self.token.with_text

    @property
    def under_heading(self) -> bool:
        return self.opens_line and self.before(Kind.BREAK) is Kind.COLON

    @property
    def ends_clause(self) -> bool:
        return self.after() in CLAUSE_END or self.token.mark == "."

    @property
    def cited(self) -> bool:
        """As the prompt shows it: "B. Venus"."""
        return self.token.with_text and self.token.mark == "."

    @property
    def is_first(self) -> bool:
        return self.index == 1

    @property
    def is_last(self) -> bool:
        return all(kind in Kind.STOP | Kind.BREAK for kind in self.following())

    @property
    def denied(self) -> bool:
        """As in "not A", "the wrong answer: A", "A is wrong" and "A?"."""
        if self.before(LINK | Kind.LEAD) is Kind.DENIAL or self.after() is Kind.QUERY:
            return True
        stated = self.before() in Kind.VERB | Kind.COLON or self.token.mark == "."
        return not stated and self.after(Kind.VERB | Kind.PARTICLE) is Kind.DENIAL


def first(kinds: Iterable[Kind], skipping: Kind = NOTHING) -> Kind:
    """The first kind that isn't skipped. Past either end of a reply there is a BREAK."""
    return next((kind for kind in kinds if kind not in skipping), Kind.BREAK)


def mentions_of(tokens: list[Token], kind: Kind) -> list[Mention]:
    mentions = [Mention(tokens, index) for index, token in enumerate(tokens) if token.kind is kind]
    if kind is Kind.LETTER:
        for mention in _listed([mention for mention in mentions if mention.opens_line]):
            mention.listed = True
    for one, other in pairwise(mentions):
        if one.token.place != other.token.place and _joined(one, other):
            one.hedged = other.hedged = True
    return mentions


def _joined(one: Mention, other: Mention) -> bool:
    """As in "A or B", "A, B." and "A. Berlin B. Paris", but not "B, A is too small" or "is B and A is not"."""
    between = {token.kind for token in one.tokens[one.index + 1 : other.index]}
    if not between <= {Kind.JOIN, Kind.PARTICLE, Kind.COMMA} or (one.before() in LINK and other.denied):
        return False
    return bool(between - {Kind.COMMA}) or other.after() in CLAUSE_END | Kind.JOIN or other.token.with_text


def _listed(openers: list[Mention]) -> Iterator[Mention]:
    """Lines that open with letters in rising order go through the options."""
    for run in _rising([mention for mention in openers if mention.bare]):
        one, last = run[0].token, run[-1].token  # two that are far apart, with no bullets, are a change of mind
        if len(run) > 2 or last.line == one.line + 1 or (one is not last and "-" in last.markup):
            yield from run
    for run in _rising([mention for mention in openers if not mention.bare]):
        if len(run) > 1:  # the answer may stand just before or after a list of the others
            start, end = _stands_apart(run[0], run[1]), _stands_apart(run[-1], run[-2])
            yield from run[start : len(run) - end]


def _rising(mentions: list[Mention]) -> list[list[Mention]]:
    """Runs of rising letters. A heading starts a new one."""
    runs: list[list[Mention]] = []
    for mention in mentions:
        last = runs[-1][-1].token if runs else None
        rises = last and (last.place or 0) < (mention.token.place or 0)
        if last and rises and (not mention.under_heading or mention.token.line == last.line + 1):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return runs


def _stands_apart(mention: Mention, neighbour: Mention) -> bool:
    own, other = mention.token, neighbour.token
    prominent = (mention.fills_line and not neighbour.fills_line) or (own.bold and not other.bold)
    return own.mark != other.mark or (abs(own.line - other.line) > 1 and (prominent or own.markup != other.markup))
