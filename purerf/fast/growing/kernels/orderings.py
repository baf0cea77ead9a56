"""Orderings: a node's rows sorted by a numeric feature, and the thresholds between them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from purerf.fast.growing.problem import Division, PreparedProblem
from purerf.fast.growing.statistics import Part, Statistics, Sums
from purerf.fast.growing.table import RowList, divided_at
from purerf.spec.data import Number
from purerf.spec.questions import AtMost
from purerf.spec.splits import threshold_between

# In a smaller node, it is quickest to sort all the rows and to sweep them all.
SHORTCUTS_FROM = 64

KernelProblem: TypeAlias = PreparedProblem[Statistics]

# A feature, its sort keys, rows in ascending order of those, the sums of the rows that are left
# of all these, and whether missing values are on the left.
Ordering: TypeAlias = tuple[int, Sequence[Number], RowList, Sums, bool]

# The float score of a threshold, its ordering, and the first row to its right.
Contender: TypeAlias = tuple[float, Ordering, int]

# The sums of a threshold's left side, its ordering, and how many of that one's rows are left of it.
Cut: TypeAlias = tuple[Sums, Ordering, int]


def orderings_of(problem: KernelProblem, part: Part, features: Sequence[int]) -> list[Ordering]:
    """Orderings that hold every threshold whose two sides are large enough, and no other."""
    (rows, _), table = part, problem.table
    if len(rows) >= SHORTCUTS_FROM or problem.has_size_limits or table.missing_rows:
        return _orderings_in_general(problem, part, features)
    orderings: list[Ordering] = []
    for feature in features:  # Most nodes are small, and need only this.
        keys, order = table.keys[feature], rows[:]
        order.sort(key=keys.__getitem__)
        orderings.append((feature, keys, order, 0, False))
    return orderings


def _orderings_in_general(
    problem: KernelProblem, part: Part, features: Sequence[int]
) -> list[Ordering]:
    (rows, total), table = part, problem.table
    orderings: list[Ordering] = []
    members = problem.members(rows) if len(rows) >= SHORTCUTS_FROM else None
    for feature in features:
        keys, start = table.keys[feature], 0
        missing = problem.missing_sums(rows, feature) if feature in table.missing_rows else 0
        if members and len(rows) == len(keys):
            order = table.sorted_rows(feature)
        elif members:
            order = [row for row in table.sorted_rows(feature) if members[row]]
        else:
            order = [row for row in rows if keys[row] == keys[row]] if missing else rows[:]
            order.sort(key=keys.__getitem__)
        if not order or (lowest := keys[order[0]]) == keys[order[-1]]:
            continue
        if len(order) >= SHORTCUTS_FROM and keys[order[len(order) // 2]] == lowest:
            # Most rows have the lowest value, as in a sparse column. The last stands for them all.
            order = order[bisect_right(order, lowest, key=keys.__getitem__) - 1 :]
            start = total - missing - problem.sums_of(order)
        if missing:
            orderings += _trimmed(problem, (feature, keys, order, start + missing, True), 0)
        if problem.has_size_limits:
            orderings += _trimmed(problem, (feature, keys, order, start, False), missing)
        else:
            orderings.append((feature, keys, order, start, False))
    return orderings


def _trimmed(problem: KernelProblem, ordering: Ordering, end: Sums) -> list[Ordering]:
    """Drop rows from both ends until every threshold is legal in size. `end` lies to the right."""
    if not problem.has_size_limits:
        return [ordering]
    feature, keys, order, start, missing_left = ordering
    row_sums, is_large_enough = problem.row_sums, problem.is_large_enough
    first, last = 0, len(order) - 1
    while first < last and not is_large_enough(more := start + row_sums[order[first]]):
        start, first = more, first + 1
    while first < last and not is_large_enough(more := end + row_sums[order[last]]):
        end, last = more, last - 1
    return [(feature, keys, order[first : last + 1], start, missing_left)] if first < last else []


def every_cut(problem: KernelProblem, ordering: Ordering) -> Iterator[Cut]:
    """The thresholds of an ordering, in ascending order."""
    _, keys, order, left, _ = ordering
    row_sums, previous = problem.row_sums, keys[order[0]]
    for position, row in enumerate(order):
        if keys[row] != previous:
            previous = keys[row]
            yield left, ordering, position
        left += row_sums[row]


def cuts_of(problem: KernelProblem, contenders: list[Contender], floor: float) -> list[Cut]:
    """The contenders that reach the floor, with their exact sums.

    Those of one ordering come in order, so however many there are, one pass adds them all up.
    """
    cuts: list[Cut] = []
    row_sums, current = problem.row_sums, None
    for score, ordering, row in contenders:
        if score >= floor:
            order = ordering[2]
            if ordering is not current:
                current, left, done = ordering, ordering[3], 0
            position = order.index(row, done)
            for moved in order[done:position]:
                left += row_sums[moved]
            done = position
            cuts.append((left, ordering, position))
    return cuts


def in_order_of_ties(cuts: list[Cut], features: Sequence[int]) -> list[Cut]:
    """By feature, then by threshold, then with missing values on the left first."""
    place = {feature: place for place, feature in enumerate(features)}

    def precedence(cut: Cut) -> tuple[int, Number, bool]:
        _, (feature, keys, order, _, missing_left), position = cut
        return place[feature], keys[order[position]], not missing_left

    return sorted(cuts, key=precedence)


def division_at(problem: KernelProblem, part: Part, cut: Cut) -> Division:
    """A cut's question and its two sides."""
    rows, total = part
    sums, (feature, keys, order, _, missing_left), position = cut
    below, above = keys[order[position - 1]], keys[order[position]]
    if len(order) == len(rows):
        left, right = (order[:position], sums), (order[position:], total - sums)
    else:
        left_rows, right_rows = divided_at(rows, keys, below, missing_left)
        left, right = (left_rows, sums), (right_rows, total - sums)
    return at_most(problem, feature, below, above, missing_left, left, right), left, right


def division_between(
    problem: KernelProblem,
    part: Part,
    feature: int,
    below: Number,
    above: Number,
    missing_left: bool,
    left_sums: Sums | None = None,
) -> Division:
    """The question that tells two neighbouring sort keys apart, and its two sides."""
    table = problem.table
    threshold = below if table.edges[feature] is None else table.edge_at[feature][below]
    _, left, right = problem.divided(part, AtMost(feature, threshold, missing_left), left_sums)
    return at_most(problem, feature, below, above, missing_left, left, right), left, right


def at_most(
    problem: KernelProblem,
    feature: int,
    below: Number,
    above: Number,
    missing_left: bool,
    left: Part,
    right: Part,
) -> AtMost:
    """The question that tells two neighbouring sort keys apart.

    For two floats or two ints, `(a + b) / 2` is the rounded midpoint unless it overflows:
    either the sum is exact, or it is large enough for its halving to be exact.
    """
    table = problem.table
    missing = table.missing_rows.get(feature)
    if not missing_left and (not missing or missing.isdisjoint(right[0])):
        weight_field = problem.statistics.weight_field
        missing_left = left[1] & weight_field >= right[1] & weight_field
    if table.edges[feature] is not None:
        return AtMost(feature, table.edge_at[feature][below], missing_left)
    threshold, placement = (below + above) / 2 + 0.0, problem.limits.thresholds
    if placement != "midpoint" or type(below) is not type(above) or not below <= threshold < above:
        threshold = threshold_between(below, above, placement)
    return AtMost(feature, threshold, missing_left)
