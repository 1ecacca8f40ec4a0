"""Whether two releases would prompt and score the same rows differently."""

import json
import re
from typing import Any

from eurobench_dagster.harness.runtime.spec import PREFIX, SETTINGS_FILE
from eurobench_dagster.release.reader import Release


def tasks_differ(old: Release, new: Release, benchmark: str, lang: str) -> bool:
    """Compares the tasks that both releases have for one language of a benchmark, and all that those tasks read."""
    if _code(old) != _code(new):
        return True
    own = re.compile(rf"tasks/{PREFIX}_{benchmark}_({lang}|cross_[^_]+_{lang}_[^_]+)(_\w+)?\.yaml")
    paths = [path for path in old.manifest.files if own.fullmatch(path) and path in new.manifest.files]
    return _inputs(old, benchmark, paths) != _inputs(new, benchmark, paths)


def _code(release: Release) -> dict[str, str]:
    return {path: digest for path, digest in release.manifest.files.items() if path.endswith(".py")}


def _inputs(release: Release, benchmark: str, paths: list[str]) -> list[Any]:
    tasks = [(release.root / path).read_text("utf-8").replace(release.manifest.release_id, "") for path in paths]
    settings = json.loads((release.root / SETTINGS_FILE).read_bytes())
    prompts = settings["prompts"]
    used = [prompts[json.loads(task.rpartition("metadata: ")[2])["eurobench"]["prompt_lang"]] for task in tasks]
    if release.manifest.benchmarks[benchmark].shape == "maths":
        wording = [[words["solve"], words["decimal_comma"]] for words in used]
        return [tasks, wording, settings["benchmarks"][benchmark]["weights"], settings["maths_seconds"]]
    wording = [[words[key] for key in ("passage", "question", "answer", "choose", "read")] for words in used]
    # A reply is read with the words of all languages.
    replies = {(role, word) for entry in prompts.values() for role, words in entry["replies"].items() for word in words}
    return [tasks, wording, replies]
