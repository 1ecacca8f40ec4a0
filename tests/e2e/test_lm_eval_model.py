"""A small real model runs each form from lm-eval's command line."""

import json
import os
import subprocess
import sys

import pytest

for module in ("lm_eval", "math_verify", "torch", "transformers", "accelerate"):
    pytest.importorskip(module)

pytestmark = pytest.mark.e2e

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TASKS = [
    "eurobench_mmlu_en",
    "eurobench_mmlu_en_cloze",
    "eurobench_mmlu_en_gen",
    "eurobench_mmlu_en_circular",
    "eurobench_arc_challenge_de_gen_native",
    "eurobench_polymath_de",
]


@pytest.fixture(scope="module")
def model():
    from huggingface_hub import snapshot_download

    try:
        return snapshot_download(MODEL, allow_patterns=["config.json", "generation_*", "token*", "*.safetensors"])
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded ({type(error).__name__})")


@pytest.mark.parametrize("chat", [False, True])
def test_each_form_runs(sample_release, model, tmp_path, chat):
    command = [sys.executable, "-m", "lm_eval", "--include_path", sample_release / "tasks", "--tasks", ",".join(TASKS)]
    command += ["--model", "hf", "--model_args", f"pretrained={model},dtype=float32", "--device", "cpu"]
    command += ["--limit", "1", "--num_fewshot", "1", "--gen_kwargs", "max_gen_toks=12"]
    command += ["--log_samples", "--output_path", tmp_path, *(["--apply_chat_template"] if chat else [])]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr[-3000:]

    samples = [json.loads(line) for path in tmp_path.glob("*/samples_*") for line in path.read_bytes().splitlines()]
    assert len(samples) == len(TASKS)
    for sample in samples:
        row, request = sample["doc"], sample["arguments"]["gen_args_0"]
        assert row["question"] in request["arg_0"]
        assert request["arg_0"].endswith("<|im_start|>assistant\n") == chat
        if "acc" in sample:
            assert request["arg_1"].startswith(" ") != chat
            assert row["eurobench"]["pick"] in range(len(row["choices"]))
    assert any(sample["filtered_resps"][0].strip() for sample in samples if "unparsed" in sample)
