"""Ranges, readings, sums and the parts of a model, on cases that can be checked by hand."""

from math import exp, inf, log, nextafter

import pytest
from attrs import evolve

import purerf as rf
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import first_rounds, output_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.complete_models.readings import Reading
from purerf.spec.complete_models.search import solve
from purerf.spec.complete_models.training import training_problems
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.source import Source

LABELLED = rf.classification([[x] for x in range(9)], "aababbcac")
NUMBERS = rf.regression([[x] for x in range(9)], [3, 1, 4, 1, 5, 9, 2, 6, 5])


@pytest.mark.parametrize(
    ("limits", "inside", "outside"),
    [
        (Range(1, 2), [1, 1.1, 2, "a", None], [0.5, 3]),
        (Range(members=frozenset({"a", 1})), ["a", 1], ["b", 2]),
        (Range(whole=True), [1, 2.0], [0.5]),
        (Range(float32=True), [0.5], [0.1]),
    ],
)
def test_a_range(limits, inside, outside):
    assert [value for value in [*inside, *outside] if value in limits] == inside


def test_what_two_ranges_have_in_common():
    one, other = Range(members=frozenset("ab"), float32=True), Range(members=frozenset("bc"))
    assert one & other == Range(members=frozenset("b"), float32=True)
    assert Range() & one == one


@pytest.mark.parametrize(
    ("reading", "values", "read"),
    [
        (Reading(0), [0.1, "new"], [0.1, "new"]),
        (Reading(0, "known"), ["a", "new"], ["a", None]),
        (Reading(0, missing_between=(1, 3)), [0, 1, 3, 4], [0, None, None, 4]),
        (Reading(0, "float32"), [1.1], [float32(1.1)]),
        (Reading(0, "truncated"), [-0.5, 1 - 1e-12, inf], [0, 0, inf]),
        (Reading(0, "truncated float32"), [-0.5, 0.5, 1 - 1e-12], [-0.5, 0, 1]),
    ],
)
def test_a_reading(reading, values, read):
    assert [reading.of(value, frozenset("a")) for value in values] == read


def test_a_model_reads_a_row_before_its_trees_see_it():
    tree = rf.fit_tree(rf.regression([["a", 0], ["b", 0], [None, 0]], [1, 2, 3]))
    model = evolve(tree, readings=(Reading(0, "known"), Reading(1, "truncated")))
    assert [model.read(row) for row in [("a", 1.5), ("z", None)]] == [("a", 1), (None, None)]
    assert output_of(model, ("z", 0)) == (3,)


def test_a_sum_in_float32_rounds_each_addition():
    assert Sum((2.0**24,), float32=True).added((2.0**24,), [1.0, 1.0, 4.0]) == (2**24 + 4,)


@pytest.mark.parametrize("fit", [rf.fit_forest, rf.fit_adaboost, rf.fit_gradient_boosting])
def test_the_first_rounds_are_the_smaller_model(fit):
    small, large = (fit(LABELLED, rf.Key(0), n_estimators=count) for count in (2, 4))
    assert first_rounds(large, 2) == small


def test_the_first_rounds_record_their_number_if_the_model_does():
    model = rf.fit_forest(LABELLED, rf.Key(0), n_estimators=3)
    model = evolve(model, training=evolve(model.training, n_estimators=3))
    assert first_rounds(model, 2).training.n_estimators == 2


def test_the_first_rounds_of_a_library_keep_their_own_bags_and_mean():
    model = rf.fit_gradient_boosting(LABELLED, n_estimators=3)
    each = tuple((index,) for index in range(9))
    averaged = evolve(model.combination, divisor=3)
    training = evolve(model.training, n_estimators=None)
    model = evolve(model, combination=averaged, training=training)
    first = first_rounds(evolve(model, source=Source(bags=each, subspaces=each[::-1])), 2)
    assert first.source == Source(bags=each[:6], subspaces=each[::-1][:6])
    assert (first.combination, first.training) == (evolve(averaged, divisor=2), training)


