"""Find the one tree ensemble in an ONNX graph, and make sure that nothing else matters."""

from struct import iter_unpack
from typing import Any

from attrs import frozen

from purerf.backends.building import column_count, refuse_unknown, require
from purerf.spec.support.errors import UnsupportedError

OPERATORS = ("TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor")

# The numbers of `TensorProto`'s types, and the format and the field of their data.
FLOAT, UINT8, INT64, STRING, DOUBLE = 1, 2, 7, 8, 11
_STORAGE = {FLOAT: ("<f", "float_data"), UINT8: ("B", "int32_data"), DOUBLE: ("<d", "double_data")}

# The attributes of the three operators. Hit rates are only hints for a runtime's speed.
_ATTRIBUTES = (
    "aggregate_function base_values class_ids class_nodeids class_treeids class_weights"
    " classlabels_int64s classlabels_strings leaf_targetids leaf_weights membership_values"
    " n_targets nodes_falseleafs nodes_falsenodeids nodes_featureids nodes_hitrates"
    " nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_splits nodes_treeids"
    " nodes_trueleafs nodes_truenodeids nodes_values post_transform target_ids target_nodeids"
    " target_treeids target_weights tree_roots"
)

# The field of each of `AttributeProto`'s types.
_FIELDS = {1: "f", 2: "i", 3: "s", 4: "t", 6: "floats", 7: "ints", 8: "strings"}


@frozen
class Ensemble:
    """The operator, its attributes as plain values, and the input that it is given."""

    operator: str
    attributes: dict[str, Any]
    feature_count: int
    """Zero if the graph does not say."""
    is_float32: bool


def ensemble_of(model: Any) -> Ensemble:
    """From a `ModelProto`, or its bytes."""
    graph = (_parsed(model) if isinstance(model, bytes) else model).graph
    require(graph.node, "it has no graph")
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
    if ensemble.domain != "ai.onnx.ml":
        raise UnsupportedError(f"the ONNX domain {ensemble.domain!r} is not supported")
    attributes = _attributes(ensemble)
    refuse_unknown(attributes, _ATTRIBUTES.split(), "the ONNX attribute")
    labels = set(ensemble.output[:1] if ensemble.op_type == "TreeEnsembleClassifier" else ())
    rows = {inputs[0].name}
    for node in graph.node:
        if node.op_type not in OPERATORS:
            if not _changes_nothing(node, constants, labels, tensor.elem_type, attributes):
                raise UnsupportedError(
                    f"the ONNX node {node.op_type!r} is not supported: it may change the result"
                )
            labels.update(node.output if node.input[0] in labels else ())
            rows.update(node.output if node.input[0] in rows else ())
    require(ensemble.input[0] in rows, "its trees are not given its input")
    count = tensor.shape.dim[1].dim_value if len(tensor.shape.dim) == 2 else 0
    is_float32 = tensor.elem_type == FLOAT
    return Ensemble(ensemble.op_type, attributes, column_count(count, "features"), is_float32)


def _attributes(node: Any) -> dict[str, Any]:
    """A list of numbers may be given in double precision, as a tensor with a longer name."""
    values = {one.name: _value(one) for one in node.attribute}
    plain = {name: value for name, value in values.items() if not name.endswith("_as_tensor")}
    tensors = {name: value for name, value in values.items() if name not in plain and value}
    return plain | {name.removesuffix("_as_tensor"): value for name, value in tensors.items()}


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
    node: Any, constants: dict[str, Any], labels: set[str], precision: int, ensemble: dict[str, Any]
) -> bool:
    if node.domain not in ("", "ai.onnx", "ai.onnx.ml"):
        return False
    if node.op_type == "Cast":
        wanted = (INT64, STRING) if node.input[0] in labels else (precision, DOUBLE)
        return any(one.name == "to" and one.i in wanted for one in node.attribute)
    if node.op_type == "Mul":
        return node.input[1] in constants and set(_numbers(constants[node.input[1]])) == {1}
    if node.op_type == "ZipMap":  # It names the probabilities, and must use the same names.
        return all(value == ensemble.get(name) for name, value in _attributes(node).items())
    return bool(node.op_type == "Identity")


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
