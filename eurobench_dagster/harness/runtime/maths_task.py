"""The task of a free-form maths benchmark."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

from .backend import NO_STOP
from .base_task import ReleaseTask
from .maths import boxed_answer, level_mean, same_answer, weighted_mean
from .prompts import maths_prompt
from .spec import Row


class MathsTask(ReleaseTask):
    def configure(self, config: dict[str, Any]) -> dict[str, Any]:
        if importlib.util.find_spec("math_verify") is None:  # now, not after hours of generation
            raise ImportError(f"{config['task']} is scored with math-verify. Run `pip install math-verify`.")
        return config | {"generation_kwargs": {"until": [NO_STOP]} | config["generation_kwargs"]}

    def aggregation_of(self, metric: str) -> str | Callable[[list[Any]], float]:
        if metric == "weighted":
            return partial(weighted_mean, weights=self.benchmark.weights)
        return level_mean if metric.startswith("exact_match_") else "mean"

    def doc_to_text(self, doc: Row, _template: Any = None) -> str:
        return maths_prompt(doc, self.words)

    def doc_to_target(self, doc: Row, _template: Any = None) -> str:
        return doc["answer"]

    def process_results(self, doc: Row, results: list[str]) -> dict[str, Any]:
        boxed = doc["eurobench"]["boxed"] = boxed_answer(results[0] or "")
        seconds = self.release.settings["maths_seconds"]
        right = float(boxed is not None and same_answer(doc["answer"], boxed, self.words["decimal_comma"], seconds))
        # Every item reports every metric: on several GPUs, lm-eval keeps only those that the first one saw.
        by_level = {f"exact_match_{level}": right if level == doc["level"] else None for level in self.benchmark.levels}
        weighted = {"weighted": (doc["level"], right)} if self.benchmark.weights else {}
        return {"exact_match": right, "unparsed": float(boxed is None), **by_level, **weighted}
