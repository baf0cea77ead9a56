"""Extra-trees: the one random question of each feature, judged by its sums.

A threshold needs a feature's least and greatest value in the node, and the sums of the rows at
or below it. A large node finds these from its bins as bytes, and looks at few real values.
"""

from collections.abc import Iterable, Sequence
from hashlib import shake_128
from itertools import compress, repeat
from math import isfinite
from operator import ge, itemgetter

from purerf.fast.growing.kernels.byte_columns import extremes, left_of
from purerf.fast.growing.kernels.exact import Option, best_division
from purerf.fast.growing.kernels.orderings import Problem
from purerf.fast.growing.kernels.subsets import subset_options, sums_by_value
from purerf.fast.growing.problem import Division
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.data import Number
from purerf.spec.keys import Key
from purerf.spec.monotone import Bounds
from purerf.spec.other_trees.extra import feature_key, random_subset, random_threshold
from purerf.spec.questions import AtMost, IsMissing

# Below this many rows, it is quicker to look at every value than at the bins first.
BYTES_FROM = 24


def best_random(
    problem: Problem, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
) -> Division | None:
    """The first best legal question of those that the features draw."""
    (rows, total), table, statistics = part, problem.table, problem.statistics
    gather, weight_field = itemgetter(*rows), statistics.mask << statistics.bits
    row_sums, options = gather(problem.row_sums), list[Option]()
    codes = b"".join(gather(table.as_bytes.rows)) if len(rows) >= BYTES_FROM else None
    for feature in features:
        column = table.columns[feature]
        if feature in table.categorical or feature in table.missing_rows:
            options += _other_options(problem, part, feature, key)
            continue
        if codes:
            bins, binned = table.as_bytes.columns[feature], codes[feature :: len(table.columns)]
            low, high = extremes(bins, binned, rows, column)
        else:
            values = gather(column)
            low, high = min(values), max(values)
        if low == high:
            continue
        threshold = _drawn_threshold(low, high, key, feature)
        is_left: Iterable[int]
        if codes:
            is_left = left_of(threshold, False, bins, binned, rows, column)
        else:
            is_left = map(ge, repeat(threshold), values)
        left = sum(compress(row_sums, is_left))
        left_is_heavier = left & weight_field >= total - left & weight_field
        options.append((AtMost(feature, threshold, left_is_heavier), left))
        if len(rows) == 2 and problem.allows_all:
            break  # Every split of two rows has the same gain, so the first one wins.
    return best_division(problem, part, options, bounds)


def _drawn_threshold(low: Number, high: Number, node_key: bytes, feature: int) -> Number:
    """`random_threshold` with the feature's key. The usual case takes fewer calls here."""
    key = node_key + (2 + feature).to_bytes(4, "little")
    if isfinite(low) and isfinite(high):
        word = int.from_bytes(shake_128(key).digest(8), "little")
        (start, one), (end, other) = low.as_integer_ratio(), high.as_integer_ratio()
        start, end = start * other, end * one
        point = ((start << 64) + word * (end - start)) / (one * other << 64)
        if low <= point < high:
            return point + 0.0
    return random_threshold(low, high, bytes.__new__(Key, key))


def _other_options(problem: Problem, part: Part, feature: int, node_key: bytes) -> list[Option]:
    """The questions of a feature that is categorical, or that may have missing values."""
    missing = problem.missing_sums(part[0], feature)
    if missing == part[1]:
        return []
    propose = _subset if feature in problem.table.categorical else _threshold
    options = propose(problem, part, feature, missing, node_key)
    return [*options, (IsMissing(feature), missing)] if missing else options


def _threshold(
    problem: Problem, part: Part, feature: int, missing: Sums, key: bytes
) -> list[Option]:
    (rows, total), column = part, problem.table.columns[feature]
    rows = [row for row in rows if column[row] == column[row]]
    values = list(map(column.__getitem__, rows))
    if (low := min(values)) == (high := max(values)):
        return []
    threshold, weight = _drawn_threshold(low, high, key, feature), problem.statistics.weight
    left = problem.sums_of([row for row in rows if column[row] <= threshold])
    if not missing:
        return [(AtMost(feature, threshold, weight(left) >= weight(total - left)), left)]
    return [(AtMost(feature, threshold, True), left + missing), (AtMost(feature, threshold), left)]


def _subset(problem: Problem, part: Part, feature: int, missing: Sums, key: bytes) -> list[Option]:
    sums = sums_by_value(problem, part[0], feature)
    sums.pop(None, None)
    if len(sums) < 2:
        return []
    members = random_subset(sorted(sums), feature_key(bytes.__new__(Key, key), feature))
    return subset_options(problem.statistics, part[1], feature, members, sums, missing)
