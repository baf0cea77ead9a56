"""XGBoost's variants of the losses, and its base scores."""

from collections.abc import Sequence
from functools import partial
from math import exp, fsum, hypot, inf, log, sqrt, tanh
from operator import mul
from typing import Self

from attrs import evolve, frozen

from purerf.api.objectives import CUSTOM, SavedLoss, name_of
from purerf.api.parameters import between
from purerf.backends.losses import LibraryLoss, interpolated_quantile, lower_quantile
from purerf.backends.replay import Replay
from purerf.backends.replaying import base_of, is_weighted, second_order_parts, version_of
from purerf.backends.tasks import encoded_targets
from purerf.backends.xgboost.training import XGBoostFacts
from purerf.spec.boosting.losses import LogLoss, Loss, SquaredLoss
from purerf.spec.boosting.other_losses import AbsoluteLoss, PoissonLoss, QuantileLoss
from purerf.spec.boosting.sums import Scores, Sum, linked
from purerf.spec.data import Number
from purerf.spec.support.arithmetic import float32


@frozen
class PseudoHuberLoss(Loss):
    """A smooth form of the Huber loss."""

    delta: float

    def gradient(self, target: float, prediction: float) -> float:
        return (prediction - target) / hypot(1, (prediction - target) / self.delta)

    def hessian(self, target: float, prediction: float) -> float:
        return float(hypot(1, (prediction - target) / self.delta) ** -3)


@frozen
class _Smoothed(Loss):
    """From version 3.4, a loss with a corner is smoothed on the scale of the errors left."""

    scale: float = 0.0

    def for_round(self, errors: Sequence[float], weights: Sequence[Number]) -> Self:
        roots = (sqrt(abs(error)) for error in errors)
        return evolve(self, scale=(fsum(map(mul, weights, roots)) / fsum(weights)) ** 2)


class SmoothedAbsoluteLoss(_Smoothed):
    def gradient(self, target: float, prediction: float) -> float:
        return (prediction - target) * self.hessian(target, prediction)

    def hessian(self, target: float, prediction: float) -> float:
        return self.scale / hypot(self.scale, prediction - target) if self.scale else 1.0


@frozen
class SmoothedQuantileLoss(_Smoothed):
    alpha: float = 0.5

    def gradient(self, target: float, prediction: float) -> float:
        return self.scale / 2 * (tanh(self._distance(target, prediction)) + 1 - 2 * self.alpha)

    def hessian(self, target: float, prediction: float) -> float:
        if not self.scale:
            return 0.0
        distance = self._distance(target, prediction)
        return 12.5 * max(tanh(distance) / distance if distance else 1, 3e-4)

    def _distance(self, target: float, prediction: float) -> float:
        return (prediction - target) / (0.04 * self.scale) if self.scale else 0.0


def loss_of(replay: Replay, facts: XGBoostFacts) -> LibraryLoss:
    """The loss that a model's objective stands for."""
    loss, (source, combination, _) = replay.model.training.loss, second_order_parts(replay)
    assert loss is not None
    if isinstance(loss, SavedLoss) and combination.link in ("logistic", "softmax"):
        loss = LogLoss()
    elif isinstance(loss, SavedLoss) and facts.objective == "reg:pseudohubererror":
        loss = PseudoHuberLoss(facts.huber_slope)
    if combination.link == "softmax":
        return LibraryLoss(loss, hessian_factor=2.0)
    if type(loss) is PoissonLoss:
        return LibraryLoss(loss, hessian_factor=exp(facts.poisson_max_delta_step))
    rule = interpolated_quantile("weibull")
    if is_weighted(replay.data):
        rule = partial(lower_quantile, float32)
    is_smoothed = version_of(source) >= (3, 4)
    if isinstance(loss, AbsoluteLoss) and is_smoothed:
        return LibraryLoss(SmoothedAbsoluteLoss())
    if isinstance(loss, AbsoluteLoss):
        return LibraryLoss(loss, gradient_at_tie=0.0, quantile=partial(rule, 0.5))
    if isinstance(loss, QuantileLoss):
        quantile = partial(rule, loss.alpha)
        if is_smoothed:
            return LibraryLoss(SmoothedQuantileLoss(alpha=loss.alpha), quantile=quantile)
        return LibraryLoss(loss, gradient_at_tie=1 - loss.alpha, quantile=quantile)
    return LibraryLoss(loss, positive_weight=facts.positive_weight)


def bases_of(replay: Replay, facts: XGBoostFacts, loss: LibraryLoss) -> list[Scores]:
    """The base scores that XGBoost may have estimated: a best constant, or a Newton step."""
    _, combination, _ = second_order_parts(replay)
    if facts.base_score is not None:
        return [_constant(combination, facts.base_score)]
    if not facts.estimates_base:
        return []
    estimates = _estimates(replay, loss, base_of(replay, loss))
    is_users = name_of(loss.loss).startswith(CUSTOM) and not facts.from_estimator
    # It stays at 0.5 under a custom objective.
    return [*estimates, _constant(combination, 0.5)] if is_users else estimates


def _constant(combination: Sum, base_score: float) -> Scores:
    """XGBoost's `base_score` is a prediction, which the link takes back to a score."""
    if combination.link in ("logistic", "exp"):
        is_logistic = combination.link == "logistic"
        between("base_score", base_score, 0, 1 if is_logistic else inf)
        base_score = log(base_score / (1 - base_score) if is_logistic else base_score)
    return (base_score,) * len(combination.base)


def _estimates(replay: Replay, loss: LibraryLoss, best: Scores) -> list[Scores]:
    source, combination, _ = second_order_parts(replay)
    if version_of(source) < (3, 1):  # Its rules changed in several releases before this.
        return [best, (_stepped(replay, loss, 0.0),) * len(best)]
    if combination.link == "softmax":  # It adds a little to each class's probability.
        return [tuple(log(exp(score) + 1e-6) for score in best)]
    if isinstance(loss.loss, SmoothedAbsoluteLoss):
        return [(_stepped(replay, loss, best[0]),)]
    is_plain = isinstance(loss.loss, SquaredLoss) or combination.link == "logistic"
    if isinstance(loss.loss, PseudoHuberLoss) or (is_plain and loss.positive_weight != 1):
        return [(_stepped(replay, loss, 0.0),)]
    return [best]


def _stepped(replay: Replay, loss: LibraryLoss, score: float) -> float:
    """One Newton step from a score that all rows have."""
    targets, weights = encoded_targets(replay)[0], replay.data.weights
    prediction = linked(second_order_parts(replay)[1].link, score)
    loss = loss.for_all_rows([target - prediction for target in targets], weights)
    gradient = fsum(w * loss.gradient(y, prediction) for y, w in zip(targets, weights))
    hessian = fsum(w * loss.hessian(y, prediction) for y, w in zip(targets, weights))
    return score - gradient / max(hessian, 1e-6)
