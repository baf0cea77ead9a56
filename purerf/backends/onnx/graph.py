"""Find the one tree ensemble in an ONNX graph, and make sure that nothing else matters."""

from struct import iter_unpack
from typing import Any

from attrs import frozen

from purerf.backends.building import counted, require
from purerf.spec.errors import UnsupportedError

OPERATORS = ("TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor")

# The numbers of `TensorProto`'s types, and the format and the field of their data.
FLOAT, UINT8, INT64, STRING, DOUBLE = 1, 2, 7, 8, 11
_STORAGE = {FLOAT: ("<f", "float_data"), UINT8: ("B", "int32_data"), DOUBLE: ("<d", "double_data")}

# The field of each of `AttributeProto`'s types.
_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 6: "floats", 7: "ints", 8: "strings"}


@frozen
class Ensemble:
    """The operator, its attributes as plain values, and the input that it is given."""

    operator: str
    attributes: dict[str, Any]
    width: int
    single: bool


def ensemble_of(model: Any) -> Ensemble:
    """From a `ModelProto`, or its bytes."""
    graph = (_parsed(model) if isinstance(model, bytes) else model).graph
    require(model and graph.node, "it has no graph")
    found = [node for node in graph.node if node.op_type in OPERATORS]
    constants = {tensor.name: tensor for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    if len(found) != 1 or len(inputs) != 1:
        raise UnsupportedError(
            f"an ONNX graph of {len(found)} ensembles and {len(inputs)} inputs is not supported"
        )
    tensor = inputs[0].type.tensor_type
    if tensor.elem_type not in (FLOAT, DOUBLE):
        raise UnsupportedError("an ONNX input that is neither float nor double is not supported")
    ensemble = found[0]
    labels = set(ensemble.output[:1] if ensemble.op_type == "TreeEnsembleClassifier" else ())
    for node in graph.node:
        if node is not ensemble and node != ensemble:
            if not _changes_nothing(node, constants, labels, tensor.elem_type):
                raise UnsupportedError(f"the ONNX node {node.op_type} may change the result")
            labels.update(node.output if node.input[0] in labels else ())
    width = counted(tensor.shape.dim[1].dim_value, "features")
    if not width:
        raise UnsupportedError("an ONNX input of unknown width is not supported")
    attributes = {one.name.removesuffix("_as_tensor"): _value(one) for one in ensemble.attribute}
    return Ensemble(ensemble.op_type, attributes, width, tensor.elem_type == FLOAT)


def _parsed(content: bytes) -> Any:
    try:
        import onnx
        from google.protobuf.message import DecodeError
    except ImportError:
        raise UnsupportedError(
            "reading ONNX needs the onnx package: install purerf's `onnx` extra"
        ) from None
    try:
        return onnx.load_model_from_string(content)
    except DecodeError:
        raise ValueError("it is not a protocol buffer") from None


def _changes_nothing(
    node: Any, constants: dict[str, Any], labels: set[str], precision: int
) -> bool:
    if node.op_type == "Cast":
        wanted = (INT64, STRING) if node.input[0] in labels else (precision, DOUBLE)
        return any(one.name == "to" and one.i in wanted for one in node.attribute)
    if node.op_type == "Mul":
        return node.input[1] in constants and set(_numbers(constants[node.input[1]])) == {1}
    return node.op_type in ("Identity", "ZipMap")


def _value(attribute: Any) -> Any:
    name = _FIELDS[attribute.type]
    value = getattr(attribute, name)
    if name == "t":
        return _numbers(value)
    if name in ("s", "strings"):
        return value.decode() if name == "s" else [text.decode() for text in value]
    return value if name in ("f", "i") else list(value)


def _numbers(tensor: Any) -> list[Any]:
    if tensor.data_type not in _STORAGE or tensor.external_data:
        raise UnsupportedError(
            f"an ONNX tensor of type {tensor.data_type}, or in another file, is not supported"
        )
    layout, name = _STORAGE[tensor.data_type]
    return [number for (number,) in iter_unpack(layout, tensor.raw_data)] or list(
        getattr(tensor, name)
    )
