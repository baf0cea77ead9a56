"""A node of a tree, with the training rows that reach it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import NamedTuple, Self, TypeVar

from attrs import frozen

from purerf.backends.split_rules import RowSums, Site, StepBounds
from purerf.check.auditing.context import TreeContext
from purerf.fast import NodeRows, NodeSplit
from purerf.spec.data import Number, Value, as_numbers
from purerf.spec.predict import Output
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Tree

GroupKey = TypeVar("GroupKey")


class ExpectedLeaf(NamedTuple):
    """What a leaf should hold, and how far the library's rounding can move that."""

    value: Output
    tolerance: float
    other_medians: Sequence[float] = ()
    """What it may hold instead, if rounding decides which targets are in the middle."""
    by_target: Sequence[float] = ()
    """With several targets, each has a tolerance of its own, and `tolerance` is the largest."""


class WeightLimit(NamedTuple):
    """The least weight of a side of a split, and how far rounding can move a side's weight."""

    least: float
    rounding: float


@frozen(eq=False, repr=False, slots=False)
class AuditedNode(ABC):
    """One node. `scoring` supplies the abstract methods, for CART and for second order."""

    context: TreeContext
    samples: NodeRows
    depth: int = 0
    parent: Self | None = None
    question: Question | None = None
    """The parent's question."""
    is_left: bool = True
    """The answer to it that leads here."""

    @property
    def rows(self) -> list[int]:
        return self.samples.rows

    @cached_property
    def weight(self) -> Fraction:
        return self.context.search.weight(self.samples)

    @cached_property
    def is_pure(self) -> bool:
        return self.context.search.is_pure(self.samples)

    def split(self, question: Question) -> NodeSplit:
        """The node's rows, divided."""
        search = self.context.search
        if not self.rows:
            return NodeSplit(question, self.samples, self.samples)
        if isinstance(question, IsMissing) and self.direction(question):
            split = search.divide(self.samples, AtMost(question.feature, inf, missing_left=False))
            return NodeSplit(question, split.right, split.left, split.bounds)
        return search.divide(self.samples, question)

    def children(self, split: NodeSplit) -> tuple[Self, Self]:
        """The nodes on the two sides of a split."""
        kind, context, depth = type(self), self.context, self.depth + 1
        left = kind(context, split.left, depth, self, split.question, is_left=True)
        return left, kind(context, split.right, depth, self, split.question, is_left=False)

    def lineage(self) -> Iterator[Self]:
        """This node and its ancestors, up to the root."""
        node: Self | None = self
        while node is not None:
            yield node
            node = node.parent

    @cached_property
    def root(self) -> Self:
        *_, root = self.lineage()
        return root

    def direction(self, question: Question) -> int:
        """The monotone constraint on a split's right side, compared with its left."""
        constraints = self.context.limits.monotonic_cst
        if constraints and isinstance(question, AtMost):
            return constraints[question.feature]
        if constraints and isinstance(question, IsMissing) and self.context.profile.orders_missing:
            # The library takes missing values to be the highest, and they are on the left.
            return -constraints[question.feature]
        return 0

    @cached_property
    def features(self) -> Sequence[int]:
        """The tree's features, less those that interaction constraints rule out here."""
        features, groups = self.context.problem.features, self.context.growth.groups
        if not groups:
            return features
        asked = {node.question.feature for node in self.lineage() if node.question}
        allowed = asked.union(*(group for group in groups if asked.issubset(group)))
        return [feature for feature in features if feature in allowed]

    @cached_property
    def sums(self) -> RowSums:
        return self.context.sums_of(self.samples)

    @cached_property
    def site(self) -> Site:
        """The node as a library's own formula for gain sees it, with its bounds as steps."""
        bounds, rate = self.samples.bounds, self.learning_rate()
        low = -inf if bounds.low is None else bounds.low / rate
        high = inf if bounds.high is None else bounds.high / rate
        return Site(self.sums, StepBounds(low, high), is_root=self.parent is None)

    def sums_by(self, keys: Sequence[GroupKey]) -> dict[GroupKey, RowSums]:
        """The sums of the node's rows in groups, given each of those rows' key."""
        groups: dict[GroupKey, list[int]] = {key: [] for key in keys}
        for key, row in zip(keys, self.rows):
            groups[key].append(row)
        return {key: self.context.sums(rows) for key, rows in groups.items()}

    def sums_by_category(self, feature: int) -> dict[Value, RowSums]:
        context = self.context
        if not context.search.rounded_derivatives(self.samples):
            return self.sums_by(self.values(feature))
        parts = context.search.by_category(self.samples, feature)
        return {category: context.sums_of(part) for category, part in parts.items()}

    def values(self, feature: int) -> list[Value]:
        """A feature's value in each of the node's rows."""
        return list(map(self.context.columns[feature].__getitem__, self.rows))

    def neighbours(self, split: NodeSplit) -> tuple[Number, Number] | None:
        """The greatest value on a threshold's left and the least on its right, if both have any."""
        column = self.context.columns[split.question.feature]
        left, right = (
            as_numbers(list(set(map(column.__getitem__, side.rows)) - {None}))
            for side in (split.left, split.right)
        )
        return (max(left), min(right)) if left and right else None

    def is_tried(self, split: NodeSplit) -> bool:
        """Whether the library's conventions for missing values and categories allow a split."""
        profile, feature = self.context.profile, split.question.feature
        if profile.missing_alone and profile.subsets == "all":
            return True
        column = self.context.columns[feature]
        left, right = ({column[row] for row in side.rows} for side in (split.left, split.right))
        return profile.tries(left, right, is_categorical=isinstance(split.question, OneOf))

    def limit_reached(self) -> str:
        """The limit that forbids a split here, if one does."""
        limits = self.context.limits
        if limits.max_depth is not None and self.depth >= limits.max_depth:
            return f"max_depth is {limits.max_depth}"
        # A node of one row has no split anyway, so the least limit needs no count.
        if (
            limits.min_samples_split > 2
            and self.context.count(self.samples) < limits.min_samples_split
        ):
            return f"min_samples_split is {limits.min_samples_split}"
        return ""

    def must_stop(self) -> bool:
        """Whether the definition makes this node a leaf without a search."""
        return bool(self.limit_reached()) or self.is_pure

    def is_surely_heavy(self, left_weight: float) -> bool:
        """Whether both sides of a split meet `weight_limit`, however they are rounded."""
        least, rounding = self.weight_limit
        return not least or min(left_weight, self.sums.hessian - left_weight) >= least + rounding

    @abstractmethod
    def margin(self, gain: Exact) -> Fraction:
        """How far the library's rounding can move a gain of about this size."""

    def limit_margin(self, gain: Exact) -> Fraction:
        """The same for a gain that is held to a limit, or to the gain of another node."""
        return self.margin(gain)

    @abstractmethod
    def impurity(self) -> Exact | None:
        """All that splits here and below could gain. With penalties there is no such number."""

    @abstractmethod
    def gain_at_stake(self) -> Fraction:
        """The same without any penalty. It is what lost gain is measured against."""

    @abstractmethod
    def stops_when_pure(self) -> bool:
        """Whether the library has no reason to split a node whose targets are all the same."""

    @abstractmethod
    def accepts_gain(self, gain: Exact) -> bool:
        """Whether the criterion allows a split with this gain, apart from `least_gain`."""

    @abstractmethod
    def learning_rate(self) -> float:
        """What the criterion multiplies a step by, to make a leaf's value."""

    @abstractmethod
    def leaf_by_criterion(self) -> ExpectedLeaf:
        """The value of a leaf here, by the criterion."""

    @abstractmethod
    def curvature(self) -> Fraction:
        """A leaf whose step is off by d loses d squared times this much gain."""

    @abstractmethod
    def covers(self) -> list[tuple[float, float]]:
        """Each cover that the library could record here, and the error that its sums may have."""

    @property
    @abstractmethod
    def weight_limit(self) -> WeightLimit:
        """The least `side_weight` that a split may leave."""

    @abstractmethod
    def side_weight(self, side: NodeRows) -> Fraction:
        """The weight of some rows, as the limit on a side's weight measures it."""

    @abstractmethod
    def broken_weight_limit(self, split: NodeSplit) -> str:
        """The limit on weight that a split breaks, if it breaks it."""

    @abstractmethod
    def allows_sides(self, split: NodeSplit) -> bool:
        """Whether the criterion allows both sides, apart from their weights."""

    @abstractmethod
    def monotone_slack(self, split: NodeSplit) -> float:
        """How far a split's sides are from being out of order, or out of the node's bounds."""

    @abstractmethod
    def is_surely_in_order(self, question: Question) -> bool:
        """Whether the library certainly found that a split keeps to the monotone constraints."""


class Visit(NamedTuple):
    """A node of the tree under audit. A leaf has no split."""

    position: int
    tree: Tree
    node: AuditedNode
    split: NodeSplit | None


def visits_from(root: AuditedNode) -> list[Visit]:
    """Send the training rows down the tree, and list its nodes in preorder."""
    visits: list[Visit] = []
    pending = [(root.context.task.tree, root)]
    while pending:
        tree, node = pending.pop()
        split = None
        if isinstance(tree, Branch):
            split = node.split(tree.question)
            left, right = node.children(split)
            pending += (tree.right, right), (tree.left, left)
        visits.append(Visit(len(visits), tree, node, split))
    return visits
