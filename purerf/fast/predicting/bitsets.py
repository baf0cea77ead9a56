"""Prediction without walking, for small forests whose leaves hold few distinct ballots.

Give each leaf of the forest one bit of a large integer. The answer to a question rules out
the leaves on its other side, and all the answers together leave one leaf in each tree. The
answers about one feature depend only on where its value falls among its thresholds, so they
are combined in advance. A row then costs one bisection and one `&` for each feature.
(The idea is that of QuickScorer, by Lucchese and others, 2015.)
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import and_, getitem, or_

from attrs import frozen

from purerf.fast.predicting.walks import Walk
from purerf.spec.data import Number

# Memory is the square of this, in bits.
MOST_LEAVES = 8192


@frozen
class Bitsets:
    """A forest, for rows that have no missing value."""

    thresholds: list[list[Number]]
    """Each feature's thresholds, in ascending order."""
    survivors: list[list[int]]
    """For each feature, and each number of its thresholds below a value, the leaves left."""
    ballots: list[tuple[int, int]]
    """Each packed ballot, and the leaves that cast it."""

    def summed(self, row: Sequence[Number]) -> int:
        places = map(bisect_left, self.thresholds, row)
        reached: int = reduce(and_, map(getitem, self.survivors, places))
        total = 0
        for ballot, leaves in self.ballots:
            total += ballot * (reached & leaves).bit_count()
        return total


def bitsets_of(walks: Sequence[Walk], feature_count: int) -> Bitsets | None:
    """None if the forest asks about anything but thresholds, or if walking it would be as quick."""
    nodes = _numbered_nodes(walks) if max(feature_count, 4) <= len(walks) else None
    if nodes is None:
        return None
    ballots: dict[int, int] = defaultdict(int)
    sides: list[dict[Number, list[int]]] = [
        defaultdict(lambda: [0, 0]) for _ in range(feature_count)
    ]
    below: list[int] = []  # The leaves under each subtree that awaits its parent, as in `fold`.
    for node, number in reversed(nodes):
        if type(node) is tuple:
            left, right = below.pop(), below.pop()
            both = sides[node[0] % feature_count][node[1]]
            both[:] = both[0] | left, both[1] | right
            below.append(left | right)
        else:
            ballots[node] |= 1 << number
            below.append(1 << number)
    if 4 * len(ballots) > len(walks):
        return None
    thresholds = [sorted(by_threshold) for by_threshold in sides]
    survivors = [
        _survivors([by_threshold[threshold] for threshold in order], sum(below))
        for by_threshold, order in zip(sides, thresholds)
    ]
    return Bitsets(thresholds, survivors, list(ballots.items()))


def _numbered_nodes(walks: Sequence[Walk]) -> list[tuple[Walk, int]] | None:
    """The nodes in preorder, each with the number of leaves before it."""
    nodes, pending, leaves = [], list(walks), 0
    while pending:
        node = pending.pop()
        nodes.append((node, leaves))
        if type(node) is not tuple:
            leaves += 1
        elif not isinstance(node[1], Number) or leaves > MOST_LEAVES:
            return None
        else:
            pending += node[3], node[2]
    return nodes


def _survivors(sides: list[list[int]], every_leaf: int) -> list[int]:
    """Thresholds below a value rule out their left sides, and the others their right sides."""
    lefts = accumulate([left for left, _ in sides], or_, initial=0)
    rights = list(accumulate([right for _, right in reversed(sides)], or_, initial=0))
    return [every_leaf & ~(left | right) for left, right in zip(lefts, reversed(rights))]
