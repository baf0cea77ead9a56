"""Subsets of categories, from the sums of each category: `spec.subsets` in integers."""

from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, compress

from purerf.fast.growing.criteria import Additive
from purerf.fast.growing.kernels.exact import AdditiveProblem, Proposal, has_legal_sums
from purerf.fast.growing.problem import PreparedProblem
from purerf.fast.growing.statistics import Part, Statistics, Sums
from purerf.fast.growing.table import RowList
from purerf.spec.advanced_trees.monotone import Bounds
from purerf.spec.data import Category
from purerf.spec.questions import IsMissing, OneOf
from purerf.spec.subsets import FEW_CATEGORIES


def best_subset(
    problem: AdditiveProblem, part: Part, feature: int, bounds: Bounds
) -> Proposal | None:
    """The first best legal question about a categorical feature."""
    (rows, total), statistics = part, problem.statistics
    sums, missing = sums_by_value(problem, rows, feature)
    if len(sums) < (1 if missing else 2):
        return None

    lefts, members_at = _family(statistics, total, sums)
    if missing:
        lefts = [left + extra for left in lefts for extra in (missing, 0)] + [missing]
    legal = lefts
    if problem.has_size_limits or not statistics.allows_all:
        legal = [left for left in lefts if has_legal_sums(problem, total, left, bounds)]
    if not legal:
        return None
    left = legal[statistics.first_best(total, legal, bounds)]
    position, missing_right = divmod(lefts.index(left), 2 if missing else 1)
    if missing and 2 * position == len(lefts) - 1:
        return IsMissing(feature), missing
    members, missing_left = frozenset(members_at(position)), not missing_right if missing else None
    return _with_lighter_members(statistics, total, left, feature, members, sums, missing_left)


def sums_by_value(
    problem: PreparedProblem[Statistics], rows: RowList, feature: int
) -> tuple[dict[Category, Sums], Sums]:
    """The sums of the rows that have each category, and of the rows that have none."""
    sums = problem.sums_by_category(rows, feature)
    missing = sums.pop(None, 0)
    return sums, missing  # type: ignore[return-value]  # None is no longer a key.


def subset_options(
    statistics: Statistics,
    total: Sums,
    feature: int,
    members: frozenset[Category],
    sums: Mapping[Category, Sums],
    missing: Sums,
) -> list[Proposal]:
    """One subset, with the missing values on each side if there are any."""
    left = sum(map(sums.__getitem__, members))
    sides = [(True, left + missing), (False, left)] if missing else [(None, left)]
    return [
        _with_lighter_members(statistics, total, side, feature, members, sums, missing_left)
        for missing_left, side in sides
    ]


def _with_lighter_members(
    statistics: Statistics,
    total: Sums,
    left: Sums,
    feature: int,
    members: frozenset[Category],
    categories: Iterable[Category],
    missing_left: bool | None,
) -> Proposal:
    """Make the members the lighter side. `missing_left` is None if no value is missing."""
    excess = (left & statistics.weight_field) - (total - left & statistics.weight_field)
    if missing_left is None:
        missing_left = excess >= 0
    if excess > 0:
        return OneOf(feature, frozenset(categories) - members, not missing_left), total - left
    return OneOf(feature, members, missing_left), left


def _family(
    statistics: Additive, total: Sums, sums: Mapping[Category, Sums]
) -> tuple[list[Sums], Callable[[int], Iterable[Category]]]:
    """The sums of each subset that is tried, and a function from a position to its members.

    Only the winner's members are ever listed, so many categories cost a sort and no more.
    """
    categories, keys = sorted(sums), statistics.category_orders(total, sums)
    if len(keys) > 1 and len(categories) <= FEW_CATEGORIES:
        lefts = [0]
        for category in categories[:-1]:
            lefts += [left + sums[category] for left in lefts]
        bits = range(len(categories))
        return lefts[1:], lambda at: compress(categories, [at + 1 >> bit & 1 for bit in bits])

    orders, lefts = [sorted(categories, key=key) for key in keys], []
    for order in orders:
        lefts += accumulate(map(sums.__getitem__, order[:-1]))

    def members(position: int) -> list[Category]:
        which, last = divmod(position, len(categories) - 1)
        return orders[which][: last + 1]

    return lefts, members
