"""The core's limits and problem, with the parameters of every extension added."""

from collections.abc import Callable
from fractions import Fraction
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.spec.data import Bag, Number
from purerf.spec.limits import GrowthLimits
from purerf.spec.problem import Problem

Splitter: TypeAlias = Literal["best", "random", "multiway", "optimal"]
Bins: TypeAlias = tuple[tuple[Number, ...], ...]


@frozen
class Limits(GrowthLimits):
    """All the parameters of one tree."""

    splitter: Splitter = "best"
    """"best" is CART. The others are `extra_trees`, `id3` and `optimal`."""
    max_leaf_nodes: int | None = None
    """The most leaves that the tree may have. See `best_first`."""
    monotonic_cst: tuple[int, ...] = ()
    """For each feature, 1, -1 or 0, if any feature is constrained. See `monotone`."""
    ccp_alpha: float | None = None
    """The cost of a leaf: see `prune`. Unlike in scikit-learn, 0 prunes splits of zero gain."""


@frozen(eq=False, repr=False, kw_only=True)
class TrainingProblem(Problem):
    """What one tree of any model is to learn. Only boosting sets the last three fields."""

    limits: Limits
    bins: Bins | None = None
    """The thresholds that each feature is limited to."""
    leaf_value: Callable[[Bag], Fraction] | None = None
    """Recomputes each leaf of the finished tree from the rows in it."""
    overshoots: Callable[[Bag, float], bool] | None = None
    """Whether a leaf's value would be too long a step for the rows in it."""
