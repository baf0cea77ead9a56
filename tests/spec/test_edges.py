"""The edges of rules that random tables seldom reach."""

import sys
from fractions import Fraction
from math import inf, log, nextafter, ulp

import pytest
from attrs import evolve

import purerf as rf
from purerf.spec.advanced_trees.extra_trees import random_threshold
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.advanced_trees.other_criteria import AbsoluteError
from purerf.spec.boosting.bins import bin_thresholds
from purerf.spec.boosting.losses import LogLoss
from purerf.spec.boosting.other_losses import AdaptiveHuberLoss, PoissonLoss
from purerf.spec.boosting.overshoot import leaf_limit, overshoots, rise_in_log_loss, slope_after
from purerf.spec.boosting.rounds import newton_step
from purerf.spec.boosting.second_order import TINY, SecondOrder
from purerf.spec.boosting.stopping import best_round, held_out_losses, total_loss
from purerf.spec.complete_models.search import with_extensions
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Sample, toy_samples
from purerf.spec.support.arithmetic import finite_float, scaled
from purerf.spec.support.logarithms import estimate, ln, log2
from purerf.spec.tree import leaves


def test_a_random_threshold_that_rounding_moves_outside_is_the_least_value():
    keys = [rf.Key(seed) for seed in range(20)]
    assert {random_threshold(2**53 + 1, 2**53 + 2, key) for key in keys} == {2**53 + 1}
    assert {random_threshold(2**53 + 3, 2**53 + 6, key) for key in keys} == {2**53 + 3, 2**53 + 4}
    assert random_threshold(-inf, -sys.float_info.max, keys[0]) == -inf


def test_a_constraint_clips_both_probabilities_of_two_classes():
    parameters = {"monotonic_cst": [1, 0], "search": rf.literal_search, "max_depth": 2}
    data = rf.classification([[0, 0]] * 7 + [[0, 1]] + [[1, 0]] * 8, "aaaaaaab" + "bbbbbbba")
    tree = rf.fit_tree(data, **parameters)
    assert rf.predict_proba(tree, [[0, 0], [0, 1]]) == [(1, 0), (0.5, 0.5)]


@pytest.mark.parametrize("labels", ["aababb", "ababab", "aaabaa", "babbab"])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_the_two_searches_find_one_optimal_tree(labels, depth):
    data = rf.classification([[x, x * x % 5] for x in range(6)], labels)
    assert rf.fit_optimal_tree(data, depth, search=rf.literal_search) == rf.fit_optimal_tree(
        data, depth
    )


def test_a_leaf_of_absolute_error_is_the_median():
    assert AbsoluteError().leaf_value(toy_samples([0] * 3, [1, 2, 9])) == (2,)


def test_every_edge_between_two_occupied_bins_is_a_threshold():
    assert bin_thresholds(toy_samples([1, 3, 5, 9], "abcd"), 0, (2, 4, 6, 8)) == [2, 4, 6]


def test_a_prediction_of_zero_counts_as_the_least_float():
    assert LogLoss().value(1, 0.0) == PoissonLoss().value(1, 0.0) == -log(ulp(0.0))


def test_the_excess_of_a_step():
    assert slope_after(PoissonLoss(), 1, 1.0, log(3)) == pytest.approx(2 * log(3))
    assert rise_in_log_loss(0, 0.75, log(3)) == pytest.approx(log(0.25 / 0.1))
    assert rise_in_log_loss(1, 0.0, 1000) == pytest.approx(log(ulp(0.0)))
    assert rise_in_log_loss(0, 1.0, -40) == rise_in_log_loss(0, nextafter(1, 0), -40)


@pytest.mark.parametrize(("hessian", "is_flat"), [(float(TINY), False), (nextafter(TINY, 0), True)])
def test_a_leaf_takes_no_step_if_its_mean_hessian_is_below_the_least(hessian, is_flat):
    step = Fraction(0) if is_flat else 1 / Fraction(hessian)
    assert newton_step(Fraction(1), [-1.0], [hessian], [4], [0]) == step
    criterion = SecondOrder(reg_lambda=0.0, learning_rate=1.0)
    assert criterion.leaf_value([Sample((0,), (-1.0, hessian), Fraction(4))]) == (step,)


def test_without_a_finite_loss_the_first_round_is_best():
    assert best_round([inf, inf, inf]) == 1


def test_the_order_of_sums_of_logarithms():
    low, high = log2(Fraction(3)), log2(Fraction(5))
    assert [low <= high, low <= low, high <= low] == [True, True, False]
    assert [low >= high, low >= low, high >= low] == [False, True, True]
    assert "1.58496" in repr(low)


@pytest.mark.parametrize("digits", [10, 25, 39, 60])
def test_an_estimate_has_twenty_right_digits_however_much_cancels(digits):
    """ln(1 + x) is x - x**2 / 2 and so on, and log2(e) is 1.442695040888963407359925."""
    x = Fraction(1, 10**digits)
    expected = (x - x * x / 2 + x**3 / 3) * Fraction("1.442695040888963407359925")
    assert abs(estimate(log2(1 + x)) / expected - 1) < Fraction(1, 10**20)


