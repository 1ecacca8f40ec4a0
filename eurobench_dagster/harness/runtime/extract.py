"""Finds the option that a reply names, in any European language, or says that it names none.

The reply becomes a string with one symbol for each token, and short patterns read that string:

    X an option's letter      y one in lower case       a a word such as "a" or "В"    T an option's text
    L lead-in ("answer")      V verb ("is")             F filler ("option")            N denial ("not")
    J join ("or")             R reason ("because")      w any other word               : . , ? and newline

Letters that are no answer then become H (hedged: "A or B"), I (an item of a list of options) or D (denied or asked).
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .reasoning import without_reasoning
from .spec import LETTERS

# A word with two roles, in different languages, takes the later one.
_ROLES = {"reasons": "R", "fillers": "F", "joins": "J", "denials": "N", "verbs": "V", "leads": "L"}
_PUNCTUATION = {":": ":", "=": ":", "→": ":", ".": ".", "!": ".", ";": ".", "。": ".", ",": ",", "?": "?", "\n": "\n"}
_PUNCTUATION |= {"/": "J", "&": "J", "-": "-", "–": "-", "—": "-"}

_LATIN = {letter: place for place, letter in enumerate(LETTERS)}
_GREEK = {letter: place for place, letter in enumerate("ΑΒΓΔΕ")}
_LOOK_ALIKE = _LATIN | _GREEK | {"А": 0, "В": 1, "С": 2, "Е": 4}
_CYRILLIC_ORDER = _LATIN | _GREEK | {letter: place for place, letter in enumerate("АБВГД")}
_ALSO_WORDS = "AEIOАВСЕ"

_CHAR = r"[0-9A-Za-zÀ-ÖØ-öø-ɏͰ-ϿЀ-ӿ]"  # not \w: Chinese has no spaces around a letter
_WORD = (
    r"\d+(?:[.,]\d+)*\s?°\s?[CFС]|°[CFС]|(?:[^\W\d]\.){2,}"  # 5 °C, B.C.
    rf"|[A-E](?=['’]d[iı]r)|{_CHAR}+(?:['’_^-]{_CHAR}+)*|[^\W_]"  # Turkish B'dir, but not C'est, B-cell or B_1
)
_TOKEN = re.compile(rf"(?P<word>{_WORD})|\S|\n")
_GOES_ON = re.compile(rf"{_CHAR}|[.,]\d")
_WRAPPER = re.compile(r"\\(?:text\w*|math\w+)\s*\{([^{}]*)\}")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{|<answer>", re.I)
_MARKUP = re.compile(r"</?\w{1,10}>|<\|\w+\|>")
_WORD_FOLLOWS = re.compile(r"[ \t]+[*_`\"“„«$\\]*\w")
_MID_SENTENCE = re.compile(r"[\w,] ")

_LEAD_IN = r"(?:(?<!N)L[LFa]*(?:[V:-][VFJa:\n-]*|(?<=a))|B[F\n]*)"
_STATED = re.compile(rf"{_LEAD_IN}([XHy])")
_STATED_TEXT = re.compile(rf"^[\na]*(T)[.\n]*\Z|{_LEAD_IN}(T)(?=[.,R\n]|\Z)")
_OPENING = re.compile(r"[\nF:-]*([Xy])(?=[.,:TR\n-]|\Z)")
_ENDORSED = re.compile(r"(?<!N)L[Fa]*(X)|(X)T?[VFa,-]*L(?![N?])|(I)\.?T[V:-]*L(?=[.\n]|\Z)")
_HEDGE = re.compile(r"[Xy](?:[.:]?T)?(?:,?J[Fa]*[Xy]T?|,[Xy](?=[,.J\n]|\Z)|(?<=T),?X[.:]?T)+")
_DENIED = re.compile(r"N[VFLa]*:?(X)|(?<![V:])(X)T?[VFa]*N|(X)\?")
_LABEL = re.compile(r"^[F-]*([Xy])(?=.)", re.M)


class Vocabulary:
    """The `replies` words of all languages together, as a model may reply in any."""

    def __init__(self, languages: Sequence[Mapping[str, Iterable[str]]]) -> None:
        self._symbols = {
            word.casefold(): symbol for role, symbol in _ROLES.items() for words in languages for word in words[role]
        }

    def symbol(self, word: str) -> str:
        word = re.sub(r"^\w+n['’]t$", "not", word.casefold())
        word = re.sub(r"^[^\W\d]{1,2}['’-]", "", word)  # l'option, c'est, it-tweġiba
        entries = [word, *(f"{word[:length]}*" for length in range(min(len(word), 20), 2, -1))]
        return next((self._symbols[entry] for entry in entries if entry in self._symbols), "w")


@dataclass
class _Token:
    symbol: str
    place: int | None = None  # the option that it names
    quoted: bool = False  # a letter that the item itself uses in this way: "vitamin C"


def extract_choice(reply: str, choices: Sequence[str], vocabulary: Vocabulary, question: str = "") -> int | None:
    """The place in `choices` that the reply names. None if it names none, or doesn't settle on one."""
    tokens = _tokens(_cleaned(reply, question), choices, vocabulary, question)
    _mark_lists(tokens)
    for hedge in _HEDGE.finditer(_symbols(tokens)):
        letters = [token for token in tokens[hedge.start() : hedge.end()] if token.symbol in "Xy"]
        if len({token.place for token in letters}) > 1:
            for token in letters:
                token.symbol, token.place = "H", None
    for token in _found(_DENIED, tokens):
        token.symbol = "D"

    places = {token.place for token in _best_evidence(tokens)}
    place = places.pop() if len(places) == 1 else None
    return place if place is not None and place < len(choices) else None


