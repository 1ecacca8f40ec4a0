"""Times `eurobench compare --html` on a million samples: 6 models on an MMLU of 32 languages and 5,315 items.

The logs are made up, with lm-eval's layout and MMLU's text lengths. They take 4 GB in the temporary folder, and
15 GB with `--shots 5`. Exits with 1 if the run takes over a minute or 2 GB.
"""

import argparse
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from eurobench_dagster.harness.runtime.spec import TaskSpec

ITEMS, SUBJECTS = 5315, 57
LANGUAGES = ["en", *(f"l{number}" for number in range(31))]
TIME = "2026-01-01T00-00-00.000000"
MAX_SECONDS, MAX_GB = 60, 2


def templates(task: TaskSpec, shots: int) -> list[tuple[int, str]]:
    """Each item's answer, and its line with gaps for the pick and the score."""
    lines = []
    for number in range(ITEMS):
        perm = random.Random(number).sample(range(4), 4)
        answer, subject = number % 4, number % SUBJECTS
        question = f"{task.lang} {number} " + "Wofür steht das? " * 14
        choices = [f"{place} " + "Für etwas. " * 5 for place in perm]
        prompt = "\n".join([question, *choices, "Answer:"]) * (1 + shots)
        doc = {
            "id": f"subject_{subject}/{number}",
            "question": question,
            "choices": choices,
            "answer": answer,
            "answer_original": perm[answer],
            "perm": perm,
            "shuffled": True,
            "lang": task.lang,
            "translation_tier": "human",
            "source_dataset": "made/up",
            "subject": f"subject_{subject}",
            "subject_category": f"category_{subject % 6}",
            "idx": number,
            "eurobench": vars(task) | {"pins": None if number % 17 else "ABC|D", "pick": "PICK"},
        }
        sample = {
            "doc_id": number,
            "doc": doc,
            "target": str(answer),
            "arguments": {f"gen_args_{n}": {"arg_0": prompt, "arg_1": f" {letter}"} for n, letter in enumerate("ABCD")},
            "resps": [[["-1.3862943611198906", "False"]]] * 4,
            "filtered_resps": [["-1.3862943611198906", "False"]] * 4,
            "filter": "none",
            "metrics": ["acc"],
            **dict.fromkeys(["doc_hash", "prompt_hash", "target_hash"], "0" * 64),
            "acc": "SCORE",
        }
        lines.append(
            (answer, json.dumps(sample, ensure_ascii=False).replace('"PICK"', "%d").replace('"SCORE"', "%.1f"))
        )
    return lines


def write_logs(root: Path, models: int, shots: int) -> None:
    tasks, chance = [TaskSpec("eb-benchmark", "mmlu", lang, "letter") for lang in LANGUAGES], random.Random(0)
    folders = [root / f"model-{number}" for number in range(models)]
    for folder in folders:
        folder.mkdir()
        results = {
            "model_name": folder.name,
            "config": {"model": "hf", "model_args": {}},
            "results": {task.name: {} for task in tasks},
            "n-shot": {task.name: shots for task in tasks},
            "n-samples": {task.name: {"original": ITEMS, "effective": ITEMS} for task in tasks},
        }
        (folder / f"results_{TIME}.json").write_text(json.dumps(results))
    for task in tasks:
        lines = templates(task, shots)
        for folder in folders:
            with (folder / f"samples_{task.name}_{TIME}.jsonl").open("w", encoding="utf-8") as file:
                for answer, line in lines:
                    pick = answer if chance.random() < 0.4 else chance.randrange(4)
                    print(line % (pick, pick == answer), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=6)
    parser.add_argument("--shots", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        write_logs(root, options.models, options.shots)
        size = sum(path.stat().st_size for path in root.glob("*/*"))
        start = time.perf_counter()
        command = [sys.executable, "-m", "eurobench_dagster", "compare", name, "--html", str(root / "page.html")]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        page, samples = (root / "page.html").read_text(encoding="utf-8"), options.models * len(LANGUAGES) * ITEMS
    if f"{samples:,} samples" not in page:
        sys.exit("The page does not cover every sample.")
    memory = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    print(
        f"{samples:,} samples, {size / 1e9:.1f} GB: {seconds:.0f} s, {usage.ru_utime + usage.ru_stime:.0f} s of CPU, "
        f"{memory:.2f} GB at the peak; the page has {len(page) / 1e6:.1f} MB"
    )
    sys.exit(seconds > MAX_SECONDS or memory > MAX_GB)


if __name__ == "__main__":
    main()
