"""A training problem is everything that decides one tree. Every model is a list of them, solved."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias

from attrs import field, frozen

from purerf.spec.data import Bag, Dataset, Number, Sample, Samples, Value
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.limits import Limits

# For each feature, the only thresholds that it may use, in ascending order.
Bins: TypeAlias = tuple[tuple[Number, ...], ...]


@frozen(eq=False, repr=False)
class TrainingProblem:
    """What one tree is to learn. Only boosting needs the last two fields."""

    data: Dataset
    criterion: Criterion
    limits: Limits
    bag: Bag
    """The rows that the tree learns from."""
    features: Sequence[int]
    """The features that it may ask about."""
    targets: Sequence[Value] = field(repr=False)
    """A target for each row of the data. In boosting it is a residual, or its derivatives."""
    key: Key | None = None
    bins: Bins | None = None
    leaf_value: Callable[[Bag], Fraction] | None = None
    """If given, the finished tree's leaves are recomputed by this, from the rows in each."""


def samples_of(problem: TrainingProblem) -> Samples:
    """The samples at the root of the tree."""
    rows, weights = problem.data.rows, problem.data.weights
    return [Sample(rows[row], problem.targets[row], Fraction(weights[row])) for row in problem.bag]
