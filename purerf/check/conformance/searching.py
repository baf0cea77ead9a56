"""Try a law on its cases until one fails, and then make that one as small as it can be."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

from purerf.backends.adapter import Adapter, Sizes, Supports
from purerf.check.case import Case
from purerf.check.conformance.ladder import Onset, onset_between, within
from purerf.check.conformance.law import Drawn, Ladder, Law, Repeated, Trials
from purerf.check.conformance.report import ConformFinding, LawResult
from purerf.check.conformance.shrinking import shrunk
from purerf.check.conformance.subject import Subject
from purerf.check.conformance.violations import (
    InconclusiveError,
    SkipError,
    UnsuitableError,
    ViolationError,
)
from purerf.spec.keys import Key, words


class Attempt(NamedTuple):
    """One case, and how it went."""

    case: Case
    error: Exception | None
    sizes: Counter[str]
    """The largest of each of `Sizes` that the backend was sent."""

    @property
    def has_failed(self) -> bool:
        """A crash of the backend is a failure too."""
        return not isinstance(self.error, UnsuitableError | InconclusiveError | None)


def attempt(adapter: Adapter, law: Law, case: Case) -> Attempt:
    """Check one case. It raises `SkipError` if no case of the law can apply."""
    subject = Subject(adapter, law.kind)
    try:
        law.check(subject, *case)
    except UnsuitableError as reason:
        return Attempt(case, reason, subject.tried)
    except SkipError:
        raise
    except Exception as error:
        return Attempt(case, error, subject.tried)
    return Attempt(case, None, subject.tried)


def result_of(adapter: Adapter, law: Law, examples: int, seed: int) -> LawResult:
    """Run one law. It raises `SkipError` if the law does not apply."""
    supports, onset = adapter.supports.for_kind(law.kind), None
    run = partial(attempt, adapter, law)
    if isinstance(law.trials, Ladder):
        attempts, onset = _climb(run, law.trials, supports, Key(seed))
    else:
        attempts = list(_until_a_failure(map(run, _cases(law.trials, supports, examples, seed))))
    largest = Sizes(**reduce(Counter.__or__, (one.sizes for one in attempts), Counter[str]()))
    if attempts and attempts[-1].has_failed:
        failure = smallest(run, attempts[-1], law.trials)
        finding = finding_of(law, failure, seed, onset)
        return LawResult(law.name, "failed", str(onset or ""), finding, largest)
    errors = [one.error for one in attempts]
    if all(isinstance(error, UnsuitableError) for error in errors):
        raise SkipError(str(errors[-1]) if errors else "no case applies to it")
    doubt = next((str(error) for error in errors if isinstance(error, InconclusiveError)), "")
    return LawResult(law.name, "inconclusive" if doubt else "passed", doubt, None, largest)


def _cases(
    trials: Drawn | Repeated, supports: Supports, examples: int, seed: int
) -> Iterable[Case]:
    if isinstance(trials, Repeated):
        return (trials.build(supports, Key(one % 2**31)) for one in words(Key(seed), trials.times))
    import hypothesis

    # Hypothesis only draws the cases. `shrinking` cuts them down, since it knows what a table is.
    cases: list[Case] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=max(1, round(examples * trials.effort)),
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        deadline=None,
        database=None,
        derandomize=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(trials.strategy(supports))
    def collect(case: Case) -> None:
        cases.append(case)

    collect()
    return cases


def _until_a_failure(attempts: Iterable[Attempt]) -> Iterator[Attempt]:
    for one in attempts:
        yield one
        if one.has_failed:
            return


def _climb(
    run: Callable[[Case], Attempt], ladder: Ladder, supports: Supports, key: Key
) -> tuple[list[Attempt], Onset | None]:
    """The attempts, ending with the one at which a failure begins if there is any."""
    dimension, attempts = ladder.dimension, dict[int, Attempt]()
    rungs = within(ladder.rungs, getattr(supports.largest, dimension))

    def fails(size: int) -> bool:
        if size not in attempts:
            attempts[size] = run(ladder.build(supports, key, size))
            if not isinstance(attempts[size].error, UnsuitableError):
                attempts[size].sizes[dimension] = max(attempts[size].sizes[dimension], size)
        return attempts[size].has_failed

    for passed, size in pairwise([0, *rungs]):
        if fails(size):
            onset = Onset(dimension, size, passes_below=False)
            if passed:
                onset = onset_between(dimension, passed, size, rungs[-1], fails)
            return [*attempts.values(), attempts[onset.size]], onset
    return list(attempts.values()), None


def smallest(run: Callable[[Case], Attempt], failure: Attempt, trials: Trials) -> Attempt:
    """Shrink a failure. After a timeout, each further try would cost another wait."""
    if (
        not isinstance(trials, Drawn)
        or not trials.shrinks
        or isinstance(failure.error, TimeoutError)
    ):
        return failure
    failures = [failure]

    def fails(simpler: Case) -> bool:
        """In the same way as at first, or shrinking would wander off to another fault."""
        other = run(simpler)
        if type(other.error) is type(failure.error):
            failures.append(other)
        return failures[-1] is other

    shrunk(failure.case, fails, trials.droppable)
    return failures[-1]


def finding_of(law: Law, failure: Attempt, seed: int, onset: Onset | None = None) -> ConformFinding:
    """The finding for a failed attempt."""
    error = failure.error
    expected, given = "an answer", f"{type(error).__name__}: {error}"
    symptom = "".join(filter(str.isalpha, given))
    if isinstance(error, ViolationError):
        expected, given = str(error.expected), str(error.given)
        symptom = error.symptom or law.check.__name__
    return ConformFinding(
        code=law.name,
        reason=law.sentence,
        data=failure.case.data,
        parameters=failure.case.parameters,
        expected=expected,
        given=given,
        symptom=symptom,
        onset=onset,
        seed=seed,
    )
