"""Small cases whose answers are worked out by hand, for the rules that no law pins down."""

from fractions import Fraction
from math import exp, log, nextafter

import pytest
from attrs import evolve

import purerf as rf
from purerf.spec.advanced_trees.extra_trees import random_threshold
from purerf.spec.boosting.rounds import drawn_rows, newton_step
from purerf.spec.boosting.second_order import TINY
from purerf.spec.complete_models.model import output_of
from purerf.spec.data import toy_samples
from purerf.spec.impurity import Gini
from purerf.spec.keys import child, draws, permutation, words
from purerf.spec.splits import threshold_between
from purerf.spec.subsets import subsets
from purerf.spec.support.logarithms import LogSum, log2
from purerf.spec.tree import leaves

KEY = rf.Key(0)
LINE = [[0], [1], [2], [3]]


def test_a_repr_is_a_summary():
    data, three = rf.classification(LINE, "aaba"), rf.classification(LINE, "abcc")
    things = [
        evolve(data, notes=("a note",)),
        rf.fit_tree(data),
        rf.fit_forest(data, KEY, n_estimators=2, bootstrap=False),
        rf.fit_gradient_boosting(three, n_estimators=2),
        rf.fit_adaboost(data, n_estimators=2),
        rf.fit_adaboost(data, max_depth=2),
    ]
    assert list(map(repr, things)) == [
        "<Dataset: classification, 4 x 1\n  a note>",
        "<DecisionTree: classification, leaves=3, depth=2>",
        "<Forest: classification, trees=2, leaves=6>",
        "<GradientBoosting: classification, rounds=2>",
        "<AdaBoost: trees=2>",
        "<AdaBoost: trees=1, stopped: perfect tree>",
    ]


def test_each_round_of_boosting_has_a_key_of_its_own():
    data = rf.classification([[x] * 6 for x in range(3)], "aba")  # All six features tie.
    first = [permutation(child(child(KEY, number), 0), 6, 1)[0] for number in range(6)]
    trees = rf.fit_adaboost(data, KEY, n_estimators=6).trees
    assert [tree.question.feature for tree in trees] == first
    first = [permutation(rf.Key(0, number, 0, 0), 6, 1)[0] for number in range(6)]
    trees = rf.fit_gradient_boosting(data, KEY, n_estimators=6).trees
    assert [tree.question.feature for tree in trees] == first


def test_a_step_down_the_log_loss():
    # The probability of b starts at 3/4, so each hessian is 3/16, and residuals are -3/4 and 1/4.
    data = rf.classification(LINE, "abbb")
    model = rf.fit_gradient_boosting(data, n_estimators=1, learning_rate=1)
    assert [leaf.value[0] for leaf in leaves(model.trees[0])] == pytest.approx([-4, 4 / 3])
    assert output_of(model, (0,))[1] == pytest.approx(1 / (1 + exp(4) / 3))


def test_a_flat_leaf_takes_no_step():
    step = [newton_step(Fraction(1), [-1.0], [flat], [4], [0]) for flat in (0.9e-150, 1.1e-150)]
    assert step == [0, pytest.approx(1 / 1.1e-150)]


def test_a_label_that_every_row_has_starts_short_of_certain():
    data = evolve(rf.classification(LINE, "abbb"), targets=tuple("bbbb"))
    assert rf.fit_gradient_boosting(data, n_estimators=1).combination.base == pytest.approx(
        [-log(TINY)]
    )


def test_a_subsample_is_at_least_one_row_and_at_most_all_in_order():
    assert [drawn_rows([10, 11, 12], part, KEY) for part in (0.1, 1)] == [[11], [10, 11, 12]]


def test_the_tree_weights_of_adaboost():
    model = rf.fit_adaboost(rf.classification(LINE[:3], "aba"), n_estimators=2)
    # Only the second tree, whose weight is log 3, calls the middle row b. The first has log 2.
    assert output_of(model, (1,)) == pytest.approx((log(2) / log(6), log(3) / log(6)))


