"""Several targets, quantiles, proximities, isolation and the metrics, against other libraries."""

from functools import partial

import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from attrs import evolve
from sklearn import ensemble, metrics
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import purerf as rf
from purerf import backends, check
from purerf.spec.tree import Leaf, preorder
from tests.check.faults import replaced
from tests.peers.test_explanations import shap

_random = np.random.default_rng(0)
X, NEW = (_random.random((size, 4)).astype(np.float32).astype(float) for size in (300, 40))
Y = np.c_[5 * X[:, 0], 3 * X[:, 1] * X[:, 2]] + _random.normal(0, 0.3, (300, 2))
WEIGHTS = _random.integers(1, 4, 300) / 2
DATA, FIRST = rf.regression(X, Y), rf.regression(X, Y[:, 0])

FORESTS = {
    "forest": partial(ensemble.RandomForestRegressor, 5, min_samples_leaf=3, random_state=0),
    "few features": partial(ensemble.RandomForestRegressor, 5, max_features=2, random_state=0),
    "extra-trees": partial(ensemble.ExtraTreesRegressor, 5, min_samples_leaf=3, random_state=0),
    "tree": partial(DecisionTreeRegressor, max_leaf_nodes=20, random_state=0),
    "pruned": partial(DecisionTreeRegressor, ccp_alpha=0.003, random_state=0),
}
SEVERAL = FORESTS | {
    "a tree for each target": partial(xgboost.XGBRegressor, n_estimators=5),
    "vector leaves": partial(
        xgboost.XGBRegressor, n_estimators=5, multi_strategy="multi_output_tree"
    ),
    "pipeline": lambda: make_pipeline(StandardScaler(), FORESTS["forest"]()),
}


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_tree_of_several_targets_is_scikit_learns(weights):
    limits = {"max_depth": 4, "min_samples_leaf": 10}
    theirs = DecisionTreeRegressor(**limits).fit(X, Y, sample_weight=weights)
    ours = rf.fit_tree(rf.regression(X, Y, weights=weights), **limits)
    np.testing.assert_allclose(rf.predict(ours, NEW), theirs.predict(NEW), rtol=1e-12)
    importances = list(rf.impurity_importance(ours).values())
    np.testing.assert_allclose(importances, theirs.feature_importances_, atol=1e-12)


@pytest.mark.parametrize("name", SEVERAL)
def test_several_targets_are_read_compared_and_saved(name):
    theirs = SEVERAL[name]().fit(X, Y)
    model = backends.load(theirs)
    np.testing.assert_allclose(rf.predict(model, NEW), theirs.predict(NEW), rtol=1e-6)
    assert rf.loads(rf.dumps(model)) == model
    assert check.compare(model, theirs.predict, rows=X).ok
    assert (
        check.compare(model, lambda rows: theirs.predict(rows)[:, ::-1], rows=X).status == "failed"
    )


def test_xgboosts_several_quantiles_are_several_targets_and_are_not_audited():
    theirs = xgboost.XGBRegressor(
        n_estimators=5, objective="reg:quantileerror", quantile_alpha=[0.1, 0.9]
    )
    assert check.compare(theirs.fit(X, Y[:, 0]), theirs.predict, rows=X).ok
    with pytest.raises(rf.ParameterError, match="audit of boosting is for one target"):
        check.audit(theirs, X, Y)


@pytest.mark.parametrize("name", ["forest", "a tree for each target"])
def test_shap_values_of_several_targets(name):
    theirs = SEVERAL[name]().fit(X, Y)
    explainer = shap.TreeExplainer(theirs)
    assert check.compare_shap(theirs, lambda rows: explainer.shap_values(np.array(rows))).ok


def test_vector_leaves_of_classes_are_read_and_not_audited():
    labels = (Y[:, 0] > np.median(Y[:, 0])).astype(int) + (X[:, 1] > np.median(X[:, 1]))
    theirs = xgboost.XGBClassifier(n_estimators=5, multi_strategy="multi_output_tree")
    assert check.compare(theirs.fit(X, labels), theirs.predict_proba, rows=X).ok
    with pytest.raises(rf.UnsupportedError, match="vector leaves cannot be audited"):
        check.audit(theirs, X, labels)


