"""Try a law on its cases until one fails."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import pairwise

from attrs import frozen

from purerf.backends.adapter import Adapter, Sizes, Supports
from purerf.check.case import Case
from purerf.check.conformance.attempts import Attempt, attempt, finding_of, smallest
from purerf.check.conformance.expectations import check_parameters
from purerf.check.conformance.ladder import Onset, Rung, onset_between, size_text, within
from purerf.check.conformance.law import Drawn, Ladder, Law, Repeated
from purerf.check.conformance.report import ConformFinding, LawResult
from purerf.check.conformance.symptoms import repeated
from purerf.check.conformance.violations import (
    DeclinedError,
    InconclusiveError,
    SkipError,
    UnsuitableError,
    ViolationError,
)
from purerf.spec.keys import Key, words
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import MOST_DECLINED, is_a_hang

# A fault that is already reported may hide another, so a law shrinks up to this many failures.
MOST_FAILURES = 5


@frozen
class LawSearch:
    """One law and one backend. Its methods raise `SkipError` if the law does not apply."""

    adapter: Adapter
    law: Law
    earlier: Sequence[ConformFinding] = ()
    """The findings so far, which a failure of this law may repeat."""

    @property
    def supports(self) -> Supports:
        return self.adapter.supports.for_kind(self.law.kind)

    def result(self, examples: int, seed: int) -> LawResult:
        """The outcome on the law's own cases."""
        if isinstance(trials := self.law.trials, Ladder):
            return self._climbed(trials, seed)
        run, attempts, findings = partial(attempt, self.adapter, self.law), [], []
        for one in map(run, _cases(trials, self.supports, examples, seed)):
            attempts.append(one)
            if one.has_failed:
                findings.append(finding_of(self.law, smallest(run, one, trials), seed))
                if not repeated(self.law, findings[-1], self.earlier):
                    return self._failure(findings[-1], attempts)
                if len(findings) == MOST_FAILURES or not isinstance(one.error, ViolationError):
                    break
        return self._failure(findings[0], attempts) if findings else self._no_failure(attempts)

    def result_for(self, saved: Case | Rung) -> LawResult:
        """The outcome on one case that was saved."""
        onset, seed = None, 0
        if isinstance(saved, Rung):
            if not isinstance(ladder := self.law.trials, Ladder):
                raise ParameterError(f"{self.law.name} is not a law of the ladder")
            onset, seed = Onset(ladder.dimension, saved.size, passes_below=False), saved.seed
            saved = ladder.build(self.supports, Key(seed), saved.size)
        else:
            self._check_saved(saved)
        one = attempt(self.adapter, self.law, saved)
        if one.has_failed:
            return self._failure(finding_of(self.law, one, seed, onset), [one])
        return self._no_failure([one])

    def _check_saved(self, case: Case) -> None:
        """The backend may have changed what it supports, and the case may have been edited."""
        if not isinstance(trials := self.law.trials, Ladder):
            list(_cases(trials, self.supports, examples=1, seed=0))  # It skips as the law would.
        check_parameters(self.law.kind, case)

    def _failure(self, finding: ConformFinding, attempts: Iterable[Attempt]) -> LawResult:
        repeats = repeated(self.law, finding, self.earlier)
        reason = repeats or str(finding.onset or "")
        return LawResult(finding.law, "failed", reason, finding, _largest(attempts), bool(repeats))

    def _no_failure(self, attempts: Sequence[Attempt], remark: str = "") -> LawResult:
        errors, largest = [one.error for one in attempts], _largest(attempts)
        declined = [error for error in errors if isinstance(error, DeclinedError)]
        if declined and not remark:
            remark = f"it declined {len(declined)} of {len(errors)} cases: {declined[0]}"
        if all(isinstance(error, UnsuitableError) for error in errors):
            reason = f"it declined the cases: {declined[0]}" if declined else None
            raise SkipError(reason or (str(errors[-1]) if errors else "no case applies to it"))
        doubts = [str(error) for error in errors if isinstance(error, InconclusiveError)]
        if isinstance(self.law.trials, Drawn) and len(declined) > MOST_DECLINED * len(errors):
            doubts.append(f"{remark}; declare what it supports")
        if doubts:
            return LawResult(self.law.name, "inconclusive", doubts[0], None, largest)
        return LawResult(self.law.name, "passed", remark, None, largest)

    def _climbed(self, ladder: Ladder, seed: int) -> LawResult:
        dimension, attempts = ladder.dimension, dict[int, Attempt]()
        rungs = within(ladder.rungs, getattr(self.supports.largest, dimension))

        def fails(size: int) -> bool:
            if size not in attempts:
                case = ladder.build(self.supports, Key(seed), size)
                one = attempts[size] = attempt(self.adapter, self.law, case)
                if not isinstance(one.error, UnsuitableError | TimeoutError):
                    one.sizes[dimension] = max(one.sizes[dimension], size)
            return attempts[size].has_failed

        passed, size = next((pair for pair in pairwise([0, *rungs]) if fails(pair[1])), (0, 0))
        if not size:
            return self._no_failure(list(attempts.values()), _shortfall(ladder, attempts))
        onset, failure = Onset(dimension, size, passes_below=False), attempts[size]
        if passed and not isinstance(failure.error, TimeoutError):
            onset = onset_between(dimension, passed, size, rungs[-1], fails)
        elif passed and not is_a_hang(failure.seconds, attempts[passed].seconds, size / passed):
            reason = f"it timed out {onset}; give a longer timeout, or declare a limit in `largest`"
            return LawResult(
                self.law.name, "inconclusive", reason, None, _largest(attempts.values())
            )
        finding = finding_of(self.law, attempts[onset.size], seed, onset)
        return self._failure(finding, attempts.values())


def _largest(attempts: Iterable[Attempt]) -> Sizes:
    return Sizes(**reduce(Counter.__or__, (one.sizes for one in attempts), Counter[str]()))


def _shortfall(ladder: Ladder, attempts: dict[int, Attempt]) -> str:
    """If the top of a ladder was not reached, how far the backend got, and why."""
    suitable = [
        size for size, one in attempts.items() if not isinstance(one.error, UnsuitableError)
    ]
    if not suitable or suitable[-1] == ladder.rungs[-1]:
        return ""
    error = attempts[max(attempts)].error
    why = f"it declined more: {error}" if isinstance(error, DeclinedError) else error
    reached = size_text(ladder.dimension, suitable[-1])
    return f"only up to {reached}, since {why or 'that is its limit'}"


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
