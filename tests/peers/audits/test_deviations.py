"""Audits of the real libraries: no false alarm, and their known faults found."""

from itertools import product
from math import nan

import numpy as np
import pytest
from sklearn import datasets, tree

import purerf as rf
from purerf import check
from tests.peers.fitted import (
    BARE_LIGHTGBM,
    BARE_XGBOOST,
    column,
    dataset,
    estimator,
    fitted,
    table,
)

pytestmark = pytest.mark.filterwarnings("ignore")

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]]
EXACT = {"tree_method": "exact", "base_score": 0} | BARE_XGBOOST


def tables(with_gaps=True):
    """Each with its number of classes, without weights and with two kinds of them."""
    forms = ["plain", "ties"] + ["gaps"] * with_gaps
    found = [(k, *table(k, form, seed)) for seed, (k, form) in enumerate(product((0, 2, 3), forms))]
    for classes, name in (3, "wine"), (2, "breast_cancer"), (0, "diabetes"):
        found.append((classes, *getattr(datasets, f"load_{name}")(return_X_y=True)))
    for seed, (classes, rows, targets) in enumerate(found):
        random = np.random.default_rng(seed)
        for weights in (
            None,
            random.integers(0, 4, len(rows)),
            random.integers(1, 30, len(rows)) / 10,
        ):
            yield classes, rows, targets, weights


def nodes_without_alarm(kind, variants, with_gaps=True):
    nodes = 0
    for (classes, rows, targets, weights), parameters in product(tables(with_gaps), variants):
        if classes or "criterion" not in parameters:
            model = estimator(kind, classes, **parameters).fit(rows, targets, sample_weight=weights)
            report = check.audit(model, dataset(model, rows, targets, weights))
            assert report.ok, f"{model} on {rows.shape}, weighted: {weights is not None}\n{report}"
            nodes += report.counts.total() - report.counts["unchecked"]
    return nodes


LIMITS = [
    {},
    {"criterion": "entropy", "min_samples_split": 6},
    {"min_samples_leaf": 4, "max_features": 2},
    {"max_depth": 4, "min_impurity_decrease": 0.003},
]


def test_scikit_learn():
    nodes = nodes_without_alarm("tree", [*LIMITS, {"max_leaf_nodes": 9}, {"ccp_alpha": 0.01}])
    nodes += nodes_without_alarm("forest", [*LIMITS, {"bootstrap": False, "max_features": 1}])
    nodes += nodes_without_alarm("bagging", [{"max_features": 3, "max_samples": 0.8}])
    rounds = [{"n_estimators": 8}, {"learning_rate": 1, "max_features": 2, "min_samples_leaf": 5}]
    nodes += nodes_without_alarm("boosting", rounds, with_gaps=False)
    assert nodes > 100_000


