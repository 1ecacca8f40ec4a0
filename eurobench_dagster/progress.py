"""The logger for people who wait: INFO is the current step, and a WARNING stays on screen and in Dagster's log."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

progress = logging.getLogger("eurobench.progress")
progress.setLevel(logging.INFO)


@contextmanager
def listening(listener: Callable[[logging.LogRecord], object], level: int = logging.INFO) -> Iterator[None]:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            listener(record)

    progress.addHandler(handler := Handler(level))
    try:
        yield
    finally:
        progress.removeHandler(handler)
