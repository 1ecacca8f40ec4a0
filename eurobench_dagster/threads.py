"""Work on several languages at once. polars, hashing and file access all release Python's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")
WORKERS = min(4, os.cpu_count() or 1)


def in_parallel(work: Callable[[T], R], items: Iterable[T], at_most: int | None = None) -> Iterator[R]:
    """The results in the items' order, each as soon as it is there. An error cancels what hasn't begun."""
    with ThreadPoolExecutor(min(WORKERS, at_most or WORKERS)) as pool:
        yield from pool.map(work, items)
