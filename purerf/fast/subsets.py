"""Categorical candidates, from one tally for each category: `spec.splits.subsets` in integers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, compress

from purerf.fast.merit import first_best
from purerf.fast.table import Drawn, Node
from purerf.fast.tallies import Packing, Tally
from purerf.spec.data import Category, Value
from purerf.spec.questions import IsMissing, OneOf, Question
from purerf.spec.splits import FEW_CATEGORIES, numbered_subset


def best_subset(drawn: Drawn, node: Node, feature: int) -> tuple[Question, Tally] | None:
    """The best legal question about a categorical feature, and the tally of its left side."""
    (rows, total), table, packing = node, drawn.table, drawn.table.packing
    tallies = tallies_by_category(drawn, rows, feature)
    if len(tallies) == 1:
        return None

    missing = tallies.pop(None, 0)
    lefts, members_at = subset_tallies(packing, total, tallies)
    if missing:
        lefts = [left + extra for left in lefts for extra in (missing, 0)] + [missing]
    legal, least = lefts, table.growth.min_samples_leaf
    if least > 1 and not (
        legal := [left for left in lefts if packing.is_legal(total, left, least)]
    ):
        return None
    left = legal[first_best(table.growth.criterion, packing, total, legal)]
    position, missing_right = divmod(lefts.index(left), 2 if missing else 1)
    if missing and 2 * position == len(lefts) - 1:
        return IsMissing(feature), missing

    members, missing_left = frozenset(members_at(position)), not missing_right if missing else None
    return lighter_first(packing, total, left, feature, members, tallies, missing_left)


def tallies_by_category(drawn: Drawn, rows: list[int], feature: int) -> dict[Value, Tally]:
    """None stands for the missing values."""
    column, of_row = drawn.table.columns[feature], drawn.tallies
    tallies: dict[Value, Tally] = {}
    for row in rows:
        category = column[row]
        tallies[category] = tallies.get(category, 0) + of_row[row]
    return tallies


def lighter_first(
    packing: Packing,
    total: Tally,
    left: Tally,
    feature: int,
    members: frozenset[Category],
    categories: Iterable[Category],
    missing_left: bool | None,
) -> tuple[Question, Tally]:
    """A subset's question and its left side. `missing_left` is None if nothing is missing."""
    excess = packing.weight(left) - packing.weight(total - left)
    if missing_left is None:
        missing_left = excess >= 0
    if excess > 0:
        return OneOf(feature, frozenset(categories) - members, not missing_left), total - left
    return OneOf(feature, members, missing_left), left


def subset_tallies(
    packing: Packing, total: Tally, tallies: Mapping[Category, Tally]
) -> tuple[list[Tally], Callable[[int], list[Category]]]:
    """The tally of each subset in the family, and a function from a position to its members.

    Only the winner's members are ever listed, so many categories cost a sort and no more.
    """
    categories = sorted(tallies)
    shifts: Sequence[int] = packing.shifts
    if len(shifts) > 2:  # Only the classes in the node count.
        shifts = list(compress(shifts, packing.sums(total)))
    if len(shifts) > 2 and len(categories) <= FEW_CATEGORIES:
        sums = [0]
        for category in categories[:-1]:
            sums += [tally + tallies[category] for tally in sums]
        return sums[1:], lambda position: numbered_subset(categories, position + 1)

    orders = [
        sorted(categories, key=_mean(packing, shift, tallies))
        for shift in (shifts if len(shifts) > 2 else shifts[-1:])
    ]
    sums = []
    for order in orders:
        sums += accumulate(map(tallies.__getitem__, order[:-1]))

    def members(position: int) -> list[Category]:
        which, last = divmod(position, len(categories) - 1)
        return orders[which][: last + 1]

    return sums, members


def _mean(
    packing: Packing, shift: int, tallies: Mapping[Category, Tally]
) -> Callable[[Category], int]:
    """A sort key that orders categories exactly as one field over their weight does.

    Two different fractions whose denominators are under 2**bits differ by more than
    2**(-2 * bits), so that many binary places tell them apart.
    """
    bits, mask = packing.bits, packing.mask
    field = -1 if shift == packing.shifts[-1] else mask

    def mean(category: Category) -> int:
        tally = tallies[category]
        return ((tally >> shift & field) << 2 * bits) // (tally >> bits & mask)

    return mean
