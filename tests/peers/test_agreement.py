"""The newer criteria, limits and losses, and second-order boosting, against the real libraries.

Tables with tied splits are set aside before any library is asked. Mirroring a table reverses the
order of its candidates, so a tie shows as a difference between purerf's own two models.
"""

from functools import partial
from math import exp

import lightgbm
import numpy as np
import pytest
import xgboost
from attrs import frozen
from scipy.special import softmax
from sklearn import ensemble, tree

import purerf as rf
from purerf.spec.boosting.losses import LogLoss
from purerf.spec.boosting.other_losses import PoissonLoss
from purerf.spec.support.quantiles import quantile

pytestmark = pytest.mark.filterwarnings("ignore")

SIZE, TABLES = 160, 2
OFFSET = 1.0  # XGBoost and LightGBM estimate base scores in their own ways, so they are given this.


def table(seed, classes=0, weighted=False, gaps=False, categories=False, one_feature=False):
    """Positive targets, and values that float32 holds exactly."""
    random = np.random.default_rng(seed)
    rows = random.integers(1, 2**16, (SIZE, 3)) / 2**16
    if categories:
        rows[:, 2] = random.integers(0, 6, SIZE)
    signal = np.sin(5 * rows[:, 0]) + rows[:, 1] * np.cos(3 * rows[:, 2])
    targets = np.exp(signal / 2 + random.normal(0, 0.3, SIZE)).astype("float32").astype(float)
    if classes:
        targets = np.digitize(targets, np.quantile(targets, [0.6, 0.85][: classes - 1]))
    if one_feature:
        rows[:, 1:] = 1
    if gaps:
        rows[random.random(rows.shape) < 0.1] = np.nan
    weights = random.integers(2**9, 2**11, SIZE) / 2**10 if weighted else None
    return rows, targets, weights


def our_outputs(fit, parameters, rows, targets, weights, categorical, offset):
    build = rf.classification if targets.dtype.kind == "i" else rf.regression
    offsets = None if offset is None else np.full((SIZE, 3 if targets.max() == 2 else 1), offset)
    data = build(rows, targets, weights=weights, categorical=categorical, offsets=offsets)
    predict = rf.predict_proba if data.schema.labels else rf.predict
    return np.array(predict(fit(data, **parameters), rows, offsets))


def assert_agreement(fit, parameters, their_outputs, error, offset=None, mirror=True, **kind):
    """Compare the training rows' outputs on the first few tables that have no ties."""
    directions = [-direction for direction in parameters.get("monotonic_cst", [0, 0, 0])][::-1]
    categorical, compared = [2] * kind.get("categories", False), 0
    for seed in range(40):
        rows, targets, weights = table(seed, **kind)
        ours = our_outputs(fit, parameters, rows, targets, weights, categorical, offset)
        mirrored = parameters | {"monotonic_cst": directions}, -rows[:, ::-1], targets, weights
        if mirror and (ours != our_outputs(fit, *mirrored, [0] * len(categorical), offset)).any():
            continue
        difference = abs(ours - their_outputs(rows, targets, weights)) / np.maximum(abs(ours), 1)
        assert float(difference.max()) <= error, f"table {seed}"
        if (compared := compared + 1) == TABLES:
            return
    pytest.fail("too few tables were free of ties")


def outputs_of(regressor, classifier, **parameters):
    def outputs(rows, targets, weights):
        if targets.dtype.kind == "i":
            return (
                classifier(**parameters)
                .fit(rows, targets, sample_weight=weights)
                .predict_proba(rows)
            )
        return regressor(**parameters).fit(rows, targets, sample_weight=weights).predict(rows)

    return outputs


@pytest.mark.parametrize(
    ("parameters", "kind"),
    [
        ({"criterion": "absolute_error"}, {"weighted": False}),
        ({"criterion": "absolute_error"}, {}),
        ({"criterion": "absolute_error", "monotonic_cst": [-1, 1, 0]}, {}),
        ({"criterion": "poisson"}, {"gaps": True}),
        ({"criterion": "poisson", "min_impurity_decrease": 0.004}, {}),
        ({"criterion": "poisson", "ccp_alpha": 0.004}, {}),
        ({"max_leaf_nodes": 7, "max_depth": None}, {}),
        ({"max_leaf_nodes": 5, "criterion": "entropy"}, {"classes": 3}),
        ({"class_weight": "balanced"}, {"classes": 3, "weighted": False}),
        ({"class_weight": {0: 0.3, 1: 2}}, {"classes": 2}),
        ({"min_weight_fraction_leaf": 0.13}, {}),
        ({"min_samples_leaf": 0.07, "min_samples_split": 0.31}, {}),
        ({"monotonic_cst": [-1, 1, 0], "max_depth": 5}, {}),
        ({"monotonic_cst": [-1, 0, -1], "max_depth": 5}, {"classes": 2}),
    ],
    ids=str,
)
def test_scikit_learns_trees(parameters, kind):
    parameters = {"max_depth": 3, "min_samples_leaf": 8} | parameters
    theirs = outputs_of(tree.DecisionTreeRegressor, tree.DecisionTreeClassifier, **parameters)
    assert_agreement(rf.fit_tree, parameters, theirs, 1e-12, **{"weighted": True} | kind)


