"""How LightGBM's training parameters map onto purerf's."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from purerf.backends.lightgbm.text import Text
from purerf.backends.model import Imported
from purerf.backends.recipe import Recipe, amended, refusal


def with_training(model: Imported, text: Text, live: Any, given: Mapping[str, Any]) -> Imported:
    """Record how the model was trained. `live` is its estimator or booster, or None for a file."""
    recipe = _recipe(
        text.parameters, text.header.get("objective", "custom").split(), len(model.base)
    )
    if getattr(live, "class_weight", None) is not None:
        recipe = evolve(recipe, refused="class_weight (fold it into the data's weights)")
    return evolve(model, recipe=amended(recipe, given))


def _recipe(settings: dict[str, str], objective: list[str], scores: int) -> Recipe:
    def number(name: str) -> float:
        return float(settings[name])

    plain = objective in (["regression"], ["binary", "sigmoid:1"]) or objective[0] == "multiclass"
    fractions = ["bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction"]
    unused = [
        *["max_delta_step", "path_smooth", "extra_trees", "is_unbalance", "use_quantized_grad"],
        *[
            "monotone_constraints",
            "interaction_constraints",
            "feature_contri",
            "max_bin_by_feature",
        ],
        *["forcedsplits_filename", "forcedbins_filename", "zero_as_missing", "cegb_penalty_split"],
    ]
    refused = refusal(
        {
            f"the objective {' '.join(objective)}": not plain,
            f"boosting={settings['boosting']}": settings["boosting"] != "gbdt",
            "goss": settings.get("data_sample_strategy") == "goss",
            "bagging, whose rows are not recorded": number("bagging_freq")
            and min(map(number, fractions)) < 1,
            **{name: number(name) != 1 for name in ["feature_fraction", "feature_fraction_bynode"]},
            **{name: number(name) != 1 for name in ["scale_pos_weight", "use_missing"]},
            **{name: settings.get(name, "").strip("0,") for name in unused},
        }
    )
    return amended(
        Recipe("newton", refused=refused, base_in_leaves=bool(number("boost_from_average"))),
        {
            "learning_rate": number("learning_rate"),
            "max_depth": int(number("max_depth")) if number("max_depth") > 0 else None,
            "max_leaf_nodes": int(number("num_leaves")),
            "min_samples_leaf": int(number("min_data_in_leaf")),
            "min_child_weight": number("min_sum_hessian_in_leaf"),
            "reg_lambda": number("lambda_l2"),
            "reg_alpha": number("lambda_l1"),
            "gamma": number("min_gain_to_split"),
            "softmax_curvature": scores / max(scores - 1, 1),
            "max_bin": int(number("max_bin")),
            "min_data_in_bin": int(number("min_data_in_bin")),
        },
    )
