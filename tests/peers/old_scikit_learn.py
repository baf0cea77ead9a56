"""Run by name, with scikit-learn 1.7.2: its faults with missing values, and no false alarm."""

from math import nan

import numpy as np
import pytest
import sklearn
from sklearn import datasets, ensemble, tree

import purerf as rf
from purerf import check


@pytest.mark.parametrize(
    ("rows", "targets"),
    [
        ([[2, nan], [0, 0], [nan, 2]], [0, 0, 1]),
        ([[1, 1], [nan, nan], [1, 2]], [2, 2, 1]),
        ([[1], [1], [nan], [nan]], [0, 0, 1, 1]),
    ],
)
def test_its_faults_are_found(rows, targets):
    assert sklearn.__version__ == "1.7.2"
    model = tree.DecisionTreeRegressor(random_state=0).fit(rows, targets)
    assert model.predict(rows).tolist() != targets
    assert check.audit(model, rf.regression(rows, targets)).counts["wrong"]


@pytest.mark.parametrize(
    "kind",
    [ensemble.RandomForestRegressor, ensemble.BaggingRegressor, ensemble.GradientBoostingRegressor],
)
def test_no_false_alarm_without_missing_values(kind):
    rows, targets = datasets.load_diabetes(return_X_y=True)
    weights = np.arange(len(rows)) % 7 / 4
    model = kind(n_estimators=5, random_state=0).fit(rows, targets, weights)
    report = check.audit(model, rf.regression(rows, targets, weights=weights))
    assert (report.ok, report.notes) == (True, ()), report
    assert check.compare(model, lambda rows: model.predict(np.array(rows))).ok
