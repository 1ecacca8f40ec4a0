"""Renders the `tasks/` folder of a release."""

import json
from collections import Counter
from pathlib import Path

from eurobench_dagster.config.load import Config
from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.errors import EuroBenchError, some
from eurobench_dagster.harness.catalogue import Group, groups_of, tasks_of
from eurobench_dagster.harness.english import benchmark_spec, repeats
from eurobench_dagster.harness.runtime.spec import SETTINGS_FILE, TRAINING_POOL, TRAINING_SET, BenchmarkSpec, TaskSpec
from eurobench_dagster.harness.settings import TRAINING_FILE, Options, TaskSettings, load_task_settings
from eurobench_dagster.harness.training_pool import training_pool
from eurobench_dagster.release.reader import Release

_HERE = Path(__file__).parent
_PAPER_SHOTS = 5


def render_tasks(release: Release, config: Config) -> dict[str, str]:
    """The text of each file, by its path in the release."""
    settings = load_task_settings(config)
    items = {name: release.rows(name, ENGLISH, TEST) for name in release.manifest.benchmarks}
    benchmarks = {name: benchmark_spec(release, name, rows, config, settings.options) for name, rows in items.items()}
    tasks = [
        task
        for name, benchmark in benchmarks.items()
        for task in tasks_of(release, name, benchmark, settings, config.training_set is not None)
    ]
    pooled = repeats({name: rows for name, rows in items.items() if release.manifest.benchmarks[name].default})
    groups = groups_of(tasks, benchmarks, pooled)
    named = [(task.name, _task_yaml(task, benchmarks[task.benchmark], settings.options)) for task in tasks]
    named += [(group.name, _group_yaml(group, release.manifest.release_id)) for group in groups]
    if clashes := [name for name, count in Counter(name for name, _ in named).items() if count > 1]:
        raise EuroBenchError(
            f"Two lm-eval tasks or groups would share a name: {some(clashes)}. "
            f"Rename the benchmark's file in {config.folder / 'benchmarks'}."
        )

    files = {f"tasks/{name}.yaml": text for name, text in named}
    code = [_HERE / "entry.py", *(path for path in (_HERE / "runtime").iterdir() if path.suffix == ".py")]
    files |= {f"tasks/{path.relative_to(_HERE).as_posix()}": path.read_text(encoding="utf-8") for path in code}
    files[SETTINGS_FILE] = _settings_json(settings, benchmarks)
    if config.training_set and any(task.examples_from == TRAINING_SET for task in tasks):
        files[TRAINING_POOL] = training_pool(config.training_set / TRAINING_FILE, settings.options.training_examples)
    return dict(sorted(files.items()))


def _settings_json(settings: TaskSettings, benchmarks: dict[str, BenchmarkSpec]) -> str:
    shipped = {
        "prompts": {lang: prompts.model_dump() for lang, prompts in settings.prompts.items()},
        "benchmarks": {name: vars(benchmark) for name, benchmark in benchmarks.items()},
        "maths_seconds": settings.options.maths_seconds,
    }
    return json.dumps(shipped, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def _task_yaml(task: TaskSpec, benchmark: BenchmarkSpec, options: Options) -> str:
    reply_tokens = {"gen": options.reply_tokens, "maths": options.maths_reply_tokens}.get(task.form)
    config: dict[str, object] = {
        "task": task.name,
        "output_type": "generate_until" if reply_tokens else "multiple_choice",
        "should_decontaminate": True,
        "doc_to_decontamination_query": "passage" if benchmark.shape == "passages" else "question",
    }
    if reply_tokens:
        config["generation_kwargs"] = {"do_sample": False, "temperature": 0, "max_gen_toks": reply_tokens}
    if task.form == "maths":
        config["num_fewshot"] = 0  # lm-eval then ignores --num_fewshot
    elif task.paper:
        config["num_fewshot"] = _PAPER_SHOTS
    config["metadata"] = {"version": task.release_id, "eurobench": vars(task)}
    return f"class: !function entry.{task.form.capitalize()}Task\n{_yaml(config)}"


def _group_yaml(group: Group, release_id: str) -> str:
    config: dict[str, object] = {"group": group.name, "task": group.members}
    if group.metrics:
        config["aggregate_metric_list"] = [{"metric": name, "weight_by_size": group.by_items} for name in group.metrics]
    return _yaml(config | {"metadata": {"version": release_id}})


def _yaml(config: dict[str, object]) -> str:
    """JSON values are YAML, and far quicker to write."""
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in config.items())
