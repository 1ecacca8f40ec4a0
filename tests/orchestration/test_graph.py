"""The graph's shape, and each way in which Dagster by itself would publish stale or failed data."""

import socket
from datetime import UTC, datetime

import dagster as dg
import polars as pl
import pytest

from eurobench_dagster.config.load import load_config
from eurobench_dagster.errors import EuroBenchError
from eurobench_dagster.orchestration.automation import PUBLISH_JOB, ROUND
from eurobench_dagster.orchestration.graph import build_definitions
from eurobench_dagster.orchestration.instance import dagster_home
from eurobench_dagster.orchestration.runner import runner
from eurobench_dagster.pipeline import freshness, stages
from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.pipeline.scope import SAMPLE
from eurobench_dagster.release.reader import Release
from eurobench_dagster.release.verify import verify
from tests.support import edit, edit_rows, snapshot

FRENCH = "facebook/belebele/data/fra_Latn.jsonl"
ALL = ["en", "de", "es", "fr"]


@pytest.fixture
def made(project):
    """Belebele in four languages, already released."""
    made = project("belebele")
    made.run()
    return made


@pytest.fixture
def dagster(made):
    with runner(build_definitions(made.options), made.options) as running:
        yield running


def materialise(dagster, *stages, partition=None):
    """Chosen assets alone, as from their page in the UI."""
    job = dagster.definitions.resolve_job_def("belebele")
    keys = [dg.AssetKey(["belebele", stage]) for stage in stages]
    return job.execute_in_process(
        instance=dagster.instance, asset_selection=keys, partition_key=partition, raise_on_error=False
    )


def latest(instance, stage, benchmark="belebele"):
    """Each language's newest metadata."""
    records = instance.fetch_materializations(dg.AssetKey([benchmark, stage]), limit=100, ascending=True).records
    return {
        record.partition_key: {key: value.value for key, value in record.asset_materialization.metadata.items()}
        for record in records
    }


def computed(made, stage, benchmark="belebele"):
    with dg.DagsterInstance.from_config(str(dagster_home(made.options))) as instance:
        return sorted(lang for lang, shown in latest(instance, stage, benchmark).items() if shown["work"] == "computed")


def check_results(instance, name):
    key = dg.AssetCheckKey(dg.AssetKey(["belebele", "permuted"]), name)
    records = instance.event_log_storage.get_asset_check_execution_history(key, limit=100)
    return {record.partition: record.evaluation for record in reversed(records) if record.partition}


