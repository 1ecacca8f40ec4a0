import math

import pytest

from eurobench_dagster.harness.runtime.maths import boxed_answer, level_mean, same_answer, weighted_mean

pytest.importorskip("math_verify")

WEIGHTS = {"low": 1, "medium": 2, "high": 4, "top": 8}


@pytest.mark.parametrize(
    ("reply", "box"),
    [
        (r"So $\boxed{\frac{1}{2}}$.", r"\frac{1}{2}"),
        (r"\boxed{\{1\}} and \boxed{2}", r"\{1\}"),
        (r"I put it in \boxed{}: \boxed {3}", "3"),
        (r"<think>\boxed{1}</think>\boxed{2}", "2"),
        (r"\boxed{\frac{1}{2\sqrt{2}}", r"\frac{1}{2\sqrt{2}"),
        (r"<think>\boxed{1}", None),
        (r"\boxed{12", None),
        ("It is 0.5.", None),
    ],
)
def test_the_first_box_after_the_reasoning(reply, box):
    assert boxed_answer(reply) == box


@pytest.mark.parametrize(
    ("published", "given", "in_english", "in_german"),
    [
        (r"$\frac{1}{2}$", "0.5", True, True),
        (r"$\frac{1}{2}$", "0{,}5", False, True),
        (r"$\frac{1}{2}$", "0,5", False, True),
        (r"$\frac{1}{2}$", "0.51", False, False),
        ("70000", "70,000", True, True),
        ("70000", r"70\,000", True, True),
        ("70000", "70.000 €", False, True),
        ("12", "1,2", False, False),
        ("$(3,2)$", "(3, 2)", True, True),
        ("$(3,2)$", "3.2", False, False),
        ("$(0.5,2)$", "(0{,}5, 2)", False, True),
        ("$p=2,3,7$", "7,3,2", True, True),
        ("$[0,1]$", "[0,1)", False, False),
        ("18", "18 Euro", True, True),
        ("18", r"18\text{ рублей}", True, True),
        ("18", "১৮ টাকা", True, True),
        ("25", r"25\%", True, True),
        ("18", "18n", False, False),
        ("2", "2π", False, False),
        ("2", r"2\pi", False, False),
        ("2", "2²", False, False),
        ("18", r"17 \text{ or } 18", False, False),
        ("$2n-1$", "-1+2n", True, True),
        (r"$\frac{1}{4^{2016}}$", "2^{-4032}", True, True),
        (r"$\frac{1}{4^{2016}}$", r"\frac{1}{4^{2017}}", False, False),
        (r"$\frac{2^{98}}{99!}$", r"\frac{3^{98}}{99!}", False, False),
        ("$f(x)=0$ and $f(x)=x^2$", r"f(x) = 0 \text{ and } f(x) = x^2", True, True),
        ("1", r"\frac{", False, False),
    ],
)
def test_equality(published, given, in_english, in_german):
    assert [same_answer(published, given, comma, seconds=5) for comma in (False, True)] == [in_english, in_german]


def test_an_answer_that_cannot_be_computed_is_wrong():
    assert not same_answer("5", "10^{10^{10}}", False, seconds=1)


def test_the_weighted_score():
    right = {"low": 8, "medium": 4, "high": 2, "top": 1}
    scores = [(level, float(number < count)) for level, count in right.items() for number in range(10)]
    assert weighted_mean(scores, WEIGHTS) == pytest.approx(0.2133, abs=5e-5)
    assert weighted_mean(scores + scores[:10], WEIGHTS) == pytest.approx(0.2133, abs=5e-5)


def test_a_level_without_items_gives_no_number():
    assert math.isnan(weighted_mean([("low", 1.0)], WEIGHTS))
    assert math.isnan(level_mean([None, None]))