@pytest.mark.parametrize("data", [LABELLED, NUMBERS])
@pytest.mark.parametrize(
    ("fit", "parameters"),
    [
        (rf.fit_forest, {}),
        (rf.fit_adaboost, {}),
        (rf.fit_gradient_boosting, {"subsample": 0.6}),
        (rf.fit_newton_boosting, {"max_bins": 4, "min_child_weight": 0}),
        (rf.fit_extra_trees, {}),
    ],
)
def test_each_tree_is_the_solution_of_its_problem(data, fit, parameters):
    data = LABELLED if fit is rf.fit_adaboost else data
    model = fit(data, rf.Key(0), n_estimators=4, **parameters)
    assert tuple(solve(one).tree for one in training_problems(model, data)) == model.trees
    assert fit(data, rf.Key(0), n_estimators=4, **parameters, search=rf.literal_search) == model


def test_a_boosters_problems_start_from_its_own_base():
    model = rf.fit_gradient_boosting(NUMBERS, n_estimators=1)
    (problem,) = training_problems(evolve(model, combination=Sum((0.0,))), NUMBERS)
    assert tuple(problem.targets) == NUMBERS.targets


@pytest.mark.parametrize(
    ("combination", "scores", "classes", "output"),
    [
        (Sum((), "softmax", 3.0, 2), (0.0, log(4)), 2, (1 / 9, 8 / 9)),
        (Sum((), "logistic", 3.0, 2), (log(4),), 2, (1 / 9, 8 / 9)),
        (Sum((), "logistic", 3.0, 2), (0.0, log(4)), 2, (1 / 2, 8 / 9)),
        (Sum((), "identity", 3.0, 2), (0.5,), 2, (0.25, 0.75)),
        (Sum((), "signed square", 3.0, 2), (0.5,), 2, (7 / 16, 9 / 16)),
        (Sum((), "signed square"), (-3.0, 2.0), 0, (-9, 4)),
        (Sum((), "exp"), (709.0, 709.78, 710.0), 0, (exp(709), inf, inf)),
        (Sum((), "expm1"), (log(3), 709.78, 710.0), 0, (2, inf, inf)),
        (Sum((), "softplus"), (-log(3), log(3), 1000.0), 0, (log(4 / 3), log(4), 1000)),
    ],
)
def test_the_output_of_a_sum(combination, scores, classes, output):
    assert combination.output(scores, classes) == pytest.approx(output, rel=1e-14)


def test_an_output_in_float32():
    assert Sum((), float32=True).output((0.1,), 0) == (float32(0.1),)


ABOVE_HALF = nextafter(0.5, 1)


@pytest.mark.parametrize(
    ("rule", "scores", "output"),
    [
        ("probabilities", (1e-30,), (0.5, 0.5)),
        ("scores", (1e-30,), (0.5, ABOVE_HALF)),
        ("scores", (0.0,), (0.5, 0.5)),
        ("scores, ties up", (0.0,), (0.5, ABOVE_HALF)),
        ("scores, ties up", (-1e-30,), (0.5, 0.5)),
        ("scores", (0.0, 1e-30), (0.5, ABOVE_HALF)),
        ("scores", (0.0, 1e-30, 1e-30), (0.5, ABOVE_HALF, 0.5)),
    ],
)
def test_a_library_may_choose_its_label_by_scores_whose_probabilities_tie(rule, scores, output):
    assert Sum((), "logistic", labels_by=rule).output(scores, len(output)) == output


def test_one_number_has_no_tie():
    assert Sum((), labels_by="scores").output((3.0,), 0) == (3.0,)


def test_the_second_of_two_probabilities_leaves_the_first_its_digits():
    assert Sum((), "logistic").output((50.0,), 2)[0] == pytest.approx(exp(-50), abs=0)


def test_a_forest_that_is_stored_as_a_sum_has_the_problems_of_a_forest():
    forest = rf.fit_forest(NUMBERS, rf.Key(0), n_estimators=2)
    problems = training_problems(evolve(forest, combination=Sum((0.0,), divisor=2)), NUMBERS)
    assert tuple(solve(one).tree for one in problems) == forest.trees
