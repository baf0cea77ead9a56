"""purerf obeys its laws, by the literal search and by the fast one."""

from functools import partial
from math import log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from tests import laws
from tests import strategies as some

by_both_searches = pytest.mark.parametrize(
    "fit",
    [rf.fit_tree, partial(rf.fit_tree, search=rf.literal_search)],
    ids=["fast", "literal"],
)

# Brute force tries every subset of the categories, and multiplies out entropies.
FEW_VALUES = [*some.NUMBERS, *some.CATEGORIES[:2]]
SIZE_LIMITS = ["max_depth", "min_samples_split", "min_samples_leaf"]


@st.composite
def small_cases(draw):
    mild = some.datasets(values=FEW_VALUES, weights=some.MILD_WEIGHTS, sizes=(1, 10))
    wild = some.datasets(values=FEW_VALUES, sizes=(1, 10))
    is_mild = draw(st.booleans())
    data, parameters = draw(some.cases(mild if is_mild else wild, limits=SIZE_LIMITS))
    if not is_mild and parameters["criterion"] == "entropy":
        parameters["criterion"] = "gini"
    if "key" not in parameters:
        parameters["min_impurity_decrease"] = draw(st.sampled_from([0, 0, 1 / 64, 0.125, 0.5]))
    return data, parameters


@by_both_searches
@pytest.mark.parametrize(
    "law",
    [
        laws.one_more_node_than_edges,
        laws.leaves_partition_the_rows,
        laws.leaves_are_rounded_once,
        laws.thresholds_lie_between_neighbours,
        laws.the_unseen_follows_the_weight,
        laws.zero_weights_are_absent_rows,
        laws.inputs_are_left_alone,
        laws.models_are_values,
    ],
)
@given(case=some.cases())
def test_any_tree(law, fit, case):
    law(fit, *case)


@by_both_searches
@pytest.mark.parametrize(
    "law",
    [laws.limits_are_respected, laws.growth_stops_only_by_rule, laws.no_legal_split_is_better],
)
@given(case=small_cases())
def test_against_brute_force(law, fit, case):
    law(fit, *case)


@by_both_searches
@given(case=some.cases(limits=()))
def test_consistent_data(fit, case):
    laws.consistent_data_is_fitted_perfectly(fit, *case)


@by_both_searches
@given(case=some.cases(), draws=st.data())
def test_row_order(fit, case, draws):
    laws.row_order_is_ignored(fit, *case, draws.draw(st.permutations(range(len(case[0].rows)))))


@by_both_searches
@given(
    case=some.cases(
        some.datasets(weights=[st.integers(1, 4)]), limits=["max_depth", "min_impurity_decrease"]
    )
)
def test_whole_weights(fit, case):
    laws.whole_weights_are_repeated_rows(fit, *case)


@st.composite
def increasing_transforms(draw, rows):
    """Any strictly increasing function, given by its values at these rows' numbers."""
    numbers = sorted({v for row in rows for v in row if not isinstance(v, str | None)})
    size = len(numbers)
    images = draw(st.lists(st.floats(allow_nan=False), min_size=size, max_size=size, unique=True))
    table = dict(zip(numbers, sorted(images)))
    return lambda row: tuple(table.get(value, value) for value in row)


@by_both_searches
@given(case=some.cases(), draws=st.data())
def test_monotone_transforms(fit, case, draws):
    rows = draws.draw(some.new_rows(case[0].schema))
    transform = draws.draw(increasing_transforms([*case[0].rows, *rows]))
    laws.monotone_transforms_keep_the_partition(fit, *case, transform)
    laws.monotone_transforms_keep_every_answer(fit, *case, transform, rows)


def test_midpoints_are_not_invariant():
    plain = rf.fit_tree(rf.classification([[1], [100]], [0, 1]))
    logged = rf.fit_tree(rf.classification([[log(1)], [log(100)]], [0, 1]))
    assert (rf.predict(plain, [[20]]), rf.predict(logged, [[log(20)]])) == ([0], [1])


pairs = st.lists(st.one_of(*some.NUMBERS), min_size=2, max_size=2, unique=True)


@by_both_searches
@given(
    across=pairs,
    down=pairs,
    copies=st.tuples(*[st.integers(1, 5)] * 4),
    criterion=st.sampled_from(["gini", "entropy"]),
)
def test_xor_corners(fit, across, down, copies, criterion):
    laws.xor_corners_need_two_levels(fit, across, down, copies, criterion)


def test_scattered_xor_defeats_greed():
    rows = [(-2, -1), (-1, -2), (-1, 1), (1, -1), (1, 1), (2, 2), (3, 3)]
    labels = [(x > 0) != (y > 0) for x, y in rows]
    assert rf.predict(rf.fit_tree(rf.classification(rows, labels), max_depth=2), rows) != labels


@pytest.mark.parametrize(
    "law", [laws.zero_weights_are_absent_rows, laws.inputs_are_left_alone, laws.models_are_values]
)
@given(case=some.forest_cases())
def test_any_forest(law, case):
    law(rf.fit_forest, *case)


@given(case=some.forest_cases(), size=st.integers(1, 4))
def test_forest_prefix(case, size):
    laws.a_forest_starts_with_every_smaller_one(rf.fit_forest, *case, size)


@settings(max_examples=10)
@given(size=st.integers(1, 60), key=some.keys)
def test_bootstrap_coverage(size, key):
    laws.a_bootstrap_covers_its_share(rf.fit_forest, size, key)