def test_the_graph_loads_with_no_network(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the graph used the network"))
    definitions = build_definitions(Options(languages="all"))
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()

    def parents(*key):
        return {parent.to_user_string() for parent in graph.get(dg.AssetKey(key)).parent_keys}

    assert parents("okapi_arc", "raw") == {"hub/allenai/ai2_arc", "hub/alexandrainst/m_arc"}
    assert parents("mmlu", "permuted") == {"mmlu/clean", "mmlu/plan"}
    assert parents("publish") == {f"{name}/validated" for name in load_config().benchmarks}
    assert len(graph.get(dg.AssetKey(["belebele", "raw"])).partitions_def.get_partition_keys()) == 122
    assert all(node.description and node.group_name != "default" for node in graph.asset_nodes)
    checks = {
        key.name: graph.get_check_spec(key).blocking
        for key in graph.asset_check_keys
        if key.asset_key.path[0] == "mmlu"
    }
    assert checks == dict.fromkeys(["schema", "parallel", "shuffle", "accounting", "balance"], True) | {"audit": False}


def test_a_ranged_run_shows_metadata_and_checks_for_each_language(dagster):
    dagster.run("belebele", ALL)
    german = latest(dagster.instance, "permuted")["de"]
    assert (german["dagster/row_count"], german["source"], german["drops"]) == (8, "facebook/belebele", "none")
    assert german["revision"].startswith("7899cdfa") and german["letters"] == "A 2, B 2, C 2, D 2"
    assert german["preview"].records[0].data["question"] == "Wann legt die Fähre ab?"
    for name in ("schema", "parallel", "shuffle", "accounting", "audit"):
        assert {lang: result.passed for lang, result in check_results(dagster.instance, name).items()} == dict.fromkeys(
            ALL, True
        )


def test_the_ui_counts_each_languages_check_as_current(dagster):
    dagster.run("belebele", ALL)
    dagster.run("belebele", ["fr"])
    key = dg.AssetCheckKey(dg.AssetKey(["belebele", "permuted"]), "parallel")
    shown = dagster.instance.event_log_storage.get_asset_check_partition_info([key])
    assert {info.partition_key: info.is_current for info in shown if info.partition_key} == dict.fromkeys(ALL, True)


@pytest.mark.parametrize("only", ["fr", None])
def test_a_text_fix_recomputes_and_changes_french_alone(made, only):
    before = snapshot(made.options.release / "belebele")
    edit(made.mirror / FRENCH, "Un incendie", "Un feu")
    after = snapshot(made.build(only).root / "belebele")
    assert [path for path in after if after[path] != before[path]] == ["fr/test.jsonl"]
    assert [computed(made, stage) for stage in ("raw", "clean", "permuted")] == [["fr"]] * 3


def test_when_one_language_alters_the_plan_the_others_follow(project):
    made = project("arc_easy")
    made.run()
    edit(made.mirror / "Eurolingua/arcx/arc_easy_FR_validation.jsonl", "une horloge", "")
    release = made.build("fr")
    assert {entry.rows["validation"] for entry in release.manifest.benchmarks["arc_easy"].languages.values()} == {1}
    assert (computed(made, "clean", "arc_easy"), computed(made, "permuted", "arc_easy")) == (["fr"], sorted(ALL))
    assert snapshot(release.root) == snapshot(made.run(out=made.root / "fresh").root)


def test_the_others_follow_a_change_in_english(made):
    edit_rows(made.mirror / "facebook/belebele/data/eng_Latn.jsonl", lambda rows: rows[::-1])
    assert snapshot(made.build("en").root) == snapshot(made.run(out=made.root / "fresh").root)


def test_unchanged_work_is_skipped_and_new_code_redoes_it(made, monkeypatch):
    made.build()
    assert not (made.options.workspace / "dagster").exists()
    monkeypatch.setattr(freshness, "code_digest", lambda: "new")
    made.build()
    assert computed(made, "raw") == sorted(ALL)


def test_only_refuses_while_another_language_is_stale(made):
    before = snapshot(made.options.release)
    edit(made.mirror / FRENCH, "Un incendie", "Un feu")
    edit(made.mirror / "facebook/belebele/data/deu_Latn.jsonl", "Ein Brand", "Ein Feuer")
    with pytest.raises(
        EuroBenchError, match=r"belebele/raw for de is out of date. Run `eurobench build` without --only"
    ):
        made.build("fr")
    assert snapshot(made.options.release) == before
    with pytest.raises(EuroBenchError, match="--languages fr"):
        made.build("fr", out=made.root / "empty")


def test_publish_refuses_what_is_stale_several_hops_up(made, dagster):
    before = snapshot(made.options.release)
    edit(made.mirror / FRENCH, "Un incendie", "Un feu")
    for done, next_stage in ((), "raw"), (["raw"], "clean"), (["clean"], "permuted"):
        assert not done or materialise(dagster, *done, partition="fr").success
        with pytest.raises(
            EuroBenchError, match=f"belebele/{next_stage} for fr is out of date.*materialise the job `belebele`"
        ):
            dagster.run(PUBLISH_JOB)
    assert not materialise(dagster, "validated").success and snapshot(made.options.release) == before


def test_publish_refuses_a_new_plan_until_the_languages_are_permuted_again(made, dagster):
    edit(made.config / "settings.yaml", "seed: 42", "seed: 1")
    assert materialise(dagster, "plan").success
    with pytest.raises(EuroBenchError, match="belebele/permuted for en is out of date"):
        dagster.run(PUBLISH_JOB)


def test_after_a_failed_check_no_later_run_publishes(made, dagster, monkeypatch):
    before, honest = snapshot(made.options.release), stages.published

    def misaligned(survey, lang):
        rows = honest(survey, lang)
        return pl.concat([rows[1], rows[0], rows[2:]]) if lang == "fr" else rows

    monkeypatch.setattr(stages, "published", misaligned)
    edit(made.mirror / FRENCH, "Un incendie", "Un feu")
    with pytest.raises(EuroBenchError, match=r"fr/test: .*ferry#1: the row is out of English's order"):
        dagster.run("belebele", ALL)
    results = check_results(dagster.instance, "parallel")
    assert [lang for lang in ALL if not results[lang].passed] == ["fr"] and "ferry#1" in results["fr"].metadata[
        "failing_ids"
    ].value

    assert not materialise(dagster, "validated").success
    with pytest.raises(EuroBenchError, match="failed its checks"):
        dagster.run("belebele", ["de"])
    with pytest.raises(EuroBenchError, match="Nothing was published"):
        dagster.run(PUBLISH_JOB)
    assert snapshot(made.options.release) == before


def test_an_unbalanced_plan_fails_its_check(made, dagster, monkeypatch):
    def lopsided(answers, options):
        for answer in answers:
            answer.place = min(answer.open)

    monkeypatch.setattr("eurobench_dagster.transform.plan.assign", lopsided)
    edit(made.config / "settings.yaml", "seed: 42", "seed: 1")
    with pytest.raises(EuroBenchError, match="a legal move would help"):
        dagster.run("belebele", ALL)
    key = dg.AssetCheckKey(dg.AssetKey(["belebele", "validated"]), "balance")
    assert not dagster.instance.get_latest_asset_check_evaluation_record(key).evaluation.passed


def test_a_serious_flag_warns_but_doesnt_block(made, dagster):
    edit(made.mirror / FRENCH, "Un incendie", "")
    dagster.run("belebele", ["fr"])
    result = check_results(dagster.instance, "audit")["fr"]
    assert not result.passed and "mill#1" in result.metadata["failing_ids"].value
    dagster.run(PUBLISH_JOB)


def test_a_file_changed_in_the_store_is_never_shipped(made, dagster, monkeypatch):
    before = snapshot(made.options.release)
    edit(made.options.workspace / "store/belebele/permuted/fr/test.jsonl", "Un incendie", "Un feu")
    (made.options.release / "belebele/fr/test.jsonl").unlink()
    with pytest.raises(EuroBenchError, match="permuted for fr is out of date"):
        dagster.run(PUBLISH_JOB)
    with (
        monkeypatch.context() as patch,
        pytest.raises(EuroBenchError, match="changed in the store after it was checked"),
    ):
        patch.setattr("eurobench_dagster.pipeline.store.Entry.is_intact", lambda _: True)  # as if the disk had rotted
        dagster.run(PUBLISH_JOB)
    assert snapshot(made.build().root) == before


def test_a_reversed_range_fails(dagster):
    with pytest.raises(EuroBenchError, match="empty or reversed"):
        dagster.run("belebele", ["fr", "de"])


def test_an_untried_benchmark_is_left_out_but_a_released_one_never(project):
    made = project("belebele", "polymath")
    with runner(build_definitions(made.options), made.options) as dagster:
        with pytest.raises(EuroBenchError, match="has not been built"):
            dagster.run(PUBLISH_JOB)
        dagster.run("belebele", ALL)
        dagster.run(PUBLISH_JOB)
        release = Release.open(made.options.release)
        assert (
            list(release.manifest.benchmarks) == ["belebele"] and release.manifest.warnings[0].benchmark == "polymath"
        )
        assert verify(release) == []
        assert list(made.build().manifest.benchmarks) == ["belebele", "polymath"]
        (made.options.workspace / "store/polymath").rename(made.root / "gone")
        with pytest.raises(EuroBenchError, match="polymath/raw for en has not been built"):
            dagster.run(PUBLISH_JOB)


def test_the_schedule_is_off_and_takes_its_cron_from_config(project):
    made = project("belebele")
    edit(made.config / "settings.yaml", "0 3 * * 1", "5 4 * * *")
    definitions = build_definitions(made.options)
    schedule = definitions.resolve_schedule_def("rebuild")
    assert (schedule.cron_schedule, schedule.default_status) == ("5 4 * * *", dg.DefaultScheduleStatus.STOPPED)
    context = dg.build_schedule_context(scheduled_execution_time=datetime(2030, 1, 1, tzinfo=UTC))
    (request,) = schedule.evaluate_tick(context).run_requests
    assert ROUND in request.tags and request.tags["dagster/asset_partition_range_end"] == "fr"
    edit(made.config / "settings.yaml", "5 4 * * *", "weekly")
    with pytest.raises(EuroBenchError, match=r"settings.yaml:\d+: cron"):
        build_definitions(made.options)


def test_the_sensor_reports_a_moved_repository_once_and_moves_no_pin(project, hub):
    made = project("belebele", "polymath")
    hub.serve(SAMPLE, load_config())
    before, sensor = snapshot(made.config), build_definitions(made.options).resolve_sensor_def("upstream_moved")
    assert sensor(dg.build_sensor_context()).asset_events == []
    hub.repos["facebook/belebele"].commit({})
    result = sensor(dg.build_sensor_context())
    (event,) = result.asset_events
    assert (event.asset_key.path, event.metadata["latest"].value) == (
        ["hub", "facebook", "belebele"],
        hub.repos["facebook/belebele"].head,
    )
    assert sensor(dg.build_sensor_context(cursor=result.cursor)).asset_events == [] and snapshot(made.config) == before
