"""Predictions as a quantity, and the steps that diagnose a wrong one."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from math import inf
from typing import Self

from attrs import evolve, frozen

from purerf.check.comparison.arithmetic import Arithmetic, decimal_places, significant_digits
from purerf.check.comparison.causes import Cause
from purerf.check.comparison.common_mistakes import output_mistakes
from purerf.check.comparison.diagnosis import (
    Diagnosed,
    Diagnosis,
    DiagnosisStep,
    diagnose,
    plainest,
    try_common_mistakes,
    try_special_values,
    try_threshold_mistakes,
)
from purerf.check.comparison.float32_sums import is_reproduced
from purerf.check.comparison.layouts import predictions_for_target, predictions_in
from purerf.check.comparison.locating import (
    LEAF_VALUE,
    ON_ORDINARY_ROWS,
    locate_ordinary,
    locate_turn,
    reaches,
)
from purerf.check.comparison.mismatches import Mismatch, MismatchWording, mismatch_of
from purerf.check.comparison.quantity import Answer, Mistake, Quantity, Trial, sample
from purerf.check.inputs.ordinary_rows import output_spread
from purerf.check.inputs.probes import Probe
from purerf.check.reference import Address, Reference
from purerf.spec.predict import Output, answer
from purerf.tolerance import FLOAT32_ROUNDING, FLOAT64_ROUNDING, last_digits

ROUNDED_ANSWER = Cause("rounded-answer", "the answers are rounded to too few digits")
TIED_LABEL = Cause("tied-label", "a tied vote goes to another label")
CLOSE_LABEL = Cause(
    "tied-label", "the labels differ where two class probabilities are tied to within the tolerance"
)
WRONG_LABEL = Cause("label", "the label does not follow from the class probabilities")
LABEL_CAUSES = TIED_LABEL, CLOSE_LABEL, WRONG_LABEL


@frozen(eq=False)
class Predictions(Quantity):
    """A row's numbers are the model's output. An answer may have a label too, or only a label."""

    arithmetic: Arithmetic

    def expected(self, probes: Sequence[Probe]) -> list[Output]:
        """Where a probe knows the leaf of a lone tree, a deep tree need not be walked."""
        reference = self.reference
        if len(reference.trees) > 1:
            return reference.outputs([probe.row for probe in probes])
        others = iter(reference.outputs([probe.row for probe in probes if probe.leaf < 0]))
        return [next(others) if one.leaf < 0 else reference.output_at(one.leaf) for one in probes]

    def parsed(self, result: object, count: int) -> list[Answer]:
        if self.target:
            return predictions_for_target(result, count, *self.target)
        return predictions_in(result, count, self.reference.schema.labels)

    def agrees(self, trial: Trial) -> bool:
        given = trial.answer.numbers
        if given is None:
            return self.has_right_label(trial)
        return given == trial.expected or self.arithmetic.excuses(self.reference, trial, given)

    def is_right(self, trial: Trial) -> bool:
        return self.has_right_label(trial) and self.agrees(trial)

    def has_right_label(self, trial: Trial) -> bool:
        """True as well if the backend gave no label."""
        label = trial.answer.label
        return label is None or label == answer(self.reference.schema, trial.expected)

    def allowance(self, trials: Sequence[Trial]) -> float:
        """If every answer is exact, an error can hide only in the digits that an output lacks."""
        reference, largest = self.reference, max(trials, key=_size)
        if any(trial.gap for trial in trials):
            rows = (trial.row for trial in (largest, *sample(trials, 100)))
            return max(self.arithmetic.allowed(reference, row) for row in rows)
        rounding = FLOAT32_ROUNDING if reference.as_sum.float32 else FLOAT64_ROUNDING
        return last_digits(_size(largest), rounding)

    def has_unexplained_error(self, trial: Trial, size: float) -> bool:
        given, printing = trial.answer.numbers or (), min(self.arithmetic.printing, size)
        return trial.gap > size and not is_reproduced(self.reference, trial.row, given, printing)

    def spread(self, trials: Sequence[Trial]) -> float:
        return output_spread(self.reference, [trial.expected for trial in trials])

    def mistakes(self, wrong: Sequence[Trial]) -> Iterator[Mistake[Self]]:
        for cause, model in output_mistakes(self.reference, wrong):
            yield Mistake(cause, evolve(self, reference=Reference(model)))

    def reproduces(self, trial: Trial, numbers: Output) -> bool:
        """The gap in a small probability may be less than the rounding of a large one."""
        if self.arithmetic.loses_a_small_probability(self.reference, trial):
            return self.agrees(trial.expecting(numbers))
        return super().reproduces(trial, numbers)

    def as_shown(self, expected: Output) -> object:
        return answer(self.reference.schema, expected)

    def wrong_turn(self, trial: Trial, features: Collection[int]) -> Address | None:
        return locate_turn(self, trial, features)


def _size(trial: Trial) -> float:
    return max(map(abs, trial.expected))


def causes_of(
    quantity: Predictions, wrong: Sequence[Trial], right: Sequence[Trial]
) -> Sequence[Diagnosed]:
    """The causes of wrong predictions. Those that change ordinary rows are tried first."""
    steps: list[DiagnosisStep[Predictions]] = [
        try_common_mistakes,
        _try_printing,
        _try_labels,
        _try_nodes,
        try_threshold_mistakes,
        try_special_values,
    ]
    return diagnose(Diagnosis(quantity, wrong, right), steps)


def _try_printing(diagnosis: Diagnosis[Predictions]) -> Diagnosis[Predictions]:
    """The backend's answers may all have few digits, and be right as far as they go."""
    quantity, trials = diagnosis.quantity, [*diagnosis.wrong, *diagnosis.right]
    places, digits = decimal_places(trials, range(2, 16)), significant_digits(trials, range(3, 9))

    def printing_error(ours: float) -> float:
        rounded = [round(ours, places)] if places else []
        rounded += [float(f"{ours:.{digits}g}")] if digits else []
        return max(abs(number - ours) for number in rounded)

    def is_rounded(trial: Trial) -> bool:
        if trial.answer.numbers is None or quantity.agrees(trial):
            return False
        error = max(map(printing_error, trial.expected))
        # The backend's own rounding may have tipped the last digit the other way.
        slack = 2 * quantity.arithmetic.allowed(quantity.reference, trial.row)
        return trial.gap <= error + min(slack, error)

    return diagnosis.blaming(ROUNDED_ANSWER, is_rounded) if places or digits else diagnosis


