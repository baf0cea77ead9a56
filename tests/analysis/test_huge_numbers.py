"""Whatever the size of the targets, an analysis gives a result or an error that names the cause."""

from collections.abc import Mapping
from functools import partial
from math import isnan

import attrs
import pytest

import purerf as rf

KEY = rf.Key(0)
forest = partial(rf.fit_forest, n_estimators=6)
booster = partial(rf.fit_gradient_boosting, n_estimators=3)


def table(scale, feature_scale=1, weight=1):
    rows = [(feature_scale * (x / 12 - 1), feature_scale * (x * 7 % 5 / 4)) for x in range(24)]
    targets = [scale * ((x * x % 7 + x) / 15 - 1) for x in range(24)]
    return rf.regression(rows, targets, weights=[weight] * 24)


def with_sets(analysis, fit):
    return lambda data: analysis(fit, rf.disjoint_parts(data, KEY, 3), data, KEY)


ANALYSES = {
    "score": lambda data: rf.score(forest(data, KEY), data),
    "out of bag": lambda data: rf.out_of_bag(forest(data, KEY), data),
    "curve": lambda data: rf.score_by_trees(forest(data, KEY), data),
    "validation": lambda data: rf.cross_validate({"a": forest, "b": rf.fit_tree}, data, KEY),
    "difference": lambda data: rf.cross_validate(
        {"a": forest, "b": rf.fit_tree}, data, KEY
    ).difference("a", "b"),
    "sweep": lambda data: rf.sweep(rf.fit_tree, "max_depth", [1, 2], data, KEY),
    "path": rf.pruning_path,
    "alpha": lambda data: rf.choose_ccp_alpha(data, KEY),
    "alpha by r2": lambda data: rf.choose_ccp_alpha(data, KEY, metric="r2"),
    "impurity": lambda data: rf.impurity_importance(forest(data, KEY), normalize=False),
    "gain": lambda data: rf.impurity_importance(booster(data)),
    "permutation": lambda data: rf.permutation_importance(forest(data, KEY), data, KEY),
    "representative": lambda data: rf.representative_importance(forest, data, None, KEY),
    "correlations": lambda data: rf.feature_correlations(data, "pearson"),
    "thresholds": lambda data: rf.threshold_gains(data, 0),
    "regions": lambda data: rf.decision_regions(forest(data, KEY), data, 0, 1, resolution=3),
    "rectangles": lambda data: rf.decision_regions(rf.fit_tree(data), data, 0, 1),
    "tree correlation": with_sets(rf.tree_correlation, forest),
    "bias": with_sets(rf.bias_variance, rf.fit_tree),
    "shap": lambda data: rf.shap_values(forest(data, KEY), data),
    "dependence": lambda data: rf.partial_dependence(forest(data, KEY), data, [0, 1]),
}


def numbers_in(result):
    if attrs.has(type(result)):
        result = attrs.astuple(result, recurse=False)
    if isinstance(result, Mapping):
        result = list(result.values())
    if isinstance(result, list | tuple):
        return [number for item in result for number in numbers_in(item)]
    return [result] if isinstance(result, float) else []


def outcome(analysis, data):
    try:
        return analysis(data)
    except rf.InputError as error:
        return error


@pytest.mark.parametrize("name", ANALYSES)
@pytest.mark.parametrize("scale", [1e-200, 1e154, 1e200, 1.7e308])
def test_extreme_targets(name, scale):
    found = outcome(ANALYSES[name], table(scale))
    if isinstance(found, rf.InputError):
        assert "targets" in str(found) or "overflow" in str(found)
    else:
        assert numbers_in(found)
        assert not any(map(isnan, numbers_in(found)))


@pytest.mark.parametrize("name", ANALYSES)
def test_extreme_features_and_weights_give_a_result(name):
    numbers = numbers_in(ANALYSES[name](table(1, feature_scale=1.7e308, weight=1.7e308)))
    assert numbers
    assert all(abs(number) <= 1.8e308 and number - number == 0 for number in numbers)


@pytest.mark.parametrize(("scale", "remedy"), [(1e200, "divide"), (1e-200, "multiply")])
@pytest.mark.parametrize("name", ["alpha", "permutation", "validation", "bias", "gain"])
def test_the_error_says_what_to_do(name, scale, remedy):
    with pytest.raises(rf.DataError, match=f"{remedy} them by a constant"):
        ANALYSES[name](table(scale))


@pytest.mark.parametrize("scale", [2.0**-700, 2.0**700])
def test_what_has_no_unit_does_not_depend_on_the_scale(scale):
    def measured(data):
        model = forest(data, KEY)
        by_r2 = rf.permutation_importance(model, data, KEY, metric="r2")
        return rf.impurity_importance(model), by_r2, rf.out_of_bag(model, data, "r2").score

    assert measured(table(scale)) == measured(table(1))


def test_an_undefined_score_is_an_error_where_scores_are_compared():
    data = rf.regression([[x] for x in range(5)], range(5))
    with pytest.raises(rf.DataError, match="r2 and roc_auc are undefined"):
        rf.choose_ccp_alpha(data, KEY, metric="r2")
