"""How XGBoost's training parameters map onto purerf's."""

import json
from collections.abc import Mapping
from typing import Any

from attrs import evolve

from purerf.backends.model import Imported
from purerf.backends.recipe import Recipe, amended, refusal
from purerf.backends.single import single
from purerf.spec.errors import ParameterError

_DEFAULTS: dict[str, Any] = {
    "tree_method": "auto",
    "learning_rate": 0.3,
    "max_depth": 6,
    "max_leaves": 0,
    "max_bin": 256,
    "reg_lambda": 1,
    "reg_alpha": 0,
    "gamma": 0,
    "min_child_weight": 1,
    "max_delta_step": 0,
    "subsample": 1,
    "colsample_bytree": 1,
    "colsample_bylevel": 1,
    "colsample_bynode": 1,
    "monotone_constraints": "()",
    "interaction_constraints": "",
}
_ALIASES = {
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "alpha": "reg_alpha",
    "min_split_loss": "gamma",
}


def with_training(model: Imported, document: Any, live: Any, given: Mapping[str, Any]) -> Imported:
    """Record how the model was trained. `live` is its estimator or booster, or None for a file.

    A file records no training parameter, so they are `given` or the defaults.
    """
    settings = {_ALIASES.get(name, name): value for name, value in given.items()}
    for name in settings.keys() - _DEFAULTS.keys():
        raise ParameterError(f"XGBoost's {name!r} is not one of {', '.join(_DEFAULTS)}, missing")
    if live is not None:
        return evolve(
            model, recipe=_recipe(document["learner"], _DEFAULTS | _configured(live) | settings)
        )
    recipe = _recipe(document["learner"], _DEFAULTS | settings)
    unset = ", ".join(
        f"{name}={_DEFAULTS[name]}" for name in list(_DEFAULTS)[:9] if name not in settings
    )
    assumed = f"XGBoost's files record no parameters. Those not given were taken as: {unset}."
    return evolve(model, recipe=evolve(recipe, assumed=assumed if unset else ""))


def _configured(live: Any) -> dict[str, Any]:
    booster = live.get_booster() if hasattr(live, "get_booster") else live
    configured = json.loads(booster.save_config())["learner"]["gradient_booster"]
    configured = configured.get("gbtree", configured)
    settings = configured.get("tree_train_param", {}) | configured.get("gbtree_train_param", {})
    return {name: settings[name] for name in _DEFAULTS if name in settings}


def _recipe(learner: Any, settings: dict[str, Any]) -> Recipe:
    objective, booster = learner["objective"], learner["gradient_booster"]
    supported = ("reg:squarederror", "binary:logistic", "multi:softprob", "multi:softmax")
    refused = refusal(
        {
            f"the objective {objective['name']}": objective["name"] not in supported,
            "dart": booster["name"] == "dart",
            "num_parallel_tree": "model" in booster
            and int(booster["model"]["gbtree_model_param"]["num_parallel_tree"]) > 1,
            "scale_pos_weight": float(
                objective.get("reg_loss_param", {}).get("scale_pos_weight", 1)
            )
            != 1,
            "max_delta_step": float(settings["max_delta_step"]),
            "subsample, whose rows are not recorded": float(settings["subsample"]) < 1,
            **{
                name: float(settings[name]) < 1 for name in settings if name.startswith("colsample")
            },
            **{
                name: str(settings[name]).strip("()[], 0")
                for name in settings
                if "constraints" in name
            },
            "tree_method=approx, whose bins change": settings["tree_method"] == "approx",
        }
    )
    exact = settings["tree_method"] == "exact"
    penalties = ["learning_rate", "reg_lambda", "reg_alpha", "gamma", "min_child_weight"]
    return amended(
        Recipe("newton", softmax_curvature=2.0, prunes_upward=exact, refused=refused),
        {
            **{name: single(float(settings[name])) for name in penalties},
            "max_depth": int(settings["max_depth"]) or None,
            "max_leaf_nodes": int(settings["max_leaves"]) or None,
            "max_bin": None if exact else int(settings["max_bin"]),
        },
    )
