"""Subtract one tree from another, and tell rounding from a real difference."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from attrs import frozen

from purerf.check.inputs.boxes import Box, BoxedTree, Descent, overlaps
from purerf.check.proofs.shared_inputs import BothValues
from purerf.check.proofs.tree_matching import TreeTerm
from purerf.spec.questions import Question
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Leaf
from purerf.tolerance import CLEARLY, DOUBLE_ROUNDING, LEAF_ROUNDING, leaf_noise


class Gap(NamedTuple):
    """The difference between two leaves, on the rows that reach both."""

    value: float
    rounding: float
    """How much of it could be due to the rounding of the leaves."""
    box: Box
    same: bool = False
    """Whether the two leaves hold the very same numbers."""

    @property
    def is_real(self) -> bool:
        return abs(self.value) > self.rounding


@frozen(eq=False)
class FoundDifference:
    """One term minus another, as a constant and the gaps that remain once that is taken away.

    There is a constant because a converter may move the base score into a tree.
    """

    one: TreeTerm
    other: TreeTerm
    values: BothValues

    @cached_property
    def constant(self) -> Gap:
        """The first gap, if it is more than rounding could be."""
        first = next(self._leaf_gaps())
        is_shifted = first.is_real and first.rounding > 0
        return first._replace(box={}) if is_shifted else Gap(0.0, 0.0, {}, same=True)

    def gaps(self) -> Iterator[Gap]:
        """One gap for each pair of leaves that some row reaches."""
        shift = self.constant
        if not shift.value:
            return self._leaf_gaps()
        return (
            Gap(gap.value - shift.value, gap.rounding + shift.rounding, gap.box)
            for gap in self._leaf_gaps()
        )

    def _leaf_gaps(self) -> Iterator[Gap]:
        one, other = self.one, self.other
        trees = BoxedTree(one.nodes, self.values[0]), BoxedTree(other.nodes, self.values[1])
        for here, there, box in overlaps(Descent(trees[0]), Descent(trees[1]), {}):
            ours, theirs = one.numbers[here], other.numbers[there]
            size = max(one.sizes[here], other.sizes[there])
            stored = _numbers(one.nodes[here]), _numbers(other.nodes[there])
            is_cast = is_cast_of([ours], [theirs]) or is_cast_of(*stored)
            rounded = size if is_cast else min(size, self._largest_rounded)
            rounding = LEAF_ROUNDING * rounded + DOUBLE_ROUNDING * size + self._noise
            if 0 < abs(ours - theirs) <= rounding and self._is_wrong_turn(ours, theirs):
                rounding = 0.0
            yield Gap(ours - theirs, rounding, box, ours == theirs and stored[0] == stored[1])

    @cached_property
    def _ascending(self) -> tuple[list[float], list[float]]:
        return sorted(self.one.numbers.values()), sorted(self.other.numbers.values())

    @cached_property
    def _largest_rounded(self) -> float:
        """Unless a model adds in float32, an error must be small beside its leaves' range."""
        if self.one.in_float32 or self.other.in_float32:
            return inf
        return max(numbers[-1] - numbers[0] for numbers in self._ascending)

    @cached_property
    def _noise(self) -> float:
        return leaf_noise(max(*self.one.sizes.values(), *self.other.sizes.values()))

    def _is_wrong_turn(self, ours: float, theirs: float) -> bool:
        """Whether each of two close leaves is closer still to another leaf of the other tree."""
        gap, (first, second) = abs(ours - theirs), self._ascending
        nearest = max(_distance_to(second, ours), _distance_to(first, theirs))
        return gap > DOUBLE_ROUNDING * abs(ours) and CLEARLY * nearest < gap


def _distance_to(ascending: Sequence[float], number: float) -> float:
    above = bisect_left(ascending, number)
    return min(abs(number - other) for other in ascending[max(above - 1, 0) : above + 1])


def _numbers(leaf: Leaf | Question) -> Sequence[float]:
    assert isinstance(leaf, Leaf)
    return leaf.value


def is_cast_of(one: Sequence[float], other: Sequence[float]) -> bool:
    """Whether two lists of numbers differ, and rounding one of them to float32 gives the other."""
    one, other = list(one), list(other)
    return one != other and (list(map(float32, one)) == other or list(map(float32, other)) == one)
