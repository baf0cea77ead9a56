"""The best threshold for two classes of equal weights, where counting does for weighing.

A node lists its samples of class 0 and then those of class 1, repeats and all. A large one
goes through the `screen`, and whatever is left goes through `runs`.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from operator import itemgetter

from purerf.fast.growing.byte_columns import left_of, marking
from purerf.fast.growing.criteria import Means
from purerf.fast.growing.kernels import screen
from purerf.fast.growing.kernels.exact import try_every_threshold
from purerf.fast.growing.kernels.orderings import at_most
from purerf.fast.growing.kernels.runs import Line, LineCut, cheapest_cuts
from purerf.fast.growing.logarithms import Entropies
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Sums
from purerf.fast.growing.table import RowList, divided_at
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.data import Number

# Below this many samples, sorting a node is quicker than screening it first.
SCREEN_FROM = 120

_OPPOSITE = marking(0, 1)


class TwoClasses:
    """The kernel for one tree. Its problem must list the rows by class, with their repeats."""

    def __init__(self, problem: PreparedProblem[Means]) -> None:
        self.problem, self.table, self.statistics = problem, problem.table, problem.statistics
        self.least = max(problem.least_count, problem.least_weight)
        self.cost: screen.Cost = screen.gini_cost
        if isinstance(self.statistics, Entropies):
            self.cost = partial(screen.entropy_cost, screen.entropy_terms(len(problem.root[0])))

    def best(
        self, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
    ) -> Division | None:
        """The first best legal threshold on some numeric features."""
        rows, total = part
        ones = total >> self.statistics.last
        totals = len(rows) - ones, ones
        if 0 in totals:  # A pure node is one run, which has no ends. Only an audit searches one.
            return try_every_threshold(self.problem, part, features, bounds, key)
        binned: dict[int, bytes] = {}
        if len(rows) < SCREEN_FROM:
            lines = self._whole_lines(rows, features, totals)
        else:
            codes = b"".join(itemgetter(*rows)(self.table.as_bytes.rows))
            feature_count = len(self.table.columns)
            binned = {feature: codes[feature::feature_count] for feature in features}
            lines = self._screened_lines(rows, binned, totals)
        cuts = cheapest_cuts(lines, totals, self.cost, self.least)
        if len(cuts) <= 1:
            return self._divide(part, cuts[0], binned) if cuts else None
        cuts.sort(key=lambda cut: _precedence(cut, features))
        lefts = [self._sums(line[4] + i, line[5] + j) for _, line, i, j in cuts]
        return self._divide(part, cuts[self.statistics.first_best(total, lefts, bounds)], binned)

    def _sums(self, zeros: int, ones: int) -> Sums:
        count, bits = zeros + ones, self.statistics.bits
        return count | (count | (zeros | ones << bits) << bits) << bits

    def _whole_lines(
        self, rows: RowList, features: Sequence[int], totals: Sequence[int]
    ) -> Iterator[Line]:
        table, gather, (all0, all1) = self.table, itemgetter(*rows), totals
        for feature in features:
            values = gather(table.numbers[feature])
            if feature in table.missing_rows:
                zeros = sorted([value for value in values[:all0] if value == value])
                ones = sorted([value for value in values[all0:] if value == value])
                if len(zeros) + len(ones) < len(rows):
                    yield feature, True, zeros, ones, all0 - len(zeros), all1 - len(ones)
                yield feature, False, zeros, ones, 0, 0
            else:
                yield feature, False, sorted(values[:all0]), sorted(values[all0:]), 0, 0

    def _screened_lines(
        self, rows: RowList, binned: dict[int, bytes], totals: Sequence[int]
    ) -> Iterator[Line]:
        table = self.table
        windows = screen.surviving_windows(
            binned, table.as_bytes.columns, totals, self.cost, self.least
        )
        for (_, feature, missing_left), low, high, base0, base1 in windows:
            bins, codes = table.as_bytes.columns[feature], binned[feature]
            zeros: list[Number] = []
            ones: list[Number] = []
            if low == 0 and bins.is_sparse:  # These values are all alike, so they are only counted.
                zeros = [bins.lowest[0]] * codes.count(0, 0, totals[0])
                ones, low = [bins.lowest[0]] * codes.count(0, totals[0]), 1
            inside = codes.translate(marking(low, high))
            values = list(map(table.numbers[feature].__getitem__, compress(rows, inside)))
            count0 = inside.count(1, 0, totals[0])
            zeros += sorted(values[:count0])
            ones += sorted(values[count0:])
            yield feature, missing_left, zeros, ones, base0, base1

    def _divide(self, part: Part, cut: LineCut, binned: dict[int, bytes]) -> Division:
        (rows, total), table = part, self.table
        _, (feature, missing_left, zeros, ones, base0, base1), i, j = cut
        below = max(zeros[i - 1 : i] + ones[j - 1 : j])
        above = min(zeros[i : i + 1] + ones[j : j + 1])
        column = table.numbers[feature]
        if binned:
            bins = table.as_bytes.columns[feature]
            mask = left_of(below, missing_left, bins, binned[feature], rows, column)
            sides = list(compress(rows, mask)), list(compress(rows, mask.translate(_OPPOSITE)))
        else:
            sides = divided_at(rows, column, below, missing_left)
        sums = self._sums(base0 + i, base1 + j)
        left, right = (sides[0], sums), (sides[1], total - sums)
        return at_most(self.problem, feature, below, above, missing_left, left, right), left, right


def _precedence(cut: LineCut, features: Sequence[int]) -> tuple[int, float, bool]:
    """The order of ties: by feature, then by threshold, then with missing values left first."""
    _, (feature, missing_left, zeros, ones, _, _), i, j = cut
    return features.index(feature), min(zeros[i : i + 1] + ones[j : j + 1]), not missing_left
