"""Impurity: how mixed a node's targets are, and how much of that a split removes.

A criterion defines an impurity, and what a leaf predicts. An impurity is `Exact`: a fraction, or
for entropy a sum of logarithms that compares without rounding. Read either as a plain number.
(Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.)
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

from attrs import frozen

from purerf.spec.data import Label, Samples, Target, Task, weight_of
from purerf.spec.splits import Split
from purerf.spec.support.logarithms import Exact, LogSum, log2


def probabilities(samples: Samples) -> Mapping[Target, Fraction]:
    """For each distinct target, the fraction of the samples' weight that has it."""
    weights: dict[Target, Fraction] = defaultdict(Fraction)
    for sample in samples:
        weights[sample.target] += sample.weight
    total = weight_of(samples)
    return {target: weight / total for target, weight in weights.items()}


def mean(samples: Samples) -> Fraction:
    """The weighted mean of numeric targets."""
    return sum(sample.weight * sample.number for sample in samples) / weight_of(samples)


@frozen
class Criterion:
    """What a tree minimises. A new criterion is a subclass with a `task` and an `impurity`."""

    task: ClassVar[Task]

    def impurity(self, samples: Samples) -> Exact:
        """How mixed the samples' targets are."""
        raise NotImplementedError

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> tuple[Fraction, ...]:
        """What a leaf predicts: the probability of each label, or for regression the mean."""
        if self.task == "regression":
            return (mean(samples),)
        present = probabilities(samples)
        return tuple(present.get(label, Fraction(0)) for label in labels)

    def allows(self, split: Split) -> bool:
        """Whether a split is legal."""
        return self.allows_side(split.left) and self.allows_side(split.right)

    def allows_side(self, samples: Samples) -> bool:
        """Whether a split may leave these samples on one side."""
        return True

    def accepts_gain(self, gain: Exact, weight: Fraction) -> bool:
        """Whether a node of this weight may be split for this gain."""
        return True

    def below(self, split: Split) -> tuple["Criterion", "Criterion"]:
        """The criteria for the two sides of a split."""
        return self, self


class Gini(Criterion):
    """Gini impurity: the chance that two draws by weight, with replacement, differ in class."""

    task = "classification"

    def impurity(self, samples: Samples) -> Fraction:
        return Fraction(1) - sum(p**2 for p in probabilities(samples).values())


class Entropy(Criterion):
    """Entropy: the average number of bits needed to tell the class of a sample drawn by weight."""

    task = "classification"

    def impurity(self, samples: Samples) -> LogSum:
        return sum((p * log2(1 / p) for p in probabilities(samples).values()), LogSum())


class SquaredError(Criterion):
    """The mean squared distance of the targets from their mean: their variance."""

    task = "regression"

    def impurity(self, samples: Samples) -> Fraction:
        center = mean(samples)
        errors = (sample.weight * (sample.number - center) ** 2 for sample in samples)
        return sum(errors) / weight_of(samples)


def gain(criterion: Criterion, left: Samples, right: Samples) -> Exact:
    """The parent's impurity, minus the weighted mean of its two children's impurities.

    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.impurity import Gini, gain
    >>> left, right = toy_samples([1], "a"), toy_samples([2, 3, 4], "abb")
    >>> gain(Gini(), left, right)  # 1/2 - 1/4 * 0 - 3/4 * 4/9
    Fraction(1, 6)
    """
    parent = [*left, *right]
    left_fraction = weight_of(left) / weight_of(parent)
    return (
        criterion.impurity(parent)
        - left_fraction * criterion.impurity(left)
        - (1 - left_fraction) * criterion.impurity(right)
    )
