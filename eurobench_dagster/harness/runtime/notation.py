"""Rewrites the ways in which people write numbers and intervals as the LaTeX that math-verify reads."""

import re
import unicodedata

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")

_DOLLAR = re.compile(r"(?<![A-Za-z\\])(?:US|CA|AU|[ACR])(?=\\\$)|US(?=\$)|\\?\$|(?<!\\)\\[()]")
_MARKDOWN = re.compile(r"(\*+|_+|`+)(.+?)\1")
_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|textbf)\{([^{}]*(?:\{[,.]\}[^{}]*)*)\}")
_LAYOUT = re.compile(r"\\(?:left|right|displaystyle|quad)(?![a-z])|(?<!\\)\\[,;:! ]|[\s~]")
_TEXT = re.compile(r"\\(?:text|textbf|textit|mathrm|mbox)\s*\{([^{}]*)\}")
_ROOT = re.compile(r"√\s*(?:\(([^()]*)\)|\{([^{}]*)\}|(\d+(?:[.,]\d+)?|\w))")
_POWER = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+")
_SIGNS = str.maketrans({"−": "-", "–": "-", "×": r"\times ", "·": r"\cdot ", "π": r"\pi ", "∞": r"\infty "})

_SPACED_THOUSANDS = re.compile(r"(?<![\d.,])\d{1,3}(?:(?:\\[,; ]|[ ~'’\u00a0\u2009\u202f])\d{3})+(?!\d)")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:(?:\.|\{\.\})\d{3})+(?!\d)")
_COMMA_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:(?:,|\{,\}|,\\!)\d{3})+(?:\.\d+)?")
_REPEATED = re.compile(r"(?<![\d.])(\d+)(?:,|\{,\})\1(?!\d)")

_AMOUNT = re.compile(r"(-?)([^\d-]*)(-?\d(?:[\d.,]|\{[.,]\}|\\!)*(?<=\d))(\D*(?:\^\{?[23]\}?)?)")
_CURRENCY = re.compile(r"\\(?:text)?(?:euro|pounds|sterling|yen)\b(?:\{\})?")
_VARIABLES = re.compile(r"[A-Za-zͰ-Ͽ]{1,2}")

_END = r"(?:[^\[\](),]|\([^()]*\))+"
_INTERVAL = re.compile(rf"([\[\](⟨])(?!\s*,)({_END},{_END})([\[\])⟩])")


def bare(text: str) -> str:
    """Without maths delimiters, Markdown, bold and a full stop, and with ASCII digits and signs."""
    text = _BOLD.sub(r"\1", _DOLLAR.sub("", text)).strip().removesuffix(".").strip()
    if emphasised := _MARKDOWN.match(text):
        text = emphasised[2] + text[emphasised.end() :]
    text = _POWER.sub(lambda power: f"^{{{unicodedata.normalize('NFKC', power[0])}}}", text)
    text = _ROOT.sub(lambda root: rf"\sqrt{{{root[root.lastindex or 0]}}}", text).translate(_SIGNS)
    text = _SPACED_THOUSANDS.sub(_digits, re.sub(r"\d", lambda digit: str(int(digit[0])), text))
    return re.sub(r"(\\left|\\right)\s+", r"\1", text).strip()


def plain(text: str) -> str:
    """For comparing as text."""
    return _LAYOUT.sub("", _TEXT.sub(r"\1", re.sub(r"\\[dt]frac", r"\\frac", text)))


def without_thousands_commas(text: str) -> str:
    return re.sub(r"[^\d.-]", "", text) if _COMMA_THOUSANDS.fullmatch(text) else text


def without_unit(text: str) -> str:
    """`18 Euro` and `€ 18` as `18`. math-verify drops only English units, which would favour English."""
    amount = _AMOUNT.fullmatch(_CURRENCY.sub("€", text))
    if not amount or not _is_unit(amount[4]) or not re.fullmatch(r"[A-Z]{3}|", _without_signs(plain(amount[2]))):
        return text
    return amount[1] + amount[3]


def _is_unit(text: str) -> bool:
    """One or two letters are variables (`18n`), unless they are set as text or are two after a space (`18 kr`)."""
    letters = _without_signs(re.sub(r"\^\{?\\circ\}?|(?<=[a-z}])\^\{?[23]\}?$|\\?%|[/.'’°]", "", plain(text)))
    is_word = all(unicodedata.category(char)[0] in "LM" for char in letters)
    return is_word and (not _VARIABLES.fullmatch(letters) or bool(_TEXT.search(text) or re.match(r" \w\w", text)))


def _without_signs(text: str) -> str:
    return "".join(char for char in text if unicodedata.category(char) != "Sc")


def readings(text: str, decimal_comma: bool, is_list: bool) -> list[str]:
    """What the text may mean: as English writes maths, and as its own language does."""
    english = without_thousands_commas(text)
    found = [english] if is_list or not _REPEATED.search(english) else []  # math-verify takes 36,36 for the set {36}
    if decimal_comma:
        # In a list, a comma is decimal only as `{,}`, or where semicolons part the members.
        comma = r"\{,\}" if is_list and not re.search(r"(?<!\\);", text) else r"(?:\{,\}|,)"
        found.append(re.sub(rf"(?<=\d){comma}(?=\d)", ".", _DOTTED_THOUSANDS.sub(_digits, text)))
    return list(dict.fromkeys(found + [_with_english_brackets(reading) for reading in found if is_list]))


def _with_english_brackets(text: str) -> str:
    """`]3; 6]` as `(3, 6]`, and Czech `⟨2; 3)` as `[2, 3)`."""
    text = re.sub(r"\\(?:left|right)(?![a-z])", "", re.sub(r"(?<!\\);", ",", text))
    text = text.replace(r"\langle", "⟨").replace(r"\rangle", "⟩")
    return _INTERVAL.sub(lambda it: ("[" if it[1] in "[⟨" else "(") + it[2] + ("]" if it[3] in "]⟩" else ")"), text)


def _digits(number: re.Match[str]) -> str:
    return re.sub(r"\D", "", number[0])
