"""Bound the difference between two models' outputs, or find rows on which it is too large.

Each tree is paired with one of the other model. A pair that differs only by a constant and by
rounding is set aside with its largest gap. Whatever is left is searched as a sum.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from math import fsum, inf
from sys import maxsize
from typing import NamedTuple

from attrs import frozen

from purerf.check.comparison.arithmetic import Arithmetic
from purerf.check.inputs.boxes import Box
from purerf.check.inputs.values import plainest_row
from purerf.check.proofs.contrasts import (
    Contrast,
    arithmetic_error,
    contrasts_of,
    family_of,
    steepness,
)
from purerf.check.proofs.differences import FoundDifference, Gap, is_cast_of
from purerf.check.proofs.search import MOST_TRIES, Budget, BudgetError, Piece, boxes_above
from purerf.check.proofs.shared_inputs import BothValues, ModelPair
from purerf.check.proofs.tree_matching import NOTHING, TreeTerm, combined, paired, terms_of
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Row
from purerf.spec.predict import Vote
from purerf.tolerance import DOUBLE_ROUNDING, LEAF_ROUNDING

# This many counterexamples are enough to tell their cause.
ENOUGH_ROWS = 24

TOO_SMALL_A_TOLERANCE = "rounding alone might exceed the tolerance; give a larger one, or none"


class Bound(NamedTuple):
    """A bound on the outputs' difference, or counterexamples, or why there is neither."""

    size: float | None = None
    rows: Sequence[Row] = ()
    doubt: str = ""


@frozen
class Remainder:
    """One contrast of the first model minus that of the second."""

    ones: Sequence[TreeTerm]
    others: Sequence[TreeTerm]
    """The terms that are not yet set aside."""
    constants: Sequence[Gap]
    set_aside: float = 0.0
    """The most that the pairs which are set aside can add, beyond their constants."""
    is_exact: bool = True
    """Whether those pairs hold the very same numbers, and are added in the same order."""
    suspects: Sequence[Sequence[Box]] = ()
    """For each pair that is not set aside, where it has a real gap."""


def subtracted(pair: ModelPair, values: BothValues) -> list[Remainder]:
    """One remainder for each contrast, or none if the models have different links."""
    if family_of(pair.one) != family_of(pair.other):
        return []
    ours, theirs = contrasts_of(pair.one), contrasts_of(pair.other)
    terms = terms_of(pair.one, values[0], ours), terms_of(pair.other, values[1], theirs)
    return [
        Remainder(ones, others, [_base_gap(pair, one, other)])
        for one, other, ones, others in zip(ours, theirs, *terms, strict=True)
    ]


def _base_gap(pair: ModelPair, one: Contrast, other: Contrast) -> Gap:
    sides = [
        [contrast.constant, *(sign * base[at] for at, sign in contrast.signs(range(len(base))))]
        for contrast, base in ((one, pair.one.base), (other, pair.other.base))
    ]
    size = max(sum(map(abs, parts[1:])) for parts in sides)
    if pair.one.link != "identity":  # A base score is often found by inverting the link.
        size = max(size, 1.0)
    in_float32 = pair.adds_in_float32 or is_cast_of(pair.one.as_sum.base, pair.other.as_sum.base)
    gap = fsum(sides[0]) - fsum(sides[1])
    # Bases that are equal were not rounded, and excuse nothing that the trees add to them.
    rounded = min(abs(gap), size * LEAF_ROUNDING) if in_float32 else 0.0
    return Gap(gap, rounded + size * DOUBLE_ROUNDING, {})


def reduced(pair: ModelPair, values: BothValues, remainder: Remainder) -> Remainder:
    """Set aside each pair of terms that has no real gap on these values."""
    vote = pair.one.model.combination
    order_is_free = isinstance(vote, Vote) and vote.tree_weights is None
    constants, set_aside, is_exact = (
        list(remainder.constants),
        remainder.set_aside,
        remainder.is_exact,
    )
    left, suspects = [], []
    for one, other in paired(remainder.ones, remainder.others):
        difference = FoundDifference(one, other, values)
        gaps = _up_to_a_real_one(difference.gaps())
        if gaps[-1].is_real:
            left.append(difference)
            is_shifted = difference.constant.value != 0
            suspects.append([gaps[0].box, gaps[-1].box] if is_shifted else [gaps[-1].box])
        else:
            constants.append(difference.constant)
            set_aside += max(abs(gap.value) for gap in gaps)
            in_place = order_is_free or one.tree == other.tree
            is_exact = is_exact and in_place and all(gap.same for gap in gaps)
    ones = [difference.one for difference in left if difference.one is not NOTHING]
    others = [difference.other for difference in left if difference.other is not NOTHING]
    return Remainder(ones, others, constants, set_aside, is_exact, suspects)


def _up_to_a_real_one(gaps: Iterable[Gap]) -> list[Gap]:
    found = []
    for gap in gaps:
        found.append(gap)
        if gap.is_real:
            break
    return found


