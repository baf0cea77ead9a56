"""The laws of trees whose rows have a tuple of targets."""

from fractions import Fraction

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.spec.advanced_trees.several_targets import MeanOverTargets
from purerf.spec.data import toy_samples
from tests import strategies as some

SEARCHES = [rf.fast_search, rf.literal_search]
REGRESSION = some.cases(some.datasets(["regression"]))


def with_targets(data, targets):
    return rf.regression(data.rows, targets, weights=data.weights)


@pytest.mark.parametrize("search", SEARCHES)
@given(case=REGRESSION)
def test_one_target_in_a_tuple_gives_the_plain_tree(case, search):
    data, parameters = case
    plain = rf.fit_tree(data, **parameters)
    model = rf.fit_tree(with_targets(data, list(zip(data.targets))), **parameters, search=search)
    assert model.root == plain.root
    assert rf.predict(model, data.rows) == list(zip(rf.predict(plain, data.rows)))


@given(case=REGRESSION, data=st.data())
def test_the_order_of_the_targets_only_orders_the_leaves(case, data):
    table, parameters = case
    size = len(table.rows)
    other = data.draw(st.lists(st.integers(0, 3), min_size=size, max_size=size))
    if any(len(set(column)) > 8 for column in zip(*table.rows)):
        return  # The prefixes of many categories are tried in the order of the targets.
    one, swapped = (
        rf.predict(rf.fit_tree(with_targets(table, list(zip(*pair))), **parameters), table.rows)
        for pair in [(table.targets, other), (other, table.targets)]
    )
    assert one == [pair[::-1] for pair in swapped]


def test_the_impurity_is_the_mean_of_the_squared_errors():
    samples = toy_samples([0, 1], [(0, 0, 5), (2, 8, 5)])
    assert MeanOverTargets().impurity(samples) == Fraction(1 + 16 + 0, 3)
    samples[1:] = [evolve(samples[1], weight=Fraction(3))]
    assert MeanOverTargets().leaf_value(samples) == (Fraction(3, 2), 6, 5)


def groups_of(targets, search):
    """The two sets of categories that a stump makes, when each row is a category."""
    data = rf.regression([[chr(97 + row)] for row in range(len(targets))], targets)
    members = rf.fit_tree(data, max_depth=1, search=search).root.question.members
    return sorted("".join(x for (x,) in data.rows if (x in members) == side) for side in (0, 1))


@pytest.mark.parametrize("search", SEARCHES)
def test_eight_categories_are_tried_in_every_subset_and_more_in_each_targets_order(search):
    """Neither target's order has all of `low` before all of `high`."""
    low, high = [(9, -12), (-12, 9), *[(0, 0)] * 2], [(8, 28), (28, 8), *[(20, 20)] * 2]
    assert groups_of(low + high, search) == ["abcd", "efgh"]
    assert groups_of([*low, *high, (20, 20)], search) != ["abcd", "efghi"]
    by_the_second = [(row % 2, 100 * (row >= 4)) for row in range(11)]
    assert groups_of(by_the_second, search) == ["abcd", "efghijk"]
