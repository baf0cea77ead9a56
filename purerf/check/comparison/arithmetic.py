"""Identify the arithmetic that a backend predicts with, and so how far off it may be."""

from collections.abc import Sequence
from math import inf, isfinite
from statistics import linear_regression, median

from attrs import frozen

from purerf.check.comparison.float32_sums import is_reproduced, replayed_roundings
from purerf.check.comparison.quantity import Trial, sample, usual_gap
from purerf.check.reference import Address, Reference, distance
from purerf.spec.data import Row
from purerf.spec.predict import Output
from purerf.spec.support.arithmetic import float32
from purerf.tolerance import (
    CLEARLY,
    DOUBLE_ROUNDING,
    FLOAT32_ROUNDING,
    FLOAT64_ROUNDING,
    LEAST_FOR_A_LINE,
    MATCHED_IN_DOUBLES,
    MATERIAL_ERROR,
    last_digits,
    likely_roundings,
    link_error,
    magnitude_without_offset,
    may_be_a_complement,
    printing_error,
    sum_error,
)


@frozen
class Arithmetic:
    """What is known of a backend's rounding."""

    tolerance: float | None = None
    """The user's own, which replaces all the rest."""
    rounding: float = FLOAT32_ROUNDING
    """The relative error that each of the backend's operations is allowed."""
    additions: float = inf
    """How many such errors the additions are allowed in all, if that is fewer than one each."""
    printing: float = 0.0
    """The error that comes of the number of decimal places that the backend gives."""
    usual: float = 0.0
    """What the backend's rounding usually comes to."""
    sums_in_float32: bool = True
    """False if the backend's answers are too fine to be the result of a float32 sum."""

    def allowed(self, reference: Reference, row: Row) -> float:
        """The largest difference that is put down to rounding."""
        if self.tolerance is not None:
            return self.tolerance
        scores, magnitude = reference.totals(row)
        in_doubles = reference.score_error(magnitude, DOUBLE_ROUNDING)
        if not self.sums_in_float32:
            magnitude = magnitude_without_offset(magnitude, reference.score_range)
        rounding = 2 * self.rounding if reference.as_sum.float32 else self.rounding
        error = max(self._sum_error(reference, magnitude, rounding), in_doubles)
        return reference.output_error(scores, error, rounding) + self.printing

    def _sum_error(self, reference: Reference, magnitude: float, rounding: float) -> float:
        return sum_error(min(reference.rounds, self.additions), magnitude, rounding)

    def excuses(self, reference: Reference, trial: Trial, given: Output) -> bool:
        """Whether a difference is rounding, and is not just what a wrong turn would give."""
        gap, size = trial.gap, max(map(abs, trial.expected))
        if self.tolerance is not None:
            return gap <= self.tolerance
        if gap == inf or self.loses_a_small_probability(reference, trial):
            return False
        may_use_float32 = self.rounding >= FLOAT32_ROUNDING
        is_float32 = may_use_float32 and self.sums_in_float32 and float32(given[-1]) == given[-1]
        last = last_digits(size, FLOAT32_ROUNDING if is_float32 else FLOAT64_ROUNDING)
        if gap <= last + self.printing:
            return True
        # Without a link, the allowance is at least this, which saves walking the trees again.
        is_plain = reference.link == "identity" and self.sums_in_float32
        least = self._sum_error(reference, size, self.rounding) if is_plain else 0.0
        if gap > least and gap > self.allowed(reference, trial.row):
            return may_use_float32 and is_reproduced(reference, trial.row, given, self.printing)
        is_usual = trial.probe.tree < 0 or gap <= CLEARLY * self.usual
        return is_usual or not self._is_wrong_turn(reference, trial, given)

    def _is_wrong_turn(self, reference: Reference, trial: Trial, given: Output) -> bool:
        """Whether going the other way at the probed node explains the answer clearly better.

        An error of a few roundings is no evidence, since it may match a small leaf by chance.
        """
        scores, magnitude = reference.totals(trial.row)
        noise = CLEARLY * reference.score_error(magnitude, FLOAT64_ROUNDING)
        if self.sums_in_float32 and self.rounding >= FLOAT32_ROUNDING:
            few = last_digits(magnitude, FLOAT32_ROUNDING)
            noise = reference.output_error(scores, few, FLOAT32_ROUNDING)
        if trial.gap <= noise:
            return False
        probed = Address(trial.probe.tree, trial.probe.node)
        turned = reference.after_wrong_turn(trial.row, scores, probed)
        # The turn is added up in doubles, so it must also beat the right path in doubles.
        unturned = min(trial.gap, distance(reference.linked(scores), given))
        return CLEARLY * distance(turned, given) < unturned

    def loses_a_small_probability(self, reference: Reference, trial: Trial) -> bool:
        """Log loss and ranks depend on a probability's size, so it must keep its leading digit."""
        if self.tolerance is not None or reference.link not in ("logistic", "softmax"):
            return False
        floor = self.printing + DOUBLE_ROUNDING
        return any(
            abs(theirs - own) > MATERIAL_ERROR * own + floor and not may_be_a_complement(theirs)
            for own, theirs in zip(reversed(trial.expected), reversed(trial.answer.numbers or ()))
        )


