"""Nonsense that behaves like text, and translations of it that behave like translations.

Words follow Zipf's law. Each language's are strung from the letter sequences that py3langid knows it by, so it is
identified as itself. A translation goes word for word, but lengths and endings vary, and words drop out and come in.
"""

import random
import zlib
from functools import cache

import numpy as np
import polars as pl
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from eurobench_dagster.config.models import ENGLISH, Language

VOCABULARY, FORMS = 20_000, 3  # words, and the endings of each
_COMMONEST = "the of and a to in is that which for with as are by what from following this an on".split()  # noqa: SIM905
_LENGTHS = {"Hans": 0.3, "Hant": 0.3, "Jpan": 0.5, "Hang": 0.5, "Cyrl": 1.4, "Grek": 1.5}  # against English's
_MODELS_CODE = {  # its own name for a language, or the nearest relative that it knows
    "nb": "no", "acm": "ar", "apc": "ar", "ars": "ar", "ckb": "sdh", "gn": "gug", "kea": "pt", "ss": "zu", "tn": "nso",
}  # fmt: skip
_SCRIPT = {"Hans": "Han", "Hant": "Han", "Jpan": "Hiragana"}  # as regular expressions name them


@cache
def _model() -> tuple[LanguageIdentifier, pl.DataFrame]:
    """The identifier, and the text of each of its features: the shortest way to it through its automaton."""
    model = LanguageIdentifier.from_model_file(MODEL_FILE)
    moves = np.asarray(model.tk_nextmove).reshape(-1, 256)
    ways, queue = {0: b""}, [0]
    for state in queue:
        row = moves[model.tk_row[state]]
        for byte in np.flatnonzero(row > state).tolist():
            if (following := int(row[byte])) not in ways:
                ways[following] = ways[state] + bytes([byte])
                queue.append(following)
    features = [(int(model.tk_output[state]), way.decode(errors="ignore").lower()) for state, way in ways.items()]
    return model, pl.DataFrame(features, ["feature", "text"], orient="row").filter(pl.col("feature") >= 0)


def _pieces(lang: str, script: str, pattern: str, count: int, chance: np.random.Generator) -> list[str]:
    """Letter sequences, as often as the language has them. One that the model lacks takes any of its script."""
    model, features = _model()
    found = features.filter(pl.col("text").str.contains(pattern.replace("X", rf"\p{{{_SCRIPT.get(script, script)}}}")))
    code = _MODELS_CODE.get(lang, lang.split("-")[0])
    classes = [place for place, name in enumerate(model.nb_classes) if name == code]
    texts = found["text"].str.strip_chars()
    logs = model.nb_ptc[found["feature"].to_numpy()][:, classes or slice(None)].astype(float).max(axis=1)
    weights = np.exp(logs) * 4.0 ** texts.str.len_chars().to_numpy()  # longer ones say more of the language
    return texts.gather(chance.choice(len(texts), count, p=weights / weights.sum())).to_list()


def _unlike_first(heads: list[str], lang: str) -> list[str]:
    """Common words mostly start in their own way: few are homonyms, or false friends of English words."""
    taken = set() if lang == ENGLISH else {word[:4] for word in _english()[:3000]}
    fresh: list[str] = []
    rest: list[str] = []
    for head in heads:
        (rest if head[:4] in taken else fresh).append(head)
        taken.add(head[:4])
    return fresh + rest


@cache
def _words(lang: str, script: str) -> list[str]:
    """Each word's forms, the commonest words first."""
    chance = np.random.default_rng(zlib.crc32(lang.encode()))
    starts, middles, ends = (
        _pieces(lang, script, pattern, VOCABULARY * FORMS, chance) for pattern in ("^ ?X+$", "^X+$", "^X+ ?$")
    )
    heads = _unlike_first(
        [start if len(start) > 3 else start + rest for start, rest in zip(starts, middles, strict=True)], lang
    )
    heads[: len(_COMMONEST)] = starts[: len(_COMMONEST)]
    usual = np.random.default_rng(0).uniform(0.6, 1.4, VOCABULARY) * np.log(np.arange(VOCABULARY) + 8) * 0.72
    lengths = usual * chance.uniform(0.7, 1.4, VOCABULARY) * (1 if lang == ENGLISH else _LENGTHS.get(script, 1.25))
    words = []
    for word, length in enumerate(lengths):
        stem = heads[word]
        for middle in middles[word * FORMS : word * FORMS + 5]:
            stem += middle if len(stem) + 4 < length else ""
        words += [stem + end if len(stem) + 2 < length else stem for end in ends[word * FORMS : (word + 1) * FORMS]]
    return words


@cache
def _english() -> list[str]:
    return list(dict.fromkeys([*_COMMONEST, *_words(ENGLISH, "Latn")[::FORMS], "None", "above"]))


@cache
def _zipf() -> list[float]:
    return np.cumsum(1 / (np.arange(len(_english())) + 3)).tolist()


def english_text(chance: random.Random, words: int) -> str:
    """About so many words, and sometimes a number."""
    chosen = chance.choices(_english(), cum_weights=_zipf(), k=chance.randint(words // 2 + 1, words * 3 // 2))
    return " ".join(chosen + ([str(chance.randint(2, 2000))] if chance.random() < 0.25 else []))


def translate(texts: pl.Series, lang: str, language: Language) -> pl.Series:
    """The same text always gets the same translation."""
    words = _words(lang, language.scripts[0])
    places = {word: place * FORMS for place, word in enumerate(_english())}
    token, luck = pl.col("token"), pl.col("luck")
    tokens = (
        pl.DataFrame({"text": texts})
        .with_row_index()
        .select("index", seed=pl.col("text").hash(zlib.crc32(lang.encode())), token=pl.col("text").str.split(" "))
        .explode("token")
        .with_columns(luck=pl.struct("seed", "token").hash(), place=token.replace_strict(places, default=None))
    )
    forms = pl.lit(pl.Series(words))
    word = forms.gather(pl.col("place") + (luck % FORMS).cast(pl.Int64))
    small_word = forms.gather(luck // 100 % (len(_COMMONEST) * FORMS))
    translated = (
        pl.when(pl.col("place").is_null())
        .then(token)  # a number
        .when(luck % 100 < 10)
        .then(small_word + " " + word)
        .when((luck % 100 < 20) & (pl.col("index") == pl.col("index").shift()))
        .then(None)
        .otherwise(word)
    )
    joined = tokens.select("index", text=translated).group_by("index", maintain_order=True).agg(pl.col("text"))
    return joined["text"].list.join(" ")
