"""Fit a boosted model."""

from collections.abc import Iterator
from itertools import islice
from typing import TypeVar, Unpack

from attrs import evolve

from purerf.api import parameters
from purerf.api.parameters import GrowthOptions
from purerf.api.workers import Progress
from purerf.fast.search import fast_search
from purerf.spec.adaboost import AdaBoost, stages
from purerf.spec.boost import GradientBoosting, base_scores, rounds
from purerf.spec.data import Dataset, Schema
from purerf.spec.errors import DataError
from purerf.spec.keys import Key
from purerf.spec.search import SearchMethod

Round = TypeVar("Round")


def fit_gradient_boosting(
    data: Dataset,
    key: Key | None = None,
    *,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    subsample: float = 1.0,
    search: SearchMethod = fast_search,
    progress: Progress | None = None,
    **options: Unpack[GrowthOptions],
) -> GradientBoosting:
    """Boost for `n_estimators` rounds, on squared error for numbers and on log loss for labels.

    The options are those of `fit_tree` for a regression tree, and `max_depth` is 3 by default.
    A `subsample` below 1 fits each round on that fraction of the rows, and needs a key.

    >>> fit_gradient_boosting(rf.classification([[0], [1], [2]], "abc"), n_estimators=10)
    <GradientBoosting: classification, rounds=10>
    """
    parameters.check_dataset(data)
    growth = parameters.checked_growth(Schema(data.schema.features), {"max_depth": 3, **options})
    boosting = parameters.checked_boosting(learning_rate, subsample)
    parameters.check_draws(key, growth, data.schema, boosting.subsample)
    model = GradientBoosting(data.schema, base_scores(data), (), growth, boosting, key)
    try:
        by_round = list(_first(n_estimators, rounds(model, data, search), progress))
    except OverflowError:
        raise DataError(
            "boosting went past the largest float; scale the targets down or lower learning_rate"
        ) from None
    return evolve(model, trees=tuple(tree for trees in by_round for tree in trees))


def fit_adaboost(
    data: Dataset,
    key: Key | None = None,
    *,
    n_estimators: int = 50,
    learning_rate: float = 1.0,
    search: SearchMethod = fast_search,
    progress: Progress | None = None,
    **options: Unpack[GrowthOptions],
) -> AdaBoost:
    """Boost by SAMME for at most `n_estimators` rounds. If it stops early, `stopped` says why.

    The options are those of `fit_tree`, and `max_depth` is 1 by default.

    >>> fit_adaboost(rf.classification([[0], [1]], "ab"))
    <AdaBoost: trees=1, stopped: perfect tree>
    """
    parameters.check_labelled(data, "AdaBoost")
    growth = parameters.checked_growth(data.schema, {"max_depth": 1, **options})
    parameters.check_draws(key, growth, data.schema)
    model = AdaBoost(
        data.schema, growth, parameters.checked_boosting(learning_rate).learning_rate, key
    )
    for stage in _first(n_estimators, stages(model, data, search), progress):
        model = stage
    return model


def _first(count: int, every: Iterator[Round], progress: Progress | None) -> Iterator[Round]:
    for item in islice(every, parameters.whole("n_estimators", count, 1)):
        if progress:
            progress(1)
        yield item
