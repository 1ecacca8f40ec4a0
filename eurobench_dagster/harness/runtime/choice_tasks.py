"""The four forms of a multiple-choice benchmark."""

import logging
from functools import cached_property
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.samplers import FirstNSampler

from . import prompts
from .backend import NO_STOP
from .base_task import ReleaseTask
from .examples import choose_examples
from .extract import extract_choice
from .picks import cloze_pick, likeliest, reordered, rotations
from .spec import ENGLISH, LETTERS, TEST, Row

Likelihoods = list[tuple[float, bool]]

_log = logging.getLogger("lm_eval.eurobench")


class LetterTask(ReleaseTask):
    """Scores the likelihood of each letter."""

    def configure(self, config: dict[str, Any]) -> dict[str, Any]:
        return config | {"doc_to_choice": f"{type(self).__name__}.doc_to_choice"}  # lm-eval asks whether it is set

    def doc_to_text(self, doc: Row, _template: Any = None) -> str:
        if self.spec.paper:
            return prompts.paper_prompt(doc)
        text = prompts.question_prompt(doc, self.words)
        return f"{prompts.instruction(doc, self.words)}\n\n{text}" if doc.get("opens_prompt") else text

    def doc_to_choice(self, doc: Row, _template: Any = None) -> list[str]:
        return list(LETTERS[: len(doc["choices"])])

    def doc_to_target(self, doc: Row, _template: Any = None) -> int | str:
        return doc["answer"]

    def fewshot_context(self, doc: Row, num_fewshot: int, **options: Any) -> Any:
        # The instruction opens the first user turn: `description` would need a system role, which some models lack.
        first, *others = [*self.examples(doc, num_fewshot), doc]
        *examples, item = [first | {"opens_prompt": True}, *others]
        self.sampler = FirstNSampler(examples)
        return super().fewshot_context(item, num_fewshot=num_fewshot, **options)

    def process_results(self, doc: Row, results: Any) -> dict[str, float]:
        pick = doc["eurobench"]["pick"] = self.checked(doc, likeliest([score for score, _ in results]))
        return {"acc": float(pick == doc["answer"])}

    def checked(self, doc: Row, pick: int | None) -> int | None:
        if pick is None:
            _log.warning("%s, %s: no usable likelihoods (NaN?), so it counts as wrong.", self.task_name, doc["id"])
        return pick

    def examples(self, doc: Row, count: int) -> list[Row]:
        if count <= 0:
            return []
        item = self.release.english(self.spec.benchmark, TEST)[doc["id"]]
        chosen = choose_examples(item, self.pool, count, self.seed)
        if len(chosen) < count:
            raise ValueError(
                f"{self.task_name}: `{self.spec.examples_from}` has only {len(chosen)} examples that don't give away "
                f"{doc['id']}, and {count} were asked for. Lower --num_fewshot."
            )
        return [self.shown_examples[key] for key in chosen]

    def suits(self, row: Row, split: str) -> bool:
        """Whether this form can show the row."""
        return True

    def items(self) -> list[Row]:
        return [row for row in super().items() if self.suits(row, TEST)]

    @cached_property
    def pool(self) -> list[Row]:
        split = self.spec.examples_from or TEST
        return [row for row in self.release.english(self.spec.benchmark, split).values() if self.suits(row, split)]

    @cached_property
    def shown_examples(self) -> dict[str, Row]:
        """The pool in the task's language, and in English where the language has no row."""
        english = {row["id"]: row for row in self.pool}
        if self.spec.examples_lang == ENGLISH:
            return english
        return english | self.release.rows(self.spec, self.spec.examples_from or TEST)


class ClozeTask(LetterTask):
    """Scores the likelihood of each option's text, with no options in the prompt."""

    def suits(self, row: Row, split: str) -> bool:
        return row["id"] not in self.benchmark.pins[split]

    def doc_to_text(self, doc: Row, _template: Any = None) -> str:
        return prompts.question_prompt(doc, self.words, with_options=False)

    def doc_to_choice(self, doc: Row, _template: Any = None) -> list[str]:
        return [choice or "-" for choice in doc["choices"]]  # models refuse to score nothing; the score is ignored

    def process_results(self, doc: Row, results: Likelihoods) -> dict[str, float]:
        scores = [score for score, _ in results]
        pick = self.checked(doc, cloze_pick(doc, scores, per_character=False))
        pick_norm = cloze_pick(doc, scores, per_character=True)
        doc["eurobench"] |= {"pick": pick, "pick_norm": pick_norm}
        return {"acc": float(pick == doc["answer"]), "acc_norm": float(pick_norm == doc["answer"])}


class GenTask(LetterTask):
    """Reads the letter from a reply."""

    def configure(self, config: dict[str, Any]) -> dict[str, Any]:
        any_row = next(iter(self.release.english(self.spec.benchmark, TEST).values()))
        self.stops = prompts.next_question(any_row, self.words)
        return config | {"generation_kwargs": {"until": self.stops} | config["generation_kwargs"]}

    def doc_to_target(self, doc: Row, _template: Any = None) -> str:
        return LETTERS[doc["answer"]]

    def construct_requests(self, doc: Row, ctx: Any, **options: Any) -> Instance:
        request = super().construct_requests(doc, ctx, **options)
        generation = request.args[1]
        if options.get("apply_chat_template") and generation["until"] == self.stops:
            generation["until"] = [NO_STOP]  # a chat model ends its own turn, and may first repeat the question
        return request

    def process_results(self, doc: Row, results: list[str]) -> dict[str, float]:
        pick = extract_choice(results[0] or "", doc["choices"], self.release.vocabulary, doc["question"])
        doc["eurobench"]["pick"] = pick
        return {"exact_match": float(pick == doc["answer"]), "unparsed": float(pick is None)}


class CircularTask(LetterTask):
    """Asks each item once for every place that its answer may take. They make one sample, so `--limit` splits none."""

    def orders(self, doc: Row) -> list[list[int]]:
        return rotations(len(doc["choices"]), doc["answer"], self.benchmark.pins[TEST].get(doc["id"]))

    def fewshot_context(self, doc: Row, num_fewshot: int, **options: Any) -> list[Any]:
        context = super().fewshot_context
        return [context(reordered(doc, order), num_fewshot, **options) for order in self.orders(doc)]

    def construct_requests(self, doc: Row, ctx: list[Any], **options: Any) -> list[Instance]:
        requests = []
        for order, context in zip(self.orders(doc), ctx, strict=True):
            requests += super().construct_requests(reordered(doc, order), context, **options)
        for index, request in enumerate(requests):
            request.idx = index  # lm-eval sorts results by it
        return requests

    def process_results(self, doc: Row, results: Likelihoods) -> dict[str, float]:
        scores, options = [score for score, _ in results], len(doc["choices"])
        turns = [
            {
                "order": order,
                "answer": order.index(doc["answer"]),
                "pick": self.checked(doc, likeliest(scores[turn * options : (turn + 1) * options])),
            }
            for turn, order in enumerate(self.orders(doc))
        ]
        doc["eurobench"] |= {"pick": turns[0]["pick"], "rotations": turns}
        right = [turn["pick"] == turn["answer"] for turn in turns]
        return {"acc": sum(right) / len(right), "acc_all": float(all(right))}
