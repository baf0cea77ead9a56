"""The two ways to score a node. `nodes.AuditedNode` says what each method means."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import fsum, inf
from typing import cast

from attrs import evolve

from purerf import tolerance
from purerf.check.auditing.context import ZERO, TreeContext, rational, total
from purerf.check.auditing.nodes import AuditedNode, ExpectedLeaf, WeightLimit
from purerf.fast import NodeRows, NodeSplit
from purerf.spec.advanced_trees.monotone import UNBOUNDED
from purerf.spec.advanced_trees.other_criteria import AbsoluteError
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.boosting.rounds import pick
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.sums import Sum
from purerf.spec.impurity import SquaredError
from purerf.spec.problem import samples_of
from purerf.spec.questions import Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.support.quantiles import quantile


def root_of(context: TreeContext) -> AuditedNode:
    """A tree's root. All nodes below it are of its class."""
    if isinstance(context.problem.criterion, SecondOrder):
        return SecondOrderNode(context, context.search.root)
    return CartNode(context, context.search.root)


class CartNode(AuditedNode):
    """A split is scored by its decrease in impurity, and a leaf is a mean or a median."""

    @cached_property
    def _magnitudes(self) -> list[float]:
        """For each target, the size of the largest number that is averaged here."""
        problem = self.context.problem
        if problem.criterion.task == "classification":
            return [1.0]
        columns = columns_of([problem.targets[row] for row in self.rows])
        return [float(max(map(abs, column))) for column in columns]

    def margin(self, gain: Exact) -> Fraction:
        rounding = self.context.profile.gain_rounding
        if not rounding:
            return ZERO
        size = Fraction(max(self._magnitudes))
        if isinstance(self.context.problem.criterion, SquaredError):
            # Residuals of classes are differences of probabilities, which are about 1.
            size *= max(size, Fraction(1)) if self.context.schema.labels else size
        return tolerance.impurity_error(Fraction(rounding), self.weight, size)

    def limit_margin(self, gain: Exact) -> Fraction:
        """A library may find one side's impurity by subtracting the other's from their parent's."""
        return (self.parent or self).margin(gain)

    def impurity(self) -> Exact:
        return self.context.search.impurity(self.samples)

    def gain_at_stake(self) -> Fraction:
        return rational(self.impurity())

    def stops_when_pure(self) -> bool:
        return True

    def accepts_gain(self, gain: Exact) -> bool:
        return self.context.problem.criterion.accepts_gain(gain * (1 / self.weight), self.weight)

    def learning_rate(self) -> float:
        return 1.0

    def leaf_by_criterion(self) -> ExpectedLeaf:
        rounding = self.context.profile.leaf_rounding
        errors = [rounding * size for size in self._magnitudes] if rounding else [0.0]
        value = self.context.search.leaf(self.samples).value
        if not rounding or not isinstance(self.context.problem.criterion, AbsoluteError):
            return ExpectedLeaf(value, max(errors), by_target=errors)
        medians = self._near_medians(rounding)
        return ExpectedLeaf(value, rounding * max(map(abs, [*value, *medians])), medians)

    def _near_medians(self, rounding: float) -> Sequence[float]:
        """If a running sum of weights is about half, rounding decides on which side of it it is."""
        if self.context.has_exact_hessians:
            return ()
        targets = pick(self.context.problem.numeric_targets, self.rows)
        weights = pick(self.context.problem.data.weights, self.rows)
        levels = 0.5 - rounding, 0.5 + rounding
        low, high = (float(quantile(targets, weights, one, "inverted_cdf")) for one in levels)
        return low, low / 2 + high / 2, high

    def curvature(self) -> Fraction:
        is_newton_step = self.context.problem.leaf_value and self.context.schema.labels
        return ZERO if is_newton_step else self.weight

    def covers(self) -> list[tuple[float, float]]:
        return [(float(self.weight / self.context.root_weight), 0.0)]

    @cached_property
    def weight_limit(self) -> WeightLimit:
        context = self.context
        if not (fraction := context.limits.min_weight_fraction_leaf):
            return WeightLimit(0.0, 0.0)
        least, rounding = fraction * float(context.root_weight), context.profile.gain_rounding
        return WeightLimit(least, tolerance.side_weight_error(rounding, least, self.sums.hessian))

    def side_weight(self, side: NodeRows) -> Fraction:
        return self.context.search.weight(side)

    def broken_weight_limit(self, split: NodeSplit) -> str:
        weight = min(self.side_weight(split.left), self.side_weight(split.right))
        if float(weight / self.context.root_weight) >= self.context.limits.min_weight_fraction_leaf:
            return ""
        return f"min_weight_fraction_leaf asks for {self.weight_limit.least}"

    def allows_sides(self, split: NodeSplit) -> bool:
        problem = self.context.problem
        sides = (samples_of(evolve(problem, bag=side.rows)) for side in (split.left, split.right))
        return not self.context.criterion_limits_sides or all(
            map(problem.criterion.allows_side, sides)
        )

    def monotone_slack(self, split: NodeSplit) -> float:
        left, right = (
            self.context.search.leaf(side._replace(bounds=UNBOUNDED)).value[-1]
            for side in (split.left, split.right)
        )
        in_order, (low, high) = self.direction(split.question) * (right - left), self.site.bounds
        return min(in_order, min(left, right) - low, high - max(left, right))

    def is_surely_in_order(self, question: Question) -> bool:
        if not self.direction(question):
            return True
        return self.monotone_slack(self.split(question)) > self.leaf_by_criterion().tolerance


