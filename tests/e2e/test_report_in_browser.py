import shutil

import polars as pl
import pytest

from eurobench_dagster.build import build_release
from eurobench_dagster.config.load import DEFAULT_FOLDER
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.release.manifest import LEDGER, rows_path
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.report.page import render_report
from eurobench_dagster.transform import ledger

pytestmark = pytest.mark.e2e


@pytest.fixture
def page():
    """Fails the test if the page logs an error or asks for anything but itself."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        page, problems = browser.new_page(offline=True), []
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: "report.html" in request.url or problems.append(request.url))
        yield page
        browser.close()
    assert problems == []


def open_report(page, root, query=""):
    page.goto((root / "report.html").as_uri() + (f"#flags?{query}" if query else ""))


def test_finding_a_flag_by_table_search_and_keys(page, real_release):
    open_report(page, real_release)
    total = Release.open(real_release).ledger.filter(action="flagged").height
    assert page.inner_text("#found") == f"1–50 of {total}"
    page.click("#next")
    assert page.inner_text("#found") == f"51–100 of {total}"
    page.click('a[href$="benchmark=arc_challenge&lang=de&reason=collapsed_options"]')
    assert page.inner_text("#found") == "1–8 of 8"
    first = page.inner_text("#item h3")
    page.press("#list button", "ArrowDown")
    second = page.inner_text("#item h3")
    assert second != first
    marked = page.locator("#item .marked .text")
    english, german = (marked.and_(page.locator(f"[lang={lang}]")).all_inner_texts() for lang in ("en", "de"))
    assert len(set(english)) == len(english) > len(set(german))
    page.fill("[name=search]", f"{first} ")
    assert (page.inner_text("#found"), page.inner_text("#item h3")) == ("1–1 of 1", first)
    page.fill("[name=search]", "no such words qqq")
    assert page.inner_text("#item") == "No flag matches."


def test_errata_copied_from_the_page_are_accepted_by_a_build(page, real_release, real_hub, tmp_path):
    open_report(page, real_release, "benchmark=arc_challenge&reason=collapsed_options")
    corrected, new_text = page.inner_text("#item h3"), 'Zeile "eins": {a},\n\x85#zwei \\ 🙂'
    old_text = page.input_value("#item textarea")
    page.fill("#item textarea", new_text)
    lines = [page.text_content("#correction")]
    page.click("#list button >> nth=1")
    dropped = page.inner_text("#item h3")
    lines.append(page.text_content("#drop"))
    config = shutil.copytree(DEFAULT_FOLDER, tmp_path / "config")
    (config / "errata.yaml").write_text("\n".join(lines), "utf-8")
    options = Options(tmp_path, config=config, mirror=real_hub, benchmarks=("arc_challenge",), languages="de")
    release = Release.open(build_release(options).root)
    rows = release.rows("arc_challenge", "de", "test")
    assert {old_text, new_text} <= set(rows.filter(id=corrected)["choices"].item())
    assert dropped not in rows["id"]
    assert release.ledger.filter(reason="collapsed_options").height == 6


def test_right_to_left_text_and_markup_are_shown_as_they_are(page, release_copy):
    question = 'H2O هو <img src=x onerror="alert(1)"></script> الماء'
    path = release_copy / rows_path("belebele", "de", "test")
    rows = pl.read_ndjson(path).with_columns(question=pl.lit(question))
    rows.write_ndjson(path)
    flagged = rows.head(1).with_columns(split=pl.lit("test"))
    lines = ledger.lines(flagged, "flagged", "run_on", "question: <b>", benchmark="belebele", lang="de", severity="low")
    (release_copy / LEDGER).write_text(lines.write_ndjson())
    (release_copy / "report.html").write_text(render_report(Release.open(release_copy)), "utf-8")
    open_report(page, release_copy)
    english, translated = page.locator("#item .marked .text").all()
    assert (english.get_attribute("dir"), translated.get_attribute("dir")) == ("ltr", "rtl")
    assert translated.text_content() == question
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("width", [360, 800, 1280])
def test_the_page_fits_the_window(page, real_release, width):
    page.set_viewport_size({"width": width, "height": 800})
    open_report(page, real_release, "benchmark=belebele")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
