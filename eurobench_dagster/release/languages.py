"""Reads --languages for the commands that look at what has been built or run."""

from collections.abc import Collection

from eurobench_dagster.config.load import load_config
from eurobench_dagster.config.models import ENGLISH
from eurobench_dagster.errors import EuroBenchError, some


def chosen_languages(choice: str, present: Collection[str]) -> set[str]:
    """`choice` is `all`, `europe`, or codes such as `de,fr`. English is always in."""
    if choice == "all":
        return set(present)
    if choice == "europe":
        return {code for code, language in load_config().languages.items() if language.europe and code in present}
    codes = set(choice.replace(",", " ").split())
    if absent := sorted(codes - {ENGLISH, *present}):
        raise EuroBenchError(
            f"There is nothing in {some(absent)}. Give --languages any of: {', '.join(sorted(present))}."
        )
    return {ENGLISH, *codes}
