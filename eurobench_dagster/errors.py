"""Failures that a user can repair. The CLI prints them without a traceback."""

from collections.abc import Iterable


class EuroBenchError(Exception):
    """The message names the cause and the remedy."""


class SourceError(EuroBenchError):
    """A source is absent or doesn't match its config. A build may go on without it."""

    def __init__(self, message: str, setting: str = "files") -> None:
        super().__init__(message)
        self.setting = setting  # the key in the source's config that is most likely wrong


class NetworkError(EuroBenchError):
    """The Hub didn't answer. Never skipped: an outage must not swap a translation for a worse one."""


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values for a message: `a, b, c and 4 more`."""
    texts = [str(value) for value in values]
    rest = len(texts) - limit
    return ", ".join(texts[:limit]) + (f" and {rest:,} more" if rest > 0 else "")
