"""The seven shuffle rules, as properties."""

import itertools
from collections import Counter

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from eurobench_dagster.quality.rules import check_balance
from eurobench_dagster.transform.plan import permute, plan_permutations, unpermuted, unshared_lines

GROUPS = ["ABCD", "ABCD", "ABCD", "ABC|D", "AB|C|D", "AC|B|D", "ACD|B", "ABC", "ABCDE"]
seeds = st.integers(-(2**40), 2**40)


def frame(specs):
    """Items from (groups, key, subject)."""
    rows = [
        {
            "split": "test",
            "id": f"item{number}",
            "choices": [f"{number}{letter}" for letter in sorted(groups.replace("|", ""))],
            "answer": key % len(groups.replace("|", "")),
            "groups": groups,
            "subject": subject,
        }
        for number, (groups, key, subject) in enumerate(specs)
    ]
    return pl.DataFrame(rows, schema_overrides={"subject": pl.String})


def items(groups=GROUPS, most=60):
    spec = st.tuples(st.sampled_from(groups), st.integers(0, 4), st.sampled_from("xyz"))
    return st.lists(spec, min_size=1, max_size=most).map(frame)


def shuffled(source, seed, lock=None):
    return permute(source, plan_permutations(source, seed, lock))


def spread(answers, options=4):
    counts = Counter(answers)
    return max(counts.values()) - min(counts[place] for place in range(options))


@given(items(), seeds)
def test_text_follows_perm_and_the_right_option_stays_right(source, seed):
    rows = shuffled(source, seed)
    for before, after in zip(source.to_dicts(), rows.to_dicts(), strict=True):
        assert after["choices"] == [before["choices"][place] for place in after["perm"]]
        assert after["choices"][after["answer"]] == before["choices"][before["answer"]]
        assert (after["answer_original"], after["shuffled"]) == (
            before["answer"],
            after["choices"] != before["choices"],
        )
    assert rows.select(unpermuted()).to_series().to_list() == source["choices"].to_list()


@given(items(), seeds)
def test_answers_move_unless_held_and_options_stay_in_their_groups(source, seed):
    for row in shuffled(source, seed).to_dicts():
        groups = row["groups"].split("|")
        held = "ABCDE"[row["answer_original"]] in groups
        assert (not row["shuffled"]) if held else row["answer"] != row["answer_original"]
        for group in groups:
            assert {row["choices"]["ABCDE".index(letter)][-1] for letter in group} == set(group)


@given(items(), seeds, st.randoms())
def test_row_order_changes_nothing_and_languages_share_the_permutation(source, seed, random):
    order = random.sample(range(source.height), source.height)
    plan = plan_permutations(source, seed)
    assert plan_permutations(source[order], seed).sort("id").equals(plan.sort("id"))
    translation = source[order].with_columns(pl.col("choices").list.eval("de " + pl.element()))
    expected = permute(source, plan).with_columns(pl.col("choices").list.eval("de " + pl.element()))
    assert permute(translation, plan).equals(expected)


@given(items(GROUPS[:7], most=7), seeds)
def test_the_split_is_as_even_as_any_legal_shuffle(source, seed):
    source = source.with_columns(subject=None)
    choices = [
        [
            "ABCD".index(letter)
            for group in groups.split("|")
            if "ABCD"[key] in group
            for letter in group
            if letter != "ABCD"[key]
        ]
        or [key]
        for groups, key in source.select("groups", "answer").iter_rows()
    ]
    assert spread(shuffled(source, seed)["answer"]) == min(map(spread, itertools.product(*choices)))


@settings(max_examples=25)
@given(st.lists(st.integers(0, 3), min_size=3, max_size=8), seeds)
def test_targets_hold_when_each_subject_favours_a_letter(favourites, seed):
    specs = [
        ("ABC|D" if number % 9 == 0 else "ABCD", favourite if number % 5 < 3 else number, f"subject{place}")
        for place, favourite in enumerate(favourites)
        for number in range(41 + place)
    ]
    rows = shuffled(frame(specs), seed)
    assert spread(rows["answer"]) <= 1
    assert max(spread(part["answer"]) for part in rows.partition_by("subject")) <= 4


@given(items(), seeds)
def test_the_balance_check_never_blocks_a_plan(source, seed):
    rows = shuffled(source, seed)
    pins = rows.select("split", "id", "groups")
    assert not [finding for finding in check_balance(rows.drop("groups"), pins, {}) if finding.blocking]


def test_each_number_of_options_is_balanced_apart():
    rows = shuffled(
        frame([("ABCD", number, None) for number in range(40)] + [("ABCDE", number, None) for number in range(10)]), 1
    )
    assert Counter(rows.tail(10)["answer"]) == dict.fromkeys(range(5), 2)


def test_wrong_options_take_every_order():
    rows = shuffled(frame([("ABCD", 0, None)] * 400), 1)
    assert rows["perm"].n_unique() == 18  # the answer has three places, the others six orders


def test_known_permutations():
    """A change here changes everyone's letters."""
    source = frame([("ABCD", number, "x") for number in range(4)])
    known = [[1, 3, 2, 0], [0, 3, 1, 2], [2, 3, 0, 1], [1, 3, 2, 0]]
    assert plan_permutations(source, 42)["perm"].to_list() == known
    assert plan_permutations(source, 43)["perm"].to_list() != known


@given(items(), seeds, seeds, st.data())
def test_a_lock_keeps_permutations_whatever_else_changes(source, seed, other_seed, data):
    before = shuffled(source, seed)
    fewer = source[sorted(data.draw(st.sets(st.integers(0, source.height - 1), min_size=1)))]
    assert shuffled(fewer, other_seed, before)["perm"].equals(
        before.join(fewer, on="id", how="semi", maintain_order="left")["perm"]
    )


def test_a_locked_permutation_that_no_longer_fits_is_assigned_anew():
    lock = shuffled(frame([("ABCD", 0, None)] * 3), 1).with_columns(perm=pl.lit([3, 2, 1, 0]))
    plan = plan_permutations(frame([("ABCD", 0, None), ("ABCD", 1, None), ("ABC|D", 0, None)]), 1, lock)
    assert plan["locked"].to_list() == [True, False, False]


ids = st.sets(st.sampled_from("abcde"))


@given(st.lists(st.tuples(ids, ids, st.booleans()), max_size=4))
def test_rule_seven(languages):
    everything = pl.DataFrame(
        [(split, id) for split in ("dev", "test") for id in "abcde"], schema=["split", "id"], orient="row"
    )
    rows = [("test", id, "en", False, True) for id in "abcde"]  # a test item stays, even with an empty option
    rows += [
        ("dev", id, f"l{n}", partial, id in empty) for n, (has, empty, partial) in enumerate(languages) for id in has
    ]
    coverage = pl.DataFrame(rows, schema=["split", "id", "lang", "partial", "empty"], orient="row")
    expected = {
        id
        for id in "abcde"
        for has, empty, partial in languages
        if id in has & empty or (has and not partial and id not in has)
    }
    assert sorted(unshared_lines(everything, coverage).select("split", "id").rows()) == [
        ("dev", id) for id in sorted(expected)
    ]
