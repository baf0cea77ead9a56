"""Probes: rows that reach each node, and there lie on both sides of its question.

A wrong turn shows only if the two sides would answer differently for that very row. So a
probe's other features are chosen to lead to two different leaves, wherever any choice does.
"""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from math import inf, nextafter
from typing import NamedTuple, TypeAlias

from attrs import field, frozen

from purerf.backends.replaying import thresholds_in
from purerf.check.inputs.boxes import Box, BoxedTree, Descent, Overlap, Pin, overlaps
from purerf.check.inputs.domains import Domain, Scope
from purerf.check.inputs.extremes import Extremes, extremes_of, unused_feature_rows
from purerf.check.inputs.ordinary_rows import Steering, scattered_rows, steerings
from purerf.check.inputs.values import (
    Values,
    positions,
    values_to_probe,
)
from purerf.check.reference import Reference, distance
from purerf.spec.data import Row, Value
from purerf.spec.questions import AtMost, Question
from purerf.spec.tree import Leaf, Tree, preorder
from purerf.tolerance import CLEARLY, FLOAT32_ROUNDING

# One search for two different leaves looks at no more pairs of nodes than this.
MOST_PAIRS = 100_000

# The position of a tree, and that of one of its nodes in preorder.
Address: TypeAlias = tuple[int, int]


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


class Aim(NamedTuple):
    """Some values to try at a node, and a box in which its two sides lead to different leaves."""

    feature: int
    positions: list[int]
    box: Box
    leaf: int
    """Where a row of the box ends with one of those values."""


def probes_for(
    reference: Reference, scope: Scope, enough: float = inf, only: Container[Address] | None = None
) -> Probes:
    """Rows of the scope that test every node, or `only` some. Stop once there are `enough`."""
    usual = tuple(domain.usual for domain in scope.domains)
    scattered = scattered_rows(reference, scope)
    steering = steerings(reference, [usual, *scattered])
    extremes = extremes_of(reference, scope)
    found: dict[tuple[Row, str], Probe] = {}
    reached = abandoned = 0
    for index, tree in enumerate(reference.trees):
        score = reference.scores_of(index)[0]
        own = steering[score] if steering else None
        start = own.middle if own else usual
        values = values_for([tree], scope.domains, start)
        prober = Prober(reference, index, values, start, own, extremes[score].starts)
        for node, box in prober.tree.reachable({}):
            reached += 1
            for probe in (
                prober.probes_at(node, box) if only is None or (index, node) in only else ()
            ):
                value = probe.row[probe.feature]  # A dictionary would take -0.0 for 0.0.
                found.setdefault((probe.row, repr(value) if value == 0 else ""), probe)
            if len(found) >= enough:
                break
        abandoned += len(prober.abandoned)
        if len(found) >= enough:
            break
    for row in rows_for_no_node(reference, scope, scattered, extremes):
        found.setdefault((row, ""), Probe(row))
    nodes = sum(map(len, reference.nodes))
    return Probes(list(found.values()), nodes, reached, abandoned)


def rows_for_no_node(
    reference: Reference, scope: Scope, scattered: Sequence[Row], extremes: Sequence[Extremes]
) -> list[Row]:
    """Ordinary rows, those of extreme outputs, and those that vary a feature that no tree uses."""
    usual = tuple(domain.usual for domain in scope.domains)
    unused = unused_feature_rows(reference, scope, [usual, *scattered[:2]])
    return [usual, *scattered, *(row for one in extremes for row in one.corners), *unused]


def values_for(trees: Sequence[Tree], domains: Sequence[Domain], start: Row) -> dict[int, Values]:
    """The values to try for each feature that some trees ask about."""
    thresholds = thresholds_in(trees)
    asked = {
        node.feature for tree in trees for node in preorder(tree) if not isinstance(node, Leaf)
    }
    return {
        feature: values_to_probe(
            domains[feature], sorted(thresholds.get(feature, ())), start[feature]
        )
        for feature in asked
    }


