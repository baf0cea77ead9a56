"""`id3`, from the sums of each category."""

from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.fast.growing.search import prepared_data
from purerf.fast.growing.statistics import Part
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import UNBOUNDED
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Value
from purerf.spec.questions import IsMissing, OneOf, Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, Tree, unfold

# A question about one value, and the rows that have that value.
CategoryRows: TypeAlias = tuple[Question, Part]


@frozen
class _PendingNode:
    """A node, and once it is being split, its groups and how many of them it has asked about."""

    part: Part
    depth: int
    groups: list[CategoryRows] | None = None
    asked: int = 0


def id3_tree(problem: TrainingProblem) -> Tree:
    """The same tree as `grow_id3` gives."""
    search = prepared_data(problem.data).search(problem)
    prepared, limits = search.problem, problem.limits

    def groups_of(rows: RowList, feature: int) -> list[CategoryRows]:
        column, having = prepared.table.columns[feature], defaultdict[Value, RowList](list)
        for row in rows:
            having[column[row]].append(row)
        categories = sorted([value for value in having if value is not None])
        values = [*categories, None] if None in having else categories
        return [
            (
                IsMissing(feature) if value is None else OneOf(feature, frozenset([value])),
                (having[value], prepared.sums_of(having[value])),
            )
            for value in values
        ]

    def entropy_left(groups: list[CategoryRows]) -> Exact:
        parts = (prepared.statistics.impurity(part, UNBOUNDED) for _, part in groups)
        return sum(parts, Fraction(0))

    def step(place: _PendingNode) -> Leaf | tuple[Question, _PendingNode, _PendingNode]:
        (rows, sums), groups = place.part, place.groups
        if groups is None:
            too_small = sums & prepared.statistics.mask < limits.min_samples_split
            if search.is_pure(rows) or place.depth == limits.max_depth or too_small:
                return search.leaf(place.part, UNBOUNDED)
            by_feature = (groups_of(rows, feature) for feature in problem.features)
            if not (options := [groups for groups in by_feature if len(groups) > 1]):
                return search.leaf(place.part, UNBOUNDED)
            groups = min(options, key=entropy_left)
        if place.asked == len(groups):
            return evolve(search.leaf(place.part, UNBOUNDED), count=0, cover=0.0)
        question, part = groups[place.asked]
        rest = _PendingNode(place.part, place.depth, groups, place.asked + 1)
        return question, _PendingNode(part, place.depth + 1), rest

    return unfold(step, _PendingNode(prepared.root, 0))
