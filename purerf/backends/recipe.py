"""Recipes: the parameters that a model was trained with, in one vocabulary for every library."""

from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin, get_type_hints

from attrs import evolve, frozen

from purerf.api import parameters
from purerf.spec.errors import ParameterError


@frozen
class Recipe:
    """What an audit holds a model to. The names are scikit-learn's, and XGBoost's for penalties."""

    method: Literal["cart", "residuals", "newton"] = "cart"
    """Trees on the targets, on residuals with Newton leaves, or on second-order gain."""
    criterion: Literal["gini", "entropy", "squared_error", None] = None
    splitter: Literal["best", "random"] = "best"
    max_features: int | None = None
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    bootstrap: bool = False
    """Whether each tree has a bag of its own."""
    weighted_bags: bool = True
    """Whether a drawn row keeps its weight. If not, the weight went into the chance of a draw."""

    learning_rate: float = 1.0
    reg_lambda: float = 0.0
    reg_alpha: float = 0.0
    gamma: float = 0.0
    """The least gain of a split, not halved."""
    prunes_upward: bool = False
    """Whether `gamma` is applied after growth, so that a good split saves those above it."""
    min_child_weight: float = 0.0
    softmax_curvature: float = 1.0
    """What multiplies p (1 - p) in a hessian, for more than two labels."""
    base_in_leaves: bool = False
    """Whether the first round's leaves hold the best constant too. A lone leaf adds no more."""
    max_bin: int | None = None
    min_data_in_bin: int | None = 1
    """With few distinct values, one that has so many rows ends a bin. None if that is not sure."""

    refused: str = ""
    """Why this training cannot be audited, if it cannot."""
    assumed: str = ""
    """What was taken for granted, because the model does not record it."""


_TYPES = get_type_hints(Recipe)


def amended(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    """A recipe with some parameters replaced, each checked against the type of its field.

    >>> amended(Recipe(), {"max_depth": 3}).max_depth
    3
    """
    return evolve(recipe, **{name: _checked(name, value) for name, value in changes.items()})


def _checked(name: str, value: object) -> Any:
    if name not in _TYPES:
        raise ParameterError(f"there is no parameter {name!r}; there are {', '.join(_TYPES)}")
    kind = _TYPES[name]
    if get_origin(kind) is Literal or kind is bool:
        return parameters.one_of(name, value, get_args(kind) or (True, False))
    if kind is float:
        return parameters.not_negative(name, value)
    if kind is str:
        return str(value)
    if value is None and kind is not int:
        return None
    return parameters.whole(name, value, 1 if name.startswith("max_f") else 0)


def refusal(unsupported: Mapping[str, object]) -> str:
    """Name the first setting that is in use.

    >>> refusal({"subsample": 0.5 < 1, "monotone constraints": False})
    'subsample'
    """
    return next((name for name, in_use in unsupported.items() if in_use), "")
