"""How LightGBM's training parameters map onto purerf's."""

import json
import re
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from attrs import fields, frozen

from purerf.api.imported import with_settings
from purerf.backends.backend import Given
from purerf.backends.facts import (
    Facts,
    first_in_use,
    with_class_weight,
    with_directions,
    with_facts,
    with_recorded,
)
from purerf.backends.lightgbm.text import Text
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import ParameterError

_NumericParameters: TypeAlias = Mapping[str, float]

# The parameters that `Training` has fields for: purerf's name, and the default.
_MAPPED: Mapping[str, tuple[str, float]] = {
    "learning_rate": ("learning_rate", 0.1),
    "num_leaves": ("max_leaf_nodes", 31),
    "max_depth": ("max_depth", -1),
    "min_data_in_leaf": ("min_samples_leaf", 20),
    "min_sum_hessian_in_leaf": ("min_child_weight", 1e-3),
    "lambda_l1": ("reg_alpha", 0.0),
    "lambda_l2": ("reg_lambda", 0.0),
    "min_gain_to_split": ("min_split_gain", 0.0),
    "max_delta_step": ("max_delta_step", 0.0),
    "feature_fraction": ("colsample_bytree", 1.0),
}


@frozen(kw_only=True)
class LightGBMFacts(Facts):
    """The numbers come first, with LightGBM's names and defaults."""

    num_iterations: int = 100
    bagging_fraction: float = 1.0
    pos_bagging_fraction: float = 1.0
    neg_bagging_fraction: float = 1.0
    bagging_freq: int = 0
    bagging_seed: int = 3
    feature_fraction_bynode: float = 1.0
    feature_fraction_seed: int = 2
    max_bin: int = 255
    min_data_in_bin: int = 3
    bin_construct_sample_cnt: int = 200_000
    data_random_seed: int = 1
    max_cat_to_onehot: int = 4
    max_cat_threshold: int = 32
    min_data_per_group: int = 100
    cat_smooth: float = 10.0
    cat_l2: float = 10.0
    poisson_max_delta_step: float = 0.7
    fair_c: float = 1.0

    objective: str = ""
    positive_weight: float | Literal["balanced"] = 1
    base_in_leaves: bool = False
    max_bin_by_feature: tuple[int, ...] = ()
    unusable: tuple[int, ...] = ()
    """The features that it records as impossible to split."""
    ordered: tuple[int, ...] = ()
    """The ordered categories, which it splits as numbers."""
    from_estimator: bool = False
    has_other_rates: bool = False
    """Whether some tree records another learning rate than the parameters do."""
    is_recent: bool = False
    """Whether it lists the parameters of the newest releases. A file has no other sign of one."""
    stops_unrecorded: bool = False


_NUMBERS: Mapping[str, Any] = {
    one.name: one.default for one in fields(LightGBMFacts) if one.type in (int, float)
}
_OTHERS: _NumericParameters = {
    "alpha": 0.9,
    "tweedie_variance_power": 1.5,
    "scale_pos_weight": 1.0,
    "is_unbalance": 0,
    "boost_from_average": 1,
    "early_stopping_round": 0,
}
_DEFAULTS = {name: default for name, (_, default) in _MAPPED.items()} | {**_NUMBERS, **_OTHERS}

# These change training in ways that the audit does not follow, unless they are empty or zero.
_UNSUPPORTED = (
    "path_smooth extra_trees use_quantized_grad linear_tree monotone_penalty cegb_penalty_split"
    " cegb_penalty_feature_lazy cegb_penalty_feature_coupled feature_contri forcedsplits_filename"
    " forcedbins_filename zero_as_missing bagging_by_query"
)
_LOSSES = {
    "regression": "squared_error",
    "custom": "squared_error",
    "regression_l1": "absolute_error",
    **{name: name for name in ("huber", "quantile", "poisson", "gamma", "tweedie")},
    **dict.fromkeys(["binary", "multiclass", "multiclassova", "cross_entropy"], "log_loss"),
    "fair": "custom:fair",
}


def with_training(model: Model, text: Text, live: Any, given: Given) -> Model:
    """Record how the model was trained. `given` may use LightGBM's names or purerf's."""
    ours = {name: value for name, value in given.items() if name not in _DEFAULTS}
    numbers = _numbers(text.parameters, given)
    objective, *options = text.header.get("objective", "custom").split()
    settings = _settings(numbers, objective, has_labels=bool(model.schema.labels))
    model = with_recorded(model, settings, _refusal(text.parameters, numbers, objective, options))
    model = with_directions(model, _listed(text.parameters.get("monotone_constraints", "")))
    model = with_class_weight(model, ours.pop("class_weight", getattr(live, "class_weight", None)))
    infos = text.header["feature_infos"].split()
    numeric: dict[str, Any] = {name: numbers[name] for name in _NUMBERS}
    if objective == "binary":
        is_balanced = numbers["is_unbalance"]
        numeric["positive_weight"] = "balanced" if is_balanced else numbers["scale_pos_weight"]
    facts = LightGBMFacts(
        **numeric,
        objective=objective,
        base_in_leaves=bool(numbers["boost_from_average"]) and objective != "custom",
        max_bin_by_feature=_listed(text.parameters.get("max_bin_by_feature", "")),
        groups=_groups(text.parameters.get("interaction_constraints", "")),
        unusable=tuple(index for index, info in enumerate(infos) if info == "none"),
        ordered=tuple(one.feature for one in model.readings if infos[one.feature][0] == "["),
        has_other_rates=_has_other_rates(text),
        is_recent="bagging_by_query" in text.parameters,
        from_estimator=hasattr(live, "booster_"),
        assumed="" if text.parameters else _assumed(given),
    )
    return with_settings(_with_rounds(with_facts(model, facts), numbers, live, given), ours)


