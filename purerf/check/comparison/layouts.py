"""The forms in which libraries return predictions and SHAP values, put into one."""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Real
from reprlib import repr as brief
from typing import Any

from purerf.api.cells import as_list
from purerf.check.comparison.quantity import Answer
from purerf.spec.data import Label, Schema
from purerf.spec.predict import Output


def predictions_in(result: object, count: int, labels: Sequence[Label]) -> list[Answer]:
    """One answer for each of so many rows."""
    items = list(map(_nested, as_list(result, "the result")))
    if labels and len(items) == 2 and _is_pair(items[0], items[1], count):
        return [
            Answer(_prediction(probabilities, labels).numbers, _unwrapped(label))
            for label, probabilities in zip(*items)
        ]
    return [_prediction(item, labels) for item in _one_for_each_row(items, count)]


def predictions_for_target(result: object, count: int, position: int, size: int) -> list[Answer]:
    """One of the `size` numbers that each row has."""
    items = _one_for_each_row(list(map(_nested, as_list(result, "the result"))), count)
    rows = list(map(_numbers, items))
    if wrong := [numbers for numbers in rows if len(numbers) != size]:
        raise ValueError(f"{brief(wrong[0])} is not a number for each of {size} targets")
    return [Answer((numbers[position],)) for numbers in rows]


def _one_for_each_row(items: list[Any], count: int) -> list[Any]:
    if len(items) == 1 and isinstance(items[0], list) and (count > 1 or _holds_lists(items[0])):
        items = items[0]  # This is a runtime's list of outputs, with only one in it.
    if len(items) != count:
        raise ValueError(f"{len(items)} answers for {count} rows")
    return items


def _is_pair(labels: object, probabilities: object, count: int) -> bool:
    """Whether these are all the labels and then all the probabilities, as runtimes give them."""
    return (
        isinstance(labels, list)
        and isinstance(probabilities, list)
        and len(labels) == len(probabilities) == count
        and _holds_lists(probabilities)
        and not _holds_lists([_unwrapped(labels[0])])
    )


def _prediction(item: Any, labels: Sequence[Label]) -> Answer:
    if type(item) is list and len(item) == len(labels) > 0:  # The commonest form comes first.
        return Answer(_numbers(item))
    if isinstance(item, Mapping) and item.keys() <= set(labels):
        item = [item.get(label, 0.0) for label in labels]
    item = _unwrapped(item) if len(labels) != 1 else item
    if labels and isinstance(item, list) and len(item) == len(labels):
        return Answer(_numbers(item))
    if labels and isinstance(item, str | int):
        return Answer(label=item)
    if isinstance(item, Real) and not labels:
        return Answer(_numbers(item))
    if isinstance(item, float):  # With two labels, a float is the probability of the second.
        return Answer((1 - item, item)) if len(labels) == 2 else Answer(label=item)
    wanted = f"a label or {len(labels)} class probabilities" if labels else "a number"
    raise ValueError(f"{brief(item)} is not {wanted}")


def shap_values_in(result: object, count: int, schema: Schema, outputs: int) -> list[Answer]:
    """The result is an array, or an object that has `values`, and perhaps `base_values`.

    An answer's numbers are every feature's value for one output, and then for the next.
    """
    values = getattr(result, "values", None)
    items = as_list(result if values is None or callable(values) else values, "the result")
    if len(items) != count:
        raise ValueError(f"there are values for {len(items)} rows, and not for {count}")
    answers = [_shap_values(_nested(item), schema, outputs) for item in items]
    if (bases := getattr(result, "base_values", None)) is None:
        return answers
    given = len(answers[0].numbers or ()) // len(schema.features)
    return [
        answer._replace(base=_numbers(_nested(base))[-given:])
        for answer, base in zip(answers, as_list(bases, "base_values"), strict=True)
    ]


def shap_values_for_target(
    result: object, count: int, schema: Schema, position: int, size: int
) -> list[Answer]:
    """The values and the base of one among `size` outputs."""
    own = slice(position * len(schema.features), (position + 1) * len(schema.features))
    return [
        Answer((numbers or ())[own], base=base and base[position : position + 1])
        for numbers, _, base in shap_values_in(result, count, schema, size)
    ]


def _shap_values(item: object, schema: Schema, outputs: int) -> Answer:
    features = len(schema.features)
    counts = {outputs, 1} if len(schema.labels) == 2 else {outputs}
    if not isinstance(item, list) or not item:
        raise ValueError(f"a row's values must be a list, not {item!r}")
    if isinstance(item[0], list):
        lines = list(map(_numbers, item))
        lengths = set(map(len, lines))
        if len(lines) == features and len(lengths) == 1 and lengths <= counts:
            return Answer(tuple(chain(*zip(*lines))))
        if len(lines) in counts and lengths == {features + 1}:
            return _with_base_last(lines)
    elif len(item) == features and 1 in counts:
        return Answer(_numbers(item))
    elif len(item) in [count * (features + 1) for count in counts]:
        starts = range(0, len(item), features + 1)
        return _with_base_last([_numbers(item[at : at + features + 1]) for at in starts])
    raise ValueError(
        f"a row's values must have the shape ({features}, {outputs}), or with each base value"
        f" last ({outputs}, {features + 1}); the first of their dimensions is {len(item)}"
    )


def _with_base_last(by_output: Sequence[Output]) -> Answer:
    values = chain.from_iterable(line[:-1] for line in by_output)
    return Answer(tuple(values), base=tuple(line[-1] for line in by_output))


def _holds_lists(items: Sequence[object]) -> bool:
    return bool(items) and isinstance(items[0], list | Mapping)


def _unwrapped(item: object) -> Any:
    while isinstance(item, list) and len(item) == 1:
        item = item[0]
    return item


def _nested(item: object) -> Any:
    """An array or a tuple as a list, and likewise its items if they are not numbers."""
    item = item.tolist() if hasattr(item, "tolist") else item
    if not isinstance(item, list | tuple):
        return item
    return list(item) if item and type(item[0]) is float else list(map(_nested, item))


def _numbers(item: Any) -> Output:
    return tuple(map(float, item)) if isinstance(item, list) else (float(item),)
