"""The classes that the task files name. lm-eval runs this file alone, so it imports `runtime/` as a package.

It stands beside the task files, the only place where an lm-eval that is too old finds it and can be told so.
"""

import hashlib
import importlib
import importlib.metadata
import sys
from pathlib import Path
from types import ModuleType

from packaging.version import Version

_FOLDER = Path(__file__).with_name("runtime")
# One process may load several releases.
_PACKAGE = f"eurobench_runtime_{hashlib.sha256(bytes(_FOLDER)).hexdigest()[:16]}"

_installed = importlib.metadata.version("lm_eval")
if Version(_installed).release < (0, 4, 13):
    raise ImportError(
        f"EuroBench's tasks need lm-eval 0.4.13 or later, not {_installed}. Run `pip install -U lm-eval`."
    )

sys.modules.setdefault(_PACKAGE, ModuleType(_PACKAGE)).__path__ = [str(_FOLDER)]
_choice = importlib.import_module(f"{_PACKAGE}.choice_tasks")

LetterTask = _choice.LetterTask
ClozeTask = _choice.ClozeTask
GenTask = _choice.GenTask
CircularTask = _choice.CircularTask
MathsTask = importlib.import_module(f"{_PACKAGE}.maths_task").MathsTask
