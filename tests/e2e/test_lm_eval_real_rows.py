"""Mock models through the real lm-eval, on whole releases."""

import json
import shutil
import subprocess
import sys
import zlib
from collections import Counter

import pytest

from eurobench_dagster.release.reader import Release

pytest.importorskip("lm_eval")
pytest.importorskip("math_verify")

from lm_eval.tasks import TaskManager
from lm_eval.tasks._yaml_loader import load_yaml

from tests.harness.mocks import PolicyLM, always, imperfect, oracle, run_lm_eval, task_manager

pytestmark = pytest.mark.e2e

# lm-eval's command line, where neither this package nor a connection can be had.
ISOLATED_LM_EVAL = """
import os, sys
sys.modules["eurobench_dagster"] = None
def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print("network use", file=sys.stderr, flush=True)
        os._exit(3)
sys.addaudithook(refuse)
from lm_eval.__main__ import cli_evaluate
from lm_eval.models.dummy import DummyLM
DummyLM.tokenizer = None  # it would download GPT-2's
cli_evaluate()
"""


class ArbitraryLM(PolicyLM):
    """Its likelihoods depend on every character of the prompt and the option."""

    def loglikelihood(self, requests):
        return [(-zlib.crc32("|".join(request.args).encode()) / 1e8, False) for request in requests]


@pytest.fixture(scope="module")
def all_tasks(real_release):
    return TaskManager(include_path=real_release / "tasks")


@pytest.mark.parametrize("built", ["sample_release", "real_release"])
def test_the_oracle_scores_full_marks_on_every_task(built, request):
    release = request.getfixturevalue(built)
    tasks = task_manager(release).all_subtasks
    results = run_lm_eval(release, tasks, oracle(), limit=10, num_fewshot=1)
    assert all(results["samples"][task] for task in tasks)
    assert imperfect(results) == []


@pytest.mark.parametrize("form", ["", "_cloze", "_gen_native", "_circular"])
def test_the_oracle_scores_full_marks_on_every_item(real_release, form):
    configs = ["mmlu_en", "mmlu_fr", "belebele_de", "arc_easy_en", "arc_challenge_de", "okapi_arc_uk"]
    results = run_lm_eval(real_release, [f"eurobench_{config}{form}" for config in configs], oracle())
    left_out = len(Release.open(real_release).pins("mmlu", "test")) if form == "_cloze" else 0
    assert len(results["samples"][f"eurobench_mmlu_en{form}"]) == 5315 - left_out
    assert imperfect(results) == []


def test_every_published_maths_answer_is_right_in_a_box(real_release):
    results = run_lm_eval(real_release, ["eurobench_polymath"], oracle())
    assert results["results"]["eurobench_polymath"]["sample_len"] == 7 * 500
    assert imperfect(results) == []


def test_no_letter_is_a_better_guess(real_release):
    results = run_lm_eval(real_release, ["eurobench_mmlu_en"], always("A"))
    assert f"{results['results']['eurobench_mmlu_en']['acc,none']:.1%}" == "25.0%"
    source_keys = Counter(sample["doc"]["answer_original"] for sample in results["samples"]["eurobench_mmlu_en"])
    assert f"{source_keys[3] / source_keys.total():.1%}" == "27.6%"


def test_a_limit_covers_every_subject(real_release):
    samples = run_lm_eval(real_release, ["eurobench_mmlu_en"], oracle(), limit=100)["samples"]["eurobench_mmlu_en"]
    subjects = Counter(sample["doc"]["subject"] for sample in samples)
    assert (len(subjects), max(subjects.values())) == (57, 2)


def test_no_name_is_one_of_lm_evals_own(real_release, all_tasks):
    stock = set(TaskManager().all_tasks)
    ours = {path.stem for path in (real_release / "tasks").glob("*.yaml")}
    assert {"arc_de", "mmlu"} <= stock
    assert set(all_tasks.all_tasks) - stock == ours


@pytest.mark.parametrize("lang", ["de", "uk"])
def test_okapi_cloze_agrees_with_the_stock_task(real_release, real_hub, all_tasks, tmp_path, lang):
    local = {"data_files": {"test": str(real_hub / f"alexandrainst/m_arc/data/{lang}/test.jsonl")}}
    stock = load_yaml(all_tasks.task_index[f"arc_{lang}"].yaml_path) | {
        "dataset_path": "json",
        "dataset_name": None,
        "dataset_kwargs": local | {"cache_dir": str(tmp_path)},
        "training_split": None,
        "validation_split": None,
    }
    ours = f"eurobench_okapi_arc_{lang}_cloze"
    samples = run_lm_eval(real_release, [stock, ours], ArbitraryLM(None), task_manager=all_tasks)["samples"]
    theirs = {sample["doc"]["id"].rpartition("/")[2]: sample for sample in samples[f"arc_{lang}"]}
    compared = 0
    for sample in samples[ours]:
        row, other = sample["doc"], theirs[sample["doc"]["id"]]
        if any("[" in text or "  " in text for text in [row["question"], *row["choices"]]):
            continue
        assert sorted(sample["arguments"]) == sorted(other["arguments"])
        if row["choices"].count(row["choices"][row["answer"]]) == 1:
            assert (sample["acc"], sample["acc_norm"]) == (other["acc"], other["acc_norm"])
            compared += 1
    assert compared > 1080


def test_a_moved_release_runs_without_this_package_or_a_network(sample_release, tmp_path):
    moved = shutil.copytree(sample_release, tmp_path / "a folder.v2" / "moved")
    tasks = "eurobench,eurobench_gen_native,eurobench_belebele_circular"
    options = ["--model", "dummy", "--tasks", tasks, "--limit", "4", "--log_samples", "--output_path", "out"]
    command = [sys.executable, "-c", ISOLATED_LM_EVAL, "--include_path", "a folder.v2/moved/tasks", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    results = json.loads(next(tmp_path.glob("out/*/results_*.json")).read_text())
    assert set(results["versions"].values()) == {Release.open(moved).manifest.release_id}
    assert {"acc,none", "weighted,none"} <= set(results["groups"]["eurobench"])
