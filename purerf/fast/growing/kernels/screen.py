"""The screen: in a large node of two classes, discard most thresholds without sorting.

Each class's part of a column is a string of bins, and `bytes.translate` counts those below an
edge at a few nanoseconds a row.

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

from purerf.fast.growing.byte_columns import MISSING, ByteColumn

FEW_SAMPLES = 6  # A range this small is quicker to sort than to halve.
MARGIN = 1e-12  # Times the node's size, this is many times the rounding error of a cost.

# The cost of a split, from the counts of class 0 and class 1 on its left and in the whole node.
Cost: TypeAlias = Callable[[int, int, int, int], float]

# A feature's place in the order of ties, the feature, and whether its missing values are left.
ScreenedFeature: TypeAlias = tuple[int, int, bool]

# A choice, its first bin, the bin after its last, and the counts of each class to their left.
Window: TypeAlias = tuple[ScreenedFeature, int, int, int, int]

# A bound on the cost, a window, the counts of each class that are left of every threshold, and
# the bins of each class up to the window's end.
BoundedWindow: TypeAlias = tuple[float, ScreenedFeature, int, int, int, int, int, int, bytes, bytes]

_FROM = [bytes(range(edge, 256)) for edge in range(256)]


def gini_cost(zeros: int, ones: int, all_zeros: int, all_ones: int) -> float:
    """Half the Gini impurity of each side, times its size.

    >>> from purerf.fast.growing.kernels.screen import gini_cost
    >>> gini_cost(1, 0, 3, 2)
    1.0
    """
    all_zeros -= zeros
    all_ones -= ones
    return zeros * ones / (zeros + ones or 1) + all_zeros * all_ones / (all_zeros + all_ones or 1)


def entropy_cost(
    terms: Sequence[float], zeros: int, ones: int, all_zeros: int, all_ones: int
) -> float:
    """The entropy of each side, times its size.

    >>> from purerf.fast.growing.kernels.screen import entropy_cost, entropy_terms
    >>> entropy_cost(entropy_terms(5), 1, 0, 3, 2)
    4.0
    """
    all_zeros -= zeros
    all_ones -= ones
    left = terms[zeros + ones] - terms[zeros] - terms[ones]
    return left + (terms[all_zeros + all_ones] - terms[all_zeros] - terms[all_ones])


def entropy_terms(most: int) -> list[float]:
    """n * log2(n) for each n up to `most`."""
    return [0.0] + [count * log2(count) for count in range(1, most + 1)]


def surviving_windows(
    columns: dict[int, bytes],
    bins: Sequence[ByteColumn],
    totals: Sequence[int],
    cost: Cost,
    least: int,
) -> list[Window]:
    """Windows that enclose every best threshold with at least `least` samples on each side.

    A column holds its bins of class 0, and then those of class 1. Names that end in 0 and 1
    count the samples of those classes on the left of a span's start, its middle or its end.
    """
    all0, all1 = totals
    margin, most, ceiling = MARGIN * (all0 + all1), all0 + all1 - least, inf
    heap, small = _whole_columns(columns, bins, all0), []
    while heap and heap[0][0] <= ceiling:
        bound, choice, low, high, start0, start1, base0, base1, zeros, ones = heappop(heap)
        end0, end1 = base0 + len(zeros), base1 + len(ones)
        if high - low <= 1 or end0 + end1 - start0 - start1 <= FEW_SAMPLES:
            if high - low == 1 and bins[choice[1]].constant[low]:  # Only its ends are splits.
                bound = min(cost(start0, start1, all0, all1), cost(end0, end1, all0, all1))
            small.append((choice, low, high, start0, start1, end0 + end1, bound))
            continue

        middle = (low + high) // 2
        low_zeros = zeros.translate(None, _FROM[middle])
        low_ones = ones.translate(None, _FROM[middle])
        middle0, middle1 = base0 + len(low_zeros), base1 + len(low_ones)
        edge = cost(middle0, middle1, all0, all1) + margin
        if edge < ceiling and least <= middle0 + middle1 <= most:
            ceiling = edge
        if middle0 > start0 or middle1 > start1:
            one, other = cost(middle0, start1, all0, all1), cost(start0, middle1, all0, all1)
            if (bound := one if one < other else other) <= ceiling:
                span = bound, choice, low, middle, start0, start1, base0, base1, low_zeros, low_ones
                heappush(heap, span)
        if end0 > middle0 or end1 > middle1:
            one, other = cost(end0, middle1, all0, all1), cost(middle0, end1, all0, all1)
            if (bound := one if one < other else other) <= ceiling:
                span = bound, choice, middle, high, middle0, middle1, base0, base1, zeros, ones
                heappush(heap, span)
    return _joined(small, ceiling, gap=(all0 + all1) // 8)


def _whole_columns(
    columns: dict[int, bytes], bins: Sequence[ByteColumn], all0: int
) -> list[BoundedWindow]:
    """The first spans of each choice, in the order of a heap.

    A sparse column's lowest value gets a span of its own, so that no halving has to pass over it.
    """
    spans: list[BoundedWindow] = []
    for place, (feature, column) in enumerate(columns.items()):
        zeros, ones, end = column[:all0], column[all0:], len(bins[feature].constant)
        sides = [(False, 0, 0)]
        if MISSING in column:
            sides.append((True, zeros.count(MISSING), ones.count(MISSING)))
            zeros, ones = (
                zeros.translate(None, _FROM[MISSING]),
                ones.translate(None, _FROM[MISSING]),
            )
        low = lowest0 = lowest1 = 0
        if bins[feature].is_sparse:
            low, lowest0, lowest1 = 1, len(zeros), len(ones)
            zeros, ones = zeros.translate(None, b"\0"), ones.translate(None, b"\0")
            lowest0, lowest1 = lowest0 - len(zeros), lowest1 - len(ones)
        for missing_left, start0, start1 in sides:
            choice, base0, base1 = (
                (place, feature, missing_left),
                start0 + lowest0,
                start1 + lowest1,
            )
            if lowest0 or lowest1:
                spans.append((-1.0, choice, 0, 1, start0, start1, base0, base1, b"", b""))
            if zeros or ones:
                spans.append((-1.0, choice, low, end, base0, base1, base0, base1, zeros, ones))
    return spans


def _joined(
    spans: list[tuple[ScreenedFeature, int, int, int, int, int, float]], ceiling: float, gap: int
) -> list[Window]:
    """Each window costs a pass over the node, so those within `gap` samples become one."""
    windows: list[Window] = []
    previous_end = 0
    for choice, low, high, start0, start1, end, bound in sorted(spans):
        if bound <= ceiling:
            if windows and windows[-1][0] == choice and start0 + start1 <= previous_end + gap:
                _, low, _, start0, start1 = windows.pop()
            windows.append((choice, low, high, start0, start1))
            previous_end = end
    return windows
