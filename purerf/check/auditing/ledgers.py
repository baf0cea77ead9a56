"""Ledgers: the exact accounts of one tree's rows. Every gain here is times its node's weight."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

from attrs import frozen

from purerf.fast.merit import first_best
from purerf.fast.search import FastSearch
from purerf.spec.data import Dataset
from purerf.spec.logarithms import Exact, LogSum
from purerf.spec.questions import Question
from purerf.spec.search import Split

# A node's rows, and their sums in the ledger's own form.
Node: TypeAlias = tuple[list[int], Any]


class Ledger(Protocol):
    """What the judge needs to know."""

    @property
    def root(self) -> Node: ...
    def divide(self, node: Node, question: Question, /) -> tuple[Node, Node]: ...
    def count(self, node: Node, /) -> int: ...
    def weight(self, node: Node, /) -> Fraction: ...
    def is_pure(self, node: Node, /) -> bool: ...
    def varies(self, node: Node, feature: int, /) -> bool: ...
    def best(self, node: Node, features: Sequence[int], /) -> Split[Node] | None: ...
    def gain(self, left: Node, right: Node, /) -> Exact: ...

    def exceeds(self, one: Split[Node], other: Split[Node], /) -> bool:
        """Whether one split of a node gains more than another."""

    def impurity(self, node: Node, /) -> Exact:
        """All that splits could ever gain."""

    def scale(self, node: Node, /) -> Fraction:
        """The size of the sums that a gain is a difference of, and so of their rounding."""


@frozen
class CartLedger:
    """The fast search, in the data's own units."""

    search: FastSearch
    data: Dataset
    unit: Fraction
    """The weight that one packed unit stands for."""
    least_size: int = 0
    """1 if the targets are differences of shares, which err in proportion to 1 however small."""

    @property
    def root(self) -> Node:
        return self.search.root

    def divide(self, node: Node, question: Question) -> tuple[Node, Node]:
        return self.search.divide(node, question)

    def count(self, node: Node) -> int:
        return self.search.count(node)

    def weight(self, node: Node) -> Fraction:
        return self.unit * self.search.table.packing.weight(node[1])

    def is_pure(self, node: Node) -> bool:
        return self.search.is_pure(node)

    def varies(self, node: Node, feature: int) -> bool:
        return len(self.search.values(node, feature)) > 1

    def best(self, node: Node, features: Sequence[int]) -> Split[Node] | None:
        return self.search.best_split(node, features, None)

    def gain(self, left: Node, right: Node) -> Exact:
        return self.unit * self.search.root_weight * self.search.decrease(left, right)

    def exceeds(self, one: Split[Node], other: Split[Node]) -> bool:
        table, lefts = self.search.table, [other[1][1], one[1][1]]
        return first_best(table.growth.criterion, table.packing, one[1][1] + one[2][1], lefts) == 1

    def impurity(self, node: Node) -> Exact:
        packing, rows = self.search.table.packing, sorted(set(node[0]))
        whole, sums = packing.weight(node[1]), packing.sums(node[1])
        if self.search.table.growth.criterion == "entropy":
            return self.unit * LogSum(((whole, whole), *[(-part, part) for part in sums if part]))
        if self.data.schema.labels:
            return self.unit * (whole - Fraction(sum(part * part for part in sums), whole))
        tallies = [self.search.drawn.tallies[row] for row in rows]
        squares = sum(packing.sums(one)[0] ** 2 // packing.weight(one) for one in tallies)
        return self.unit * (squares - Fraction(sums[0] ** 2, whole)) / packing.scale**2

    def size(self, node: Node) -> Fraction:
        """The largest target, or 1 for labels."""
        if self.data.schema.labels:
            return Fraction(1)
        return Fraction(max(map(abs, map(self.search.table.targets.__getitem__, node[0]))))

    def scale(self, node: Node) -> Fraction:
        size = self.size(node)
        return self.weight(node) * size * max(size, Fraction(self.least_size))


def cart_ledger(search: FastSearch, data: Dataset, least_size: int = 0) -> CartLedger:
    """The ledger of a search on this data."""
    row, table = search.root[0][0], search.table
    unit = Fraction(data.weights[row]) / table.packing.weight(table.tallies[row])
    return CartLedger(search, data, unit, least_size)
