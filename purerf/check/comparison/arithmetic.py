"""Identify the arithmetic that a backend predicts with, and so how far off it may be."""

from collections.abc import Sequence
from math import inf

from attrs import frozen

from purerf.check.comparison.quantity import Trial, sample
from purerf.check.reference import Address, Reference, distance
from purerf.check.tolerance import (
    CLEARLY,
    DOUBLE_ROUNDING,
    FLOAT32_ROUNDING,
    FLOAT64_ROUNDING,
    last_digits,
    link_error,
    magnitude_without_offset,
    printing_error,
)
from purerf.spec.data import Row
from purerf.spec.predict import Output
from purerf.spec.support.arithmetic import float32


@frozen
class Arithmetic:
    """What is known of a backend's rounding."""

    tolerance: float | None = None
    """The user's own, which replaces all the rest."""
    rounding: float = FLOAT32_ROUNDING
    """The relative error that each of the backend's operations is allowed."""
    printing: float = 0.0
    """The error that comes of the number of decimal places that the backend gives."""
    usual: float = 0.0
    """What the backend's rounding usually comes to. Three rows in four are no further off."""
    sums_in_float32: bool = True
    """False if the backend's answers are too fine to be the result of a float32 sum."""

    def allowed(self, reference: Reference, row: Row) -> float:
        """The largest difference that is put down to rounding."""
        if self.tolerance is not None:
            return self.tolerance
        totals, sides = reference.totals(row), 2 if reference.as_sum.float32 else 1
        if self.sums_in_float32:
            return reference.tolerance(totals, sides * self.rounding) + self.printing
        narrowed = totals._replace(
            magnitude=magnitude_without_offset(totals.magnitude, reference.spread)
        )
        in_doubles = reference.tolerance(totals, DOUBLE_ROUNDING)
        return max(reference.tolerance(narrowed, self.rounding), in_doubles) + self.printing

    def excuses(self, reference: Reference, trial: Trial, given: Output) -> bool:
        """Whether a difference is rounding, and is not just what a wrong turn would give."""
        gap, size = trial.gap, max(map(abs, trial.expected))
        if self.tolerance is not None:
            return gap <= self.tolerance
        in_float32 = self.rounding == FLOAT32_ROUNDING and float32(given[-1]) == given[-1]
        last = last_digits(size, FLOAT32_ROUNDING if in_float32 else FLOAT64_ROUNDING)
        if gap <= last + self.printing and gap < inf:
            return True
        # Without a link, the allowance is at least this, which saves walking the trees again.
        is_plain = reference.link == "identity" and self.sums_in_float32
        least = reference.score_error(size, self.rounding) if is_plain else 0.0
        if not gap <= least < inf and gap > self.allowed(reference, trial.row):
            return not self.sums_in_float32 and _has_float32_leaves(reference, trial)
        is_usual = trial.probe.tree < 0 or gap <= CLEARLY * self.usual
        return is_usual or not _is_wrong_turn(reference, trial, given)


def _is_wrong_turn(reference: Reference, trial: Trial, given: Output) -> bool:
    """Whether going the other way at the probed node explains the answer clearly better."""
    scores, magnitude = reference.totals(trial.row)
    if trial.gap <= CLEARLY * reference.score_error(magnitude, FLOAT64_ROUNDING):
        return False
    probed = Address(trial.probe.tree, trial.probe.node)
    turned = reference.after_wrong_turn(trial.row, scores, probed)
    return CLEARLY * distance(turned, given) < trial.gap


def arithmetic_of(
    reference: Reference, trials: Sequence[Trial], tolerance: float | None
) -> Arithmetic:
    """The arithmetic of a backend that gave these answers."""
    numeric = [trial for trial in trials if trial.answer.numbers]
    if tolerance is not None or all(one.answer.numbers == one.expected for one in numeric):
        return Arithmetic(tolerance)
    gaps, printing = sorted(trial.gap for trial in numeric), 0.0
    if places := decimal_places(numeric, range(6, 17)):
        printing = printing_error(places, 1 if reference.schema.labels else reference.magnitude)
    return Arithmetic(
        rounding=DOUBLE_ROUNDING if _uses_doubles(reference, numeric) else FLOAT32_ROUNDING,
        printing=printing,
        usual=gaps[len(gaps) * 3 // 4],
        sums_in_float32=_may_sum_in_float32(reference, numeric, printing),
    )


def decimal_places(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of decimal places that hold all of the backend's answers."""
    numbers = {trial.answer.numbers[-1] for trial in trials if trial.answer.numbers}
    return next((n for n in choices if all(round(x, n) == x for x in numbers)), None)


def significant_digits(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of digits that hold all of the backend's answers."""
    numbers = {trial.answer.numbers[-1] for trial in trials if trial.answer.numbers}
    return next((n for n in choices if all(float(f"{x:.{n}g}") == x for x in numbers)), None)


def _may_sum_in_float32(reference: Reference, trials: Sequence[Trial], printing: float) -> bool:
    """Whether the backend's answers could all be float32 sums.

    That cannot be ruled out after a link, or if the answers have nine digits or fewer.
    """
    if reference.as_sum.float32 or reference.link != "identity" or reference.schema.labels:
        return True
    numbers = {trial.answer.numbers[0] for trial in trials if trial.answer.numbers}
    return significant_digits(trials, range(9, 10)) is not None or any(
        all(
            abs(float32(x * divisor) / divisor - x) <= printing + DOUBLE_ROUNDING * abs(x)
            for x in numbers
        )
        for divisor in (1, reference.as_sum.divisor)
    )


def _has_float32_leaves(reference: Reference, trial: Trial) -> bool:
    """Whether a regression's answer is the sum, in doubles, of its terms rounded to float32."""
    stored = list(zip(reference.weights, reference.stored(trial.row)))
    before = sum(weight * float32(leaf) for weight, leaf in stored)
    after = sum(float32(weight * leaf) for weight, leaf in stored)
    (base,), (given, *_) = reference.base, trial.answer.numbers or ()
    sums = (start + total for start in (base, float32(base)) for total in (before, after))
    return any(abs(total - given) <= DOUBLE_ROUNDING * abs(given) for total in sums)


def _uses_doubles(reference: Reference, trials: Sequence[Trial]) -> bool:
    """Whether the backend has shown that it stores and adds leaves in double precision.

    It has if it often matches all the digits of an answer to which float32 would make a difference.
    """
    if reference.as_sum.float32:
        return False
    matches = [
        trial.gap <= link_error(max(map(abs, trial.expected)), FLOAT64_ROUNDING)
        for trial in sample(trials, 200)
        if float(f"{trial.expected[-1]:.14g}") != trial.expected[-1]
        and any(float32(x) != x for x in reference.stored(trial.row))
    ]
    return 4 * sum(matches) >= len(matches) > 0
