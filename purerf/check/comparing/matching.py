"""Decide which of the backend's answers differ from the model's by more than rounding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple, TypeVar

from attrs import frozen

from purerf.check.comparing.answers import Answer, Backend, Failure
from purerf.check.comparing.domain import Domain
from purerf.check.comparing.probes import Probe
from purerf.check.comparing.reference import (
    FLOAT32_ROUNDING,
    FLOAT64_ROUNDING,
    Place,
    Reference,
    distance,
)
from purerf.spec.data import Row
from purerf.spec.predict import Output, answer
from purerf.spec.support.arithmetic import float32

Item = TypeVar("Item")

# What is allowed a backend that computes in doubles. It covers any library's exp and log.
DOUBLE_ROUNDING = 2.0**-40

# A conclusion about many rows is drawn from about this many of them.
SAMPLE = 1000


class Trial(NamedTuple):
    """A row, and the two answers to it."""

    probe: Probe
    expected: Output
    answer: Answer
    own: bool = False
    """Whether the row is one of the user's."""

    @property
    def row(self) -> Row:
        return self.probe.row

    @property
    def gap(self) -> float:
        return distance(self.expected, self.answer.output) if self.answer.output else 0.0


class Failed(NamedTuple):
    """A row that got no answer, and the cause."""

    trial: Trial
    failure: Failure


class Replies(NamedTuple):
    """What came of asking about some rows."""

    trials: list[Trial]
    failed: list[Failed]
    unanswered: int
    """How many rows were in failing batches, not counting those with a code of their own."""

    def joined(self, more: "Replies") -> "Replies":
        unanswered = self.unanswered + more.unanswered
        return Replies(self.trials + more.trials, self.failed + more.failed, unanswered)


