"""The rows that reach a node form a box: a set of values for each feature, chosen independently."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

from attrs import define, evolve, field

from purerf.check.inputs.values import Values, plainest_row
from purerf.check.reference import Reference, right_sides
from purerf.spec.predict import Vote
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf, from_preorder

# A mask of values for each feature that is restricted. Any other feature may have any value.
Box: TypeAlias = dict[int, int]

# The most work that is spent on writing whole models as one tree.
MOST_MERGING_STEPS = 20_000

State = TypeVar("State")
Amount = TypeVar("Amount", float, float | Fraction)


class Pin(NamedTuple):
    """One feature held at one of its listed values, whatever a box says of that feature."""

    feature: int
    position: int


NO_PIN = Pin(-1, 0)


def outside(inner: Box, outer: Box) -> Iterator[Box]:
    """Boxes that hold the rest of an outer box, which has a mask for every feature of the inner."""
    for feature, mask in inner.items():
        if rest := outer[feature] & ~mask:
            yield outer | {feature: rest}
        outer = outer | {feature: mask}


def depth_first(start: State, after: Callable[[State], Sequence[State]]) -> Iterator[State]:
    """A state, and then all that follows from each of the states after it, in order."""
    pending = [start]
    while pending:
        state = pending.pop()
        yield state
        pending += reversed(after(state))


@define(eq=False)
class BoxedTree:
    """A tree whose nodes are numbered in preorder, with the values of the features it asks about.

    The left side of the branch at n is at n + 1, and its right side is at `rights[n]`.
    """

    nodes: Sequence[Leaf | Question]
    values: Mapping[int, Values]
    _skips: dict[tuple[int, Pin], int] = field(factory=dict, init=False)
    """A cache of where each run of questions about a pinned feature ends."""

    @cached_property
    def rights(self) -> dict[int, int]:
        return right_sides(self.nodes)

    def is_leaf(self, at: int) -> bool:
        return at not in self.rights

    def question(self, at: int) -> Question:
        node = self.nodes[at]
        assert not isinstance(node, Leaf)
        return node

    def masks(self, at: int, box: Box) -> tuple[int, int]:
        """The values of a branch's feature that are in the box, as those for yes and for no."""
        question = self.question(at)
        values = self.values[question.feature]
        possible = box.get(question.feature) or values.every
        left = possible & values.yes(question)
        return left, possible ^ left

    def sides(self, at: int, box: Box) -> list[tuple[int, Box]]:
        """The sides of a node that some row of the box reaches, each with those rows."""
        if self.is_leaf(at):
            return []
        feature, children = self.question(at).feature, (at + 1, self.rights[at])
        parts = zip(children, self.masks(at, box))
        return [(child, box | {feature: mask}) for child, mask in parts if mask]

    def reachable(self, box: Box) -> Iterator[tuple[int, Box]]:
        """Each node that some row of the box reaches, with those rows."""
        return depth_first((0, box), lambda state: self.sides(*state))

    def settle(self, at: int, box: Box, pin: Pin = NO_PIN) -> int:
        """Go down for as long as all the rows of the box go the same way."""
        rights = self.rights
        while at in rights:
            if self.question(at).feature == pin.feature:
                at = self._past(at, pin)
                continue
            left, right = self.masks(at, box)
            if left and right:
                break
            at = at + 1 if left else rights[at]
        return at

    def _past(self, at: int, pin: Pin) -> int:
        """Follow a run of questions about the pinned feature.

        The end of a run is remembered, or else a deep chain would be walked once for each node.
        """
        run = []
        while at in self.rights and (question := self.question(at)).feature == pin.feature:
            if (at, pin) in self._skips:
                at = self._skips[at, pin]
                break
            run.append(at)
            goes_left = self.values[pin.feature].yes(question) >> pin.position & 1
            at = at + 1 if goes_left else self.rights[at]
        self._skips.update({(passed, pin): at for passed in run[:-2]})
        return at

    def ranges(self, numbers: Mapping[int, Amount]) -> list[tuple[Amount, Amount]]:
        """Given a number for each leaf, the least and the greatest of them under each node."""
        found = [(numbers[len(self.nodes) - 1],) * 2] * len(self.nodes)
        for at in reversed(range(len(self.nodes))):
            if at in self.rights:
                left, right = found[at + 1], found[self.rights[at]]
                found[at] = min(left[0], right[0]), max(left[1], right[1])
            else:
                found[at] = numbers[at], numbers[at]
        return found


