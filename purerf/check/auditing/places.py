"""A tree's nodes with the rows that reach them, and how far rounding can move a gain there."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import fsum, inf, sqrt
from typing import NamedTuple

from attrs import evolve, field, frozen

from purerf.backends.split_rules import Range, Site, Sums
from purerf.check.auditing.context import ZERO, Context, total
from purerf.fast import Node, Split
from purerf.spec.advanced_trees.monotone import UNBOUNDED
from purerf.spec.boosting.sums import Sum
from purerf.spec.data import Number, Value
from purerf.spec.impurity import SquaredError
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Tree, walk


class WeightLimit(NamedTuple):
    """The least weight of a side of a split, and how far rounding can move a side's weight."""

    least: float
    rounding: float


@frozen(eq=False, repr=False, slots=False)
class Place:
    """One node of a tree."""

    context: Context
    node: Node
    depth: int = 0
    parent: "Place | None" = None
    question: Question | None = None
    """The parent's question."""
    is_left: bool = True
    """The answer to it that leads here."""
    _splits: dict[Question, Split] = field(factory=dict, init=False)
    gainless: dict[int, bool] = field(factory=dict, init=False)
    """For the features looked at so far, whether the library may have found no gain in them."""

    def split(self, question: Question) -> Split:
        """The node's rows, divided. The result is kept until the children are made."""
        if question not in self._splits:
            self._splits[question] = self._divide(question)
        return self._splits[question]

    def _divide(self, question: Question) -> Split:
        search = self.context.search
        if not self.node.rows:
            return Split(question, self.node, self.node)
        if isinstance(question, IsMissing) and self.direction(question):
            split = search.divide(self.node, AtMost(question.feature, inf, False))
            return Split(question, split.right, split.left, split.bounds)
        return search.divide(self.node, question)

    def split_into(self, question: Question, left: Node, right: Node) -> Split:
        """A split whose sides are already known."""
        return Split(question, left, right, self.node.bounds)

    def children(self, question: Question) -> tuple["Place", "Place"]:
        """The places on the two sides of a question."""
        _, left, right, _ = self.split(question)
        self._splits.clear()
        return (
            Place(self.context, left, self.depth + 1, self, question, True),
            Place(self.context, right, self.depth + 1, self, question, False),
        )

    @cached_property
    def root(self) -> "Place":
        *_, root = self.lineage()
        return root

    def lineage(self) -> Iterator["Place"]:
        """This place and its ancestors, up to the root."""
        place: Place | None = self
        while place is not None:
            yield place
            place = place.parent

    def direction(self, question: Question) -> int:
        """The monotone constraint on a split's right side, compared with its left.

        Other libraries treat "is missing" as a threshold with the missing values above it.
        """
        constraints = self.context.task.problem.limits.monotonic_cst
        if not constraints or isinstance(question, OneOf):
            return 0
        if isinstance(question, AtMost):
            return constraints[question.feature]
        return -constraints[question.feature] * self.context.plan.profile.orders_missing

    @cached_property
    def features(self) -> Sequence[int]:
        """The tree's features, less those that interaction constraints rule out here."""
        features, groups = self.context.task.problem.features, self.context.plan.groups
        if not groups:
            return features
        asked = {place.question.feature for place in self.lineage() if place.question}
        allowed = asked.union(*(group for group in groups if asked <= group))
        return [feature for feature in features if feature in allowed]

    @cached_property
    def site(self) -> Site:
        """The node as a library's own gain sees it, with the bounds in units of steps."""
        criterion, bounds = self.context.second_order, self.node.bounds
        rate = criterion.learning_rate if criterion else 1
        low = -inf if bounds.low is None else bounds.low / rate
        high = inf if bounds.high is None else bounds.high / rate
        return Site(self.context.sums(self.node.rows), Range(low, high), self.parent is None)

    def sums_by(self, keys: Sequence[Value]) -> dict[Value, Sums]:
        """The sums of the node's rows in groups, given each of those rows' key."""
        groups: dict[Value, list[int]] = {key: [] for key in keys}
        for key, row in zip(keys, self.node.rows):
            groups[key].append(row)
        return {key: self.context.sums(rows) for key, rows in groups.items()}

    def values(self, feature: int) -> list[Value]:
        """A feature's value in each of the node's rows."""
        return list(map(self.context.columns[feature].__getitem__, self.node.rows))

    def neighbours(self, split: Split) -> tuple[Number, Number] | None:
        """The greatest value on a threshold's left and the least on its right, if both have any."""
        column = self.context.columns[split.question.feature]
        left, right = (set(map(column.__getitem__, side.rows)) - {None} for side in split[1:3])
        return (max(left), min(right)) if left and right else None

    def monotone_slack(self, split: Split) -> float:
        """How far a split's sides are from being out of order, or out of the node's bounds."""
        left, right = self._side_value(split.left), self._side_value(split.right)
        in_order = self.direction(split.question) * (right - left)
        if self.context.second_order:  # Its values are clipped to the bounds.
            return in_order
        low, high = self.site.bounds
        return min(in_order, min(left, right) - low, high - max(left, right))

    @cached_property
    def value_rounding(self) -> float:
        """How far the library's rounding can move the value of a leaf here."""
        context = self.context
        rounding = context.plan.profile.leaf_rounding
        if not rounding or context.second_order is None:
            return rounding and rounding * self.magnitude
        _, gradient, hessian = self.site.sums
        divisor = hessian + context.second_order.reg_lambda or inf
        size = self.magnitude + self.probability_error * abs(gradient) / divisor
        return rounding * context.second_order.learning_rate * size / divisor

    def _side_value(self, side: Node) -> float:
        """The value of one side that a monotone constraint compares, before its own bounds."""
        context = self.context
        if context.second_order:
            sums = context.sums(side.rows)
            criterion = evolve(context.second_order, bounds=self.node.bounds)
            if sums.hessian + criterion.reg_lambda <= 0:
                return 0.0
            step = criterion.step(Fraction(sums.gradient), Fraction(sums.hessian))
            return float(step * Fraction(criterion.learning_rate))
        return context.search.leaf(side._replace(bounds=UNBOUNDED)).value[-1]

    @cached_property
    def magnitude(self) -> float:
        """The size of the numbers that are added up here, to which rounding is in proportion.

        It is the largest target, or for second-order boosting the sum of the gradients' sizes.
        """
        context, rows = self.context, self.node.rows
        problem, combination = context.task.problem, context.plan.model.combination
        if context.second_order is None:
            if problem.criterion.task == "classification":
                return 1.0
            return float(max(map(abs, map(problem.targets.__getitem__, rows))))
        size = fsum(map(abs, map(context.derivatives[0].__getitem__, rows)))
        if isinstance(combination, Sum) and combination.link == "exp":
            return size + self.site.sums.hessian  # A gradient is a difference of terms this large.
        return size + self.probability_error

    @cached_property
    def probability_error(self) -> float:
        """Probabilities in float32 are rounded in proportion to 1, however small the gradients."""
        plan = self.context.plan
        in_float32 = isinstance(plan.model.combination, Sum) and plan.model.combination.float32
        if not (in_float32 and plan.data.schema.labels):
            return 0.0
        factor = max(1, plan.loss.positive_weight) if plan.loss else 1
        return factor * total(plan.data.weights, self.node.rows)

    def margin(self, gain: Exact) -> Fraction:
        """How far the library's rounding can move a gain of about this size, at this node."""
        context, rounding = self.context, self.context.plan.profile.gain_rounding
        if not rounding:
            return ZERO
        if context.second_order is None:
            size = Fraction(self.magnitude)
            if isinstance(context.task.problem.criterion, SquaredError):
                # Residuals of classes are differences of probabilities, which are about 1.
                size *= max(size, Fraction(bool(context.plan.data.schema.labels)))
            return Fraction(rounding) * context.search.weight(self.node) * size
        # The root of a score is a sum of gradients over the root of a sum of hessians.
        _, gradient, hessian = self.site.sums
        divisor = hessian + context.second_order.reg_lambda or inf
        scores = gradient**2 / divisor + abs(float(gain))
        relative = rounding * (1 + self.probability_error / divisor)
        error = rounding * self.magnitude / sqrt(divisor)
        return Fraction(relative * scores + 2 * error * sqrt(scores) + error**2)

    @cached_property
    def weight_limit(self) -> WeightLimit:
        """The least weight of a side, which for second order is its sum of hessians."""
        context = self.context
        if context.second_order:
            least = context.second_order.min_child_weight
        else:
            least = context.task.problem.limits.min_weight_fraction_leaf
            least = least and least * float(context.root_weight)
        if not least or (context.second_order and context.has_exact_hessians):
            return WeightLimit(least, 0.0)
        # One side's weight is found by subtracting from the node's, in higher precision.
        size = least + self.probability_error + self.site.sums.hessian / 1000
        return WeightLimit(least, context.plan.profile.gain_rounding * size)

    def is_surely_heavy(self, left_weight: float) -> bool:
        """Whether both sides of a split meet `weight_limit`, however they are rounded."""
        least, rounding = self.weight_limit
        lighter = min(left_weight, self.site.sums.hessian - left_weight)
        return not least or lighter >= least + rounding

    def must_stop(self) -> str:
        """The limit that forbids a split here, if one does."""
        limits = self.context.task.problem.limits
        if limits.max_depth is not None and self.depth >= limits.max_depth:
            return f"max_depth is {limits.max_depth}"
        if self.context.count(self.node) < limits.min_samples_split > 2:
            return f"min_samples_split is {limits.min_samples_split}"
        return ""


def places_of(context: Context) -> Iterator[tuple[Tree, Place]]:
    """Each subtree in preorder, with its place."""
    root = Place(context, context.search.root)
    return walk(context.task.tree, root, lambda question, place: place.children(question))
