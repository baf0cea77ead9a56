"""From thousands of mismatches to a few causes. Each cause is tested before it is named.

There are two kinds of test. One makes a common mistake in the model, and sees whether the model
then gives the backend's answers. The other makes a row's special values ordinary, and sees whether
the backend then gives the model's answer.

A diagnosis is a series of steps. Each takes the mismatches that it can explain, and leaves the rest
to the next. A fault on ordinary rows takes every mismatch that it could reach, since no test of a
second cause would be sound there. The steps here suit any quantity, and each quantity adds some of
its own. Their order is in `predictions.causes_of` and `shap_values.shap_causes_of`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Generic, NamedTuple, Self, TypeAlias, get_args

from attrs import evolve, frozen

from purerf.check.comparison.asking import ask
from purerf.check.comparison.causes import Cause, special_cause
from purerf.check.comparison.common_mistakes import threshold_mistakes
from purerf.check.comparison.quantity import (
    AnyQuantity,
    Mistake,
    Quantity,
    Trial,
    partitioned,
    sample,
)
from purerf.check.inputs.domains import Domain, Scope, SpecialKind
from purerf.check.inputs.probes import Probe
from purerf.check.reference import Address, Reference
from purerf.spec.data import Row, Value, as_number
from purerf.spec.predict import Output
from purerf.spec.questions import goes_left
from purerf.spec.support.arithmetic import float32
from purerf.tolerance import NEARLY_ALL

NO_CAST = Cause(
    "float64-input", "inputs are not rounded to float32, as they are in the model's library"
)
UNEXPLAINED = Cause("unexplained", "the answers differ, and no tested cause accounts for it")

# A row with special values of several kinds is counted with the last of these that it has.
_BLAME = list(dict.fromkeys(["huge-value", "zero", *get_args(SpecialKind)]))


class Diagnosed(NamedTuple):
    """The mismatches that have one cause."""

    cause: Cause
    trials: Sequence[Trial]
    example: Trial
    address: Address | None = None
    touches: Callable[[Domain, Value], bool] | None = None
    """Which values the cause affects, if it affects only special ones."""


@frozen
class Diagnosis(Generic[AnyQuantity]):
    """What is known between two steps."""

    quantity: AnyQuantity
    """It has every mistake that is confirmed so far, so that one cause cannot hide another."""
    wrong: Sequence[Trial]
    """The mismatches that have no cause yet."""
    right: Sequence[Trial]
    found: Sequence[Diagnosed] = ()

    @property
    def ordinary(self) -> list[Trial]:
        """The mismatches on rows with no special value."""
        return [trial for trial in self.wrong if not self.quantity.scope.kinds(trial.row)]

    def blaming(self, cause: Cause, holds: Callable[[Trial], object]) -> Self:
        """Give a cause to the mismatches for which something holds."""
        taken, others = partitioned(self.wrong, holds)
        if not taken:
            return self
        found = Diagnosed(cause, taken, plainest(self.quantity.scope, taken))
        return evolve(self, wrong=others, found=[*self.found, found])

    def with_last(self, last: Diagnosed) -> Self:
        """Replace the latest cause by one that says more."""
        return evolve(self, found=[*self.found[:-1], last])


DiagnosisStep: TypeAlias = Callable[[Diagnosis[AnyQuantity]], Diagnosis[AnyQuantity]]


def diagnose(
    diagnosis: Diagnosis[AnyQuantity], steps: Iterable[DiagnosisStep[AnyQuantity]]
) -> Sequence[Diagnosed]:
    """Give each mismatch one cause."""
    for step in steps:
        if diagnosis.wrong:
            diagnosis = step(diagnosis)
    return diagnosis.blaming(UNEXPLAINED, lambda trial: True).found


def plainest(scope: Scope, trials: Sequence[Trial]) -> Trial:
    """The trial whose row is easiest to read."""
    some = [*trials[:50], *sample(trials)]

    def oddness(trial: Trial) -> tuple[int, int, int]:
        unusual = sum(value != domain.usual for value, domain in zip(trial.row, scope.domains))
        return len(scope.kinds(trial.row)), len(repr(trial.row)), unusual

    return min(some, key=oddness)


def try_common_mistakes(diagnosis: Diagnosis[AnyQuantity]) -> Diagnosis[AnyQuantity]:
    """A mistake such as a lost link changes every row, so it must explain nearly all mismatches."""
    quantity = diagnosis.quantity
    differ = [t for t in sample(diagnosis.ordinary, 100) if t.gap and not quantity.agrees(t)]
    if not differ:
        return diagnosis
    least = NEARLY_ALL * len(differ)
    mistake = _confirmed(quantity.mistakes(differ), differ, diagnosis.right, least)
    return _adopting(diagnosis, mistake) if mistake else diagnosis


def try_threshold_mistakes(diagnosis: Diagnosis[AnyQuantity]) -> Diagnosis[AnyQuantity]:
    """Such a mistake moves every threshold a little, so it shows on rows that are beside one."""
    quantity, scope = diagnosis.quantity, diagnosis.quantity.scope
    near_zero, others = partitioned(
        diagnosis.wrong, lambda trial: "near-zero" in scope.kinds(trial.row).values()
    )
    beside = [trial for trial in sample(others) if _is_beside_a_threshold(scope, trial.row)]
    if not beside:
        return diagnosis
    mistake = _confirmed(threshold_mistakes(quantity), beside, diagnosis.right, 1)
    if mistake is None:
        return diagnosis
    diagnosis = _adopting(evolve(diagnosis, wrong=others), mistake)
    last = diagnosis.found[-1]
    address = _first_parting(quantity.reference, mistake.quantity.reference, last.example.row)
    last = last._replace(address=address, touches=partial(_is_moved, mistake.moved))
    return evolve(diagnosis.with_last(last), wrong=[*diagnosis.wrong, *near_zero])


def _confirmed(
    mistakes: Iterable[Mistake[AnyQuantity]],
    wrong: Sequence[Trial],
    right: Sequence[Trial],
    least: float,
) -> Mistake[AnyQuantity] | None:
    """The mistake that explains the most mismatches, of those that no agreeing row refutes."""
    best = None
    for mistake in mistakes:
        quantity = mistake.quantity
        count = sum(map(quantity.reproduces, wrong, _expected(quantity, wrong)))
        if count >= least and not _is_refuted(quantity, sample(right)):
            best, least = mistake, count + 1
            if count == len(wrong):
                break
    return best


def _is_refuted(mistaken: Quantity, right: Sequence[Trial]) -> bool:
    return any(
        numbers != trial.expected and not mistaken.agrees(trial.expecting(numbers))
        for trial, numbers in zip(right, _expected(mistaken, right))
    )


def _expected(quantity: Quantity, trials: Sequence[Trial]) -> Sequence[Output]:
    return quantity.expected([Probe(trial.row) for trial in trials]) if trials else ()


def _adopting(
    diagnosis: Diagnosis[AnyQuantity], mistake: Mistake[AnyQuantity]
) -> Diagnosis[AnyQuantity]:
    """Make a mistake part of the quantity, and blame it for the mismatches that this removes."""
    quantity, wrong = mistake.quantity, diagnosis.wrong
    expected = _expected(quantity, wrong)
    removed = {trial.row for trial, new in zip(wrong, expected) if quantity.reproduces(trial, new)}
    wrong = [trial._replace(expected=new) for trial, new in zip(wrong, expected)]
    # The rows that it explains are now right, and so can refute a later guess.
    right = [*diagnosis.right, *(trial for trial in wrong if trial.row in removed)]
    diagnosis = evolve(diagnosis, quantity=quantity, wrong=wrong, right=right)
    return diagnosis.blaming(mistake.cause, lambda trial: trial.row in removed)


def _is_beside_a_threshold(scope: Scope, row: Row) -> bool:
    return any(
        kind in ("threshold", "zero") and scope.domains[at].is_near_a_threshold(as_number(row[at]))
        for at, kind in scope.kinds(row).items()
    )


def _first_parting(one: Reference, other: Reference, row: Row) -> Address | None:
    """The first node at which two models of one shape send a row different ways."""
    seen = one.model.read(row)
    for (address, ours), (_, theirs) in zip(one.questions(row), other.questions(row)):
        if goes_left(ours, seen) != goes_left(theirs, seen):
            return address
    return None


def _is_moved(moved: Callable[[float], float], domain: Domain, value: Value) -> bool:
    if value is None or not domain.is_numeric:
        return False
    thresholds, number = domain.thresholds, as_number(value)
    return bisect_left(thresholds, number) != bisect_left(thresholds, number, key=moved)


def try_special_values(diagnosis: Diagnosis[AnyQuantity]) -> Diagnosis[AnyQuantity]:
    """Make one kind of value ordinary at a time, and last of all every kind at once."""
    quantity, scope = diagnosis.quantity, diagnosis.quantity.scope
    wrong, found = diagnosis.wrong, list(diagnosis.found)
    if scope.source.float32_inputs:
        cured, wrong = _cured(quantity, wrong, partial(_cast, scope))
        if cured:
            located = _special(quantity, "threshold", cured)
            found.append(located._replace(cause=NO_CAST, touches=_is_uncast))
    by_kind: dict[SpecialKind, list[Trial]] = {}
    for kind in get_args(SpecialKind):
        by_kind[kind], wrong = _cured(quantity, wrong, partial(_made_ordinary, scope, kind))
    cured, wrong = _cured(quantity, wrong, partial(_made_ordinary, scope, None))
    for trial in cured:
        by_kind[max(scope.kinds(trial.row).values(), key=_BLAME.index)].append(trial)
    found += (_special(quantity, kind, trials) for kind, trials in by_kind.items() if trials)
    return evolve(diagnosis, wrong=wrong, found=found)


def _cured(
    quantity: Quantity, wrong: Sequence[Trial], change: Callable[[Row], Row]
) -> tuple[list[Trial], list[Trial]]:
    """The mismatches that go away when their rows are changed, and the others."""
    received = quantity.scope.received
    changed = {t.row: received(new) for t in wrong if (new := change(t.row)) != t.row}
    controls = ask(quantity, map(Probe, dict.fromkeys(changed.values()))).trials
    agreed = {trial.row for trial in controls if quantity.agrees(trial)}
    return partitioned(wrong, lambda trial: changed.get(trial.row) in agreed)


def _cast(scope: Scope, row: Row) -> Row:
    """Only a value that is beside a threshold can be changed by a cast in a way that matters."""
    beside = {at for at, kind in scope.kinds(row).items() if kind == "threshold"}
    return tuple(float32(as_number(one)) if at in beside else one for at, one in enumerate(row))


def _made_ordinary(scope: Scope, unwanted: SpecialKind | None, row: Row) -> Row:
    """A row with its special values of one kind, or of all kinds, made ordinary."""
    values = list(row)
    for feature, kind in scope.kinds(row).items():
        domain = scope.domains[feature]
        if kind == "threshold" and unwanted in (kind, None):
            instead = row[feature] if unwanted else domain.usual
            values[feature] = domain.ordinary_beside(as_number(row[feature])) or instead
        elif unwanted in (kind, None):
            values[feature] = domain.usual
    return tuple(values)


def _special(quantity: Quantity, kind: SpecialKind, trials: Sequence[Trial]) -> Diagnosed:
    scope = quantity.scope
    example = plainest(scope, trials)
    features = [at for at, found in scope.kinds(example.row).items() if found == kind]
    address = quantity.wrong_turn(example, features)
    cause = special_cause(kind, scope.source, is_wrong_turn=address is not None)
    return Diagnosed(cause, trials, example, address, lambda one, value: one.kind_of(value) == kind)


def _is_uncast(domain: Domain, value: Value) -> bool:
    return domain.kind_of(value) == "threshold" and float32(as_number(value)) != value
