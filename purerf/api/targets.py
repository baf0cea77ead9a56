"""A model of several targets, as a plain model of one of them."""

from collections.abc import Sequence
from typing import cast

from attrs import evolve

from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import AnyModel
from purerf.spec.data import Label, Schema, Target, Value
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import Branch, Leaf, Tree, fold


def for_target(model: AnyModel, position: int) -> AnyModel:
    """The trees that predict one target, with only that target's number in their leaves."""

    def on_leaf(leaf: Leaf) -> Tree:
        return Leaf((leaf.value[position],), leaf.count, leaf.cover)

    schema, combination = model.schema, model.combination
    if model.trees_per_round > 1:
        trees = model.trees[position :: model.trees_per_round]
    else:
        trees = tuple(fold(tree, on_leaf, Branch) for tree in model.trees)
    if isinstance(combination, Sum):
        combination = evolve(combination, base=(combination.base[position],))
    schema = evolve(schema, target=schema.targets[position], targets=())
    return evolve(model, schema=schema, trees=trees, combination=combination, gains=None)


def check_same_targets(model: Schema, other: Schema, what: str = "the data") -> None:
    """Targets are matched by position, so both must have as many, and no name may have moved."""
    if len(model.targets) != len(other.targets):
        raise DataError(f"the model has {_shape(model)}, and {what} has {_shape(other)}")
    if model.targets != other.targets and set(model.targets) == set(other.targets):
        raise DataError(f"the targets must be in the model's order, which is {model.target}")


def _shape(schema: Schema) -> str:
    return f"targets in tuples of {len(schema.targets)}" if schema.targets else "one plain target"


def check_one_target(schema: Schema, what: str) -> None:
    """Refuse several targets."""
    if schema.targets:
        raise ParameterError(f"{what} is for one target, and these are several: {schema.target}")


def as_values(targets: Sequence[Value | Target]) -> Sequence[Value]:
    """Targets that are known not to be tuples. This only informs the type checker."""
    return cast("Sequence[Value]", targets)


def as_labels(targets: Sequence[Target]) -> Sequence[Label]:
    """The targets of classification."""
    return cast("Sequence[Label]", targets)
