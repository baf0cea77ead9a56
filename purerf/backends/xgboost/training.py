"""How XGBoost's training parameters map onto purerf's."""

import json
import re
from collections.abc import Mapping
from math import inf
from typing import Any

from attrs import fields_dict, frozen

from purerf.api.imported import with_settings
from purerf.api.parameters import between, not_negative, one_of, whole
from purerf.api.settings import Settings
from purerf.backends.backend import Given
from purerf.backends.facts import (
    Facts,
    first_in_use,
    with_directions,
    with_extras,
    with_facts,
    with_recorded,
)
from purerf.backends.float32 import float32
from purerf.backends.xgboost.attributes import saved_parameters
from purerf.files.models.strict_json import Document
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import ParameterError

DEFAULTS: Mapping[str, str | int | float] = {
    "tree_method": "auto",
    "learning_rate": 0.3,
    "max_depth": 6,
    "max_leaves": 0,
    "max_bin": 256,
    "reg_lambda": 1.0,
    "reg_alpha": 0.0,
    "gamma": 0.0,
    "min_child_weight": 1.0,
    "max_delta_step": 0.0,
    "grow_policy": "depthwise",
    "subsample": 1.0,
    "colsample_bytree": 1.0,
    "colsample_bylevel": 1.0,
    "colsample_bynode": 1.0,
    "seed": 0,
    "max_cat_to_onehot": 4,
    "max_cat_threshold": 64,
    "monotone_constraints": "()",
    "interaction_constraints": "",
    "sampling_method": "uniform",
    "process_type": "default",
    "default_direction": "learn",
    "updater": "",
}
# Training rarely changes the last four.
_COMMON = list(DEFAULTS)[:-4]
_ALIASES = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
    "random_state": "seed",
    "num_boost_round": "n_estimators",
}
# A user may pass a whole dictionary of parameters. The model records these, or they do not matter.
_IGNORED = (
    "num_class booster eval_metric early_stopping_rounds enable_categorical device nthread n_jobs"
    " verbosity silent callbacks feature_types importance_type validate_parameters multi_strategy"
    " predictor gpu_id use_label_encoder disable_default_eval_metric max_cached_hist_node"
    " rate_drop skip_drop one_drop sample_type normalize_type ndcg_exp_gain lambdarank_pair_method"
    " lambdarank_num_pair_per_sample lambdarank_normalization lambdarank_score_normalization"
    " lambdarank_unbiased lambdarank_bias_norm aft_loss_distribution aft_loss_distribution_scale"
)
# A model records these too, but is held to the user's values if they are given.
_OF_THE_OBJECTIVE = "scale_pos_weight huber_slope quantile_alpha tweedie_variance_power base_score"
_OTHERS = "defaults n_estimators loss objective num_parallel_tree feature_weights"
_CHOICES = {
    "tree_method": ("auto", "exact", "approx", "hist"),
    "grow_policy": ("depthwise", "lossguide"),
}
_LOSSES = {
    "reg:squarederror": "squared_error",
    "reg:absoluteerror": "absolute_error",
    "reg:quantileerror": "quantile",
    "reg:pseudohubererror": "custom:pseudo-Huber",
    "count:poisson": "poisson",
    "reg:gamma": "gamma",
    "reg:tweedie": "tweedie",
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "log_loss"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "log_loss"),
}


@frozen(kw_only=True)
class XGBoostFacts(Facts):
    """Those that are XGBoost's parameters have its names and defaults."""

    tree_method: str = ""
    grow_policy: str = "depthwise"
    seed: int = 0
    max_bin: int = 256
    colsample_bylevel: float = 1.0
    colsample_bynode: float = 1.0
    max_cat_to_onehot: int = 4
    max_cat_threshold: int = 64
    num_parallel_tree: int = 1
    objective: str = ""
    positive_weight: float = 1.0
    poisson_max_delta_step: float = 0.7
    huber_slope: float = 1.0
    base_score: float | None = None
    """The one that the user says training was given."""
    estimates_base: bool = False
    has_constraints: bool = False
    from_estimator: bool = False
    earlier_rounds: int = 0
    """How many rounds came from the model that training went on from."""
    may_hide_updater: bool = False