def _try_labels(diagnosis: Diagnosis[Predictions]) -> Diagnosis[Predictions]:
    """The label may differ although the probabilities do not."""
    quantity = diagnosis.quantity
    tied = diagnosis.blaming(TIED_LABEL, partial(_is_tied, quantity))
    close = tied.blaming(CLOSE_LABEL, partial(_is_close, quantity))
    return close.blaming(WRONG_LABEL, lambda t: quantity.agrees(t) and not quantity.is_right(t))


def _is_tied(quantity: Predictions, trial: Trial) -> bool:
    """Whether the backend's label loses by no more than float32 could cost."""
    margin = _lost_by(quantity, trial)
    return margin < inf and margin <= 2 * Arithmetic().allowed(quantity.reference, trial.row)


def _is_close(quantity: Predictions, trial: Trial) -> bool:
    """Whether it loses within the user's tolerance, and wins by the backend's own probabilities."""
    tolerance, (given, label, _) = quantity.arithmetic.tolerance, trial.answer
    if tolerance is None or _lost_by(quantity, trial) > 2 * tolerance:
        return False
    if given is None:
        return True
    labels = quantity.reference.schema.labels
    theirs = given if len(given) == len(labels) else (1 - given[0], given[0])
    return theirs[labels.index(label)] == max(theirs)


def _lost_by(quantity: Predictions, trial: Trial) -> float:
    """How far the backend's label is behind the model's. It is infinite if more than it differs."""
    labels = quantity.reference.schema.labels
    if trial.answer.label not in labels or quantity.has_right_label(trial):
        return inf
    if trial.answer.numbers is not None and not quantity.agrees(trial):
        return inf
    return max(trial.expected) - trial.expected[labels.index(trial.answer.label)]


def _try_nodes(diagnosis: Diagnosis[Predictions]) -> Diagnosis[Predictions]:
    """A mismatch on an ordinary row accounts for all others that pass the same node."""
    quantity, ordinary = diagnosis.quantity, diagnosis.ordinary
    if not ordinary:
        return diagnosis
    cause, address = locate_ordinary(quantity, ordinary, diagnosis.right)
    if cause in (LEAF_VALUE, ON_ORDINARY_ROWS) and (lost := quantity.scope.source.easily_lost):
        cause = cause._replace(reason=f"{cause.reason}; check whether the conversion kept {lost}")
    # Without a node, any row may meet the same unknown fault, so no test of its cause is sound.
    is_affected = reaches(quantity.reference, address) if address else lambda trial: True
    example = plainest(quantity.scope, list(filter(is_affected, ordinary)))
    diagnosis = diagnosis.blaming(cause, is_affected)
    return diagnosis.with_last(diagnosis.found[-1]._replace(example=example, address=address))


def wrong_prediction(reference: Reference, found: Diagnosed, wording: MismatchWording) -> Mismatch:
    """The finding for one cause. The model's answer is given in the form of the backend's."""
    schema, (given, label, _) = reference.schema, found.example.answer
    (expected,) = reference.outputs([found.example.row])
    sides: tuple[object, object] = (answer(schema, expected), expected), (label, given)
    if given is None:
        sides = answer(schema, expected), label
    elif not schema.labels:
        sides = expected[0], given[0]
    elif label is None:
        sides = expected, given
    return mismatch_of(reference, found, wording, *sides)
