"""The search of one node at a time, for those who bring their own tree, such as an audit."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from math import inf
from typing import NamedTuple

from attrs import frozen

from purerf.fast.growing.criteria import Additive
from purerf.fast.growing.kernels.exact import is_legal
from purerf.fast.growing.kernels.orderings import (
    division_at,
    every_cut,
    in_order_of_ties,
    orderings_of,
)
from purerf.fast.growing.problem import Division
from purerf.fast.growing.search import PreparedData, TreeSearch, prepared_data
from purerf.fast.growing.second_order import Derivatives
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.advanced_trees.monotone import UNBOUNDED, Bounds, direction_of
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Dataset, Number, Value
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf


class NodeRows(NamedTuple):
    """The samples that reach a place in a tree."""

    rows: list[int]
    """Their positions in the data. A row that was drawn twice may be listed only once."""
    sums: Sums
    """Their statistics, which only the search can read."""
    bounds: Bounds = UNBOUNDED


class NodeSplit(NamedTuple):
    """A question and the two nodes that it leads to."""

    question: Question
    left: NodeRows
    right: NodeRows
    bounds: Bounds = UNBOUNDED
    """The bounds of the node that is split."""


class Candidate(NamedTuple):
    """One legal way to divide a node by a numeric feature."""

    below: Number
    """The greatest value on the left. With bins it is the threshold, which is that bin's edge."""
    above: Number | None
    """The least value on the right, or its bin's upper edge. None stands for "is it missing?"."""
    missing_left: bool | None
    """None if the node has no missing value. "Is it missing?" has those values on the left."""
    gain: float
    """The gain times the node's weight."""
    left: NodeRows
    """The left side without its rows, for `count`, `weight` and `derivatives`."""


class ExactCandidate(NamedTuple):
    """A `Candidate` whose gain is not rounded."""

    below: Number
    above: Number | None
    missing_left: bool | None
    gain: Exact


