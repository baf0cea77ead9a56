"""Cases of any size for forests and boosting. The check of each says what it shows."""

from attrs import evolve

from purerf.api.datasets import regression
from purerf.backends.adapter import Supports
from purerf.check.case import Case, Parameters
from purerf.check.conformance.bag_checks import bagged, forest_keys, need_regression, unbagged
from purerf.check.conformance.draw_checks import twins, with_copies
from purerf.check.conformance.law import Build
from purerf.check.conformance.violations import need
from purerf.spec.keys import Key

_REGRESSION = "regression", "squared_error"


def _forest(key: Key, trees: int, max_features: int | None = None) -> Parameters:
    return {"key": forest_keys(key, 1)[0], "n_estimators": trees, "max_features": max_features}


def as_forest(build: Build, max_features: int | None) -> Build:
    """A tree's cases for a forest of three, with bags if the backend draws any."""

    def for_forest(supports: Supports, key: Key, size: int) -> Case:
        data, parameters = build(supports, key, size)
        bags = unbagged(supports) if supports.bootstrap == "never" else {}
        return Case(data, parameters | _forest(key, 3, max_features) | bags)

    return for_forest


def as_boosting(build: Build, **parameters: object) -> Build:
    """A tree's tables for boosting: of two classes under log loss, and otherwise of numbers."""
    loss = parameters.get("loss")
    task, criterion = ("classification", "gini") if loss == "log_loss" else _REGRESSION

    def for_boosting(supports: Supports, key: Key, size: int) -> Case:
        need(task in supports.tasks, task)
        need(loss is None or loss in supports.losses, str(loss))
        data = build(evolve(supports, criteria=[criterion]), key, size).data
        return Case(data, {"learning_rate": 0.5} | parameters)

    return for_boosting


def twin_features(supports: Supports, key: Key, size: int) -> Case:
    return twins(supports, forest_keys(key, 1)[0], 48, size)


def two_classes(supports: Supports, key: Key, size: int) -> Case:
    need("classification" in supports.tasks, "classification")
    labelled = evolve(supports, tasks=["classification"])
    data, parameters = with_copies(labelled, [(0,), (1,)], [0, 1])
    return Case(data, parameters | _forest(key, size))


def last_row_alone(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    data = regression([(0,)] * size, [0] * (size - 1) + [1])
    return Case(data, _forest(key, 24) | bagged(supports))


def last_feature_best(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    need("max_depth" in supports.limits, "max_depth")
    rows = [(*[weak] * (size - 1), strong) for weak in (0, 1) for strong in (0, 1)]
    data, parameters = with_copies(supports, rows, [0, 10, 1, 11])
    return Case(data, parameters | _forest(key, 63, size // 2) | {"max_depth": 1})


def two_rows(supports: Supports, key: Key, size: int) -> Case:
    need_regression(supports)
    need("max_depth" in supports.limits, "max_depth")
    parameters = {"n_estimators": size, "learning_rate": 2**-7, "max_depth": 1}
    return Case(regression([(0,), (1,)], [0, 64]), parameters)
