"""Fits a task's requests to the model's back end, or stops the run before the first of them is sent."""

import inspect
from collections.abc import Sequence
from typing import Any

from lm_eval.api.instance import Instance
from lm_eval.api.model import CachingLM, TemplateLM

# For a reply that needs no stop. lm-eval sends an empty list to Anthropic as [null], which is refused.
NO_STOP = "<|endoftext|>"

_LENGTH_ALIASES = ("max_completion_tokens", "max_tokens", "max_new_tokens")
_SPECIAL_TOKENS = 8  # a prompt has no more tokens than bytes, but for these


def settle_reply_length(generation: dict[str, Any]) -> None:
    """A length that the user gave under another name would lose to the task's `max_gen_toks`."""
    for alias in _LENGTH_ALIASES:
        if alias in generation:
            generation["max_gen_toks"] = generation.pop(alias)


def check_likelihoods(task: str, instead: str, requests: Sequence[Instance]) -> None:
    if not isinstance(requests[0].args[0], str):  # the messages of a chat API
        raise ValueError(
            f"{task} is scored on likelihoods, which a chat API doesn't give. Run {instead} or a `_gen` group, "
            "or use `--model local-completions` with the model's Hugging Face `tokenizer`."
        )


def check_room(task: str, requests: Sequence[Instance], reply_tokens: int) -> None:
    """lm-eval would cut the prompt, down to nothing, to make room for the reply."""
    model = _model()
    if not isinstance(model, TemplateLM) or not getattr(model, "tokenized_requests", True):
        return  # the text goes to a server whole
    context = getattr(model, "max_length", None)
    if not context or getattr(model, "backend", None) == "seq2seq":
        return
    room = context - reply_tokens
    prompts = [request.args[0] for request in requests if isinstance(request.args[0], str)]
    suspects = [prompt for prompt in prompts if len(prompt.encode()) + _SPECIAL_TOKENS > room]
    longest = max((len(model.tok_encode(prompt)) for prompt in suspects), default=0)
    if suspects and longest > room:
        shorter = f", or shorten replies with `--gen_kwargs max_gen_toks={context - longest}`" * (context > longest)
        raise ValueError(
            f"{task}: its longest prompt ({longest:,} tokens) and a reply ({reply_tokens:,}) don't fit the context of "
            f"{context:,} that lm-eval takes the model to have, so prompts would be cut. Add the model's real context "
            f"to --model_args, as `max_length={longest + reply_tokens + 1}` or more{shorter}."
        )


def _model() -> object:
    """lm-eval hands a task no model, so this takes it from the `evaluate` call that is building the requests."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__") != "lm_eval.evaluator":
        frame = frame.f_back
    model = frame.f_locals.get("lm") if frame else None
    return model.lm if isinstance(model, CachingLM) else model
