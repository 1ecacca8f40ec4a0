"""The plain script that a build is timed against: `python -m benchmarks.baseline MIRROR OUT`.

It does the job as people do it with `datasets`: load, filter, map, shuffle and write. It reads each language's first
source only, and has no fallback, pins, balance, checks, ledger, audit, tasks or report.
"""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import datasets

from eurobench_dagster.config.load import load_config
from eurobench_dagster.config.models import Benchmark, Source

Row = dict[str, Any]
BUILDERS = {".parquet": "parquet", ".jsonl": "json", ".csv": "csv", ".arrow": "arrow"}


def load(mirror: Path, source: Source, split: str, part: str = "*") -> datasets.Dataset:
    pattern = source.files[0].format(name=source.name, split=source.splits.get(split, split), part=part)
    files = sorted(map(str, (mirror / str(source.repo)).glob(pattern)))
    builder = BUILDERS[Path(pattern).suffix]
    options = {"na_filter": False} if builder == "csv" else {}
    return datasets.load_dataset(builder, data_files=files, split="train", **options)


def common(row: Row, layout: str, seen: Counter[str]) -> Row:
    def item(id: str, question: str, choices: list[Any], answer: int, passage: str = "") -> Row:
        texts = [str(choice).strip() for choice in choices if choice is not None]
        return {"id": id, "question": question.strip(), "options": texts, "key": answer, "passage": passage}

    if layout in ("mmlu", "insait"):
        seen[row["subject"]] += 1
        return item(f"{row['subject']}/{seen[row['subject']] - 1}", row["question"], row["choices"], row["answer"])
    if layout == "mmmlu":
        return item(
            f"{row['Subject']}/{row['Unnamed: 0']}",
            row["Question"],
            [row[x] for x in "ABCD"],
            "ABCD".index(row["Answer"]),
        )
    if layout == "mmlux":
        subject, _, number = row["id"].split("/")
        return item(f"{subject}/{int(number) - 1}", row["question"], row["choices"], row["answer"])
    if layout == "eu_mmlu":
        return item(
            f"{row['Subject']}/{row['Index']}", row["Question"], [row[f"Choice_{n}"] for n in range(4)], row["Answer"]
        )
    if layout == "belebele":
        choices, key = [row[f"mc_answer{n}"] for n in range(1, 5)], int(row["correct_answer_num"]) - 1
        return item(f"{row['link']}#{row['question_number']}", row["question"], choices, key, row["flores_passage"])
    if layout in ("ai2_arc", "arcx"):
        return item(row["id"], row["question"], row["choices"]["text"], row["choices"]["label"].index(row["answerKey"]))
    choices, key = [row.get(f"option_{x}") for x in "abcde"], "ABCDE".index(row["answer"])
    if layout == "m_arc":
        return item(row["id"].split("/")[-1], row["instruction"], choices, key)
    subject, _, number = row["sample_id"].split("/")
    return item(f"{subject}/{number}", row["question"], choices, key)


def shuffle(row: Row) -> Row:
    perm = random.Random(row["id"]).sample(range(len(row["options"])), len(row["options"]))
    return {"options": [row["options"][place] for place in perm], "answer": perm.index(row["key"]), "perm": perm}


def build_split(mirror: Path, out: Path, benchmark: Benchmark, split: str) -> None:
    tables = {}
    for lang, entry in benchmark.languages.items():
        if source := next((source for source in entry.sources if split in (source.splits or [split])), None):
            table = load(mirror, source, split)
            if source.layout == "eu_mmlu":
                table = table.filter(lambda name: name == split, input_columns="Split")
            arguments: Row = {"layout": source.layout, "seen": Counter()}
            tables[lang] = table.map(common, fn_kwargs=arguments, remove_columns=table.column_names)
    english = tables["en"]
    wanted = set(english["id"][:])
    if benchmark.labels and split == "test":
        labels = load(mirror, benchmark.labels, split).filter(
            lambda verdict: verdict == "ok", input_columns="error_type"
        )
        sound = set(labels["question"][:])
        wanted = set(english.filter(sound.__contains__, input_columns="question")["id"][:])
    if benchmark.missing == "drop":
        wanted = wanted.intersection(*(table["id"][:] for table in tables.values()))
    for lang, table in tables.items():
        if len(table):
            kept = table.filter(wanted.__contains__, input_columns="id").map(shuffle).sort("id")
            kept.to_json(out / benchmark.name / lang / f"{split}.jsonl", force_ascii=False)


def main(mirror: Path, out: Path) -> None:
    datasets.disable_progress_bars()
    config = load_config()
    for benchmark in config.benchmarks.values():
        languages = {lang: entry for lang, entry in benchmark.languages.items() if config.languages[lang].europe}
        if benchmark.shape == "maths":
            for lang, entry in languages.items():
                load(mirror, entry.sources[0], "test").to_json(
                    out / benchmark.name / lang / "test.jsonl", force_ascii=False
                )
        else:
            for split in benchmark.splits:
                build_split(mirror, out, benchmark.model_copy(update={"languages": languages}), split)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