def _has_other_rates(text: Text) -> bool:
    """A tree that holds the base score, or that has no split, records a rate of 1."""
    rate = text.parameters.get("learning_rate")
    rates = {float(tree.get("shrinkage", 1)) for tree in text.trees} - {1}
    return rate is not None and not rates <= {float(rate)}


def _numbers(recorded: Mapping[str, str], given: Given) -> _NumericParameters:
    numbers = {name: type(one)(recorded.get(name, one)) for name, one in _DEFAULTS.items()}
    for name in given.keys() & _DEFAULTS.keys():
        value = -1 if (name, given[name]) == ("max_depth", None) else given[name]
        if not isinstance(value, int | float):
            raise ParameterError(f"{name} must be a number, not {value!r}")
        numbers[name] = type(_DEFAULTS[name])(value)
    return numbers


def _settings(
    numbers: _NumericParameters, objective: str, *, has_labels: bool
) -> dict[str, object]:
    settings = {ours: numbers[name] for name, (ours, _) in _MAPPED.items()}
    loss = _LOSSES.get(objective, f"custom:{objective}")
    if has_labels != (loss == "log_loss"):
        loss = f"custom:{objective}"
    fields = {
        "quantile": {"alpha": numbers["alpha"]},
        "huber": {"huber_delta": numbers["alpha"]},
        "tweedie": {"tweedie_variance_power": numbers["tweedie_variance_power"]},
    }
    return settings | {
        "method": "newton",
        "allows_zero_gain": False,
        "loss": loss,
        **fields.get(loss, {}),
        "max_depth": numbers["max_depth"] if numbers["max_depth"] > 0 else None,
        "max_delta_step": numbers["max_delta_step"] if numbers["max_delta_step"] > 0 else None,
        "min_samples_leaf": max(numbers["min_data_in_leaf"], 1),
        "subsample": numbers["bagging_fraction"] if numbers["bagging_freq"] > 0 else 1,
    }


def _refusal(
    recorded: Mapping[str, str], numbers: _NumericParameters, objective: str, options: list[str]
) -> str:
    method = recorded.get("monotone_constraints_method", "basic")
    is_monotone = recorded.get("monotone_constraints", "").strip("0,")
    has_class_weights = numbers["is_unbalance"] or numbers["scale_pos_weight"] != 1
    return first_in_use(
        {
            f"the objective {objective}": objective not in _LOSSES,
            "reg_sqrt": "sqrt" in options,
            f"boosting={recorded.get('boosting')}": recorded.get("boosting", "gbdt") != "gbdt",
            "data_sample_strategy=goss": recorded.get("data_sample_strategy") == "goss",
            "use_missing=False": recorded.get("use_missing") == "0",
            "tree_learner=voting": recorded.get("tree_learner") == "voting",
            f"monotone_constraints_method={method} (check.monotone tests its result)": is_monotone
            and method != "basic",
            "multiclassova and class weights": objective == "multiclassova" and has_class_weights,
            **{name: recorded.get(name, "").strip("0,") for name in _UNSUPPORTED.split()},
        }
    )


def _with_rounds(model: Model, numbers: _NumericParameters, live: Any, given: Given) -> Model:
    """Only a booster that was trained here says whether a callback stopped it early."""
    if "n_estimators" in given or "num_iterations" in given:
        return with_settings(model, {"n_estimators": numbers["num_iterations"] or None})
    best = getattr(getattr(live, "booster_", live), "best_iteration", -1)
    stopped_early = best > 0 or numbers["early_stopping_round"] > 0
    if stopped_early or numbers["num_iterations"] < model.rounds:  # Or it continued another.
        return model
    model = with_recorded(model, {"n_estimators": numbers["num_iterations"]})
    return with_facts(model, LightGBMFacts(stops_unrecorded=best < 0))


def _listed(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"-?\d+", text)))


def _groups(text: str) -> tuple[tuple[int, ...], ...]:
    return tuple(tuple(map(int, group)) for group in json.loads(f"[{text}]"))


def _assumed(given: Given) -> str:
    if given.keys() >= _MAPPED.keys():
        return ""
    return (
        "this model records no parameters, so LightGBM's defaults were assumed; pass all of "
        + ", ".join(name for name in _MAPPED if name not in given)
    )
