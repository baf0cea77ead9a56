"""Histograms: a node's sums for each bin of each feature.

Only the smaller side of a split is ever added up. The histogram of the larger side is its
parent's minus its sibling's, and that is exact, because sums are integers.
"""

from itertools import compress
from math import nan
from typing import TypeAlias

from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.second_order import Derivatives
from purerf.fast.growing.statistics import Part, Sums
from purerf.fast.growing.table import RowList, Table
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Number, Value
from purerf.spec.questions import AtMost, Question

# The sums of the rows in each bin, feature after feature.
Histogram: TypeAlias = list[Sums]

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
        counted = table.categories if problem.bins else {}
        binned = tuple(
            at for at in problem.features if table.edges[at] is not None or at in counted
        )
        self._spans, self._cells = table.histogram_cells(binned)
        self._size = max([span.stop for span in self._spans.values()], default=0)
        self._every_cell = list(range(self._size))  # A range would make its ints again each time.
        bins = sum(span.stop - span.start for span in self._spans.values())
        self._fewest_rows = bins / (len(binned) or 1) / BINS_PER_ROW
        self._histograms: dict[int, tuple[RowList, Histogram]] = {}
        # Each of these is a node, its parent and its sibling.
        self._relatives: dict[int, tuple[RowList, RowList, RowList]] = {}
        self._divisions: dict[tuple[int, int, Number, Sums], tuple[RowList, Part, Part]] = {}

    def divided(self, part: Part, question: Question, left_sums: Sums | None = None) -> Division:
        """An audit's search mostly finds the threshold by which it has already divided a node."""
        place = id(part[0]), question.feature, getattr(question, "threshold", nan)
        if left_sums and (known := self._divisions.get((*place, left_sums))):
            return question, *known[1:]
        _, left, right = division = super().divided(part, question, left_sums)
        if left_sums is None and isinstance(question, AtMost):
            self._divisions[*place, left[1]] = part[0], left, right
        smaller, larger = sorted([left[0], right[0]], key=len)
        if len(larger) >= self._fewest_rows:  # An audit may search the parent only later.
            self._relatives[id(larger)] = larger, part[0], smaller
        return division

    def missing_sums(self, rows: RowList, feature: int) -> Sums:
        if feature in self.table.missing_rows and self.has_histogram(rows, feature):
            return self.bin_sums(rows, feature)[-1]
        return super().missing_sums(rows, feature)

    def sums_by_category(self, rows: RowList, feature: int) -> dict[Value, Sums]:
        if not self.has_histogram(rows, feature):
            return super().sums_by_category(rows, feature)
        pairs = zip([*self.table.categories[feature], None], self.bin_sums(rows, feature))
        return {category: sums for category, sums in pairs if sums}

    def has_histogram(self, rows: RowList, feature: int) -> bool:
        """Whether a histogram is worth making for a node, and covers a feature."""
        return feature in self._spans and len(rows) >= self._fewest_rows

    def bin_sums(self, rows: RowList, feature: int) -> list[Sums]:
        """The sums of each of a feature's bins, and last those of its missing values."""
        return self._histogram(rows)[self._spans[feature]]

    def _histogram(self, rows: RowList) -> Histogram:
        known = self._histograms
        if id(rows) in known:
            return known[id(rows)][1]
        _, parent, sibling = self._relatives.pop(id(rows), (None, None, rows))
        if id(parent) in known:
            histogram = known.pop(id(parent))[1]
            self._take_away(histogram, sibling)
        else:
            histogram = self._added_up(rows)
        if len(known) * self._size > MOST_SUMS:
            del known[next(iter(known))]
        known[id(rows)] = rows, histogram
        return histogram

    def _take_away(self, histogram: Histogram, rows: RowList) -> None:
        """Turn a parent's histogram into a child's, touching only the bins of the other's rows."""
        if len(rows) >= self._fewest_rows:
            other = self._histogram(rows)
            for cell in compress(self._every_cell, other):
                histogram[cell] -= other[cell]
        else:  # So few rows never need a histogram of their own.
            for row in rows:
                sums = self.row_sums[row]
                for cell in self._cells[row]:
                    histogram[cell] -= sums

    def _added_up(self, rows: RowList) -> Histogram:
        histogram, cells, row_sums = [0] * self._size, self._cells, self.row_sums
        for row in rows:
            sums = row_sums[row]
            for cell in cells[row]:
                histogram[cell] += sums
        return histogram
