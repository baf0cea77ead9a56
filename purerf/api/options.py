"""From the keywords of a fitting function to a checked record of training."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from math import isinf
from typing import Literal, TypeAlias, TypedDict

from purerf.api.objectives import name_of
from purerf.api.parameters import check_dataset, check_key, one_of
from purerf.api.settings import Settings, amended, check_names, with_counts
from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.other_losses import PoissonLoss
from purerf.spec.complete_models.model import Training
from purerf.spec.complete_models.training import with_class_weights
from purerf.spec.data import Dataset, Number, Target, as_numbers, usable_rows
from purerf.spec.impurity import Criterion, Gini, SquaredError
from purerf.spec.keys import Key
from purerf.spec.limits import Placement
from purerf.spec.support.arithmetic import exact_sum, finite_float
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.support.quantiles import QuantileMethod

MaxFeatures: TypeAlias = int | float | Literal["auto", "sqrt", "log2", "all"] | None
ClassWeights: TypeAlias = Mapping[str, float] | Mapping[int, float] | Mapping[bool, float]


class SharedOptions(TypedDict, total=False):
    """The keywords that every greedy model takes. `Limits` says what most of them mean."""

    max_features: MaxFeatures
    max_depth: int | None
    max_leaf_nodes: int | None
    min_samples_split: int | float
    min_samples_leaf: int | float
    min_weight_fraction_leaf: float
    thresholds: Placement
    monotonic_cst: Sequence[int] | Mapping[str, int] | Mapping[int, int] | None
    class_weight: Literal["balanced"] | ClassWeights | None


class TreeOptions(SharedOptions, total=False):
    """The keywords of a CART tree, alone or in an ensemble."""

    criterion: str | Criterion | None
    min_impurity_decrease: float
    splitter: Literal["best", "random"]
    ccp_alpha: float | None


class LossOptions(TypedDict, total=False):
    """The keywords that choose a loss."""

    loss: str | Loss | None
    alpha: float
    huber_delta: float
    tweedie_variance_power: float
    quantile_method: QuantileMethod


def checked_training(
    data: Dataset,
    key: Key | None,
    options: Settings,
    known: Collection[str] = TreeOptions.__optional_keys__,
    **fixed: object,
) -> Training:
    """Check a fitting function's arguments. `fixed` holds the settings that it names itself."""
    check_dataset(data)
    check_names(options, known)
    one_of("splitter", options.get("splitter", "best"), ("best", "random"))
    settings = with_counts({**options, **fixed}, len(usable_rows(data)))
    if settings.get("max_features") is None:
        settings["max_features"] = 1.0
    if isinstance(weighting := settings.get("class_weight"), str) and weighting == "balanced":
        settings["class_weight"] = balanced_weights(data)
    training = amended(Training(Gini(), key=key), data.schema, settings)
    if training.limits.splitter == "random" and training.limits.thresholds != "midpoint":
        raise ParameterError("splitter='random' draws its thresholds, so it takes no thresholds=")
    _check_draws(training, data)
    check_targets(training, data)
    if data.offsets is not None and training.loss is None:
        raise ParameterError("this data has offsets, which only boosting on a loss can use")
    if training.class_weight is not None:
        _check_weights(with_class_weights(training, data).weights)
    return training


def balanced_weights(data: Dataset) -> list[float]:
    """The class weights that give every class the same total weight, and keep the overall total.

    >>> import purerf as rf
    >>> from purerf.api.options import balanced_weights
    >>> balanced_weights(rf.classification([[0]] * 5, "abbbb"))
    [2.5, 0.625]
    """
    weights_of: dict[Target, list[Number]] = defaultdict(list)
    for target, weight in zip(data.targets, data.weights):
        weights_of[target].append(weight)
    totals = [exact_sum(weights_of[label]) for label in data.schema.labels]
    # Part of a data set may lack a class. That class then needs no weight.
    present, whole = sum(total > 0 for total in totals), exact_sum(data.weights)
    return [finite_float(whole / (present * total)) if total else 1.0 for total in totals]


def _check_weights(weights: Sequence[Number]) -> None:
    if not any(weights):
        raise ParameterError("class_weight leaves no row with a weight above 0")
    if any(map(isinf, weights)):
        raise ParameterError("class_weight times a row's weight is too large for a float")


def _check_draws(training: Training, data: Dataset) -> None:
    if training.key is not None:
        return check_key(training.key)
    draws = {
        "subsample": training.subsample < 1,
        "colsample_bytree": training.colsample_bytree < 1,
        "max_features": training.limits.max_features != len(data.schema.features),
        "splitter='random'": training.limits.splitter == "random",
    }
    for name, is_random in draws.items():
        if is_random:
            raise ParameterError(f"{name} draws at random, so it needs key=Key(seed)")
    return None


def check_targets(training: Training, data: Dataset) -> None:
    """Refuse the first target that is outside the domain of the loss or of the criterion."""
    if data.schema.targets:
        _check_suits_several_targets(training)
    loss, what = training.loss, "loss"
    if isinstance(training.criterion, Poisson):
        if loss is not None:
            raise ParameterError("residuals can be negative, so boost with loss='poisson' instead")
        loss, what = PoissonLoss(), "criterion"
    if loss is None or data.schema.labels:
        return
    targets = as_numbers(data.targets)
    for row in usable_rows(data):
        if not loss.accepts(targets[row]):
            raise DataError(
                f"row {row}: the target is {targets[row]!r}, but with {what}={name_of(loss)!r}"
                f" every target must be {loss.domain}"
            )


def _check_suits_several_targets(training: Training) -> None:
    unsuited = {
        "boosting": training.method != "cart",
        f"criterion={name_of(training.criterion)!r}": type(training.criterion) is not SquaredError,
        "monotonic_cst": training.limits.monotonic_cst,
    }
    for name in filter(unsuited.get, unsuited):
        raise ParameterError(
            f"{name} takes one number as each row's target, and not a tuple; fit a model for each"
            " target, or a tree or a forest with squared error for them all"
        )
