"""The package's strategies, and fitted models of every kind."""

from hypothesis import strategies as st

import purerf as rf
from purerf.check.strategies import *  # noqa: F403
from purerf.check.strategies import (
    CATEGORIES,
    NUMBERS,
    boosting_cases,
    cases,
    datasets,
    forest_cases,
)


def fitted(fit, strategy):
    return strategy.map(lambda case: fit(case[0], **case[1]))


def trees_and_forests():
    return fitted(rf.fit_tree, cases()) | fitted(rf.fit_forest, forest_cases())


def models():
    labelled = ["classification"]
    return st.one_of(
        trees_and_forests(),
        fitted(rf.fit_gradient_boosting, boosting_cases()),
        fitted(rf.fit_newton_boosting, boosting_cases()),
        fitted(rf.fit_adaboost, boosting_cases(labelled)),
        datasets(labelled, CATEGORIES).filter(all_categorical).map(rf.fit_id3),
        datasets(labelled, NUMBERS).map(rf.fit_optimal_tree),
    )


def all_categorical(data):
    return all(feature.kind == "categorical" for feature in data.schema.features)