ROUNDS = {"n_estimators": 4, "learning_rate": 0.5, "max_depth": 2}


@pytest.mark.parametrize(
    "parameters",
    [{"loss": "absolute_error"}, {"loss": "quantile", "alpha": 0.75}, {"loss": "huber"}],
    ids=str,
)
def test_scikit_learns_gradient_boosting(parameters):
    parameters = ROUNDS | {"min_samples_leaf": 15} | parameters
    theirs = outputs_of(ensemble.GradientBoostingRegressor, None, **parameters)
    assert_agreement(rf.fit_gradient_boosting, parameters, theirs, 1e-12)


def histogram_boosting(ours, categories=False):
    same = ours.keys() & {"learning_rate", "max_depth", "monotonic_cst", "loss", "min_samples_leaf"}
    parameters = {name: ours[name] for name in same} | {
        "max_iter": ours["n_estimators"],
        "max_leaf_nodes": ours.get("max_leaf_nodes"),
        "l2_regularization": ours["reg_lambda"],
        "max_bins": ours.get("max_bins", 255),
        "categorical_features": [2] if categories else None,
        **({"quantile": ours["alpha"]} if "alpha" in ours else {}),
    }
    regressor = ensemble.HistGradientBoostingRegressor
    return outputs_of(regressor, ensemble.HistGradientBoostingClassifier, **parameters)


@pytest.mark.parametrize(
    ("parameters", "kind"),
    [
        ({}, {}),
        ({}, {"gaps": True}),
        ({}, {"classes": 2}),
        ({}, {"classes": 3}),
        ({"reg_lambda": 3}, {"weighted": True}),
        ({"loss": "poisson"}, {}),
        ({"loss": "gamma"}, {}),
        ({"loss": "absolute_error"}, {}),
        ({"loss": "quantile", "alpha": 0.75}, {}),
        ({"max_leaf_nodes": 6, "max_depth": None}, {}),
        # Below the root it scores clipped leaves by another formula.
        ({"monotonic_cst": [1, -1, 1], "max_depth": 1}, {}),
        ({"max_bins": 7}, {"mirror": False}),
    ],
    ids=str,
)
def test_histogram_gradient_boosting(parameters, kind):
    limits = {"reg_lambda": 0, "min_child_weight": 1e-3, "min_samples_leaf": 15}
    parameters = ROUNDS | limits | parameters
    assert_agreement(
        rf.fit_newton_boosting, parameters, histogram_boosting(parameters), 1e-6, **kind
    )


@frozen
class ScaledLogLoss(LogLoss):
    """XGBoost and LightGBM multiply the hessians of softmax by a constant."""

    factor: float

    def hessian(self, target, prediction):
        return self.factor * super().hessian(target, prediction)


class CautiousPoissonLoss(PoissonLoss):
    """XGBoost and LightGBM multiply the hessians of Poisson by exp(0.7)."""

    def hessian(self, target, prediction):
        return exp(0.7) * prediction


def xgboost_outputs(parameters, rows, targets, weights, categories=False):
    classes = parameters.get("num_class", 1)
    types = {"feature_types": ["q", "q", "c"], "enable_categorical": True} if categories else {}
    matrix = xgboost.DMatrix(rows, targets, weight=weights, **types)
    matrix.set_base_margin(np.full((SIZE, classes), OFFSET))
    outputs = xgboost.train({"eta": 0.5, "max_depth": 2} | parameters, matrix, 4).predict(matrix)
    return np.c_[1 - outputs, outputs] if targets.dtype.kind == "i" and classes == 1 else outputs