@frozen
class NodeSearch:
    """The exact statistics of one tree's nodes. All numbers are in the data's own units."""

    problem: TrainingProblem
    search: TreeSearch

    @property
    def root(self) -> NodeRows:
        return NodeRows(*self.search.problem.root)

    def count(self, node: NodeRows) -> int:
        return node.sums & self.search.problem.statistics.mask

    def weight(self, node: NodeRows) -> Fraction:
        """The sum of the samples' weights."""
        statistics = self.search.problem.statistics
        return statistics.weight(node.sums) * statistics.weight_unit

    def derivatives(self, node: NodeRows) -> tuple[Fraction, Fraction]:
        """For the second-order criterion, the weighted sums of the gradients and the hessians."""
        statistics = self.search.problem.statistics
        if not isinstance(statistics, Derivatives):
            raise TypeError("only a second-order problem without negative hessians has derivatives")
        return statistics.exact_sums(node.sums)

    def rounded_derivatives(self, node: NodeRows) -> tuple[float, float, float] | None:
        """Those two as floats, and the sum of the gradients' sizes, if the search has them."""
        statistics = self.search.problem.statistics
        return statistics.rounded_sums(node.sums) if isinstance(statistics, Derivatives) else None

    def by_category(self, node: NodeRows, feature: int) -> dict[Value, NodeRows]:
        """The part of a node that has each category, or None, without its rows."""
        parts = self.search.problem.sums_by_category(node.rows, feature)
        return {category: NodeRows([], sums) for category, sums in parts.items()}

    def is_pure(self, node: NodeRows) -> bool:
        """Whether all the samples have the same target."""
        return not node.rows or self.search.is_pure(node.rows)

    def varies(self, node: NodeRows, feature: int) -> bool:
        """Whether a feature has two values in a node. A missing value counts as a value."""
        values = map(self.search.problem.table.columns[feature].__getitem__, node.rows)
        first = next(values, None)
        # Two missing numbers are NaN, which differs even from itself.
        return any(value != first and (value == value or first == first) for value in values)

    def leaf(self, node: NodeRows) -> Leaf:
        return self.search.leaf(node[:2], node.bounds)

    def impurity(self, node: NodeRows) -> Exact:
        """The criterion's impurity, times the node's weight."""
        prepared = self.search.problem
        part = prepared.with_repeats(node.rows), node.sums
        return prepared.statistics.impurity(part, node.bounds)

    def gain(self, split: NodeSplit) -> Exact:
        """The gain times the node's weight."""
        return self.search.problem.statistics.gain(split.left[:2], split.right[:2], split.bounds)

    def divide(self, node: NodeRows, question: Question) -> NodeSplit:
        """Divide a node by any question. A side may be empty."""
        return self._split(self.search.problem.divided(node[:2], question), node.bounds)

    def best(self, node: NodeRows, features: Sequence[int]) -> NodeSplit | None:
        """The first legal split of highest gain on some features, however little it gains."""
        if len(node.rows) < 2:
            return None
        division = self.search.kernel(node[:2], features, node.bounds, b"")
        return self._split(division, node.bounds) if division else None

    def _split(self, division: Division, bounds: Bounds) -> NodeSplit:
        question, left, right = division
        left_bounds, right_bounds = self.search.child_bounds(division, bounds)
        return NodeSplit(
            question, NodeRows(*left, left_bounds), NodeRows(*right, right_bounds), bounds
        )

    def candidates(self, node: NodeRows, feature: int) -> Iterator[Candidate]:
        """Every legal split on a numeric feature, in the order that breaks ties."""
        statistics = self.search.problem.statistics
        for below, above, missing_left, left, right in self._legal_splits(node, feature):
            if isinstance(statistics, Additive):
                gain = statistics.float_gain(node.sums, left[1], node.bounds)
            else:
                gain = finite_float(statistics.gain(left, right, node.bounds))
            yield Candidate(below, above, missing_left, gain, NodeRows([], left[1]))

    def exact_candidates(self, node: NodeRows, feature: int) -> Iterator[ExactCandidate]:
        """The same splits as `candidates` gives."""
        gain = self.search.problem.statistics.gain
        for below, above, missing_left, left, right in self._legal_splits(node, feature):
            yield ExactCandidate(below, above, missing_left, gain(left, right, node.bounds))

    def _legal_splits(
        self, node: NodeRows, feature: int
    ) -> Iterator[tuple[Number, Number | None, bool | None, Part, Part]]:
        """The sides list their rows only if the criterion needs those."""
        prepared, part = self.search.problem, node[:2]
        table, missing = prepared.table, prepared.missing_sums(node.rows, feature)
        direction = direction_of(AtMost(feature, 0), self.problem.limits.monotonic_cst)
        orderings = orderings_of(prepared, part, [feature]) if node.rows else []
        cuts = [cut for ordering in orderings for cut in every_cut(prepared, ordering)]
        for cut in in_order_of_ties(cuts, [feature]) if missing else cuts:
            sums, (_, keys, order, _, missing_left), position = cut
            sides: tuple[Part, Part] = ([], sums), ([], node.sums - sums)
            if not isinstance(prepared.statistics, Additive):
                sides = division_at(prepared, part, cut)[1:]
            if is_legal(prepared, *sides, node.bounds, direction):
                below, above = keys[order[position - 1]], keys[order[position]]
                if table.edges[feature] is not None:
                    below, above = table.edge_at[feature][below], table.edge_at[feature][above]
                yield below, above, missing_left if missing else None, *sides
        if missing and missing != node.sums:
            sides = prepared.divided(part, IsMissing(feature))[1:]
            if is_legal(prepared, *sides, node.bounds):
                yield inf, None, True, *sides


def node_search(data: Dataset) -> Callable[[TrainingProblem], NodeSearch]:
    """Prepare a data set once, for the problem of each of its trees. The result can be pickled.

    >>> import purerf as rf
    >>> from purerf.fast import node_search
    >>> from purerf.spec.complete_models.training import training_problems
    >>> data = rf.regression([[1], [2], [3]], [5, 5, 8])
    >>> search = node_search(data)(next(training_problems(rf.fit_tree(data), data)))
    >>> split = search.best(search.root, [0])
    >>> split.question.threshold, search.count(split.left), search.gain(split)
    (2.5, 2, Fraction(6, 1))
    """
    return partial(_node_search, prepared_data(data))


def _node_search(prepared: PreparedData, problem: TrainingProblem) -> NodeSearch:
    return NodeSearch(problem, prepared.search(problem, draws_questions=False))
