"""`check.monotone` agrees with trying every row, and reasons about sums of trees."""

from itertools import pairwise

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.readings import Reading
from purerf.spec.proofs.boxes import is_monotone
from purerf.spec.questions import IsMissing
from purerf.spec.tree import Branch
from tests.check.handmade import (
    CODES,
    NUMBERS,
    chain,
    leaf,
    random_model,
    split,
    summed,
    tiny_models,
)


def largest_fall(model, feature, direction, output):
    ordered = [x for x in NUMBERS if model.read((x, x, 0))[feature] is not None]
    rows = [
        (x, other, code) if feature == 0 else (other, x, code)
        for other in [*NUMBERS, None]
        for code in [*CODES, None]
        for x in ordered
    ]
    heights = [direction * found[output] for found in outputs(model, rows)]
    lines = zip(*[iter(heights)] * len(ordered))
    return max(low - high for line in lines for low, high in pairwise(line))


def assert_is_a_counterexample(model, finding, direction, output=-1):
    low, high = finding.rows
    assert [at for at in range(len(low)) if low[at] != high[at]] == [finding.feature]
    assert low[finding.feature] < high[finding.feature]
    before, after = (found[output] for found in outputs(model, finding.rows))
    assert (before, after) == finding.outputs
    assert direction * (before - after) > 0


@pytest.mark.parametrize("steps", [0, 20_000], ids=["by search", "as one tree"])
@settings(max_examples=70)
@given(model=tiny_models(), feature=st.integers(0, 1), direction=st.sampled_from([1, -1]))
def test_tiny_models_get_the_verdict_of_trying_every_row(steps, model, feature, direction):
    labels = model.schema.labels
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("purerf.check.inputs.boxes.MOST_MERGING_STEPS", steps)
        options = {"label": 0 if labels else None, "accept": {"missing-marker": "0 is unknown"}}
        report = check.monotone(model, {feature: direction}, **options)
    fall = largest_fall(model, feature, direction, 0)
    if report.status == "inconclusive":  # Softmax can be monotone although its scores are not.
        assert (len(labels), steps) == (3, 0)
    elif steps or not 0 < fall < 1e-12:
        assert report.ok == (fall <= 0), report
    for finding in report.findings:
        assert_is_a_counterexample(model, finding, direction, 0)
    if not model.readings:
        assert is_monotone(model, feature, direction, 0) == (fall <= 0)


NOISE = random_model(0, 20, 4)


def outweighed(rise):
    """Twenty arbitrary trees, and at each of their thresholds on x0 a step up of some size."""
    steps = (split(0, (at - 32) / 10 + 0.05, 0, rise) for at in range(64))
    return evolve(NOISE, trees=(*NOISE.trees, *steps))


def test_a_sum_can_be_monotone_although_its_trees_are_not():
    report = check.monotone(outweighed(40), {"x0": 1})
    assert report.ok
    assert 0 < report.could_miss < 1e-9
    assert check.monotone(outweighed(40), {"x0": 1}, budget=10).status == "inconclusive"
    (finding,) = check.monotone(outweighed(1.5), {"x0": 1}).findings
    assert_is_a_counterexample(outweighed(1.5), finding, 1)


def test_a_fall_that_needs_many_trees_at_once_is_found_however_small():
    falls = (split(at, 5, 0, split(0, 0.5, 1, 0)) for at in range(1, 20))
    trees = [*falls, split(0, 0.5, 0, 19 - 1e-9)]
    (finding,) = check.monotone(summed(*trees, features=20), {0: 1}).findings
    assert finding.rows[1] == (1, *[6] * 19)
    assert check.monotone(summed(*trees, split(0, 0.5, 0, 1e-8), features=20), {0: 1}).ok


def test_a_fall_only_where_another_feature_is_missing():
    rising, falling = split(0, 1, 0, 1), split(0, 1, 1, 0)
    model = summed(split(1, 5, split(1, 9, rising, falling), rising, missing_left=True))
    assert check.monotone(model, [1, 0, 0]).findings[0].rows[0][1] is None
    assert check.monotone(model, [1, 0, 0], missing=False).ok


def test_trees_that_are_each_monotone_leave_nothing_to_rounding():
    assert check.monotone(summed(split(0, 1, 0, 1), base=1e9, float32=True), {0: 1}).could_miss == 0


def test_a_sum_whose_rounding_could_reverse_the_order_is_not_proven():
    model = evolve(outweighed(40), combination=Sum((1e9,), float32=True))
    assert check.monotone(model, {0: 1}).status == "inconclusive"


@pytest.mark.parametrize("steps", [0, 20_000], ids=["by search", "as one tree"])
@pytest.mark.parametrize(
    ("at_zero", "status"), [(9, "inconclusive"), (0, "inconclusive"), (2, "passed")]
)
def test_a_number_that_means_missing_is_in_the_order_unless_the_user_takes_it_out(
    monkeypatch, steps, at_zero, status
):
    monkeypatch.setattr("purerf.check.inputs.boxes.MOST_MERGING_STEPS", steps)
    tree = Branch(IsMissing(0), leaf(at_zero), split(0, -0.5, 1, 2))
    model = evolve(summed(tree), readings=(Reading(0, missing_between=(-1e-35, 1e-35)),))
    report = check.monotone(model, {0: 1})
    assert report.status == status
    for finding in report.findings:
        assert_is_a_counterexample(model, finding, 1)
        assert 0 in (row[0] for row in finding.rows)
    assert check.monotone(model, {0: 1}, accept={"missing-marker": "0 is unknown"}).proven == (0,)


def test_each_feature_gets_its_own_verdict():
    model = summed(split(0, 1, 0, 1), split(1, 1, 0, 1))
    report = check.monotone(model, {0: 1, 1: -1, 2: -1})
    assert (report.proven, [finding.feature for finding in report.findings]) == ((0, 2), [1])
    assert "The output rises as x1 rises" in str(report)


def test_a_long_row_is_printed_with_every_value_that_matters():
    model = summed(split(29, 5, split(0, 1, 0, 1), split(0, 1, 1, 0)), features=30)
    assert "x0=2, x29=6, all other features 1\n" in str(check.monotone(model, {0: 1}))


def test_a_deep_chain():
    assert check.monotone(chain(3000), {0: 1}).ok


THREE = rf.fit_tree(rf.classification([[0, "a"], [1, "a"], [2, "b"]], "pqr"))


@pytest.mark.parametrize(
    ("constraints", "label", "words"),
    [
        ({0: 1}, None, "name the label"),
        ({0: 1}, "z", "not 'z'"),
        ({2: 1}, "p", "no feature 2"),
        ({"mass": 1}, "p", "no feature 'mass'"),
        ({1: 1}, "p", "categorical"),
        ({0: 2}, "p", "1, -1 or 0"),
        ({0: 1, "x0": -1}, "p", "both directions"),
        ({}, "p", "nothing to prove"),
        ([1], "p", "each of the 2 features"),
    ],
)
def test_bad_arguments(constraints, label, words):
    with pytest.raises(rf.ParameterError, match=words):
        check.monotone(THREE, constraints, label=label)
