"""Second-order boosting: XGBoost's gain and leaves (Chen and Guestrin, "XGBoost", 2016).

Each sample's target is the gradient g and the hessian h of its loss at its present score. Adding
a step s to the score changes that loss by about g s + h s^2 / 2. Let G and H be the weighted sums
of g and h in a leaf. With an L1 and an L2 penalty on its step, the leaf changes the loss by

    G s + (H + reg_lambda) s^2 / 2 + reg_alpha |s|

A leaf takes the step that makes this least. Without `reg_alpha` that is -G / (H + reg_lambda).
Twice the change, for each unit of weight, serves as the leaf's impurity. It is negative, but only
differences matter. So growth is CART's, and a split's total gain, which is its gain times its
node's weight, is the gain that XGBoost and LightGBM report:

    G_left^2 / (H_left + reg_lambda) + G_right^2 / (H_right + reg_lambda) - G^2 / (H + reg_lambda)
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Self, cast

from attrs import evolve, frozen

from purerf.spec.advanced_trees.monotone import UNBOUNDED, BoundedCriterion, Bounds
from purerf.spec.data import Label, Samples, weight_of
from purerf.spec.problem import Problem
from purerf.spec.support.logarithms import Exact

# A leaf whose mean hessian is below this takes no step, which keeps every score finite.
TINY = Fraction(1, 10**150)


@frozen
class SecondOrder(BoundedCriterion):
    """The criterion for samples whose targets are pairs of a gradient and a hessian.

    >>> from purerf.spec.boosting.second_order import SecondOrder
    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.impurity import gain
    >>> criterion = SecondOrder(reg_lambda=1.0)
    >>> left, right = toy_samples([1], [(4.0, 1.0)]), toy_samples([2], [(-4.0, 1.0)])
    >>> criterion.leaf_value(left)  # -4 / (1 + 1)
    (Fraction(-2, 1),)
    >>> 2 * gain(criterion, left, right)  # 16 / 2 + 16 / 2 - 0 / 3
    Fraction(16, 1)
    """

    task = "regression"

    reg_lambda: float = 0.0
    reg_alpha: float = 0.0
    min_child_weight: float = 0.0
    """A split must leave at least this sum of hessians on each side."""
    min_split_gain: float = 0.0
    """A node is a leaf if its best total gain is less than this."""
    max_delta_step: float | None = None
    """The largest size of a step."""
    allows_zero_gain: bool = True
    """False if there is a penalty or a constraint, since those can flatten every gain to zero."""
    learning_rate: float = 1.0
    """A leaf's value is its step times this. Each round fills it in."""
    bounds: Bounds = UNBOUNDED
    """The monotone bounds on a leaf's value. Each node fills them in."""

    def step(self, gradient: Fraction, hessian: Fraction) -> Fraction:
        """The best step for a leaf with these sums, within its limits."""
        l1, rate = Fraction(self.reg_alpha), Fraction(self.learning_rate)
        shrunk_gradient = gradient - min(max(gradient, -l1), l1)  # This is soft thresholding.
        step = -shrunk_gradient / (hessian + Fraction(self.reg_lambda))
        if self.max_delta_step is not None:
            step = min(max(step, -Fraction(self.max_delta_step)), Fraction(self.max_delta_step))
        return self.bounds.clip(rate * step) / rate

    def objective(self, gradient: Fraction, hessian: Fraction) -> Fraction:
        """Twice the change in the penalised loss when a leaf with these sums takes its step."""
        step, l1, l2 = self.step(gradient, hessian), self.reg_alpha, self.reg_lambda
        return 2 * (gradient * step + Fraction(l1) * abs(step)) + (hessian + Fraction(l2)) * step**2

    def impurity(self, samples: Samples) -> Fraction:
        return self.objective(*sums_of(samples)) / weight_of(samples)

    def leaf_value(self, samples: Samples, labels: Sequence[Label] = ()) -> tuple[Fraction, ...]:
        step = Fraction(0) if self.is_flat(samples) else self.step(*sums_of(samples))
        return (Fraction(self.learning_rate) * step,)

    def allows_side(self, samples: Samples) -> bool:
        _, hessian = sums_of(samples)
        return hessian >= Fraction(self.min_child_weight) and not self.is_flat(samples)

    def accepts_gain(self, gain: Exact, weight: Fraction) -> bool:
        is_enough = weight * gain >= Fraction(self.min_split_gain)
        return is_enough and (self.allows_zero_gain or gain > Fraction(0))

    def within(self, bounds: Bounds) -> Self:
        return evolve(self, bounds=bounds)

    def is_flat(self, samples: Samples) -> bool:
        """Whether the hessians and the L2 penalty are too small to divide by."""
        _, hessian = sums_of(samples)
        return hessian + Fraction(self.reg_lambda) < TINY * weight_of(samples)


def sums_of(samples: Samples) -> tuple[Fraction, Fraction]:
    """G and H: the weighted sums of the samples' gradients and of their hessians."""
    gradient_sum = hessian_sum = Fraction(0)
    for sample in samples:
        gradient, hessian = cast("tuple[float, float]", sample.target)
        gradient_sum += sample.weight * Fraction(gradient)
        hessian_sum += sample.weight * Fraction(hessian)
    return gradient_sum, hessian_sum


def gradient_pairs(problem: Problem) -> Sequence[tuple[float, float]]:
    """The targets of a second-order problem: each row's gradient and hessian."""
    return cast("Sequence[tuple[float, float]]", problem.targets)
