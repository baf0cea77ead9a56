"""Follow the inputs of an ONNX graph through the nodes before its ensemble."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from purerf.api.datasets import checked_names
from purerf.backends.building import MAX_COLUMNS, column_count, require
from purerf.backends.columns import Column, Step, limiting, unseen_beside
from purerf.backends.onnx.outputs import unsupported
from purerf.backends.onnx.protobuf import DOMAINS, attributes_of, numbers_of
from purerf.backends.onnx.steps import INTEGERS, TYPE_NAMES, cast_to, converted, label_lookup
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Value
from purerf.spec.support.errors import UnsupportedError


class Inputs(NamedTuple):
    """The raw features, and the columns that the trees are given."""

    names: Sequence[str]
    columns: Sequence[Column]
    has_float32: bool


class _Tensor(NamedTuple):
    """Its first axis is that of the rows, and its last is that of the columns."""

    columns: Sequence[Column]
    axes: int


def width_of(value: Any) -> int:
    """How many columns an input has, or 0 if the graph does not say."""
    shape = value.type.tensor_type.shape.dim
    return column_count(shape[1].dim_value if len(shape) == 2 else 0, "features")


def inputs_of(
    given: Sequence[Any], nodes: Sequence[Any], tensors: Mapping[str, Any], wanted: str
) -> Inputs:
    """`tensors` are the graph's constants, and `wanted` is the name of the ensemble's input."""
    known: dict[str, _Tensor] = {}
    raw: list[Column] = []
    for value in given:
        known[value.name] = _input(value, len(raw))
        raw += known[value.name].columns
    used = {name for node in nodes for name in node.input}
    constants = {name: numbers_of(tensor) for name, tensor in tensors.items() if name in used}
    for node in nodes:
        if node.op_type == "LabelEncoder" and node.input[0] in constants:
            lookup = label_lookup(attributes_of(node))
            constants[node.output[0]] = list(lookup.convert(constants[node.input[0]]))
        else:
            known[node.output[0]] = _result(node, known, constants)
    require(wanted in known, "its trees are not given its input")
    is_named = len(raw) == len(given) > 1
    names = checked_names([value.name for value in given] if is_named else None, len(raw))
    return Inputs(names, known[wanted].columns, any(one.dtype == "float32" for one in raw))


def _input(value: Any, first_feature: int) -> _Tensor:
    """Only a float can be missing. A double that is given for a float32 is rounded to one."""
    dtype = TYPE_NAMES.get(value.type.tensor_type.elem_type)
    axes = len(value.type.tensor_type.shape.dim)
    if dtype is None or not (width := 1 if axes == 1 else width_of(value)):
        raise UnsupportedError(
            f"the ONNX input {value.name!r} is not supported: it must hold floats, integers or"
            " text, and if other nodes take it, a known number of columns"
        )
    require(first_feature + width <= MAX_COLUMNS, "it claims too many features")
    step = limiting(INTEGERS.get(dtype, Range(missing=False)))
    if dtype.startswith("float"):
        step = cast_to(dtype)
    return _Tensor([Column(first_feature + at, (step,), dtype) for at in range(width)], axes)


def _result(
    node: Any, known: Mapping[str, _Tensor], constants: Mapping[str, Sequence[Any]]
) -> _Tensor:
    if node.domain not in DOMAINS or not node.input or node.input[0] not in known:
        raise unsupported(node)
    kind, attributes, (columns, axes) = node.op_type, attributes_of(node), known[node.input[0]]
    is_on_columns = attributes.get("axis") in (-1, axes - 1) and axes > 1
    if kind == "Concat" and is_on_columns and all(name in known for name in node.input):
        joined = [column for name in node.input for column in known[name].columns]
        require(len(joined) <= MAX_COLUMNS, "it makes too many columns")
        return _Tensor(joined, axes)
    if kind == "Where" and node.input[1] in constants and node.input[2] in known:
        fills, others = constants[node.input[1]], known[node.input[2]].columns
        if len(columns) == len(others) == 1 and _is_text_imputer(columns[0], others[0]):
            return _Tensor([_filled(columns[0], fills[0], others[0])], axes)
    if not all(name in constants or not name for name in node.input[1:]):
        raise unsupported(node)
    operands = [constants.get(name, ()) for name in node.input[1:]]
    if kind == "ArrayFeatureExtractor" or (kind == "Gather" and is_on_columns):
        return _Tensor([columns[at] for at in operands[0]], axes)
    if kind == "Reshape" and list(operands[0]) in ([-1, len(columns)], [0, -1]):
        return _Tensor(columns, 2)
    if (found := converted(kind, attributes, operands, columns)) is None:
        raise unsupported(node)
    return _Tensor(found, axes + 1 if kind == "OneHotEncoder" else axes)


def _is_text_imputer(condition: Column, text: Column) -> bool:
    """It is written as a test of a column, and then a choice between a fill and that column."""
    is_raw = text.dtype == "text" and len(text.steps) == 1 and not text.steps[0].special
    return is_raw and condition.feature == text.feature


def _filled(condition: Column, fill: Value, text: Column) -> Column:
    def convert(values: Sequence[Value]) -> list[Value]:
        return [fill if holds else one for holds, one in zip(condition.convert(values), values)]

    special = [value for step in condition.leading_steps for value in step.special]
    if condition.convert([unseen_beside(special)])[0]:
        return text.then(Step(convert, special=special, others="alike"))
    return text.then(Step(convert, special=special, others="unchanged"))