class SecondOrderNode(AuditedNode):
    """A split and a leaf both follow from the sums of the gradients and of the hessians."""

    @property
    def _criterion(self) -> SecondOrder:
        return cast("SecondOrder", self.context.problem.criterion)

    @cached_property
    def _probability_size(self) -> float:
        """Probabilities in float32 are rounded in proportion to 1, however small the gradients.

        This is zero unless the library keeps its scores in float32, as XGBoost does.
        """
        replay = self.context.replay
        in_float32 = isinstance(replay.model.combination, Sum) and replay.model.combination.float32
        if not (in_float32 and replay.data.schema.labels):
            return 0.0
        factor = max(1, replay.loss.positive_weight) if replay.loss else 1
        return factor * total(replay.data.weights, self.rows)

    @cached_property
    def _rounded_sums(self) -> tolerance.RoundedSums:
        combination = self.context.replay.model.combination
        found = self.context.search.rounded_derivatives(self.samples)
        size = found[2] if found else fsum(map(abs, pick(self.context.derivatives[0], self.rows)))
        if isinstance(combination, Sum) and combination.link == "exp":
            size += self.sums.hessian  # A gradient is a difference of terms this large.
        else:
            size += self._probability_size
        divisor = (self.sums.hessian + self._criterion.reg_lambda) or inf
        return tolerance.RoundedSums(
            self.sums.gradient, divisor, gradient_size=size, divisor_size=self._probability_size
        )

    def margin(self, gain: Exact) -> Fraction:
        if not (rounding := self.context.profile.gain_rounding):
            return ZERO
        return Fraction(tolerance.score_error(rounding, self._rounded_sums, abs(float(gain))))

    def impurity(self) -> None:
        return None

    def gain_at_stake(self) -> Fraction:
        gradients, hessians = self.context.derivatives
        step = self.sums.gradient / self.sums.hessian if self.sums.hessian else 0.0
        pairs = ((gradients[row], hessians[row]) for row in self.rows)
        gains = ((g - step * h) * (g - step * h) / h for g, h in pairs if h > 0)
        return Fraction(min(1e308, fsum(gains)))

    def stops_when_pure(self) -> bool:
        return not self.context.profile.gain_rounding  # Libraries look only at the rounded gain.

    def accepts_gain(self, gain: Exact) -> bool:
        return gain >= ZERO if self._criterion.allows_zero_gain else gain > ZERO

    def learning_rate(self) -> float:
        return self._criterion.learning_rate

    def leaf_by_criterion(self) -> ExpectedLeaf:
        rules, rounding = self.context.growth.rules, self.context.profile.leaf_rounding
        error = 0.0
        if rounding:
            error = self.learning_rate() * tolerance.step_error(rounding, self._rounded_sums)
        if rules is None:
            return ExpectedLeaf(self.context.search.leaf(self.samples).value, error)
        penalty = (
            rules.side_penalty(self.question.feature)
            if self.question
            else self._criterion.reg_lambda
        )
        value = self.learning_rate() * rules.step(self.sums, self.site.bounds, penalty)
        return ExpectedLeaf((value,), error + rounding * abs(value))

    def curvature(self) -> Fraction:
        return Fraction(self.sums.hessian)

    def covers(self) -> list[tuple[float, float]]:
        """Libraries record a fraction of the hessians, and purerf a fraction of the weight."""
        by_weight, whole = float(self.weight / self.context.root_weight), self.root.sums.hessian
        if not whole:
            return [(by_weight, 0.0)]
        cover = self.sums.hessian / whole
        sizes = self._probability_size + cover * self.root._probability_size
        error = self.context.profile.leaf_rounding * sizes / whole
        return (
            [(cover, error)] if self.context.growth.rules else [(cover, error), (by_weight, error)]
        )

    @cached_property
    def weight_limit(self) -> WeightLimit:
        least, rounding = self._criterion.min_child_weight, self.context.profile.gain_rounding
        if not least or self.context.has_exact_hessians:
            return WeightLimit(least, 0.0)
        size = least + self._probability_size
        return WeightLimit(least, tolerance.side_weight_error(rounding, size, self.sums.hessian))

    def side_weight(self, side: NodeRows) -> Fraction:
        return self.context.search.derivatives(side)[1]

    def broken_weight_limit(self, split: NodeSplit) -> str:
        least = self._criterion.min_child_weight
        is_met = min(self.side_weight(split.left), self.side_weight(split.right)) >= least
        return "" if is_met else f"min_child_weight is {least}"

    def allows_sides(self, split: NodeSplit) -> bool:
        return True

    def monotone_slack(self, split: NodeSplit) -> float:
        """Both sides' values are clipped to the node's bounds, so only their order can be wrong."""
        left, right = self._side_value(split.left), self._side_value(split.right)
        return self.direction(split.question) * (right - left)

    def _side_value(self, side: NodeRows) -> float:
        sums, criterion = self.context.sums_of(side), self._criterion.within(self.samples.bounds)
        if sums.hessian + criterion.reg_lambda <= 0:
            return 0.0
        step = criterion.step(Fraction(sums.gradient), Fraction(sums.hessian))
        return float(step * Fraction(criterion.learning_rate))

    def is_surely_in_order(self, question: Question) -> bool:
        return True  # Sides that are nearly out of order have nearly one value, and gain nothing.
