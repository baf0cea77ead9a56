"""More losses for regression: three that resist outliers, and three for positive amounts.

The first three have no useful hessian. Their gradients choose the splits, and each leaf is then
renewed: refitted with a step that suits the loss, which is Friedman's line search (2001). Huber's
loss with a fixed delta is the exception, and keeps its Newton steps, as it does in LightGBM.

`quantile_method` applies only to leaves. The initial predictions follow scikit-learn's.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import log, ulp
from typing import Self

from attrs import evolve, frozen

from purerf.spec.boosting.losses import Loss
from purerf.spec.data import Number
from purerf.spec.support.arithmetic import exact_sum, weighted_sum
from purerf.spec.support.quantiles import QuantileMethod, quantile


@frozen
class AbsoluteLoss(Loss):
    """The absolute error. The model starts at the median, and a leaf steps to its own median."""

    quantile_method: QuantileMethod = "averaged_inverted_cdf"

    def value(self, target: float, prediction: float) -> float:
        return abs(target - prediction)

    def gradient(self, target: float, prediction: float) -> float:
        return 1.0 if prediction > target else -1.0

    def initial_prediction(self, targets: Sequence[Number], weights: Sequence[Number]) -> Fraction:
        return quantile(targets, weights, 0.5, "averaged_inverted_cdf")

    @property
    def renews_leaves(self) -> bool:
        return True

    def leaf_step(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        return quantile(errors, weights, 0.5, self.quantile_method)


@frozen
class QuantileLoss(Loss):
    """The pinball loss, which is least when a fraction `alpha` of the targets lie below.

    >>> from purerf.spec.boosting.other_losses import QuantileLoss
    >>> QuantileLoss(0.75).value(10, 6), QuantileLoss(0.75).value(10, 14)
    (3.0, 1.0)
    """

    alpha: float = 0.9
    quantile_method: QuantileMethod = "linear"

    def value(self, target: float, prediction: float) -> float:
        return self.gradient(target, prediction) * (prediction - target)

    def gradient(self, target: float, prediction: float) -> float:
        return 1 - self.alpha if prediction > target else -self.alpha

    def initial_prediction(self, targets: Sequence[Number], weights: Sequence[Number]) -> Fraction:
        return quantile(targets, weights, self.alpha, "linear")

    @property
    def renews_leaves(self) -> bool:
        return True

    def leaf_step(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        return quantile(errors, weights, self.alpha, self.quantile_method)


@frozen
class HuberLoss(Loss):
    """Squared for errors up to `huber_delta`, and linear beyond it. Its leaves are not renewed.

    >>> from purerf.spec.boosting.other_losses import HuberLoss
    >>> [HuberLoss(2.0).gradient(10, prediction) for prediction in (0.0, 9.0, 50.0)]
    [-2.0, -1.0, 2.0]
    """

    huber_delta: float = 1.0

    def value(self, target: float, prediction: float) -> float:
        clipped = self.gradient(target, prediction)
        return clipped * (prediction - target - clipped / 2)

    def gradient(self, target: float, prediction: float) -> float:
        return min(max(prediction - target, -self.huber_delta), self.huber_delta)


@frozen
class AdaptiveHuberLoss(HuberLoss):
    """Friedman's Huber loss. Each round, delta is the `alpha` quantile of the absolute errors."""

    alpha: float = 0.9

    def for_round(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        delta = quantile(list(map(abs, errors)), weights, self.alpha, "inverted_cdf")
        return evolve(self, huber_delta=float(delta))

    def initial_prediction(self, targets: Sequence[Number], weights: Sequence[Number]) -> Fraction:
        return quantile(targets, weights, 0.5, "averaged_inverted_cdf")

    @property
    def renews_leaves(self) -> bool:
        return True

    def leaf_step(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        """The median error, plus the mean of the deviations from it, each clipped to delta."""
        median = self.median(errors, weights)
        deviations = [self.gradient(float(median), error) for error in errors]
        return median + weighted_sum(weights, deviations) / exact_sum(weights)

    def median(self, errors: Sequence[float], weights: Sequence[Number]) -> Fraction:
        """Of two middle errors, it is the lower."""
        return quantile(errors, weights, 0.5, "inverted_cdf")


class PoissonLoss(Loss):
    """The negative log-likelihood of counts, without its constant term."""

    link = "exp"
    domain = "0 or more"

    def accepts(self, target: float) -> bool:
        return target >= 0

    def value(self, target: float, prediction: float) -> float:
        return prediction - target * log(max(prediction, ulp(0.0)))

    def gradient(self, target: float, prediction: float) -> float:
        return prediction - target

    def hessian(self, target: float, prediction: float) -> float:
        return prediction


class GammaLoss(Loss):
    """The negative log-likelihood of amounts whose spread is in proportion to their mean."""

    link = "exp"
    domain = "above 0"

    def accepts(self, target: float) -> bool:
        return target > 0

    def value(self, target: float, prediction: float) -> float:
        return target / prediction + log(prediction)

    def gradient(self, target: float, prediction: float) -> float:
        return 1 - target / prediction

    def hessian(self, target: float, prediction: float) -> float:
        return target / prediction


@frozen
class TweedieLoss(PoissonLoss):
    """Between Poisson, at a power of 1, and gamma, at 2. It suits amounts that are often zero."""

    tweedie_variance_power: float = 1.5

    def value(self, target: float, prediction: float) -> float:
        power = self.tweedie_variance_power
        return self._factor(prediction) * (prediction / (2 - power) - target / (1 - power))

    def gradient(self, target: float, prediction: float) -> float:
        return self._factor(prediction) * (prediction - target)

    def hessian(self, target: float, prediction: float) -> float:
        power = self.tweedie_variance_power
        return self._factor(prediction) * ((2 - power) * prediction + (power - 1) * target)

    def _factor(self, prediction: float) -> float:
        return float(prediction ** (1 - self.tweedie_variance_power))
