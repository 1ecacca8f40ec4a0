"""Renders the report. The same release gives the same bytes: nothing is compressed, dated or fetched."""

import base64
import hashlib
from pathlib import Path

import jinja2
from markupsafe import Markup

from eurobench_dagster.config.models import TEST
from eurobench_dagster.release import disclosures
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report import overview
from eurobench_dagster.release.report.changes import changes
from eurobench_dagster.release.report.desk_data import desk_data, inert_json, open_flags
from eurobench_dagster.transform.reasons import explain

_FOLDER = Path(__file__).parent
_SCRIPTS = ["rows.js", "decisions.js", "item.js", "desk.js"]  # one program: each uses only those before it
_TIERS = {"original": "Original", "human": "Human", "post_edited": "Post-edited", "machine": "Machine"}


def render_report(release: Release) -> str:
    manifest, benchmarks = release.manifest, release.manifest.benchmarks
    flags, names = open_flags(release), disclosures.language_names(manifest)
    data = desk_data(release, flags) | {
        "release": manifest.release_id,
        "languages": names,
        "benchmarks": {name: benchmark.title for name, benchmark in benchmarks.items()},
        "partial": [
            f"{name}/{lang}" for name in benchmarks for lang, each in benchmarks[name].languages.items() if each.partial
        ],
        "reasons": {reason: explain(reason) for reason in flags["reason"].unique().sort()},
    }
    script = "\n".join(map(_read, _SCRIPTS))
    return _template().render(
        manifest=manifest,
        disclosures=disclosures,
        names=names,
        tiers=_TIERS,
        test_rows=sum(entry.rows[TEST] for entry in manifest.configs),
        flag_count=flags.height,
        severe_count=flags.filter(severity="high").height,
        verdicts=overview.verdicts(manifest),
        letter_shares=overview.letter_shares,
        flag_rows={name: overview.flag_rows(benchmarks[name], flags.filter(benchmark=name)) for name in benchmarks},
        changes=changes(release.ledger),
        data=Markup(inert_json(data)),
        style=Markup(_read("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "count_of": "{:,}".format,
        "percent": _percent,
        "words": lambda code: str(code).replace("_", " "),
        "explain": explain,
    }
    return environment.from_string(_read("page.html.jinja"))


def _percent(share: float, places: int = 1) -> str:
    return f"{share:.{places}%}"


def _read(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")
