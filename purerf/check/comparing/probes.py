"""Probes: rows that reach each node, and there lie on both sides of its question.

A wrong turn shows only if the two sides would answer differently for that very row. So a
probe's other features are chosen to lead to two different leaves, wherever any choice does.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf, nextafter
from typing import NamedTuple

from attrs import field, frozen

from purerf.check.comparing.boxes import Box, BoxedTree, Overlap, Pin, Subtree, overlaps
from purerf.check.comparing.domain import Domain, domains_of, thresholds_in
from purerf.check.comparing.reference import FLOAT32_ROUNDING, Reference, distance
from purerf.check.comparing.scatter import least_saturated, scattered_rows
from purerf.check.comparing.values import neighbours, positions, special_values, values_to_probe
from purerf.spec.data import Row
from purerf.spec.model import Model
from purerf.spec.questions import AtMost
from purerf.spec.tree import Leaf, preorder

# One search for two different leaves looks at no more pairs of nodes than this.
MOST_PAIRS = 100_000


class Probe(NamedTuple):
    """A row, and the node and the feature that it tests. A tree of -1 means that it tests none."""

    row: Row
    tree: int = -1
    node: int = 0
    feature: int = -1
    control: Row | None = None
    """The same row with an ordinary value on the same side, if its own is not one."""
    leaf: int = -1
    """Where the row ends in that tree."""


@frozen
class Probes:
    """All the probes of a model, and how many nodes they reach."""

    probes: Sequence[Probe]
    nodes: int
    reached: int
    abandoned: int
    """How many searches for two different leaves were given up."""
    domains: Sequence[Domain]


def probes_for(
    model: Model, float32_only: bool, *, missing: bool = True, enough: float = inf
) -> Probes:
    """Rows that the model's library accepts. With `enough`, stop once there are that many."""
    reference, domains = Reference(model), domains_of(model, float32_only, missing)
    usual, scattered = tuple(domain.usual for domain in domains), scattered_rows(reference, domains)
    # Where a probability is near 0 or 1, a wrong leaf hardly changes it.
    saturates = reference.link in ("logistic", "softmax")
    starts = least_saturated(reference, [usual, *scattered]) if saturates else None
    found: dict[tuple[Row, str], Probe] = {}
    reached = abandoned = 0
    for index in range(len(reference.trees)):
        start = starts[reference.scores_of(index)[0]] if starts else usual
        prober = _Prober(reference, index, domains, start)
        for node, box in prober.tree.reachable({}):
            reached += 1
            for probe in prober.probes_at(node, box):
                value = probe.row[probe.feature]  # A dictionary would take -0.0 for 0.0.
                found.setdefault((probe.row, repr(value) if value == 0 else ""), probe)
            if len(found) >= enough:
                break
        abandoned += len(prober.abandoned)
        if len(found) >= enough:
            break
    for row in usual, *scattered:
        found.setdefault((row, ""), Probe(row))
    nodes = sum(len(preorder(tree)) for tree in reference.trees)
    return Probes(list(found.values()), nodes, reached, abandoned, domains)


