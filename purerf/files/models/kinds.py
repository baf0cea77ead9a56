"""The kinds of saved model, and what each must record."""

from collections.abc import Mapping

from attrs import frozen

from purerf.spec.complete_models.model import (
    AdaBoost,
    DecisionTree,
    Forest,
    GradientBoosting,
    IsolationForest,
    Method,
    Model,
)
from purerf.spec.predict import Vote

REQUIRED_SETTINGS = (
    "criterion",
    "max_features",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "thresholds",
    "splitter",
    "ccp_alpha",
)


@frozen
class SavedKind:
    """One value of a saved model's `model` field."""

    model_class: type[Model]
    method: Method
    imported_as: str
    """The `kind` of an imported model of this class."""
    settings: tuple[str, ...] = ()
    """The parameters that it requires, beyond those that every kind does."""
    fields: tuple[str, ...] = ()


_BOOSTING = ("n_estimators", "learning_rate", "subsample")

KINDS: Mapping[str, SavedKind] = {
    "tree": SavedKind(DecisionTree, "cart", "tree"),
    "forest": SavedKind(Forest, "cart", "forest", ("n_estimators", "max_samples", "voting")),
    "isolation_forest": SavedKind(
        IsolationForest, "cart", "isolation", ("n_estimators", "max_samples")
    ),
    "gradient_boosting": SavedKind(
        GradientBoosting, "residuals", "boosting", _BOOSTING, ("base", "link")
    ),
    "newton_boosting": SavedKind(
        GradientBoosting, "newton", "boosting", _BOOSTING, ("base", "link")
    ),
    "adaboost": SavedKind(
        AdaBoost,
        "adaboost",
        "adaboost",
        ("n_estimators", "learning_rate"),
        ("tree_weights", "stopped"),
    ),
}


def kind_of(model: Model) -> str:
    """The name of a model's kind."""
    if isinstance(model, GradientBoosting):
        return "newton_boosting" if model.training.method == "newton" else "gradient_boosting"
    default = "forest" if isinstance(model.combination, Vote) else "gradient_boosting"
    return next((name for name in KINDS if isinstance(model, KINDS[name].model_class)), default)
