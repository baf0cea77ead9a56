"""The float32 format, and how a comparison made in it becomes `x <= t` on doubles."""

from math import copysign, inf, isinf, isnan, nextafter
from struct import Struct

from purerf.spec.arithmetic import float32 as float32

LARGEST_FLOAT32 = 3.4028234663852886e38

_FLOAT, _BITS = Struct("<f"), Struct("<i")


def next_float32(number: float, direction: int) -> float:
    """The float32 after this one, upward for 1 and downward for -1.

    >>> next_float32(16777216.0, 1), next_float32(0.0, -1)
    (16777218.0, -1.401298464324817e-45)
    """
    if number == 0:
        return direction * 2.0**-149
    if number == direction * inf:
        return number
    bits = _BITS.unpack(_FLOAT.pack(abs(number)))[0] + (direction if number > 0 else -direction)
    return copysign(_FLOAT.unpack(_BITS.pack(bits))[0], number)


def float32_at_most(number: float) -> float:
    """The largest float32 that is not above a number."""
    nearest = float32(number)
    return nearest if nearest <= number else next_float32(nearest, -1)


def lowered(threshold: float, *, strict: bool = False, cast: bool = False) -> float:
    """The t for which `x <= t` is `x <= threshold`, or with `<` if strict, or on `float32(x)`.

    A cast moves the boundary to halfway between two float32s, and the tie decides who has it.
    Nothing is below a NaN or strictly below minus infinity. Minus infinity stands in for that.

    >>> lowered(0.5, cast=True), lowered(0.5, strict=True, cast=True)
    (0.5000000298023224, 0.49999998509883875)
    """
    if isnan(threshold):
        return -inf
    if strict:
        threshold = nextafter(threshold, -inf)
    if not cast or threshold == inf:
        return threshold + 0.0
    below = float32_at_most(threshold)
    ends = (
        copysign(2.0**128, end) if isinf(end) else end for end in (below, next_float32(below, 1))
    )
    halfway = sum(ends) / 2
    return halfway if float32(halfway) == below else nextafter(halfway, -inf)