def test_several_labels_are_refused():
    for theirs in ensemble.RandomForestClassifier(2), xgboost.XGBClassifier(n_estimators=2):
        with pytest.raises(rf.UnsupportedError, match="only for regression"):
            backends.load(theirs.fit(X, Y > 1))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("name", FORESTS)
def test_the_audit_of_several_targets(name, weights):
    assert check.audit(FORESTS[name]().fit(X, Y, sample_weight=weights), X, Y, weights).ok


def test_the_audit_notices_a_tree_that_was_split_for_one_target():
    model = backends.load(DecisionTreeRegressor(max_depth=3).fit(X, Y * [1, 2**-10]))
    nodes = preorder(model.trees[0])
    tree = model.trees[0]
    for at, node in enumerate(nodes):
        if isinstance(node, Leaf):
            tree = replaced(tree, at, evolve(node, value=(node.value[0], node.value[1] * 2**10)))
    report = check.audit(evolve(model, trees=(tree,), gains=None), DATA)
    assert (report.status, report.findings[0].better is not None) == ("failed", True)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
@pytest.mark.parametrize("position", [0, 1])
def test_no_target_hides_a_wrong_leaf_of_another(scale, position):
    targets = Y * [1, scale]
    model = backends.load(DecisionTreeRegressor(max_depth=3).fit(X, targets))
    at, leaf = next(
        pair for pair in enumerate(preorder(model.trees[0])) if isinstance(pair[1], Leaf)
    )
    value = tuple(y * (1 + 1e-6 * (index == position)) for index, y in enumerate(leaf.value))
    wrong = evolve(model, trees=(replaced(model.trees[0], at, evolve(leaf, value=value)),))
    assert [check.audit(one, X, targets).status for one in (model, wrong)] == ["passed", "failed"]


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize("name", [*FORESTS, "pipeline"])
def test_an_imported_forests_prediction_is_the_weighted_mean(name, weights):
    keyword = "randomforestregressor__sample_weight" if name == "pipeline" else "sample_weight"
    theirs = SEVERAL[name]().fit(X, Y, **{keyword: weights})
    found = rf.neighbour_weights(backends.load(theirs), rf.regression(X, Y, weights=weights), NEW)
    means = [np.array(list(one.values())) @ Y[list(one)] for one in found]
    np.testing.assert_allclose(means, theirs.predict(NEW), rtol=1e-10)
    changed = Y + 0.01 * (np.arange(300) == max(found[0]))[:, None]
    with pytest.raises(rf.DataError, match="not grown on this data"):
        rf.neighbour_weights(backends.load(theirs), rf.regression(X, changed, weights=weights), NEW)


def leaves_of(theirs, rows):
    is_lightgbm = isinstance(theirs, lightgbm.LGBMModel)
    return theirs.predict(rows, pred_leaf=True) if is_lightgbm else theirs.apply(rows)


@pytest.mark.parametrize(
    "theirs",
    [
        FORESTS["forest"](),
        xgboost.XGBRegressor(n_estimators=1, num_parallel_tree=5, subsample=0.8, max_depth=4),
        lightgbm.LGBMRegressor(
            boosting_type="rf", n_estimators=5, subsample=0.7, subsample_freq=1, verbose=-1
        ),
    ],
)
def test_weights_of_all_rows_and_proximities_follow_the_librarys_own_leaves(theirs):
    model = backends.load(theirs.fit(X, Y[:, 0]))
    old, new = leaves_of(theirs, X), leaves_of(theirs, NEW)
    shares = new[:, None, :] == old[None, :, :]
    expected = (shares / shares.sum(axis=1, keepdims=True)).mean(axis=2)
    found = rf.neighbour_weights(model, FIRST, NEW, leaf_rows="all")
    np.testing.assert_allclose(pd.DataFrame(found, columns=range(300)).fillna(0), expected)
    found = pd.DataFrame(rf.proximities(model, NEW), columns=range(40)).fillna(0)
    np.testing.assert_allclose(found, (new[:, None, :] == new[None, :, :]).mean(axis=2))
    if not model.source.bags:
        with pytest.raises(rf.DataError, match="leaf_rows='all'"):
            rf.neighbour_weights(model, FIRST, NEW)