def sample(items: Sequence[Item], size: int = SAMPLE) -> Sequence[Item]:
    """Some items, evenly spaced."""
    return items[:: max(1, len(items) // size)]


def ask(
    reference: Reference,
    backend: Backend,
    domains: Sequence[Domain],
    probes: Iterable[Probe],
    own_rows: Iterable[Row] = (),
) -> Replies:
    """Get both answers to each row.

    Rows with a missing value, an infinity or an unlisted category go in batches of their own, so
    that a backend that refuses them is still compared on the others.
    """
    categorical = [(at, domain) for at, domain in enumerate(domains) if not domain.is_numeric]
    batches: dict[str, list[tuple[Probe, bool]]] = defaultdict(list)
    for probe, own in [*((p, False) for p in probes), *((Probe(row), True) for row in own_rows)]:
        batches[_error_code(probe.row, categorical)].append((probe, own))
    trials: list[Trial] = []
    failed: list[Failed] = []
    unanswered, always_fails = 0, False
    for code, batch in sorted(batches.items()):
        if any(one.failure.code == "timeout" for one in failed):
            unanswered += len(batch)
            continue
        expected = _expected(reference, [probe for probe, _ in batch])
        sent = [_received(probe.row, domains) if own else probe.row for probe, own in batch]
        for (probe, own), ours, given in zip(batch, expected, backend.answers(sent)):
            if isinstance(given, Answer):
                trials.append(Trial(probe, ours, given, own))
            elif given is None:
                unanswered += not code or always_fails
            else:
                special = code and not always_fails and given.code != "timeout"
                failure = given._replace(code=code) if special else given
                failed.append(Failed(Trial(probe, ours, Answer(), own), failure))
        always_fails = always_fails or bool(failed and not code)
    return Replies(trials, failed, unanswered)


def _expected(reference: Reference, probes: Sequence[Probe]) -> list[Output]:
    """The model's outputs. Where a probe knows its only leaf, a deep tree need not be walked."""
    if len(reference.trees) > 1:
        return reference.outputs([probe.row for probe in probes])
    known = [probe.leaf >= 0 for probe in probes]
    others = iter(reference.outputs([probe.row for probe, skip in zip(probes, known) if not skip]))
    return [reference.output_at(p.leaf) if skip else next(others) for p, skip in zip(probes, known)]


def _error_code(row: Row, categorical: Sequence[tuple[int, Domain]]) -> str:
    if None in row:
        return "missing-value-error"
    if inf in row or -inf in row:
        return "infinity-error"
    is_listed = not categorical or all(row[at] in domain.categories for at, domain in categorical)
    return "" if is_listed else "category-error"


def in_float32(row: Row) -> Row:
    """A row with its numbers rounded to float32."""
    return tuple(float32(value) if isinstance(value, int | float) else value for value in row)


def _received(row: Row, domains: Sequence[Domain]) -> Row:
    """A user's row as the backend gets it. The model gets the row itself, as it does in use."""
    return in_float32(row) if domains[0].float32_only else row


@frozen
class Judge:
    """The rule for whether an answer agrees with the model's."""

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

    @classmethod
    def of(cls, reference: Reference, trials: Sequence[Trial], tolerance: float | None) -> "Judge":
        """The rule for a backend that gave these answers."""
        numeric = [trial for trial in trials if trial.answer.output]
        if tolerance is not None or all(one.answer.output == one.expected for one in numeric):
            return cls(tolerance)
        gaps = sorted(trial.gap for trial in numeric)
        rounding = DOUBLE_ROUNDING if _uses_doubles(reference, numeric) else FLOAT32_ROUNDING
        places = decimal_places(numeric, range(6, 17))
        largest = 16 * FLOAT32_ROUNDING * (1 if reference.schema.labels else reference.magnitude)
        printing = min(0.5 * 10.0**-places, largest) if places else 0.0
        return cls(
            None,
            rounding,
            printing,
            gaps[len(gaps) * 3 // 4],
            _may_sum_in_float32(reference, numeric, printing),
        )

    def allowed(self, reference: Reference, row: Row) -> float:
        """The largest difference that is put down to rounding."""
        if self.tolerance is not None:
            return self.tolerance
        totals, sides = reference.totals(row), 2 if reference.as_sum.float32 else 1
        if self.sums_in_float32:
            return reference.tolerance(totals, sides * self.rounding) + self.printing
        # A large offset that all answers have, such as a date, must not excuse a large error.
        narrowed = totals._replace(magnitude=min(totals.magnitude, 16 * reference.spread))
        in_doubles = reference.tolerance(totals, DOUBLE_ROUNDING)
        return max(reference.tolerance(narrowed, self.rounding), in_doubles) + self.printing

    def divided(
        self, reference: Reference, trials: Iterable[Trial]
    ) -> tuple[list[Trial], list[Trial]]:
        """The trials in which the two sides differ, and those in which they agree."""
        wrong: list[Trial] = []
        right: list[Trial] = []
        for trial in trials:
            agrees = labels_agree(reference, trial) and self.outputs_agree(reference, trial)
            (right if agrees else wrong).append(trial)
        return wrong, right

    def outputs_agree(self, reference: Reference, trial: Trial) -> bool:
        """They may differ by rounding, but not by just what a wrong turn would give."""
        probe, expected, given, _ = trial
        if given.output == expected:
            return True
        gap = trial.gap
        if self.tolerance is not None or given.output is None:
            return gap <= (self.tolerance or 0)
        size = max(map(abs, expected))
        narrow = self.rounding == FLOAT32_ROUNDING and float32(given.output[-1]) == given.output[-1]
        last_digits = 4 * size * (FLOAT32_ROUNDING if narrow else FLOAT64_ROUNDING)
        if gap <= last_digits + self.printing and gap < inf:
            return True
        is_usual = probe.tree < 0 or gap <= 8 * self.usual
        # Without a link, the allowance is at least this, which saves walking the trees again.
        is_plain = reference.link == "identity" and self.sums_in_float32
        least = reference.score_error(size, self.rounding) if is_plain else 0.0
        if not gap <= least < inf and gap > self.allowed(reference, probe.row):
            return not self.sums_in_float32 and _has_float32_leaves(reference, trial)
        if is_usual:
            return True
        scores, magnitude = reference.totals(probe.row)
        if gap <= reference.score_error(magnitude, 8 * FLOAT64_ROUNDING):
            return True
        turned = reference.after_wrong_turn(probe.row, scores, Place(probe.tree, probe.node))
        return distance(turned, given.output) >= gap / 8

    def reproduces(self, reference: Reference, trial: Trial, output: Output) -> bool:
        """Whether an output, which some slip would give, is the backend's and not the model's."""
        slipped = trial._replace(probe=Probe(trial.row), expected=output)
        if trial.answer.output is None:
            return labels_agree(reference, slipped)
        return slipped.gap < trial.gap / 2 and self.outputs_agree(reference, slipped)


def labels_agree(reference: Reference, trial: Trial) -> bool:
    """True as well if the backend gave no label."""
    label = trial.answer.label
    return label is None or bool(label == answer(reference.schema, trial.expected))


def decimal_places(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of decimal places that hold all of the backend's answers."""
    numbers = {trial.answer.output[-1] for trial in trials if trial.answer.output}
    return next((n for n in choices if all(round(x, n) == x for x in numbers)), None)


def significant_digits(trials: Sequence[Trial], choices: range) -> int | None:
    """The fewest of these numbers of digits that hold all of the backend's answers."""
    numbers = {trial.answer.output[-1] for trial in trials if trial.answer.output}
    return next((n for n in choices if all(float(f"{x:.{n}g}") == x for x in numbers)), None)


def _may_sum_in_float32(reference: Reference, trials: Sequence[Trial], printing: float) -> bool:
    """Whether the backend's answers could all be float32 sums.

    That cannot be ruled out after a link, or if the answers have nine digits or fewer.
    """
    if reference.as_sum.float32 or reference.link != "identity" or reference.schema.labels:
        return True
    numbers = {trial.answer.output[0] for trial in trials if trial.answer.output}
    return significant_digits(trials, range(9, 10)) is not None or any(
        all(
            abs(float32(x * divisor) / divisor - x) <= printing + DOUBLE_ROUNDING * abs(x)
            for x in numbers
        )
        for divisor in (1, reference.as_sum.divisor)
    )


def _has_float32_leaves(reference: Reference, trial: Trial) -> bool:
    """Whether a regression's answer is the sum, in doubles, of its terms rounded to float32."""
    stored = list(zip(map(float, reference.weights), reference.stored(trial.row)))
    before = sum(weight * float32(leaf) for weight, leaf in stored)
    after = sum(float32(weight * leaf) for weight, leaf in stored)
    (base,), (given, *_) = reference.base, trial.answer.output or ()
    sums = (start + total for start in (base, float32(base)) for total in (before, after))
    return any(abs(total - given) <= DOUBLE_ROUNDING * abs(given) for total in sums)


def _uses_doubles(reference: Reference, trials: Sequence[Trial]) -> bool:
    """Whether the backend has shown that it stores and adds leaves in double precision.

    It has if it often matches all the digits of an answer to which float32 would make a difference.
    """
    if reference.as_sum.float32:
        return False
    matches = [
        trial.gap <= 8 * FLOAT64_ROUNDING * max(map(abs, trial.expected))
        for trial in sample(trials, 200)
        if float(f"{trial.expected[-1]:.14g}") != trial.expected[-1]
        and any(float32(x) != x for x in reference.stored(trial.row))
    ]
    return 4 * sum(matches) >= len(matches) > 0
