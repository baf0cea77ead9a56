"""Squared error for several targets: their exact sums, and the sweep of their thresholds."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate, chain
from math import hypot
from operator import lshift

from purerf.fast.growing.criteria import Additive, SortKey
from purerf.fast.growing.kernels.exact import best_cut, separate_pair
from purerf.fast.growing.kernels.orderings import Ordering, cuts_of, orderings_of
from purerf.fast.growing.kernels.sweeps import ROUNDING, SLACK, UNDERFLOW, Swept
from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Sums, whole_numbers
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.data import Category
from purerf.spec.support.logarithms import Exact


class TargetSquares(Additive):
    """The sums have a field for each target, which is stored as `Means` stores its one."""

    def __init__(self, problem: TrainingProblem, capacity: int) -> None:
        super().__init__(problem, capacity)
        size = len(problem.targets)
        whole, self.scale = whole_numbers(list(chain(*columns_of(problem.targets))))
        columns = [whole[start : start + size] for start in range(0, len(whole), size)]
        self.lowest = list(map(min, columns))
        amounts = [
            [weight * (target - lowest) for weight, target in zip(self.weights, column)]
            for column, lowest in zip(columns, self.lowest)
        ]
        widest = max(max(column) - lowest for column, lowest in zip(columns, self.lowest)) or 1
        self.weight_divisor = max(self.weights)
        self.amount_divisor = self.weight_divisor * widest
        width = (self.amount_divisor * capacity).bit_length()
        self._shifts = [2 * self.bits + index * width for index in range(len(columns))]
        self._field = (1 << width) - 1
        self.row_sums = [
            sum(map(lshift, own, self._shifts), sums)
            for sums, own in zip(self.row_sums, zip(*amounts))
        ]
        self.float_weights = [weight / self.weight_divisor for weight in self.weights]
        self.float_amounts = [[one / self.amount_divisor for one in column] for column in amounts]

    def amounts(self, sums: Sums) -> list[int]:
        """The weighted sum of each stored target."""
        return [sums >> shift & self._field for shift in self._shifts]

    def leaf_value(self, part: Part, bounds: Bounds) -> tuple[float, ...]:
        weight, pairs = self.weight(part[1]), zip(self.amounts(part[1]), self.lowest)
        return tuple([(amount + low * weight) / (self.scale * weight) for amount, low in pairs])

    def impurity(self, part: Part, bounds: Bounds) -> Exact:
        """What it would gain to part every row from the others. `rows` must list repeats."""
        alone = sum([self._squares(self.row_sums[row]) // self.weights[row] for row in part[0]])
        return self._in_units(alone - Fraction(self._squares(part[1]), self.weight(part[1]) or 1))

    def gain(self, left: Part, right: Part, bounds: Bounds) -> Exact:
        """The sum over the targets of the gain that `Squares` derives."""
        one, other = self.weight(left[1]), self.weight(right[1])
        pairs = zip(self.amounts(left[1]), self.amounts(right[1]))
        squares = sum([(here * other - there * one) ** 2 for here, there in pairs])
        return self._in_units(Fraction(squares, one * other * (one + other) or 1))

    def category_orders(self, total: Sums, sums: Mapping[Category, Sums]) -> list[SortKey]:
        means = [
            [Fraction(amount, self.weight(own)) for amount in self.amounts(own)]
            for own in sums.values()
        ]
        return [dict(zip(sums, column)).__getitem__ for column in zip(*means)]

    def _squares(self, sums: Sums) -> int:
        return sum([amount * amount for amount in self.amounts(sums)])

    def _in_units(self, error: Fraction) -> Fraction:
        return self.weight_unit * error / (self.scale**2 * len(self.lowest))


class TargetThresholds:
    """The kernel for one tree."""

    def __init__(self, problem: PreparedProblem[TargetSquares]) -> None:
        self.problem, statistics = problem, problem.statistics
        self.weights = problem.repeated(statistics.float_weights)
        self.amounts = list(map(problem.repeated, statistics.float_amounts))
        self.centred = [[0.0] * len(self.weights) for _ in self.amounts]

    def best(
        self, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
    ) -> Division | None:
        """The first best legal threshold on some numeric features."""
        problem = self.problem
        if len(part[0]) == 2:
            return separate_pair(problem, part, features, bounds)
        swept = self._sweep(part, orderings_of(problem, part, features))
        return best_cut(problem, part, features, cuts_of(problem, *swept), bounds)

    def _sweep(self, part: Part, orderings: list[Ordering]) -> Swept:
        """The score is the sum of the targets' scores in `sweep_amounts`, and so is the slack."""
        (rows, total), statistics, weights = part, self.problem.statistics, self.weights
        whole = statistics.weight(total) / statistics.weight_divisor
        padding = (len(rows) + 2) * ROUNDING * whole + UNDERFLOW
        whole += 2.0 * padding
        means = [amount / statistics.amount_divisor / whole for amount in statistics.amounts(total)]
        for centred, amounts, mean in zip(self.centred, self.amounts, means):
            for row in rows:
                centred[row] = amounts[row] - mean * weights[row]
        slack, floor, found = len(means) * SLACK * 24.0 * padding / whole, -1.0, []
        for ordering in orderings:
            _, column, order, start, _ = ordering
            weight, previous = padding, order[0]
            excesses: list[Iterator[float]] = [
                accumulate(map(one.__getitem__, order)) for one in self.centred
            ]
            if start:
                weight += statistics.weight(start) / statistics.weight_divisor
                for at, amount in enumerate(statistics.amounts(start)):
                    first = amount / statistics.amount_divisor - means[at] * weight
                    excesses[at] = map(first.__add__, excesses[at])
            for row, excess in zip(order[1:], map(hypot, *excesses)):
                weight += weights[previous]
                if (
                    excess * excess >= floor * weight * (whole - weight)
                    and column[row] != column[previous]
                ):
                    score = excess * excess / (weight * (whole - weight))
                    found.append((score, ordering, row))
                    if score - slack > floor:
                        floor = score - slack
                previous = row
        return found, floor
