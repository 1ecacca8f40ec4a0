import json
import re
import shutil
from html.parser import HTMLParser

import polars as pl
import pytest

from eurobench_dagster.release.manifest import LEDGER, Notice, rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report import flags, summary
from eurobench_dagster.release.report.page import render_report
from eurobench_dagster.transform import ledger

MARKUP = '</script><!--<img src=x onerror="alert(1)">&amp;'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text, self.data = [], "", None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.cdata_elem is None:
            self.text += text
        elif self.tags[-1][1].get("id") == "data":
            self.data = json.loads(text)


def with_flags(root, items, lang="de", detail="question: odd", severity="high"):
    """The release at `root`, with these Belebele items as its whole ledger."""
    rows = pl.DataFrame({"split": "test", "id": pl.Series(items, dtype=pl.String)})
    lines = ledger.lines(rows, "flagged", "run_on", detail, benchmark="belebele", lang=lang, severity=severity)
    (root / LEDGER).write_text(lines.head(len(items)).write_ndjson())
    return Release.open(root)


def belebele_ids(root):
    return Release.open(root).rows("belebele", "en", "test")["id"].to_list()


def test_the_page_names_its_release_and_depends_on_nothing_else(sample_release, tmp_path):
    release = Release.open(sample_release)
    html = (sample_release / "report.html").read_text("utf-8")
    assert release.manifest.release_id in Page(html).text
    assert render_report(Release.open(shutil.copytree(sample_release, tmp_path / "moved"))) == html
    links = [value for _, names in Page(html).tags for name, value in names.items() if name in ("href", "src")]
    assert links and all(link.startswith(("#", "data:")) for link in links)
    assert not re.search(r"url\(|@import", html)


def test_only_a_sample_says_that_it_is_one(sample_release):
    release = Release.open(sample_release)
    assert "It is not benchmark data" in render_report(release)
    release.manifest.sample = False
    assert "It is not benchmark data" not in render_report(release)


def test_partial_languages_have_their_own_grid(sample_release):
    release = Release.open(sample_release)
    full, partial = (summary.coverage(release.manifest, partial=partial) for partial in (False, True))
    assert list(partial["hr"]) == ["mmlu"] and "mmlu" not in full.get("hr", {})
    assert partial["hr"]["mmlu"].items < partial["hr"]["mmlu"].of == full["en"]["mmlu"].items
    assert 'id="partial"' in render_report(release)
    del release.manifest.benchmarks["mmlu"]
    assert 'id="partial"' not in render_report(release)


@pytest.mark.parametrize("name", ["polymath", "belebele", "mmlu"])
def test_one_benchmark_and_an_empty_ledger(release_copy, name):
    release = with_flags(release_copy, [])
    release.manifest.benchmarks = {name: release.manifest.benchmarks[name]}
    page = Page(render_report(release))
    assert "Nothing was flagged" in page.text and page.data is None
    assert ("no multiple-choice benchmark" in page.text) == (name == "polymath")


def test_data_is_text_and_never_markup(release_copy):
    item = belebele_ids(release_copy)[0]
    path = release_copy / rows_path("belebele", "de", "test")
    pl.read_ndjson(path).with_columns(question=pl.lit(MARKUP)).write_ndjson(path)
    release = with_flags(release_copy, [item], detail=MARKUP)
    manifest, belebele = release.manifest, release.manifest.benchmarks["belebele"]
    belebele.title = belebele.description = belebele.languages["de"].name = MARKUP
    next(iter(manifest.sources.values())).credit = MARKUP
    manifest.warnings.append(Notice(benchmark="belebele", kind="size", message=MARKUP))
    page = Page(render_report(release))
    assert [tag for tag, _ in page.tags if tag in ("img", "script")] == ["script", "script"]
    assert MARKUP in page.text
    assert page.data["rows"]["belebele/de/test"][item]["question"] == page.data["flags"][0][-1] == MARKUP


@pytest.mark.parametrize("compact", [True, False])
def test_the_page_holds_only_flagged_rows_and_their_english(release_copy, compact):
    if not compact:
        path = release_copy / rows_path("belebele", "de", "test")
        path.write_text("".join(f"{json.dumps(row)}\n" for row in pl.read_ndjson(path).to_dicts()))
    item = belebele_ids(release_copy)[1]
    release = with_flags(release_copy, [item])
    rows = Page(render_report(release)).data["rows"]
    assert {file: list(found) for file, found in rows.items()} == {
        f"belebele/{lang}/test": [item] for lang in ("de", "en")
    }
    for lang in ("de", "en"):
        published = release.rows("belebele", lang, "test").row(1, named=True)
        assert rows[f"belebele/{lang}/test"][item].items() <= published.items()


def test_a_broken_language_lists_every_flag_but_not_every_text(release_copy, monkeypatch):
    monkeypatch.setattr(flags, "ROWS_PER_CONFIG", 2)
    items = belebele_ids(release_copy)
    data = Page(render_report(with_flags(release_copy, items))).data
    assert len(data["flags"]) == len(items) > len(data["rows"]["belebele/de/test"]) == 2


def test_real_counts(real_release):
    release = Release.open(real_release)
    mmlu, arc = (release.manifest.benchmarks[name] for name in ("mmlu", "arc_challenge"))
    last = summary.letter_shares(mmlu.letters["test"])[-1]
    assert (last.letter, last.before, f"{last.before_share:.1%} {last.after_share:.1%}") == ("D", 1466, "27.6% 25.0%")
    [german] = summary.flag_rows(arc, flags.ordered_flags(release.ledger).filter(benchmark="arc_challenge"))
    assert (german.lang, german.by_reason["collapsed_options"]) == ("de", 8)
    assert ("dropped", "redux_repeat", {None: 13}) in summary.changes(release.ledger.filter(benchmark="mmlu"))
    data = Page((real_release / "report.html").read_text("utf-8")).data
    assert len(data["flags"]) == release.ledger.filter(action="flagged").height
    assert all(item in data["rows"][f"{name}/{lang}/{split}"] for name, lang, split, item, *_ in data["flags"])
