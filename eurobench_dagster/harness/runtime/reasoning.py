"""Separates a model's reasoning from its reply."""

import re

_TAG = r"(?:think|thinking|thought|reasoning)"
_END = re.compile(rf"</{_TAG}>|\[/{_TAG}\]|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>|assistantfinal", re.I)
_START = re.compile(rf"<{_TAG}>|\[{_TAG}\]|<\|begin_of_thought\|>|<\|channel\|>analysis", re.I)


def without_reasoning(reply: str) -> str:
    """What follows the last reasoning block. A block that was cut off holds no answer."""
    return _START.split(_END.split(reply)[-1])[0]
