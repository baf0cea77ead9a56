"""Extra-trees: the one random question of each feature, judged by its sums."""

from collections.abc import Sequence
from hashlib import shake_128
from math import isfinite

from purerf.fast.growing.kernels.exact import Proposal, best_division
from purerf.fast.growing.kernels.orderings import KernelProblem
from purerf.fast.growing.kernels.subsets import subset_options, sums_by_value
from purerf.fast.growing.problem import Division, as_key
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.advanced_trees.extra_trees import feature_key, random_subset, random_threshold
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.data import Number
from purerf.spec.questions import AtMost, IsMissing


def best_random(
    problem: KernelProblem, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
) -> Division | None:
    """The first best legal question of those that the features draw."""
    (rows, total), table, options = part, problem.table, list[Proposal]()
    for feature in features:
        missing = problem.missing_sums(rows, feature) if feature in table.missing_rows else 0
        if missing != total:
            propose = _subset if feature in table.categorical else _threshold
            options += propose(problem, part, feature, missing, key)
            if missing:
                options.append((IsMissing(feature), missing))
        if options and len(rows) == 2 and problem.allows_all:
            break  # Every split of two rows has the same gain, so the first one wins.
    return best_division(problem, part, options, bounds)


def drawn_threshold(low: Number, high: Number, node_key: bytes, feature: int) -> Number:
    """`random_threshold` with the feature's key. The usual case takes fewer calls here."""
    key = node_key + (2 + feature).to_bytes(4, "little")
    if isfinite(low) and isfinite(high):
        word = int.from_bytes(shake_128(key).digest(8), "little")
        (start, one), (end, other) = low.as_integer_ratio(), high.as_integer_ratio()
        start, end = start * other, end * one
        point = ((start << 64) + word * (end - start)) / (one * other << 64)
        if low <= point < high:
            return point + 0.0
    return random_threshold(low, high, as_key(key))


def _threshold(
    problem: KernelProblem, part: Part, feature: int, missing: Sums, key: bytes
) -> list[Proposal]:
    (rows, total), column = part, problem.table.numbers[feature]
    if missing:
        rows = [row for row in rows if column[row] == column[row]]
    values = [column[row] for row in rows]
    if (low := min(values)) == (high := max(values)):
        return []
    threshold, row_sums, left = drawn_threshold(low, high, key, feature), problem.row_sums, 0
    for row in rows:
        if column[row] <= threshold:
            left += row_sums[row]
    if not missing:
        return [(AtMost(feature, threshold, problem.is_heavier(left, total - left)), left)]
    return [(AtMost(feature, threshold, True), left + missing), (AtMost(feature, threshold), left)]


def _subset(
    problem: KernelProblem, part: Part, feature: int, missing: Sums, key: bytes
) -> list[Proposal]:
    sums, _ = sums_by_value(problem, part[0], feature)
    if len(sums) < 2:
        return []
    members = random_subset(sorted(sums), feature_key(as_key(key), feature))
    return subset_options(problem.statistics, part[1], feature, members, sums, missing)
