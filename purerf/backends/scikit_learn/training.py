"""How scikit-learn's training parameters map onto purerf's."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from purerf.backends.model import Imported
from purerf.backends.recipe import Recipe, amended, refusal

_CRITERIA = {"log_loss": "entropy", "friedman_mse": "squared_error"}


def with_training(model: Imported, kind: str, estimator: Any, given: Mapping[str, Any]) -> Imported:
    """Record how the model was trained. `kind` is the class's name without its task."""
    if kind in ("RandomForest", "ExtraTrees"):
        model = _forest(model, estimator)
    elif kind == "Bagging":
        model = _bagging(model, estimator)
    elif kind == "GradientBoosting":
        model = evolve(model, recipe=_gradient_boosting(estimator))
    elif kind in ("DecisionTree", "ExtraTree"):
        model = evolve(model, recipe=_recipe(estimator))
    else:
        model = evolve(model, recipe=Recipe(refused=kind))
    return evolve(model, recipe=amended(model.recipe, given))


def _recipe(tree: Any, **more: Any) -> Recipe:
    """From one fitted tree, whose parameters its ensemble has already passed on."""
    criterion = _CRITERIA.get(tree.criterion, tree.criterion)
    known = criterion in ("gini", "entropy", "squared_error")
    refused = more.pop("refused", "") or refusal(
        {
            f"criterion={tree.criterion!r}": not known,
            "class_weight (fold it into the data's weights)": tree.class_weight is not None,
            "min_weight_fraction_leaf": tree.min_weight_fraction_leaf,
            "monotonic_cst": tree.monotonic_cst is not None,
            "min_impurity_decrease with friedman_mse": tree.criterion == "friedman_mse"
            and tree.min_impurity_decrease,
            "a leaf limit given as a fraction": isinstance(tree.min_samples_leaf, float)
            or isinstance(tree.min_samples_split, float),
        }
    )
    if refused:
        return Recipe(refused=refused)
    same = ["splitter", "max_depth", "max_leaf_nodes", "min_samples_split", "min_samples_leaf"]
    given = {name: getattr(tree, name) for name in [*same, "min_impurity_decrease", "ccp_alpha"]}
    return amended(
        Recipe(), given | {"criterion": criterion, "max_features": tree.max_features_} | more
    )


def _draws(estimator: Any) -> dict[str, Any]:
    # Since weights went into the draw, an ensemble has had to keep them to repeat it.
    return {"bootstrap": True, "weighted_bags": not hasattr(estimator, "_sample_weight")}


def _bags(estimator: Any) -> tuple[list[int], ...]:
    return tuple(drawn.tolist() for drawn in estimator.estimators_samples_)


def _forest(model: Imported, estimator: Any) -> Imported:
    more = _draws(estimator) if estimator.bootstrap else {}
    in_the_draw = (
        not more.get("weighted_bags", True) and estimator.class_weight != "balanced_subsample"
    )
    if estimator.class_weight is not None and not in_the_draw:
        more["refused"] = "class_weight (fold it into the data's weights)"
    bags = _bags(estimator) if estimator.bootstrap else None
    return evolve(model, recipe=_recipe(estimator.estimators_[0], **more), bags=bags)


def _bagging(model: Imported, estimator: Any) -> Imported:
    subspaces = tuple(drawn.tolist() for drawn in estimator.estimators_features_)
    recipe = _recipe(estimator.estimators_[0], **_draws(estimator))
    return evolve(model, recipe=recipe, bags=_bags(estimator), subspaces=subspaces)


def _gradient_boosting(estimator: Any) -> Recipe:
    refused = refusal(
        {
            f"loss={estimator.loss!r}": estimator.loss not in ("squared_error", "log_loss"),
            "subsample, whose rows are not recorded": estimator.subsample < 1,
            "n_iter_no_change, whose held-out rows are not recorded": estimator.n_iter_no_change,
        }
    )
    tree, rate = estimator.estimators_[0, 0], estimator.learning_rate
    return _recipe(tree, method="residuals", learning_rate=rate, refused=refused)
