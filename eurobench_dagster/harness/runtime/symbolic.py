"""Mathematical equality by math-verify, from any thread.

Its time limits are alarms, which only a main thread can set. Other threads ask a child process that runs this file.
"""

import atexit
import json
import logging
import subprocess
import sys
import threading
from functools import cache
from typing import Any

TOLERANCE = 1e-4

_LOCK = threading.Lock()
_log = logging.getLogger("lm_eval.eurobench")


def same_maths(published: str, given: str, seconds: int) -> bool:
    if threading.current_thread() is threading.main_thread():
        return _compare(published, given, seconds)
    with _LOCK:
        child: Any = _child()
        print(json.dumps([published, given, seconds]), file=child.stdin, flush=True)
        verdict = child.stdout.readline()
        if not verdict:  # this answer ended it, as by using up the memory
            _log.warning("math-verify ended without comparing %r with %r, so it counts as wrong.", given, published)
            _child.cache_clear()
        return verdict.strip() == "True"


@cache
def _child() -> "subprocess.Popen[str]":
    """It finds the packages that this process finds, and ends when its input does."""
    paths = list(map(str, sys.path))
    start = f"import runpy, sys; sys.path[:] = {paths!r}; runpy.run_path({__file__!r}, run_name='__main__')"
    child = subprocess.Popen([sys.executable, "-c", start], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(child.communicate)
    return child


def _compare(published: str, given: str, seconds: int) -> bool:
    from math_verify import LatexExtractionConfig, parse, verify
    from math_verify.errors import TimeoutException
    from math_verify.utils import timeout

    expected, found = (
        parse(rf"\boxed{{{text}}}", [LatexExtractionConfig()], "no_fallback", "first_match", seconds)
        for text in (published, given)
    )
    if not verify(expected, found, timeout_seconds=seconds):
        return False
    try:
        return not timeout(seconds)(_different_numbers)(expected[0], found[0])
    except (Exception, TimeoutException):  # SymPy raises all kinds, and a run's replies have been paid for
        return False


def _different_numbers(expected: Any, found: Any) -> bool:
    """math-verify ignores small differences, so it finds any two tiny numbers equal."""
    if not all(getattr(value, "is_number", False) and value.is_finite is not False for value in (expected, found)):
        return False
    expected, found = (value.doit().evalf(30) for value in (expected, found))
    return bool(abs(expected - found) > TOLERANCE * abs(expected))


if __name__ == "__main__":
    verdicts, sys.stdout = sys.stdout, sys.stderr  # the LaTeX parser may print
    for request in sys.stdin:
        print(_compare(*json.loads(request)), file=verdicts, flush=True)
