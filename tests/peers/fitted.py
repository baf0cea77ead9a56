"""Tables, and real models fitted on them, for the tests of readers, audits and comparisons."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import ensemble, tree
from xgboost import XGBClassifier, XGBRegressor

import purerf as rf

# One round at full rate, with no penalty and the smallest leaves: a plain regression tree.
BARE_XGBOOST = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "min_child_weight": 0}
BARE_LIGHTGBM = {
    "n_estimators": 1,
    "learning_rate": 1,
    "min_child_samples": 1,
    "min_data_in_bin": 1,
    "min_child_weight": 0,
    "feature_pre_filter": False,
    "verbose": -1,
}

KINDS = {
    "tree": (tree.DecisionTreeRegressor, tree.DecisionTreeClassifier),
    "forest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "extra": (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
    "bagging": (ensemble.BaggingRegressor, ensemble.BaggingClassifier),
    "boosting": (ensemble.GradientBoostingRegressor, ensemble.GradientBoostingClassifier),
    "histogram": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
    "adaboost": (ensemble.AdaBoostRegressor, ensemble.AdaBoostClassifier),
    "xgboost": (XGBRegressor, XGBClassifier),
    "lightgbm": (LGBMRegressor, LGBMClassifier),
}


def estimator(kind, classes, **parameters):
    usual = {"random_state": 0}
    if kind != "tree":
        usual["max_iter" if kind == "histogram" else "n_estimators"] = 4
    if kind in ("xgboost", "lightgbm"):
        usual |= {"n_jobs": 1} | ({"verbose": -1} if kind == "lightgbm" else {})
    return KINDS[kind][bool(classes)](**usual | parameters)


def catboost_estimator(classes, **parameters):
    catboost = pytest.importorskip("catboost")  # It lags behind new releases of Python.
    usual = {"iterations": 4, "depth": 3, "thread_count": 1, "allow_writing_files": False}
    kind = catboost.CatBoostClassifier if classes else catboost.CatBoostRegressor
    return kind(**usual | {"verbose": 0} | parameters)


@cache
def table(classes, form="plain", seed=0, size=200):
    """Of four columns. "coded" and "named" make the last one categorical, and both have gaps."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(size, 4)) * [1, 10, 0.01, 1]
    rows[:, 3] = random.integers(0, 7, size)
    rows[random.random(size) < 0.2, 0] = 0
    if form == "ties":
        rows = np.round(rows / [1, 10, 0.01, 2])
    signal = (
        rows[:, 0]
        + np.sin(rows[:, 1] / 5)
        + 2 * (rows[:, 3] % 3 == 1)
        + random.normal(size=size) / 2
    )
    targets = (
        np.digitize(signal, np.quantile(signal, np.arange(1, classes) / classes))
        if classes
        else signal
    )
    if form in ("gaps", "coded", "named"):
        rows[random.random(rows.shape) < 0.1] = np.nan
    if form == "named":
        rows = pd.DataFrame(rows, columns=list("abcd"))
        rows["d"] = rows["d"].map(dict(enumerate("zebafgc"))).astype("category")
    return rows, targets


CATEGORIES = {
    "histogram": {"coded": {"categorical_features": [3]}},
    "xgboost": {
        "coded": {"feature_types": list("qqqc"), "enable_categorical": True},
        "named": {"enable_categorical": True},
    },
    "lightgbm": {form: {"min_data_per_group": 5, "cat_smooth": 1} for form in ("coded", "named")},
}


def fitted(kind, classes, form="plain", **parameters):
    model = estimator(kind, classes, **CATEGORIES.get(kind, {}).get(form, {}) | parameters)
    declared = {"categorical_feature": [3]} if (kind, form) == ("lightgbm", "coded") else {}
    rows, targets = table(classes, form)
    positive = parameters.get("objective", parameters.get("loss", "")).endswith("poisson")
    return model.fit(rows, np.exp(targets) if positive else targets, **declared)


def as_input(rows, form="plain"):
    """A list of tuples, in the form that the model was trained on."""
    if form != "named":
        return np.array(rows, dtype=float)
    frame = pd.DataFrame(rows, columns=list("abcd"))
    names = pd.CategoricalDtype(sorted({"a", *frame["d"].dropna()}))
    return frame.astype({"a": float, "b": float, "c": float, "d": names})


def itself(model, form="plain"):
    """A library's own answers: numbers, or labels and probabilities."""

    def predict(rows):
        given = as_input(rows, form)
        if hasattr(model, "predict_proba"):
            return model.predict(given), model.predict_proba(given)
        return model.predict(given)

    return predict


def dataset(model, rows, targets, weights=None):
    build = rf.classification if hasattr(model, "predict_proba") else rf.regression
    return build(rows, targets, weights=weights)


def column(values):
    return np.array(values, dtype=float).reshape(len(values), -1)
