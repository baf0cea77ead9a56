"""Parameters: the choices that shape a tree and a forest, under scikit-learn's names.

Limits on size count samples and ignore their weights.
"""

from typing import Literal, TypeAlias

from attrs import frozen

from purerf.spec.impurity import Criterion
from purerf.spec.splits import Placement

Voting: TypeAlias = Literal["soft", "hard"]
Splitter: TypeAlias = Literal["best", "random", "multiway", "optimal"]


@frozen
class Growth:
    """How one tree grows."""

    criterion: Criterion
    """The impurity that splits reduce."""
    max_features: int
    """How many features a node searches."""
    max_depth: int | None = None
    """A node this many questions from the root is a leaf."""
    min_samples_split: int = 2
    """A node with fewer samples is a leaf."""
    min_samples_leaf: int = 1
    """A split is legal if it leaves this many samples on each side."""
    min_impurity_decrease: float = 0.0
    """A node is a leaf if its best gain, times its share of the tree's weight, is less."""
    thresholds: Placement = "midpoint"
    """Where a threshold sits between two neighbouring values."""
    splitter: Splitter = "best"
    """CART's search, or that of `extra` trees, of `id3`, or of `optimal` trees."""
    ccp_alpha: float | None = None
    """The price of a leaf, if the grown tree is then pruned."""


@frozen
class Bagging:
    """How a forest gives rows to its trees, and how it combines their answers."""

    max_samples: int | None
    """How many draws make a bag. With None there is no bootstrap: each tree gets every row."""
    voting: Voting = "soft"
    """Whether a tree votes with its leaf's class shares, or with its leaf's label."""


@frozen
class Boosting:
    """How far each round of boosting goes, and on how many rows."""

    learning_rate: float
    subsample: float = 1.0