def arithmetic_of(
    reference: Reference, trials: Sequence[Trial], tolerance: float | None
) -> Arithmetic:
    """The arithmetic of a backend that gave these answers."""
    numeric = [trial for trial in trials if trial.answer.numbers]
    if tolerance is not None or all(one.answer.numbers == one.expected for one in numeric):
        return Arithmetic(tolerance)
    printing = 0.0
    if places := decimal_places(numeric, range(6, 17)):
        printing = printing_error(places, 1 if reference.schema.labels else reference.magnitude)
    return Arithmetic(
        rounding=DOUBLE_ROUNDING if _uses_doubles(reference, numeric) else FLOAT32_ROUNDING,
        additions=_plausible_additions(reference, sample(numeric, 100)),
        printing=printing,
        usual=usual_gap(numeric),
        sums_in_float32=_may_sum_in_float32(reference, numeric, printing),
    )


def _plausible_additions(reference: Reference, trials: Sequence[Trial]) -> float:
    """Errors that lie on a line are a shift or a factor, and the additions excuse none of them."""
    if _errors_lie_on_a_line(trials):
        return 0
    replayed = max(replayed_roundings(reference, trial.row) for trial in trials)
    return likely_roundings(reference.rounds, replayed)


def _errors_lie_on_a_line(trials: Sequence[Trial]) -> bool:
    """Whether a linear function of the model's output explains the errors clearly better than 0."""
    pairs = ((one.expected[-1], one.answer.numbers[-1]) for one in trials if one.answer.numbers)
    errors = {output: given - output for output, given in pairs}
    if len(errors) < LEAST_FOR_A_LINE or not all(map(isfinite, errors.values())):
        return False
    try:
        slope, intercept = linear_regression(list(errors), list(errors.values()))
    except (OverflowError, ValueError):  # The squares of the outputs are out of a double's range.
        return False
    residuals = [abs(error - slope * output - intercept) for output, error in errors.items()]
    # If one last rounding is all that the line leaves, no outlier can have drawn it.
    typical = max if max(residuals) <= FLOAT32_ROUNDING * min(map(abs, errors)) else median
    return CLEARLY * typical(residuals) < typical(map(abs, errors.values()))


def decimal_places(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of decimal places that hold all of the backend's answers."""
    numbers = _numbers_in(trials)
    return next((n for n in choices if all(round(x, n) == x for x in numbers)), None)


def significant_digits(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of digits that hold all of the backend's answers."""
    numbers = _numbers_in(trials)
    return next((n for n in choices if all(float(f"{x:.{n}g}") == x for x in numbers)), None)


def _numbers_in(trials: Sequence[Trial]) -> set[float]:
    """The first of two probabilities is left out, since it may be 1 less the printed second."""
    answers = (trial.answer.numbers or () for trial in trials)
    return {x for numbers in answers for x in (numbers[1:] if len(numbers) == 2 else numbers)}


def _may_sum_in_float32(reference: Reference, trials: Sequence[Trial], printing: float) -> bool:
    """Whether the backend's answers could all be float32 sums.

    That cannot be ruled out after a link, or if the answers have nine digits or fewer.
    """
    if reference.as_sum.float32 or reference.link != "identity" or reference.schema.labels:
        return True
    numbers = _numbers_in(trials)
    return significant_digits(trials, range(9, 10)) is not None or any(
        all(
            abs(float32(x * divisor) / divisor - x) <= printing + DOUBLE_ROUNDING * abs(x)
            for x in numbers
        )
        for divisor in (1, reference.as_sum.divisor)
    )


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
    return sum(matches) >= MATCHED_IN_DOUBLES * len(matches) > 0
