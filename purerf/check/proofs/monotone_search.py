"""The steps that a model's output takes as one feature rises.

The output changes only where the feature crosses a threshold. Its step there is the sum of the
steps of the nodes that have this threshold, so each threshold is a small problem of its own.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from math import lcm
from typing import NamedTuple, TypeAlias

from attrs import evolve, frozen

from purerf.check.comparison.mismatches import row_text
from purerf.check.inputs.boxes import (
    Box,
    BoxedTree,
    Descent,
    Overlap,
    Pin,
    as_one_tree,
    outside,
    overlaps,
)
from purerf.check.inputs.domains import Scope, with_value
from purerf.check.inputs.ordinary_rows import Steering, scattered_rows, steerings
from purerf.check.inputs.values import Values, complexity, lowest, plainest_row, positions
from purerf.check.proofs.contrasts import Contrast, contrasts_for
from purerf.check.proofs.search import MOST_TRIES, Budget, BudgetError, Piece, boxes_above
from purerf.check.reference import Reference
from purerf.check.report import Finding
from purerf.show.words import printable
from purerf.spec.data import Row, Value
from purerf.spec.tree import Leaf

MISSING_MARKER = "missing-marker"

# What a leaf adds to a contrast, exactly. It is a fraction if it is a difference of two floats.
Height: TypeAlias = float | Fraction

# The fields of a `Crossing`, after its first.
_Parting: TypeAlias = tuple[tuple[int, int], Box, Pin, Pin]


@frozen(kw_only=True)
class Violation(Finding):
    """Two rows that differ in one feature, and whose outputs are in the wrong order."""

    feature: int
    rows: tuple[Row, Row]
    """The feature is higher in the second."""
    outputs: tuple[float, float]

    def with_outputs(self, before: float, after: float) -> "Violation":
        """The same rows, with the outputs that another model gives them."""
        lower, _, higher, _ = self.details
        details = lower, ("output", repr(before)), higher, ("output", repr(after))
        return evolve(self, outputs=(before, after), details=details)


class Monotonicity(NamedTuple):
    """What was found for one feature. It is proven monotone if there is no violation or doubt."""

    violation: Violation | None = None
    doubt: str = ""
    by_sum: bool = False
    """Whether the proof needed one tree's fall to be made up by other trees."""


@frozen(eq=False)
class Heights:
    """What one tree adds to a contrast that must not fall, before the tree's weight."""

    tree: BoxedTree
    weight: Fraction
    at_leaves: Mapping[int, Height]

    @cached_property
    def ranges(self) -> Sequence[tuple[Height, Height]]:
        return self.tree.ranges(self.at_leaves)

    def may_fall(self, before: int, after: int) -> bool:
        return self.ranges[before][1] > self.ranges[after][0]


class Crossing(NamedTuple):
    """Two neighbouring values of the feature, and the nodes at which their paths have parted."""

    heights: Heights
    nodes: tuple[int, int]
    box: Box
    before: Pin
    after: Pin

    def leaves(self, *, only_falls: bool) -> Iterator[Overlap]:
        """The leaves that a row can reach just before the threshold and just after it."""
        tree = self.heights.tree
        left = Descent(tree, self.nodes[0], self.before)
        right = Descent(tree, self.nodes[1], self.after)
        return overlaps(left, right, self.box, self.heights.may_fall if only_falls else None)

    def falls(self, budget: Budget) -> Iterator[tuple[Fraction, Box]]:
        """How far the tree falls here, for every row. It is zero for those that go elsewhere."""
        height = self.heights.at_leaves
        for before, after, box in self.leaves(only_falls=False):
            budget.spend(10)
            yield self.heights.weight * (Fraction(height[before]) - Fraction(height[after])), box
        every = {feature: self.heights.tree.values[feature].every for feature in self.box}
        yield from ((Fraction(0), box) for box in outside(self.box, every))


