"""The scorers on real chat replies."""

import pytest

from benchmarks.replies_read import tally
from tests.conftest import SHARED

pytest.importorskip("math_verify")

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def outcomes():
    if not (SHARED / "replies").is_dir():
        pytest.skip("the real replies are not in ../shared/replies")
    return tally(SHARED / "replies")


def test_stated_letters_are_read_in_every_language(outcomes):
    shares = {part: found["read"] / found.total() for part, found in outcomes.items() if not part.startswith("mgsm")}
    assert outcomes["letters"].total() == 1996
    assert min(shares.values()) >= 0.99
    assert outcomes["letters"]["another letter"] <= 0.003 * 1996


def test_maths_differs_from_a_plain_comparison_only_by_decimal_commas(outcomes):
    assert outcomes["mgsm"] == {"agree": 2494, "right only for us": 6}
