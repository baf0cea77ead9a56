"""The attributes and the tensors of an ONNX graph, as plain values."""

from struct import iter_unpack
from typing import Any

from purerf.spec.support.errors import UnsupportedError

# The numbers of `TensorProto`'s types, and the format and the field of their data.
FLOAT, UINT8, INT32, INT64, STRING, BOOL, DOUBLE = 1, 2, 6, 7, 8, 9, 11
_STORAGE = {
    FLOAT: ("<f", "float_data"),
    UINT8: ("B", "int32_data"),
    INT32: ("<i", "int32_data"),
    INT64: ("<q", "int64_data"),
    DOUBLE: ("<d", "double_data"),
}

DOMAINS = "", "ai.onnx", "ai.onnx.ml"

# The field of each of `AttributeProto`'s types.
_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 6: "floats", 7: "ints", 8: "strings"}


def attributes_of(node: Any) -> dict[str, Any]:
    """A list of numbers may be given in double precision, as a tensor with a longer name."""
    values = {one.name: _value(one) for one in node.attribute}
    plain = {name: value for name, value in values.items() if not name.endswith("_as_tensor")}
    tensors = {name: value for name, value in values.items() if name not in plain and value}
    return plain | {name.removesuffix("_as_tensor"): value for name, value in tensors.items()}


def _value(attribute: Any) -> Any:
    name = _FIELDS[attribute.type]
    value = getattr(attribute, name)
    if name == "t":
        return numbers_of(value)
    if name in ("s", "strings"):
        return value.decode() if name == "s" else [text.decode() for text in value]
    return value if name in ("f", "i") else list(value)


def numbers_of(tensor: Any) -> list[Any]:
    if tensor.data_type not in _STORAGE or tensor.external_data:
        raise UnsupportedError(
            f"an ONNX tensor of type {tensor.data_type}, or in another file, is not supported"
        )
    layout, name = _STORAGE[tensor.data_type]
    return [number for (number,) in iter_unpack(layout, tensor.raw_data)] or list(
        getattr(tensor, name)
    )
