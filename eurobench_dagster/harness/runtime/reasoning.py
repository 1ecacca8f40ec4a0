"""Separates a model's reasoning from its reply."""

import re

# Model families bracket the same few names differently: <think>, [THINK], <seed:think>, ◁think▷, <|begin_of_thought|>.
_TAG = r"[<\[◁]\|?{}(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning|scratchpad)\|?[>\]▷]"
_STARTS = [_TAG.format("(?:(?:begin|start)_(?:of_)?)?"), r"<\|channel\|?>(?:analysis|thought)", r"<\|inner_prefix\|>"]
_ENDS = [
    _TAG.format("(?:/|end_(?:of_)?)"),
    r"<\|channel\|>final<\|message\|>|assistantfinal",  # the second is the first without special tokens
    r"<channel\|>",
    r"<\|inner_suffix\|>",
]
_START, _END = (re.compile("|".join(tags), re.I) for tags in (_STARTS, _ENDS))


def without_reasoning(reply: str) -> str:
    """What follows the last reasoning block. A block that was cut off holds no answer."""
    return _START.split(_END.split(reply)[-1])[0]