def test_extra_trees_are_checked_as_far_as_they_can_be():
    assert nodes_without_alarm("extra", [{}, {"min_samples_leaf": 3}], with_gaps=False) > 10_000
    model = fitted("extra", 0)
    report = check.audit(model, dataset(model, *table(0)))
    assert report.counts["unchecked"] == sum(one.tree_.node_count // 2 for one in model.estimators_)
    assert "random thresholds" in str(report)


def test_xgboost_exact():
    variants = [
        {"n_estimators": 15, "max_depth": 8},
        {"n_estimators": 6, "reg_lambda": 0, "min_child_weight": 0.1, "max_depth": 9},
        {"n_estimators": 6, "reg_alpha": 0.5, "reg_lambda": 5, "gamma": 0.3, "min_child_weight": 3},
    ]
    assert (
        nodes_without_alarm("xgboost", [one | {"tree_method": "exact"} for one in variants])
        > 100_000
    )


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_bins_are_a_cost_and_no_fault(kind):
    # A penalty makes many gains negative, and LightGBM then really drops features further down.
    penalised = {"reg_lambda": 2, "reg_alpha": 0.1, "max_depth": 1 if kind == "lightgbm" else 6}
    assert nodes_without_alarm(kind, [{}, {"max_bin": 8}, penalised]) > 5000
    model = fitted(kind, 0, max_bin=4)
    report = check.audit(model, dataset(model, *table(0)))
    assert (report.ok, report.lost_to_bins > 0.01) == (True, True)


def audit_of(kind, rows, targets, weights=None, **parameters):
    model = estimator(kind, 0, **parameters).fit(column(rows), targets, sample_weight=weights)
    return check.audit(model, rf.regression(column(rows), targets, weights=weights))


@pytest.mark.parametrize("copies", [1, 10])
def test_xgboost_makes_an_empty_leaf_of_timestamps_and_nan(copies):
    parameters = EXACT if copies == 1 else {"tree_method": "exact", "n_estimators": 100}
    report = audit_of(
        "xgboost", [1700000000, 1700000128, nan] * copies, [0, 1, 1] * copies, **parameters
    )
    assert "it sends every row the same way" in [finding.reason for finding in report.findings]


@pytest.mark.parametrize("copies", [1, 50])
def test_lightgbm_drops_a_feature(copies):
    parameters = BARE_LIGHTGBM if copies == 1 else {"n_estimators": 100}
    finding = audit_of("lightgbm", XOR * copies, [0, 1, 11, 10] * copies, **parameters).findings[0]
    assert (finding.verdict, finding.chosen, finding.better[:9]) == ("wrong", "a leaf", "x1 <= 0.5")


@pytest.mark.parametrize("change", [lambda y: y + 1e10, lambda y: y * 1e-9])
@pytest.mark.parametrize("kind", ["tree", "forest"])
def test_scikit_learn_collapses_on_offset_or_tiny_targets(kind, change):
    report = audit_of(kind, table(0)[0], change(table(0)[1]))
    assert (report.ok, report.counts["wrong"], report.lost > 0.1) == (False, 0, True)


@pytest.mark.parametrize(
    ("kind", "rows", "targets", "parameters", "verdict", "ok"),
    [
        ("tree", [16777216, 16777217], [0, 1], {}, "convention", False),
        ("tree", [0, 8e-8, 1.6e-7, 2.4e-7], [0, 0, 1, 1], {}, "convention", False),
        ("tree", [0, 1, 1], [15, 19, 11], {}, "convention", True),
        ("tree", [0, 1], [0, 1e-8], {}, "convention", False),
        ("tree", [0, 1], [1e8, 1e8 + 1], {}, "rounding", False),
        ("tree", [0, 1, 2], [3.3] * 3, {}, "rounding", True),
        (
            "tree",
            [0, 1, 2],
            [0, 2, 3],
            {"weights": [1e9, 1, 1e-9], "max_depth": 1},
            "wrong",
            False,
        ),
        ("xgboost", [2e38, 3e38], [0, 1], EXACT, "wrong", False),
        (
            "xgboost",
            [0, 1, 2, 3],
            1e4 + np.array([4, 3, 2, 1]),
            EXACT | {"max_depth": 1},
            "rounding",
            False,
        ),
        ("xgboost", [0, 1], [0, 0.001], EXACT, "convention", False),
        ("xgboost", XOR, [0, 1, 1, 0], EXACT, "convention", True),
        ("xgboost", XOR, [0, 10, 11, 0], EXACT | {"gamma": 5}, "optimal", True),
        ("lightgbm", [0, 1], [16777216, 16777217], BARE_LIGHTGBM, "convention", False),
        (
            *("lightgbm", [1, 2, 3, 4], [0, 9, 9, 9]),
            BARE_LIGHTGBM | {"weights": [5, 2, 1, 2], "min_child_samples": 2},
            *("convention", True),
        ),
    ],
)
def test_known_deviations_at_the_root(kind, rows, targets, parameters, verdict, ok):
    report = audit_of(kind, rows, targets, **parameters)
    assert (report.verdicts[0][0], report.ok) == (verdict, ok), report


def test_a_random_splitter_stops_where_only_missingness_matters():
    rows, data = column([1, 1, nan, nan]), rf.regression(column([1, 1, nan, nan]), [0, 0, 1, 1])
    for seed in range(20):
        model = tree.ExtraTreeRegressor(random_state=seed).fit(rows, data.targets)
        assert check.audit(model, data).ok == (model.tree_.node_count == 3)


@pytest.mark.parametrize("kind", ["tree", "forest", "boosting", "xgboost", "lightgbm"])
def test_other_data_is_recognised_and_ignored_weights_are_caught(kind):
    model, (rows, targets) = fitted(kind, 0), table(0)
    assert check.audit(model, dataset(model, rows, targets)).same_data
    assert check.audit(model, dataset(model, *table(0, seed=1))).same_data is False
    if kind != "forest":  # Its weights change only the chances of its draws.
        assert not check.audit(model, dataset(model, rows, targets, 1 + np.arange(200) % 3)).ok


def test_too_few_features_drawn_is_caught():
    model = fitted("forest", 0, max_features=1)
    assert check.audit(model, dataset(model, *table(0)), max_features=3).counts["wrong"] > 10


def test_files_and_their_parameters(tmp_path):
    parameters = {"tree_method": "exact", "eta": 0.5, "max_depth": 3}
    model, path = (
        fitted("xgboost", 3, tree_method="exact", learning_rate=0.5, max_depth=3),
        tmp_path / "m.json",
    )
    model.save_model(path)
    data = rf.classification(table(3)[0], np.array(list("abc"))[table(3)[1]])
    assert check.audit(path, data, **parameters).ok
    guessed = check.audit(path, data)
    assert (guessed.ok, "learning_rate=0.3" in guessed.notes[0]) == (False, True)
    fitted("lightgbm", 3).booster_.save_model(path)
    report = check.audit(path, data)
    assert (report.ok, "unknown version is untested" in report.notes[0]) == (True, True)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm"])
def test_splits_on_categories_are_left_unchecked(kind):
    model = fitted(kind, 0, "named")
    report = check.audit(model, dataset(model, *table(0, "named")))
    assert (report.ok, report.counts["unchecked"] > 0) == (True, True), report


@pytest.mark.parametrize(
    ("kind", "parameters"),
    [
        ("tree", {"criterion": "absolute_error"}),
        ("boosting", {"subsample": 0.5}),
        ("xgboost", {"colsample_bytree": 0.5}),
        ("lightgbm", {"path_smooth": 1}),
    ],
)
def test_training_that_cannot_be_checked_is_refused_by_name(kind, parameters):
    with pytest.raises(rf.UnsupportedError, match=next(iter(parameters))):
        check.audit(fitted(kind, 0, **parameters), rf.regression(*table(0)))
