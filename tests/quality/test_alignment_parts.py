import numpy as np
import polars as pl
import pytest

from eurobench_dagster.quality.alignment.runs import Track, stretches_in
from eurobench_dagster.quality.alignment.words import words_of
from eurobench_dagster.quality.audit import flag_rate_warning


def stems(text):
    return words_of(pl.Series([text])).stem.tolist()


@pytest.mark.parametrize(
    "one, other",
    [("Photosynthesis", "фотосинтез"), ("théorie", "θεωρία"), ("caña", "can\u0303a"), ("x²", "x 2"), ("٢٥", "25")],
)
def test_cognates_and_spellings_share_a_stem(one, other):
    assert stems(one) == stems(other) != stems("water")


def test_stems_are_the_same_on_every_machine():
    assert stems("Wasser, 水分") == [212359, 233362, 23151, 145157, 145157]


def test_words_stay_with_their_text():
    assert words_of(pl.Series(["a\0b", "", "😀", "c"])).text.tolist() == [0, 0, 3]


@pytest.mark.parametrize(
    "evidence, runs",
    [
        ([-50] * 3 + [40] * 5 + [-50] * 3, [(3, 7)]),
        ([40] * 5 + [-50] + [40] * 5, [(0, 10)]),  # one row that looks sound doesn't end a run
        ([40] * 5 + [-50] * 3 + [40] * 5, [(0, 4), (8, 12)]),
        ([-50, 500, -50], []),  # one row is no run
        ([20] * 7, []),
    ],
)
def test_runs(evidence, runs):
    track = Track("shifted", np.arange(len(evidence)), np.array(evidence), "")
    found = stretches_in([track], np.zeros(len(evidence), bool))
    assert [(stretch.rows[0], stretch.rows[-1]) for stretch in found] == runs


@pytest.mark.parametrize(
    "flagged, items, warns",
    [({"high": 21}, 1000, True), ({"high": 10, "medium": 21}, 1000, True), ({"high": 15, "low": 900}, 1000, False),
     ({"high": 3}, 8, False)],
)  # fmt: skip
def test_a_flag_rate_far_above_the_usual_is_a_warning(flagged, items, warns):
    assert bool(flag_rate_warning("German", flagged, items)) == warns
