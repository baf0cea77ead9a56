"""Limits: the parameters that shape one tree, under scikit-learn's names where it has one."""

from typing import Literal, TypeAlias

from attrs import frozen

Placement: TypeAlias = Literal["midpoint", "lower"]


@frozen
class GrowthLimits:
    """How one tree grows. With the defaults it grows until no leaf can be split."""

    max_features: int | None = None
    """How many features a node draws to search. None means all of them."""
    max_depth: int | None = None
    """A node this many questions from the root is a leaf."""
    min_samples_split: int = 2
    """A node with fewer samples is a leaf."""
    min_samples_leaf: int = 1
    """A split must leave this many samples on each side. A row drawn twice counts twice."""
    min_weight_fraction_leaf: float = 0.0
    """A split must leave this fraction of the tree's total weight on each side."""
    min_impurity_decrease: float = 0.0
    """A node is a leaf if its best gain, times its fraction of the total weight, is less."""
    thresholds: Placement = "midpoint"
    """Where a threshold lies between two neighbouring values."""
