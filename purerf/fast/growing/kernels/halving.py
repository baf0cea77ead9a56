"""The best threshold for the second-order criterion, by halving ranges of thresholds.

The exact sums left of every threshold come from a histogram, or from one pass over the sorted
rows. Few of them are ever scored. The two ends of a range limit what any threshold between them
can score, and ranges are halved until none can match the best so far. Taking them level by
level scores a twentieth more thresholds than taking the most promising first, and needs no heap.
"""

import sys
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, count, islice
from math import inf
from operator import ne
from typing import NamedTuple

from purerf.fast.growing.kernels.exact import has_legal_sums
from purerf.fast.growing.kernels.histograms import BinnedProblem
from purerf.fast.growing.kernels.orderings import division_between, orderings_of
from purerf.fast.growing.kernels.score_bounds import Scored, Scorer, scorer_for
from purerf.fast.growing.problem import Division
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.data import Number


class FeatureThresholds(NamedTuple):
    """The thresholds of one feature in one node, with the missing values on one side."""

    feature: int
    missing_left: bool
    start: Sums
    """The sums of the rows that are left of every threshold, and not in `running`."""
    running: Sequence[Sums]
    """The sums of the other rows up to each key."""
    keys: Iterable[Number]
    """They may be read only once. Most features have no contender, and never need them."""
    direction: int


def best_by_halving(
    problem: BinnedProblem, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
) -> Division | None:
    """The first best legal threshold on some numeric features."""
    total, statistics = part[1], problem.statistics
    every = list(_thresholds_of(problem, part, features))
    has_direction = any(one.direction for one in every)
    scorer = scorer_for(statistics, total, bounds, has_direction=has_direction)
    contenders, found = _contenders(problem, total, every, scorer), []
    keys = {number: list(every[number].keys) for number in dict(contenders)}
    for number, index in contenders:
        feature, missing_left, start, running, _, direction = every[number]
        left = start + running[index]
        if not direction or has_legal_sums(problem, total, left, bounds, direction):
            below, above = keys[number][index : index + 2]
            found.append((features.index(feature), below, not missing_left, above, number, left))
    if not found:
        return None
    found.sort()
    best = statistics.first_best(total, [one[-1] for one in found], bounds)
    _, below, _, above, number, left = found[best]
    feature, missing_left = every[number][:2]
    return division_between(problem, part, feature, below, above, missing_left, left)


def _thresholds_of(
    problem: BinnedProblem, part: Part, features: Sequence[int]
) -> Iterator[FeatureThresholds]:
    directions, unbinned = problem.limits.monotonic_cst, []
    for feature in features:
        if problem.has_histogram(part[0], feature):
            sums, direction = (
                problem.bin_sums(part[0], feature),
                directions[feature] if directions else 0,
            )
            missing, running = sums.pop(), list(accumulate(filter(None, sums)))
            for start in (missing, 0) if missing else (0,):
                occupied = compress(count(), sums)
                yield FeatureThresholds(feature, start > 0, start, running, occupied, direction)
        else:
            unbinned.append(feature)
    for feature, column, order, start, missing_left in orderings_of(problem, part, unbinned):
        keys = list(map(column.__getitem__, order))
        running = list(accumulate(map(problem.row_sums.__getitem__, order)))
        if problem.table.value_counts[feature] < len(column):  # Some rows may have equal keys.
            is_last = [*map(ne, keys, islice(keys, 1, None)), True]
            keys, running = list(compress(keys, is_last)), list(compress(running, is_last))
        direction = directions[feature] if directions else 0
        yield FeatureThresholds(feature, missing_left, start, running, keys, direction)


def _legal_range(
    problem: BinnedProblem, total: Sums, thresholds: FeatureThresholds
) -> tuple[int, int]:
    """The first and the last threshold whose two sides are large enough.

    Every field rises with the threshold, so each limit is found by bisection.
    """
    statistics, start, running = problem.statistics, thresholds.start, thresholds.running
    first, stop = 0, len(running) - 1
    for least, field in (
        (problem.least_count, statistics.mask),
        (problem.least_weight << statistics.bits, statistics.weight_field),
        (
            statistics.least_hessian << statistics.hessian_at,
            statistics.hessian_mask << statistics.hessian_at,
        ),
    ):
        if least > 1:
            low, high = least - (start & field), (total - start & field) - least
            first = bisect_left(running, low, first, stop, key=field.__and__)
            stop = bisect_right(running, high, first, stop, key=field.__and__)
    return first, stop - 1


def _contenders(
    problem: BinnedProblem, total: Sums, every: Sequence[FeatureThresholds], scorer: Scorer
) -> list[tuple[int, int]]:
    """The thresholds that might be best, each as a position in `every` and an index in that."""
    point_at, bound_between, floor = scorer.point, scorer.bound, -sys.float_info.max
    seen: list[tuple[float, int, int]] = []
    ranges: list[tuple[float, int, int, int, Scored, Scored]] = []
    for number, thresholds in enumerate(every):
        first, last = _legal_range(problem, total, thresholds)
        if first <= last:
            _, _, start, running, _, direction = thresholds
            low = point_at(start + running[first], direction, floor)
            high = point_at(start + running[last], direction, floor)
            floor = max(floor, low[0], high[0])
            seen += (low[1], number, first), (high[1], number, last)
            if last - first > 1:
                ranges.append((inf, number, first, last, low, high))

    for bound, number, first, last, low, high in ranges:  # The list grows as it is read.
        if bound < floor:
            continue
        _, _, start, running, _, direction = every[number]
        middle = (first + last) // 2
        point = point_at(start + running[middle], direction, floor)
        if point[1] >= floor:
            seen.append((point[1], number, middle))
            if point[0] > floor:
                floor = point[0]
        inside = middle - first - 1
        if inside and (bound := bound_between(low, point, inside, direction, floor)) >= floor:
            ranges.append((bound, number, first, middle, low, point))
        inside = last - middle - 1
        if inside and (bound := bound_between(point, high, inside, direction, floor)) >= floor:
            ranges.append((bound, number, middle, last, point, high))
    return list({(number, index) for most, number, index in seen if most >= floor})
