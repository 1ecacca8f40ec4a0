"""Finds lm-eval's sample logs, and what the results file beside each says about its run."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.harness.runtime.spec import PREFIX, TaskSpec

_TIME = re.compile(r"_(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?)")  # ties a run's files together
_SPEC = TypeAdapter(TaskSpec)
# Model arguments that change no answer, or that must not be shown.
_INCIDENTAL = re.compile(
    r"(.*_)?(batch_size|parallel_size|api_key|secret|password)|(hf_|auth_|use_auth_)?token|headers?|device(_map)?"
    r"|parallelize|gpu_memory_utilization|num_concurrent|max_retries|timeout|cache_dir|trust_remote_code"
)


@dataclass(frozen=True)
class Log:
    """One task of one run. All but `path`, `task` and `model` come from the results file, if there is one."""

    path: Path
    task: TaskSpec
    model: str
    settings: dict[str, str] = field(default_factory=dict)  # whatever may change the answers
    shots: int | None = None
    task_items: int | None = None
    scored_items: int | None = None
    reported: dict[str, Any] = field(default_factory=dict)  # lm-eval's own scores

    @property
    def form(self) -> str:
        task = self.task
        return str(task.setting) if task.paper else task.form + ("_native" if task.native else "")

    @property
    def lang(self) -> str:
        task = self.task
        return f"cross_{task.passage_lang}_{task.lang}_{task.options_lang}" if task.setting == "cross" else task.lang

    @property
    def kind(self) -> str:
        return "cross" if self.task.setting == "cross" else "partial" if self.task.partial else "full"


def find_logs(paths: Sequence[Path], notes: list[str]) -> list[Log]:
    """The logs in and below `paths`, in that order. What is passed over goes into `notes`."""
    logs: dict[Path, Log] = {}
    for path in paths:
        if not path.exists():
            raise EuroBenchError(f"{path} does not exist. Name the folder that was lm-eval's --output_path.")
        before = len(notes)
        found = [log for folder, names in _folders(path) for log in _logs_in(folder, names, notes)]
        if not found and len(notes) == before:
            notes.append(f"{path} has no samples_*.jsonl. Run lm-eval with --log_samples and --output_path.")
        for log in found:
            logs.setdefault(log.path.resolve(), log)
    return list(logs.values())


def _folders(path: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder with the files to look at. A results file stands for its run."""
    if path.is_dir():
        for parent, folders, names in os.walk(path, onerror=_raise, followlinks=True):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield Path(parent), sorted(name for name in names if name.startswith("samples_") or _is_results(name))
    elif _is_results(path.name):
        yield path.parent, [path.name, *sorted(log.name for log in path.parent.glob(f"samples_*{_time(path.name)}*"))]
    else:
        yield path.parent, [path.name]


def _raise(error: OSError) -> None:
    raise error


def _time(name: str) -> str | None:
    return found[1] if (found := _TIME.search(name)) else None


def _is_results(name: str) -> bool:
    return name.endswith(".json") and not name.startswith((".", "samples_")) and _time(name) is not None


def _logs_in(folder: Path, names: list[str], notes: list[str]) -> list[Log]:
    times = {_time(name) for name in names}
    files = sorted(path for path in folder.glob("*.json") if _is_results(path.name) and _time(path.name) in times)
    runs = {_time(path.name): _read_results(path) for path in files}
    logs, foreign = [], []
    for path in (folder / name for name in names if not _is_results(name)):
        if path.name.startswith("samples_") and not path.name.startswith(f"samples_{PREFIX}_") and _time(path.name):
            foreign.append(_TIME.split(path.name)[0].removeprefix("samples_"))
        elif task := _task_of(path, notes):
            logs.append(_log(path, task, runs.get(_time(path.name), {})))
    if foreign:
        notes.append(f"{folder}: passed over logs of tasks that are not EuroBench's: {some(dict.fromkeys(foreign))}.")
    if unknown := [log.path.name for log in logs if log.scored_items is None]:
        notes.append(
            f"{folder}: no readable results_*.json goes with {some(unknown, 2)}. The model is named after the folder, "
            "and its settings, a --limit or lost lines cannot be seen. Copy the whole folder."
        )
    for path in (path for path in files if path.name in names):
        time = _time(path.name)
        tasks = [task for task in runs[time].get("n-samples", {}) if task.startswith(f"{PREFIX}_")]
        if unlogged := [task for task in tasks if not any(f"{task}_{time}" in name for name in names)]:
            notes.append(f"{path} has no samples for {some(unlogged, 3)}. Run lm-eval with --log_samples.")
    return logs


def _read_results(path: Path) -> dict[str, Any]:
    try:
        results = json.loads(path.read_bytes())
    except ValueError:
        return {}
    return results if isinstance(results, dict) else {}


def _task_of(path: Path, notes: list[str]) -> TaskSpec | None:
    with path.open("rb") as file:
        line = next((line for line in file if line.strip()), b"")
        more = bool(file.read(1))
    try:
        return _SPEC.validate_python(json.loads(line.decode("utf-8-sig"))["doc"]["eurobench"])
    except (LookupError, TypeError):
        cause = "its rows have no `doc.eurobench`, so it is not the log of a EuroBench task"
    except ValueError as error:
        cause = _why_unreadable(line, more, error)
    notes.append(f"Passed over {path}: {cause}.")
    return None


def _why_unreadable(line: bytes, more: bool, error: ValueError) -> str:
    if not line:
        return "it has no samples"
    if line.startswith((b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")):
        return "it is compressed. Unpack it first"
    if line.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer. Run `git lfs pull`"
    if isinstance(error, UnicodeError | json.JSONDecodeError) and line.startswith(b"{") and not more:
        return "it is cut short within its first sample. Copy it again"
    if isinstance(error, UnicodeError) or b"\0" in line:
        return "it is not UTF-8. Use the file as lm-eval wrote it"
    if isinstance(error, json.JSONDecodeError):
        return "its first line is not a JSON sample. Use the file as lm-eval wrote it"
    return "its `doc.eurobench` is not one that this version knows. Upgrade EuroBench"


def _log(path: Path, task: TaskSpec, results: dict[str, Any]) -> Log:
    try:
        sizes, shots, config = results["n-samples"][task.name], results["n-shot"][task.name], results["config"]
        arguments = config["model_args"] or {}
        if isinstance(arguments, str):
            arguments = dict(pair.strip().partition("=")[::2] for pair in arguments.split(","))
        settings = {name: value for name, value in arguments.items() if not _INCIDENTAL.fullmatch(name)} | {
            "backend": config["model"],
            "shots": shots,
            "fewshot_seed": config.get("fewshot_seed") if shots else None,
            "multiturn": results.get("fewshot_as_multiturn") if shots and results.get("chat_template") else None,
            "chat_template": (results.get("chat_template_sha") or "")[:6],
            "system_instruction": (results.get("system_instruction_sha") or "")[:6],
            "gen_kwargs": config.get("gen_kwargs") if task.form in ("gen", "maths") else None,
        }
        shown = {name: str(value) for name, value in settings.items() if value not in (None, "", {})}
        reported = {name.removesuffix(",none"): value for name, value in results["results"][task.name].items()}
        return Log(
            path, task, str(results["model_name"]), shown, shots, sizes["original"], sizes["effective"], reported
        )
    except (LookupError, TypeError, AttributeError):
        return Log(path, task, path.absolute().parent.name.replace("__", "/"))
