"""Ask the explainer, and put whatever layout it answers in into one."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from math import isnan
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from purerf.api.cells import as_list
from purerf.check.comparing.answers import Failure, ShapeError, in_batches, parsed_call
from purerf.fast.explaining import RowValues
from purerf.spec.data import Row, Schema
from purerf.spec.predict import Output

# The user's function. It may return any library's arrays.
Explain: TypeAlias = Callable[[list[Row]], object]


class Reply(NamedTuple):
    """One row's values. Of two classes, a reply may hold only the second."""

    values: RowValues
    base: Output | None = None


@frozen
class Explainer:
    """A function that explains rows of one schema."""

    explain: Explain
    schema: Schema
    output_count: int

    def replies(self, rows: Sequence[Row]) -> list[Reply | Failure | None]:
        """Each row's reply, as `in_batches` gives it. A value of NaN is a failure."""
        call = partial(parsed_call, self.explain, self._parsed, self.schema)
        return [
            Failure("nan-answer", "it answers NaN")
            if isinstance(reply, Reply) and any(map(isnan, chain(*reply.values, reply.base or ())))
            else reply
            for reply in in_batches(call, rows)
        ]

    def _parsed(self, result: object, count: int) -> list[Reply]:
        """The result is an array, or an object that has `values`, and perhaps `base_values`."""
        values = getattr(result, "values", None)
        items = as_list(result if values is None or callable(values) else values, "the result")
        if len(items) != count:
            raise ShapeError(f"there are values for {len(items)} rows, and not for {count}")
        replies = [self._reply(_nested(item)) for item in items]
        if (bases := getattr(result, "base_values", None)) is None:
            return replies
        return [
            Reply(reply.values, _numbers(_nested(base))[-len(reply.values[0]) :])
            for reply, base in zip(replies, as_list(bases, "base_values"), strict=True)
        ]

    def _reply(self, item: object) -> Reply:
        features, outputs = len(self.schema.features), self.output_count
        counts = {outputs, 1} if len(self.schema.labels) == 2 else {outputs}
        if not isinstance(item, list) or not item:
            raise ShapeError(f"a row's values must be a list, not {item!r}")
        if isinstance(item[0], list):
            lines = list(map(_numbers, item))
            lengths = set(map(len, lines))
            if len(lines) == features and len(lengths) == 1 and lengths <= counts:
                return Reply(tuple(lines))
            if len(lines) in counts and lengths == {features + 1}:
                return _with_base_last(lines)
        elif len(item) == features and 1 in counts:
            return Reply(tuple(zip(_numbers(item))))
        elif len(item) in [count * (features + 1) for count in counts]:
            starts = range(0, len(item), features + 1)
            return _with_base_last([_numbers(item[at : at + features + 1]) for at in starts])
        raise ShapeError(
            f"a row's values must have the shape ({features}, {outputs}), or with each base value"
            f" last ({outputs}, {features + 1}); the first of their dimensions is {len(item)}"
        )


def _with_base_last(by_output: Sequence[Output]) -> Reply:
    *values, base = zip(*by_output)
    return Reply(tuple(values), base)


def _nested(item: object) -> Any:
    """An array or a tuple as a list, and likewise its items if they are not numbers."""
    item = item.tolist() if hasattr(item, "tolist") else item
    if not isinstance(item, list | tuple):
        return item
    return list(item) if item and type(item[0]) is float else list(map(_nested, item))


def _numbers(item: Any) -> Output:
    return tuple(map(float, item)) if isinstance(item, list) else (float(item),)
