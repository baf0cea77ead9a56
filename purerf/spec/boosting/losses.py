"""Losses: what a prediction costs, and how that cost changes with the score behind it.

A boosted model adds up its leaves into a raw score, and a link function turns the score into a
prediction. The gradient and the hessian are the first and second derivatives of the loss with
respect to the raw score, but they are simplest to write in terms of the prediction.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import log, ulp
from typing import ClassVar, Literal, Self

from attrs import frozen

from purerf.spec.data import Number
from purerf.spec.support.arithmetic import exact_sum, weighted_sum


@frozen
class Loss:
    """A new loss is a subclass with a `gradient`, and whatever else differs from these defaults."""

    link: ClassVar[Literal["identity", "exp", "softmax"]] = "identity"
    """"softmax" makes it a loss for classification. Each class then has a target of 1 or 0.
    With two classes, softmax comes down to the logistic function of one score."""
    domain: ClassVar[str] = "any number"
    """The targets that `accepts` allows, in words."""

    def value(self, target: float, prediction: float) -> float:
        """The loss itself. Only early stopping needs it."""
        raise NotImplementedError

    def gradient(self, target: float, prediction: float) -> float:
        raise NotImplementedError

    def hessian(self, target: float, prediction: float) -> float:
        """A loss whose second derivative is zero in places uses 1 instead."""
        return 1.0

    def accepts(self, target: float) -> bool:
        return True

    def initial_prediction(self, targets: Sequence[Number], weights: Sequence[Number]) -> Fraction:
        """What the model predicts before its first tree: by default, the mean."""
        return weighted_sum(weights, targets) / exact_sum(weights)

    @property
    def renews_leaves(self) -> bool:
        """Whether a leaf takes the step that `leaf_step` gives, in place of a Newton step."""
        return False

    def leaf_step(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        """The step for a leaf, from each of its rows' target minus prediction."""
        raise NotImplementedError

    def for_round(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        """The loss for one round, if it adapts to the errors that are left."""
        return self


class SquaredLoss(Loss):
    """Half the squared error. Its gradient is the residual with the sign reversed."""

    def value(self, target: float, prediction: float) -> float:
        return (target - prediction) ** 2 / 2

    def gradient(self, target: float, prediction: float) -> float:
        return prediction - target


class LogLoss(Loss):
    """Minus the logarithm of the probability that the model gives to the true class.

    >>> from purerf.spec.boosting.losses import LogLoss
    >>> LogLoss().gradient(1, 0.25), LogLoss().hessian(1, 0.25)
    (-0.75, 0.1875)
    """

    link = "softmax"

    def value(self, target: float, prediction: float) -> float:
        """One class's term. A probability that has underflowed counts as the least float."""
        return -target * log(max(prediction, ulp(0.0)))

    def gradient(self, target: float, prediction: float) -> float:
        return prediction - target

    def hessian(self, target: float, prediction: float) -> float:
        return prediction * (1 - prediction)
