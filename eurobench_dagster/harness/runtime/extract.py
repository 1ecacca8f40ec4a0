"""Finds the option that a reply names, or says that it names none.

Each rule says whether a mention of an option is evidence of one kind. The clearest kind that a reply has decides, and
its mentions must agree.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile

from .mentions import LINK, SENTENCE_END, Mention, first, mentions_of
from .words import Kind, Vocabulary, tokens_of


def extract_choice(reply: str, choices: Sequence[str], vocabulary: Vocabulary, question: str = "") -> int | None:
    """The place in `choices` that the reply names. None if it names none, or doesn't settle on one."""
    tokens = tokens_of(reply, choices, vocabulary, question)
    letters = _before_new_questions(mentions_of(tokens, Kind.LETTER))
    evidence = next(filter(None, _evidence(letters, mentions_of(tokens, Kind.TEXT))), [])
    places = {None if mention.hedged else mention.token.place for mention in evidence}
    place = places.pop() if len(places) == 1 else None
    return place if place is not None and place < len(choices) else None


def _evidence(letters: list[Mention], texts: list[Mention]) -> Iterator[list[Mention]]:
    """What each rule finds, the clearest first. Where only the last counts, a model may have corrected itself."""
    letters = [letter for letter in letters if not letter.denied]
    unlisted = [letter for letter in letters if not letter.listed]
    plain = [letter for letter in unlisted if not letter.token.faint]
    yield [letter for letter in unlisted if _declared(letter) or _closes_reply(letter)][-1:]
    yield [letter for letter in unlisted if letter.bare][-1:]
    yield [letter for letter in unlisted if letter.fills_line or (letter.is_first and _is_label(letter))]
    yield [letter for letter in plain if _led_up_to(letter)]
    yield [letter for letter in plain if letter.under_heading and _is_label(letter)]
    yield [letter for letter in plain if _called_right(letter)]
    yield [text for text in texts if _is_whole_answer(text)][-1:]
    yield [letter for letter in plain if _concludes(letter)]
    yield [letter for letter in letters[-1:] if letter.cited and not letter.listed]
    yield [letter for letter in letters if letter.listed and _called_right(letter)]
    yield [letter for letter in letters if not letter.token.faint]


def _before_new_questions(letters: list[Mention]) -> list[Mention]:
    """A base model answers at once, and may go on to questions of its own, laid out like the prompt's."""
    item = next((letter for letter in letters if letter.listed), None)
    if not item or not (letters[0].is_first and letters[0].fills_line) or letters[-1].bare:
        return letters
    is_new = (item.token.place, item.token.markup, item.token.mark, item.token.with_text) == (0, "", ".", False)
    return letters[: letters.index(item)] if is_new else letters


def _declared(mention: Mention) -> bool:
    r"""As in "The answer is B", "Answer: B", B under the heading "Answer", and \boxed{B}."""
    if mention.before() is Kind.BOX:
        return mention.ends_clause or bool(mention.token.mark)
    lead_in = mention.lead_in
    words = list(dropwhile(lambda kind: kind in LINK, lead_in))
    if words[:1] != [Kind.LEAD] or first(words, Kind.LEAD | Kind.PARTICLE) is Kind.DENIAL:
        return False
    if mention.opens_line:
        return (lead_in[0] in LINK or set(lead_in) == {Kind.LEAD}) and not mention.token.runs_on
    return lead_in[0] in LINK


def _closes_reply(letter: Mention) -> bool:
    """The last line is the letter alone, or with its text if no heading says what that is."""
    return letter.is_last and letter.fills_line and (letter.bare or not letter.under_heading)


def _is_label(letter: Mention) -> bool:
    """As in "B. The hottest" and "B, because", but not "(A) is too small"."""
    marked = letter.ends_clause or (bool(letter.token.mark) and letter.after() is not Kind.VERB)
    return marked and (letter.token.mark == "." or not letter.hedged)  # "A, B and C are stated" opens no answer


def _led_up_to(letter: Mention) -> bool:
    """As in "The answer to this would be B.": a lead, other words, then a letter that ends its clause."""
    if letter.opens_line and not letter.under_heading:
        return False
    return Kind.LEAD in letter.lead_in[1:] and (letter.ends_clause or letter.before() is Kind.VERB)


def _called_right(letter: Mention) -> bool:
    """As in "B is correct", "B. Venus - correct" and "Doğru cevap B"."""
    rest = dropwhile(lambda kind: kind in LINK | Kind.COMMA, letter.following())
    return letter.before() is Kind.LEAD or (first(rest) is Kind.LEAD and first(rest) not in Kind.DENIAL | Kind.QUERY)


def _is_whole_answer(text: Mention) -> bool:
    """As in "Venus" and "The answer is Venus."."""
    alone = text.is_last and all(kind in Kind.BREAK | Kind.PARTICLE for kind in text.preceding())
    return alone or (_declared(text) and text.after() in Kind.STOP | Kind.BREAK | Kind.COMMA | Kind.REASON)


def _concludes(letter: Mention) -> bool:
    """A sentence is "B" alone, or ends in "is B", "**B**" or "B. Venus"."""
    stressed = letter.before() in Kind.VERB | Kind.STOP or letter.token.bold or letter.cited
    return stressed and letter.after() in SENTENCE_END
