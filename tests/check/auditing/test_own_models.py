"""Every model that purerf fits passes, and it passes under other parameters only by right."""

import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf import backends, check
from tests import strategies as some

PROFILES = st.sampled_from([backends.TEXTBOOK, backends.DOUBLE_PRECISION])
ordinary = some.datasets(
    values=[*some.NUMBERS[:4], *some.CATEGORIES],
    targets=some.TARGETS[:2],
    weights=some.MILD_WEIGHTS,
    sizes=(4, 24),
)


def assert_flawless(model, data, profile=None):
    report = check.audit(model, data, profile=profile)
    assert (report.status, report.lost, report.deviations) == ("passed", 0, ()), report
    assert report.counts.keys() <= {"optimal", "tied"}, report
    return report


def shapes(data):
    """The limits that make a node depend on other nodes, and the other options of a tree."""
    directions = [
        st.sampled_from([0, 1, -1] if feature.kind == "numeric" else [0])
        for feature in data.schema.features
    ]
    options = {
        "max_leaf_nodes": st.integers(2, 6),
        "min_samples_leaf": st.integers(1, 3),
        "min_weight_fraction_leaf": st.sampled_from([0.1, 0.25]),
        "max_depth": st.integers(1, 3),
    }
    if len(data.schema.labels) <= 2:
        options["monotonic_cst"] = st.tuples(*directions)
    return options


@st.composite
def tree_cases(draw):
    data = draw(ordinary)
    options = shapes(data) | {"ccp_alpha": st.sampled_from([0, 0.01, 0.05, 0.2])}
    if data.schema.labels:
        options["class_weight"] = st.just("balanced")
    else:
        options["criterion"] = st.sampled_from(["absolute_error", "poisson"])
        assume(any(y and weight for y, weight in zip(data.targets, data.weights)))
    return data, draw(st.fixed_dictionaries({}, optional=options))


@st.composite
def newton_cases(draw):
    data = draw(ordinary)
    options = shapes(data) | {
        "reg_lambda": st.sampled_from([0, 3]),
        "reg_alpha": st.just(0.25),
        "min_split_gain": st.just(0.1),
        "max_bins": st.integers(2, 4),
        "subsample": st.just(0.7),
        "colsample_bytree": st.just(0.7),
    }
    del options["min_weight_fraction_leaf"]
    if not data.schema.labels:
        options["loss"] = st.sampled_from(["absolute_error", "quantile", "huber"])
    usual = {"n_estimators": 2, "min_child_weight": 0.1, "key": draw(some.keys)}
    return data, usual | draw(st.fixed_dictionaries({}, optional=options))


@given(some.cases())
def test_every_tree_is_optimal(case):
    report = assert_flawless(rf.fit_tree(case[0], **case[1]), case[0])
    assert "key" in case[1] or report.counts.keys() == {"optimal"}


@given(tree_cases(), PROFILES)
def test_a_tree_with_every_option(case, profile):
    assert_flawless(rf.fit_tree(case[0], **case[1]), case[0], profile)


@given(some.forest_cases(), st.sampled_from([{}, {"splitter": "random"}, {"ccp_alpha": 0.01}]))
def test_every_forest(case, more):
    assert_flawless(rf.fit_forest(case[0], **case[1] | more | {"thresholds": "midpoint"}), case[0])


@settings(max_examples=50)
@given(tree_cases(), some.keys, st.sampled_from(["best", "random"]))
def test_a_forest_with_every_option(case, key, splitter):
    forest = rf.fit_forest(case[0], key, n_estimators=3, splitter=splitter, **case[1])
    assert_flawless(forest, case[0])


@settings(max_examples=50)
@given(some.boosting_cases(), some.keys)
def test_gradient_boosting_and_adaboost(case, key):
    assert_flawless(rf.fit_gradient_boosting(case[0], key, subsample=0.8, **case[1]), case[0])
    if len(case[0].schema.labels) > 1:
        assert_flawless(rf.fit_adaboost(case[0], **case[1]), case[0])


