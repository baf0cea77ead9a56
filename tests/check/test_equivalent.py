"""`check.equivalent` agrees with trying every row, and finds any fault in a large model."""

from math import inf, nextafter

import pytest
from attrs import evolve
from hypothesis import given, settings

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.check.reference import distance
from purerf.spec.boosting.sums import Sum
from purerf.spec.predict import Vote
from purerf.spec.proofs.boxes import are_equivalent
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch, Leaf, fold
from tests import strategies as some
from tests.check.handmade import (
    EVERY_ROW,
    chain,
    codes,
    faults,
    leaf,
    random_model,
    split,
    summed,
    tiny_pairs,
    with_leaves,
    with_thresholds,
    with_tree,
)


@pytest.fixture
def as_if_large(monkeypatch):
    """Small models are settled by trying every row. This leaves them to the reasoning instead."""
    monkeypatch.setattr("purerf.check.inputs.boxes.MOST_MERGING_STEPS", 0)


def largest_gap(one, other, rows=EVERY_ROW):
    return max(map(distance, outputs(one, rows), outputs(other, rows)))


@pytest.mark.parametrize("steps", [0, 20_000], ids=["by reasoning", "by enumeration"])
@settings(max_examples=45)
@given(pair=tiny_pairs())
def test_tiny_models_get_the_verdict_of_trying_every_row(steps, pair):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("purerf.check.inputs.boxes.MOST_MERGING_STEPS", steps)
        report = check.equivalent(*pair)
    gap = largest_gap(*pair)
    assert report.status == ("failed" if gap > 1e-12 else "passed"), report
    assert all(largest_gap(*pair, [finding.row]) > 0 for finding in report.findings)
    assert not report.ok or gap <= report.bound < 1e-9
    if not (pair[0].readings or pair[1].readings):
        assert are_equivalent(*pair) == (gap == 0)


@settings(max_examples=30)
@given(some.models())
def test_a_fitted_model_is_exactly_its_saved_copy(model):
    assert check.equivalent(model, rf.loads(rf.dumps(model))).bound == 0


def test_a_split_that_only_the_second_model_has_is_found_on_a_plain_row():
    one = rf.fit_tree(rf.regression([[0], [10], [20]], [0, 1, 1]))
    other = rf.fit_tree(rf.regression([[0], [10], [20], [22], [24]], [0, 1, 1, 500, 1]))
    (finding,) = check.equivalent(one, other).findings
    assert (finding.row, finding.expected, finding.given) == ((22,), 1, 500)
    assert check.equivalent(other, one).findings[0].row == (22,)


@pytest.mark.usefixtures("as_if_large")
def test_a_fault_at_any_node_of_either_model_is_found_if_any_row_reaches_it():
    model, found = random_model(1, 6, 3, features=2), 0
    for index, (_, at, tree) in enumerate(faults(model.trees[4])):
        faulty = with_tree(model, 4, tree)
        report = check.equivalent(*[model, faulty][:: 1 if index % 2 else -1])
        same = are_equivalent(summed(model.trees[4]), summed(tree))
        assert report.status == ("passed" if same else "failed"), (at, report)
        assert same or largest_gap(model, faulty, [report.findings[0].row]) > 0
        found += not same
    assert found > 20


LARGE = random_model(0, 30, 4)


def test_identical_models_agree_exactly():
    assert check.equivalent(LARGE, LARGE, tolerance=0).bound == 0


def rotated(tree):
    """The same function, with the question of each left child asked before its parent's."""

    def on_branch(question, left, right):
        if isinstance(left, Leaf):
            return Branch(question, left, right)
        sides = (Branch(question, side, right) for side in (left.left, left.right))
        return Branch(left.question, *sides)

    return fold(tree, lambda leaf: leaf, on_branch)


HALVES = with_leaves(LARGE, lambda value: value / 2).trees
SHIFTED = with_leaves(LARGE, lambda value: value + 3).trees


@pytest.mark.parametrize(
    "other",
    [
        evolve(LARGE, trees=LARGE.trees[::-1]),
        evolve(LARGE, trees=tuple(map(rotated, LARGE.trees[::-1]))),
        evolve(LARGE, trees=HALVES + HALVES),
        evolve(LARGE, trees=SHIFTED, combination=Sum((-90.0,))),
        evolve(with_leaves(LARGE, lambda value: value * 30), combination=Vote()),
        evolve(with_leaves(LARGE, float32), combination=Sum((0.0,), float32=True)),
        with_leaves(LARGE, lambda value: round(value, 12)),
    ],
    ids=["reversed", "rotated", "halved", "shifted", "averaged", "float32", "12 places"],
)
def test_the_same_function_written_in_another_way(other):
    report = check.equivalent(LARGE, other)
    rows = [[(at * prime % 67 - 33) / 10 for prime in (2, 3, 5, 7, 11, 13)] for at in range(200)]
    assert report.ok, report
    assert largest_gap(LARGE, other, rows) <= report.bound < 1e-4


