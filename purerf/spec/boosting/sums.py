"""Sums: start from base scores, add a leaf from each tree, and apply a link function.

This is how boosted models predict. Their sum is a raw score, which can be any number, and the link
function turns it into a prediction: the logistic function gives a probability, for example.

There is one raw score for regression or for two classes. With k > 2 classes there are k scores, and
each round has k trees, one for each. Each addition is rounded, in the order of the trees.

Only the links use `exp`, so only their last digits may differ between platforms.
"""

from collections.abc import Sequence
from functools import reduce
from math import exp, expm1, fsum, inf, log1p
from operator import add
from typing import Literal, TypeAlias

from attrs import frozen

from purerf.spec.predict import Output
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.ties import LabelRule, with_ties_broken

Scores: TypeAlias = tuple[float, ...]
Link: TypeAlias = Literal[
    "identity", "logistic", "softmax", "exp", "expm1", "softplus", "signed square"
]


@frozen
class Sum:
    """How leaves add up. The fields after `link` are for the arithmetic of other libraries.

    >>> from purerf.spec.boosting.sums import Sum
    >>> combination = Sum(base=(1.0,), link="logistic")
    >>> scores = combination.added(combination.base, [0.5, -1.5])
    >>> scores, combination.output(scores, classes=2)
    ((0.0,), (0.5, 0.5))
    """

    base: Scores
    link: Link = "identity"
    scale: float = 1.0
    """What multiplies a score before the link."""
    divisor: int = 1
    """What divides the scores first, in a model that averages its trees."""
    float32: bool = False
    """Whether each addition, and the output, is rounded to float32."""
    labels_by: LabelRule = "probabilities"

    def added(self, scores: Scores, values: Sequence[float]) -> Scores:
        """The scores after adding the leaf values of one or more whole rounds."""
        plus, count = _add_in_float32 if self.float32 else add, len(scores)
        return tuple([reduce(plus, values[turn::count], scores[turn]) for turn in range(count)])

    def output(self, scores: Scores, classes: int) -> Output:
        """The predicted number if there are no classes, or else the probability of each class."""
        means = tuple([score / self.divisor for score in scores])
        if self.link == "softmax":
            output = softmax([self.scale * mean for mean in means])
        elif len(means) == classes or not classes:  # Regression, or each class scored by itself.
            output = tuple([linked(self.link, self.scale * mean) for mean in means])
        elif self.link == "logistic":  # Two classes, with one score for the second.
            output = softmax((0.0, self.scale * means[0]))
        else:  # The same under another link, which only other libraries use.
            second = linked(self.link, self.scale * means[0])
            output = 1 - second, second
        if self.float32:
            output = tuple(map(float32, output))
        return with_ties_broken(output, means, self.labels_by)


def softmax(scores: Sequence[float]) -> Output:
    """Probabilities in proportion to exp(score). Subtracting the highest prevents overflow.

    >>> from purerf.spec.boosting.sums import softmax
    >>> softmax([1000.0, 1000.0])
    (0.5, 0.5)
    """
    highest = max(scores)
    powers = [exp(score - highest) for score in scores]
    total = fsum(powers)
    return tuple([power / total for power in powers])


def linked(link: Link, score: float) -> float:
    """The prediction for one raw score."""
    if link == "logistic":
        return softmax((0.0, score))[1]
    if link == "exp":
        return exp(score) if score < 709.78 else inf  # Past this, `exp` overflows.
    if link == "expm1":
        return expm1(score) if score < 709.78 else inf
    if link == "softplus":
        return max(score, 0) + log1p(exp(-abs(score)))
    # "signed square" undoes the square root that LightGBM can take of its targets.
    return score * abs(score) if link == "signed square" else score


def _add_in_float32(total: float, value: float) -> float:
    return float32(total + value)  # A double has enough digits for this to round only once.
