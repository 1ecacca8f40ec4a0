"""A small real model runs each form through lm-eval's `hf` back end."""

import pytest

pytest.importorskip("lm_eval")
pytest.importorskip("math_verify")

from tests.harness.mocks import run_lm_eval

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
    for module in ("torch", "transformers", "accelerate"):  # not on collection: the quick tests run without them
        pytest.importorskip(module)
    from huggingface_hub import snapshot_download
    from lm_eval.models.huggingface import HFLM

    try:
        path = snapshot_download(MODEL, allow_patterns=["config.json", "generation_*", "token*", "*.safetensors"])
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded ({type(error).__name__})")
    model = HFLM(path, dtype="float32", device="cpu", max_length=4096)
    model.name = MODEL
    return model


@pytest.mark.parametrize("chat", [False, True])
def test_each_form_runs(sample_release, model, chat):
    options = {"limit": 1, "num_fewshot": 1, "gen_kwargs": "max_gen_toks=12", "apply_chat_template": chat}
    logged = run_lm_eval(sample_release, TASKS, model, **options)["samples"]
    samples = [sample for task in TASKS for sample in logged[task]]
    assert len(samples) == len(TASKS)
    for sample in samples:
        row, (prompt, continuation) = sample["doc"], sample["arguments"][0]
        assert row["question"] in prompt
        assert prompt.endswith("<|im_start|>assistant\n") == chat
        if "acc" in sample:
            assert continuation.startswith(" ") != chat
            assert row["eurobench"]["pick"] in range(len(row["choices"]))
    assert any(sample["filtered_resps"][0].strip() for sample in samples if "unparsed" in sample)


@pytest.mark.parametrize("reply_tokens", [4096, 4090])
def test_a_context_with_no_room_for_the_prompt_is_refused(sample_release, model, reply_tokens):
    with pytest.raises(ValueError, match=r"don't fit the context of 4,096.*--gen_kwargs max_gen_toks=\d+"):
        run_lm_eval(sample_release, ["eurobench_polymath_de"], model, gen_kwargs={"max_gen_toks": reply_tokens})
