"""Ask the backend about rows, and find the rows that it fails on."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf, isnan, nan
from typing import NamedTuple

from purerf.api.workers import Progress, in_parts
from purerf.check.comparison.causes import Cause
from purerf.check.comparison.quantity import Answer, Quantity, Trial
from purerf.check.inputs.domains import Scope
from purerf.check.inputs.probes import Probe
from purerf.check.program import ProcessError
from purerf.spec.data import Row

# A failing batch is halved at most this many times in all, to find rows that fail alone.
MOST_RETRIES = 40

ROWS_IN_A_STEP = 1024

RAISES = "it raises"
TIMEOUT = Cause("timeout", "it does not answer in time")


class ShapeError(Exception):
    """The backend's result is not one answer for each row."""


class Failure(NamedTuple):
    """Why the backend gave no answer, and its own message."""

    cause: Cause
    message: str = ""
    in_batch: bool = False
    """Whether a whole batch failed, and no one row is known to be at fault."""


class Replies(NamedTuple):
    """What came of asking about some rows."""

    trials: Sequence[Trial] = ()
    failures: Sequence[tuple[Trial, Failure]] = ()
    unanswered: int = 0
    """How many rows were in failing batches, not counting those with a code of their own."""

    def joined(self, more: "Replies") -> "Replies":
        unanswered = self.unanswered + more.unanswered
        return Replies([*self.trials, *more.trials], [*self.failures, *more.failures], unanswered)

    @property
    def timed_out(self) -> bool:
        return any(failure.cause == TIMEOUT for _, failure in self.failures)


def ask(
    quantity: Quantity,
    probes: Iterable[Probe],
    own_rows: Iterable[Row] = (),
    progress: Progress | None = None,
) -> Replies:
    """Get both answers to each row.

    Rows with a missing value, an infinity or an unlisted category go in batches of their own, so
    that a backend that refuses them is still compared on the others.
    """
    asked = [Trial(probe, (), Answer()) for probe in probes]
    asked += (Trial(Probe(row), (), Answer(), own=True) for row in own_rows)
    batches = _by_error_code(quantity.scope, asked)
    replies = _ask_batch(quantity, batches.pop(None, []), None, progress)
    fails_on_any_row = bool(replies.failures)
    for code, batch in sorted(batches.items()):
        if replies.timed_out:
            replies = replies.joined(Replies(unanswered=len(batch)))
        else:
            replies = replies.joined(
                _ask_batch(quantity, batch, None if fails_on_any_row else code, progress)
            )
    return replies


def _by_error_code(scope: Scope, trials: Iterable[Trial]) -> dict[str | None, list[Trial]]:
    """The trials under the code that a refusal of them would have. Ordinary rows have None."""
    categorical = [(at, one) for at, one in enumerate(scope.domains) if one.categories]
    batches: dict[str | None, list[Trial]] = defaultdict(list)
    for trial in trials:
        row, code = trial.row, None
        if None in row:
            code = "missing-value-error"
        elif inf in row or -inf in row:
            code = "infinity-error"
        elif categorical and any(row[at] not in one.categories for at, one in categorical):
            code = "category-error"
        batches[code].append(trial)
    return batches


def _ask_batch(
    quantity: Quantity, batch: Sequence[Trial], code: str | None, progress: Progress | None
) -> Replies:
    """The model gets a user's row as it is, and the backend gets it as it would in use."""
    if not batch:
        return Replies()
    probes = [trial.probe for trial in batch]
    expected = in_parts(
        lambda part: quantity.expected(probes[part]), len(batch), progress, ROWS_IN_A_STEP
    )
    sent = [quantity.scope.received(trial.row) if trial.own else trial.row for trial in batch]
    trials, failures, unanswered = [], [], 0
    for (probe, _, _, own), ours, given in zip(batch, expected, _answers(quantity, sent)):
        if isinstance(given, Answer):
            trials.append(Trial(probe, ours, given, own))
        elif given is not None:
            if code is not None and given.cause != TIMEOUT:
                given = given._replace(cause=given.cause._replace(code=code))
            failures.append((Trial(probe, ours, Answer(), own), given))
        elif code is None:
            unanswered += 1
    return Replies(trials, failures, unanswered)


def _answers(quantity: Quantity, rows: Sequence[Row]) -> list[Answer | Failure | None]:
    """Each row's answer. None stands for a row of a failing batch that was never tried alone."""
    found: list[Answer | Failure | None] = [None] * len(rows)
    pending, retries, first = [(0, len(rows))], MOST_RETRIES, None
    while pending:
        start, stop = pending.pop()
        try:
            found[start:stop] = _call(quantity, rows[start:stop])
        except Exception as error:
            failure = Failure(_cause_of(error), str(error)[:200])
            first = first or failure
            if stop - start == 1:
                found[start] = failure
            if failure.cause == TIMEOUT:  # Each retry could take as long again.
                break
            if stop - start > 1 and (retries := retries - 1) >= 0:
                pending += ((start + stop) // 2, stop), (start, (start + stop) // 2)
    if first and not any(isinstance(item, Failure) for item in found):
        found[0] = first._replace(in_batch=True)
    return [_NAN if isinstance(item, Answer) and _has_nan(item) else item for item in found]


_NAN = Failure(Cause("nan-answer", "it answers NaN"))


def _has_nan(answer: Answer) -> bool:
    return any(map(isnan, answer.numbers or ())) or any(map(isnan, answer.base or ()))


def _call(quantity: Quantity, rows: Sequence[Row]) -> list[Answer]:
    """A missing number is sent as NaN, which any array library takes. Missing text stays None."""
    blanks = [None if domain.is_text else nan for domain in quantity.scope.domains]

    def spelled(row: Row) -> Row:
        return tuple(blank if value is None else value for value, blank in zip(row, blanks))

    result = quantity.function([spelled(row) if None in row else row for row in rows])
    try:
        return quantity.parsed(result, len(rows))
    except (TypeError, ValueError, OverflowError) as error:
        raise ShapeError(error) from None


def _cause_of(error: Exception) -> Cause:
    if isinstance(error, ShapeError):
        return Cause("malformed-answer", "its result has the wrong shape")
    if isinstance(error, TimeoutError):
        return TIMEOUT
    if isinstance(error, ProcessError):
        return Cause("error", "the program fails")
    return Cause("error", f"{RAISES} {type(error).__name__}")
