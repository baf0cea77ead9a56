"""Ask the backend, and put whatever form it answers in into one."""

from collections.abc import Callable, Mapping, Sequence
from math import nan
from numbers import Real
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from purerf.api.cells import as_list
from purerf.spec.data import Row, Schema, Value
from purerf.spec.predict import Output

Predict: TypeAlias = Callable[[list[Row]], Any]

# A failing batch is halved at most so many times in all, to find rows that fail alone.
MOST_RETRIES = 40


class Answer(NamedTuple):
    """Numbers, a label, or both. Or else why there is no answer."""

    output: Output | None = None
    label: Value = None
    failure: str = ""


class ShapeError(Exception):
    """The backend's result is not one answer for each row."""


@frozen
class Backend:
    """A prediction function for rows of one schema."""

    predict: Predict
    schema: Schema

    def answers(self, rows: Sequence[Row]) -> list[Answer | None]:
        """None stands for a row of a failing batch that was never tried alone."""
        found: list[Answer | None] = [None] * len(rows)
        pending, retries, raised = [(0, len(rows))], MOST_RETRIES, None
        while pending:
            start, stop = pending.pop()
            try:
                result = self.predict(self._spelled(rows[start:stop]))
            except Exception as error:
                raised = Answer(failure=f"it raises {type(error).__name__}: {str(error)[:200]}")
                if stop - start == 1:
                    found[start] = raised
                elif (retries := retries - 1) >= 0:
                    pending += ((start + stop) // 2, stop), (start, (start + stop) // 2)
                continue
            try:
                found[start:stop] = self._parsed(result, stop - start)
            except (ShapeError, TypeError, ValueError) as error:
                found[start] = Answer(failure=f"its result has the wrong shape: {error}")
        if raised and not any(one and one.failure for one in found):  # Only batches failed.
            found[0] = raised
        return found

    def _spelled(self, rows: Sequence[Row]) -> list[Row]:
        """A missing number is NaN, which any array library takes. Missing text is None."""
        blanks = [
            None if any(isinstance(c, str) for c in f.categories[:1]) else nan
            for f in self.schema.features
        ]
        return [
            row
            if None not in row
            else tuple(blank if v is None else v for v, blank in zip(row, blanks))
            for row in rows
        ]

    def _parsed(self, result: Any, count: int) -> list[Answer | None]:
        items = [_plain(item) for item in as_list(result, "the result")]
        if self.schema.labels and len(items) == 2 and _is_pair(items[0], items[1], count):
            shares = [self._answer(_plain(item)).output for item in items[1]]
            return [
                Answer(output, _single(_plain(label))) for label, output in zip(items[0], shares)
            ]
        if len(items) == 1 and isinstance(items[0], list) and (count > 1 or _is_nested(items[0])):
            items = items[0]  # A runtime's list of outputs, with only one in it.
        if len(items) != count:
            raise ShapeError(f"{len(items)} answers for {count} rows")
        return [self._answer(_plain(item)) for item in items]

    def _answer(self, item: Any) -> Answer:
        labels = self.schema.labels
        if isinstance(item, Mapping):
            item = (
                [item.get(label, 0.0) for label in labels] if item.keys() <= set(labels) else item
            )
        item = _single(item) if len(labels) != 1 else item
        if isinstance(item, list) and len(item) == len(labels):
            return Answer(tuple(map(float, item)))
        if labels and isinstance(item, str | int):
            return Answer(label=item)
        if isinstance(item, Real) and not labels:
            return Answer((float(item),))
        if isinstance(item, float):  # With two labels, a float is the share of the second.
            return Answer((1 - item, item)) if len(labels) == 2 else Answer(label=item)
        raise ShapeError(
            f"{brief(item)} is not {f'a label or {len(labels)} shares' if labels else 'a number'}"
        )


def _plain(item: Any) -> Any:
    item = item.tolist() if hasattr(item, "tolist") else item
    return list(item) if isinstance(item, tuple) else item


def _single(item: Any) -> Any:
    while isinstance(item, list) and len(item) == 1:
        item = _plain(item[0])
    return item


def _is_nested(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], list)


def _is_pair(labels: Any, shares: Any, count: int) -> bool:
    """Labels and then shares, as ONNX Runtime gives them."""
    both = (
        isinstance(labels, list)
        and isinstance(shares, list)
        and len(labels) == len(shares) == count
    )
    return (
        both
        and isinstance(_plain(shares[0]), list | Mapping)
        and not isinstance(_single(_plain(labels[0])), list | Mapping)
    )