@frozen(eq=False)
class _Prober:
    """The maker of one tree's probes, which stay as near to a starting row as they can."""

    reference: Reference
    index: int
    domains: Sequence[Domain]
    start: Row
    abandoned: set[int] = field(factory=set, init=False)

    @cached_property
    def tree(self) -> BoxedTree:
        root = self.reference.trees[self.index]
        nodes, thresholds = preorder(root), thresholds_in([root])
        values = {
            feature: values_to_probe(
                self.domains[feature], thresholds.get(feature, ()), self.start[feature]
            )
            for feature in {node.feature for node in nodes if not isinstance(node, Leaf)}
        }
        return BoxedTree(nodes, values)

    @cached_property
    def _special(self) -> dict[int, int]:
        """For each feature, the values that are tried at every question about it."""
        return {
            feature: values.where({None, *special_values(values.domain)}.__contains__)
            for feature, values in self.tree.values.items()
        }

    @cached_property
    def _leaves(self) -> dict[int, tuple[float, ...]]:
        return {
            at: tuple(self.reference.weighted(self.index, node))
            for at, node in enumerate(self.tree.nodes)
            if isinstance(node, Leaf)
        }

    @cached_property
    def _ranges(self) -> list[list[tuple[float, float]]]:
        columns = zip(*self._leaves.values())
        return [self.tree.ranges(dict(zip(self._leaves, column))) for column in columns]

    def probes_at(self, at: int, box: Box) -> Iterator[Probe]:
        """An ordinary value on each side of a node, and each special value that reaches it."""
        if self.tree.is_leaf(at):
            return
        feature = self.tree.question(at).feature
        values, tried = self.tree.values[feature], self._tried_at(at)
        leaves, row = None, list(self.start)
        for side, goes_left in zip(self.tree.masks(at, box), (True, False)):
            if not side:
                continue
            plain = values.nearest(side, self.start[feature])
            for position in [plain, *positions(side & tried & ~(1 << plain))]:
                pin = Pin(feature, position)
                if leaves is None or not self._still_reached(at, leaves, pin):
                    leaves = self._different_leaves(at, box, pin)
                    row = self._row_in(leaves.box)
                row[feature] = values.listed[plain]
                control = None if values.ordinary >> position & 1 else tuple(row)
                row[feature] = values.listed[position]
                leaf = leaves.one if goes_left else leaves.other
                yield Probe(tuple(row), self.index, at, feature, control, leaf)

    def _tried_at(self, at: int) -> int:
        question = self.tree.question(at)
        special, values = self._special[question.feature], self.tree.values[question.feature]
        if not isinstance(question, AtMost):
            return special
        beside = neighbours(question.threshold)
        low, high = (values.count_at_most(x) for x in (nextafter(min(beside), -inf), max(beside)))
        return (1 << high) - (1 << low) | special

    def _still_reached(self, at: int, leaves: Overlap, pin: Pin) -> bool:
        """Whether two leaves that served one value serve another too, and are far enough apart."""
        tree = self.tree
        return (
            tree.settle(at + 1, leaves.box, pin) == leaves.one
            and tree.settle(tree.rights[at], leaves.box, pin) == leaves.other
            and self._gap(leaves) >= self._wanted(at)
        )

    def _different_leaves(self, at: int, box: Box, pin: Pin) -> Overlap:
        """A leaf on each side of a node: two that differ clearly, or else as much as any do."""
        sides = Subtree(self.tree, at + 1, pin), Subtree(self.tree, self.tree.rights[at], pin)
        best, wanted, pairs = next(overlaps(*sides, box)), self._wanted(at), 0

        def could_be_better(one: int, other: int) -> bool:
            nonlocal pairs
            if (pairs := pairs + 1) > MOST_PAIRS:
                self.abandoned.add(at)
            return pairs <= MOST_PAIRS and self._widest(one, other) > 2 * self._gap(best)

        better = overlaps(*sides, box, could_be_better)
        while self._gap(best) < wanted and (found := next(better, None)):
            best = found
        return best

    def _wanted(self, at: int) -> float:
        """A gap that stands well clear of rounding, or is near the most that this node allows."""
        return min(self._clear_of_rounding, self._widest(at + 1, self.tree.rights[at]) / 2)

    @cached_property
    def _clear_of_rounding(self) -> float:
        return 64 * self.reference.score_error(self.reference.magnitude, FLOAT32_ROUNDING)

    def _gap(self, leaves: Overlap) -> float:
        return distance(self._leaves[leaves.one], self._leaves[leaves.other])

    def _widest(self, one: int, other: int) -> float:
        """The largest gap between a leaf under one node and a leaf under another."""
        ends = ((ranges[one], ranges[other]) for ranges in self._ranges)
        return max(max(a[1] - b[0], b[1] - a[0]) for a, b in ends)

    def _row_in(self, box: Box) -> list[object]:
        row = list(self.start)
        for feature, mask in box.items():
            values = self.tree.values[feature]
            row[feature] = values.listed[values.nearest(mask, row[feature])]
        return row