@pytest.mark.parametrize(
    ("ours", "theirs", "kind"),
    [
        ({}, {"tree_method": "exact"}, {"weighted": True}),
        ({}, {}, {"gaps": True}),
        ({}, {}, {"categories": True}),
        ({"reg_alpha": 2, "reg_lambda": 5}, {"alpha": 2, "lambda": 5}, {}),
        ({"min_split_gain": 2}, {"gamma": 2}, {}),
        ({"min_child_weight": 30}, {"min_child_weight": 30}, {"weighted": True}),
        ({"max_delta_step": 0.9}, {"max_delta_step": 0.9}, {}),
        (
            {"max_leaf_nodes": 6, "max_depth": None},
            {"max_leaves": 6, "max_depth": 0, "grow_policy": "lossguide"},
            {},
        ),
        (
            {"monotonic_cst": [-1, 1, 0], "max_depth": 4},
            {"monotone_constraints": (-1, 1, 0), "max_depth": 4},
            {},
        ),
        ({}, {"objective": "binary:logistic"}, {"classes": 2, "weighted": True}),
        (
            {"loss": ScaledLogLoss(2)},
            {"objective": "multi:softprob", "num_class": 3},
            {"classes": 3, "weighted": True},
        ),
        (
            {"loss": CautiousPoissonLoss(), "max_delta_step": 0.7},
            {"objective": "count:poisson"},
            {},
        ),
        ({"loss": "gamma"}, {"objective": "reg:gamma"}, {}),
        ({"loss": "tweedie"}, {"objective": "reg:tweedie"}, {}),
        ({"loss": "absolute_error"}, {"objective": "reg:absoluteerror"}, {}),
        (
            {"loss": "quantile", "alpha": 0.75, "quantile_method": "weibull"},
            {"objective": "reg:quantileerror", "quantile_alpha": 0.75},
            {},
        ),
    ],
    ids=str,
)
def test_xgboost(ours, theirs, kind):
    version = tuple(map(int, xgboost.__version__.split(".")[:2]))
    if ours.get("loss") in ("absolute_error", "quantile") and version > (3, 2):
        pytest.skip("later versions of XGBoost smooth these losses, and do not renew leaves")
    outputs = partial(xgboost_outputs, theirs, categories=kind.get("categories"))
    unclipped = ROUNDS | ours | {"clip_overshoot": False}
    assert_agreement(rf.fit_newton_boosting, unclipped, outputs, 1e-5, OFFSET, **kind)


LIGHTGBM = {"learning_rate": 0.5, "max_depth": 2, "min_data_in_leaf": 0, "min_data_in_bin": 1}
LIGHTGBM |= {"verbose": -1}


def lightgbm_outputs(parameters, rows, targets, weights):
    classes, objective = parameters.get("num_class", 1), parameters.get("objective")
    data = lightgbm.Dataset(rows, targets, weight=weights, init_score=[OFFSET] * SIZE * classes)
    scores = OFFSET + lightgbm.train(LIGHTGBM | parameters, data, 4).predict(rows, raw_score=True)
    if objective in ("binary", "multiclass"):  # LightGBM's predictions leave out `init_score`.
        return softmax(scores if classes > 1 else np.c_[0 * scores, scores], axis=1)
    return np.exp(scores) if objective in ("poisson", "gamma", "tweedie") else scores


@pytest.mark.parametrize(
    ("ours", "theirs", "kind"),
    [
        ({}, {}, {"weighted": True}),
        ({}, {}, {"gaps": True}),
        ({"reg_alpha": 0.1, "reg_lambda": 0.2}, {"lambda_l1": 0.1, "lambda_l2": 0.2}, {}),
        # With more features, it would drop those that gained less than this at the root.
        ({"min_split_gain": 0.5}, {"min_gain_to_split": 0.5}, {"one_feature": True}),
        ({"max_leaf_nodes": 6, "max_depth": None}, {"num_leaves": 6, "max_depth": -1}, {}),
        ({"monotonic_cst": [-1, 0, 0]}, {"monotone_constraints": [-1, 0, 0]}, {}),
        ({}, {"objective": "binary"}, {"classes": 2, "weighted": True}),
        (
            {"loss": ScaledLogLoss(3 / 2)},
            {"objective": "multiclass", "num_class": 3},
            {"classes": 3, "weighted": True},
        ),
        ({"loss": CautiousPoissonLoss()}, {"objective": "poisson"}, {}),
        ({"loss": "gamma"}, {"objective": "gamma"}, {}),
        ({"loss": "tweedie"}, {"objective": "tweedie"}, {}),
        ({"loss": "huber", "huber_delta": 0.9}, {"objective": "huber"}, {}),
        ({"loss": "absolute_error"}, {"objective": "l1"}, {}),
        ({"loss": "quantile", "alpha": 0.75}, {"objective": "quantile", "alpha": 0.75}, {}),
    ],
    ids=str,
)
def test_lightgbm(ours, theirs, kind):
    # LightGBM estimates counts from hessians, and refuses a small leaf whose estimate is negative.
    about_20_rows = 4.9 if "classes" in kind else 19.9
    parameters = ROUNDS | {"reg_lambda": 0, "min_child_weight": about_20_rows} | ours
    theirs = theirs | {"min_sum_hessian_in_leaf": about_20_rows}
    assert_agreement(
        rf.fit_newton_boosting, parameters, partial(lightgbm_outputs, theirs), 1e-6, OFFSET, **kind
    )


@pytest.mark.parametrize("method", ["inverted_cdf", "averaged_inverted_cdf", "linear", "weibull"])
def test_quantiles_are_numpys(method):
    values = np.random.default_rng(0).normal(size=20).tolist()
    for count in 1, 2, 7, 20:
        for level in 0.01, 0.25, 0.5, 0.9:
            expected = np.quantile(values[:count], level, method=method)
            found = quantile(values[:count], [0.3] * count, level, method)
            assert float(found) == pytest.approx(expected, abs=1e-14)
