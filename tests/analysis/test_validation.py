"""Splits, folds, curves and importance, against plain ways of getting the same."""

from collections import Counter
from functools import partial
from math import isnan
from statistics import mean, stdev

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.analysis.sampling import fold_rows
from purerf.spec.data import usable_rows
from purerf.spec.keys import child, shuffled
from tests import strategies as some

DIAGONAL = rf.noisy_diagonal(rf.Key(0), 80)
labelled = st.text("abc", min_size=5, max_size=40).map(
    lambda labels: rf.classification([[row] for row in range(len(labels))], labels)
)


@given(labelled, some.keys, st.integers(2, 5))
def test_each_repeat_deals_every_row_once_and_every_label_evenly(data, key, splits):
    folds = fold_rows(data, key, splits, n_repeats=2)
    for repeat in folds[:splits], folds[splits:]:
        assert sorted(row for fold in repeat for row in fold) == list(range(len(data.rows)))
        for label in [*data.schema.labels, None]:
            counts = [sum(label in (None, data.targets[row]) for row in fold) for fold in repeat]
            assert max(counts) - min(counts) <= 1


@given(labelled, some.keys, st.integers(1, 4))
def test_a_split_divides_every_label_in_proportion(data, key, size):
    train, test = rf.train_test_split(data, key, size)
    assert (sorted(train.rows + test.rows), len(test.rows)) == (list(data.rows), size)
    for label, count in Counter(data.targets).items():
        assert abs(test.targets.count(label) - count * size / len(data.rows)) <= 1


def test_no_fold_is_tested_on_what_it_learned():
    memorable = rf.classification([[row] for row in range(20)], range(20))
    assert rf.cross_validate({"tree": rf.fit_tree}, memorable, rf.Key(0)).scores["tree"].mean == 0


def test_differences_are_paired():
    fits = {"deep": rf.fit_tree, "again": rf.fit_tree, "stump": partial(rf.fit_tree, max_depth=1)}
    found = rf.cross_validate(fits, DIAGONAL, rf.Key(0), n_splits=4, n_repeats=3)
    assert found.scores["deep"].deviation > 0 == found.difference("deep", "again").deviation
    gaps = [a - b for a, b in zip(found.scores["deep"].values, found.scores["stump"].values)]
    difference = found.difference("deep", "stump")
    assert (len(gaps), difference.mean) == (12, pytest.approx(mean(gaps)))
    assert difference.standard_error == pytest.approx(stdev(gaps) * (1 / 12 + 20 / 60) ** 0.5)


def test_a_sweep_is_validation_with_sizes():
    small, large = rf.sweep(rf.fit_tree, "min_samples_leaf", [10, 1], DIAGONAL, rf.Key(0))
    assert large.test == rf.cross_validate({"": rf.fit_tree}, DIAGONAL, rf.Key(0)).scores[""]
    assert small.train.mean < large.train.mean == 1
    assert (small.leaves < large.leaves, small.saved_bytes < large.saved_bytes) == (True, True)
    with pytest.raises(rf.ParameterError, match="no parameter 'depth'"):
        rf.sweep(rf.fit_tree, "depth", [1], DIAGONAL, rf.Key(0))


@given(some.forest_cases())
def test_the_curve_is_the_score_of_each_smaller_forest(case):
    data, forest = case[0], rf.fit_forest(case[0], **case[1])
    curves = zip(rf.score_by_trees(forest, data), rf.score_by_trees(forest, data, out_of_bag=True))
    for count, (plain, out_of_bag) in enumerate(curves, 1):
        smaller = evolve(forest, trees=forest.trees[:count])
        assert plain == rf.score(smaller, data)
        assert (None if isnan(out_of_bag) else out_of_bag) == rf.out_of_bag(smaller, data).score


