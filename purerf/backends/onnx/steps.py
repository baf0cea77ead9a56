"""The ONNX operators that convert each column by itself, as ONNX Runtime computes them."""

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf, isnan, trunc
from operator import add, mul, sub, truediv
from typing import Any

from purerf.backends.building import refuse_unknown
from purerf.backends.columns import Column, Step, each, filling, marking
from purerf.backends.onnx.protobuf import BOOL, DOUBLE, FLOAT, INT32, INT64, STRING
from purerf.spec.complete_models.folding import Convert
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Value, as_number
from purerf.spec.support.arithmetic import float32

TYPE_NAMES = {
    FLOAT: "float32",
    DOUBLE: "float64",
    INT32: "int32",
    INT64: "int64",
    STRING: "text",
    BOOL: "bool",
}

INTEGERS = {
    "int32": Range(-(2**31), 2**31 - 1, missing=False, whole=True),
    "int64": Range(-(2**63), 2**63 - 1024, missing=False, whole=True),
    "bool": Range(0, 1, missing=False, whole=True),
}

_ARITHMETIC = {"Add": add, "Sub": sub, "Mul": mul, "Div": truediv}

# For each kind of value that a `LabelEncoder` can give, its type and its default.
_LABEL_TYPES = {"int64": ("int64", -1), "float": ("float32", 0.0), "string": ("text", "_Unused")}

_ATTRIBUTES = (
    "cats_int64s cats_strings default_float default_int64 default_string imputed_value_floats"
    " imputed_value_int64s keys_floats keys_int64s keys_strings offset replaced_value_float"
    " replaced_value_int64 saturate scale threshold to values_floats values_int64s values_strings"
    " zeros"
)


def converted(
    kind: str, attributes: Mapping[str, Any], operands: Sequence[Any], columns: Sequence[Column]
) -> list[Column] | None:
    """What an operator makes of some columns. It is None if the operator is not one of these."""
    refuse_unknown(attributes, _ATTRIBUTES.split(), f"the ONNX node {kind!r} with the attribute")
    if kind == "OneHotEncoder":
        return _one_hot(attributes, columns[0]) if len(columns) == 1 else None
    found = [_one(kind, attributes, operands, at, one) for at, one in enumerate(columns)]
    return None if None in found else list(filter(None, found))


def _one(
    kind: str, attributes: Mapping[str, Any], operands: Sequence[Any], at: int, column: Column
) -> Column | None:
    def own(numbers: Sequence[Any]) -> Any:
        """A list has one number for all the columns, or one for each."""
        return numbers[at if len(numbers) > 1 else 0]

    dtype = TYPE_NAMES.get(attributes.get("to", 0))
    if kind == "Identity" or (kind == "Cast" and dtype == column.dtype):
        return column
    if kind == "LabelEncoder":
        return column.then(label_lookup(attributes), _LABEL_TYPES[_label_kind(attributes)][0])
    if column.dtype == "text":
        return None
    if kind == "Cast" and dtype and dtype != "text":
        return column.then(cast_to(dtype), dtype)
    if kind == "Imputer":
        name = "float" if "imputed_value_floats" in attributes else "int64"
        if not isnan(marker := attributes.get(f"replaced_value_{name}", 0)):
            column = column.then(marking(marker, Range(missing=False)))
        return column.then(filling(own(attributes[f"imputed_value_{name}s"]), Range()))
    if kind == "Scaler":
        column = column if column.dtype == "float64" else column.then(cast_to("float32"), "float32")
        centred = _computed(column, sub, own(attributes["offset"]))
        return _computed(centred, mul, own(attributes["scale"])).then(cast_to("float32"), "float32")
    if column.dtype not in ("float32", "float64"):
        return None
    if kind == "Binarizer":
        is_above = _present(lambda number: float(number > attributes.get("threshold", 0.0)))
        return column.then(Step(is_above, Range(missing=False)))
    if kind == "Clip":
        low, high = (one[0] if one else end for one, end in zip([*operands, (), ()], (-inf, inf)))
        return column.then(Step(_present(lambda number: min(max(number, low), high))))
    return _computed(column, _ARITHMETIC[kind], own(operands[0])) if kind in _ARITHMETIC else None


def _present(function: Callable[[float], Value]) -> Convert:
    """A conversion of numbers, which leaves a missing value missing."""
    return each(lambda value: None if value is None else function(as_number(value)))


def _computed(column: Column, function: Callable[[float, float], float], constant: float) -> Column:
    """A double has enough digits for one operation on float32s to round only once."""
    rounded = float32 if column.dtype == "float32" else float
    largest = inf if constant else sys.float_info.max  # Infinity times zero is NaN.
    step = Step(_present(lambda x: rounded(function(x, constant))), Range(-largest, largest))
    return column.then(step)


def cast_to(dtype: str) -> Step:
    """A cast of numbers."""
    if dtype == "bool":
        return Step(each(lambda value: int(value != 0)), special=[0], others="alike")
    if dtype in INTEGERS:
        return Step(_present(trunc), INTEGERS[dtype], others="unchanged")
    return Step(_present(float32) if dtype == "float32" else list, others="unchanged")


def label_lookup(attributes: Mapping[str, Any]) -> Step:
    """A `LabelEncoder`. A key of NaN matches a missing value."""
    keys = next(attributes[name] for name in attributes if name.startswith("keys_"))
    kind = _label_kind(attributes)
    default = _plain(attributes.get(f"default_{kind}", _LABEL_TYPES[kind][1]))
    table = dict(zip(map(_plain, keys), map(_plain, attributes[f"values_{kind}s"]), strict=True))
    known = [key for key in table if key is not None]
    return Step(each(lambda key: table.get(key, default)), special=known, others="alike")


def _label_kind(attributes: Mapping[str, Any]) -> str:
    (kind,) = (kind for kind in _LABEL_TYPES if f"values_{kind}s" in attributes)
    return kind


def _plain(value: Category) -> Value:
    return value if value == value else None


def _one_hot(attributes: Mapping[str, Any], column: Column) -> list[Column]:
    """A number is first cast to an integer."""
    categories = attributes.get("cats_strings") or attributes["cats_int64s"]
    takes = Range(members=None if attributes.get("zeros", 1) else frozenset(categories))
    if column.dtype != "text":
        column = column.then(cast_to("int64"))
    steps = (Step(each(partial(_is_equal, one)), takes, categories, "alike") for one in categories)
    return [column.then(step, "float32") for step in steps]


def _is_equal(category: Category, value: Value) -> float:
    return float(value == category)
