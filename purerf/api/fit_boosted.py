"""Fit a boosted model, or cut one at its best round."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar, Unpack

from attrs import evolve

from purerf.api.objectives import checked_loss
from purerf.api.options import (
    LossOptions,
    SharedOptions,
    TreeOptions,
    check_targets,
    checked_training,
)
from purerf.api.parameters import check_dataset, check_labelled, whole
from purerf.api.predict import check_model, rows_of, staged_outputs
from purerf.api.settings import amended
from purerf.api.workers import Progress, reporter
from purerf.fast import fast_boost, fast_search
from purerf.spec.advanced_trees.solution import trees_and_gains
from purerf.spec.boosting.adaboost import stages
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.rounds import boost
from purerf.spec.boosting.stopping import best_round, held_out_losses
from purerf.spec.complete_models.model import (
    AdaBoost,
    AnyModel,
    GradientBoosting,
    Training,
    first_rounds,
)
from purerf.spec.complete_models.search import Search
from purerf.spec.complete_models.training import booster_for, tree_problem, with_class_weights
from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from purerf.spec.predict import Vote
from purerf.spec.support.errors import DataError, InputError, ParameterError

Round = TypeVar("Round")


class GradientOptions(TreeOptions, LossOptions):
    """The keywords of `fit_gradient_boosting`."""


class NewtonOptions(SharedOptions, LossOptions):
    """The keywords of `fit_newton_boosting` that it shares with other models."""


def fit_gradient_boosting(
    data: Dataset,
    key: Key | None = None,
    *,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    subsample: float = 1.0,
    clip_overshoot: bool = True,
    search: Search = fast_search,
    progress: Progress | None = None,
    **options: Unpack[GradientOptions],
) -> GradientBoosting:
    """Friedman's gradient boosting, for `n_estimators` rounds.

    `loss` is squared error for regression and log loss for classification, by default. The other
    options are those of `fit_tree` for a regression tree, and `max_depth` is 3 by default.
    A `subsample` below 1 fits each round on that fraction of the rows, and needs a key.
    With `clip_overshoot=False`, a leaf takes its Newton step even if that goes much too far.

    >>> import purerf as rf
    >>> rf.fit_gradient_boosting(rf.classification([[0], [1], [2]], "abc"), n_estimators=10)
    <GradientBoosting: classification, rounds=10>
    """
    training = checked_training(
        data,
        key,
        {"max_depth": 3, **options},
        GradientOptions.__optional_keys__,
        method="residuals",
        learning_rate=learning_rate,
        subsample=subsample,
        clip_overshoot=clip_overshoot,
    )
    return _boosted(training, data, n_estimators, search, progress)


def fit_newton_boosting(
    data: Dataset,
    key: Key | None = None,
    *,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    reg_lambda: float = 1.0,
    reg_alpha: float = 0.0,
    min_split_gain: float = 0.0,
    min_child_weight: float = 1.0,
    max_delta_step: float | None = None,
    max_bins: int | None = None,
    subsample: float = 1.0,
    colsample_bytree: float = 1.0,
    clip_overshoot: bool = True,
    search: Search = fast_search,
    progress: Progress | None = None,
    **options: Unpack[NewtonOptions],
) -> GradientBoosting:
    """Second-order boosting, the algorithm of XGBoost, LightGBM and HistGradientBoosting.

    The options include `loss`, `max_depth` (6 by default), `max_leaf_nodes`, `min_samples_leaf`,
    `max_features`, `class_weight` and `monotonic_cst`. `max_bins=None` tries every threshold.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_newton_boosting(data, n_estimators=1, learning_rate=1.0)
    >>> rf.predict(model, [[0], [1]])  # From the mean of 4, each leaf steps by 4 / (1 + 1).
    [2.0, 6.0]
    """
    training = checked_training(
        data,
        key,
        {"max_depth": 6, **options},
        NewtonOptions.__optional_keys__,
        method="newton",
        learning_rate=learning_rate,
        reg_lambda=reg_lambda,
        reg_alpha=reg_alpha,
        min_split_gain=min_split_gain,
        min_child_weight=min_child_weight,
        max_delta_step=max_delta_step,
        max_bins=max_bins,
        subsample=subsample,
        colsample_bytree=colsample_bytree,
        clip_overshoot=clip_overshoot,
    )
    if reg_lambda or reg_alpha or max_delta_step or training.limits.monotonic_cst:
        training = amended(training, data.schema, {"allows_zero_gain": False})
    return _boosted(training, data, n_estimators, search, progress)


def _boosted(
    training: Training, data: Dataset, count: int, search: Search, progress: Progress | None
) -> GradientBoosting:
    data = with_class_weights(training, data)
    try:
        booster = booster_for(training, data)
        rounds = fast_boost(booster) if search is fast_search else boost(booster, search(data))
        trees, gains = trees_and_gains(list(chain.from_iterable(_first(count, rounds, progress))))
    except InputError:
        raise
    except (ArithmeticError, ValueError) as error:  # Exact arithmetic refuses infinities and NaN.
        raise DataError(
            "boosting reached a gradient or a score that is not a finite float;"
            " scale the targets down or lower learning_rate"
        ) from error
    return GradientBoosting(data.schema, trees, booster.combination, training, gains=gains)


def fit_adaboost(
    data: Dataset,
    key: Key | None = None,
    *,
    n_estimators: int = 50,
    learning_rate: float = 1.0,
    search: Search = fast_search,
    progress: Progress | None = None,
    **options: Unpack[TreeOptions],
) -> AdaBoost:
    """AdaBoost (SAMME), for at most `n_estimators` rounds. If it stops early, `stopped` says why.

    The options are those of `fit_tree`, and `max_depth` is 1 by default.

    >>> import purerf as rf
    >>> rf.fit_adaboost(rf.classification([[0], [1]], "ab"))
    <AdaBoost: trees=1, stopped: perfect tree>
    """
    check_labelled(data, "AdaBoost")
    training = checked_training(
        data, key, {"max_depth": 1, **options}, method="adaboost", learning_rate=learning_rate
    )
    data = with_class_weights(training, data)
    every = stages(tree_problem(training, data), training.learning_rate, search(data))
    (last,) = deque(_first(n_estimators, every, progress), maxlen=1)
    (trees, gains), vote = trees_and_gains(last.solutions), Vote("hard", last.tree_weights)
    return AdaBoost(data.schema, trees, vote, training, gains=gains, stopped=last.stopped)


def _first(count: int, every: Iterator[Round], progress: Progress | None) -> Iterator[Round]:
    report = reporter(progress)
    for item in islice(every, whole("n_estimators", count, 1)):
        report(1)
        yield item


def stop_early(
    model: AnyModel,
    held_out: Dataset,
    *,
    patience: int | None = None,
    loss: str | Loss | None = None,
) -> AnyModel:
    """A boosted model, cut after the round at which its loss on held-out data is least.

    With `patience`, later rounds are ignored once that many in a row have brought no improvement.
    `loss` replaces the model's own loss.

    >>> import purerf as rf
    >>> model = rf.fit_gradient_boosting(rf.regression([[0], [1]], [0, 8]), learning_rate=0.5)
    >>> rf.stop_early(model, rf.regression([[0], [1]], [1, 7]))  # Round 2 predicts 1 and 7.
    <GradientBoosting: regression, rounds=2>
    """
    check_model(model)
    check_dataset(held_out)
    if not isinstance(model, GradientBoosting):
        raise ParameterError(f"early stopping is for boosting on a loss, not for {model!r}")
    schema, training = model.schema, model.training
    if held_out.task != schema.task:
        raise DataError(f"the model is for {schema.task}, and the data is for {held_out.task}")
    for label in sorted(set(held_out.schema.labels) - set(schema.labels)):
        raise DataError(f"the held-out data has the label {label!r}, which the model never saw")
    chosen = checked_loss(loss or training.loss, schema.task, training.method, {})
    check_targets(evolve(training, loss=chosen), held_out)
    if patience is not None:
        patience = whole("patience", patience, 1)
    by_round = staged_outputs(model, rows_of(model, held_out), held_out.offsets)
    data = with_class_weights(training, evolve(held_out, schema=schema))
    losses = _until_it_diverges(held_out_losses(chosen, data, by_round))
    try:
        return first_rounds(model, best_round(losses, patience))
    except NotImplementedError:
        raise ParameterError("early stopping needs a loss that defines `value`") from None
    except (OverflowError, ZeroDivisionError):
        raise DataError("the held-out loss is too large for a float; scale the targets") from None


def _until_it_diverges(losses: Iterator[float]) -> Iterator[float]:
    """A round whose loss is too large for a float ends the search, unless it is the first."""
    yield next(losses)
    with suppress(OverflowError, ZeroDivisionError, DataError):
        yield from losses
