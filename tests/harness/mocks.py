"""Mock models, and a way to run them through the real lm-eval. Call `pytest.importorskip("lm_eval")` first.

results = run_lm_eval(release, ["eurobench_mmlu"], always("A"), output=tmp_path, limit=20)
"""

import re
from unittest.mock import patch

from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class PolicyLM(LM):
    """Answers as `policy(row)` says: a place in `choices`, a reply's text, or None for no answer.

    `row` is the item as the prompt shows it, so under `_circular` its `choices`, `answer` and `perm` are rotated.
    `row["eurobench"]` has the task's facts. The policy is asked once for each prompt, so it may use chance.
    """

    def __init__(self, policy, name="mock"):
        super().__init__()
        self.policy, self.name = policy, name

    def loglikelihood(self, requests):
        picks, scores = {}, []
        for request in requests:
            row, (prompt, continuation) = request.doc, request.args
            key = (request.task_name, request.doc_id, tuple(row["perm"]))
            if key not in picks:
                picks[key] = self._pick(row, prompt)
            options = row["choices"] if row["eurobench"]["form"] == "cloze" else LETTERS[: len(row["choices"])]
            wanted = picks[key] in range(len(options)) and continuation.strip() == options[picks[key]].strip()
            scores.append((-0.001, True) if wanted else (-100.0, False))
        return scores

    def generate_until(self, requests):
        picks = [self._pick(request.doc, request.args[0]) for request in requests]
        return [f"Answer: {LETTERS[pick]}" if isinstance(pick, int) else pick or "" for pick in picks]

    def loglikelihood_rolling(self, requests):
        raise NotImplementedError

    def _pick(self, row, prompt):
        """A policy reads the row, so the prompt must show that row last, with each option under its letter."""
        assert row["question"] in prompt
        if row["eurobench"]["form"] not in ("cloze", "maths"):
            mark = ":" if row["eurobench"]["setting"] in ("paper", "paper_enshot") else "."
            options = "".join(f"\n{LETTERS[place]}{mark} {choice}" for place, choice in enumerate(row["choices"]))
            _, shown, rest = prompt.rpartition(row["question"] + options)
            assert shown and re.fullmatch(r"\n[^\n]+", rest), f"the prompt doesn't end with {row['id']}"
        return self.policy(row)

    @property
    def tokenizer_name(self):
        return self.name

    def chat_template(self, chat_template=False):
        return "mock"

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        turns = "".join(f"<{turn['role']}>{turn['content']}</{turn['role']}>" for turn in chat_history)
        return turns + ("<assistant>" if add_generation_prompt else "")


def oracle():
    """Knows every answer."""
    return PolicyLM(lambda row: row["answer"] if "choices" in row else rf"\boxed{{{row['answer']}}}", "oracle")


def always(letter):
    return PolicyLM(lambda row: LETTERS.index(letter), f"always-{letter}")


def imperfect(results):
    """The task and id of each sample that lacks full marks."""
    return [
        (task, sample["doc"]["id"])
        for task, samples in results["samples"].items()
        for sample in samples
        if any(sample.get(metric, 1) != 1 for metric in ("acc", "acc_norm", "acc_all", "exact_match"))
    ]


def task_manager(release):
    """Without lm-eval's own tasks, which take seconds to index."""
    return TaskManager(include_path=release / "tasks", include_defaults=False)


def run_lm_eval(release, tasks, model, output=None, **options):
    """lm-eval's results, with `samples`. `options` are those of `simple_evaluate`: `limit`, `num_fewshot`, ...

    With `output`, writes `output/<model.name>/{results_*.json,samples_*.jsonl}`, as `--log_samples --output_path` does.
    """
    tracker = EvaluationTracker(output_path=str(output)) if output else None
    options = {
        "task_manager": options.get("task_manager") or task_manager(release),
        "torch_random_seed": None,
    } | options
    with patch("lm_eval.evaluator.add_env_info"):  # a second of listing packages on every run
        results = simple_evaluate(
            model=model, model_args={"pretrained": model.name}, tasks=list(tasks), evaluation_tracker=tracker, **options
        )
    if tracker:
        samples = results.pop("samples")
        tracker.save_results_aggregated(results=results, samples=samples)
        for task in results["configs"]:
            tracker.save_results_samples(task_name=task, samples=samples[task])
        results["samples"] = samples
    return results
