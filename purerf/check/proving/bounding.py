"""Bound the difference between two models' outputs, or find rows on which it is too large.

Each tree is paired with one of the other model. A pair that differs only by a constant and by
rounding is set aside with its largest gap. Whatever is left is searched as a sum.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from math import fsum
from typing import NamedTuple, TypeAlias

from attrs import define, field

from purerf.check.comparing.boxes import Box
from purerf.check.comparing.cells import plainest_row
from purerf.check.comparing.matching import DOUBLE_ROUNDING
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.values import Values
from purerf.check.proving.differences import LEAF_ROUNDING, Difference, Gap
from purerf.check.proving.pairing import NOTHING, Term, combined, paired, terms_of
from purerf.check.proving.scores import (
    Contrast,
    arithmetic_error,
    contrasts_of,
    family_of,
    steepness,
)
from purerf.check.proving.search import MOST_TRIES, Budget, BudgetError, Piece, boxes_above
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Row
from purerf.spec.predict import Vote
from purerf.spec.support.arithmetic import float32

# Each feature's listed values, as the first model reads them and as the second does.
BothValues: TypeAlias = tuple[Mapping[int, Values], Mapping[int, Values]]

# This many counterexamples are enough to tell their cause.
ENOUGH_ROWS = 24

TOO_SMALL_A_TOLERANCE = "rounding alone might exceed the tolerance; give a larger one, or none"


class Outcome(NamedTuple):
    """Counterexamples, or a bound on the outputs' difference, or why there is neither."""

    rows: Sequence[Row] = ()
    bound: float | None = None
    doubt: str = ""


@define
class _Remainder:
    """One contrast of the first model minus that of the second."""

    ones: list[Term]
    others: list[Term]
    """The terms that are not yet set aside."""
    constants: list[Gap]
    set_aside: float = 0.0
    """The most that the pairs which are set aside can add, beyond their constants."""


