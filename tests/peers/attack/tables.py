"""Tables of five features, each with one of the difficulties that have hidden a fault before."""

from functools import cached_property

import numpy as np
from attrs import frozen

import purerf as rf

KINDS = (
    *("plain", "tied", "weighted", "missing values and categories"),
    *("rare flag", "outlier", "far from zero", "imbalanced"),
)
CATEGORICAL = 4


@frozen(eq=False, slots=False)
class Table:
    kind: str
    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray | None
    classes: int

    @property
    def has_gaps(self):
        """Then its last column holds the codes of categories, too."""
        return self.kind == "missing values and categories"

    @cached_property
    def data(self):
        build = rf.classification if self.classes else rf.regression
        categorical = [CATEGORICAL] if self.has_gaps else []
        return build(self.rows, self.targets, weights=self.weights, categorical=categorical)


def one_of(random, *options):
    return options[random.integers(len(options))]


def table(random, task=None):
    allowed = [kind for kind in KINDS if task is None or task in _tasks(kind)]
    kind, size = one_of(random, *allowed), int(random.integers(150, 300))
    task = task or one_of(random, *_tasks(kind))
    rows = random.normal(size=(size, 5)) * [1, 10, 0.1, 1, 1]
    rows[:, CATEGORICAL] = random.integers(0, 6, size)
    if kind == "tied":
        rows = np.round(rows / [1, 10, 0.1, 2, 2])
    if kind == "rare flag":
        rows[:, 3] = random.permutation(size) < random.integers(size // 40, size // 8)
    signal = _signal(random, rows, kind)
    if kind == "missing values and categories":
        rows[(random.random(rows.shape) < 0.1) & [True, False, True, False, True]] = np.nan
    weights = None
    if kind == "weighted":
        weights = one_of(random, random.uniform(0.2, 3, size), random.integers(1, 4, size) * 1.0)
    if task == "regression":
        return Table(kind, rows, signal, weights, 0)
    classes = 2 if kind == "imbalanced" else one_of(random, 2, 2, 3)
    levels = (
        [random.uniform(0.9, 0.96)] if kind == "imbalanced" else np.arange(1, classes) / classes
    )
    return Table(kind, rows, np.digitize(signal, np.quantile(signal, levels)), weights, classes)


def _tasks(kind):
    if kind in ("outlier", "far from zero"):
        return ("regression",)
    return ("classification",) if kind == "imbalanced" else ("regression", "classification")


def _signal(random, rows, kind):
    """Its spread is about 1.5, before any outlier or offset."""
    signal = rows[:, 0] + np.sin(rows[:, 1] / 5) + 5 * rows[:, 2] * np.sign(rows[:, 0])
    signal += (rows[:, CATEGORICAL] % 3 == 1) + random.normal(size=len(rows)) / 2
    if kind == "tied":
        return np.round(signal)
    if kind == "rare flag":
        return signal + 15 * rows[:, 3]
    if kind == "outlier":
        signal[random.integers(len(rows))] = 10.0 ** random.integers(2, 9)
    return signal + 10.0 ** random.integers(2, 7) if kind == "far from zero" else signal
