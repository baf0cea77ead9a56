"""Exact sums of logarithms, so that entropies and deviances compare without an epsilon.

An entropy is a sum of terms c * log(n), with c rational and n an integer. That is the logarithm
of a product of powers, so comparing two entropies is comparing two such products. Fractional
weights make the powers far too large to multiply out, so the comparison takes two steps:

1. Rewrite the difference over integers that share no factor. By unique factorisation their powers
   cannot cancel, so the difference is zero exactly when no term is left.
2. Otherwise compute it to more and more digits. It is not zero, so its sign eventually shows.
"""

from contextlib import suppress
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from math import fsum, gcd, log
from typing import TypeAlias

from attrs import frozen

Term: TypeAlias = tuple[Fraction | int, int]


@frozen(eq=False, repr=False)
class LogSum:
    """The sum of c * log(n) over the terms (c, n). It mixes with fractions in arithmetic.

    >>> from fractions import Fraction
    >>> from purerf.spec.support.logarithms import ln, log2
    >>> log2(Fraction(6)) - log2(Fraction(3)) == Fraction(1)
    True
    >>> 12 * log2(Fraction(3)) > Fraction(19)  # 3**12 = 531441 and 2**19 = 524288.
    True
    >>> ln(Fraction(2)) < Fraction(7, 10)
    True
    """

    terms: tuple[Term, ...] = ()
    natural: bool = False
    """Whether the logarithms are to base e. Otherwise they are to base 2."""
    constant: Fraction | int = 0
    """A rational number that is added to the terms."""

    def __add__(self, other: "Exact") -> "LogSum":
        if not isinstance(other, LogSum):
            return LogSum(self.terms, self.natural, self.constant + other)
        if self.natural != other.natural:
            raise TypeError("logarithms to base 2 and to base e cannot be added exactly")
        return LogSum(self.terms + other.terms, self.natural, self.constant + other.constant)

    def __mul__(self, factor: Fraction | int) -> "LogSum":
        terms = tuple((factor * coefficient, number) for coefficient, number in self.terms)
        return LogSum(terms, self.natural, factor * self.constant)

    __radd__ = __add__
    __rmul__ = __mul__

    def __sub__(self, other: "Exact") -> "LogSum":
        return self + other * -1

    def __rsub__(self, other: Fraction) -> "LogSum":
        return self * -1 + other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LogSum | Fraction | int) and sign(self - other * Fraction(1)) == 0

    def __lt__(self, other: "Exact") -> bool:
        return sign(self - other) < 0

    def __gt__(self, other: "Exact") -> bool:
        return sign(self - other) > 0

    def __le__(self, other: "Exact") -> bool:
        return not self > other

    def __ge__(self, other: "Exact") -> bool:
        return not self < other

    def __float__(self) -> float:
        return float(estimate(self))

    def __repr__(self) -> str:
        return f"<LogSum: about {float(self):.15g}>"


Exact: TypeAlias = Fraction | LogSum


def log2(number: Fraction) -> LogSum:
    """The exact logarithm to base 2 of a positive fraction."""
    return LogSum(((1, number.numerator), (-1, number.denominator)))


def ln(number: Fraction) -> LogSum:
    """The exact natural logarithm of a positive fraction."""
    return LogSum(log2(number).terms, natural=True)


def coprime(terms: tuple[Term, ...]) -> list[Term]:
    """The same sum over integers that share no factor, without the terms that are zero.

    >>> from purerf.spec.support.logarithms import coprime
    >>> sorted(coprime(((1, 12), (-1, 18))))  # 12 / 18 = 2 / 3
    [(-1, 3), (1, 2)]
    """
    settled: dict[int, Fraction | int] = {}
    pending = list(terms)
    while pending:
        coefficient, number = pending.pop()
        if coefficient == 0 or number == 1:
            continue
        other = next((other for other in settled if gcd(number, other) > 1), None)
        if other is None:
            settled[number] = coefficient
        else:
            common, other_coefficient = gcd(number, other), settled.pop(other)
            pending += (coefficient, number // common), (other_coefficient, other // common)
            pending.append((coefficient + other_coefficient, common))
    return [(coefficient, number) for number, coefficient in settled.items()]


def sign(total: LogSum) -> float | Fraction:
    """A number of the same sign. Floats decide it when the sum is clearly not zero."""
    with suppress(OverflowError, ValueError):
        parts = [coefficient * log(number) for coefficient, number in total.terms]
        parts.append(total.constant * (1.0 if total.natural else log(2)))
        # Each part is off by a few in 1e16, so this margin is about a million times its error.
        if abs(approximate := fsum(parts)) > 1e-9 * fsum(map(abs, parts)) + 1e-300:
            return approximate
    return estimate(total)


def estimate(total: LogSum) -> Fraction:
    """The value to about twenty significant digits, and so with its exact sign.

    In base 2 a constant c is the term c * log(2). In base e no terms can cancel a constant,
    because e to a rational power other than 0 is transcendental.

    >>> from fractions import Fraction
    >>> from purerf.spec.support.logarithms import estimate, log2
    >>> estimate(log2(Fraction(10**50 + 1, 10**50))) > 0
    True
    """
    terms = coprime(total.terms if total.natural else (*total.terms, (total.constant, 2)))
    digits = 40
    while True:
        parts = [coefficient * _natural_log(number, digits) for coefficient, number in terms]
        value = sum(parts, Fraction(total.constant if total.natural else 0))
        error = sum(map(abs, parts), Fraction(0)) / 10 ** (digits - 1)
        if abs(value) >= error * 10**20:
            return value if total.natural else value / _natural_log(2, digits)
        digits *= 2


@lru_cache(maxsize=4096)
def _natural_log(number: int, digits: int) -> Fraction:
    # The decimal module rounds this correctly, which no platform's `math.log` promises.
    return Fraction(Context(prec=digits).ln(number))
