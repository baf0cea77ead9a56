"""Entropy and Poisson deviance, whose exact gains are sums of logarithms."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import fsum, log, log1p

from purerf.fast.growing.criteria import Means
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact, LogSum

# Each of the next two functions is off by under 1e-11 of itself, even for thousands of bits.
LOG_MARGIN = 1e-10
UNDERFLOW = 1e-300


def _log_of_ratio(above: int, below: int) -> float:
    if below < 2 * above < 4 * below:
        return log1p((above - below) / below)
    return log(above) - log(below)


def _divergence(amount: int, expected: int, unit: int) -> float:
    """a ln(a / e) - (a - e), over `unit`. Where those nearly cancel, a series takes their place."""
    excess = amount - expected
    if 1000 * abs(excess) < expected:
        x = excess / expected
        return excess / unit * x * (1 / 2 - x / 6 + x * x / 12 - x**3 / 20)
    return (amount and amount / unit * _log_of_ratio(amount, expected)) - excess / unit


class Logarithmic(Means):
    """A side of weight w scores the sum of a ln(a / w), over each of its amounts a.

    If the weights are widely spread, gains can be tiny, or differ by far less than their rounding.
    So those that are nearly equal are compared again, from the exact differences of their sums.
    """

    def float_gain(self, total: Sums, left: Sums, bounds: Bounds) -> float:
        unit = max(self.amounts(total)) * self.weight_unit / self.scale
        gain = self._rounded_gain(total, left) / (log(2) if self.classes else 1)
        return finite_float(Fraction(gain) * unit)

    def _rounded_gain(self, total: Sums, left: Sums) -> float:
        """The gain over the node's largest amount. No term is negative, so none cancel."""
        totals, whole = self.amounts(total), self.weight(total)
        unit = max(totals) * whole
        sides = ((self.weight(side), self.amounts(side)) for side in (left, total - left))
        return fsum(
            _divergence(amount * whole, weight * of_node, unit)
            for weight, amounts in sides
            for amount, of_node in zip(amounts, totals)
            if of_node
        )

    def _nearly_best(self, total: Sums, lefts: list[Sums], bounds: Bounds) -> list[Sums]:
        gains = [self._rounded_gain(total, left) for left in lefts]
        floor = max(gains) * (1 - LOG_MARGIN) - UNDERFLOW
        lefts = [left for left, gain in zip(lefts, gains) if gain >= floor]
        leader, unbeaten = lefts[0], []
        for left in lefts:
            if (order := self._compared(total, left, leader)) >= 0:
                unbeaten.append(left)
                leader = left if order else leader
        return [left for left in unbeaten if self._compared(total, left, leader) >= 0]

    def _compared(self, total: Sums, left: Sums, other: Sums) -> int:
        """1 if the first split is surely the better, -1 if the other is, and otherwise 0."""
        if left == other:
            return 0
        weight, whole = self.weight(left), self.weight(total)
        if abs(weight - self.weight(other)) > abs(whole - weight - self.weight(other)):
            other = total - other  # The sides that are more alike are compared.
        unit = max(self.amounts(total))
        terms = [
            *self._changes(other, left, unit),
            *self._changes(total - other, total - left, unit),
        ]
        lead, error = fsum(terms), LOG_MARGIN * fsum(map(abs, terms)) + UNDERFLOW
        return (lead > error) - (lead < -error)

    def _changes(self, old: Sums, new: Sums, unit: int) -> Iterator[float]:
        """Terms that add up to the rise in one side's score, over `unit`."""
        old_weight, new_weight = self.weight(old), self.weight(new)
        for before, after in zip(self.amounts(old), self.amounts(new)):
            if after:
                yield (after - before) / unit * _log_of_ratio(after, new_weight)
            if after and before:
                yield before / unit * _log_of_ratio(after * old_weight, before * new_weight)
            elif before:
                yield -before / unit * _log_of_ratio(before, old_weight)


class Entropies(Logarithmic):
    """Entropy. Times the weight W, it is W log2(W), minus w log2(w) for each class."""

    def impurity(self, part: Part, bounds: Bounds) -> Exact:
        weight = self.weight(part[1])
        terms = [(weight, weight), *[(-amount, amount) for amount in self.amounts(part[1])]]
        return self.weight_unit * LogSum(tuple([term for term in terms if term[1]]))


class Deviances(Logarithmic):
    """Poisson deviance. A part of weight w and amount s scores s ln(s / w).

    A split gains the scores of its two sides, minus the score of its node.
    """

    allows_all = False

    def _origin(self, targets: Sequence[int]) -> int:
        return 0

    def allows(self, part: Part) -> bool:
        return part[1] >> self.last > 0

    def impurity(self, part: Part, bounds: Bounds) -> Exact:
        """What it would gain to part every row from the others. `rows` must list repeats."""
        return self._gain([self.row_sums[row] for row in part[0]])

    def gain(self, left: Part, right: Part, bounds: Bounds) -> Exact:
        return self._gain([left[1], right[1]])

    def _gain(self, sides: Sequence[Sums]) -> Exact:
        terms = []
        for sign, sums in [(-1, sum(sides)), *[(1, side) for side in sides]]:
            if amount := sums >> self.last:
                terms += [(sign * amount, amount), (-sign * amount, self.weight(sums))]
        return self.weight_unit / self.scale * LogSum(tuple(terms), natural=True)
