"""The fast search returns the literal search's tree, and its bounds are needed for that."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.fast.growing import criteria, search
from purerf.fast.growing.kernels import byte_columns, screen, sweeps, two_classes
from tests import strategies as some


def assert_same_tree(data, parameters, fit=rf.fit_tree):
    fast, literal = fit(data, **parameters), fit(data, **parameters, search=rf.literal_search)
    assert rf.dumps(fast) == rf.dumps(literal)


@contextmanager
def screening_everything(rows_in_a_bin=1, few_samples=1, screen_from=3):
    """Small tables then take the path of large ones, and can be checked in their thousands."""
    with (
        patch.object(search, "TWO_CLASSES_FROM", 2),
        patch.object(two_classes, "SCREEN_FROM", screen_from),
        patch.object(byte_columns, "ROWS_IN_A_BIN", rows_in_a_bin),
        patch.object(screen, "FEW_SAMPLES", few_samples),
    ):
        yield


def equally_weighted(sizes):
    weights = [st.just(1), st.sampled_from([0, 0.1, 0.1, 0.1])]
    return some.datasets(["classification"], labels=[st.booleans()], weights=weights, sizes=sizes)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("values", [some.NUMBERS, some.CATEGORIES, some.NUMBERS + some.CATEGORIES])
@given(draws=st.data())
def test_trees(task, values, draws):
    assert_same_tree(*draws.draw(some.cases(some.datasets([task], values, sizes=(1, 20)))))


@settings(max_examples=2 * settings().max_examples)
@given(some.forest_cases(), st.sampled_from([None, 0.01]))
def test_extra_trees_and_pruning(case, alpha):
    parameters = case[1] | {"thresholds": "midpoint", "splitter": "random", "ccp_alpha": alpha}
    assert_same_tree(case[0], parameters, fit=rf.fit_forest)


@given(some.boosting_cases(["classification"]))
def test_boosting(case):
    assert_same_tree(*case, fit=rf.fit_gradient_boosting)
    assert_same_tree(*case, fit=rf.fit_adaboost)


@given(some.datasets(["classification"], some.CATEGORIES).filter(some.all_categorical))
def test_id3(data):
    assert_same_tree(data, {}, fit=rf.fit_id3)


@given(some.forest_cases())
def test_forests(case):
    assert_same_tree(*case, fit=rf.fit_forest)


@settings(max_examples=3 * settings().max_examples)
@given(
    some.forest_cases(equally_weighted((3, 20))),
    st.tuples(st.integers(1, 5), st.integers(1, 4), st.sampled_from([2, 2, 8, 99])),
)
def test_two_classes_by_the_screen_and_by_runs(case, sizes):
    with screening_everything(*sizes):
        assert_same_tree(case[0], case[1] | {"n_estimators": 2}, fit=rf.fit_forest)


@st.composite
def large_cases(draw, classes, size):
    """Tables too large to draw cell by cell, with a signal, noise, repeats and gaps."""
    random = draw(st.randoms(use_true_random=True))
    levels = [draw(st.sampled_from([2, 12, 150, 10**6])) for _ in range(3)]
    gaps, zeros, noise = (draw(st.sampled_from([0, 0.1, 0.6])) for _ in range(3))
    rows = [
        [random.randrange(top) * (random.random() >= zeros) for top in levels] for _ in range(size)
    ]
    signal = [(a / levels[0] + b / levels[1]) / 2 for a, b, _ in rows]
    targets = [random.random() if random.random() < noise else value for value in signal]
    rows = [[None if random.random() < gaps else value for value in row] for row in rows]
    if classes:
        data = rf.classification(rows, [int(target * classes) for target in targets])
    else:
        data = rf.regression(rows, targets)
    least = draw(st.sampled_from([1, 1, 5, 25]))
    return data, {"criterion": draw(some.criteria(data)), "min_samples_leaf": least}


@pytest.mark.parametrize("classes", [0, 2, 4])
@settings(max_examples=6)
@given(draws=st.data())
def test_large_nodes(classes, draws):
    data, parameters = draws.draw(large_cases(classes, size=two_classes.SCREEN_FROM + 10))
    assert_same_tree(data, parameters | {"max_depth": 2})


@settings(max_examples=30)
@given(large_cases(2, size=1500), some.keys)
def test_the_screen_changes_nothing_in_tables_too_large_for_the_definition(case, key):
    data, parameters = case
    screened = rf.fit_forest(data, key, n_estimators=1, max_features=2, **parameters)
    with patch.object(search, "TWO_CLASSES_FROM", 10**9):
        assert screened == rf.fit_forest(data, key, n_estimators=1, max_features=2, **parameters)


@st.composite
def near_ties(draw, criterion):
    """A table that mirrors itself, so that its splits tie in pairs, until one weight is nudged."""
    size = draw(st.integers(2, 6))
    values = st.sampled_from([0.1, 0.2, 0.7] if criterion == "squared_error" else "abc")
    targets = draw(st.lists(values, min_size=size, max_size=size))
    weights = draw(st.lists(st.sampled_from([0.1, 0.3, 0.7, 1.1]), min_size=size, max_size=size))
    targets, weights = targets + targets[::-1], weights + weights[::-1]
    weights[draw(st.integers(0, 2 * size - 1))] *= 1 + draw(st.sampled_from([0, 2**-52, -(2**-52)]))
    task = "regression" if criterion == "squared_error" else "classification"
    return some.build(task, zip(range(2 * size)), targets, weights), {"criterion": criterion}


CRITERIA = ["gini", "entropy", "squared_error"]


@pytest.mark.parametrize("criterion", CRITERIA)
@given(draws=st.data())
def test_near_ties(criterion, draws):
    assert_same_tree(*draws.draw(near_ties(criterion)))


def assert_some_tree_differs(cases):
    @settings(max_examples=3000, phases=[Phase.generate], derandomize=True, database=None)
    @given(cases)
    def compare(case):
        assert_same_tree(*case)

    with pytest.raises(AssertionError):
        compare()


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_sweep_that_trusts_its_floats_is_caught(criterion):
    with patch.object(sweeps, "SLACK", 0.0):
        assert_some_tree_differs(near_ties(criterion))


def test_an_entropy_filter_without_a_margin_is_caught():
    with patch.object(criteria, "LOG_MARGIN", 0.0):
        assert_some_tree_differs(near_ties("entropy"))


def test_a_screen_that_is_slightly_too_tight_is_caught():
    with screening_everything(), patch.object(screen, "MARGIN", -1e-12):
        assert_some_tree_differs(some.cases(equally_weighted((3, 12))))
