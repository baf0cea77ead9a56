"""A training problem is everything that decides one tree. A model solves one for each tree."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Bag, Dataset, Number, Sample, Samples, Value
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.limits import Limits

Bins: TypeAlias = tuple[tuple[Number, ...], ...]


@frozen(eq=False, repr=False)
class TrainingProblem:
    """What one tree is to learn."""

    data: Dataset
    criterion: Criterion
    limits: Limits
    bag: Bag
    """The rows that the tree learns from."""
    features: Sequence[int]
    """The features that it may ask about."""
    targets: Sequence[Value]
    """A target for each row of the data. Boosting puts the gradients of its loss here."""
    key: Key | None = None
    """The source of its random draws, if it makes any."""
    bins: Bins | None = None
    """Only for boosting: the thresholds that each feature is limited to."""
    leaf_value: Callable[[Bag], Fraction] | None = None
    """Only for boosting: recomputes each leaf of the finished tree from the rows in it."""
    overshoots: Callable[[Bag, float], bool] | None = None
    """Only for boosting: whether a leaf's value would be too long a step for the rows in it."""


def samples_of(problem: TrainingProblem) -> Samples:
    """The samples at the root of the tree."""
    rows, weights = problem.data.rows, problem.data.weights
    return [Sample(rows[row], problem.targets[row], Fraction(weights[row])) for row in problem.bag]
