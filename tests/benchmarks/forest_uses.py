"""Time several targets, quantiles and isolation forests."""

from functools import partial

import numpy as np
from quantile_forest import RandomForestQuantileRegressor
from sklearn.ensemble import IsolationForest

import purerf as rf
from tests.benchmarks import tables
from tests.benchmarks.explanations import new_rows
from tests.benchmarks.fitting import SKLEARN
from tests.benchmarks.measure import Comparison

LEVELS = [0.05, 0.5, 0.95]


def two_targets(name, table):
    pairs = np.c_[table.targets, np.std(table.targets) * np.sin(40 * table.array[:, 1])]
    both = tables.of_arrays("regression", table.array, pairs)
    return Comparison(f"Forest of two targets, {name}", "purerf, one target", both.ours, table.ours)


def quantiles(name, table, least):
    """quantile-forest keeps the leaves' rows when it fits. purerf finds them in each call."""
    array, size = new_rows(table.array, 1000), {"n_estimators": 100, "min_samples_leaf": least}
    features = max(1, table.array.shape[1] // 3)
    peer = RandomForestQuantileRegressor(max_samples_leaf=None, max_features=features, **size)
    theirs = partial(
        peer.fit(table.array, table.targets).predict, array, LEVELS, weighted_leaves=True
    )
    ours = partial(rf.predict_quantiles, table.ours(**size), table.data(), array.tolist(), LEVELS)
    work = f"Quantiles of 1,000 rows, 100 trees with leaves of {least} or more, {name}"
    return Comparison(work, "quantile-forest", ours, theirs)


def isolation(name, table):
    def ours():
        return rf.anomaly_scores(rf.fit_isolation_forest(table.rows, rf.Key(0)), table.rows)

    def theirs():
        return IsolationForest().fit(table.array).score_samples(table.array)

    return Comparison(f"Isolation forest, fit and scores, {name}", SKLEARN, ours, theirs)


def comparisons():
    for name, table in [
        ("diabetes", tables.bundled("diabetes")),
        ("friedman1, 5,000 x 10", tables.friedman(5000)),
    ]:
        yield two_targets(name, table)
        yield quantiles(name, table, 1)
        yield quantiles(name, table, 10)
    yield isolation("breast cancer", tables.bundled("breast_cancer"))
    yield isolation("digits", tables.bundled("digits"))
    yield isolation("10,000 x 20", tables.two_classes(10_000))
    yield isolation("100,000 x 20", tables.two_classes(100_000))
