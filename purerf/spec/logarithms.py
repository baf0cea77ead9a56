"""Exact sums of logarithms, so that entropies compare without an epsilon.

An entropy is a sum of terms c * log2(n), with c rational and n an integer. That is the
logarithm of a product of powers, and comparing two entropies is comparing two such products.
Fractional weights make the powers far too large to multiply out, so this takes two steps:

1. Rewrite the sum over bases that share no factor. By unique factorisation such powers cannot
   cancel, so the sum is zero exactly when no term is left.
2. Otherwise compute it to more and more digits. It is not zero, so its sign must show.
"""

from contextlib import suppress
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from math import fsum, gcd, log
from typing import TypeAlias

from attrs import frozen

Term: TypeAlias = tuple[Fraction | int, int]


@frozen(eq=False)
class LogSum:
    """The sum of c * log2(n) over the terms (c, n). It mixes with fractions in arithmetic.

    >>> log2(Fraction(6)) - log2(Fraction(3)) == Fraction(1)
    True
    >>> Fraction(12) * log2(Fraction(3)) > Fraction(19)  # 3**12 = 531441 and 2**19 = 524288.
    True
    """

    terms: tuple[Term, ...] = ()

    def __add__(self, other: "Exact") -> "LogSum":
        return LogSum(self.terms + (other.terms if isinstance(other, LogSum) else ((other, 2),)))

    def __radd__(self, other: Fraction) -> "LogSum":
        return self + other

    def __rmul__(self, factor: Fraction | int) -> "LogSum":
        return LogSum(tuple((factor * coefficient, base) for coefficient, base in self.terms))

    def __sub__(self, other: "Exact") -> "LogSum":
        return self + -1 * other

    def __rsub__(self, other: Fraction) -> "LogSum":
        return -1 * self + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogSum | Fraction) and not coprime((self - other).terms)

    def __lt__(self, other: "Exact") -> bool:
        return sign(self - other) < 0

    def __gt__(self, other: "Exact") -> bool:
        return sign(self - other) > 0

    def __float__(self) -> float:
        return float(estimate(self))


Exact: TypeAlias = Fraction | LogSum


def log2(number: Fraction) -> LogSum:
    """The exact logarithm of a positive fraction.

    >>> float(log2(Fraction(1, 8)))
    -3.0
    """
    return LogSum(((1, number.numerator), (-1, number.denominator)))


def coprime(terms: tuple[Term, ...]) -> list[Term]:
    """The same sum over bases that share no factor, without the terms that are zero.

    >>> sorted(coprime(((1, 12), (-1, 18))))  # 12 / 18 = 2 / 3
    [(-1, 3), (1, 2)]
    """
    settled: dict[int, Fraction | int] = {}
    pending = list(terms)
    while pending:
        coefficient, base = pending.pop()
        if coefficient == 0 or base == 1:
            continue
        rival = next((other for other in settled if gcd(base, other) > 1), None)
        if rival is None:
            settled[base] = coefficient
        else:
            shared, rival_coefficient = gcd(base, rival), settled.pop(rival)
            pending += (coefficient, base // shared), (rival_coefficient, rival // shared)
            pending.append((coefficient + rival_coefficient, shared))
    return [(coefficient, base) for base, coefficient in settled.items()]


def sign(number: LogSum) -> float | Fraction:
    """A number of the same sign. Floats settle it when they are far from doubt.

    >>> sign(log2(Fraction(1, 3))) < 0
    True
    """
    with suppress(OverflowError, ValueError):
        parts = [coefficient * log(base) for coefficient, base in number.terms]
        # Each part is off by a few in 1e16, so this margin is about a million times its error.
        if abs(total := fsum(parts)) > 1e-9 * fsum(map(abs, parts)) + 1e-300:
            return total
    return estimate(number)


def estimate(number: LogSum) -> Fraction:
    """The value to about twenty significant digits, and so with its exact sign.

    >>> estimate(log2(Fraction(10**50 + 1, 10**50))) > 0
    True
    """
    terms = coprime(number.terms)
    digits = 40
    while True:
        parts = [coefficient * _natural_log(base, digits) for coefficient, base in terms]
        total = sum(parts, Fraction(0))
        error = sum(map(abs, parts), Fraction(0)) / 10 ** (digits - 1)
        if abs(total) >= error * 10**20:
            return total / _natural_log(2, digits)
        digits *= 2


@lru_cache(maxsize=4096)
def _natural_log(number: int, digits: int) -> Fraction:
    # The decimal module rounds this correctly, which no platform's `math.log` promises.
    return Fraction(Context(prec=digits).ln(number))