def test_a_constant_is_kept_when_sums_of_logarithms_are_added():
    assert log2(Fraction(2)) + (log2(Fraction(4)) + Fraction(5)) == Fraction(8)


@pytest.mark.parametrize(("excess", "expected"), [(0.0, False), (0.5, True), (inf, True)])
def test_any_excess_above_zero_overshoots(excess, expected):
    assert overshoots(lambda *_: excess, [1], [1.0], [1], [0], 2.0) == expected


def test_a_loss_adapts_once_to_the_first_rounds_errors():
    """The errors are 1 and 9, and they set the threshold for every round."""
    data, adaptive = rf.regression([[0], [0]], [3, 11]), AdaptiveHuberLoss(alpha=0.5)
    rounds, fixed = [[(2.0,), (2.0,)], [(0.0,), (0.0,)]], adaptive.for_round([1, 9], [1, 1])
    expected = [total_loss(fixed, data, outputs) for outputs in rounds]
    assert list(held_out_losses(adaptive, data, rounds)) == expected


def test_a_mean_hessian_that_is_just_the_least_takes_its_step():
    weights, pairs = [1, 10**150 - 1], [(-1.0, 1.0), (0.0, 0.0)]
    assert newton_step(Fraction(1), *zip(*pairs), weights, [0, 1]) == 1
    samples = [Sample((0,), pair, Fraction(weight)) for pair, weight in zip(pairs, weights)]
    assert not SecondOrder(reg_lambda=0.0).is_flat(samples)


def test_a_step_of_just_the_safe_size_is_not_tested():
    assert leaf_limit(lambda rows, step: True, [1.0, -1.0], [[0], [1]]) == inf


def test_bins_leave_categories_alone_and_follow_the_placement_of_thresholds():
    data = rf.regression([["a", 0], ["b", 0], ["a", 4], ["c", 4]], [0, 9, 1, 11])
    options = {"n_estimators": 1, "max_bins": 2, "thresholds": "lower", "reg_lambda": 0}
    tree = rf.fit_newton_boosting(data, **options, search=rf.literal_search).trees[0]
    assert (tree.question.members, tree.left.question.threshold) == ({"a"}, 0)
    options["thresholds"] = "midpoint"
    assert rf.fit_newton_boosting(data, **options).trees[0].left.question.threshold == 2


def test_only_leaves_that_are_no_means_come_with_their_gains():
    data = rf.regression([[0], [1]], [0, 8])
    assert rf.fit_tree(data).gains is None
    assert rf.fit_tree(data, criterion="absolute_error").gains == ((4.0,),)


def test_a_class_that_only_rows_of_no_weight_have_stays_without_weight():
    data = rf.classification([[0], [1], [2]], "abc", weights=[1, 1, 0])
    training = rf.fit_tree(data, class_weight={"a": 3}).training
    assert with_class_weights(training, evolve(data, weights=(1, 1, 1))).weights == (3, 1, 0)


def test_an_optimal_tree_of_no_depth_is_a_leaf():
    data = rf.classification([[0], [1]], "ab")
    assert isinstance(rf.fit_optimal_tree(data, 0, search=rf.literal_search).root, rf.Leaf)


def test_of_two_optimal_trees_the_one_with_fewer_leaves_wins():
    data = rf.classification([[0, 0], [1, 0], [0, 1], [1, 1]], "aabb")
    assert len(leaves(rf.fit_optimal_tree(data, search=rf.literal_search).root)) == 2


def test_the_criterion_of_a_node_keeps_its_bounds():
    data = rf.regression([[0], [1]], [0, 8])
    problem = tree_problem(rf.fit_tree(data, monotonic_cst=[1]).training, data)
    criterion = with_extensions(problem, Bounds(high=Fraction(3))).criterion
    assert criterion.leaf_value(toy_samples([0, 1], [0, 8])) == (3,)


def test_missing_values_change_sides_with_the_members():
    data = rf.regression([["a"], ["a"], ["a"], ["b"], [None]], [0, 0, 0, 9, 9])
    question = rf.fit_tree(data, search=rf.literal_search).root.question
    assert (question.members, question.missing_left) == ({"b"}, True)


def test_a_number_too_large_for_a_float_keeps_its_sign():
    largest = sys.float_info.max
    assert [finite_float(Fraction(sign * 10**400)) for sign in (1, -1)] == [largest, -largest]


def test_no_numbers_need_no_scale():
    assert scaled([]) == ([], 1)


def test_logarithms_to_two_bases_are_not_added():
    with pytest.raises(TypeError, match=r"^logarithms to base 2 and to base e"):
        log2(Fraction(3)) + ln(Fraction(3))
