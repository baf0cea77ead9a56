"""Tallies: all that matters about a set of samples, packed into one integer.

Floats are integers over a power of two, so weights and targets are scaled to whole numbers
with nothing lost. A tally holds, from its lowest bits up, in fields too wide to overflow:

    count | weight | the weight of each class      or      count | weight | weight * target

Adding two tallies adds every field at once, so `sum` tallies a node exactly at the speed of C,
and the right side of a split is the node's tally minus the left's.
"""

from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Dataset, scaled
from purerf.spec.tree import Leaf

Tally: TypeAlias = int


@frozen
class Packing:
    """Where the fields lie, and what a packed target means."""

    bits: int
    """The width of a field. The count is `tally & mask`, the weight `tally >> bits & mask`."""
    mask: int
    shifts: range
    """The start of each class's field, or of the one field of targets. The last has no end."""
    lowest: int = 0
    scale: int = 1
    """A target y is packed as y * scale - lowest, which is whole and not negative."""

    def weight(self, tally: Tally) -> int:
        return tally >> self.bits & self.mask

    def sums(self, tally: Tally) -> list[int]:
        """The weight of each class, or the weighted sum of the targets."""
        if len(self.shifts) == 1:
            return [tally >> self.shifts[0]]
        mask = self.mask
        return [tally >> shift & mask for shift in self.shifts]

    def of_counts(self, zeros: int, ones: int) -> Tally:
        """The tally of so many samples of two classes, each of weight 1."""
        count, bits = zeros + ones, self.bits
        return count | (count | (zeros | ones << bits) << bits) << bits

    def is_legal(self, total: Tally, left: Tally, least: int) -> bool:
        """Whether both sides of a split hold at least `least` samples."""
        return (left & self.mask) >= least and ((total - left) & self.mask) >= least

    def leaf(self, tally: Tally, root_weight: int) -> Leaf:
        """Python rounds the quotient of two ints correctly, so each number is rounded once."""
        weight = self.weight(tally)
        offset, divisor = self.lowest * weight, self.scale * weight
        value = tuple([(part + offset) / divisor for part in self.sums(tally)])
        return Leaf(value, tally & self.mask, weight / root_weight)


def pack(data: Dataset) -> tuple[Packing, list[Tally]]:
    """The tally of each row, with room to add up as many tallies as there are rows.

    >>> packing, tallies = pack(rf.classification([[0]] * 3, "abb", weights=[0.5, 1, 2]))
    >>> packing.weight(sum(tallies)), packing.sums(sum(tallies))
    (7, [1, 6])
    """
    equal = len(set(data.weights) - {0}) == 1
    weights = [int(weight > 0) for weight in data.weights] if equal else scaled(data.weights)[0]
    bits = (max(weights) * len(weights)).bit_length()
    shifts = range(2 * bits, (2 + (len(data.schema.labels) or 1)) * bits, bits)
    if data.task == "classification":
        packing = Packing(bits, 2**bits - 1, shifts)
        unit = {label: 1 << shift for label, shift in zip(data.schema.labels, shifts)}
        units = [unit.get(label, 0) for label in data.targets]  # type: ignore[arg-type]
    else:
        targets, scale = scaled(data.targets)  # type: ignore[arg-type]
        packing = Packing(bits, 2**bits - 1, shifts, min(targets), scale)
        units = [target - packing.lowest << shifts[0] for target in targets]
    return packing, [1 + weight * (unit + (1 << bits)) for weight, unit in zip(weights, units)]
