"""The optimal tree of `optimal`, from sums, and with one bound.

More rows never lower a side's least error, and taking rows away lowers it by at most their
weight. So when a threshold's error exceeds the best so far by some amount, the thresholds after
it cannot match that best until as much weight has moved to the left.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from attrs import frozen

from purerf.fast.growing.criteria import Squares
from purerf.fast.growing.kernels.exact import Proposal
from purerf.fast.growing.kernels.orderings import Cut, division_at, orderings_of
from purerf.fast.growing.kernels.subsets import subset_options, sums_by_value
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Sums
from purerf.fast.growing.table import table_of
from purerf.spec.advanced_trees.monotone import UNBOUNDED
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.questions import IsMissing, Question
from purerf.spec.subsets import every_subset
from purerf.spec.tree import Branch, Leaf, Tree

# The whole weight of a tree's errors, and its number of leaves.
TreeCost: TypeAlias = tuple[int, int]

# A candidate's place in the order of ties.
TieOrder: TypeAlias = tuple[int, int, int]

# Moving a row to the other side of a threshold saves at most its own weight in errors.
CATCH_UP = 1


def optimal_tree(problem: TrainingProblem, report: Callable[[int], object]) -> Tree:
    """The best tree within the problem's `max_depth`. It reports each search of a node."""
    statistics, table = Squares(problem, len(problem.bag)), table_of(problem.data)
    prepared = PreparedProblem(problem, table, statistics, merge_repeats=True)
    return _OptimalSearch(prepared, report).tree(prepared.root, problem.limits.max_depth or 0)


@frozen
class _OptimalSearch:
    problem: PreparedProblem[Squares]
    report: Callable[[int], object]

    def tree(self, part: Part, depth: int) -> Tree:
        """Find the best question, and then the best trees under it, once more and in full."""
        candidate, statistics = self._best(part, depth)[2], self.problem.statistics
        if candidate is None:
            cover = statistics.weight(part[1]) / self.problem.root_weight
            return Leaf(statistics.leaf_value(part, UNBOUNDED), part[1] & statistics.mask, cover)
        question, left, right = self._division(part, candidate)
        return Branch(question, self.tree(left, depth - 1), self.tree(right, depth - 1))

    def _division(self, part: Part, candidate: Question | Cut) -> Division:
        if isinstance(candidate, tuple):
            return division_at(self.problem, part, candidate)
        return self.problem.divided(part, candidate)

    def _errors(self, sums: Sums) -> int:
        amounts = self.problem.statistics.amounts(sums)
        return sum(amounts) - max(amounts)

    def _cost(self, part: Part, left: Sums, candidate: Question | Cut, depth: int) -> TreeCost:
        """The cost of the best tree that starts with a candidate."""
        if depth == 1:
            return self._errors(left) + self._errors(part[1] - left), 2
        _, *sides = self._division(part, candidate)
        one, other = (self._best(side, depth - 1)[0] for side in sides)
        return one[0] + other[0], one[1] + other[1]

    def _best(self, part: Part, depth: int) -> tuple[TreeCost, TieOrder, Question | Cut | None]:
        problem, statistics = self.problem, self.problem.statistics
        table, row_sums = problem.table, problem.row_sums
        weight_field = statistics.weight_field
        best: tuple[TreeCost, TieOrder, Question | Cut | None]
        best = (self._errors(part[1]), 1), (-1, 0, 0), None
        perfect = 0, sum(map(bool, statistics.amounts(part[1])))
        for feature in range(len(table.columns) if depth else 0):
            if best[0] == perfect:
                break
            numeric = [] if feature in table.categorical else [feature]
            for ordering in orderings_of(problem, part, numeric):
                _, keys, order, left, missing_left = ordering
                resume = 0
                for position, row in enumerate(order):
                    if (
                        left & weight_field >= resume
                        and position
                        and keys[row] != keys[order[position - 1]]
                    ):
                        cut = left, ordering, position
                        cost = self._cost(part, left, cut, depth)
                        place = feature, position, not missing_left
                        if (cost, place) < best[:2]:
                            best = cost, place, cut
                        behind = CATCH_UP * (cost[0] - best[0][0])
                        resume = (left & weight_field) + (behind << statistics.bits)
                    left += row_sums[row]
            for question, left in self._other_options(part, feature):
                if (cost := self._cost(part, left, question, depth)) < best[0]:
                    best = cost, (feature, len(row_sums), 0), question
        self.report(1)
        return best

    def _other_options(self, part: Part, feature: int) -> Iterator[Proposal]:
        """Every subset, and "is it missing?"."""
        problem, (rows, total) = self.problem, part
        missing = problem.missing_sums(rows, feature)
        if feature in problem.table.categorical:
            sums, _ = sums_by_value(problem, rows, feature)
            for members in map(frozenset, every_subset(sorted(sums))):
                yield from subset_options(
                    problem.statistics, total, feature, members, sums, missing
                )
        if missing and missing != total:
            yield IsMissing(feature), missing
