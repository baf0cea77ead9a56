"""All training settings are validated here, whether they come from keywords or a saved model.

Settings are a flat mapping from names to values. `amended` checks them and puts each in its place
in a `Training`, and `settings_of` turns that record back into settings.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from math import ceil, isqrt
from numbers import Integral
from typing import Any, TypeAlias, TypeVar, cast, get_args

from attrs import asdict, evolve, fields_dict

from purerf.api.datasets import position_of
from purerf.api.hints import hint_for
from purerf.api.objectives import checked_criterion, checked_loss, loss_settings, name_of
from purerf.api.parameters import between, count_or_fraction, not_negative, one_of, positive, whole
from purerf.spec.advanced_trees.parameters import Limits, Splitter
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.complete_models.model import Method, Training
from purerf.spec.data import Schema, Task
from purerf.spec.impurity import Criterion
from purerf.spec.limits import Placement
from purerf.spec.predict import Voting
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.support.quantiles import QuantileMethod

Settings: TypeAlias = Mapping[str, object]
Check: TypeAlias = Callable[[str, Any], object]
AnyRecord = TypeVar("AnyRecord", Limits, Training, SecondOrder)

# These methods grow regression trees on the gradients of a loss, whatever the model's task.
WITH_A_LOSS = ("residuals", "newton")


def optional(check: Check) -> Check:
    """The same check, for a setting that may also be None."""
    return lambda name, value: None if value is None else check(name, value)


def _at_most_half(name: str, value: object) -> float:
    if (fraction := not_negative(name, value)) > 0.5:
        raise ParameterError(f"{name} must be at most 0.5, not {value!r}")
    return fraction


is_boolean: Check = partial(one_of, options=(True, False))

LOSS_CHECKS: Mapping[str, Check] = {
    "alpha": partial(between, low=0, high=1),
    "huber_delta": partial(between, low=0, high=float("inf")),
    "tweedie_variance_power": partial(between, low=1, high=2),
    "quantile_method": partial(one_of, options=get_args(QuantileMethod)),
}
PENALTY_CHECKS: Mapping[str, Check] = {
    "reg_lambda": not_negative,
    "reg_alpha": not_negative,
    "min_child_weight": not_negative,
    "min_split_gain": not_negative,
    "max_delta_step": optional(partial(between, low=0, high=float("inf"))),
    "allows_zero_gain": is_boolean,
}
CHECKS: Mapping[str, Check] = {
    "max_depth": optional(partial(whole, least=0)),
    "min_samples_split": partial(whole, least=2),
    "min_samples_leaf": partial(whole, least=1),
    "min_weight_fraction_leaf": _at_most_half,
    "min_impurity_decrease": not_negative,
    "thresholds": partial(one_of, options=get_args(Placement)),
    "splitter": partial(one_of, options=get_args(Splitter)),
    "max_leaf_nodes": optional(partial(whole, least=1)),
    "ccp_alpha": optional(not_negative),
    "method": partial(one_of, options=get_args(Method)),
    "max_samples": optional(partial(whole, least=1)),
    "learning_rate": partial(positive, most=1e6),
    "subsample": partial(positive, most=1),
    "colsample_bytree": partial(positive, most=1),
    "max_bins": optional(partial(whole, least=2)),
    "clip_overshoot": is_boolean,
    "n_estimators": optional(partial(whole, least=1)),
    "voting": optional(partial(one_of, options=get_args(Voting))),
    **LOSS_CHECKS,
    **PENALTY_CHECKS,
}
# The checks of these depend on the schema, or on other settings.
NAMES = (*CHECKS, "max_features", "monotonic_cst", "class_weight", "criterion", "loss")


def amended(training: Training, schema: Schema, settings: Settings) -> Training:
    """A record of training with some settings replaced, each of them checked.

    >>> import purerf as rf
    >>> from purerf.api.settings import amended
    >>> tree = rf.fit_tree(rf.regression([[0]], [0]))
    >>> amended(tree.training, tree.schema, {"max_depth": 3}).limits.max_depth
    3
    """
    check_names(settings, NAMES)
    given = {
        name: CHECKS[name](name, value) if name in CHECKS else value
        for name, value in settings.items()
    }
    if given.get("max_features") is not None:
        fraction = cast("float", given.get("colsample_bytree", training.colsample_bytree))
        available = max(1, int(fraction * len(schema.features)))
        task = "regression" if given.get("method", training.method) in WITH_A_LOSS else schema.task
        given["max_features"] = feature_count(given["max_features"], available, task)
    if "monotonic_cst" in given:
        given["monotonic_cst"] = _directions(given["monotonic_cst"], schema)
    if "class_weight" in given:
        given["class_weight"] = _class_weights(given["class_weight"], schema)
    limits = _replaced(training.limits, _only(given, fields_dict(Limits)))
    plain = _only(given, fields_dict(Training).keys() - {"criterion", "loss"})
    return _with_objectives(_replaced(training, {"limits": limits, **plain}), schema, given)


def check_names(settings: Settings, known: Collection[str]) -> None:
    """Refuse a setting whose name is not known, and say what was probably meant."""
    if unknown := [name for name in settings if name not in known]:
        raise ParameterError(f"there is no parameter {unknown[0]!r}{hint_for(unknown[0], known)}")


def _only(settings: Settings, names: Iterable[str]) -> dict[str, object]:
    return {name: settings[name] for name in names if name in settings}


def _replaced(record: AnyRecord, checked: Settings) -> AnyRecord:
    """Each setting's check has given it the type of its field, which a type checker cannot see."""
    return evolve(record, **checked)  # type: ignore[arg-type]


