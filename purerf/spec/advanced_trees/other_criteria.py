"""Two more criteria for regression: absolute error resists outliers, and Poisson suits counts."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import cast

from purerf.spec.data import Label, Number, Samples, weight_of
from purerf.spec.impurity import Criterion, mean, probabilities
from purerf.spec.support.logarithms import LogSum, ln


def distribution(samples: Samples) -> Mapping[Number, Fraction]:
    """The `probabilities` of targets that are numbers."""
    return cast("Mapping[Number, Fraction]", probabilities(samples))


def median(samples: Samples) -> Fraction:
    """The least target with half of the weight or more at or below it.

    If exactly half is at or below it, the median is halfway between it and the next target.

    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.advanced_trees.other_criteria import median
    >>> median(toy_samples("abc", [1, 2, 90])), median(toy_samples("abcd", [1, 2, 4, 90]))
    (Fraction(2, 1), Fraction(3, 1))
    """
    fraction_of, so_far = distribution(samples), Fraction(0)
    targets = iter(sorted(fraction_of))
    while so_far < Fraction(1, 2):
        target = next(targets)
        so_far += fraction_of[target]
    other = next(targets) if so_far == Fraction(1, 2) else target
    return (Fraction(target) + Fraction(other)) / 2


class AbsoluteError(Criterion):
    """The mean distance of the targets from their median, which is what a leaf predicts."""

    task = "regression"

    def impurity(self, samples: Samples) -> Fraction:
        center = median(samples)
        errors = (sample.weight * abs(sample.number - center) for sample in samples)
        return sum(errors) / weight_of(samples)

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> tuple[Fraction, ...]:
        return (median(samples),)


class Poisson(Criterion):
    """Half the mean Poisson deviance: the mean of y ln(y / mean). No target y may be negative.

    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.advanced_trees.other_criteria import Poisson
    >>> float(Poisson().impurity(toy_samples("ab", [0, 2])))  # 1/2 * 0 + 1/2 * 2 ln 2
    0.6931471805599453
    """

    task = "regression"

    def impurity(self, samples: Samples) -> LogSum:
        center = mean(samples)
        positive = [(Fraction(y), p) for y, p in distribution(samples).items() if y > 0]
        return sum((p * y * ln(y / center) for y, p in positive), LogSum(natural=True))

    def allows_side(self, samples: Samples) -> bool:
        """A leaf may not predict zero, since any positive count would then be impossible."""
        return mean(samples) > 0
