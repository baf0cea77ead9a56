"""The screen: in a large node of two classes, discard most thresholds without sorting.

A node's column is a string of `bins` codes, and `bytes.translate` picks a class and a range of
bins out of it at a few nanoseconds a row. Counts stand for weights, so these must be equal.

The bound. Take a range of bins, with some rows of class 0 and some of class 1. Wherever a
threshold falls inside, the left side gets between none and all of each. The impurity that a
split leaves, its cost, is concave in those two counts, so over that box it is least at a
corner. Passing a row to the side where its class is more common never raises the cost, so the
least is at one of two corners: the zeros go left and the ones right, or the reverse.

Ranges are halved, the most promising first, until no range left can match a split already
seen. Both bins beside a best split survive, since it is a corner of each one's box.
"""

from collections.abc import Callable, Sequence
from heapq import heappop, heappush
from math import inf, log2
from typing import TypeAlias

from purerf.fast.bins import BINS, MISSING, Bins

FEW_SAMPLES = 10  # A range this small is quicker to sweep than to halve.
MARGIN = 1e-12  # Times the node's size, this is many times the rounding error of a cost.

# The cost of a split, from the counts of class 0 and class 1 on the left and on the right.
Cost: TypeAlias = Callable[[int, int, int, int], float]

# A feature, and whether its missing values are on the left.
Choice: TypeAlias = tuple[int, bool]

# The first bin, the one after the last, and the counts of class 0 and class 1 to the left.
Window: TypeAlias = tuple[int, int, int, int]

# A bound on the cost, the choice, the window, and its codes of class 0 and of class 1.
Span: TypeAlias = tuple[float, Choice, int, int, int, int, bytes, bytes]

_CODES = bytes(range(256))
_BELOW = [_CODES[: 2 * edge] for edge in range(BINS + 1)]
_FROM = [_CODES[2 * edge :] for edge in range(BINS + 1)]
_NOT_ZEROS = _CODES[1::2] + _FROM[MISSING]
_NOT_ONES = _CODES[::2] + _FROM[MISSING]


def gini_cost(left_zeros: int, left_ones: int, right_zeros: int, right_ones: int) -> float:
    """Half the Gini impurity of each side, times its size.

    >>> gini_cost(1, 0, 2, 2)
    1.0
    """
    left = left_zeros * left_ones / (left_zeros + left_ones or 1)
    return left + right_zeros * right_ones / (right_zeros + right_ones or 1)


def entropy_cost(
    terms: Sequence[float], left_zeros: int, left_ones: int, right_zeros: int, right_ones: int
) -> float:
    """The entropy of each side, times its size.

    >>> entropy_cost(entropy_terms(5), 1, 0, 2, 2)
    4.0
    """
    left = terms[left_zeros + left_ones] - terms[left_zeros] - terms[left_ones]
    return left + terms[right_zeros + right_ones] - terms[right_zeros] - terms[right_ones]


def entropy_terms(most: int) -> list[float]:
    """n * log2(n) for each n up to `most`."""
    return [0.0] + [count * log2(count) for count in range(1, most + 1)]


def surviving_windows(
    columns: dict[int, bytes], bins: Sequence[Bins], totals: Sequence[int], cost: Cost, least: int
) -> dict[Choice, Window]:
    """Windows that enclose every best threshold with at least `least` samples on each side."""
    all_zeros, all_ones = totals
    size = all_zeros + all_ones
    margin, ceiling = MARGIN * size, inf
    heap = _whole_columns(columns, bins, totals)
    windows: dict[Choice, Window] = {}

    def consider(
        choice: Choice, low: int, high: int, zeros_before: int, ones_before: int,
        zeros: bytes, ones: bytes,
    ) -> None:  # fmt: skip
        zeros_after, ones_after = all_zeros - zeros_before, all_ones - ones_before
        more_zeros, more_ones = len(zeros), len(ones)
        if high - low == 1 and bins[choice[0]].constant[low]:  # Only its two ends are splits.
            first = cost(zeros_before, ones_before, zeros_after, ones_after)
            second = cost(
                zeros_before + more_zeros, ones_before + more_ones,
                zeros_after - more_zeros, ones_after - more_ones,
            )  # fmt: skip
        else:
            first = cost(
                zeros_before + more_zeros, ones_before, zeros_after - more_zeros, ones_after
            )
            second = cost(
                zeros_before, ones_before + more_ones, zeros_after, ones_after - more_ones
            )
        bound = first if first < second else second
        if bound <= ceiling:
            heappush(heap, (bound, choice, low, high, zeros_before, ones_before, zeros, ones))

    while heap and heap[0][0] <= ceiling:
        _, choice, low, high, zeros_before, ones_before, zeros, ones = heappop(heap)
        if high - low <= 1 or len(zeros) + len(ones) <= FEW_SAMPLES:
            window = (low, high, zeros_before, ones_before)
            windows[choice] = _hull(window, windows.get(choice, window))
            continue
        middle = (low + high) // 2
        low_zeros, low_ones = (
            zeros.translate(None, _FROM[middle]),
            ones.translate(None, _FROM[middle]),
        )
        left_zeros, left_ones = zeros_before + len(low_zeros), ones_before + len(low_ones)
        if least <= left_zeros + left_ones <= size - least:
            edge = (
                cost(left_zeros, left_ones, all_zeros - left_zeros, all_ones - left_ones) + margin
            )
            if edge < ceiling:
                ceiling = edge
        if low_zeros or low_ones:
            consider(choice, low, middle, zeros_before, ones_before, low_zeros, low_ones)
        zeros, ones = zeros.translate(None, _BELOW[middle]), ones.translate(None, _BELOW[middle])
        if zeros or ones:
            consider(choice, middle, high, left_zeros, left_ones, zeros, ones)
    return windows


def _whole_columns(
    columns: dict[int, bytes], bins: Sequence[Bins], totals: Sequence[int]
) -> list[Span]:
    """One span for each choice, in the order of a heap."""
    spans: list[Span] = []
    for feature, column in sorted(columns.items()):
        zeros, ones = column.translate(None, _NOT_ZEROS), column.translate(None, _NOT_ONES)
        missing_zeros, missing_ones = totals[0] - len(zeros), totals[1] - len(ones)
        end = len(bins[feature].constant)
        spans.append((-1.0, (feature, False), 0, end, 0, 0, zeros, ones))
        if missing_zeros or missing_ones:
            spans.append((-1.0, (feature, True), 0, end, missing_zeros, missing_ones, zeros, ones))
    return spans


def _hull(one: Window, other: Window) -> Window:
    low, _, zeros_before, ones_before = min(one, other)
    return low, max(one[1], other[1]), zeros_before, ones_before
