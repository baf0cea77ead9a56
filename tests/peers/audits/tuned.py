"""Real tables with missing values and categories, and real models that are tuned on them."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn import datasets

import purerf as rf
from purerf import check
from tests.peers.fitted import estimator

TABLES = {0: "diabetes", 2: "breast_cancer", 3: "wine"}
TAKE_CATEGORIES = ("xgboost", "lightgbm", "histogram")


@cache
def real_table(classes, gaps=False, categories=False):
    """Eight columns of a public table. Two more may be cut into 3 and 9 shuffled categories."""
    frame, targets = getattr(datasets, f"load_{TABLES[classes]}")(return_X_y=True, as_frame=True)
    random = np.random.default_rng(classes)
    table = frame.iloc[:, :8].copy()
    for position, count in [(8, 3), (9, 9)] * categories:
        names = random.permutation(list("abcdefghi")[:count])
        ranks = frame.iloc[:, position].rank(method="first")
        table[f"kind{count}"] = names[pd.qcut(ranks, count, labels=False)]
    if gaps:
        table = table.mask(
            (random.random(table.shape) < 0.08) & (np.arange(table.shape[1]) % 3 != 1)
        )
    named = {name: "category" for name in table if name.startswith("kind")}
    return table.astype(named), targets.to_numpy()


def dataset(classes, rows, targets, weights=None, offsets=None):
    build = rf.classification if classes else rf.regression
    return build(rows, targets, weights=weights, offsets=offsets)


def trained(kind, classes, gaps=False, categories=False, weights=None, **parameters):
    """A fitted estimator, and its data."""
    rows, targets = real_table(classes, gaps, categories)
    if categories and kind == "xgboost":
        parameters["enable_categorical"] = True
    elif categories and kind not in TAKE_CATEGORIES:
        parameters["categorical_features"] = [8, 9]
    if weights is not None:
        weights = np.resize(weights, len(rows))
    model = estimator(kind, classes, **parameters).fit(rows, targets, sample_weight=weights)
    return model, dataset(classes, rows, targets, weights)


def audited(*arguments, **parameters):
    return check.audit(*trained(*arguments, **parameters))


def codes(report):
    return {finding.code for finding in report.findings}
