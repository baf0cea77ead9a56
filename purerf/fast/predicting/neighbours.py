"""`spec.forest_uses.neighbours` for many rows: group the rows by leaf once, and add in integers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from math import lcm

from purerf.fast.predicting.walks import probe_of, summed, walk_of
from purerf.spec.data import Bag, Row
from purerf.spec.tree import Leaf, Tree


class Routing:
    """Some rows, ready to be sent down trees."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.probes, self.feature_count = list(map(probe_of, rows)), len(rows[0]) if rows else 0

    def through(self, tree: Tree) -> tuple[list[Leaf], list[int]]:
        """A tree's leaves, and for each row the position of its own among them."""
        leaves: list[Leaf] = []

        def number(leaf: Leaf) -> int:
            leaves.append(leaf)
            return len(leaves) - 1

        walks = [walk_of(tree, self.feature_count, number)]
        return leaves, [summed(walks, probe, 0) for probe in self.probes]


def grouped(bag: Iterable[int], reached: Sequence[int], leaf_count: int) -> list[list[int]]:
    """The rows of a bag in each leaf, given the leaf that each row of the table reaches."""
    groups: list[list[int]] = [[] for _ in range(leaf_count)]
    for row in bag:
        groups[reached[row]].append(row)
    return groups


def whole_neighbour_weights(groups: Sequence[Bag], weights: Sequence[int]) -> Mapping[int, int]:
    """Whole numbers in proportion to a row's neighbour weights, given its group in each tree."""
    totals = [sum(map(weights.__getitem__, group)) for group in groups]
    common, found = lcm(*totals), defaultdict[int, int](int)
    for group, total in zip(groups, totals):
        part = common // total
        for row in group:
            found[row] += part * weights[row]
    return found


def shared_leaves(trees: Iterable[Tree], rows: Sequence[Row]) -> Iterator[Counter[int]]:
    """For each row, in how many trees it shares a leaf with each row that it ever meets."""
    routing, by_tree = Routing(rows), []
    for leaves, reached in map(routing.through, trees):
        groups = grouped(range(len(rows)), reached, len(leaves))
        by_tree.append([groups[leaf] for leaf in reached])
    return (Counter(chain.from_iterable(groups)) for groups in zip(*by_tree))
