"""Absolute error, which does not add up over rows, so that every step needs the rows themselves.

A feature's candidates are the places where a sequence of the node's rows may be cut in two. One
pass from each end of the sequence gives the exact error of every such cut.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from math import inf
from operator import add, itemgetter, mul
from typing import NamedTuple, TypeAlias

from purerf.fast.growing.kernels.medians import RankedRows, twice_median
from purerf.fast.growing.kernels.orderings import division_between
from purerf.fast.growing.kernels.subsets import subset_options, sums_by_value
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Statistics
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import UNBOUNDED, Bounds, keeps_order
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Category
from purerf.spec.questions import IsMissing
from purerf.spec.support.arithmetic import scaled

FEW_ROWS = 8

# Twice the medians of the left sides from the last cut back, and of the right sides in order.
Medians: TypeAlias = tuple[list[int], list[int]]


class Distances(Statistics):
    """The absolute error of some rows, which must be listed with their repeats."""

    def __init__(self, problem: TrainingProblem, capacity: int) -> None:
        super().__init__(problem, capacity)
        self.whole_targets, self.scale = scaled(problem.numeric_targets)
        self.last_gain: tuple[RowList | None, int] = None, 0
        """The left side of the kernel's last split and twice its gain, which the loop asks for."""

    def _twice_median(self, rows: RowList) -> int:
        rows = sorted(rows, key=self.whole_targets.__getitem__)
        return twice_median(rows, self.whole_targets, self.weights)

    def _twice_error(self, rows: RowList) -> int:
        if len(rows) < 2:
            return 0
        targets, weights, middle = self.whole_targets, self.weights, self._twice_median(rows)
        return sum([weights[row] * abs(2 * targets[row] - middle) for row in rows])

    def _in_data_units(self, twice_error: int) -> Fraction:
        unit = self.weight_unit
        return Fraction(twice_error * unit.numerator, 2 * self.scale * unit.denominator)

    def value(self, part: Part, bounds: Bounds) -> Fraction:
        return Fraction(self._twice_median(part[0]), 2 * self.scale)

    def leaf_value(self, part: Part, bounds: Bounds) -> tuple[float, ...]:
        if bounds is UNBOUNDED and len(part[0]) == 1:
            return (self.whole_targets[part[0][0]] / self.scale,)
        return super().leaf_value(part, bounds)

    def impurity(self, part: Part, bounds: Bounds) -> Fraction:
        return self._in_data_units(self._twice_error(part[0]))

    def gain(self, left: Part, right: Part, bounds: Bounds) -> Fraction:
        (known_left, twice_gain), error = self.last_gain, self._twice_error
        if known_left is left[0]:
            return self._in_data_units(twice_gain)
        return self._in_data_units(error(left[0] + right[0]) - error(left[0]) - error(right[0]))


class _Best(NamedTuple):
    """A candidate. The first four fields order candidates by error, and then as ties are broken."""

    error: int
    place: int
    """The position of its feature among those that are searched."""
    cut: int
    """How many of the rows that have a value are on its left. All of them: "is it missing?"."""
    missing_right: bool
    present: Sequence[int]
    """The rows that have a value, in order."""


