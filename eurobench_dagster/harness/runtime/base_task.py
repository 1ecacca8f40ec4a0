"""What all forms share: rows from the release, metrics, and what the logs keep."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from lm_eval.api.task import ConfigurableTask

from .backend import check_likelihoods, check_room, settle_reply_length
from .release import own_release
from .spec import TEST, Row, TaskSpec, fingerprint

# Keys of a task file that this code takes the place of.
_FIXED = {"doc_to_text", "doc_to_target", "doc_to_choice", "process_docs", "process_results", "fewshot_split"}


class Rows(list[Row]):
    """As much of a `datasets.Dataset` as lm-eval uses, with no cache on disk to go stale."""

    @property
    def features(self) -> dict[str, None]:
        return dict.fromkeys(self[0])


class ReleaseTask(ConfigurableTask):
    def __init__(self, config: dict[str, Any]) -> None:
        if fixed := sorted(_FIXED & set(config)):
            raise ValueError(f"{config['task']} cannot take {fixed}. Change prompts.yaml and build the release again.")
        self.spec = TaskSpec(**config["metadata"]["eurobench"])
        self.release = own_release(self.spec.release_id)
        self.benchmark = self.release.benchmark(self.spec.benchmark)
        self.words = self.release.settings["prompts"][self.spec.prompt_lang]
        self.seed: int | None = None
        metrics = [
            {"metric": name, "aggregation": self.aggregation_of(name), "higher_is_better": name != "unparsed"}
            for name in self.benchmark.metrics(self.spec.form)
        ]
        own = {"test_split": TEST, "metric_list": metrics, "process_results": f"{type(self).__name__}.process_results"}
        super().__init__(config=self.configure(own | {key: value for key, value in config.items() if key != "class"}))

    def configure(self, config: dict[str, Any]) -> dict[str, Any]:
        """What lm-eval is to read, given the task file's keys."""
        return config

    def aggregation_of(self, metric: str) -> str | Callable[[list[Any]], float]:
        return "mean"

    def override_metric(self, metric_name: str) -> None:
        """Under --predict_only the metrics stay, as scoring is what adds the picks to the logs."""

    def items(self) -> list[Row]:
        return self.release.items(self.spec)

    def download(self, *_: Any, **__: Any) -> None:
        self.dataset = {TEST: Rows(self.items())}

    def fewshot_docs(self) -> None:
        """Nothing for lm-eval's sampler, which isn't told the item."""

    def set_fewshot_seed(self, seed: int | None = None) -> None:
        self.seed = seed

    def doc_iterator(self, **selection: Any) -> Iterator[tuple[int, Row]]:
        """Fresh copies, to which `process_results` adds the model's pick before lm-eval logs them."""
        pins, english = self.benchmark.pins.get(TEST, {}), self.release.english(self.spec.benchmark, TEST)
        run = vars(self.spec) | {"shots": self.config.num_fewshot, "level_weights": self.benchmark.weights or None}
        for index, row in super().doc_iterator(**selection):
            own = {"pins": pins.get(row["id"]), "fingerprint": fingerprint(english[row["id"]])}
            yield index, row | {"eurobench": run | own}

    def build_all_requests(self, **options: Any) -> None:
        """Never from lm-eval's cache, whose key leaves out the release, the seed, --samples and --gen_kwargs."""
        generation = self.config.generation_kwargs or {}
        settle_reply_length(generation)
        super().build_all_requests(**options | {"cache_requests": False})
        if self.OUTPUT_TYPE == "generate_until":
            check_room(self.task_name, self.instances, int(generation["max_gen_toks"]))
        else:
            generative = replace(self.spec, form="gen", setting=None if self.spec.paper else self.spec.setting)
            check_likelihoods(self.task_name, generative.name, self.instances)
