"""The random forests of scikit-learn-intelex, which search histograms."""

import warnings

import numpy as np
from sklearnex.ensemble import RandomForestClassifier, RandomForestRegressor

import purerf as rf
from purerf import check
from purerf.backends.adapter import USUAL_LIMITS

warnings.simplefilter("ignore")

BINS = 256


def fit_forest(data, key, max_features=None, **parameters):
    kind = RandomForestClassifier if data.schema.labels else RandomForestRegressor
    # It fills its bins evenly, so each of a few values needs as many bins as there are rows.
    if max(len(set(values)) for values in zip(*data.rows)) <= BINS:
        parameters["max_bins"] = max(len(data.rows), BINS)
    forest = kind(random_state=key.seed, max_features=max_features, n_jobs=1, **parameters)
    forest.fit(np.array(data.rows, dtype=float), np.array(data.targets))
    if not hasattr(forest, "_onedal_estimator"):
        raise check.DeclinedError("it leaves this case to scikit-learn")
    return lambda rows: forest.predict(np.array(rows, dtype=float))


def fit_tree(data, **parameters):
    return fit_forest(data, rf.Key(0), n_estimators=1, bootstrap=False, **parameters)


ADAPTER = check.Adapter(
    fit_tree,
    fit_forest,
    supports=check.Supports(
        criteria=["gini", "squared_error"],
        limits=[*USUAL_LIMITS, "max_leaf_nodes"],
        weights=False,
        missing=False,
        categories=False,
        one_class=False,
        further_draws=False,
        voting="soft",
        largest={"values": BINS},
    ),
)