@frozen(eq=False)
class Prover:
    """A model, one number of its output, and the direction that it must take with each feature."""

    reference: Reference
    values: Mapping[int, Values]
    output: int
    directions: Mapping[int, int]
    at_markers: bool = False
    """Whether to examine the steps to and from a number that means missing, and no others."""

    def verdict(self, feature: int, budget: Budget) -> Monotonicity:
        """Try each tree alone. If one falls, try the whole model, or else search the sum."""
        suspects, tries = [], 0
        for steps in self._thresholds[feature].values():
            falls = ((step, pair.box) for step in steps for pair in step.leaves(only_falls=True))
            if first := next(falls, None):
                suspects.append(steps)
                if (tries := tries + 1) <= MOST_TRIES and (found := self._confirmed(*first)):
                    return Monotonicity(found)
        if not suspects:
            return Monotonicity()
        if self._as_one_tree:
            return self._as_one_tree.verdict(feature, budget)
        return self._search(feature, suspects, budget)

    def _search(
        self, feature: int, suspects: Sequence[list[Crossing]], budget: Budget
    ) -> Monotonicity:
        name, doubt = printable(self.reference.schema.names[feature]), ""
        try:
            for steps in suspects:
                falls = boxes_above(_whole_falls(steps, budget), lambda: 0, budget)
                for _, box in islice(falls, MOST_TRIES):
                    if found := self._confirmed(steps[0], box):
                        return Monotonicity(found)
                    doubt = f"{name}: a score goes the wrong way, but no row was found to show it"
        except BudgetError:
            doubt = (
                f"{name}: some trees are not monotone, and searching their sum needs more budget"
            )
        return Monotonicity(doubt=doubt, by_sum=not doubt)

    @cached_property
    def _as_one_tree(self) -> "Prover | None":
        """A small model as one tree of its very outputs, for which no search is needed."""
        tree = as_one_tree(self.reference, self.values)
        return None if tree is None else evolve(self, reference=tree)

    @cached_property
    def _thresholds(self) -> dict[int, dict[tuple[Contrast, int], list[Crossing]]]:
        """For each feature, the steps that a contrast takes after one of the listed values."""
        found: dict[int, dict[tuple[Contrast, int], list[Crossing]]]
        found = {feature: defaultdict(list) for feature in self.directions}
        rising = contrasts_for(self.reference, self.output)
        contrasts = {1: rising, -1: [contrast.negated() for contrast in rising]}
        for index, nodes in enumerate(self.reference.nodes):
            tree = BoxedTree(nodes, self.values)
            heights = {
                direction: [
                    (c, one) for c in contrasts[direction] if (one := self._of(index, tree, c))
                ]
                for direction in set(self.directions.values())
            }
            crossings = self._marker_crossings() if self.at_markers else self._crossings(tree)
            for sides, box, before, after in crossings:
                for contrast, one in heights[self.directions[before.feature]]:
                    step = Crossing(one, sides, box, before, after)
                    found[before.feature][contrast, before.position].append(step)
        return found

    def _crossings(self, tree: BoxedTree) -> Iterator[_Parting]:
        """Each node at which a constrained feature's rise can send a row from left to right."""
        for node, box in tree.reachable({}):
            if not tree.is_leaf(node) and (at := tree.question(node).feature) in self.directions:
                left, right = (mask & ~self.values[at].missing for mask in tree.masks(node, box))
                if left and right:
                    others = {feature: mask for feature, mask in box.items() if feature != at}
                    sides = node + 1, tree.rights[node]
                    yield sides, others, Pin(at, left.bit_length() - 1), Pin(at, lowest(right))

    def _marker_crossings(self) -> Iterator[_Parting]:
        """Such a number may part from its neighbours at any node, so both start at the root."""
        for at in self.directions:
            values = self.values[at]
            numbers = values.where(lambda value: value is not None)
            if markers := values.missing & numbers:
                marker = Pin(at, values.listed.index(values.plainest(markers)))
                if lowest(markers) > 0:
                    yield (0, 0), {}, Pin(at, lowest(markers) - 1), marker
                if numbers >> markers.bit_length():
                    yield (0, 0), {}, marker, Pin(at, markers.bit_length())

    def _of(self, index: int, tree: BoxedTree, contrast: Contrast) -> Heights | None:
        """None if the tree has no part in the contrast."""
        if not (signs := list(contrast.signs(self.reference.scores_of(index)))):
            return None

        def height(leaf: Leaf) -> Height:
            parts = [sign * leaf.value[position] for position, sign in signs]
            return parts[0] if len(parts) == 1 else sum(map(Fraction, parts))

        leaves = {at: height(node) for at, node in enumerate(tree.nodes) if isinstance(node, Leaf)}
        return Heights(tree, self.reference.form.terms[index].weight, leaves)

    def _confirmed(self, step: Crossing, box: Box) -> Violation | None:
        """Two rows of a box on the two sides of a step, if prediction shows that they fall."""
        feature, listed = step.before.feature, self.values[step.before.feature].listed
        pair = listed[step.before.position], listed[step.after.position]
        for row in self._rows_in(box | {feature: 1 << step.before.position}):
            if self._fall(row, feature, pair) > 0:
                return self._violation(row, step, pair)
        return None

    def _rows_in(self, box: Box) -> Iterator[Row]:
        """The plainest row, and then one whose probability is not near 0 or 1."""

        def fitted(start: Row) -> Row:
            return tuple(
                values.listed[values.nearest(box.get(feature) or values.every, value)]
                for (feature, values), value in zip(self.values.items(), start)
            )

        yield plainest_row(self.values, box)
        if self._steerings:
            yield self._steerings[min(self.output, len(self._steerings) - 1)].steered(fitted)

    @cached_property
    def _steerings(self) -> list[Steering]:
        scope = Scope([values.domain for values in self.values.values()])
        return steerings(self.reference, scattered_rows(self.reference, scope))

    def _outputs(self, row: Row, feature: int, pair: Sequence[Value]) -> list[float]:
        rows = [with_value(row, feature, value) for value in pair]
        return [output[self.output] for output in self.reference.outputs(rows)]

    def _fall(self, row: Row, feature: int, pair: Sequence[Value]) -> float:
        """How far the output moves in the forbidden direction."""
        before, after = self._outputs(row, feature, pair)
        return self.directions[feature] * (before - after)

    def _violation(self, row: Row, step: Crossing, pair: tuple[Value, Value]) -> Violation:
        """Make each value plainer, for as long as at least half of the fall remains."""
        feature, values = step.before.feature, self.values[step.before.feature]
        least = self._fall(row, feature, pair) / 2

        def still_falls(row: Row, pair: Sequence[Value]) -> bool:
            return 0 < self._fall(row, feature, pair) >= least

        for at, usual in enumerate(one.domain.usual for one in self.values.values()):
            if at != feature and row[at] != usual and still_falls(with_value(row, at, usual), pair):
                row = with_value(row, at, usual)
        below = (2 << step.before.position) - 1
        lows = _plainer(values, values.ordinary & below, step.before.position, pair[0])
        pair = next((low for low in lows if still_falls(row, (low, pair[1]))), pair[0]), pair[1]
        highs = _plainer(values, values.ordinary & ~below, step.after.position, pair[1])
        pair = pair[0], next((up for up in highs if still_falls(row, (pair[0], up))), pair[1])
        schema, (before, after) = self.reference.schema, self._outputs(row, feature, pair)
        lower, higher = (with_value(row, feature, value) for value in pair)
        name = printable(schema.names[feature])
        reason = f"the output {'falls' if after < before else 'rises'} as {name} rises"
        if self.at_markers:
            reason += ", at a number that means missing in the model"
        return Violation(
            code=MISSING_MARKER if self.at_markers else "not-monotone",
            reason=reason,
            certain=not self.at_markers,
            details=(
                *(("row", row_text(schema, lower, feature)), ("output", repr(before))),
                *(("row", row_text(schema, higher, feature)), ("output", repr(after))),
            ),
            feature=feature,
            rows=(lower, higher),
            outputs=(before, after),
        )


def _whole_falls(steps: Sequence[Crossing], budget: Budget) -> list[list[Piece]]:
    """The falls at some steps, all multiplied so as to be whole numbers, which add exactly."""
    falls = [list(step.falls(budget)) for step in steps]
    scale = lcm(*{fall.denominator for pieces in falls for fall, _ in pieces})
    return [[Piece(int(fall * scale), box) for fall, box in pieces] for pieces in falls]


def _plainer(values: Values, mask: int, position: int, value: Value) -> list[Value]:
    """Values of the mask that are near a position and plainer than this one, the plainest first."""
    near = sorted(positions(mask), key=lambda at: abs(at - position))[:8]
    found = sorted((values.listed[at] for at in near), key=complexity)
    if values.domain.kind_of(value):
        return found
    return [other for other in found if complexity(other) < complexity(value)]
