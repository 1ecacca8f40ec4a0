"""The job as people commonly do it with `datasets`: one process, and `map` and `filter` row by row."""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import datasets

from benchmarks.scripts import Split, files, splits
from eurobench_dagster.config.models import Source

Row = dict[str, Any]
BUILDERS = {".parquet": "parquet", ".jsonl": "json", ".csv": "csv", ".arrow": "arrow"}


def load(mirror: Path, source: Source, split: str) -> datasets.Dataset:
    paths = files(mirror, source, split)
    builder = BUILDERS[paths[0].suffix]
    options = {"na_filter": False} if builder == "csv" else {}
    return datasets.load_dataset(builder, data_files=list(map(str, paths)), split="train", **options)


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
        return item(row["id"], row["question"], row["choices"], row["answer"])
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


def build(mirror: Path, out: Path, split: Split) -> None:
    tables = {lang: load(mirror, source, split.name) for lang, source in split.sources.items()}
    if split.benchmark.shape == "maths":
        for lang, table in tables.items():
            table.to_json(split.path(out, lang), force_ascii=False)
        return
    for lang, table in tables.items():
        if (layout := split.sources[lang].layout) == "eu_mmlu":
            table = table.filter(lambda name: name == split.name, input_columns="Split")
        arguments: Row = {"layout": layout, "seen": Counter()}
        tables[lang] = table.map(common, fn_kwargs=arguments, remove_columns=table.column_names)
    english = tables["en"]
    wanted = set(english["id"][:])
    if split.benchmark.labels and split.name == "test":
        labels = load(mirror, split.benchmark.labels, "test")
        sound = set(labels.filter(lambda verdict: verdict == "ok", input_columns="error_type")["question"][:])
        wanted = set(english.filter(sound.__contains__, input_columns="question")["id"][:])
    if split.benchmark.missing == "drop":
        wanted = wanted.intersection(*(table["id"][:] for table in tables.values()))
    for lang, table in tables.items():
        if len(table):
            kept = table.filter(wanted.__contains__, input_columns="id").map(shuffle).sort("id")
            kept.to_json(split.path(out, lang), force_ascii=False)


if __name__ == "__main__":
    datasets.disable_progress_bars()
    for each in splits():
        build(Path(sys.argv[1]), Path(sys.argv[2]), each)
