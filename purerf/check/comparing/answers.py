"""Ask the backend, and put whatever form it answers in into one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import isnan, nan
from numbers import Real
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias, TypeVar

from attrs import frozen

from purerf.api.cells import as_list
from purerf.check.program import ProcessError
from purerf.spec.data import Row, Schema, Value
from purerf.spec.predict import Output

# The user's function. It may return any library's arrays.
Predict: TypeAlias = Callable[[list[Row]], object]
Item = TypeVar("Item")

# A failing batch is halved at most this many times in all, to find rows that fail alone.
MOST_RETRIES = 40


class Failure(NamedTuple):
    """Why a backend gave no answer: the code of a finding, what happened, and its own message."""

    code: str
    reason: str
    message: str = ""
    in_batch: bool = False
    """Whether a whole batch failed, and no one row is known to be at fault."""


class Answer(NamedTuple):
    """An output, a label, or both."""

    output: Output | None = None
    label: Value = None


class ShapeError(Exception):
    """The backend's result is not one answer for each row."""


def in_batches(
    call: Callable[[Sequence[Row]], Sequence[Item]], rows: Sequence[Row]
) -> list[Item | Failure | None]:
    """Each row's answer. None stands for a row of a failing batch that was never tried alone."""
    found: list[Item | Failure | None] = [None] * len(rows)
    pending, retries, first = [(0, len(rows))] if rows else [], MOST_RETRIES, None
    while pending:
        start, stop = pending.pop()
        try:
            found[start:stop] = call(rows[start:stop])
        except Exception as error:
            failure = _failure_from(error)
            first = first or failure
            if stop - start == 1:
                found[start] = failure
            if failure.code == "timeout":  # Each retry could take as long again.
                break
            if stop - start > 1 and (retries := retries - 1) >= 0:
                pending += ((start + stop) // 2, stop), (start, (start + stop) // 2)
    if first and not any(isinstance(item, Failure) for item in found):
        found[0] = first._replace(in_batch=True)
    return found


def _failure_from(error: Exception) -> Failure:
    message = str(error)[:200]
    if isinstance(error, ShapeError):
        return Failure("malformed-answer", "its result has the wrong shape", message)
    if isinstance(error, TimeoutError):
        return Failure("timeout", "it does not answer in time", message)
    if isinstance(error, ProcessError):
        return Failure("error", "the program fails", message)
    return Failure("error", f"it raises {type(error).__name__}", message)


def spelled(schema: Schema, rows: Sequence[Row]) -> list[Row]:
    """A missing number becomes NaN, which any array library takes. Missing text stays None."""
    blanks = [
        None if any(isinstance(name, str) for name in feature.categories[:1]) else nan
        for feature in schema.features
    ]
    return [
        tuple(blank if value is None else value for value, blank in zip(row, blanks))
        if None in row
        else row
        for row in rows
    ]


def parsed_call(
    function: Predict,
    parse: Callable[[object, int], list[Item]],
    schema: Schema,
    rows: Sequence[Row],
) -> list[Item]:
    """Call the user's function. `parse` gets its result and the number of rows."""
    result = function(spelled(schema, rows))
    try:
        return parse(result, len(rows))
    except (TypeError, ValueError, OverflowError) as error:
        raise ShapeError(error) from None


@frozen
class Backend:
    """A prediction function for rows of one schema."""

    predict: Predict
    schema: Schema

    def answers(self, rows: Sequence[Row]) -> list[Answer | Failure | None]:
        """Each row's answer, as `in_batches` gives it. An answer of NaN is a failure."""
        call = partial(parsed_call, self.predict, self._parsed, self.schema)
        return [
            Failure("nan-answer", "it answers NaN")
            if isinstance(item, Answer) and any(map(isnan, item.output or ()))
            else item
            for item in in_batches(call, rows)
        ]

    def _parsed(self, result: object, count: int) -> list[Answer]:
        items = [_plain(item) for item in as_list(result, "the result")]
        if self.schema.labels and len(items) == 2 and _is_pair(items[0], items[1], count):
            return [
                Answer(self._answer(_plain(probabilities)).output, _unwrapped(_plain(label)))
                for label, probabilities in zip(*items)
            ]
        if len(items) == 1 and isinstance(items[0], list) and (count > 1 or _is_nested(items[0])):
            # This is a runtime's list of outputs, with only one in it.
            items = list(map(_plain, items[0]))
        if len(items) != count:
            raise ShapeError(f"{len(items)} answers for {count} rows")
        return list(map(self._answer, items))

    def _answer(self, item: Any) -> Answer:
        labels = self.schema.labels
        if type(item) is list and len(item) == len(labels) > 0:  # The commonest form comes first.
            return Answer(tuple(map(float, item)))
        if isinstance(item, Mapping) and item.keys() <= set(labels):
            item = [item.get(label, 0.0) for label in labels]
        item = _unwrapped(item) if len(labels) != 1 else item
        if labels and isinstance(item, list) and len(item) == len(labels):
            return Answer(tuple(map(float, item)))
        if labels and isinstance(item, str | int):
            return Answer(label=item)
        if isinstance(item, Real) and not labels:
            return Answer((float(item),))
        if isinstance(item, float):  # With two labels, a float is the probability of the second.
            return Answer((1 - item, item)) if len(labels) == 2 else Answer(label=item)
        wanted = f"a label or {len(labels)} class probabilities" if labels else "a number"
        raise ShapeError(f"{brief(item)} is not {wanted}")


def _plain(item: object) -> Any:
    if isinstance(item, tuple):
        return list(item)
    return item.tolist() if hasattr(item, "tolist") else item


def _unwrapped(item: object) -> Any:
    while isinstance(item, list) and len(item) == 1:
        item = _plain(item[0])
    return item


def _is_nested(items: list[object]) -> bool:
    return bool(items) and isinstance(_plain(items[0]), list | Mapping)


def _is_pair(labels: object, probabilities: object, count: int) -> bool:
    """Whether these are all the labels and then all the probabilities, as runtimes give them."""
    return (
        isinstance(labels, list)
        and isinstance(probabilities, list)
        and len(labels) == len(probabilities) == count
        and isinstance(_plain(probabilities[0]), list | Mapping)
        and not isinstance(_unwrapped(_plain(labels[0])), list | Mapping)
    )
