"""Extra-trees: the one random question of each feature, judged by its sums."""

from collections.abc import Sequence

from purerf.fast.growing.kernels.exact import Option, best_division
from purerf.fast.growing.kernels.orderings import Problem
from purerf.fast.growing.kernels.subsets import subset_options, sums_by_value
from purerf.fast.growing.problem import Division
from purerf.fast.growing.statistics import Part, Sums
from purerf.spec.keys import Key
from purerf.spec.monotone import Bounds
from purerf.spec.other_trees.extra import feature_key, random_subset, random_threshold
from purerf.spec.questions import AtMost, IsMissing


def best_random(
    problem: Problem, part: Part, features: Sequence[int], bounds: Bounds, key: bytes
) -> Division | None:
    """The first best legal question of those that the features draw."""
    options: list[Option] = []
    node_key = bytes.__new__(Key, key)
    for feature in features:
        propose = _subset if feature in problem.table.categorical else _threshold
        missing = problem.missing_sums(part[0], feature)
        if missing != part[1]:
            options += propose(problem, part, feature, missing, feature_key(node_key, feature))
            if missing:
                options.append((IsMissing(feature), missing))
    return best_division(problem, part, options, bounds)


def _threshold(problem: Problem, part: Part, feature: int, missing: Sums, key: Key) -> list[Option]:
    (rows, total), column = part, problem.table.columns[feature]
    if missing:
        rows = [row for row in rows if column[row] == column[row]]
    values = list(map(column.__getitem__, rows))
    if (low := min(values)) == (high := max(values)):
        return []
    threshold, row_sums = random_threshold(low, high, key), problem.row_sums
    left = sum([row_sums[row] for row in rows if column[row] <= threshold])
    if missing:
        sides = [(True, left + missing), (False, left)]
    else:
        weight = problem.statistics.weight
        sides = [(weight(left) >= weight(total - left), left)]
    return [(AtMost(feature, threshold, side), sums) for side, sums in sides]


def _subset(problem: Problem, part: Part, feature: int, missing: Sums, key: Key) -> list[Option]:
    sums = sums_by_value(problem, part[0], feature)
    sums.pop(None, None)
    if len(sums) < 2:
        return []
    members = random_subset(sorted(sums), key)
    return subset_options(problem.statistics, part[1], feature, members, sums, missing)