@given(newton_cases(), PROFILES)
def test_second_order_boosting(case, profile):
    assert_flawless(rf.fit_newton_boosting(case[0], **case[1]), case[0], profile)


def untied(seed):
    """A table whose gains differ, so that its parameters allow only one tree."""
    rows = rf.noisy_diagonal(rf.Key(seed), 40).rows
    return rf.regression(rows, [x + y * y + (7 * x * y) % 0.5 for x, y in rows])


CLAIMS = st.fixed_dictionaries(
    {},
    optional={
        "max_leaf_nodes": st.integers(2, 9),
        "max_depth": st.integers(1, 4),
        "min_samples_leaf": st.integers(1, 6),
        "min_weight_fraction_leaf": st.sampled_from([0.05, 0.2]),
        "min_impurity_decrease": st.sampled_from([0.001, 0.01]),
        "ccp_alpha": st.sampled_from([0.001, 0.004, 0.02]),
        "monotonic_cst": st.sampled_from([(1, 0), (1, -1), (1, 1)]),
    },
)


@settings(max_examples=200)
@given(st.integers(0, 9), CLAIMS, CLAIMS)
def test_a_tree_passes_under_other_parameters_exactly_if_they_grow_it_too(seed, used, changes):
    data, claimed = untied(seed), used | dict(list(changes.items())[:1])
    for one, other in (used, claimed), (claimed, used):
        made, right = rf.fit_tree(data, **one), rf.fit_tree(data, **other)
        report = check.audit(evolve(right, trees=made.trees), data)
        assert report.ok == (made.trees == right.trees), report


@pytest.mark.parametrize(
    ("claimed", "code"),
    [
        ({"learning_rate": 0.2}, "wrong-rate"),
        ({"reg_lambda": 2}, "wrong-leaf"),
        ({"min_split_gain": 1}, "broken-limit"),
        ({"max_bins": 5}, "misplaced-threshold"),
        ({"loss": "poisson"}, "wrong-base-score"),
    ],
    ids=str,
)
def test_boosting_under_other_parameters(claimed, code):
    model = rf.fit_newton_boosting(untied(0), n_estimators=3)
    report = check.audit(model, untied(0), **claimed)
    assert (report.status, code in {one.code for one in report.findings}) == ("failed", True)


def test_accepting_one_code_hides_no_other():
    data = rf.regression([[x] for x in range(300)], range(300))
    tree = rf.fit_tree(data)
    report = check.audit(tree, data, max_depth=1, accept={"broken-limit": "It is meant to be deep"})
    assert (report.status, len(report.findings), report.counts["wrong"]) == ("passed", 100, 298)
    assert "It is meant to be deep" in str(report)
    other = evolve(data, targets=(*data.targets[:-1], 299.25))
    assert not check.audit(tree, other, max_depth=1, accept={"broken-limit": "As above"}).ok
    worse = rf.fit_tree(evolve(data, targets=(0,) * 299 + (1,)))
    report = check.audit(worse, data, max_depth=0, accept={"broken-limit": "As above"})
    assert (0, "better-split") in {(one.node, one.code) for one in report.findings}
    with pytest.raises(rf.ParameterError, match="no finding has the code"):
        check.audit(tree, data, accept={"broken": "As above"})


def test_trees_that_are_not_greedy_are_refused():
    data = rf.classification([["a"], ["b"]], "xy")
    with pytest.raises(rf.UnsupportedError, match="ID3"):
        check.audit(rf.fit_id3(data), data)


def test_a_wrong_rate_does_not_account_for_any_lone_leaf():
    data = rf.regression([[0], [1], [2]], [0, 1, 9])
    model = rf.fit_gradient_boosting(data, n_estimators=3, learning_rate=0.5, max_depth=1)
    model = evolve(model, trees=(*model.trees[:2], rf.Leaf((7.0,), 3, 1.0)))
    report = check.audit(model, data, learning_rate=0.25)
    assert {one.tree for one in report.findings if one.code == "wrong-leaf"} == {2}
