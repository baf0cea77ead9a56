"""Time the explanations against compiled libraries."""

from functools import partial

import lightgbm
import numpy as np
import shap
import xgboost
from sklearn.datasets import load_breast_cancer, load_digits, make_friedman1
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import partial_dependence

import purerf as rf
from tests.benchmarks.measure import Comparison


def new_rows(x, count):
    """Rows like the table's, and no two alike, since equal rows would share their work."""
    random = np.random.default_rng(0)
    return x[random.integers(len(x), size=count)] * random.normal(1, 0.05, (count, x.shape[1]))


def xgboost_values(estimator, rows):
    return estimator.get_booster().predict(xgboost.DMatrix(rows, nthread=1), pred_contribs=True)


def shap_comparisons(table, x, y, count, forest, boosters):
    rows = new_rows(x, count)
    listed = rows.tolist()

    def against(work, peer, estimator, theirs, background=None):
        ours = partial(rf.shap_values, rf.backends.load(estimator), listed, background)
        return Comparison(f"SHAP values of {count:,} rows: {work}, {table}", peer, ours, theirs)

    work = f"{forest.fit(x, y).n_estimators}-tree forest"
    explainer = shap.TreeExplainer(forest)
    yield against(work, "shap", forest, partial(explainer, rows, check_additivity=False))
    explainer = shap.TreeExplainer(forest, x[:50], feature_perturbation="interventional")
    theirs = partial(explainer, rows, check_additivity=False)
    yield against(f"{work} and 50 background rows", "shap", forest, theirs, x[:50].tolist())
    one, other = (booster.fit(x, y) for booster in boosters)
    work = f"{one.n_estimators} rounds"
    yield against(work, "XGBoost", one, partial(xgboost_values, one, rows))
    yield against(work, "LightGBM", other, partial(other.predict, rows, pred_contrib=True))


def dependence_comparisons(x, y):
    data = rf.classification(x, y)
    estimators = {
        "100-tree forest": RandomForestClassifier(random_state=0),
        "100 rounds": lightgbm.LGBMClassifier(n_jobs=1, verbose=-1),
    }
    for work, estimator in estimators.items():
        model = rf.backends.load(estimator.fit(x, y))
        for features, points in ([27], 100), ([22, 27], 20):
            grid = " x ".join([str(points)] * len(features))
            yield Comparison(
                f"Partial dependence on {len(features)} of 30 features: {work}, breast cancer",
                f"scikit-learn, on {grid} points",
                partial(rf.partial_dependence, model, data, features),
                partial(
                    partial_dependence,
                    estimator,
                    x,
                    features,
                    grid_resolution=points,
                    method="brute",
                ),
            )


def classifiers(size):
    forest = RandomForestClassifier(size, random_state=0)
    return forest, (
        xgboost.XGBClassifier(n_estimators=size, n_jobs=1),
        lightgbm.LGBMClassifier(n_estimators=size, n_jobs=1, verbose=-1),
    )


def regressors(size):
    forest = RandomForestRegressor(size, random_state=0)
    return forest, (
        xgboost.XGBRegressor(n_estimators=size, n_jobs=1),
        lightgbm.LGBMRegressor(n_estimators=size, n_jobs=1, verbose=-1),
    )


def comparisons():
    cancer = load_breast_cancer(return_X_y=True)
    yield from shap_comparisons("breast cancer", *cancer, 1000, *classifiers(100))
    yield from shap_comparisons("digits", *load_digits(return_X_y=True), 100, *classifiers(10))
    friedman = make_friedman1(2000, noise=1, random_state=0)
    yield from shap_comparisons("friedman1", *friedman, 100, *regressors(10))
    yield from dependence_comparisons(*cancer)