@frozen(eq=False)
class Prober:
    """The maker of one tree's probes, which stay as near to a starting row as they can."""

    reference: Reference
    index: int
    values: Mapping[int, Values]
    start: Row
    steering: Steering | None = None
    extremes: Sequence[Row] = ()
    """Each leaf is also tried as near as it can be to each of these rows."""
    abandoned: set[int] = field(factory=set, init=False)
    """The nodes at which a search for two different leaves was given up."""

    @cached_property
    def tree(self) -> BoxedTree:
        return BoxedTree(self.reference.nodes[self.index], self.values)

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
            rows = [self._moved_into(box, row) for row in self.extremes]
            rows += self._corners(box) if self.extremes else ()
            yield from (Probe(row, self.index, at) for row in rows)
            return
        values, row, last = self.values[self.tree.question(at).feature], [], None
        for aim in self.aims_at(at, box, self._tried_on):
            if aim.box is not last:
                row, last = self._row_in(aim.box, Pin(aim.feature, aim.positions[0])), aim.box
            for position in aim.positions:
                row[aim.feature] = values.listed[position]
                yield Probe(tuple(row), self.index, at, aim.feature, aim.leaf)

    def aims_at(self, at: int, box: Box, tried: Callable[[Question, int], list[int]]) -> list[Aim]:
        """`tried` gives the positions to try, out of the mask of one side of a question."""
        question, aims = self.tree.question(at), list[Aim]()
        feature, sides, wanted = question.feature, self.tree.masks(at, box), self._wanted(at)
        asked_again = (self._features[at + 1] | self._features[self.tree.rights[at]]) >> feature & 1
        leaves, clear = None, False
        for side in filter(None, sides):
            for position in tried(question, side):
                pin = Pin(feature, position)
                if not leaves or (asked_again and not (clear and self._reaches(at, leaves, pin))):
                    leaves = self._different_leaves(at, box, pin, wanted)
                    clear = self._gap(leaves) >= wanted
                leaf = leaves.one if side == sides[0] else leaves.other
                if not aims or aims[-1].box is not leaves.box or aims[-1].leaf != leaf:
                    aims.append(Aim(feature, [], leaves.box, leaf))
                aims[-1].positions.append(position)
        return aims

    @cached_property
    def _features(self) -> list[int]:
        """For each node, a mask of the features that it or a node under it asks about."""
        tree, masks = self.tree, [0] * len(self.tree.nodes)
        for at in sorted(tree.rights, reverse=True):
            masks[at] = 1 << tree.question(at).feature | masks[at + 1] | masks[tree.rights[at]]
        return masks

    def _tried_on(self, question: Question, side: int) -> list[int]:
        values = self.values[question.feature]
        tried, plain = values.special, values.nearest(side, self.start[question.feature])
        if isinstance(question, AtMost):
            beside = values.domain.neighbours(question.threshold)
            low, high = map(values.count_at_most, (nextafter(min(beside), -inf), max(beside)))
            tried |= (1 << high) - (1 << low)
        return [plain, *positions(side & tried & ~(1 << plain))]

    def _reaches(self, at: int, leaves: Overlap, pin: Pin) -> bool:
        """Whether the two leaves that served another value serve this one too."""
        left, right = (
            self.tree.settle(top, leaves.box, pin) for top in (at + 1, self.tree.rights[at])
        )
        return (left, right) == (leaves.one, leaves.other)

    def _different_leaves(self, at: int, box: Box, pin: Pin, wanted: float) -> Overlap:
        """A leaf on each side of a node, with the wanted gap or else half of the widest gap."""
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
        if pairs > MOST_PAIRS:
            self.abandoned.add(at)
        return best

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

    def _corners(self, box: Box) -> Iterator[Row]:
        """Ordinary rows just inside the lowest and the highest corner of a box."""
        inner = self._moved_into(box, self.start)
        for side in 0, 1:
            ends = {at: self.values[at].near_ends(mask)[side] for at, mask in box.items()}
            yield tuple([ends.get(at) or value for at, value in enumerate(inner)])

    def _row_in(self, box: Box, pin: Pin) -> list[Value]:
        masks = box | {pin.feature: 1 << pin.position}

        def fitted(start: Row) -> Row:
            row = list(start)
            for feature, mask in masks.items():
                values = self.tree.values[feature]
                row[feature] = values.listed[values.nearest(mask, row[feature])]
            return tuple(row)

        return list(self.steering.steered(fitted) if self.steering else fitted(self.start))
