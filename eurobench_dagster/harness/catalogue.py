"""Which tasks and groups a release gets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from eurobench_dagster.config.models import ENGLISH, TEST
from eurobench_dagster.harness.runtime.spec import CHOICE_FORMS, PREFIX, TRAINING_SET, BenchmarkSpec, TaskSpec
from eurobench_dagster.harness.settings import TaskSettings
from eurobench_dagster.release.manifest import BenchmarkEntry
from eurobench_dagster.release.reader import Release


@dataclass(frozen=True)
class Group:
    name: str
    members: list[str]  # tasks or groups
    metrics: list[str]  # what is averaged over its tasks
    by_items: bool = False  # items weigh equally, rather than tasks


def tasks_of(
    release: Release, name: str, benchmark: BenchmarkSpec, settings: TaskSettings, has_training_set: bool
) -> Iterator[TaskSpec]:
    entry = release.manifest.benchmarks[name]
    plain = {
        lang: TaskSpec(release.manifest.release_id, name, lang, "letter", partial=language.partial)
        for lang, language in entry.languages.items()
        if language.rows.get(TEST)
    }
    if entry.shape == "maths":
        for lang, task in plain.items():
            yield replace(task, form="maths", prompt_lang=settings.prompt_lang(name, lang, "solve") or ENGLISH)
        return

    split = _example_split(entry)
    plain = {
        lang: replace(task, examples_from=split, examples_lang=_examples_lang(entry, split, [lang]))
        for lang, task in plain.items()
    }
    for task in plain.values():
        yield from _forms(release, task, benchmark, settings)
    if entry.shape != "passages" or benchmark.classes:  # the settings below are those of reading comprehension
        return

    english_from = TRAINING_SET if has_training_set else split
    for task in plain.values():
        yield replace(task, setting="paper")
        yield replace(task, setting="paper_enshot", examples_from=english_from, examples_lang=ENGLISH)
    for cross in settings.options.cross_lingual:
        langs = [cross.passage, cross.question, cross.options]
        if all(lang in plain and not plain[lang].partial for lang in langs):
            task = replace(
                plain[cross.question],
                setting="cross",
                passage_lang=cross.passage,
                options_lang=cross.options,
                examples_lang=_examples_lang(entry, split, langs),
            )
            yield from _forms(release, task, benchmark, settings)


def _forms(release: Release, task: TaskSpec, benchmark: BenchmarkSpec, settings: TaskSettings) -> Iterator[TaskSpec]:
    own_words = settings.prompt_lang(task.benchmark, task.lang, "question")
    for form in CHOICE_FORMS:
        if form == "cloze" and _all_pinned(release, task, benchmark.pins[TEST]):
            continue  # lm-eval cannot load a task without items
        yield replace(task, form=form)
        if own_words:
            yield replace(task, form=form, native=True, prompt_lang=own_words)


def _all_pinned(release: Release, task: TaskSpec, pins: dict[str, str]) -> bool:
    size = release.manifest.benchmarks[task.benchmark].languages[task.lang].rows[TEST]
    return size <= len(pins) and set(release.rows(task.benchmark, task.lang, TEST)["id"]) <= set(pins)


def _example_split(entry: BenchmarkEntry) -> str:
    """The largest split besides `test`, or else `test`."""
    sizes = {split: size for split, size in entry.languages[ENGLISH].rows.items() if split != TEST and size}
    return max(sorted(sizes), key=sizes.__getitem__, default=TEST)


def _examples_lang(entry: BenchmarkEntry, split: str, langs: list[str]) -> str:
    """`de`; `en` for a language without the split; `ga+en` where English fills its gaps."""
    wanted = entry.languages[ENGLISH].rows[split]
    found = min(entry.languages[lang].rows.get(split, 0) for lang in langs)
    used = [*(langs if found else []), *([ENGLISH] if found < wanted else [])]
    return "+".join(dict.fromkeys(used))


def groups_of(tasks: list[TaskSpec], benchmarks: dict[str, BenchmarkSpec], pooled: dict[str, set[str]]) -> list[Group]:
    """Partial languages and cross-lingual tasks get groups of their own, which average nothing.

    `pooled` has the benchmarks that join groups with others, each with those whose items it repeats.
    """
    members: dict[tuple[str, str], list[TaskSpec]] = defaultdict(list)
    for task in tasks:
        if task.partial or task.setting == "cross":
            label = "partial" if task.partial else "cross"
            members["apart", f"{PREFIX}_{task.benchmark}_{label}{task.suffix}"].append(task)
            continue
        members["benchmark", _benchmark_group(task)].append(task)
        if task.setting is None and task.benchmark in pooled:
            members["language", f"{PREFIX}_lang_{task.lang}{task.suffix}"].append(task)
            members["everything", f"{PREFIX}{task.suffix}"].append(task)

    groups = []
    for (kind, name), held in members.items():
        if kind == "language":  # no item counts twice
            present = {task.benchmark for task in held}
            held = [task for task in held if present.isdisjoint(pooled[task.benchmark])]
        children = [_benchmark_group(task) if kind == "everything" else task.name for task in held]
        metrics = [metric for task in held for metric in benchmarks[task.benchmark].metrics(task.form)]
        averaged = [] if kind == "apart" else list(dict.fromkeys(metrics))
        groups.append(Group(name, list(dict.fromkeys(children)), averaged, by_items=kind == "language"))
    return groups


def _benchmark_group(task: TaskSpec) -> str:
    return f"{PREFIX}_{task.benchmark}{task.suffix}"
