"""The laws of neighbour weights, quantiles and proximities, and the fast code that equals them."""

from fractions import Fraction
from math import isclose
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.data import usable_rows
from purerf.spec.forest import bagged
from purerf.spec.forest_uses.neighbours import neighbour_weights, proximity, quantile_of
from tests import strategies as some

LEVELS = st.lists(st.sampled_from([0.05, 0.1, 0.25, 1 / 3, 0.5, 0.7, 0.95]), min_size=1)
LEAF_ROWS = st.sampled_from(["bag", "all"])


@st.composite
def forests(draw, tasks=some.TASKS):
    """A forest, its data, and some rows that are old and new."""
    tables = some.datasets(tasks, weights=some.MILD_WEIGHTS, targets=some.TARGETS[:3])
    data, parameters = draw(some.forest_cases(tables))
    forest = rf.fit_forest(data, **parameters | {"voting": "soft"})
    return forest, data, [*data.rows[:3], *draw(some.new_rows(data.schema))[:3]]


def defined_weights(forest, data, row, leaf_rows="bag"):
    problem, count = tree_problem(forest.training, data), len(forest.trees)
    bags = [bagged(problem, index, forest.training.max_samples).bag for index in range(count)]
    bags = bags if leaf_rows == "bag" else [usable_rows(data)] * count
    return neighbour_weights(forest.trees, bags, data, row)


@given(forests(), LEAF_ROWS)
def test_the_weights_are_positive_and_add_up_to_1(case, leaf_rows):
    forest, data, rows = case
    for row, fast in zip(rows, rf.neighbour_weights(forest, data, rows, leaf_rows=leaf_rows)):
        weights = defined_weights(forest, data, row, leaf_rows)
        assert min(weights.values()) > 0
        assert sum(weights.values()) == 1
        assert fast == {position: float(weight) for position, weight in weights.items()}


@given(forests())
def test_the_prediction_is_the_weighted_mean(case):
    """They differ only in that each leaf is rounded."""
    forest, data, rows = case
    labels = data.schema.labels
    columns = [[y == label for y in data.targets] for label in labels] or [data.targets]
    outputs = rf.predict_proba(forest, rows) if labels else zip(rf.predict(forest, rows))
    for row, output in zip(rows, outputs):
        weights = defined_weights(forest, data, row)
        for column, number in zip(columns, output, strict=True):
            mean = sum(weight * Fraction(column[at]) for at, weight in weights.items())
            assert isclose(mean, number, abs_tol=2**-51 * max(map(abs, column)))


@given(forests(["regression"]), LEVELS.map(sorted), LEAF_ROWS)
def test_quantiles_never_cross(case, levels, leaf_rows):
    forest, data, rows = case
    for row, fast in zip(
        rows, rf.predict_quantiles(forest, data, rows, levels, leaf_rows=leaf_rows)
    ):
        weights = defined_weights(forest, data, row, leaf_rows)
        defined = [quantile_of(weights, data.targets, level) for level in levels]
        assert list(fast) == defined == sorted(defined)


@given(forests())
def test_proximity_is_symmetric_and_1_for_a_row_and_itself(case):
    forest, _, rows = case
    defined = [[proximity(forest.trees, one, other) for other in rows] for one in rows]
    assert defined == list(map(list, zip(*defined)))
    assert all(line[at] == 1 for at, line in enumerate(defined))
    present = [{at: float(one) for at, one in enumerate(line) if one} for line in defined]
    assert rf.proximities(forest, rows) == present


def test_a_level_that_is_a_round_number_is_met_by_that_fraction_of_the_rows():
    """The float 0.1 is a little above a tenth, which would otherwise take a second row."""
    weights = dict.fromkeys(range(10), Fraction(1, 10))
    assert [quantile_of(weights, range(10), level) for level in (0.1, 0.3, 0.31)] == [0, 2, 3]


@pytest.mark.parametrize("seed", range(3))
def test_a_90_percent_interval_covers_about_that_where_the_noise_varies(seed):
    random = Random(seed)
    rows = [[random.random(), random.random()] for _ in range(4000)]
    targets = [3 * x + random.gauss(0, 0.1 + x) for x, _ in rows]
    data = rf.regression(rows[:2000], targets[:2000])
    forest = rf.fit_forest(data, rf.Key(seed), n_estimators=30, min_samples_leaf=20)
    intervals = rf.predict_quantiles(forest, data, rows[2000:], [0.05, 0.95])
    covered = sum(low <= y <= high for (low, high), y in zip(intervals, targets[2000:]))
    assert 0.87 <= covered / 2000 <= 0.93
    (a, b), (c, d) = rf.predict_quantiles(forest, data, [[0.1, 0.5], [0.9, 0.5]], [0.05, 0.95])
    assert d - c > 2 * (b - a)
