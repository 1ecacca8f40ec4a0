"""Writes a mirror with every source at real size. All its text is stand-in nonsense, and its README says so."""

import random
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polars as pl

from eurobench_dagster.config.models import ENGLISH, TEST, Benchmark, Language
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import Build
from tools.upstream import write_source

MMLU_ROWS, LABELS_EACH = 14_042, 100  # all of MMLU's test split; Redux's sample of each subject
# Mean words in a question and an option; with these, files are about as large as the real ones.
WORDS = {"subjects": (42, 7), "questions": (21, 5), "passages": (13, 4), "maths": (45, 0)}
PASSAGE_WORDS = 78
_FIRST_LETTER = {
    "Cyrl": 0x430, "Grek": 0x3B1, "Arab": 0x627, "Armn": 0x561, "Beng": 0x995, "Deva": 0x915, "Ethi": 0x1200,
    "Geor": 0x10D0, "Gujr": 0xA95, "Guru": 0xA15, "Hang": 0xAC00, "Hans": 0x4E00, "Hant": 0x4E00, "Hebr": 0x5D0,
    "Jpan": 0x3042, "Khmr": 0x1780, "Knda": 0xC95, "Laoo": 0xE94, "Mlym": 0xD15, "Mymr": 0x1000, "Orya": 0xB15,
    "Sinh": 0xD9A, "Taml": 0xBAE, "Telu": 0xC15, "Thai": 0xE01, "Tibt": 0xF49,
}  # fmt: skip
_ALPHABET = "abcdefghiklmnoprstu"


def _ids(benchmark: Benchmark, split: str, scale: int) -> Iterator[str]:
    size = (benchmark.splits[split].size or 0) * scale
    if benchmark.shape == "passages":
        return (f"https://example.org/{number // 2}#{number % 2 + 1}" for number in range(size))
    parts = benchmark.levels or sorted(name for names in benchmark.categories.values() for name in names)
    if not parts:
        return (f"StandIn_{split}_{number}" for number in range(size))
    size = MMLU_ROWS * scale if benchmark.labels and split == TEST else size
    return (
        f"{part}/{number}" for place, part in enumerate(parts) for number in range(len(range(place, size, len(parts))))
    )


@cache
def _vocabulary() -> list[str]:
    chance = random.Random(0)
    return ["".join(chance.choices(_ALPHABET, k=chance.randint(2, 8))) for _ in range(5000)]


def _english(benchmark: Benchmark, scale: int) -> pl.DataFrame:
    chance = random.Random(benchmark.shape)
    question, option = WORDS[benchmark.shape]

    def text(words: int) -> str:
        chosen = chance.choices(_vocabulary(), k=chance.randint(words // 2 + 1, words * 3 // 2))
        return " ".join(chosen + ([str(chance.randint(2, 2000))] if chance.random() < 0.25 else []))

    rows, passage = [], ""
    for split in benchmark.splits:
        for id in _ids(benchmark, split, scale):
            choices = [text(option) for _ in range(4)] if option else []
            if benchmark.shape == "subjects" and chance.random() < 0.05:
                choices[3] = "None of the above"
            passage = text(PASSAGE_WORDS) if id.endswith("#1") else passage
            answer = chance.choices(range(4), [22, 24, 26, 28])[0] if option else str(chance.randint(1, 999))
            rows.append((split, id, text(question) + "?", choices, answer, passage))
    schema = ["split", "id", "question", "choices", "answer", "passage"]
    return pl.DataFrame(rows, schema=schema, orient="row").cast({"choices": pl.List(pl.String)})


def _translated(english: pl.DataFrame, lang: str, language: Language) -> pl.DataFrame:
    """Swaps the letters for others of the language's script. About one row in a hundred keeps its English question."""
    letters = random.Random(lang).sample(_ALPHABET, len(_ALPHABET))
    if first := _FIRST_LETTER.get(language.scripts[0]):
        letters = [chr(first + ord(letter) % 16) for letter in letters]
    elif language.letters:
        letters[0] = language.letters[0]

    def swap(text: pl.Expr) -> pl.Expr:
        return text.str.replace_many(list(_ALPHABET), letters)

    forgotten = pl.int_range(pl.len()) % 100 == sum(lang.encode()) % 100
    return english.with_columns(
        swap(pl.col("passage")),
        pl.col("choices").list.eval(swap(pl.element())),
        question=pl.when(forgotten).then("question").otherwise(swap(pl.col("question"))),
    )


def write_mirror(folder: Path, scale: int = 1, languages: str = "europe") -> None:
    build = Build.open(Options(languages=languages))
    for benchmark in build.benchmarks.values():
        english = in_sample = _english(benchmark, scale)
        if benchmark.labels:
            number = pl.col("id").str.extract(r"(\d+)$").cast(pl.Int64)
            labels = english.filter(number < LABELS_EACH * scale, split=TEST)
            sound = pl.int_range(pl.len()).shuffle(0) < (benchmark.splits[TEST].size or 0) * scale
            labels = labels.with_columns(
                verdict=pl.when(sound).then(pl.lit("ok")).otherwise(pl.lit("wrong_groundtruth"))
            )
            write_source(folder, benchmark.labels, labels)
            in_sample = labels.filter(verdict="ok").drop("verdict")
        for lang, entry in benchmark.languages.items():
            rows = in_sample.head(entry.size * scale) if entry.size else english
            rows = rows if lang == ENGLISH else _translated(rows, lang, build.config.languages[lang])
            if benchmark.missing == "drop" and lang != ENGLISH:  # each language has lost a few items
                rows = rows.filter(pl.int_range(pl.len()) % 400 != sum(lang.encode()) % 400)
            for source in entry.sources:
                write_source(folder, source, rows)
    (folder / "README.md").write_text("Stand-in text for timing builds. None of this is benchmark data.\n")


def reword(folder: Path, lang: str, benchmarks: list[str]) -> None:
    """Changes the questions of a language's best source, in the named benchmarks or in all."""
    for benchmark in Build.open(Options(benchmarks=tuple(benchmarks))).benchmarks.values():
        source = benchmark.languages[lang].sources[0]
        for path in (folder / str(source.repo)).glob(source.files[0].format(name=source.name, split=TEST, part="*")):
            data = path.read_bytes()
            if path.suffix == ".parquet":
                pl.read_parquet(data).with_columns(pl.col("question") + "?").write_parquet(path)
            else:
                path.write_bytes(data.replace(b"?", b" ?", 20))
