"""The alignment checks on real translations. benchmarks/alignment_recall.py measures them on all."""

import shutil
from dataclasses import replace

import polars as pl
import pytest

from eurobench_dagster.pipeline.options import Options
from eurobench_dagster.release.reader import Release
from tests.parallel_text import gathered
from tests.support import ledger_of


def test_no_sound_file_is_refused_and_known_faults_are_found(real_release):
    release = Release.open(real_release)
    assert {notice.kind for notice in release.manifest.warnings}.isdisjoint(["unsound_rows", "wrong_language"])
    swaps = {(lang, id.rpartition("/")[2]) for lang, id, _ in ledger_of(release, reason="options_reordered")}
    assert {("ru", "Mercury_SC_405130"), ("de", "Plitvice_Lakes_National_Park#1")} <= swaps
    assert ("fr", "conceptual_physics/184", "other_item") in ledger_of(release, severity="high")


@pytest.mark.parametrize("share", [0.6, 0.93])
def test_a_row_lost_in_each_subject_ships_no_shifted_row(real_hub, tmp_path, share):
    for name in ("cais", "edinburgh-dawg", "openai/MMMLU"):
        shutil.copytree(real_hub / name, tmp_path / name, copy_function=shutil.copyfile)
    path = tmp_path / "openai/MMMLU/test/mmlu_FR-FR.csv"
    rows = pl.read_csv(path.read_bytes(), infer_schema=False)
    number, lost = pl.nth(0).cast(pl.Int64), int(100 * share)
    rows.filter(number != lost).with_columns(number - (number > lost).cast(pl.Int64)).write_csv(path)
    options = Options(mirror=tmp_path, benchmarks=("mmlu",), languages="fr", allow_partial=True)
    used, sound = (
        gathered(options, "mmlu", "fr").rows.filter(pl.col("fault").is_null(), source_dataset="openai/MMMLU")
        for options in (options, replace(options, mirror=real_hub))
    )
    place = pl.col("id").str.extract(r"(\d+)$").cast(pl.Int64)
    assert used.filter(place >= lost).is_empty()
    assert used.height >= 0.99 * sound.filter(place < lost).height
