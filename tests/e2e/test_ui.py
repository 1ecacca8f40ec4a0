"""The Dagster UI in Chromium, as a new user meets it."""

import os
import re
import shutil

import pytest

from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import verify
from tests.e2e.services import finished, ui, wait_for
from tests.support import edit

pytestmark = pytest.mark.e2e
playwright = pytest.importorskip("playwright.sync_api")
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=[ONLY_LOOPBACK])
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.set_default_timeout(60_000)
        yield page


def open_job(page, address, name):
    page.goto(f"{address}/jobs")
    page.get_by_role("link", name=f"job {name}").click()
    page.get_by_role("button", name=re.compile("Materialize")).first.click()


def test_a_benchmark_then_one_language_then_publish(project, page):
    made = project("belebele", "polymath")
    with ui(made) as (address, instance):
        open_job(page, address, "belebele")
        page.get_by_role("dialog").get_by_role("button", name="All", exact=True).click()
        page.get_by_role("button", name=re.compile("^Launch")).click()
        (run,) = wait_for(instance.get_runs, "the run")
        page.goto(f"{address}/runs/{run.run_id}")
        page.get_by_text("RUN_SUCCESS").wait_for()  # with no reload: the log is live

        edit(made.mirror / "facebook/belebele/data/fra_Latn.jsonl", "Quand le ferry", "<b>Quand</b> le **bac**")
        open_job(page, address, "publish_release")
        page.get_by_role("button", name="Confirm").click()  # Dagster points out that PolyMath was never run
        (refused,) = finished(instance, "publish_release")
        page.goto(f"{address}/runs/{refused.run_id}")
        page.get_by_text("belebele/raw for fr is out of date").first.wait_for()
        assert not made.options.release.exists()

        open_job(page, address, "belebele")
        page.get_by_text("Select a partition or create one").click()
        page.get_by_role("menuitem", name="fr fr").click()
        page.get_by_text("Launch runs to materialize").click()
        page.get_by_role("button", name=re.compile("^Launch")).click()
        assert finished(instance, "belebele", 2)[1].is_success

        open_job(page, address, "publish_release")
        page.get_by_role("button", name="Confirm").click()  # Dagster points out that PolyMath was never run
        assert finished(instance, "publish_release", 2)[1].is_success
        release = Release.open(made.options.release)
        assert verify(release) == [] and "**bac**" in release.rows("belebele", "fr", "test")["question"][0]

        page.goto(f"{address}/assets/belebele/permuted?view=partitions&partition=fr")
        for shown in ("A 2, B 2, C 2, D 2", "facebook/belebele", "7899cdfa", "<b>Quand</b> le **bac**"):
            page.get_by_text(shown).first.wait_for()
        if folder := os.environ.get("SCREENSHOTS"):  # for the manual
            page.screenshot(path=f"{folder}/partition.png")
            for name, path in {
                "checks": "assets/belebele/permuted?view=checks",
                "graph": "asset-groups",
                "job": "locations/eurobench/jobs/belebele",
            }.items():
                page.goto(f"{address}/{path}")
                page.wait_for_timeout(6000)
                page.screenshot(path=f"{folder}/{name}.png")
