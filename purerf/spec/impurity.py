"""Impurity: how mixed a node's targets are, and how much of that a split removes.

Each criterion is a function of one distribution, the share of the node's weight that each
distinct target holds. It is zero when there is one target, and positive otherwise.
(Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.)
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Literal, TypeAlias

from purerf.spec.data import Sample, Target, weight_of
from purerf.spec.logarithms import Exact, LogSum, log2

Criterion: TypeAlias = Literal["gini", "entropy", "squared_error"]
Shares: TypeAlias = Mapping[Target, Fraction]


def shares_of(samples: Sequence[Sample]) -> Shares:
    """The share of the weight that each target holds.

    >>> shares_of([Sample((), "a", Fraction(3)), Sample((), "b", Fraction(1))])
    {'a': Fraction(3, 4), 'b': Fraction(1, 4)}
    """
    weights: dict[Target, Fraction] = defaultdict(Fraction)
    for sample in samples:
        weights[sample.target] += sample.weight
    total = sum(weights.values())
    return {target: weight / total for target, weight in weights.items()}


def mean(shares: Shares) -> Fraction:
    """The weighted mean of numeric targets.

    >>> mean({0: Fraction(3, 4), 10: Fraction(1, 4)})
    Fraction(5, 2)
    """
    return sum((share * Fraction(target) for target, share in shares.items()), Fraction(0))


def gini(shares: Shares) -> Fraction:
    """The chance that two draws with replacement have different labels.

    >>> gini({"a": Fraction(3, 4), "b": Fraction(1, 4)})
    Fraction(3, 8)
    """
    return 1 - sum((share**2 for share in shares.values()), Fraction(0))


def entropy(shares: Shares) -> LogSum:
    """The bits that it takes, on average, to tell a draw's label.

    >>> float(entropy({"a": Fraction(1, 2), "b": Fraction(1, 4), "c": Fraction(1, 4)}))
    1.5
    """
    return sum((share * log2(1 / share) for share in shares.values()), LogSum())


def squared_error(shares: Shares) -> Fraction:
    """The mean squared distance from the mean: the variance.

    >>> squared_error({0: Fraction(1, 2), 10: Fraction(1, 2)})
    Fraction(25, 1)
    """
    center = mean(shares)
    errors = (share * (Fraction(target) - center) ** 2 for target, share in shares.items())
    return sum(errors, Fraction(0))


IMPURITY: Mapping[Criterion, Callable[[Shares], Exact]] = {
    "gini": gini,
    "entropy": entropy,
    "squared_error": squared_error,
}


def gain(criterion: Criterion, left: Sequence[Sample], right: Sequence[Sample]) -> Exact:
    """The parent's impurity, less the weighted mean of its children's. It is never negative.

    >>> a, b = Sample((), "a", Fraction(1)), Sample((), "b", Fraction(1))
    >>> gain("gini", [a], [a, b, b])  # 1/2 - 1/4 * 0 - 3/4 * 4/9
    Fraction(1, 6)
    """
    impurity, parent = IMPURITY[criterion], [*left, *right]
    left_share = weight_of(left) / weight_of(parent)
    return (
        impurity(shares_of(parent))
        - left_share * impurity(shares_of(left))
        - (1 - left_share) * impurity(shares_of(right))
    )
