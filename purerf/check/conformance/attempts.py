"""Try a law on one case, and make a failure as small as it can be."""

from collections import Counter
from collections.abc import Callable, Sequence
from time import monotonic
from typing import NamedTuple, TypeAlias

from purerf.backends.adapter import Adapter
from purerf.check.case import Case
from purerf.check.conformance.ladder import Onset
from purerf.check.conformance.law import Drawn, Law, Trials
from purerf.check.conformance.report import AN_ANSWER, ConformFinding
from purerf.check.conformance.shrinking import shrunk
from purerf.check.conformance.subject import Request, Subject
from purerf.check.conformance.symptoms import harm_of, needs_of
from purerf.check.conformance.violations import (
    BackendError,
    InconclusiveError,
    SkipError,
    UnsuitableError,
    ViolationError,
)
from purerf.check.program import ProcessError


class Attempt(NamedTuple):
    """One case, and how it went."""

    case: Case
    error: Exception | None
    sizes: Counter[str]
    """The largest of each of `Sizes` that the backend was sent."""
    requests: Sequence[Request]
    seconds: float

    @property
    def has_failed(self) -> bool:
        """A crash of the backend is a failure too."""
        return not isinstance(self.error, UnsuitableError | InconclusiveError | None)


Run: TypeAlias = Callable[[Case], Attempt]


def attempt(adapter: Adapter, law: Law, case: Case) -> Attempt:
    """Check one case. It raises `SkipError` if no case of the law can apply."""
    subject, began = Subject(adapter, law.kind), monotonic()
    error: Exception | None = None
    try:
        law.check(subject, *case)
    except Exception as raised:
        if isinstance(raised, SkipError) and not isinstance(raised, UnsuitableError):
            raise
        error = raised
    requests = subject.requests or [Request(case, case.data.rows)]
    return Attempt(case, error, subject.tried, requests, monotonic() - began)


def smallest(run: Run, failure: Attempt, trials: Trials) -> Attempt:
    """Shrink a failure. After a timeout, each further try would cost another wait."""
    is_timeout = isinstance(failure.error, TimeoutError)
    if is_timeout or not isinstance(trials, Drawn) or not trials.shrinks:
        return failure
    failures = [failure]

    def fails(simpler: Case) -> bool:
        """In the same way as at first, or shrinking would wander off to another fault."""
        other = run(simpler)
        if other.has_failed and _crash(other.error) == _crash(failure.error):
            failures.append(other)
        return failures[-1] is other

    shrunk(failure.case, fails, trials.droppable)
    return failures[-1]


def _message(error: Exception | None) -> str:
    is_in_words = isinstance(error, BackendError | ProcessError | TimeoutError)
    return str(error) if is_in_words else f"{type(error).__name__}: {error}"


def _crash(error: Exception | None) -> str:
    """An error's message without its numbers, or nothing for a wrong answer."""
    return (
        "" if isinstance(error, ViolationError) else "".join(filter(str.isalpha, _message(error)))
    )


def finding_of(law: Law, failure: Attempt, seed: int, onset: Onset | None = None) -> ConformFinding:
    """The finding for a failed attempt."""
    error, needs = failure.error, needs_of(law, failure.case)
    expected, given, symptom = AN_ANSWER, _message(error), _crash(error)
    if isinstance(error, ViolationError):
        expected, given = str(error.expected), str(error.given)
        symptom = error.symptom or law.check.__name__
    return ConformFinding(
        code=law.name,
        reason=law.sentence,
        kind=law.kind,
        case=failure.case,
        requests=tuple(failure.requests),
        expected=expected,
        given=given,
        symptom=symptom,
        needs=needs,
        harm=harm_of(law, needs),
        onset=onset,
        seed=seed,
    )
