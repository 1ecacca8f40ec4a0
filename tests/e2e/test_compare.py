"""`compare` on real items through the real lm-eval, and its page in a browser."""

import random
import shutil

import pytest

from eurobench_dagster.analysis.comparison import compare_logs
from eurobench_dagster.analysis.page import render_page
from eurobench_dagster.release.reader import Release
from tests.analysis.written import Compared, samples, write_log

pytestmark = pytest.mark.e2e

PREFERENCES = [[6, 2, 1, 1, 1], [1, 6, 2, 1, 1], [1, 1, 6, 2, 1], [1, 2, 3, 6, 1], [1, 1, 1, 1, 1]]


@pytest.fixture(scope="module")
def mocks():
    pytest.importorskip("lm_eval")
    from tests.harness import mocks

    return mocks


def biased(mocks, name, preference, memorised=0.0):
    """Knows 40% of the answers, and otherwise follows its preference. It gives the source's letter for `memorised`."""
    chance = random.Random(name)

    def policy(row):
        if random.Random(row["id"]).random() < memorised:
            return row["answer_original"]
        options = len(row["choices"])
        return row["answer"] if chance.random() < 0.4 else chance.choices(range(options), preference[:options])[0]

    return mocks.PolicyLM(policy, name)


def test_the_probe_fires_on_a_fifth_memorised(mocks, real_release, tmp_path):
    tasks = ["eurobench_mmlu_en", "eurobench_belebele_de_gen", "eurobench_arc_challenge_de_circular"]
    mocks.run_lm_eval(real_release, tasks, biased(mocks, "leaky", PREFERENCES[3], 0.2), tmp_path, limit=500)
    probes = Compared(tmp_path).all("memorisation")
    assert len(probes) == 3
    assert max(probe["p_holm"] for probe in probes) < 1e-6


def test_the_probe_keeps_its_false_alarm_rate(mocks, real_release, tmp_path):
    manager = mocks.task_manager(real_release)
    for number, preference in enumerate(PREFERENCES * 4):
        model = biased(mocks, f"biased-{number}", preference)
        mocks.run_lm_eval(real_release, ["eurobench_okapi_arc"], model, tmp_path, limit=250, task_manager=manager)
    p = [probe["p"] for probe in Compared(tmp_path).all("memorisation")]
    print(f"{sum(value < 0.05 for value in p)} alarms in {len(p)} runs")
    assert len(p) == 360
    assert 5 <= sum(value < 0.05 for value in p) <= 30  # 18 are expected, with a standard deviation of 4
    assert 0.4 < sum(p) / len(p) < 0.65


def test_the_real_release(mocks, real_release, tmp_path):
    tasks = ["eurobench_mmlu_en", "eurobench_mmlu_hr", "eurobench_arc_challenge_de"]
    mocks.run_lm_eval(real_release, tasks, mocks.always("A"), tmp_path)
    release = Release.open(real_release)
    found = Compared(tmp_path, release=release)
    assert round(found.one("scores", benchmark="mmlu", lang="en")["score"], 3) == 0.25
    assert len(found.all("breakdowns", benchmark="mmlu", lang="en", by="subject")) == 57
    assert found.one("language_gaps", lang="hr", kind="partial", items=7)["difference"] == 0
    flagged = release.ledger.filter(action="flagged", benchmark="arc_challenge", split="test")["id"].n_unique()
    assert found.one("scores", lang="de")["unflagged_items"] == 1172 - flagged < 1172


def test_the_page_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    name = '<img src="x.png">'
    for folder, model, marks in (("a", "plain", "1110"), ("b", name, "1000")):
        docs = [doc | {"subject": "<u>law</u>"} for doc in samples(marks * 25)]
        write_log(tmp_path / folder, docs, model=model)
    file = tmp_path / "page.html"
    file.write_text(render_page(compare_logs([tmp_path])), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(file.as_uri())
        assert events == [file.as_uri()]
        assert page.locator("img, u").count() == 0
        assert page.locator("header .model").all_inner_texts() == ["plain", name]

        def middle(shape):
            box = shape.bounding_box()
            return box["x"] + box["width"] / 2

        scores = page.locator("table.scores")
        ticks = {float(tick.text_content()): middle(tick) for tick in scores.locator("text").all()}
        per_point = (ticks[max(ticks)] - ticks[min(ticks)]) / (max(ticks) - min(ticks))
        drawn = [min(ticks) + (middle(dot) - ticks[min(ticks)]) / per_point for dot in scores.locator("circle").all()]
        assert drawn == pytest.approx([75, 25], abs=0.5)

        page.locator("summary").first.click()
        assert page.get_by_text("<u>law</u>").first.is_visible()
        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
