"""Histograms: a node's sums for each bin of each feature, added up from the lowest bin.

Only the smaller side of a split is ever added up. The histogram of the larger side is its
parent's minus its sibling's, and that is exact, because sums are integers.
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import sub
from typing import TypeAlias

from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.second_order import Derivatives
from purerf.fast.growing.statistics import Part, Sums
from purerf.fast.growing.table import Rows, Table
from purerf.spec.problem import TrainingProblem
from purerf.spec.questions import Question

# For each feature, the sums of the rows up to each of its bins. The last bin is the missing values.
Histogram: TypeAlias = dict[int, list[Sums]]

# With more bins than this for each row of a node, sorting the node is quicker.
BINS_PER_ROW = 4

# At most about this many sums are remembered, which is some 150 MB.
MOST_SUMS = 2**21


class BinnedProblem(PreparedProblem[Derivatives]):
    """A problem that remembers how its nodes are related, and the histograms of recent ones.

    A node is known by the identity of its list of rows, which each entry keeps alive.
    """

    def __init__(self, problem: TrainingProblem, table: Table, statistics: Derivatives) -> None:
        super().__init__(problem, table, statistics, merge_repeats=True)
        binned = tuple(feature for feature in problem.features if table.edges[feature] is not None)
        self._spans, self._cells = table.histogram_cells(binned)
        self._size = max([span.stop for span in self._spans.values()], default=0)
        bins = sum(span.stop - span.start for span in self._spans.values())
        self._fewest_rows = bins / (len(binned) or 1) / BINS_PER_ROW
        self._histograms: dict[int, tuple[Rows, Histogram]] = {}
        self._relatives: dict[int, tuple[Rows, Rows, Rows]] = {}  # A node, its parent, its sibling.

    def divided(self, part: Part, question: Question, left_sums: Sums | None = None) -> Division:
        division = super().divided(part, question, left_sums)
        smaller, larger = sorted([division[1][0], division[2][0]], key=len)
        if len(larger) >= self._fewest_rows:  # An audit may search the parent only later.
            self._relatives[id(larger)] = larger, part[0], smaller
        return division

    def missing_sums(self, rows: Rows, feature: int) -> Sums:
        if feature in self.table.missing_rows and (running := self.running_sums(rows, feature)):
            return running[-1] - running[-2]
        return super().missing_sums(rows, feature)

    def running_sums(self, rows: Rows, feature: int) -> Sequence[Sums] | None:
        """One feature's part of a node's histogram, if a histogram is worth making."""
        if feature not in self._spans or len(rows) < self._fewest_rows:
            return None
        return self._histogram(rows)[feature]

    def _histogram(self, rows: Rows) -> Histogram:
        known = self._histograms
        if id(rows) in known:
            return known[id(rows)][1]
        _, parent, sibling = self._relatives.pop(id(rows), (None, None, rows))
        if id(parent) in known:
            whole, other = known[id(parent)][1], self._histogram(sibling)
            histogram = {one: list(map(sub, whole[one], other[one])) for one in whole}
        else:
            histogram = self._added_up(rows)
        if len(known) * self._size > MOST_SUMS:
            del known[next(iter(known))]
        known[id(rows)] = rows, histogram
        return histogram

    def _added_up(self, rows: Rows) -> Histogram:
        sums, cells, row_sums = [0] * self._size, self._cells, self.row_sums
        for row in rows:
            own = row_sums[row]
            for cell in cells[row]:
                sums[cell] += own
        return {feature: list(accumulate(sums[span])) for feature, span in self._spans.items()}