class _RankedNode:
    """A node's distinct rows, numbered from 1 in ascending order of target."""

    def __init__(self, problem: PreparedProblem[Distances], rows: RowList, bounds: Bounds) -> None:
        statistics, repeats = problem.statistics, Counter(rows)
        self.problem, self.bounds = problem, bounds
        distinct = sorted(repeats, key=statistics.whole_targets.__getitem__)
        self.rows, self.ranks = [distinct[0], *distinct], list(range(1, len(distinct) + 1))
        self.gather = itemgetter(*self.rows)  # Entry 0 is a placeholder.
        self.sums = list(map(mul, self.gather(repeats), self.gather(statistics.row_sums)))
        weights = list(map(mul, self.gather(repeats), self.gather(statistics.weights)))
        self.ranked = RankedRows(self.gather(statistics.whole_targets)[1:], weights[1:])

    def errors(self, sequence: list[int], medians: Medians | None = None) -> list[int]:
        """The error left by each cut of a sequence of all the rows."""
        if len(sequence) <= 3 and not medians:
            return self.ranked.errors_of_few(sequence)
        lefts = self.ranked.errors(sequence[:0:-1], medians and medians[0])
        rights = self.ranked.errors(sequence[:-1], medians and medians[1])
        return list(map(add, reversed(lefts), rights))

    def best_of(self, place: int, feature: int, best: _Best | None) -> _Best | None:
        """The better of the best candidate so far and the best candidate of a feature."""
        table, directions = self.problem.table, self.problem.limits.monotonic_cst
        keys, present, missing = self.gather(table.keys[feature]), self.ranks, []
        if lacking := table.missing_rows.get(feature):
            missing = [rank for rank in present if self.rows[rank] in lacking]
            present = [rank for rank in present if self.rows[rank] not in lacking]
        direction = directions[feature] if directions else 0
        if feature in table.categorical:
            present, direction = self._by_category(present, keys), 0
        else:
            present = sorted(present, key=keys.__getitem__)
        if not present or (not missing and keys[present[0]] == keys[present[-1]]):
            return best
        for missing_right in (False, True) if missing else (True,):
            sequence = present + missing if missing_right else missing + present
            medians: Medians | None = ([], []) if direction else None
            errors, first = self.errors(sequence, medians), 0 if missing_right else len(missing)
            ceiling = best.error if best else inf
            if best and best.place == place:  # Within a feature, an equal error may win the tie.
                ceiling += 1
            if min(errors) >= ceiling:
                continue
            # Cut `index` leaves `index + 1` rows on the left. Try the cuts from the best down.
            fits, last = self._fitting(sequence), first + len(present) - 1
            cuts = range(max(first, fits.start), min(last + 1, fits.stop))
            for index in sorted(cuts, key=errors.__getitem__):
                if errors[index] >= ceiling:
                    break
                if index == last or (
                    keys[sequence[index]] != keys[sequence[index + 1]]
                    and (not medians or self._in_order(medians, index, direction))
                ):
                    found = _Best(errors[index], place, index + 1 - first, missing_right, present)
                    best = min(found, best or found)
                    break
        return best

    def _by_category(self, ranks: list[int], keys: Sequence[Category]) -> list[int]:
        """Group the rows by category, and sort the groups by their medians."""
        groups = defaultdict[Category, list[int]](list)
        for rank in ranks:
            groups[keys[rank]].append(rank)

        def median(category: Category) -> int:
            return twice_median(groups[category], self.ranked.targets, self.ranked.weights)

        return [rank for one in sorted(sorted(groups), key=median) for rank in groups[one]]

    def _fitting(self, sequence: list[int]) -> range:
        """The cuts whose two sides are large enough."""
        if not self.problem.has_size_limits:
            return range(len(sequence) - 1)
        *lefts, total = accumulate(map(self.sums.__getitem__, sequence))
        fits = self.problem.is_large_enough
        start = bisect_left(lefts, True, key=fits)
        return range(start, bisect_left(lefts, True, key=lambda left: not fits(total - left)))

    def _in_order(self, medians: Medians, index: int, direction: int) -> bool:
        left, right = medians[0][-1 - index], medians[1][index]
        if direction * (right - left) < 0:
            return False
        divisor = 2 * self.problem.statistics.scale
        return keeps_order(
            self.bounds, direction, Fraction(left, divisor), Fraction(right, divisor)
        )


def best_by_medians(
    problem: PreparedProblem[Distances],
    part: Part,
    features: Sequence[int],
    bounds: Bounds,
    key: bytes,
) -> Division | None:
    """The first best legal split on features of any kind."""
    node, best = _RankedNode(problem, part[0], bounds), None
    # No split does better than the best cut in order of target, which a small node often reaches.
    least = min(node.errors(node.ranks)) if 2 < len(node.ranks) <= FEW_ROWS else 0
    for place, feature in enumerate(features):
        best = node.best_of(place, feature, best)
        if best and best.error == least:
            break
    if best is None:
        return None
    _, (left_rows, _), _ = division = _division(problem, part, features[best.place], node, best)
    problem.statistics.last_gain = left_rows, 2 * (node.ranked.error - best.error)
    return division


def _division(
    problem: PreparedProblem[Distances], part: Part, feature: int, node: _RankedNode, best: _Best
) -> Division:
    if best.cut == len(best.present):
        return problem.divided(part, IsMissing(feature))
    keys, missing_left = problem.table.keys[feature], not best.missing_right
    if feature not in problem.table.categorical:
        below, above = node.rows[best.present[best.cut - 1]], node.rows[best.present[best.cut]]
        return division_between(problem, part, feature, keys[below], keys[above], missing_left)
    members = frozenset([keys[node.rows[rank]] for rank in best.present[: best.cut]])
    sums, missing = sums_by_value(problem, part[0], feature)
    options = subset_options(problem.statistics, part[1], feature, members, sums, missing)
    return problem.divided(part, *options[0 if missing_left else -1])
