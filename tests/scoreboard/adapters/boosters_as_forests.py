"""The random forests of XGBoost and LightGBM. Both draw their bags without replacement."""

import warnings

import lightgbm
import numpy as np
import xgboost
from attrs import evolve

from purerf import backends, check

warnings.simplefilter("ignore")

SUBSAMPLE = 0.8


def matrix(rows):
    return np.array(rows, dtype=float)


def fraction_of(data, max_features):
    """XGBoost rounds this fraction of the features down, and LightGBM to the nearest."""
    count = len(data.schema.features)
    return min(1, ((max_features or count) + 0.25) / count)


def fit_xgboost(data, key, n_estimators, max_features=None, bootstrap=True, max_depth=0, **_):
    forest = xgboost.XGBRFRegressor(
        n_estimators=n_estimators,
        subsample=SUBSAMPLE if bootstrap else 1,
        colsample_bynode=fraction_of(data, max_features),
        max_depth=max_depth,
        reg_lambda=0,
        min_child_weight=0,
        random_state=key.seed,
        n_jobs=1,
    )
    forest.fit(matrix(data.rows), data.targets, sample_weight=data.weights)
    return lambda rows: forest.predict(matrix(rows))


def fit_lightgbm(data, key, n_estimators, max_features=None, bootstrap=True, **limits):
    fraction = fraction_of(data, max_features)
    settings = {
        "boosting": "rf",
        # It refuses to draw nothing, but takes a fraction that rounds to all the features.
        "feature_fraction": min(fraction, 1 - 1e-9),
        "bagging_fraction": SUBSAMPLE if bootstrap else 1,
        "bagging_freq": int(bootstrap),
        "max_depth": limits.get("max_depth", -1),
        "num_leaves": limits.get("max_leaf_nodes", max(2, len(set(data.rows)))),
        "min_data_in_leaf": limits.get("min_samples_leaf", 0),
        "min_data_in_bin": 1,
        "min_sum_hessian_in_leaf": 1e-9,
        "feature_pre_filter": False,
        "enable_bundle": False,
        "seed": key.seed,
        "num_threads": 1,
        "verbose": -1,
    }
    table = lightgbm.Dataset(matrix(data.rows), list(data.targets), weight=list(data.weights))
    forest = lightgbm.train(settings, table, n_estimators)
    return lambda rows: forest.predict(matrix(rows), num_threads=1)


SUPPORTS = check.Supports(
    tasks=["regression"],
    limits=["max_depth"],
    categories=False,
    outputs="float32",
    subsample=SUBSAMPLE,
    further_draws=False,
    largest={"values": 253},
)

XGBOOST = check.Adapter(
    fit_forest=fit_xgboost,
    supports=evolve(SUPPORTS, inputs="float32"),
    profile=backends.Profile("XGBoost", smallest_gain=0.0),
)
LIGHTGBM = check.Adapter(
    fit_forest=fit_lightgbm,
    supports=evolve(
        SUPPORTS,
        limits=["max_depth", "min_samples_leaf", "max_leaf_nodes"],
        draws_features="for each tree",
    ),
    profile=backends.Profile("LightGBM", smallest_gain=0.0, limits_count="hessians"),
)
