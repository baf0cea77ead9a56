"""purerf against the real scikit-learn, where the right tree is unique.

Ties are judged here by plain enumeration, before either library is asked: a table is compared
only down to the depth where every node's best split is clearly ahead of its second best.
"""

import numpy as np
import pytest
from sklearn import datasets, ensemble, tree

import purerf as rf
from purerf.spec.forest import bootstrap
from purerf.spec.keys import child
from purerf.spec.tree import leaves


def table(seed, criterion, weighted=False, gaps=False):
    """Values that single precision holds exactly, since scikit-learn casts to it."""
    random = np.random.default_rng(seed)
    rows = random.integers(0, 2**20, (300, 4)) / 2**10
    signal = rows[:, 0] + rows[:, 1] * rows[:, 2] / 1000 + random.normal(0, 300, 300)
    targets = signal if criterion == "squared_error" else np.digitize(signal, [500, 1000])
    if gaps:
        rows[random.random(rows.shape) < 0.15] = np.nan
    weights = random.uniform(0.5, 2, 300) if weighted else np.ones(300)
    build = rf.regression if criterion == "squared_error" else rf.classification
    return rows, targets, weights, build(rows, targets, weights=weights)


def loss(criterion, targets, weights):
    if criterion == "squared_error":
        return weights @ (targets - np.average(targets, weights=weights)) ** 2
    shares = np.bincount(targets, weights) / weights.sum()
    shares = shares[shares > 0]
    return weights.sum() * (
        1 - shares @ shares if criterion == "gini" else -shares @ np.log2(shares)
    )


def has_ties(criterion, rows, targets, weights, depth, least):
    if depth == 0 or len(set(targets)) == 1:
        return False
    sides = []
    for column in rows.T:
        missing, values = np.isnan(column), np.unique(column[~np.isnan(column)])
        sides += [column <= value for value in values]
        sides += [(column <= value) | missing for value in values[:-1] if missing.any()]
    scored = sorted(
        (sum(loss(criterion, targets[s], weights[s]) for s in (side, ~side)), index)
        for index, side in enumerate(sides)
        if least <= side.sum() <= len(side) - least
    )
    if len(scored) > 1 and scored[1][0] - scored[0][0] <= 1e-9 * loss(criterion, targets, weights):
        return True
    return bool(scored) and any(
        has_ties(criterion, rows[side], targets[side], weights[side], depth - 1, least)
        for side in (sides[scored[0][1]], ~sides[scored[0][1]])
    )


def peer(criterion, **parameters):
    kind = (
        tree.DecisionTreeRegressor if criterion == "squared_error" else tree.DecisionTreeClassifier
    )
    return kind(criterion=criterion, **parameters)


def splits_of_mixed_nodes(model):
    """With fractional weights, rounding now and then makes scikit-learn split a pure node too."""
    shares = model.tree_.value[model.tree_.children_left > 0, 0]
    return sum(len(node) == 1 or np.count_nonzero(node) > 1 for node in shares)


def assert_same_answers(ours, theirs, rows):
    if ours.schema.task == "regression":
        assert rf.predict(ours, rows) == pytest.approx(theirs.predict(rows), rel=1e-12)
    else:
        assert np.array(rf.predict_proba(ours, rows)) == pytest.approx(theirs.predict_proba(rows))


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("gaps", [False, True])
def test_trees(criterion, weighted, gaps):
    compared = 0
    for seed in range(8):
        rows, targets, weights, data = table(seed, criterion, weighted, gaps)
        least = [5, 15][seed % 2]
        depth = next(
            d for d in (4, 3, 2, 1, 0) if not has_ties(criterion, rows, targets, weights, d, least)
        )
        limits = {
            "max_depth": depth,
            "min_samples_leaf": least,
            "min_samples_split": [2, 2, 50][seed % 3],
            "min_impurity_decrease": [0, 0, 0, 0.01][seed % 4]
            * loss(criterion, targets, weights)
            / 300,
        }
        if depth:
            theirs = peer(criterion, **limits).fit(rows, targets, weights)
            ours = rf.fit_tree(data, criterion=criterion, **limits)
            assert len(leaves(ours.root)) == 1 + splits_of_mixed_nodes(theirs)
            assert_same_answers(ours, theirs, np.vstack([rows, table(seed + 100, criterion)[0]]))
            importance = list(rf.impurity_importance(ours).values())
            assert importance == pytest.approx(theirs.feature_importances_, abs=1e-9)
            compared += theirs.tree_.node_count
    assert compared > 60


@pytest.mark.parametrize("criterion", ["gini", "squared_error"])
def test_bagging_is_their_average_of_their_trees_on_our_bags(criterion):
    rows, targets, weights, data = table(0, criterion, weighted=True)
    limits = {"max_depth": 2, "min_samples_leaf": 20}
    ours = rf.fit_forest(data, rf.Key(0), n_estimators=10, max_features=None, **limits)
    kind = ensemble.RandomForestClassifier if data.schema.labels else ensemble.RandomForestRegressor
    theirs = kind(10).fit(rows, targets)
    for index in range(10):
        bag = bootstrap(child(ours.training.key, index), range(300), 300)
        drawn = rows[bag], targets[bag], weights[bag]
        assert not has_ties(criterion, *drawn, 2, 20)
        theirs.estimators_[index] = peer(criterion, **limits).fit(*drawn)
    assert_same_answers(ours, theirs, rows)


def test_the_example_is_their_table():
    theirs, ours = datasets.load_breast_cancer(), rf.breast_cancer()
    assert list(map(list, ours.rows)) == theirs.data.tolist()
    assert list(ours.targets) == theirs.target_names[theirs.target].tolist()
