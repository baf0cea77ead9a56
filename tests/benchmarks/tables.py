"""The tables to time, and the two libraries' forests on them."""

from functools import cache

import numpy as np
import pandas as pd
from attrs import evolve, frozen
from sklearn import datasets, ensemble

import purerf as rf


@frozen
class Table:
    """Each library gets its natural input: lists for purerf, and arrays for scikit-learn."""

    task: str
    rows: list
    targets: list
    array: np.ndarray
    weights: list | None = None

    @property
    def trees(self):
        return 100 if len(self.rows) < 5000 else 20

    def data(self):
        return getattr(rf, self.task)(self.rows, self.targets, weights=self.weights)

    def ours(self, fit=rf.fit_forest, **parameters):
        return fit(self.data(), rf.Key(0), **{"n_estimators": self.trees} | parameters)

    def theirs(self, kind="RandomForest", **parameters):
        """purerf's regression forests search a third of the features, so these do too."""
        regresses = self.task == "regression"
        if regresses and kind in ("RandomForest", "ExtraTrees"):
            parameters = {"max_features": max(1, self.array.shape[1] // 3)} | parameters
        estimator = getattr(ensemble, kind + ("Regressor" if regresses else "Classifier"))
        parameters = {"n_estimators": self.trees, "random_state": 0} | parameters
        return estimator(**parameters).fit(self.array, self.targets)


def of_arrays(task, array, targets):
    return Table(task, array.tolist(), targets.tolist(), array)


@cache
def bundled(name):
    task = "regression" if name == "diabetes" else "classification"
    return of_arrays(task, *getattr(datasets, f"load_{name}")(return_X_y=True))


@cache
def two_classes(size):
    """20 features, of which 10 inform and 2 are redundant. 5% of the labels are drawn at random."""
    arrays = datasets.make_classification(size, 20, n_informative=10, flip_y=0.05, random_state=0)
    return of_arrays("classification", *arrays)


def friedman(size, features=10):
    return of_arrays(
        "regression", *datasets.make_friedman1(size, features, noise=1, random_state=0)
    )


def friedman3():
    return of_arrays("regression", *datasets.make_friedman3(4000, noise=0.1, random_state=0))


def seven_classes():
    arrays = datasets.make_classification(4000, 16, n_informative=8, n_classes=7, random_state=0)
    return of_arrays("classification", *arrays)


def mixed_frame(size=20_000):
    """Eight numeric columns, two of them with missing values, and two of categories."""
    random = np.random.default_rng(0)
    x, few, many = random.normal(size=(size, 8)), *random.integers(0, [[4], [12]], (2, size))
    frame = pd.DataFrame(x).add_prefix("x").round({"x6": 1, "x7": 3})
    frame["few"], frame["many"] = pd.Categorical(few), pd.Categorical(many)
    for name in "x1", "x5":
        frame.loc[random.random(size) < 0.1, name] = np.nan
    signal = 2 * x[:, 0] + np.tanh(x[:, 1]) + x[:, 2] * x[:, 3] + x[:, 4] + 0.3 * few + np.sin(many)
    return frame, signal + random.normal(size=size)


def noisy(size, features=24, classes=2, seed=0):
    """Six features inform, and half of the labels are drawn at random."""
    shape = {"n_informative": 6, "n_classes": classes, "flip_y": 0.5, "random_state": seed}
    return of_arrays("classification", *datasets.make_classification(size, features, **shape))


def generated(seed):
    """Tables of other shapes and other noise than those that the kernels were tuned on."""
    random = np.random.default_rng(seed)
    counts = random.poisson(3, (2000, 30))
    sparse = random.exponential(size=(2000, 50)) * (random.random((2000, 50)) < 0.1)
    return {
        "600 x 24, half noise": noisy(600, seed=seed),
        "200 x 1,000": noisy(200, 1000, seed=seed),
        "2,000 x 8, 12 classes": noisy(2000, 8, 12, seed),
        "2,000 x 30 counts, regression": of_arrays(
            "regression", counts, random.poisson(1 + counts[:, 0] * counts[:, 1])
        ),
        "2,000 x 50, 90% zeros": of_arrays(
            "classification", sparse, random.poisson(sparse[:, :10].sum(axis=1)) > 0
        ),
        "2,000 x 5, regression on noise": of_arrays(
            "regression", random.normal(size=(2000, 5)), random.standard_t(2, 2000)
        ),
    }


def of_dataset(data):
    """scikit-learn's trees have no categories, so it gets their positions as numbers."""
    codes = [dict(map(reversed, enumerate(f.categories))) for f in data.schema.features]
    coded = [[code.get(value, value) for code, value in zip(codes, row)] for row in data.rows]
    return Table(data.task, list(data.rows), list(data.targets), np.array(coded, dtype=float))


def with_weights(table):
    return evolve(table, weights=np.random.default_rng(0).uniform(0.5, 2, len(table.rows)).tolist())


def with_gaps(table):
    gaps = np.random.default_rng(0).random(table.array.shape) < 0.1
    return evolve(table, rows=np.where(gaps, np.nan, table.array).tolist())


def with_categories(table):
    """Every column cut at its deciles, and named in an order that hides theirs."""
    ranks = table.array.argsort(axis=0).argsort(axis=0) * 10 // len(table.rows)
    return evolve(table, rows=np.array(list("dhajbfcige"))[ranks].tolist())
