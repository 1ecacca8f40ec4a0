"""Tiny model-written sources in the six formats. Only a right option's text starts with `right`."""

import io
import json
import tarfile
import zipfile

from eurobench_dagster.config.folder import DEFAULT_FOLDER
from eurobench_dagster.training.settings import load_training_settings

SETTINGS = load_training_settings(DEFAULT_FOLDER)
LONG_SENTENCE = (
    "The lighthouse keeper counted forty-one grey seals on the northern rocks before the autumn fog rolled in"
)
TEST_PASSAGE = f'{LONG_SENTENCE}. He wrote ""plenty"" in the log.'
SCIQ_DEV = "SciQ dataset-2 3/valid.json"


def options(tag, key, count=4):
    return [f"{'right' if place == key else 'wrong'} {tag} {place}" for place in range(count)]


def race_article(id, questions=("Who?", "Where?", "Why?", "Tom is _ ."), article="Tom rows. He is tired."):
    numbers = range(len(questions))
    choices, keys = [options(id, n % 4) for n in numbers], ["ABCD"[n % 4] for n in numbers]
    return json.dumps({"id": id, "article": article, "questions": questions, "options": choices, "answers": keys})


def sciq_row(number, **changes):
    wrong = {f"distractor{n}": f"wrong {n}" for n in (1, 2, 3)}
    return {"question": f"What is {number}?", "support": "Ice melts.", "correct_answer": "right", **wrong, **changes}


def multirc_file(id, verdicts=("001000", "1000", "1100", "010")):
    questions = [
        {
            "idx": str(idx),
            "question": f"Which {idx}?",
            "answers": [
                {"text": f"{'right' if mark == '1' else 'wrong'} {place}", "isAnswer": mark == "1"}
                for place, mark in enumerate(marks)
            ],
        }
        for idx, marks in enumerate(verdicts)
    ]
    text = "<b>Sent 1: </b>Bees hum.<br><b>Sent 2: </b>Owls don't.<br>"
    return json.dumps({"data": [{"id": id, "paragraph": {"text": text, "questions": questions}}]})


def mctest_story(id, story=r'"Go," said Ann.\newline\tabShe went.'):
    cells = [cell for key in range(4) for cell in [f"{'one' if key else 'multiple'}: At 3:0{key}?", *options(id, key)]]
    return "\t".join([id, "Author: 1", story, *cells]) + "\r\n"


def mcscript_file(questions_by_text=(3, 1)):
    def question(text, id):
        answers = "".join(
            f'<answer correct="{n == id % 2}" id="{n}" text="{"right" if n == id % 2 else "no"} {text} {id}"/>'
            for n in (0, 1)
        )
        return f'<question id="{id}" text="When {text} {id}?">{answers}</question>'

    instances = "".join(
        f'<instance id="{text}"><text>I made tea &amp; toast {text} .</text>'
        f"<questions>{''.join(question(text, id) for id in range(count))}</questions></instance>"
        for text, count in enumerate(questions_by_text)
    )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<data>{instances}</data>'


def reclor_file(split):
    rows = [
        {
            "id_string": f"{split}_{n}",
            "context": "So. " * 30,
            "question": "Thus _?",
            "answers": options(n, n),
            "label": n,
        }
        for n in range(4)
    ]
    return json.dumps(rows)


FILES = {
    "race": {
        **{
            f"RACE/{split}/{level}/{number}.txt": race_article(f"{level}{number}.txt")
            for number, split in enumerate(["train", "dev", "test"])
            for level in ("middle", "high")
        },
        "RACE/train/high/7.txt": race_article("high7.txt", ()),
        "RACE/train/high/8.txt": race_article("high8.txt", ["Who?"], TEST_PASSAGE.replace('""', '"')),
        "RACE/train/high/._8.txt": "\0a Mac's resource fork",
    },
    "sciq": {
        "SciQ dataset-2 3/train.json": json.dumps([*map(sciq_row, range(8)), sciq_row(8, support=" ")]),
        SCIQ_DEV: json.dumps([*map(sciq_row, range(3)), sciq_row(3, distractor1="right")]),
        "__MACOSX/SciQ dataset-2 3/._train.json": "\0",
    },
    "multirc": {
        "splitv2/train_456-fixedIds.json": multirc_file("news/a.txt"),
        "splitv2/dev_83-fixedIds.json": multirc_file("news/b.txt"),
    },
    "mctest": {
        "MCTest/mc500.train.tsv": mctest_story("mc500.train.0") + mctest_story("mc500.train.1", "He ran. " * 26),
        "MCTest/mc500.train.ans": "A\tB\tC\tD\r\n" * 2,
        "MCTest/mc500.dev.tsv": mctest_story("mc500.dev.0"),
        "MCTest/mc500.dev.ans": "A\tB\tC\tD\r\n",
    },
    "mcscript": {"train-data.xml": mcscript_file()},
    "reclor": {"train.json": reclor_file("train"), "val.json": reclor_file("val")},
}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    """A value that is a `TarInfo` goes in as it is."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, text in files.items():
            if isinstance(text, tarfile.TarInfo):
                archive.addfile(text)
            else:
                member = tarfile.TarInfo(name)
                member.size = len(text.encode())
                archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def packed(name):
    return (tarred if name == "race" else zipped)(FILES[name])


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_packed(folder):
    return write_files(folder, {source.archive: packed(name) for name, source in SETTINGS.sources.items()})


def write_mirror(folder):
    row = {
        "link": "x",
        "question_number": 1,
        "flores_passage": TEST_PASSAGE,
        "question": "?",
        "correct_answer_num": "1",
    }
    row |= {f"mc_answer{n}": str(n) for n in range(1, 5)}
    return write_files(folder, {"facebook/belebele/data/eng_Latn.jsonl": json.dumps(row)})
