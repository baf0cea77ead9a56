"""Merit: the exact gain of a split, from the tallies of its node and of its left side."""

from collections.abc import Iterable, Iterator, Sequence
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
    numerator, denominator = next(_separations(packing, total, [left]))
    return Fraction(numerator, denominator * packing.weight(total) * packing.scale**2)


def first_best(criterion: Criterion, packing: Packing, total: Tally, lefts: Sequence[Tally]) -> int:
    """The position of the first left side with the highest gain."""
    if len(lefts) == 1:
        return 0
    # The commonest tie by far is the same two sides again, perhaps swapped.
    distinct: dict[Tally, None] = {}
    for left in lefts:
        if total - left not in distinct:
            distinct[left] = None
    if len(distinct) == 1:
        return 0
    best_of = _best_by_entropy if criterion == "entropy" else _best_by_squares
    return lefts.index(best_of(packing, total, list(distinct)))


def _separations(
    packing: Packing, total: Tally, lefts: Iterable[Tally]
) -> Iterator[tuple[int, int]]:
    """For each left side, a fraction in proportion to its gain in squared error or Gini impurity.

    Gini impurity is the squared error of the labels written as vectors of one 1 and many 0s.
    A side of weight w and sums L, in a node of weight W and sums T, takes away a squared error
    of sum((L * W - T * w) ** 2) / (w * (W - w) * W). With two classes both terms are the same.
    """
    bits, mask, last = packing.bits, packing.mask, packing.shifts[-1]
    whole, fields = total >> bits & mask, len(packing.shifts)
    sums = [total >> last] if fields <= 2 else packing.sums(total)
    for left in lefts:
        weight = left >> bits & mask
        if fields <= 2:
            excess = (left >> last) * whole - sums[0] * weight
            numerator = fields * excess * excess
        else:
            numerator = 0
            for shift, part in zip(packing.shifts, sums):
                if part:
                    numerator += ((left >> shift & mask) * whole - part * weight) ** 2
        yield numerator, weight * (whole - weight)


def _best_by_squares(packing: Packing, total: Tally, lefts: list[Tally]) -> Tally:
    best, best_numerator, best_denominator = 0, -1, 1
    for left, (numerator, denominator) in zip(lefts, _separations(packing, total, lefts)):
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
