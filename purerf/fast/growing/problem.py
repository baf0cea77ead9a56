"""One tree's training problem, in the form that the kernels read."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import compress, count
from math import ceil, nextafter
from operator import mul
from typing import Generic, TypeAlias, TypeVar

from purerf.fast.growing.statistics import Part, Statistics, Sums
from purerf.fast.growing.table import RowList, Table
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Value
from purerf.spec.keys import Key
from purerf.spec.questions import Question

# A node with a sixth of the table's rows is put in order by picking them out of the table's order.
PICKING_RATIO = 6

AnyStatistics = TypeVar("AnyStatistics", bound=Statistics, covariant=True)
Summand = TypeVar("Summand", int, float)

# A question and its two sides. It is a bare tuple because the loop makes one for every branch.
Division: TypeAlias = tuple[Question, Part, Part]

# A kernel finds the first best legal split of a node, given its features, bounds and key.
Kernel: TypeAlias = Callable[[Part, Sequence[int], Bounds, bytes], Division | None]


class PreparedProblem(Generic[AnyStatistics]):
    """The table, the statistics of the tree's rows, and the limits on a side's size."""

    def __init__(
        self,
        problem: TrainingProblem,
        table: Table,
        statistics: AnyStatistics,
        *,
        merge_repeats: bool,
    ) -> None:
        """With `merge_repeats`, a row that was drawn twice is listed once, with twice the sums."""
        self.table, self.statistics, self.limits = table, statistics, problem.limits
        rows, self.repeats = list(problem.bag), list[int]()
        if merge_repeats and len(set(rows)) < len(rows):
            self.repeats = [0] * len(statistics.row_sums)
            for row in rows:
                self.repeats[row] += 1
            rows = list(compress(count(), self.repeats))
        self._lists_rows_once = merge_repeats
        self.row_sums = self.repeated(statistics.row_sums)
        self.root: Part = rows, self.sums_of(rows)
        self.root_weight = statistics.weight(self.root[1])
        self.least_count = self.limits.min_samples_leaf
        self.least_weight = _least_weight(self.limits.min_weight_fraction_leaf, self.root_weight)
        self.has_size_limits = self.least_count > 1 or self.least_weight > 0
        self.allows_all = statistics.allows_all and not (
            self.has_size_limits or self.limits.monotonic_cst
        )
        """Whether every split that has a row on each side is legal."""

    def repeated(self, numbers: list[Summand]) -> list[Summand]:
        """Multiply a number for each row by that row's repeats."""
        return list(map(mul, numbers, self.repeats)) if self.repeats else numbers

    def with_repeats(self, rows: RowList) -> RowList:
        """Some rows, each as often as the bag holds it."""
        return [row for row in rows for _ in range(self.repeats[row])] if self.repeats else rows

    def members(self, rows: RowList) -> list[bool] | None:
        """Which rows of the table are these, if picking them out beats sorting them."""
        if not self._lists_rows_once or len(rows) * PICKING_RATIO < len(self.row_sums):
            return None
        members = [False] * len(self.row_sums)
        for row in rows:
            members[row] = True
        return members

    def sums_of(self, rows: RowList) -> Sums:
        return sum(map(self.row_sums.__getitem__, rows))

    def missing_sums(self, rows: RowList, feature: int) -> Sums:
        """The statistics of the rows that lack a feature."""
        missing = self.table.missing_rows.get(feature)
        return self.sums_of(list(filter(missing.__contains__, rows))) if missing else 0

    def sums_by_category(self, rows: RowList, feature: int) -> dict[Value, Sums]:
        """The statistics of the rows that have each category, and under None of the rest."""
        column, row_sums = self.table.columns[feature], self.row_sums
        sums: dict[Value, Sums] = {}
        for row in rows:
            value = column[row]
            sums[value] = sums.get(value, 0) + row_sums[row]
        return sums

    def is_large_enough(self, sums: Sums) -> bool:
        """Whether one side of a split meets the limits on its count and on its weight."""
        mask = self.statistics.mask
        return (
            sums & mask >= self.least_count
            and sums >> self.statistics.bits & mask >= self.least_weight
        )

    def is_heavier(self, left: Sums, right: Sums) -> bool:
        """Whether the left side weighs at least as much as the right."""
        return left & self.statistics.weight_field >= right & self.statistics.weight_field

    def divided(self, part: Part, question: Question, left_sums: Sums | None = None) -> Division:
        """Divide a node by any question. If the sums are unknown, the smaller side is added up."""
        rows, total = part
        left, right = self.table.divided(rows, question)
        if left_sums is None:
            is_smaller = len(left) <= len(right)
            left_sums = self.sums_of(left) if is_smaller else total - self.sums_of(right)
        return question, (left, left_sums), (right, total - left_sums)


def as_key(path: bytes) -> Key:
    """The loop keeps keys as plain bytes, which are quicker to extend."""
    return bytes.__new__(Key, path)


def _least_weight(fraction: float, root_weight: int) -> int:
    """The least whole weight whose cover, which is rounded, is at least the fraction."""
    if not fraction:
        return 0
    weight = ceil((Fraction(fraction) + Fraction(nextafter(fraction, 0))) / 2 * root_weight)
    return weight if weight / root_weight >= fraction else weight + 1
