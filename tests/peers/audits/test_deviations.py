"""The known deviations of the real libraries, each on a minimal input."""

from math import nan

import numpy as np
import pytest
import xgboost
from sklearn import tree
from sklearn.ensemble import HistGradientBoostingRegressor

import purerf as rf
from purerf import backends, check
from tests.peers.audits.tuned import codes
from tests.peers.fitted import (
    BARE_LIGHTGBM,
    BARE_XGBOOST,
    column,
    estimator,
    table,
)

pytestmark = pytest.mark.filterwarnings("ignore")

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]]
RENEWS = tuple(map(int, xgboost.__version__.split(".")[:2])) < (3, 4)
EXACT = {"tree_method": "exact", "base_score": 0} | BARE_XGBOOST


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
    report = audit_of("lightgbm", XOR * copies, [0, 1, 11, 10] * copies, **parameters)
    first = next(one for one in report.deviations if one.code == "dropped-feature")
    assert (report.ok, first.chosen, first.better[:9]) == (True, "a leaf", "x1 <= 0.5")
    assert report.lost_to_shortcuts == pytest.approx(1 / 101)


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
        ("xgboost", XOR, [0, 1, 1, 0], EXACT, "optimal", True),
        ("xgboost", XOR, [0, 10, 11, 0], EXACT | {"gamma": 5}, "optimal", True),
        ("lightgbm", [0, 1], [16777216, 16777217], BARE_LIGHTGBM, "optimal", False),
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
    if not ok:
        assert codes(report) & (
            {"better-split", "empty-side"} if verdict == "wrong" else {"precision-loss"}
        )


def test_a_random_splitter_stops_where_only_missingness_matters():
    rows, data = column([1, 1, nan, nan]), rf.regression(column([1, 1, nan, nan]), [0, 0, 1, 1])
    for seed in range(20):
        model = tree.ExtraTreeRegressor(random_state=seed).fit(rows, data.targets)
        expected = set() if model.tree_.node_count == 3 else {"untried-missing-split"}
        report = check.audit(model, data)
        assert (report.ok, {one.code for one in report.deviations}) == (True, expected)
        assert check.audit(model, data, profile=backends.TEXTBOOK).ok == (not expected)


def test_xgboost_renews_no_leaf_under_its_exact_method():
    """It holds the mean of the gradients' signs, and not the median of the errors."""
    rows, targets = column([0, 1, 2, 3, 4, 5]), [0, 0, 0, 50, 50, 60]
    parameters = EXACT | {"objective": "reg:absoluteerror", "base_score": 55, "gamma": 100}
    model = estimator("xgboost", 0, **parameters).fit(rows, targets)
    report = check.audit(model, rf.regression(rows, targets))
    if RENEWS:
        assert model.predict(rows)[0] == pytest.approx(55 - 4 / 6)
        assert (report.ok, codes(report)) == (False, {"unrenewed-leaves"})
    else:
        assert report.ok


def test_histogram_boosting_applies_interaction_constraints_to_reordered_columns():
    """It moves categorical columns to the front, and leaves the constraints' positions alone."""
    rows = np.array([[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)] * 10)
    targets = rows[:, 0] * (1 + rows[:, 2])
    parameters = {"max_iter": 1, "learning_rate": 1, "min_samples_leaf": 1}
    model = estimator(
        "histogram", 0, categorical_features=[2], interaction_cst=[[0, 1]], **parameters
    )
    assert model.fit(rows, targets).predict(rows) == pytest.approx(targets)  # It used 0 with 2.
    assert codes(check.audit(model, rf.regression(rows, targets))) == {"forbidden-feature"}


def test_histogram_boosting_splits_its_root_at_a_loss():
    parameters = {"max_iter": 1, "min_samples_leaf": 1, "l2_regularization": 1}
    report = audit_of(
        "histogram", [0, 1, 2, 3], [5, 5, 5, 5], loss="quantile", quantile=0.5, **parameters
    )
    assert (report.verdicts[0][0], report.ok) == ("convention", True)


@pytest.mark.parametrize("kind", ["xgboost", "histogram"])
def test_renewed_leaves_can_break_a_monotone_constraint(kind):
    rows, targets = column([0, 0, 0, 1, 1, 1, 2, 2, 2]), [0, 0, 0, 9, 9, 0, 5, 5, 5]
    if kind == "xgboost":
        loss = {"objective": "reg:absoluteerror", "monotone_constraints": (1,), "base_score": 1}
        model = estimator(kind, 0, **BARE_XGBOOST | loss)
    else:
        loss = {"loss": "quantile", "quantile": 0.4, "monotonic_cst": [1]}
        model = estimator(kind, 0, max_iter=1, learning_rate=1, min_samples_leaf=1, **loss)
    low, middle, high = model.fit(rows, targets).predict(column([0, 1, 2]))
    report = check.audit(model, rf.regression(rows, targets))
    assert codes(report) == (set() if low <= middle <= high else {"crossed-bound"})
    assert middle > high or (kind == "xgboost" and not RENEWS)


def test_lightgbm_bundles_features_that_are_not_exclusive():
    rows, targets = [[3, 1], [1, 1], [1, 0], [1, 0]], [1, 0, 0, 0]
    for bundles, expected in (True, [0.5, 0.5, 0, 0]), (False, targets):
        model = estimator("lightgbm", 0, enable_bundle=bundles, **BARE_LIGHTGBM).fit(rows, targets)
        assert model.predict(rows) == pytest.approx(expected)
        assert check.audit(model, rf.regression(rows, targets)).ok != bundles


def test_a_split_that_is_best_only_by_the_definitions_gain_fails_under_scikit_learns_own():
    """Once a monotone bound clips a step, its formula ranks the thresholds in another order."""
    random = np.random.RandomState(1397)
    x = random.randint(0, 16, (40, 2)).astype(float)
    y = np.round((x[:, 0] > 7) * 2 + random.randn(40) * 3, 1)
    size = {"max_iter": 1, "max_depth": 2, "min_samples_leaf": 1, "learning_rate": 1}
    model = HistGradientBoostingRegressor(monotonic_cst=[1, 0], **size).fit(x, y)
    assert check.audit(model, x, y).ok
    nodes, residuals = model._predictors[0][0].nodes, y - y.mean()
    inside = x[:, 0] <= nodes[0]["num_threshold"]
    bound = (residuals[inside].mean() + residuals[~inside].mean()) / 2
    left, right = inside & (x[:, 1] <= 8.5), inside & (x[:, 1] > 8.5)
    nodes[1]["feature_idx"], nodes[1]["num_threshold"] = 1, 8.5
    nodes[1]["bin_threshold"] = np.searchsorted(model._bin_mapper.bin_thresholds_[1], 8.5)
    nodes[1]["missing_go_to_left"] = left.sum() > right.sum()
    for at, rows in (nodes[1]["left"], left), (nodes[1]["right"], right):
        nodes[at]["value"], nodes[at]["count"] = min(residuals[rows].mean(), bound), rows.sum()
    assert [finding.code for finding in check.audit(model, x, y).findings] == ["better-split"]
