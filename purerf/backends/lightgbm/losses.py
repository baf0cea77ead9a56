"""LightGBM's variants of the losses."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import exp
from typing import Literal

from attrs import evolve, frozen

from purerf.api.objectives import SavedLoss
from purerf.backends.lightgbm.training import LightGBMFacts
from purerf.backends.losses import LibraryLoss, interpolated_quantile
from purerf.backends.replay import Replay
from purerf.backends.replaying import is_weighted, second_order_parts
from purerf.spec.boosting.losses import LogLoss, Loss
from purerf.spec.boosting.other_losses import AbsoluteLoss, PoissonLoss, QuantileLoss
from purerf.spec.data import Number
from purerf.spec.support.arithmetic import float32


@frozen
class FairLoss(Loss):
    """A smooth loss that is squared near zero, and nearly linear far from it."""

    scale: float

    def gradient(self, target: float, prediction: float) -> float:
        return self.scale * (prediction - target) / (abs(prediction - target) + self.scale)

    def hessian(self, target: float, prediction: float) -> float:
        return (self.scale / (abs(prediction - target) + self.scale)) ** 2


def loss_of(replay: Replay, facts: LightGBMFacts) -> LibraryLoss:
    """The loss that a model's objective stands for."""
    loss, (_, combination, _) = replay.model.training.loss, second_order_parts(replay)
    assert loss is not None
    if isinstance(loss, SavedLoss) and combination.link in ("logistic", "softmax"):
        loss = LogLoss()
    elif isinstance(loss, SavedLoss) and facts.objective == "fair":
        loss = FairLoss(facts.fair_c)
    if combination.link == "softmax":
        return LibraryLoss(loss, hessian_factor=len(combination.base) / (len(combination.base) - 1))
    if combination.link == "logistic":
        return _logistic(replay, loss, combination.scale, facts.positive_weight)
    if type(loss) is PoissonLoss:
        return LibraryLoss(loss, hessian_factor=exp(facts.poisson_max_delta_step))
    rule = weighted_quantile if is_weighted(replay.data) else interpolated_quantile("linear")
    if isinstance(loss, AbsoluteLoss):
        return LibraryLoss(loss, gradient_at_tie=0.0, quantile=partial(rule, 0.5))
    if isinstance(loss, QuantileLoss):
        alpha = float32(loss.alpha)
        loss = evolve(loss, alpha=alpha)
        return LibraryLoss(loss, gradient_at_tie=1 - alpha, quantile=partial(rule, alpha))
    return LibraryLoss(loss)


def _logistic(
    replay: Replay, loss: Loss, sigmoid: float, positive_weight: float | Literal["balanced"]
) -> LibraryLoss:
    """`is_unbalance` raises the weight of the rarer class. The base score ignores these weights."""
    weight = 1.0
    if positive_weight == "balanced":
        counts = Counter(replay.data.targets)
        negative, positive = (max(counts[label], 1) for label in replay.data.schema.labels)
        weight, positive_weight = max(1, positive / negative), negative / positive
    return LibraryLoss(loss, sigmoid * weight, sigmoid**2 * weight, positive_weight)


def weighted_quantile(
    level: float, values: Sequence[Number], weights: Sequence[Number]
) -> Fraction:
    """Interpolate up to the value at which the running weight passes the level, if that value
    weighs at least 1. Otherwise take the value before it.

    >>> from purerf.backends.lightgbm.losses import weighted_quantile
    >>> weighted_quantile(0.5, [0, 10, 20], [1, 2, 1])
    Fraction(5, 1)
    """
    pairs = sorted(zip(values, weights), key=lambda pair: pair[0])
    totals = list(accumulate(float32(weight) for _, weight in pairs))
    wanted = totals[-1] * level
    position = min(bisect_right(totals, wanted), len(pairs) - 1)
    if position in (0, len(pairs) - 1):
        return Fraction(pairs[position][0])
    before, value = pairs[position - 1][0], pairs[position][0]
    step = totals[position] - totals[position - 1]
    fraction = (wanted - totals[position - 1]) / step if step >= 1 else 0
    return Fraction(before + fraction * (value - before))
