"""The float32 format, and how a comparison made in it becomes `x <= t` on doubles."""

from math import copysign, frexp, inf, isnan, nextafter
from struct import Struct

from purerf.spec.support.arithmetic import float32 as float32

LARGEST_FLOAT32 = 3.4028234663852886e38

_SMALLEST_NORMAL = 2.0**-126

_FLOAT, _BITS = Struct("<f"), Struct("<i")


def next_float32(number: float, direction: int) -> float:
    """The float32 after this one, upward for 1 and downward for -1.

    >>> from purerf.backends.float32 import next_float32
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
    """The double t for which `x <= t` gives the same answer as a library's own comparison.

    That comparison is `x <= threshold`, with `<` if `strict`, and with x first rounded to float32
    if `cast`. Rounding moves the boundary to halfway between two float32s. No number is below a
    NaN, or strictly below minus infinity, so the result is then minus infinity.

    >>> from purerf.backends.float32 import lowered
    >>> lowered(0.5, cast=True), lowered(0.5, strict=True, cast=True)
    (0.5000000298023224, 0.49999998509883875)
    """
    if isnan(threshold):
        return -inf
    if strict:
        threshold = nextafter(threshold, -inf)
    if not cast or threshold == inf:
        return threshold + 0.0
    threshold = min(max(threshold, -(2.0**128)), LARGEST_FLOAT32)
    # Just above the threshold, the float32s are the multiples of `spacing`.
    size = threshold if threshold > 0 else -nextafter(threshold, inf)
    spacing = 2.0 ** (frexp(max(size, _SMALLEST_NORMAL))[1] - 24)
    multiple = threshold // spacing
    halfway = (multiple + 0.5) * spacing
    return nextafter(halfway, -inf) if multiple % 2 else halfway  # A tie rounds to the even one.
