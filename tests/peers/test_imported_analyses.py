"""The analyses on other libraries' models, live and after saving and loading."""

import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble, tree

import purerf as rf

random = np.random.default_rng(0)
X = random.normal(size=(120, 4))
NUMBERS = np.exp(X[:, 0] * X[:, 1] / 2) + (X[:, 2] > 0)
LABELS = np.digitize(NUMBERS, [1.2, 2])
KEY = rf.Key(0)
BAGGED = {"n_estimators": 25, "oob_score": True, "random_state": 0}


@pytest.fixture(params=["live", "saved"])
def load(request):
    def loaded(estimator):
        model = rf.backends.load(estimator)
        return model if request.param == "live" else rf.loads(rf.dumps(model))

    return loaded


def fitted(estimator, **options):
    if hasattr(estimator, "predict_proba"):
        return estimator.fit(X, LABELS, **options), rf.classification(X, LABELS)
    return estimator.fit(X, NUMBERS, **options), rf.regression(X, NUMBERS)


@pytest.mark.parametrize(
    "estimator",
    [
        ensemble.RandomForestClassifier(**BAGGED),
        ensemble.RandomForestClassifier(**BAGGED, class_weight="balanced", max_depth=3),
        ensemble.RandomForestRegressor(**BAGGED, criterion="absolute_error", max_samples=0.5),
        ensemble.RandomForestRegressor(**BAGGED, monotonic_cst=[1, 0, -1, 0]),
        ensemble.ExtraTreesRegressor(**BAGGED, bootstrap=True),
        ensemble.BaggingClassifier(**BAGGED, max_features=3),
    ],
)
def test_out_of_bag(estimator, load):
    estimator, data = fitted(estimator)
    model, metric = load(estimator), "accuracy" if data.schema.labels else "r2"
    found = rf.out_of_bag(model, data, metric)
    theirs = estimator.oob_decision_function_ if data.schema.labels else estimator.oob_prediction_
    assert np.ravel(found.outputs) == pytest.approx(np.ravel(theirs))
    assert rf.score_by_trees(model, data, out_of_bag=True, metric=metric)[-1] == found.score
    shuffled = rf.permutation_importance(model, data, KEY, out_of_bag=True)
    assert shuffled["x2"].mean >= shuffled["x3"].mean or estimator.monotonic_cst
    build = rf.classification if data.schema.labels else rf.regression
    for rows in slice(None, None, -1), slice(60):
        with pytest.raises(rf.DataError, match="not grown on this data"):
            rf.out_of_bag(model, build(data.rows[rows], data.targets[rows]))


def test_a_forest_whose_bags_are_unknown_says_so():
    options = {
        "boosting_type": "rf",
        "subsample": 0.6,
        "subsample_freq": 1,
        "verbose": -1,
        "n_jobs": 1,
    }
    estimator, data = fitted(lightgbm.LGBMRegressor(n_estimators=3, **options))
    with pytest.raises(rf.ParameterError, match=r"does not record which rows|only a forest"):
        rf.out_of_bag(rf.backends.load(estimator), data)


def pooled(estimator):
    members = np.ravel(getattr(estimator, "estimators_", [estimator]))
    gains = [one.tree_.compute_feature_importances(normalize=False) for one in members]
    return np.average(gains, axis=0, weights=getattr(estimator, "estimator_weights_", None))


def xgboost_gains(estimator):
    gains = estimator.get_booster().get_score(importance_type="total_gain")
    return np.array([gains.get(f"f{feature}", 0) for feature in range(4)])


def histogram_gains(estimator):
    nodes = np.concatenate([one.nodes for trees in estimator._predictors for one in trees])
    branches = nodes[nodes["is_leaf"] == 0]
    return np.bincount(branches["feature_idx"], branches["gain"], 4)


@pytest.mark.parametrize(
    ("estimator", "gains"),
    [
        (tree.DecisionTreeClassifier(criterion="entropy", random_state=0), pooled),
        (ensemble.RandomForestClassifier(5, random_state=0), pooled),
        (ensemble.RandomForestRegressor(5, criterion="poisson", random_state=0), pooled),
        (ensemble.RandomForestRegressor(3, criterion="absolute_error", random_state=0), pooled),
        (ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0), pooled),
        (ensemble.AdaBoostClassifier(n_estimators=6, random_state=0), pooled),
        (ensemble.HistGradientBoostingRegressor(max_iter=5), histogram_gains),
        (xgboost.XGBClassifier(n_estimators=3), xgboost_gains),
        (
            lightgbm.LGBMRegressor(n_estimators=5, verbose=-1, n_jobs=1),
            lambda estimator: estimator.booster_.feature_importance("gain"),
        ),
    ],
)
def test_importance_and_scores(estimator, gains, load):
    estimator, data = fitted(estimator)
    model, theirs = load(estimator), gains(estimator)
    found = list(rf.impurity_importance(model).values())
    assert found == pytest.approx(theirs / theirs.sum(), abs=1e-5)
    metric = "accuracy" if data.schema.labels else "r2"
    expected = estimator.score(X, data.targets)
    assert rf.score_by_trees(model, data, metric=metric)[-1] == pytest.approx(expected)
    assert max(spread.mean for spread in rf.permutation_importance(model, data, KEY).values()) > 0


def test_a_tree_has_exact_regions(load):
    estimator = tree.DecisionTreeRegressor(max_depth=3, random_state=0).fit(X[:, :2], NUMBERS)
    cells = rf.decision_regions(load(estimator), rf.regression(X[:, :2], NUMBERS), 0, 1).cells
    centres = [(sum(cell.x) / 2, sum(cell.y) / 2) for cell in cells]
    assert len(cells) == estimator.get_n_leaves()
    assert [cell.output[0] for cell in cells] == list(estimator.predict(centres))


def test_tree_correlation():
    def fit(data, key):
        forest = ensemble.RandomForestRegressor(3, bootstrap=False, random_state=0)
        return rf.backends.load(forest.fit(data.rows, data.targets))

    data = rf.regression(X[:, :1], NUMBERS)
    found = rf.tree_correlation(fit, rf.disjoint_parts(data, KEY, 3), data, KEY)
    assert found.correlation == pytest.approx(1)