def _with_objectives(training: Training, schema: Schema, given: Settings) -> Training:
    """The criterion and the loss must suit the method, so a new method may replace them."""
    method, penalties = training.method, _only(given, PENALTY_CHECKS)
    if method != "newton" and (used := [name for name, value in penalties.items() if value]):
        raise ParameterError(f"{used[0]} is a parameter of second-order boosting only")
    criterion = _criterion(training, "regression" if method in WITH_A_LOSS else schema.task, given)
    if isinstance(criterion, SecondOrder):
        criterion = _replaced(criterion, penalties)
    loss, loss_fields = None, _only(given, LOSS_CHECKS)
    if method in WITH_A_LOSS:
        loss = checked_loss(given.get("loss", training.loss), schema.task, method, loss_fields)
    elif given.get("loss") is not None or loss_fields:
        raise ParameterError("only gradient boosting and second-order boosting have a loss")
    return evolve(training, criterion=criterion, loss=loss)


def _criterion(training: Training, task: Task, given: Settings) -> Criterion:
    old = training.criterion
    if training.method == "newton":
        return old if isinstance(old, SecondOrder) else SecondOrder()
    still_suits = not isinstance(old, SecondOrder) and getattr(old, "task", task) == task
    return checked_criterion(given.get("criterion", old if still_suits else None), task)


def feature_count(max_features: object, available: int, task: Task) -> int:
    """How many features a node searches. "auto" is Breiman's advice for the task.

    >>> from purerf.api.settings import feature_count
    >>> [feature_count(given, 30, "regression") for given in ("auto", "sqrt", "log2", 0.5, 7)]
    [10, 5, 4, 15, 7]
    """
    if not isinstance(max_features, str):
        return count_or_fraction("max_features", max_features, available, "features")
    auto = isqrt(available) if task == "classification" else available // 3
    counts = {"auto": auto, "sqrt": isqrt(available), "log2": available.bit_length() - 1}
    counts["all"] = available
    return max(1, counts[one_of("max_features, if it is not a number,", max_features, counts)])


def with_counts(settings: Settings, rows: int) -> dict[str, object]:
    """Turn size limits that are given as fractions of the rows into counts, rounding up."""
    counted = dict(settings)
    for name, least in [("min_samples_split", 2), ("min_samples_leaf", 1)]:
        value = settings.get(name, least)
        if not isinstance(value, Integral | str | None):
            counted[name] = max(least, ceil(positive(f"{name}, as a fraction,", value, 1) * rows))
    return counted


def _directions(given: object, schema: Schema) -> tuple[int, ...]:
    """A direction for each feature, from a list or a dictionary. It is () if all are 0."""
    count = len(schema.features)
    if isinstance(given, Mapping):
        try:
            by_position = {position_of(name, schema.names): given[name] for name in given}
        except DataError as error:
            raise ParameterError(f"monotonic_cst: {error}") from None
        given = [by_position.get(position, 0) for position in range(count)]
    if given is None:
        return ()
    listed = list(given) if isinstance(given, Iterable) else [given]
    if listed and len(listed) != count:
        raise ParameterError(
            f"monotonic_cst must have one direction for each feature: {count}, not {len(listed)}"
        )
    directions = tuple(one_of("each of monotonic_cst", one, (1, 0, -1)) for one in listed)
    for feature, direction in zip(schema.features, directions):
        if direction and feature.kind == "categorical":
            raise ParameterError(f"{feature.name!r} is categorical, so it cannot be monotone")
    if any(directions) and len(schema.labels) > 2:
        raise ParameterError(
            f"monotonic_cst is for regression or two classes; this data has {len(schema.labels)}"
        )
    return directions if any(directions) else ()


def _class_weights(given: object, schema: Schema) -> tuple[float, ...] | None:
    """A weight for each label, from a dictionary or from a list in the order of the labels."""
    if given is None:
        return None
    if not schema.labels:
        raise ParameterError("class_weight is for classification, and this is regression")
    if isinstance(given, Mapping):
        for label in given:
            one_of("a label in class_weight", label, schema.labels)
        given = [given.get(label, 1) for label in schema.labels]
    if not isinstance(given, list | tuple) or len(given) != len(schema.labels):
        raise ParameterError(
            f"class_weight must be 'balanced' or a dictionary of labels and weights, not {given!r}"
        )
    return tuple(not_negative("each class_weight", weight) for weight in given)


def settings_of(training: Training) -> dict[str, object]:
    """Every setting of a record of training, as `amended` takes them."""
    criterion, loss = training.criterion, training.loss
    settings = {"criterion": name_of(criterion), **asdict(training.limits)}
    settings |= {name: getattr(training, name) for name in fields_dict(Training) if name in CHECKS}
    settings["class_weight"] = training.class_weight
    if loss is not None:
        settings |= {"loss": name_of(loss), **loss_settings(loss)}
    if isinstance(criterion, SecondOrder):
        settings |= {name: getattr(criterion, name) for name in PENALTY_CHECKS}
    return settings
