"""The smallest models, for the faults of converters and explainers. Each has one feature."""

import numpy as np
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

LIGHTGBM = {"n_estimators": 1, "learning_rate": 1, "min_child_samples": 1, "min_data_in_bin": 1}
CODES = {"min_data_per_group": 1, "cat_smooth": 0}
FOREST = {"boosting_type": "rf", "subsample": 0.9, "subsample_freq": 1, "n_estimators": 4}


def rows(x, dtype=float):
    return np.array(x, dtype).reshape(-1, 1)


def tree(x, y):
    return DecisionTreeRegressor().fit(rows(x), y)


def histogram(x, y, **parameters):
    model = HistGradientBoostingRegressor(max_iter=1, learning_rate=1, **parameters)
    return model.fit(rows(x * 20), y * 20)


def lightgbm(x, y, classes=False, coded=False, **parameters):
    kind = LGBMClassifier if classes else LGBMRegressor
    model = kind(**LIGHTGBM | (CODES if coded else {}) | parameters, verbose=-1)
    return model.fit(rows(x * 30), y * 30, categorical_feature=[0] if coded else "auto")