def test_adaboost_does_not_let_all_its_weights_dwindle():
    data = rf.classification(LINE[:3], "aba", weights=[1e-200] * 3)
    assert rf.fit_adaboost(data, n_estimators=20).stopped is None


def test_a_late_perfect_tree_has_more_than_twice_the_weight_of_the_rest():
    data = rf.classification([[0, 0], [1, 0], [1, 1], [2, 0]], "aabb")
    model = rf.fit_adaboost(data, max_depth=2)  # The first tree gets one row in four wrong.
    assert (model.stopped, model.combination.tree_weights) == (
        "perfect tree",
        pytest.approx([log(3), 1 + 2 * log(3)]),
    )


@pytest.mark.parametrize(("labels", "weight"), [("ab", 1), ("aab", log(2))])
def test_a_tree_no_better_than_chance_is_kept_only_if_it_is_the_first(labels, weight):
    model = rf.fit_adaboost(rf.classification([[0]] * len(labels), labels))
    assert (model.stopped, model.combination.tree_weights) == (
        "no better than chance",
        pytest.approx([weight]),
    )


def test_a_random_threshold_that_rounds_up_to_the_higher_value_falls_back():
    for key in (child(KEY, index) for index in range(20)):
        assert random_threshold(1.0, nextafter(1, 2), key) == 1
        assert repr(random_threshold(-5e-324, 5e-324, key)) in ("0.0", "-5e-324")


def test_a_threshold_is_never_a_negative_zero():
    found = threshold_between(-0.0, 1, "lower"), threshold_between(-1e-323, 5e-324, "midpoint")
    assert repr(found) == "(0.0, 0.0)"


def test_trees_that_differ_hash_differently():
    trees = [rf.fit_tree(rf.classification(LINE, labels)).root for labels in ("abbb", "aabb")]
    assert hash(trees[0]) != hash(trees[1])


def test_id3_counts_a_many_way_split_as_one_level():
    data = rf.classification([(a, b, c) for a in "pq" for b in "pq" for c in "pq"], "abcdefgh")
    for levels in range(4):
        found = leaves(rf.fit_id3(data, max_depth=levels).root)
        assert [leaf.cover for leaf in found if leaf.count] == [0.5**levels] * 2**levels
        assert [leaf.cover for leaf in found if not leaf.count] == [0] * (2**levels - 1)


def test_words_are_skipped_from_the_last_whole_multiple_on():
    size = 2**64 * 2 // 5  # Two whole multiples fit, and a fifth of all words are past them.
    assert draws(KEY, size, 20) == [word % size for word in words(KEY, 99) if word < 2 * size][:20]


def test_logarithms_mix_with_fractions_on_either_side():
    three = log2(Fraction(8))
    assert (Fraction(5) + three, Fraction(5) - three) == (Fraction(8), Fraction(2))


def test_a_logarithm_that_nearly_cancels_still_has_all_its_digits():
    for power in range(40, 95):
        expected = pytest.approx(3.0**-power / log(2), rel=1e-15, abs=0)
        assert float(log2(1 + Fraction(1, 3**power))) == expected


@pytest.mark.parametrize("scale", [10**308, 10**400, Fraction(1, 10**323)])
def test_logarithms_compare_outside_the_range_of_floats(scale):
    assert LogSum(((scale, 10),)) > LogSum(((scale, 9),))
    assert LogSum(((3 * scale, 2),)) < LogSum(((2 * scale, 3),))


@pytest.mark.parametrize(("targets", "alpha"), [([0, 1], 0.25), ([0, 0, 1], nextafter(2 / 9, 1))])
def test_an_alpha_of_the_pruning_path_is_rounded_up(targets, alpha):
    assert rf.pruning_path(rf.regression(LINE[: len(targets)], targets))[-1].alpha == alpha


@pytest.mark.parametrize(
    ("categories", "labels", "count"),
    [(4, "xy", 3), (8, "xyz", 2**7 - 1), (9, "xyz", 3 * 8), (9, "xy", 8)],
)
def test_how_many_subsets_a_node_tries(categories, labels, count):
    samples = toy_samples(range(categories), labels * categories)
    assert len(list(subsets(samples, 0, Gini()))) == count