def with_training(model: Model, document: Document, live: Any, given: Given) -> Model:
    """Record how the model was trained. Most files record no parameters, so they are `given`."""
    given, learner = _by_main_names(given), document["learner"]
    # Each objective has a section for its own parameters.
    objective = {"name": learner["objective"]["name"], **_flattened(learner["objective"])}
    for name in _OF_THE_OBJECTIVE.split():
        if given.get(name) is not None:
            objective[name] = str(between(name, _unlisted(given[name]), -inf, inf))
    _refuse_contradictions(given, learner)
    poisson_step = float32(float(objective.get("max_delta_step", 0)))
    recorded = _saved(learner) if live is None else _recorded(live)
    stated = _checked(given)
    parameters: dict[str, Any] = {**DEFAULTS, "max_delta_step": poisson_step, **recorded, **stated}
    if given.get("max_delta_step", 0) is None:  # Its default depends on the objective.
        parameters["max_delta_step"] = poisson_step
    if parameters["tree_method"] == "auto":  # Before version 2, it meant exact on most tables.
        parameters["tree_method"] = "hist" if document["version"][0] >= 2 else "exact"

    settings = _settings(parameters) | _loss(objective, has_labels=bool(model.schema.labels))
    model = with_recorded(model, settings, _refusal(parameters, learner, live, given))
    directions = _directions(parameters["monotone_constraints"], model)
    model = with_directions(model, directions)
    is_known = recorded or given.get("defaults") or stated.keys() >= set(_COMMON)
    facts = XGBoostFacts(
        **{name: parameters[name] for name in parameters.keys() & fields_dict(XGBoostFacts)},
        objective=objective["name"],
        has_constraints=bool(directions),
        positive_weight=float(objective.get("scale_pos_weight", 1)),
        poisson_max_delta_step=poisson_step,
        huber_slope=float(objective.get("huber_slope", 1)),
        num_parallel_tree=_parallel_trees(learner),
        estimates_base=learner["learner_model_param"].get("boost_from_average") == "1",
        base_score=float(objective["base_score"]) if "base_score" in objective else None,
        prunes_upward=parameters["tree_method"] == "exact",
        groups=_groups(parameters["interaction_constraints"], model),
        from_estimator=bool(recorded) and not callable(getattr(live, "objective", len)),
        may_hide_updater=recorded.get("tree_method") == "auto"
        and not hasattr(live, "get_booster")
        and not stated.keys() & {"tree_method", "max_bin"},
        assumed="" if is_known else _assumed(stated),
    )
    model = with_facts(model, facts)
    ours: Given = {name: given[name] for name in ("n_estimators", "loss") if name in given}
    return with_extras(with_settings(_with_rounds(model, live, recorded), ours), live=bool(live))


def _by_main_names(given: Given) -> dict[str, Any]:
    """An estimator that was given `eta` also lists `learning_rate`, as None."""
    unset_first = sorted(given, key=lambda name: given[name] is not None)
    return {_ALIASES.get(name, name): given[name] for name in unset_first}


