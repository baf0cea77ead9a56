"""The absolute error of every suffix of some rows, in integers, from one pass.

The rows are numbered from 1 in ascending order of target, and are removed one at a time. If the
median is y, the error is the sum of w t above it, minus that sum up to it, plus y times the excess
of the weight up to it over the weight above it. So it is enough to follow the median.
"""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from operator import add, mul

# The median may take this many steps for each row, on average, before a tree is used instead.
STEPS_PER_ROW = 16


def twice_median(rows: Sequence[int], targets: Sequence[int], weights: Sequence[int]) -> int:
    """Twice the weighted median of some rows, which are in ascending order of target."""
    running = list(accumulate(map(weights.__getitem__, rows)))
    lower = bisect_left(running, (running[-1] + 1) // 2)
    upper = lower + 1 if 2 * running[lower] == running[-1] else lower
    return targets[rows[lower]] + targets[rows[upper]]


class RankedRows:
    """Whole targets in ascending order, with their whole weights. Entry 0 is a placeholder."""

    def __init__(self, targets: Sequence[int], weights: Sequence[int]) -> None:
        self.targets, self.weights = [0, *targets], [0, *weights]
        self.products = list(map(mul, self.targets, self.weights))
        self.twice_weights = list(map(add, self.weights, self.weights))
        self.twice_products = list(map(add, self.products, self.products))
        running = list(accumulate(self.weights))
        self.median = median = bisect_left(running, (running[-1] + 1) // 2, 1)
        self.excess = 2 * running[median] - running[-1]
        self.signed = sum(self.products[median + 1 :]) - sum(self.products[: median + 1])
        self.before, self.after = list(range(-1, len(running))), list(range(1, len(running) + 2))

    @property
    def error(self) -> int:
        """The absolute error of all the rows."""
        return self.signed + self.excess * self.targets[self.median]

    def errors_of_few(self, sequence: Sequence[int]) -> list[int]:
        """The error left by each cut of up to three rows. A pair's median is its heavier row."""
        if len(sequence) < 3:
            return [0] * (len(sequence) - 1)
        targets, weights, (first, middle, last) = self.targets, self.weights, sequence
        return [
            min(weights[middle], weights[end]) * abs(targets[middle] - targets[end])
            for end in (last, first)
        ]

    def errors(self, removed: Sequence[int], medians: list[int] | None = None) -> list[int]:
        """The error after each removal. Twice each median is appended to `medians`, if given.

        The rows that are left form a linked list. Removing a row moves the median past at most
        that row's weight, which is a step or two unless the weights are very unequal.
        """
        targets, weights, products = self.targets, self.weights, self.products
        twice, twice_products = self.twice_weights, self.twice_products
        median, excess, signed = self.median, self.excess, self.signed
        before, after, errors, steps = (
            self.before[:],
            self.after[:],
            [],
            STEPS_PER_ROW * len(targets),
        )
        for row in removed:
            previous, following = before[row], after[row]
            after[previous], before[following] = following, previous
            if row > median:
                excess += weights[row]
                signed -= products[row]
            else:
                excess -= weights[row]
                signed += products[row]
                if row == median:
                    median = previous
            while excess < 0:
                median = after[median]
                excess += twice[median]
                signed -= twice_products[median]
                if (steps := steps - 1) < 0:
                    return self._errors_by_tree(removed, medians)
            while excess >= twice[median]:
                excess -= twice[median]
                signed += twice_products[median]
                median = before[median]
            errors.append(signed + excess * targets[median] if excess else signed)
            if medians is not None:
                medians.append(targets[median] + targets[median if excess else after[median]])
        return errors

    def _errors_by_tree(self, removed: Sequence[int], medians: list[int] | None) -> list[int]:
        """The same in n log n steps for any weights, by a Fenwick tree of running sums."""
        size, errors, found = len(self.targets), [], []
        running = list(accumulate(self.weights)), list(accumulate(self.products))
        weights, products = ([one[i] - one[i & i - 1] for i in range(size)] for one in running)
        whole_weight, whole_product = running[0][-1], running[1][-1]

        def reaching(needed: int) -> tuple[int, int, int]:
            """The first row at which the running weight is enough, and the sums before it."""
            row = weight = product = 0
            for bit in reversed(range(size.bit_length())):
                if (further := row + (1 << bit)) < size and weight + weights[further] < needed:
                    row, weight, product = (
                        further,
                        weight + weights[further],
                        product + products[further],
                    )
            return row + 1, weight, product

        for row in removed:
            whole_weight -= self.weights[row]
            whole_product -= self.products[row]
            place = row
            while place < size:
                weights[place] -= self.weights[row]
                products[place] -= self.products[row]
                place += place & -place
            median, weight, product = reaching((whole_weight + 1) // 2)
            target = self.targets[median]
            errors.append(whole_product - 2 * product + (2 * weight - whole_weight) * target)
            found.append(target + self.targets[reaching(whole_weight // 2 + 1)[0]])
        if medians is not None:
            medians[:] = found
        return errors