@pytest.mark.usefixtures("as_if_large")
def test_trees_that_do_not_pair_up_are_searched_within_a_budget():
    apart = summed(split(0, 1, 0, 1), split(1, 1, 0, 2))
    together = summed(split(0, 1, split(1, 1, 0, 2), split(1, 1, 1, 3)))
    assert check.equivalent(apart, together).ok
    report = check.equivalent(apart, together, budget=5)
    assert (report.status, report.bound) == ("inconclusive", None)
    assert "budget" in report.unchecked[0]


@pytest.mark.usefixtures("as_if_large")
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (split(0, 1.0, 1e9, 1e9 + 1), split(0, nextafter(1.0, inf), 1e9, 1e9 + 1)),
        (split(0, 1.0, 1e9, 1e9 + 1), split(0, 1.0, 1e9 + 1, 1e9)),
        (split(0, 1.0, 1e9 + 0.1, 1e9 + 9), split(0, 1.0, 1e9 + 0.1, 1e9 + 8.9)),
        (split(0, 1.0, 1e9, split(1, 1, 1, 2)), split(0, 1.0, 1e9, split(1, 1, 1, 2.01))),
        (split(0, 1.0, 1e20, split(1, 1, 1, 2)), split(0, 1.0, 1e20, split(1, 1, 1, 3))),
        (split(0, 1.0, 0, 1e-9), split(0, 1.5, 0, 1e-9)),
    ],
    ids=[
        "threshold",
        "swap",
        "leaf far from zero",
        "small leaf",
        "beside a huge leaf",
        "small tree",
    ],
)
def test_no_fault_can_hide_behind_rounding(one, other):
    rest = LARGE.trees[:10]
    models = (summed(*rest, tree, features=6) for tree in (one, other))
    assert check.equivalent(*models).status == "failed"


def test_a_large_base_score_excuses_nothing_in_the_trees():
    assert not check.equivalent(summed(leaf(0), base=1e9), summed(leaf(1), base=1e9)).ok


def test_a_tolerance_is_proven_or_refuted_or_too_small_to_prove():
    scaled = with_leaves(LARGE, lambda value: value * (1 + 1e-4))
    assert check.equivalent(LARGE, scaled).status == "failed"
    assert 1e-4 < check.equivalent(LARGE, scaled, tolerance=0.01).bound <= 0.01
    row = check.equivalent(LARGE, scaled, tolerance=1e-4).findings[0].row
    assert largest_gap(LARGE, scaled, [row]) > 1e-4
    narrow = evolve(LARGE, combination=Sum((0.0,), float32=True))
    assert check.equivalent(LARGE, narrow, tolerance=2e-5).status == "inconclusive"


def test_an_accepted_cause_hides_no_other():
    rounded = with_thresholds(LARGE, float32)
    threshold = next(t for tree in LARGE.trees if float32(t := tree.question.threshold) != t)
    own = [[max(threshold, float32(threshold))] * 6, [1] * 6]
    report = check.equivalent(LARGE, rounded, rows=own)
    assert (codes(report), report.findings[0].own_rows) == (["float32-threshold"], 1)
    accept = {"float32-threshold": "our inputs have two decimals"}
    assert check.equivalent(LARGE, rounded, accept=accept).ok
    last = rounded.trees[-1]
    for wrong in [
        evolve(last.question, threshold=last.question.threshold + 1e-4),
        evolve(last.question, missing_left=not last.question.missing_left),
    ]:
        faulty = with_tree(rounded, -1, evolve(last, question=wrong))
        assert check.equivalent(LARGE, faulty, accept=accept).status == "failed"
    assert check.equivalent(LARGE, faulty, accept=accept, missing=False).ok


def test_accepting_a_fault_on_ordinary_rows_proves_nothing():
    shifted = evolve(LARGE, combination=Sum((1.0,)))
    assert codes(check.equivalent(LARGE, shifted)) == ["base-score"]
    assert check.equivalent(LARGE, shifted, accept={"base-score": "known"}).status == "inconclusive"


def test_a_lost_link_and_another_rule_for_ties():
    logistic = evolve(LARGE, combination=Sum((0.0,), "logistic"))
    assert codes(check.equivalent(logistic, LARGE)) == ["link"]
    one = summed(split(0, 1, 0, 1), link="logistic", labels=("a", "b"))
    other = evolve(one, combination=Sum((0.0,), "logistic", labels_by="scores, ties up"))
    assert codes(check.equivalent(one, other)) == ["tied-label"]


def test_a_deep_chain():
    assert check.equivalent(chain(2000), chain(2001)).findings[0].row[0] > 2000


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (summed(leaf(0), features=2), "has 3 features, and the second has 2"),
        (summed(leaf(0), link="logistic", labels=(0, 1)), "predicts numbers, and the second"),
    ],
)
def test_models_that_cannot_be_compared(other, words):
    with pytest.raises(rf.ParameterError, match=words):
        check.equivalent(summed(leaf(0)), other)
