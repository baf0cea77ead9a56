"""One plain tree's rows, and how a near tie is settled.

A node has its rows, its count of samples, and its total. For Gini impurity that is a list of class
counts, and for squared error the sum of its targets on a `Grid`. All of these are exact floats.

A float score is off by under half of a slack. So a threshold that beats the leader by the slack
is better, one that trails by it is worse, and those in between are `settled` in integers. In a
small node two scores cannot be that near without being equal, and then the leader stays.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from purerf.fast.growing.criteria import Squares
from purerf.fast.growing.float_columns import FloatColumns
from purerf.fast.growing.problem import PreparedProblem
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import UNBOUNDED

Total: TypeAlias = Any

# The feature, the two values beside the threshold or else the threshold twice, the rows of the two
# sides, the left's count, and the two totals. It is a bare tuple because every branch makes one.
Split: TypeAlias = tuple[int, float, float, RowList, RowList, float, Total, Total]

# From a node's rows, count, total, drawn features and key, to its first best legal split.
Choose: TypeAlias = Callable[[RowList, float, Total, list[int], bytes], Split | None]

# A score, a feature, a value that is the last on the left, and the left's count and total.
Contender: TypeAlias = tuple[float, int, float, float, Total]

# A side scores the sum of its squared class counts, over its count. The two sides' scores add up
# to at most the node's count, and are off by under 2**-49 of that. This slack is for each sample.
GINI_SLACK = 2.0**-46

# Unequal Gini scores differ by 16 / count**4 or more. Below this count, that is over two slacks.
GINI_EXACT_BELOW = 512.0


class TreeRows(NamedTuple):
    """What the choosers of one tree read."""

    problem: PreparedProblem[Squares]
    floats: FloatColumns
    counts: list[float]
    """How often the bag holds each row."""

    def settled(self, rows: RowList, drawn: list[int], near: list[Contender]) -> Contender:
        """The first contender of highest exact gain. Those of one feature share one pass."""
        near.sort(key=lambda one: (drawn.index(one[1]), one[2]))
        row_sums, lefts, current = self.problem.row_sums, [], -1
        for _, feature, last, _, _ in near:
            if feature != current:
                current, column, left = feature, self.floats.columns[feature], 0
                order = sorted(rows, key=column.__getitem__, reverse=True)
            while column[order[-1]] <= last:
                left += row_sums[order.pop()]
            lefts.append(left)
        total = left + self.problem.sums_of(order)
        return near[self.problem.statistics.first_best(total, lefts, UNBOUNDED)]