class Descent(NamedTuple):
    """A node of a tree, and perhaps a value that all rows have on their way down from it."""

    tree: BoxedTree
    root: int = 0
    pin: Pin = NO_PIN


class Overlap(NamedTuple):
    """A node of each of two subtrees, and a box of rows that reach both."""

    one: int
    other: int
    box: Box


def overlaps(
    one: Descent, other: Descent, box: Box, matters: Callable[[int, int], bool] | None = None
) -> Iterator[Overlap]:
    """The pairs of leaves that some row of the box reaches. Their boxes divide that box.

    Two nodes for which `matters` is false are skipped, with everything under them.
    """
    first, second = one.tree, other.tree

    def settled(here: int, there: int, part: Box) -> Overlap:
        return Overlap(
            first.settle(here, part, one.pin), second.settle(there, part, other.pin), part
        )

    def after(state: Overlap) -> list[Overlap]:
        here, there, part = state
        if matters and not matters(here, there):
            return []
        if not first.is_leaf(here):
            return [settled(at, there, side) for at, side in _leaf_first(first, here, part)]
        return [settled(here, at, side) for at, side in _leaf_first(second, there, part)]

    for state in depth_first(settled(one.root, other.root, box), after):
        at_leaves = first.is_leaf(state.one) and second.is_leaf(state.other)
        if at_leaves and (not matters or matters(state.one, state.other)):
            yield state


def _leaf_first(tree: BoxedTree, at: int, box: Box) -> list[tuple[int, Box]]:
    """A side that is a leaf comes first, so that a search never runs down a chain needlessly."""
    sides = tree.sides(at, box)
    return sides[::-1] if sides and tree.is_leaf(sides[-1][0]) else sides


def merged(
    trees: Iterable[BoxedTree],
) -> list[Question | Box] | None:
    """One tree, in preorder, that asks whatever any of these trees asks.

    Each leaf is a box in which every tree has just one leaf. None means that it is too large.
    """
    Pending: TypeAlias = tuple[list[tuple[BoxedTree, int]], Box]

    def unsettled(places: list[tuple[BoxedTree, int]], part: Box) -> Pending:
        settled = ((tree, tree.settle(at, part)) for tree, at in places)
        return [(tree, at) for tree, at in settled if not tree.is_leaf(at)], part

    def after(state: Pending) -> list[Pending]:
        places, part = state
        sides = places[0][0].sides(places[0][1], part) if places else []
        return [unsettled(places, side) for _, side in sides]

    nodes: list[Question | Box] = []
    steps = 0
    for places, part in depth_first(unsettled([(tree, 0) for tree in trees], {}), after):
        if (steps := steps + len(places) + 1) > MOST_MERGING_STEPS:
            return None
        nodes.append(places[0][0].question(places[0][1]) if places else part)
    return nodes


def as_one_tree(reference: Reference, values: Mapping[int, Values]) -> Reference | None:
    """One tree whose leaves hold a model's very outputs, or None if it would be too large."""
    nodes = merged(BoxedTree(nodes, values) for nodes in reference.nodes)
    if nodes is None:
        return None
    rows = [plainest_row(values, node) for node in nodes if isinstance(node, dict)]
    outputs = iter(reference.outputs(rows))
    tree = from_preorder([Leaf(next(outputs), 0, 0.0) if isinstance(n, dict) else n for n in nodes])
    return Reference(evolve(reference.model, trees=(tree,), combination=Vote()))
