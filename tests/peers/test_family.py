"""Pruning, boosting, scores and correlations against the real scikit-learn and pandas.

Boosted trees are stumps or have large leaves on continuous values, and each round's residuals or
weights are checked for ties before the round is compared.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, metrics

import purerf as rf
from tests.peers.test_scikit_learn import assert_same_answers, has_ties, peer, table


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("seed", range(3))
def test_pruning_paths(criterion, seed):
    rows, targets, weights, data = table(seed, criterion, weighted=True)
    depth = next(d for d in (5, 4, 3, 2) if not has_ties(criterion, rows, targets, weights, d, 10))
    limits = {"max_depth": depth, "min_samples_leaf": 10}
    theirs = peer(criterion, **limits).cost_complexity_pruning_path(rows, targets, weights)
    ours = rf.pruning_path(data, criterion=criterion, **limits)
    assert [step.alpha for step in ours] == pytest.approx(theirs.ccp_alphas, rel=1e-9)
    assert [step.impurity for step in ours] == pytest.approx(theirs.impurities, rel=1e-9)
    for alpha in (theirs.ccp_alphas[1:] + theirs.ccp_alphas[:-1]) / 2:
        pruned = peer(criterion, ccp_alpha=alpha, **limits).fit(rows, targets, weights)
        assert_same_answers(
            rf.fit_tree(data, criterion=criterion, ccp_alpha=alpha, **limits), pruned, rows
        )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_gradient_boosting(classes):
    rows, targets, weights, _ = table(0, "gini" if classes else "squared_error", weighted=True)
    targets = np.minimum(targets, classes - 1) if classes else targets
    data = (rf.classification if classes else rf.regression)(rows, targets, weights=weights)
    parameters = {"n_estimators": 12, "learning_rate": 0.3, "max_depth": 2, "min_samples_leaf": 30}
    kind = ensemble.GradientBoostingClassifier if classes else ensemble.GradientBoostingRegressor
    ours, theirs = rf.fit_gradient_boosting(data, **parameters), kind(**parameters)
    theirs.fit(rows, targets, weights)
    staged = theirs.staged_predict_proba if classes else theirs.staged_predict
    our_staged = rf.staged_predict_proba if classes else rf.staged_predict
    for stage in staged(rows):
        residuals = np.eye(classes)[targets] - stage if classes else (targets - stage)[:, None]
        assert not has_ties("squared_error", rows, residuals[:, -1], weights, 2, 30)
    new_rows = table(1, "gini")[0]
    for one, other in zip(our_staged(ours, new_rows), staged(new_rows), strict=True):
        assert np.array(one) == pytest.approx(other, rel=1e-9)


@pytest.mark.parametrize(("classes", "rate"), [(2, 1), (3, 1), (3, 0.5)])
def test_adaboost(classes, rate):
    rows, targets, weights, _ = table(0, "gini", weighted=True)
    targets, parameters = (
        np.minimum(targets, classes - 1),
        {"n_estimators": 25, "learning_rate": rate},
    )
    ours = rf.fit_adaboost(rf.classification(rows, targets, weights=weights), **parameters)
    theirs = ensemble.AdaBoostClassifier(**parameters).fit(rows, targets, weights)
    for stump, tree_weight in zip(theirs.estimators_, theirs.estimator_weights_):
        assert not has_ties("gini", rows, targets, weights, 1, 1)
        weights = weights * np.exp(tree_weight * (stump.predict(rows) != targets))
    assert ours.combination.tree_weights == pytest.approx(theirs.estimator_weights_, rel=1e-9)
    new_rows = table(1, "gini")[0]
    assert list(rf.staged_predict(ours, new_rows)) == [
        s.tolist() for s in theirs.staged_predict(new_rows)
    ]


def test_scores():
    random = np.random.default_rng(0)
    (true, given), weights = random.integers(0, 3, (2, 50)), random.random(50)
    shares = np.vstack([np.eye(3)[:2], random.dirichlet([1, 1, 1], 48)])
    for ours, theirs in [
        (rf.accuracy, metrics.accuracy_score),
        (rf.mean_squared_error, metrics.mean_squared_error),
        (rf.r2, metrics.r2_score),
    ]:
        assert ours(true, given, weights) == pytest.approx(
            theirs(true, given, sample_weight=weights)
        )
    expected = metrics.log_loss(true, shares, sample_weight=weights)
    assert rf.log_loss(true, shares, [0, 1, 2], weights) == pytest.approx(expected)
    matrix = pd.DataFrame(rf.confusion_matrix(true, given, weights)).T.to_numpy()
    assert matrix == pytest.approx(metrics.confusion_matrix(true, given, sample_weight=weights))


@pytest.mark.parametrize("method", ["spearman", "pearson"])
def test_correlations(method):
    rows = table(0, "gini", gaps=True)[0] // 100
    frame = pd.DataFrame(np.cumsum(np.nan_to_num(rows), axis=1), columns=list("abcd"))
    frame[["c", "d"]] += rows[:, 2:] * 0
    expected = frame.corr(method)
    found = rf.feature_correlations(rf.regression(frame, range(300)), method)
    assert found == pytest.approx(
        {(a, b): expected[a][b] for a in "abcd" for b in "abcd" if a != b}
    )
