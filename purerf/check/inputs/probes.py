"""Probes: rows that reach each node, and there lie on both sides of its question.

A wrong turn shows only if the two sides would answer differently for that very row. So a
probe's other features are chosen to lead to two different leaves, wherever any choice does.
"""

from collections.abc import Sequence
from functools import cached_property
from math import inf, nextafter
from typing import NamedTuple

from attrs import frozen

from purerf.backends.replaying import thresholds_in
from purerf.check.inputs.boxes import Box, BoxedTree, Descent, Overlap, Pin, overlaps
from purerf.check.inputs.domains import Domain, Scope
from purerf.check.inputs.extremes import extremes_of, unused_feature_rows
from purerf.check.inputs.ordinary_rows import Steering, scattered_rows, steerings
from purerf.check.inputs.values import (
    always_probed,
    positions,
    values_to_probe,
)
from purerf.check.reference import Reference, distance
from purerf.spec.data import Row, Value
from purerf.spec.questions import AtMost
from purerf.spec.tree import Leaf
from purerf.tolerance import CLEARLY, FLOAT32_ROUNDING

# One search for two different leaves looks at no more pairs of nodes than this.
MOST_PAIRS = 100_000


class Probe(NamedTuple):
    """A row, and the node and the feature that it tests. A tree of -1 means that it tests none."""

    row: Row
    tree: int = -1
    node: int = 0
    feature: int = -1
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


def probes_for(reference: Reference, scope: Scope, enough: float = inf) -> Probes:
    """Rows of the scope that test every node. With `enough`, stop once there are that many."""
    usual = tuple(domain.usual for domain in scope.domains)
    scattered = scattered_rows(reference, scope)
    steering = steerings(reference, [usual, *scattered])
    extremes = extremes_of(reference, scope)
    found: dict[tuple[Row, str], Probe] = {}
    reached = abandoned = 0
    for index in range(len(reference.trees)):
        score = reference.scores_of(index)[0]
        own = steering[score] if steering else None
        start = own.middle if own else usual
        prober = _Prober(reference, index, scope.domains, start, own, extremes[score].starts)
        for node, box in prober.tree.reachable({}):
            reached += 1
            probes, is_given_up = prober.probes_at(node, box)
            if is_given_up:
                abandoned += 1
            for probe in probes:
                value = probe.row[probe.feature]  # A dictionary would take -0.0 for 0.0.
                found.setdefault((probe.row, repr(value) if value == 0 else ""), probe)
            if len(found) >= enough:
                break
        if len(found) >= enough:
            break
    unused = unused_feature_rows(reference, scope, [usual, *scattered[:2]])
    corners = (row for one in extremes for row in one.corners)
    for row in usual, *scattered, *corners, *unused:
        found.setdefault((row, ""), Probe(row))
    nodes = sum(map(len, reference.nodes))
    return Probes(list(found.values()), nodes, reached, abandoned)


