"""purerf obeys the laws that follow from the specification, by both of its searches."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.check import strategies as some
from purerf.check.conformance.laws import COROLLARIES
from tests.spec import corollaries as laws

SIZE_LIMITS = "max_depth", "min_samples_split", "min_samples_leaf"


@st.composite
def for_brute_force(draw):
    """It tries every subset of the categories, and multiplies out entropies."""
    weights = draw(st.sampled_from([some.MILD_WEIGHTS, some.ANY_WEIGHTS]))
    among = ["gini", "squared_error", *(["entropy"] if weights is some.MILD_WEIGHTS else [])]
    values = [*some.NUMBERS, *some.CATEGORIES[:2]]
    tables = some.datasets(values=values, weights=weights, sizes=(1, 10))
    data, parameters = draw(some.cases(tables, SIZE_LIMITS, among=among))
    if "key" not in parameters:
        parameters["min_impurity_decrease"] = draw(st.sampled_from([0, 0, 1 / 64, 0.125, 0.5]))
    return data, parameters


@st.composite
def corners(draw):
    data = draw(some.xor_corners(draw(st.sampled_from(some.TASKS)), st.one_of(*some.NUMBERS)))
    return data, {"criterion": draw(some.criteria(data))}


CASES = {
    "limits_are_respected": for_brute_force(),
    "growth_stops_only_by_rule": for_brute_force(),
    "no_legal_split_is_better": for_brute_force(),
    "xor_corners_need_two_levels": corners(),
    "consistent_data_is_fitted_perfectly": some.cases(limits=()),
    "whole_weights_are_repeated_rows": some.cases(
        some.datasets(weights=[st.integers(1, 4)]), ["max_depth", "min_impurity_decrease"]
    ),
    "a_forest_starts_with_every_smaller_one": some.forest_cases(),
}


@pytest.mark.parametrize(
    "search", [rf.fast_search, pytest.param(rf.literal_search, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", COROLLARIES)
@given(data=st.data())
def test_a_corollary(name, search, data):
    fit = rf.fit_forest if "forest" in name else rf.fit_tree
    getattr(laws, name)(partial(fit, search=search), *data.draw(CASES.get(name, some.cases())))


@pytest.mark.parametrize(
    "law", [laws.zero_weights_are_absent_rows, laws.inputs_are_left_alone, laws.models_are_values]
)
@given(case=some.forest_cases())
def test_any_forest(law, case):
    law(rf.fit_forest, *case)
