"""Renders the report. The same release gives the same bytes: nothing is compressed, dated or fetched."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from eurobench_dagster.config.models import TEST
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report import summary
from eurobench_dagster.release.report.flags import browser_data, ordered_flags

_FOLDER = Path(__file__).parent
_TIERS = {"original": "Original", "human": "Human", "post_edited": "Post-edited", "machine": "Machine"}


def render_report(release: Release) -> str:
    manifest, lines = release.manifest, release.ledger
    flags, benchmarks = ordered_flags(lines), manifest.benchmarks
    names = summary.language_names(manifest)
    titles = {name: benchmark.title for name, benchmark in benchmarks.items()}
    partial = [
        f"{name}/{lang}" for name in benchmarks for lang, entry in benchmarks[name].languages.items() if entry.partial
    ]
    script = _read("browser.js")
    return _template().render(
        manifest=manifest,
        names=names,
        tiers=_TIERS,
        configs=len(manifest.configs),
        test_rows=sum(entry.rows.get(TEST, 0) for entry in manifest.configs),
        outside_sample=manifest.outside_sample,
        flag_count=flags.height,
        severe_count=flags.filter(severity="high").height,
        full=summary.coverage(manifest, partial=False),
        partial=summary.coverage(manifest, partial=True),
        partial_configs=partial,
        letter_shares=summary.letter_shares,
        flag_rows={name: summary.flag_rows(benchmarks[name], flags.filter(benchmark=name)) for name in benchmarks},
        changes={name: summary.changes(lines.filter(benchmark=name)) for name in benchmarks},
        data=_inert_json(browser_data(release, flags) | {"languages": names, "benchmarks": titles, "partial": partial}),
        style=Markup(_read("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _inert_json(data: dict[str, Any]) -> Markup:
    """With no `<` in it, no text can end its script element."""
    return Markup(json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "count_of": "{:,}".format,
        "percent": "{:.1%}".format,
        "words": lambda code: str(code).replace("_", " "),
    }
    return environment.from_string(_read("page.html.jinja"))


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
