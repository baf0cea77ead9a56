"""The fast search returns the literal search's tree, on small tables of every awkward kind."""

import pickle
from fractions import Fraction

import pytest
from attrs import evolve
from hypothesis import given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.fast import fast_search
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.complete_models.search import solve
from purerf.spec.impurity import SquaredError
from tests import strategies as some
from tests.fast.problems import (
    CRITERIA,
    as_if_large,
    assert_as_defined,
    plain_problem,
    randoms,
    small_problem,
    solve_without_floats,
)


def fraction_of_examples(fraction):
    return settings(max_examples=max(1, int(fraction * settings().max_examples)))


def assert_same_model(data, parameters, fit=rf.fit_tree):
    fast, literal = fit(data, **parameters), fit(data, **parameters, search=rf.literal_search)
    assert rf.dumps(fast) == rf.dumps(literal)


@pytest.mark.parametrize("kind", CRITERIA)
@given(random=randoms)
def test_every_criterion_with_every_limit(kind, random):
    problem = small_problem(random, kind, most_rows=10 if kind == "poisson" else 16)
    with as_if_large(random):
        assert_as_defined(problem)


@given(randoms)
def test_several_targets_with_every_limit(random):
    problem = small_problem(random, "squared error")
    data, limits = problem.data, evolve(problem.limits, monotonic_cst=())
    values = random.choice([range(3), [0.1, 0.2, 0.7], [-1e9, 1e-9, 3.0]])
    more = [random.choices(values, k=len(data.rows)) for _ in range(random.randint(0, 2))]
    data = rf.regression(data.rows, list(zip(data.targets, *more)), weights=data.weights)
    with as_if_large(random):
        assert_as_defined(
            evolve(problem, data=data, targets=data.targets, limits=limits, bins=None)
        )


@fraction_of_examples(0.5)
@given(randoms, st.sampled_from(sorted(CRITERIA.keys() - {"absolute error"})))
def test_the_kernel_without_floats(random, kind):
    problem = small_problem(random, kind, most_rows=10)
    assert solve_without_floats(problem) == solve(problem)


@pytest.mark.parametrize("values", [some.NUMBERS, some.NUMBERS + some.CATEGORIES])
@given(draws=st.data())
def test_extreme_values_targets_and_weights(values, draws):
    assert_same_model(*draws.draw(some.cases(some.datasets(values=values))))


@fraction_of_examples(0.3)
@given(some.datasets(["classification"], [st.sampled_from("abcdefghijklmn")], sizes=(14, 24)))
def test_many_categories(data):
    assert_same_model(data, {"max_depth": 1})


@fraction_of_examples(0.6)
@given(some.forest_cases(), st.sampled_from(["best", "random"]))
def test_forests(case, splitter):
    parameters = case[1] | {"thresholds": "midpoint", "splitter": splitter, "n_estimators": 2}
    assert_same_model(case[0], parameters, fit=rf.fit_forest)


@fraction_of_examples(0.5)
@given(
    some.datasets(["classification"], some.NUMBERS, weights=[st.just(1)], gaps=[False]), some.keys
)
def test_extra_trees_on_rows_as_bits(data, key):
    assert_same_model(data, {"key": key, "n_estimators": 2}, fit=rf.fit_extra_trees)


@fraction_of_examples(0.3)
@given(some.boosting_cases(["classification"]))
def test_adaboost(case):
    assert_same_model(*case, fit=rf.fit_adaboost)


@fraction_of_examples(0.5)
@given(some.datasets(["classification"], some.CATEGORIES).filter(some.all_categorical))
def test_id3(data):
    assert_same_model(data, {}, fit=rf.fit_id3)


class TargetRange(SquaredError):  # noqa: N818 (it is a criterion, and not an exception)
    """A subclass of a criterion that has a kernel, with another meaning."""

    def impurity(self, samples):
        targets = [Fraction(sample.target) for sample in samples]
        return max(targets) - min(targets)


@fraction_of_examples(0.4)
@given(randoms)
def test_a_criterion_without_a_kernel_goes_to_the_definition(random):
    assert_as_defined(evolve(small_problem(random, "squared error"), criterion=TargetRange()))


def test_negative_hessians_go_to_the_definition():
    data = rf.regression([[0], [1], [2], [3]], [0] * 4)
    pairs = [(1.0, 1.0), (-2.0, -0.5), (3.0, 2.0), (-1.0, 1.0)]
    assert_as_defined(plain_problem(data, SecondOrder(reg_lambda=1.0), pairs))


@fraction_of_examples(0.3)
@given(randoms, st.sampled_from(["two classes", "squared error", "second order"]))
def test_a_search_can_be_pickled_and_used_for_other_problems_on_its_rows(random, kind):
    first = small_problem(random, kind)
    heavier = evolve(first.data, weights=tuple(random.choice([1, 2.5]) for _ in first.data.rows))
    search = fast_search(first.data)
    for problem in (
        first,
        evolve(first, data=heavier),
        evolve(first, bag=[*first.bag] * 2, bins=None),
    ):
        search = pickle.loads(pickle.dumps(search)) if random.random() < 0.5 else search
        assert search(problem) == solve(problem)