@pytest.mark.parametrize("fit", [rf.fit_forest, rf.fit_gradient_boosting, rf.fit_adaboost])
@given(case=some.boosting_cases(["classification"]), key=some.keys)
def test_permutation_importance_is_the_loss_on_a_shuffled_table(fit, case, key):
    data, model = case[0], fit(case[0], key, n_estimators=4)
    group = range(0, len(data.schema.features), 2)
    found = rf.permutation_importance(
        model, data, key, n_repeats=2, groups={"even": group}, metric="log_loss"
    )
    for repeat, loss in enumerate(found["even"].values):
        rows = list(map(list, data.rows))
        for row, donor in zip(usable_rows(data), shuffled(child(key, repeat), usable_rows(data))):
            rows[row][::2] = data.rows[donor][::2]
        shuffled_loss = rf.score(model, evolve(data, rows=rows), "log_loss")
        assert loss == shuffled_loss - rf.score(model, data, "log_loss")


def test_out_of_bag_importance_is_not_fooled_by_what_the_trees_memorised():
    data = rf.noisy_diagonal(rf.Key(0), 400, noise=0.5)
    measure = partial(rf.permutation_importance, rf.fit_forest(data, rf.Key(1)), data, rf.Key(2))
    # The labels are coin flips, and a difference of two accuracies on 400 has a deviation of 0.035.
    assert measure()["x"].mean > 0.25 > 0.1 > abs(measure(out_of_bag=True)["x"].mean)


def test_a_copy_hides_a_feature_until_they_are_grouped():
    rows = [(x, -x, y) for x, y in rf.xor(rf.Key(0), 300).rows]
    data = rf.classification(rows, [x > 0.5 for x, _, _ in rows])
    groups = rf.correlated_groups(data)
    assert groups == {"x0": ("x0", "x1"), "x2": ("x2",)}
    train, test = rf.train_test_split(data, rf.Key(1))
    forest = rf.fit_forest(train, rf.Key(2))
    alone = rf.permutation_importance(forest, test, rf.Key(3))
    together = rf.permutation_importance(forest, test, rf.Key(3), groups=groups)
    again = rf.representative_importance(rf.fit_forest, train, test, rf.Key(4))
    assert min(alone["x0"].mean, alone["x1"].mean) < 0.1
    assert min(together["x0"].mean, again["x0"].mean) > 0.4


def test_the_variance_floor_predicts_the_variance_of_other_forests():
    sets = [rf.noisy_diagonal(rf.Key(0, index)) for index in range(120)]
    test, fit = rf.noisy_diagonal(rf.Key(1), 50), partial(rf.fit_forest, max_depth=3)
    found = rf.tree_correlation(partial(fit, n_estimators=4), sets[:60], test, rf.Key(2))
    for trees in 1, 20:
        measured = rf.bias_variance(partial(fit, n_estimators=trees), sets[60:], test, rf.Key(3))
        # A variance from 60 draws is off by at most about sqrt(2 / 59), and there are two.
        assert measured.variance == pytest.approx(found.variance_of(trees), rel=0.26)


def test_trees_that_draw_nothing_are_perfectly_correlated():
    fit = partial(rf.fit_forest, n_estimators=3, bootstrap=False)
    narrow = rf.select_features(DIAGONAL, ["x"])
    found = rf.tree_correlation(fit, rf.disjoint_parts(narrow, rf.Key(0), 4), narrow, rf.Key(1))
    assert found.correlation == pytest.approx(1)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: rf.accuracy([1, 2], [1]), "one label: 2, not 1"),
        (lambda: rf.accuracy([1], ["1"]), "can never equal"),
        (lambda: rf.accuracy(rf.fit_tree(DIAGONAL), DIAGONAL), "use score"),
        (lambda: rf.train_test_split(DIAGONAL), "Key"),
        (lambda: rf.choose_ccp_alpha(DIAGONAL), "Key"),
        (lambda: rf.permutation_importance(rf.fit_tree(DIAGONAL), DIAGONAL), "Key"),
        (lambda: rf.r2([], []), "nothing to score"),
        (lambda: rf.log_loss("a", [(1.0,)], "ab"), "expected 2 probabilities"),
        (lambda: rf.score(rf.fit_tree(DIAGONAL), rf.select_features(DIAGONAL, "y")), "lacks"),
        (lambda: rf.out_of_bag(rf.fit_tree(DIAGONAL), DIAGONAL), "only a forest"),
        (lambda: rf.train_test_split(DIAGONAL, rf.Key(0), 1.0), "no row to train on"),
    ],
)
def test_mistakes(mistake, cause):
    with pytest.raises(rf.InputError, match=cause):
        mistake()
