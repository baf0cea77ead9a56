"""Merit: the exact gain of a split, from the tallies of its node and of its left side."""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum, log2

from purerf.fast.tallies import Packing, Tally
from purerf.spec.impurity import Criterion
from purerf.spec.logarithms import Exact, LogSum

# A sum of p * log2(p) is off by under 1e-12, even if `log2` loses a few bits. This is ample.
ENTROPY_MARGIN = 1e-8


def weighted_gain(criterion: Criterion, packing: Packing, total: Tally, left: Tally) -> Exact:
    """The gain times the node's packed weight.

    >>> from purerf.fast.tallies import pack
    >>> packing, tallies = pack(rf.classification([[0]] * 4, "aabb"))
    >>> weighted_gain("gini", packing, sum(tallies), tallies[0])  # 4 * 1/6
    Fraction(2, 3)
    """
    if criterion == "entropy":
        return _bits(packing, total) - _bits(packing, left) - _bits(packing, total - left)
    numerator, denominator = _separation(packing, total, left)
    return Fraction(numerator, denominator * packing.weight(total) * packing.scale**2)


def first_best(criterion: Criterion, packing: Packing, total: Tally, lefts: Sequence[Tally]) -> int:
    """The position of the first left side with the highest gain."""
    # The commonest tie by far is the same two sides again, perhaps swapped.
    distinct: dict[Tally, None] = {}
    for left in lefts:
        if total - left not in distinct:
            distinct[left] = None
    if len(distinct) == 1:
        return 0
    best_of = _best_by_entropy if criterion == "entropy" else _best_by_squares
    return lefts.index(best_of(packing, total, list(distinct)))


def _separation(packing: Packing, total: Tally, left: Tally) -> tuple[int, int]:
    """A fraction that is proportional to the gain in squared error, and so in Gini impurity.

    Gini impurity is the squared error of the labels written as vectors of one 1 and many 0s.
    A side of weight w and sums L, in a node of weight W and sums T, takes away a squared error
    of sum((L * W - T * w) ** 2) / (w * (W - w) * W).
    """
    whole, weight = packing.weight(total), packing.weight(left)
    numerator = 0
    for left_sum, total_sum in zip(packing.sums(left), packing.sums(total)):
        if total_sum:
            numerator += (left_sum * whole - total_sum * weight) ** 2
    return numerator, weight * (whole - weight)


def _best_by_squares(packing: Packing, total: Tally, lefts: list[Tally]) -> Tally:
    best, best_numerator, best_denominator = 0, -1, 1
    for left in lefts:
        numerator, denominator = _separation(packing, total, left)
        if numerator * best_denominator > best_numerator * denominator:
            best, best_numerator, best_denominator = left, numerator, denominator
    return best


def _bits(packing: Packing, tally: Tally) -> LogSum:
    """Entropy times weight: W * log2(W), less w * log2(w) for each class."""
    weight = packing.weight(tally)
    return LogSum(((weight, weight), *[(-part, part) for part in packing.sums(tally) if part]))


def _best_by_entropy(packing: Packing, total: Tally, lefts: list[Tally]) -> Tally:
    """Exact logarithms are slow, so floats first discard what is clearly worse."""
    whole = packing.weight(total)

    def rough_bits(tally: Tally) -> float:
        # A share that underflows to zero had less than 1e-300 to add.
        shares = [part / whole for part in packing.sums(tally)]
        weight = fsum(shares)
        return fsum([share * (log2(weight) - log2(share)) for share in shares if share])

    costs = [rough_bits(left) + rough_bits(total - left) for left in lefts]
    ceiling = min(costs) + ENTROPY_MARGIN
    near = [left for left, cost in zip(lefts, costs) if cost <= ceiling]
    if len(near) == 1:
        return near[0]
    return min(near, key=lambda left: _bits(packing, left) + _bits(packing, total - left))
