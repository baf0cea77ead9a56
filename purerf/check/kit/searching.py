"""Try a law on its cases until one fails, and then make that one as small as it can be."""

from contextlib import suppress
from functools import cache
from itertools import pairwise

from attrs import define

from purerf.backends.adapter import Sizes
from purerf.check.kit.ladder import Onset, onset_between, within
from purerf.check.kit.law import (
    Case,
    Drawn,
    InconclusiveError,
    Ladder,
    Law,
    Repeated,
    SkipError,
    UnsuitableError,
    ViolationError,
)
from purerf.check.kit.report import ConformFinding
from purerf.check.kit.shrinking import shrunk
from purerf.check.kit.subject import Subject
from purerf.spec.keys import Key, words


@define
class Search:
    """One law's run against one backend. It remembers what it could not decide."""

    subject: Subject
    law: Law
    seed: int
    checked: int = 0
    """How many cases applied to the backend."""
    unsuitable: str = "no case applies to it"
    """Why the last case that did not apply did not."""
    doubt: str = ""
    """Why the first inconclusive case was so."""

    def error_in(self, case: Case) -> Exception | None:
        """How a case fails, if it does. A crash of the backend is a failure too."""
        try:
            self.law.check(self.subject, *case)
        except UnsuitableError as reason:
            self.unsuitable = str(reason)
            return None
        except SkipError:
            raise
        except InconclusiveError as reason:
            self.doubt = self.doubt or str(reason)
        except Exception as error:
            return error
        self.checked += 1
        return None

    def run(self, examples: int) -> ConformFinding | None:
        """The first failure. It raises `SkipError` if the law does not apply."""
        trials = self.law.trials
        if isinstance(trials, Drawn):
            finding = self._draw(trials, examples)
        elif isinstance(trials, Repeated):
            finding = self._repeat(trials)
        else:
            finding = self._climb(trials)
        if finding is None and not self.checked:
            raise SkipError(self.unsuitable)
        return finding

    def _draw(self, trials: Drawn, examples: int) -> ConformFinding | None:
        """Hypothesis finds a failure, and `shrunk` cuts it down, since it knows what a table is."""
        import hypothesis

        outcomes: list[tuple[Case, Exception]] = []

        def attempt(case: Case) -> None:
            if not outcomes:
                try:
                    error = self.error_in(case)
                except SkipError as reason:
                    error = reason
                outcomes.extend([(case, error)] if error else [])
            if outcomes:
                raise _StopError

        options = hypothesis.settings(
            max_examples=max(1, round(examples * trials.effort)),
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
            deadline=None,
            database=None,
            derandomize=False,
            verbosity=hypothesis.Verbosity.quiet,
        )
        test = options(hypothesis.given(trials.strategy(self.subject.supports))(attempt))
        with suppress(_StopError):
            hypothesis.seed(self.seed)(test)()
        for case, error in outcomes:
            if isinstance(error, SkipError):
                raise error
            return self.smallest(case, error, trials)
        return None

    def smallest(self, case: Case, error: Exception, trials: Drawn) -> ConformFinding:
        """Shrink a failing case. After a timeout, each further try would cost another wait."""
        latest = [(case, error)]

        def fails(simpler: Case) -> bool:
            """In the same way as at first, or shrinking would wander off to another fault."""
            if (other := self.error_in(simpler)) is None or type(other) is not type(error):
                return False
            latest[0] = simpler, other
            return True

        if trials.shrinks and not isinstance(error, TimeoutError):
            shrunk(case, fails, trials.droppable)
        return self._finding(*latest[0])

    def _repeat(self, trials: Repeated) -> ConformFinding | None:
        for word in words(Key(self.seed), trials.times):
            case = trials.build(self.subject.supports, Key(word % 2**31))
            if error := self.error_in(case):
                return self._finding(case, error)
        return None

    def _climb(self, ladder: Ladder) -> ConformFinding | None:
        supports, dimension = self.subject.supports, ladder.dimension
        rungs = within(ladder.rungs, getattr(supports.largest, dimension))

        @cache
        def failure_at(size: int) -> tuple[Case, Exception] | None:
            case, checked = ladder.build(supports, Key(self.seed), size), self.checked
            error = self.error_in(case)
            if error or self.checked > checked:
                self.subject.note(Sizes(**{dimension: size}))
            return None if error is None else (case, error)

        def fails(size: int) -> bool:
            return failure_at(size) is not None

        for passed, size in pairwise([0, *rungs]):
            if fails(size):
                onset = Onset(dimension, size, passes_below=False)
                if passed:
                    onset = onset_between(dimension, passed, size, rungs[-1], fails)
                failure = failure_at(onset.size)
                assert failure is not None
                return self._finding(*failure, onset)
        return None

    def _finding(self, case: Case, error: Exception, onset: Onset | None = None) -> ConformFinding:
        expected, given, symptom = "an answer", f"{type(error).__name__}: {error}", ""
        if isinstance(error, ViolationError):
            expected, given = str(error.expected), str(error.given)
            symptom = error.symptom or self.law.check.__name__
        return ConformFinding(
            code=self.law.name,
            reason=self.law.sentence,
            data=case.data,
            parameters=case.parameters,
            expected=expected,
            given=given,
            symptom=symptom or "".join(filter(str.isalpha, given)),
            onset=onset,
            seed=self.seed,
        )


class _StopError(BaseException):
    """Not an `Exception`, so that Hypothesis lets it pass and does not try the case again."""
