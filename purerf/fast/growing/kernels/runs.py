"""Runs: the thresholds worth scoring among two classes of equal weights.

Along a run of samples of one class the cost of a split is strictly concave, so a threshold
inside the run is worse than one of its ends (Fayyad and Irani, 1992). With each class's values
sorted apart, one bisection passes over a whole run.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from math import inf
from typing import TypeAlias

from purerf.fast.growing.kernels import screen
from purerf.spec.data import Number

# A feature, whether its missing values are on the left, the sorted values of class 0 and of
# class 1, and how many of each class are on the left before any of those.
Line: TypeAlias = tuple[int, bool, list[Number], list[Number], int, int]

# The cost of a threshold, its line, and how many of the line's zeros and ones are left of it.
LineCut: TypeAlias = tuple[float, Line, int, int]


def cheapest_cuts(
    lines: Iterable[Line], totals: Sequence[int], cost: screen.Cost, least: int
) -> list[LineCut]:
    """In order, the legal thresholds at the ends of runs that are within rounding of the best."""
    all0, all1 = totals
    margin, ceiling = screen.MARGIN * (all0 + all1), inf
    found: list[LineCut] = []
    for line in lines:
        _, _, zeros, ones, base0, base1 = line
        i, j, end0, end1 = 0, 0, len(zeros), len(ones)
        if least > 1:  # A limit cuts runs short, which makes two more ends.
            before = base0 + base1
            after = all0 + all1 - before - end0 - end1
            ends = _legal_ends(zeros, ones, least - before, least - after)
            found += [(cost(base0 + i, base1 + j, all0, all1), line, i, j) for i, j in ends]
            (i, j), (end0, end1) = ends or [(0, 0), (0, 0)]
        while i < end0 and j < end1:
            zero, one = zeros[i], ones[j]
            if zero < one:
                i = bisect_left(zeros, one, i)
            elif one < zero:
                j = bisect_left(ones, zero, j)
            else:
                i, j = bisect_right(zeros, zero, i), bisect_right(ones, one, j)
                if i == end0 and j == end1:
                    break
            here = cost(base0 + i, base1 + j, all0, all1)
            if here <= ceiling:
                found.append((here, line, i, j))
                if here + margin < ceiling:
                    ceiling = here + margin
        if ceiling == margin:  # Both sides are pure, and a later feature could only tie.
            break
    if len(found) > 1:
        ceiling = min([cut[0] for cut in found]) + margin if least > 1 else ceiling
        return [cut for cut in found if cut[0] <= ceiling]
    return found


def _legal_ends(
    zeros: list[Number], ones: list[Number], on_left: int, on_right: int
) -> list[tuple[int, int]]:
    """The first and the last threshold with so many of these values on each side, if any.

    >>> from purerf.fast.growing.kernels.runs import _legal_ends
    >>> _legal_ends([1, 2, 5], [3, 4], on_left=2, on_right=2)
    [(2, 0), (2, 1)]
    """
    on_left, on_right = max(on_left, 1), max(on_right, 1)
    if on_left + on_right > len(zeros) + len(ones):
        return []
    low = sorted(zeros[:on_left] + ones[:on_left])[on_left - 1]
    high = sorted(zeros[-on_right:] + ones[-on_right:])[-on_right]
    first = bisect_right(zeros, low), bisect_right(ones, low)
    last = bisect_left(zeros, high), bisect_left(ones, high)
    return [first, last] if low < high else []