@define
class Bounder:
    """It can be asked again with fewer values, and then keeps what it has set aside."""

    one: Reference
    other: Reference
    tolerance: float | None
    clearly_differ: Callable[[Row], bool]
    """Whether the two outputs for a row differ by more than the tolerance, or than any rounding."""
    differ: Callable[[Row], bool]
    """Whether they differ by more than the tolerance, or by default at all."""
    _remainders: list[_Remainder] = field(factory=list)
    _identical: bool = True

    def attempt(self, values: BothValues, budget: Budget) -> Outcome:
        if family_of(self.one) != family_of(self.other):
            return Outcome(doubt="whether models with different links agree on every input")
        self._remainders = self._remainders or list(self._subtracted(values))
        if rows := self._set_pairs_aside(values):
            return Outcome(rows)
        if self._are_identical():
            return Outcome(bound=0.0)
        try:
            outcomes = [self._search(remainder, values, budget) for remainder in self._remainders]
        except BudgetError:
            return Outcome(
                doubt="the trees do not pair up, and searching their sum needs more budget"
            )
        if rows := [row for outcome in outcomes for row in outcome.rows]:
            return Outcome(rows)
        if doubts := [outcome for outcome in outcomes if outcome.doubt]:
            return doubts[0]
        gap = max(outcome.bound or 0.0 for outcome in outcomes)
        return Outcome(bound=self._steepness() * gap + self._arithmetic_error())

    def _subtracted(self, values: BothValues) -> Iterator[_Remainder]:
        ours, theirs = contrasts_of(self.one), contrasts_of(self.other)
        terms = terms_of(self.one, values[0], ours), terms_of(self.other, values[1], theirs)
        for one, other, ones, others in zip(ours, theirs, *terms, strict=True):
            yield _Remainder(ones, others, [self._base_gap(one, other)])

    def _base_gap(self, one: Contrast, other: Contrast) -> Gap:
        sides = [
            [contrast.constant, *(sign * base[at] for at, sign in contrast.signs(range(len(base))))]
            for contrast, base in ((one, self.one.base), (other, self.other.base))
        ]
        size = max(sum(map(abs, parts[1:])) for parts in sides)
        if self.one.link != "identity":  # A base score is often found by inverting the link.
            size = max(size, 1.0)
        stored = (self.one.as_sum.base, self.other.as_sum.base)
        in_float32 = any(all(float32(score) == score for score in base) for base in stored)
        gap = fsum(sides[0]) - fsum(sides[1])
        # Bases that are equal were not rounded, and excuse nothing that the trees add to them.
        rounded = min(abs(gap), size * LEAF_ROUNDING) if in_float32 else 0.0
        return Gap(gap, rounded + size * DOUBLE_ROUNDING, {})

    def _set_pairs_aside(self, values: BothValues) -> list[Row]:
        """Stop at the first real gap of each other pair, and try that as a counterexample."""
        rows: list[Row] = []
        tries = 0
        for remainder in self._remainders:
            pairs = list(paired(remainder.ones, remainder.others))
            remainder.ones, remainder.others = [], []
            for one, other in pairs:
                difference = Difference(one, other, values)
                real = self._set_aside(remainder, difference) if len(rows) < ENOUGH_ROWS else []
                if real is None:
                    continue
                remainder.ones += [one] * (one is not NOTHING)
                remainder.others += [other] * (other is not NOTHING)
                if (tries := tries + 1) <= MOST_TRIES:
                    tried = (plainest_row(values[0], box) for box in real)
                    rows += islice(filter(self.clearly_differ, tried), 1)
        return rows

    def _set_aside(self, remainder: _Remainder, difference: Difference) -> list[Box] | None:
        """Set a pair aside if it has no real gap. Otherwise return where to look for one."""
        largest, same, first = 0.0, True, None
        for gap in difference.gaps():
            first = first or gap
            if gap.is_real:
                return [first.box, gap.box] if difference.constant.value else [gap.box]
            largest, same = max(largest, abs(gap.value)), same and gap.same
        remainder.set_aside += largest
        remainder.constants.append(difference.constant)
        in_place = difference.one.tree == difference.other.tree or self._order_is_free()
        self._identical = self._identical and same and in_place
        return None

    def _order_is_free(self) -> bool:
        combination = self.one.model.combination
        return isinstance(combination, Vote) and combination.tree_weights is None

    def _are_identical(self) -> bool:
        """Whether the two do the same arithmetic on the same numbers, for every row.

        Two libraries may add the same numbers in different orders.
        """
        return (
            self._identical
            and not any(remainder.ones or remainder.others for remainder in self._remainders)
            and self.one.model.combination == self.other.model.combination
            and source_of(self.one.model).library == source_of(self.other.model).library
            and len(self.one.trees) == len(self.other.trees)
        )

    def _search(self, remainder: _Remainder, values: BothValues, budget: Budget) -> Outcome:
        """Search one contrast for a gap in either direction. The bound is on that contrast."""
        functions, rounded = _functions(remainder, values, budget)
        level, doubt = 0.0, ""
        if self.tolerance is not None:
            level = (self.tolerance - self._arithmetic_error()) / self._steepness() - rounded
        if level < 0:
            level, doubt = 0.0, TOO_SMALL_A_TOLERANCE
        for sign in 1, -1:
            excess = [[self._excess(sign, gap) for gap in gaps] for gaps in functions]
            for box in islice(boxes_above(excess, level, budget), MOST_TRIES):
                if self.differ(row := plainest_row(values[0], box)):
                    return Outcome([row])
                doubt = doubt or "the scores differ, but no row was found on which the outputs do"
        if doubt:
            return Outcome(doubt=doubt)
        ends = (fsum(end(gap.value for gap in gaps) for gaps in functions) for end in (min, max))
        if self.tolerance is None:
            level = fsum(max(gap.rounding for gap in gaps) for gaps in functions)
        return Outcome(bound=rounded + min(level, max(map(abs, ends))))

    def _excess(self, sign: int, gap: Gap) -> Piece:
        return Piece(sign * gap.value - (gap.rounding if self.tolerance is None else 0), gap.box)

    def _steepness(self) -> float:
        return max(steepness(self.one), steepness(self.other))

    def _arithmetic_error(self) -> float:
        return arithmetic_error(self.one) + arithmetic_error(self.other)


def _functions(
    remainder: _Remainder, values: BothValues, budget: Budget
) -> tuple[list[list[Gap]], float]:
    """What is left of a contrast as functions with real gaps, and a bound on all the rest."""
    functions, constants, rounded = [], list(remainder.constants), remainder.set_aside
    for difference in _differences(remainder, values):
        gaps = list(difference.gaps())
        budget.spend(len(gaps))
        constants.append(difference.constant)
        if any(gap.is_real for gap in gaps):
            functions.append(gaps)
        else:
            rounded += max(abs(gap.value) for gap in gaps)
    total = Gap(fsum(one.value for one in constants), fsum(one.rounding for one in constants), {})
    if total.is_real or functions:
        return [[total], *functions], rounded
    return [], rounded + abs(total.value)


def _differences(remainder: _Remainder, values: BothValues) -> Iterator[Difference]:
    """Two large trees that are unlike each other have too many pairs of leaves, and stay apart."""
    for one, other in paired(combined(remainder.ones), combined(remainder.others)):
        difference, most = Difference(one, other, values), 8 * (len(one.nodes) + len(other.nodes))
        if next(islice(difference.gaps(), most, None), None) is None:
            yield difference
        else:
            yield from (Difference(one, NOTHING, values), Difference(NOTHING, other, values))
