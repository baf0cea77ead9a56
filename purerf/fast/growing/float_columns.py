"""The features as floats, and the forms of them that large nodes use."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property
from math import frexp
from typing import NamedTuple

from purerf.spec.data import Number

# Within these sizes, a whole number is a float, and no step of drawing a threshold overflows.
SMALLEST, LARGEST = 2.0**-300, 2.0**52

RUNGS = 256


def are_moderate(column: Sequence[Number]) -> bool:
    """Whether every value is zero or is within those sizes. A missing value is not."""
    return all(SMALLEST < abs(value) < LARGEST for value in set(column) if value)


class Tally(NamedTuple):
    """Cells in which rows are added up, where a column has so few values that this beats a sort.

    Each value has a cell for each class, or just one for regression.
    """

    values: list[float]
    classes: list[int]
    first_cells: list[int]
    """For each row, the first cell of its value."""


class ColumnLadder:
    """A column's rows in order, and at some rungs the set of all the rows below, as bits.

    Between two rungs there are few rows, or all have one value. It takes 32 bytes for each row.
    """

    def __init__(self, column: list[float]) -> None:
        self.order = sorted(range(len(column)), key=column.__getitem__)
        self.values = values = [column[row] for row in self.order]
        self.rungs, self.below, bits, stride = [0], [0], 0, len(column) // RUNGS + 1
        for place, row in enumerate(self.order):
            if place and values[place] != values[place - 1]:
                starts_a_run = values[min(place + stride, len(values) - 1)] == values[place]
                if starts_a_run or place - self.rungs[-1] >= stride:
                    self.rungs.append(place)
                    self.below.append(bits)
            bits |= 1 << row
        self.rungs.append(len(column))
        self.below.append(bits)

    def extremes(self, node: int, members: set[int]) -> tuple[float, float]:
        """The least and the greatest value of some rows, given both as bits and as a set."""
        rungs, values, order = self.rungs, self.values, self.order
        first = bisect_left(self.below, 1, key=node.__and__)
        last = bisect_left(self.below, node, first, key=node.__and__)
        low, high = rungs[first - 1], rungs[last] - 1
        if values[low] != values[rungs[first] - 1]:
            while order[low] not in members:
                low += 1
        if values[high] != values[rungs[last - 1]]:
            while order[high] not in members:
                high -= 1
        return values[low], values[high]

    def at_most(self, threshold: float, node: int, members: set[int]) -> int:
        """Those of the rows whose value is at most a threshold, as bits."""
        end = bisect_right(self.values, threshold)
        rung = bisect_right(self.rungs, end) - 1
        left = self.below[rung] & node
        for row in members.intersection(self.order[self.rungs[rung] : end]):
            left |= 1 << row
        return left


class FloatColumns:
    """Columns that `are_moderate`. Each other form is made when it is first needed."""

    def __init__(self, columns: Sequence[Sequence[Number]]) -> None:
        # New floats lie side by side in memory, so they are quicker to fetch than a row's own.
        self.columns = [[value * 1.0 for value in column] for column in columns]
        self._ladders: dict[int, ColumnLadder] = {}
        self._tallies: dict[tuple[int, int], Tally] = {}

    def ladder(self, feature: int) -> ColumnLadder:
        if feature not in self._ladders:
            self._ladders[feature] = ColumnLadder(self.columns[feature])
        return self._ladders[feature]

    @cached_property
    def scales(self) -> list[float]:
        """For each column, a power of two that makes all its values whole."""
        sizes = (min(filter(None, map(abs, column)), default=1) for column in self.columns)
        return [2.0 ** (53 - frexp(size)[1]) for size in sizes]

    def tally(self, feature: int, classes: int) -> Tally:
        if (feature, classes) not in self._tallies:
            values = sorted(set(self.columns[feature]))
            first = {value: classes * index for index, value in enumerate(values)}
            self._tallies[feature, classes] = Tally(
                [value for value in values for _ in range(classes)],
                list(range(classes)) * len(values),
                list(map(first.__getitem__, self.columns[feature])),
            )
        return self._tallies[feature, classes]