def _unlisted(value: object) -> object:
    """XGBoost may give a number as a list, with an item for each target."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _refuse_contradictions(given: Given, learner: Any) -> None:
    own = {"objective": learner["objective"]["name"], "num_parallel_tree": _parallel_trees(learner)}
    for name in own:
        value = "reg:squarederror" if given.get(name) == "reg:linear" else given.get(name)
        if value not in (None, own[name]) and not callable(value):  # No file records a function.
            raise ParameterError(f"the model's {name} is {own[name]!r}, and not {value!r}")


def _flattened(section: Any) -> dict[str, Any]:
    """The values of nested sections, whose names and nesting differ between releases."""
    flat: dict[str, Any] = {}
    for name, value in section.items() if isinstance(section, dict) else enumerate(section):
        flat |= _flattened(value) if isinstance(value, dict | list) else {str(name): value}
    return flat


def _saved(learner: Any) -> dict[str, Any]:
    """The parameters in the file of an estimator from before 2.0."""
    saved = _by_main_names(saved_parameters(learner))
    try:
        return _checked({name: saved[name] for name in DEFAULTS if saved.get(name) is not None})
    except ParameterError:  # For example, tree_method="gpu_hist". This must not stop predictions.
        return {}


def _recorded(live: Any) -> dict[str, Any]:
    """A booster that was loaded from a file reports the defaults, and has run no metric."""
    booster = live.get_booster() if hasattr(live, "get_booster") else live
    learner = json.loads(booster.save_config())["learner"]
    flat = _flattened([learner["generic_param"], learner["gradient_booster"]])
    flat["updater"] = (getattr(live, "kwargs", None) or {}).get("updater", "")
    recorded = {name: _parsed(name, flat[name]) for name in DEFAULTS if name in flat}
    changed = {name for name in recorded if recorded[name] != _parsed(name, DEFAULTS[name])}
    was_trained_here = learner["metrics"] or changed - {"max_delta_step", "tree_method"}
    return recorded if was_trained_here else {}


def _parsed(name: str, value: Any) -> Any:
    kind = type(DEFAULTS[name])
    return float32(float(value)) if kind is float else kind(value)


def _checked(given: Given) -> dict[str, Any]:
    """The parameters that the user supplies. None stands for the default, as in an estimator."""
    checked: dict[str, object] = {}
    for name, value in given.items():
        if name not in DEFAULTS:
            if name not in f"{_OTHERS} {_OF_THE_OBJECTIVE} {_IGNORED}".split():
                raise ParameterError(f"XGBoost's {name!r} is not one of {', '.join(DEFAULTS)}")
        elif value is None:
            checked[name] = DEFAULTS[name]
        elif name in _CHOICES:
            checked[name] = one_of(name, value, _CHOICES[name])
        elif type(DEFAULTS[name]) is str:
            checked[name] = value
        elif name == "seed":
            checked[name] = whole(name, value, -(2**63))
        else:
            is_count = type(DEFAULTS[name]) is int
            number = whole(name, value, 0) if is_count else not_negative(name, value)
            checked[name] = _parsed(name, number)
    return checked


def _settings(parameters: Given) -> dict[str, object]:
    same = "learning_rate reg_lambda reg_alpha min_child_weight subsample colsample_bytree"
    ignores_max_leaves = parameters["tree_method"] == "exact"
    return {
        "method": "newton",
        "allows_zero_gain": False,
        **{name: float32(parameters[name]) for name in same.split()},
        "min_split_gain": parameters["gamma"],
        "max_delta_step": parameters["max_delta_step"] or None,
        "max_depth": parameters["max_depth"] or None,
        "max_leaf_nodes": None if ignores_max_leaves else parameters["max_leaves"] or None,
    }


def _loss(objective: Document, *, has_labels: bool) -> dict[str, object]:
    loss = _LOSSES.get(objective["name"], "")
    if not loss or has_labels != (loss == "log_loss"):
        return {"loss": f"custom:{objective['name']}"}
    if loss == "quantile":  # Only an audit needs the level, and it is of one target.
        first, *_ = objective["quantile_alpha"].strip("[]()").split(",")
        return {"loss": loss, "alpha": float32(float(first))}
    if loss == "tweedie":
        return {"loss": loss, "tweedie_variance_power": float(objective["tweedie_variance_power"])}
    return {"loss": loss}


def _refusal(parameters: Settings, learner: Any, live: Any, given: Given) -> str:
    objective, booster = learner["objective"]["name"], learner["gradient_booster"]
    weights = booster.get("weight_drop") or booster.get("model", {}).get("weight_drop", ())
    feature_weights = given.get("feature_weights", getattr(live, "feature_weights", None))
    fixed = "sampling_method", "process_type", "default_direction", "updater"
    return first_in_use(
        {
            f"the objective {objective}": objective not in _LOSSES,
            "dart": set(weights) - {1},
            "tree_method=approx and num_parallel_tree": parameters["tree_method"] == "approx"
            and _parallel_trees(learner) > 1,
            "feature_weights": feature_weights is not None,
            **{f"{name}={parameters[name]}": parameters[name] != DEFAULTS[name] for name in fixed},
        }
    )


def _parallel_trees(learner: Any) -> int:
    booster = learner["gradient_booster"]
    sizes = booster.get("gbtree", booster)["model"]["gbtree_model_param"]
    return int(sizes.get("num_parallel_tree", 1))


def _directions(constraints: Any, model: Model) -> list[int]:
    if isinstance(constraints, Mapping):
        return [constraints.get(name, 0) for name in model.schema.names]
    return list(map(int, re.findall(r"-?\d+", str(constraints))))


def _groups(constraints: Any, model: Model) -> tuple[tuple[int, ...], ...]:
    """A feature that is in no group may still be used, on its own."""
    listed = constraints
    if isinstance(constraints, str):  # Unlike JSON, XGBoost allows a comma to end a list.
        listed = json.loads(re.sub(r",\s*]", "]", constraints) or "[]")
    position = {name: index for index, name in enumerate(model.schema.names)}
    groups = [tuple(int(position.get(one, one)) for one in group) for group in listed]
    alone = set(position.values()).difference(*groups) if groups else ()
    return (*groups, *((feature,) for feature in sorted(alone)))


def _with_rounds(model: Model, live: Any, recorded: Settings) -> Model:
    """Only an estimator knows how many rounds it was asked for."""
    if not recorded or not hasattr(live, "get_num_boosting_rounds"):
        return model
    may_stop = live.callbacks or live.get_booster().attr("best_iteration") is not None
    asked = live.get_num_boosting_rounds()
    if (earlier := live.get_booster().num_boosted_rounds() - asked) > 0:
        return with_facts(model, XGBoostFacts(earlier_rounds=earlier))
    return model if may_stop else with_recorded(model, {"n_estimators": asked})


def _assumed(stated: Settings) -> str:
    return (
        "a saved XGBoost model records no parameters, so the defaults were assumed for "
        + ", ".join(name for name in _COMMON if name not in stated)
        + "; pass those that training changed, and defaults=True if it changed no others"
    )