@frozen(eq=False)
class _Prober:
    """The maker of one tree's probes, which stay as near to a starting row as they can."""

    reference: Reference
    index: int
    domains: Sequence[Domain]
    start: Row
    steering: Steering | None
    extremes: Sequence[Row]
    """Each leaf is also tried as near as it can be to each of these rows."""

    @cached_property
    def tree(self) -> BoxedTree:
        nodes = self.reference.nodes[self.index]
        thresholds = thresholds_in([self.reference.trees[self.index]])
        values = {
            feature: values_to_probe(
                self.domains[feature], sorted(thresholds.get(feature, ())), self.start[feature]
            )
            for feature in {node.feature for node in nodes if not isinstance(node, Leaf)}
        }
        return BoxedTree(nodes, values)

    @cached_property
    def _special(self) -> dict[int, int]:
        """For each feature, the values that are tried at every question about it."""
        return {
            feature: values.where({None, *always_probed(values.domain)}.__contains__)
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

    def probes_at(self, at: int, box: Box) -> tuple[list[Probe], bool]:
        """An ordinary value on each side of a node, and each special value that reaches it.

        The flag says whether a search for two different leaves was given up.
        """
        if self.tree.is_leaf(at):
            return [
                Probe(self._moved_into(box, row), self.index, at) for row in self.extremes
            ], False
        feature = self.tree.question(at).feature
        values, tried = self.tree.values[feature], self._tried_at(at)
        sides, wanted = self.tree.masks(at, box), self._wanted(at)
        asked_again = (self._features[at + 1] | self._features[self.tree.rights[at]]) >> feature & 1
        leaves, row, clear = None, list(self.start), False
        probes, is_given_up = [], False
        for side in filter(None, sides):
            plain = values.nearest(side, self.start[feature])
            for position in [plain, *positions(side & tried & ~(1 << plain))]:
                pin = Pin(feature, position)
                if not leaves or (asked_again and not (clear and self._reaches(at, leaves, pin))):
                    leaves, pairs = self._different_leaves(at, box, pin, wanted)
                    is_given_up = is_given_up or pairs > MOST_PAIRS
                    row, clear = self._row_in(leaves.box, pin), self._gap(leaves) >= wanted
                row[feature] = values.listed[position]
                leaf = leaves.one if side == sides[0] else leaves.other
                probes.append(Probe(tuple(row), self.index, at, feature, leaf))
        return probes, is_given_up

    @cached_property
    def _features(self) -> list[int]:
        """For each node, a mask of the features that it or a node under it asks about."""
        tree, masks = self.tree, [0] * len(self.tree.nodes)
        for at in sorted(tree.rights, reverse=True):
            masks[at] = 1 << tree.question(at).feature | masks[at + 1] | masks[tree.rights[at]]
        return masks

    def _tried_at(self, at: int) -> int:
        question = self.tree.question(at)
        special, values = self._special[question.feature], self.tree.values[question.feature]
        if not isinstance(question, AtMost):
            return special
        beside = values.domain.neighbours(question.threshold)
        low, high = (values.count_at_most(x) for x in (nextafter(min(beside), -inf), max(beside)))
        return (1 << high) - (1 << low) | special

    def _reaches(self, at: int, leaves: Overlap, pin: Pin) -> bool:
        """Whether the two leaves that served another value serve this one too."""
        left, right = (
            self.tree.settle(top, leaves.box, pin) for top in (at + 1, self.tree.rights[at])
        )
        return (left, right) == (leaves.one, leaves.other)

    def _different_leaves(self, at: int, box: Box, pin: Pin, wanted: float) -> tuple[Overlap, int]:
        """A leaf on each side of a node, and how many pairs were tried to find them.

        The two have the wanted gap, or else half of the widest gap.
        """
        sides = Descent(self.tree, at + 1, pin), Descent(self.tree, self.tree.rights[at], pin)
        best, pairs = next(overlaps(*sides, box)), 0
        gap = self._gap(best)

        def could_be_better(one: int, other: int) -> bool:
            nonlocal pairs
            pairs += 1
            return pairs <= MOST_PAIRS and self._widest(one, other) > 2 * gap

        better = overlaps(*sides, box, could_be_better)
        while gap < wanted and (found := next(better, None)):
            best, gap = found, self._gap(found)
        return best, pairs

    def _wanted(self, at: int) -> float:
        """A gap that stands well clear of rounding, or is near the most that this node allows."""
        return min(self._clear_of_rounding, self._widest(at + 1, self.tree.rights[at]) / 2)

    @cached_property
    def _clear_of_rounding(self) -> float:
        return CLEARLY**2 * self.reference.score_error(self.reference.magnitude, FLOAT32_ROUNDING)

    def _gap(self, leaves: Overlap) -> float:
        return distance(self._leaves[leaves.one], self._leaves[leaves.other])

    def _widest(self, one: int, other: int) -> float:
        """The largest gap between a leaf under one node and a leaf under another."""
        ends = ((ranges[one], ranges[other]) for ranges in self._ranges)
        return max(max(a[1] - b[0], b[1] - a[0]) for a, b in ends)

    def _moved_into(self, box: Box, start: Row) -> Row:
        """A row, with only those values changed that are outside a box."""
        row = list(start)
        for feature, mask in box.items():
            values = self.tree.values[feature]
            if not values.includes(mask, row[feature]):
                row[feature] = values.listed[values.nearest(mask, row[feature])]
        return tuple(row)

    def _row_in(self, box: Box, pin: Pin) -> list[Value]:
        masks = box | {pin.feature: 1 << pin.position}

        def fitted(start: Row) -> Row:
            row = list(start)
            for feature, mask in masks.items():
                values = self.tree.values[feature]
                row[feature] = values.listed[values.nearest(mask, row[feature])]
            return tuple(row)

        return list(self.steering.steered(fitted) if self.steering else fitted(self.start))
