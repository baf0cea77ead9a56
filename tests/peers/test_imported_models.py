"""The analyses and the pictures work on imported models as on purerf's own, also once saved."""

import numpy as np
import pytest

import purerf as rf
from purerf import backends, check
from tests.peers.fitted import dataset, fitted, table


def with_saved_copy(estimator):
    model = backends.load(estimator)
    return model, rf.loads(rf.dumps(model))


def importance(model):
    return list(rf.impurity_importance(model, normalize=False).values())


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("kind", ["forest", "extra", "bagging"])
def test_an_imported_forest_is_a_forest(kind, classes):
    forest = fitted(
        kind, classes, "gaps", n_estimators=40, max_samples=150, bootstrap=True, oob_score=True
    )
    data = dataset(forest, *table(classes, "gaps"))
    gains = [tree.tree_.compute_feature_importances(False) for tree in forest.estimators_]
    for model in with_saved_copy(forest):
        assert isinstance(model, rf.Forest)
        assert importance(model) == pytest.approx(np.mean(gains, axis=0))
        found = rf.out_of_bag(model, data, "accuracy" if classes else "r2")
        assert found.score == pytest.approx(forest.oob_score_)
        assert rf.to_dot(model, tree=1).startswith("digraph")


@pytest.mark.parametrize("kind", ["tree", "forest", "bagging", "boosting", "xgboost", "lightgbm"])
def test_a_saved_copy_is_audited_like_the_estimator(kind):
    estimator = fitted(kind, 2)
    model, copy = with_saved_copy(estimator)
    data = dataset(estimator, *table(2))
    assert check.audit(model, data).ok
    assert check.audit(copy, data).ok
    assert not check.audit(copy, dataset(estimator, table(2)[0], table(2, seed=1)[1])).ok


def total_gains(kind, estimator):
    if kind == "xgboost":
        gains = estimator.get_booster().get_score(importance_type="total_gain")
        return [gains.get(f"f{index}", 0) for index in range(4)]
    if kind == "lightgbm":
        return estimator.booster_.feature_importance("gain")
    if kind == "histogram":
        nodes = np.concatenate([tree.nodes for turn in estimator._predictors for tree in turn])
        branches = nodes[nodes["is_leaf"] == 0]
        return np.bincount(branches["feature_idx"], branches["gain"], 4)
    trees = np.ravel(estimator.estimators_)
    gains = [tree.tree_.compute_feature_importances(False) for tree in trees]
    if kind == "adaboost":
        return np.average(gains, axis=0, weights=estimator.estimator_weights_)
    return np.sum(gains, axis=0)


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        *[(kind, "coded") for kind in ("xgboost", "lightgbm")],
        *[(kind, "plain") for kind in ("histogram", "boosting", "adaboost")],
    ],
)
def test_importance_sums_the_gains_that_a_booster_recorded(kind, form):
    estimator = fitted(kind, 3, form)
    for model in with_saved_copy(estimator):
        assert importance(model) == pytest.approx(total_gains(kind, estimator), rel=1e-5)
