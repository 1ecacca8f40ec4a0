"""Splits a reply into options' letters, options' texts, words with a role, and punctuation."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto

from .reasoning import without_reasoning
from .spec import LETTERS


class Kind(Flag):
    LETTER = auto()
    TEXT = auto()  # an option's whole text
    LEAD = auto()  # "answer", "correct"
    VERB = auto()  # "is"
    FILLER = auto()  # "the", "option"; left out once letters are told from words
    DENIAL = auto()  # "not", "wrong"
    JOIN = auto()  # "or"
    REASON = auto()  # "because"
    PARTICLE = auto()  # a word that looks like a letter: "a", "I", "е"
    WORD = auto()
    BOX = auto()  # the start of \boxed{ or <answer>
    COLON = auto()
    COMMA = auto()
    STOP = auto()
    QUERY = auto()
    BREAK = auto()  # the end of a line


@dataclass
class Token:
    kind: Kind
    line: int = 0
    place: int | None = None  # the option that a LETTER or TEXT names
    # Of a LETTER:
    markup: str = ""  # what stands before it in its line, if that has no word: "- **("
    mark: str = ""  # the ".", ":" or ")" after it
    bold: bool = False
    with_text: bool = False  # its option's text follows, and is part of the token
    runs_on: bool = False  # it opens a sentence: "(A) holds for Mercury"
    faint: bool = False  # in lower case, or used as the item itself uses it: "vitamin C"
    may_be_word: bool = False


# A word with two roles, in different languages, takes the later one.
_ROLES = {"reasons": Kind.REASON, "fillers": Kind.FILLER, "joins": Kind.JOIN, "denials": Kind.DENIAL}
_ROLES |= {"verbs": Kind.VERB, "leads": Kind.LEAD}
_SIGNS = {":=→-–—": Kind.COLON, ",、،": Kind.COMMA, ".!;。।": Kind.STOP, "?؟": Kind.QUERY, "/&": Kind.JOIN}
_SIGNS |= {"\n": Kind.BREAK, "☐": Kind.BOX}
_PUNCTUATION = {sign: kind for signs, kind in _SIGNS.items() for sign in signs}

_LATIN = {letter: place for place, letter in enumerate(LETTERS)}
_GREEK = {letter: place for place, letter in enumerate("ΑΒΓΔΕ")}
_TWINS = zip("АВСЕНКМОРТХ" + "ΖΗΙΚΜΝΟΡΤΥΧ", "ABCEHKMOPTX" + "ZHIKMNOPTYX", strict=True)  # Cyrillic, then Greek
_LOOK_ALIKE = _LATIN | _GREEK | {twin: _LATIN[letter] for twin, letter in _TWINS}
_CYRILLIC_ORDER = _LATIN | _GREEK | {letter: place for place, letter in enumerate("АБВГД")}
_ALSO_WORDS = "AEIKOSUVWYZ" + "АВСЕКО" + "ΗΟ"  # in some European language

_CHAR = r"[0-9A-Za-zÀ-ÖØ-öø-ɏḀ-ỿͰ-ϿЀ-ӿ]"  # not \w: Chinese has no spaces around a letter
_WORD = (
    r"\d+(?:[.,]\d+)*\s?°\s?[CFС]|°[CFС]|(?:[^\W\d]\.){2,}"  # 5 °C, B.C.
    rf"|[A-Z](?=['’][dt][iıuü]r)|{_CHAR}+(?:['’_^-]{_CHAR}+)*"  # Turkish B'dir, but not C'est, B-cell or B_1
)
_GOES_ON = re.compile(rf"{_CHAR}|[.,]\d")
_WRAPPER = re.compile(r"\\(?:text\w*|math\w+)\s*\{([^{}]*)\}")
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{(?:([^{}]*)\})?|<answer>|<\|begin_of_box\|>", re.I)
_MARKUP = re.compile(r"</?\w{1,10}>|<\|\w+\|>")
_WORD_FOLLOWS = re.compile(r"[ \t]+[*_`\"“„«$\\]*\w")
_OPERATOR_FOLLOWS = re.compile(r" ?[=+×·≈<>^_]\s*[\w\\({-]")
_MID_SENTENCE = re.compile(r"[\w,] ")
_MARK = re.compile(r"[*_\]]*(\)?)[*_]* ?([.:]?)")
_LINE_START = re.compile(r"(?:^|\n)([^\w\n]*)\Z")


class Vocabulary:
    """The `replies` words of all languages together, as a model may reply in any."""

    def __init__(self, languages: Sequence[Mapping[str, Iterable[str]]]) -> None:
        self._kinds = {
            _normal(word).casefold(): kind
            for role, kind in _ROLES.items()
            for words in languages
            for word in words[role]
        }
        # Other scripts may have no spaces, so their words are found wherever they stand.
        unspaced = {word.rstrip("*") for word in self._kinds if not re.match(_CHAR, word)}
        words = "|".join([_WORD, *sorted(unspaced, key=lambda word: (-len(word), word)), r"[^\W_]"])
        self.token = re.compile(rf"(?P<word>{words})|\S|\n")

    def kind(self, word: str) -> Kind:
        word = re.sub(r"^\w+n['’]t$", "not", word.casefold())
        word = re.sub(r"^[^\W\d]{1,2}['’-]", "", word)  # l'option, c'est, it-tweġiba
        entries = [word, *(f"{word[:length]}*" for length in range(min(len(word), 20), 1, -1))]
        return next((self._kinds[entry] for entry in entries if entry in self._kinds), Kind.WORD)


def tokens_of(reply: str, choices: Sequence[str], vocabulary: Vocabulary, question: str) -> list[Token]:
    """Without reasoning, markup, fillers, bullets and empty lines, and with a BREAK at each end."""
    options = [_normal(choice).strip().rstrip(".") for choice in choices]
    found = [*_scan(_cleaned(reply, question), options, vocabulary, question), Token(Kind.BREAK)]
    tokens = [Token(Kind.BREAK)]
    for index, token in enumerate(found):
        if token.may_be_word and not _acts_as_letter(found[index + 1 : index + 6]):
            token = Token(Kind.PARTICLE)
        elif token.kind is Kind.FILLER and tokens[-1].kind is Kind.STOP:  # "A. The one" is more than a letter
            token = Token(Kind.WORD)
        opens_line = tokens[-1].kind is Kind.BREAK
        if token.kind is not Kind.FILLER and not (opens_line and token.kind in Kind.BREAK | Kind.COLON):
            tokens.append(token)
    return tokens


def _normal(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def _cleaned(reply: str, question: str) -> str:
    text = without_reasoning(reply)
    if len(question.split()) > 3:  # the letters of a repeated question are no answers; a short one may recur by chance
        text = text.replace(question, "?")
    text = _WRAPPER.sub(r"\1", _normal(text)).replace("☐", "")
    text = _BOX.sub(lambda box: "☐" if box[1] is None else f"☐{box[1]}!", text)
    return _MARKUP.sub("*", text).strip()


def _scan(text: str, options: Sequence[str], vocabulary: Vocabulary, question: str) -> Iterator[Token]:
    # В is B by its look, but the third option for a model that counts А, Б, В, Г.
    letters = _CYRILLIC_ORDER if re.search(r"\b[БГ]\b", text) else _LOOK_ALIKE
    labels = {"", *letters}  # an option that is only a letter or a sign is not named by its text
    phrases = {place: option for place, option in enumerate(options) if re.sub(r"\W", "", option).upper() not in labels}
    item = " ".join([question, *options]).casefold()
    end = line = 0
    while match := vocabulary.token.search(text, end):
        found, end = match[0], match.end()
        place = letters.get(found.upper())
        if named := _options_at(text, match.start(), phrases):
            end = match.start() + len(phrases[named[0]])
            yield Token(Kind.TEXT, line, named[0] if len(named) == 1 else None)
        elif place is not None and place <= max(len(options), 4):  # a letter just past the last is a wrong answer
            end = _end_of_own_text(match, options[place] if place < len(options) else "")
            yield _letter(match, Token(Kind.LETTER, line, place, with_text=end > match.end()), vocabulary, item)
        elif match["word"]:
            yield Token(vocabulary.kind(found), line)
        elif found in _PUNCTUATION:
            yield Token(_PUNCTUATION[found], line)
            line += found == "\n"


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


def _end_of_own_text(letter: re.Match[str], option: str) -> int:
    """Where the option's text ends, if it follows its letter in any spacing and markup; else the letter's end."""
    gap, words = r"(?:[^\w\n]|_)*", re.findall(r"[^\W_]+", option)
    forms = "|".join(filter(None, [re.escape(option), gap.join(words)]))
    own = re.compile(rf"{gap}?(?:{forms})(?!\w|[.,]\d)", re.I).match(letter.string, letter.end())
    return own.end() if own and forms else letter.end()


def _letter(match: re.Match[str], token: Token, vocabulary: Vocabulary, item: str) -> Token:
    """The token with what surrounds the letter, or a word if it is plainly none of the options'."""
    text, (start, end) = match.string, match.span()
    before = text[max(start - 30, 0) : start]
    word_follows = bool(_WORD_FOLLOWS.match(text, end))
    if _OPERATOR_FOLLOWS.match(text, end) and not token.with_text:
        return Token(Kind.WORD, token.line)
    if match[0].islower() and (word_follows or text[end : end + 3].lstrip(" ").startswith(("(", ":"))):
        kind = Kind.TEXT if token.with_text else vocabulary.kind(match[0])
        return Token(Kind.PARTICLE if kind is Kind.WORD else kind, token.line, token.place)
    opening, mark = _LINE_START.search(before), _MARK.match(text, end)
    token.markup, token.mark = opening[1] if opening else "", (mark[2] or mark[1]) if mark else ""
    token.bold = before.rstrip("([").endswith("**")
    token.runs_on = token.mark != "." and not token.with_text and text[end : end + 9].lstrip("*_)] ")[:1].islower()
    token.faint = match[0].islower() or _is_quoted(match, item)
    opens_sentence = not _MID_SENTENCE.fullmatch(before[-2:])
    token.may_be_word = match[0] in _ALSO_WORDS and word_follows and (opens_sentence or match[0] == "I")
    return token


def _is_quoted(letter: re.Match[str], item: str) -> bool:
    """Whether the item has this letter beside the same word."""
    text = letter.string
    before = re.search(r"\w{4,} \w\Z", text[max(letter.start() - 30, 0) : letter.end()])
    after = re.match(r"\w\.? \w{4,}", text[letter.start() : letter.end() + 30])
    return any(pair and re.search(rf"\b{re.escape(pair[0].casefold())}\b", item) for pair in (before, after))


def _acts_as_letter(following: list[Token]) -> bool:
    """A capital that may be a word is a letter in "A is right", "A because", "A or B" and Turkish "A şıkkıdır."."""
    kinds, ends = [token.kind for token in following], Kind.STOP | Kind.COMMA | Kind.BREAK
    if kinds[0] is Kind.FILLER:
        return next((kind for kind in kinds if kind not in Kind.FILLER | Kind.LEAD), Kind.WORD) in ends
    if kinds[0] in Kind.JOIN | Kind.PARTICLE:
        return kinds[1] is Kind.LETTER
    return kinds[0] in Kind.VERB | Kind.REASON | ends