@pytest.mark.parametrize("bootstrap", [True, False])
def test_quantiles_are_quantile_forests_apart_from_its_interpolation(bootstrap):
    """It counts rows and interpolates between two, which moves a level by up to one row of all
    that the trees' leaves hold. Here those are at least 1,000."""
    library, levels = pytest.importorskip("quantile_forest"), np.array([0.05, 0.5, 0.95])
    size = {"min_samples_leaf": 10, "bootstrap": bootstrap, "random_state": 0, "max_features": 2}
    theirs = library.RandomForestQuantileRegressor(max_samples_leaf=None, **size).fit(X, Y[:, 0])
    model = backends.load(ensemble.RandomForestRegressor(**size).fit(X, Y[:, 0]))
    found = theirs.predict(NEW, list(levels), weighted_leaves=True)
    low, high = (
        np.array(rf.predict_quantiles(model, FIRST, NEW, levels + shift)) for shift in (-1e-3, 1e-3)
    )
    assert np.all((low <= found) & (found <= high))
    assert np.mean(low == high) > 0.5


def test_scikit_learns_short_paths_are_read_as_it_computes_them():
    rows = [[0], [0], [0], [1]]
    theirs = backends.load(ensemble.IsolationForest(n_estimators=1).fit(rows))
    ours = rf.fit_isolation_forest(rows, rf.Key(0), n_estimators=1)
    assert np.round(rf.anomaly_scores(theirs, [[0], [1]]), 3).tolist() == [0.438, 0.688]
    assert np.round(rf.anomaly_scores(ours, [[0], [1]]), 3).tolist() == [0.426, 0.726]


@pytest.mark.parametrize(
    "parameters",
    [{}, {"max_features": 0.5}, {"max_samples": 2}, {"bootstrap": True}, {"contamination": 0.1}],
)
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_an_isolation_forest_is_read_compared_and_bounded(parameters, gaps):
    rows = np.where(np.random.default_rng(1).random(X.shape) < gaps, np.nan, X)
    theirs = ensemble.IsolationForest(n_estimators=4, random_state=0, **parameters).fit(rows)
    model, scores = backends.load(theirs), -theirs.score_samples(rows)
    np.testing.assert_allclose(rf.anomaly_scores(model, rows), scores, rtol=1e-14)
    assert check.compare(model, lambda some: -theirs.score_samples(some), rows=rows).ok
    assert check.equivalent(model, rf.loads(rf.dumps(model))).ok
    found = check.bounds(model)
    assert found.low - 1e-15 <= min(scores) <= max(scores) <= found.high + 1e-15


def test_isolation_forests_of_many_trees_rank_rows_as_scikit_learns_do():
    rows = np.random.default_rng(2).standard_t(3, (300, 3))
    ours = rf.anomaly_scores(rf.fit_isolation_forest(rows, rf.Key(0), 300), rows)
    theirs, again = (
        -ensemble.IsolationForest(n_estimators=300, random_state=seed).fit(rows).score_samples(rows)
        for seed in (0, 1)
    )
    assert np.std(ours - theirs) < 2 * np.std(again - theirs)
    assert abs(np.mean(ours - theirs)) < 0.01


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_the_metrics(weights):
    labels, tied = np.digitize(Y[:, 0], [1.5, 3.5]), X[:, 0].round(1)
    expected = metrics.roc_auc_score(labels > 0, tied, sample_weight=weights)
    assert rf.roc_auc(labels > 0, tied, weights=weights) == pytest.approx(expected, rel=1e-14)
    scores = ensemble.RandomForestClassifier(3, max_depth=2).fit(X, labels).predict_proba(X)
    expected = metrics.roc_auc_score(labels, scores, sample_weight=weights, multi_class="ovr")
    assert rf.roc_auc(labels, scores, weights=weights) == pytest.approx(expected, rel=1e-14)
    for ours, theirs in (
        (rf.mean_absolute_error, metrics.mean_absolute_error),
        (rf.r2, metrics.r2_score),
    ):
        expected = theirs(Y, Y[::-1], sample_weight=weights)
        assert ours(Y, Y[::-1], weights) == pytest.approx(expected, rel=1e-13)