def bound_of(
    pair: ModelPair,
    values: BothValues,
    remainders: Sequence[Remainder],
    arithmetic: Arithmetic,
    budget: Budget,
) -> Bound:
    """Try the real gaps as counterexamples. If none is one, search the sum of all that is left."""
    if not remainders:
        return Bound(doubt="whether models with different links agree on every input")
    if rows := list(islice(_counterexamples(pair, values, remainders, arithmetic), ENOUGH_ROWS)):
        return Bound(rows=rows)
    if _are_identical(pair, remainders):
        return Bound(0.0)
    try:
        bounds = [_search(pair, values, one, arithmetic.tolerance, budget) for one in remainders]
    except BudgetError:
        return Bound(doubt="the trees do not pair up, and searching their sum needs more budget")
    if rows := [row for bound in bounds for row in bound.rows]:
        return Bound(rows=rows)
    if doubts := [bound for bound in bounds if bound.doubt]:
        return doubts[0]
    return Bound(_steepness(pair) * max(bound.size or 0.0 for bound in bounds) + _error(pair))


def widest_gap(pair: ModelPair, values: BothValues) -> float:
    """A bound on the outputs' difference that holds whatever its causes, and needs no search."""
    ends = []
    for remainder in subtracted(pair, values):
        functions, rounded = _functions(reduced(pair, values, remainder), values, Budget(maxsize))
        ends.append(rounded + _largest_sum(functions))
    gap = _steepness(pair) * max(ends, default=inf) + _error(pair)
    return min(gap, 1.0) if pair.one.link in ("logistic", "softmax") and ends else gap


def _largest_sum(functions: Sequence[Sequence[Gap]]) -> float:
    """The most that some functions can add up to, in either direction."""
    return max(
        abs(fsum(end(gap.value for gap in gaps) for gaps in functions)) for end in (min, max)
    )


def _counterexamples(
    pair: ModelPair, values: BothValues, remainders: Sequence[Remainder], arithmetic: Arithmetic
) -> Iterator[Row]:
    for boxes in islice(chain.from_iterable(one.suspects for one in remainders), MOST_TRIES):
        rows = (plainest_row(values[0], box) for box in boxes)
        yield from islice((r for r in rows if pair.gap(r) > arithmetic.allowed(pair.one, r)), 1)


def _are_identical(pair: ModelPair, remainders: Sequence[Remainder]) -> bool:
    """Whether the two do the same arithmetic on the same numbers, for every row.

    Two libraries may add the same numbers in different orders.
    """
    one, other = pair.one.model, pair.other.model
    return (
        all(left.is_exact and not left.ones and not left.others for left in remainders)
        and one.combination == other.combination
        and source_of(one).library == source_of(other).library
        and len(one.trees) == len(other.trees)
    )


def _search(
    pair: ModelPair, values: BothValues, left: Remainder, tolerance: float | None, budget: Budget
) -> Bound:
    """Search one contrast for a gap in either direction. The bound is on that contrast."""
    functions, rounded = _functions(left, values, budget)
    level, doubt = 0.0, ""
    if tolerance is not None:
        level = (tolerance - _error(pair)) / _steepness(pair) - rounded
    if level < 0:
        level, doubt = 0.0, TOO_SMALL_A_TOLERANCE

    def excess(sign: int, gap: Gap) -> Piece:
        return Piece(sign * gap.value - (gap.rounding if tolerance is None else 0), gap.box)

    for sign in 1, -1:
        pieces = [[excess(sign, gap) for gap in gaps] for gaps in functions]
        for _, box in islice(boxes_above(pieces, lambda: level, budget), MOST_TRIES):
            if pair.gap(row := plainest_row(values[0], box)) > (tolerance or 0):
                return Bound(rows=[row])
            doubt = doubt or "the scores differ, but no row was found on which the outputs do"
    if doubt:
        return Bound(doubt=doubt)
    if tolerance is None:
        level = fsum(max(gap.rounding for gap in gaps) for gaps in functions)
    return Bound(rounded + min(level, _largest_sum(functions)))


def _steepness(pair: ModelPair) -> float:
    return max(steepness(pair.one), steepness(pair.other))


def _error(pair: ModelPair) -> float:
    return arithmetic_error(pair.one) + arithmetic_error(pair.other)


def _functions(
    remainder: Remainder, values: BothValues, budget: Budget
) -> tuple[list[list[Gap]], float]:
    """What is left of a contrast as functions with real gaps, and a bound on all the rest."""
    functions, constants, rounded = [], list(remainder.constants), remainder.set_aside
    for difference in differences_in(remainder, values):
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


def differences_in(remainder: Remainder, values: BothValues) -> Iterator[FoundDifference]:
    """Two large trees that are unlike each other have too many pairs of leaves, and stay apart."""
    for one, other in paired(combined(remainder.ones), combined(remainder.others)):
        difference, most = (
            FoundDifference(one, other, values),
            8 * (len(one.nodes) + len(other.nodes)),
        )
        if next(islice(difference.gaps(), most, None), None) is None:
            yield difference
        else:
            yield from (
                FoundDifference(one, NOTHING, values),
                FoundDifference(NOTHING, other, values),
            )
