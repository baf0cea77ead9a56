"""The specification's losses, with the details in which libraries differ."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate
from typing import Self, TypeAlias

from attrs import evolve, frozen

from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Number
from purerf.spec.support.quantiles import QuantileMethod, quantile

# A library's quantile of some values, given their weights.
Quantile: TypeAlias = Callable[[Sequence[Number], Sequence[Number]], Fraction]


@frozen
class LibraryLoss(Loss):
    """A loss as one library computes it."""

    loss: Loss
    gradient_factor: float = 1.0
    hessian_factor: float = 1.0
    positive_weight: float = 1.0
    """A further weight for the rows whose target is 1."""
    gradient_at_tie: float | None = None
    """The gradient where the prediction equals the target, if the loss has a corner there."""
    quantile: Quantile | None = None
    """The library's rule for the first prediction and the leaves of a quantile loss."""
    skips_renewal: bool = False

    def gradient(self, target: float, prediction: float) -> float:
        if prediction == target and self.gradient_at_tie is not None:
            return self.gradient_at_tie
        weight = self.positive_weight if target == 1 else 1
        return self.loss.gradient(target, prediction) * self.gradient_factor * weight

    def hessian(self, target: float, prediction: float) -> float:
        weight = self.positive_weight if target == 1 else 1
        return self.loss.hessian(target, prediction) * self.hessian_factor * weight

    def initial_prediction(self, targets: Sequence[Number], weights: Sequence[Number]) -> Fraction:
        return (self.quantile or self.loss.initial_prediction)(targets, weights)

    @property
    def renews_leaves(self) -> bool:
        return self.loss.renews_leaves and not self.skips_renewal

    def leaf_step(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        return (self.quantile or self.loss.leaf_step)(errors, weights)

    def for_all_rows(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        """Libraries adapt a loss to the errors of all rows, and not only to those of the bag."""
        return evolve(self, loss=self.loss.for_round(errors, weights))


def lower_quantile(
    rounded: Callable[[float], float],
    level: float,
    values: Sequence[Number],
    weights: Sequence[Number],
) -> Fraction:
    """The first value at which the running weight reaches a fraction of the total.

    The sums are rounded as the library rounds them, since that decides a tie.

    >>> from purerf.backends.losses import lower_quantile
    >>> lower_quantile(float, 0.1, range(1, 31), [1] * 30)  # 0.1 * 30 is rounded to 3.
    Fraction(3, 1)
    """
    pairs = sorted(zip(values, weights), key=lambda pair: pair[0])
    pairs = [(value, rounded(weight)) for value, weight in pairs if weight] or pairs
    totals = list(accumulate((weight for _, weight in pairs), lambda a, b: rounded(a + b)))
    position = bisect_left(totals, rounded(level * totals[-1]))
    return Fraction(pairs[min(position, len(pairs) - 1)][0])


def interpolated_quantile(
    method: QuantileMethod,
) -> Callable[[float, Sequence[Number], Sequence[Number]], Fraction]:
    """One of the specification's methods, taking its level first as a library's rules do."""
    return partial(_quantile, method)


def _quantile(
    method: QuantileMethod, level: float, values: Sequence[Number], weights: Sequence[Number]
) -> Fraction:
    return quantile(values, weights, level, method)