def _best_evidence(tokens: list[_Token]) -> list[_Token]:
    """The tokens of the clearest kind that the reply has. They must agree."""
    symbols = _symbols(tokens)
    opening = _OPENING.match(symbols)
    if opening and (own_options := re.search(r"\n[F-]*I", symbols)):  # a base model goes on to new questions
        tokens = tokens[: own_options.start()]
    return (
        _found(_STATED, tokens)[-1:]
        or ([tokens[opening.start(1)]] if opening else [])
        or _found(_ENDORSED, tokens)
        or _found(_STATED_TEXT, tokens)[-1:]
        or [token for token in tokens if token.symbol in "XHI" and not token.quoted]
    )


def _symbols(tokens: list[_Token]) -> str:
    return "".join(token.symbol for token in tokens)


def _found(pattern: re.Pattern[str], tokens: list[_Token]) -> list[_Token]:
    return [tokens[match.start(match.lastindex or 0)] for match in pattern.finditer(_symbols(tokens))]


def _cleaned(reply: str, question: str) -> str:
    text = without_reasoning(reply)
    if len(question.split()) > 3:  # the letters of a repeated question are no answers; a short one may recur by chance
        text = text.replace(question, "?")
    text = _WRAPPER.sub(r"\1", unicodedata.normalize("NFKC", text))
    return _MARKUP.sub("*", _BOX.sub("☐", text)).strip()


def _tokens(text: str, choices: Sequence[str], vocabulary: Vocabulary, question: str) -> list[_Token]:
    # В is B by its look, but the third option for a model that counts А, Б, В, Г.
    letters = _CYRILLIC_ORDER if re.search(r"\b[БГ]\b", text) else _LOOK_ALIKE
    texts = [unicodedata.normalize("NFKC", choice).strip().rstrip(".") for choice in choices]
    phrases = {place: text for place, text in enumerate(texts) if re.sub(r"\W", "", text).upper() not in {"", *letters}}
    item = " ".join([question, *choices]).casefold()
    tokens: list[_Token] = []
    end = 0
    while match := _TOKEN.search(text, end):
        found, end = match[0], match.end()
        place = letters.get(found.upper())
        if named := _options_at(text, match.start(), phrases):
            tokens.append(_Token("T", named[0] if len(named) == 1 else None))
            end = match.start() + len(phrases[named[0]])
        elif place is not None and place < max(len(choices), 5):
            follows_word = bool(tokens) and tokens[-1].symbol not in "Xy"
            tokens.append(_Token(_letter_symbol(match, follows_word), place, _is_quoted(match, item)))
        elif match["word"]:
            tokens.append(_Token(vocabulary.symbol(found)))
        elif found == "☐" or found in _PUNCTUATION:
            tokens.append(_Token(_PUNCTUATION.get(found, "B")))
    # A capital that may open a sentence is a letter after all in "A is right", "A or B" and "A Paris".
    for match in re.finditer(r"A(?=[VR]|J[XA]|(T)(?:[.,R\n]|\Z))|(A)", _symbols(tokens)):
        token = tokens[match.start()]
        is_word = match[2] or (match[1] and tokens[match.end()].place != token.place)
        token.symbol = "a" if is_word else "X"
    return tokens


def _options_at(text: str, start: int, phrases: Mapping[int, str]) -> list[int]:
    """The options whose text best fits here: the longest, and then the one with the same case."""
    fits = {
        place: (len(phrase), text.startswith(phrase, start))
        for place, phrase in phrases.items()
        if text[start : start + len(phrase)].casefold() == phrase.casefold()
        and not _GOES_ON.match(text, start + len(phrase))
        and not text.endswith(("-", "−"), 0, start)
    }
    return [place for place, fit in fits.items() if fit == max(fits.values())]


def _letter_symbol(letter: re.Match[str], follows_word: bool) -> str:
    """X, y, a, or A for a capital that may be a sentence's first word."""
    text, start = letter.string, letter.start()
    word_follows = _WORD_FOLLOWS.match(text, letter.end())
    if letter[0].islower():
        return "a" if word_follows or text[letter.end() :].lstrip(" ")[:1] in ("(", ":", "=") else "y"
    mid_sentence = follows_word and _MID_SENTENCE.fullmatch(text[max(start - 2, 0) : start])
    return "A" if letter[0] in _ALSO_WORDS and word_follows and not mid_sentence else "X"


def _is_quoted(letter: re.Match[str], item: str) -> bool:
    """Whether the item has this letter beside the same word."""
    text = letter.string
    before = re.search(r"\w{4,} \w\Z", text[max(letter.start() - 30, 0) : letter.end()])
    after = re.match(r"\w\.? \w{4,}", text[letter.start() : letter.end() + 30])
    return any(pair and re.search(rf"\b{re.escape(pair[0].casefold())}\b", item) for pair in (before, after))


def _mark_lists(tokens: list[_Token]) -> None:
    """Lines that start with consecutive letters go through the options, unless a heading parts them."""
    symbols = _symbols(tokens)
    starts = [label.start(1) for label in _LABEL.finditer(symbols)]
    for first, second in pairwise(starts):
        heading = ":\n" in symbols[first:second].partition("\n")[2]
        if tokens[second].place == (tokens[first].place or 0) + 1 and not heading:
            tokens[first].symbol = tokens[second].symbol = "I"
