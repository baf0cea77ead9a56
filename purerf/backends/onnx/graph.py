"""Find the one tree ensemble in an ONNX graph, and all that comes before and after it."""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from purerf.backends.building import refuse_unknown, require
from purerf.backends.onnx.inputs import Inputs, inputs_of, width_of
from purerf.backends.onnx.outputs import Operation, keeps_values, operations_after
from purerf.backends.onnx.protobuf import DOUBLE, FLOAT, attributes_of
from purerf.spec.support.errors import UnsupportedError

OPERATORS = ("TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor")

# The attributes of the three operators. Hit rates are only hints for a runtime's speed.
_ATTRIBUTES = (
    "aggregate_function base_values class_ids class_nodeids class_treeids class_weights"
    " classlabels_int64s classlabels_strings leaf_targetids leaf_weights membership_values"
    " n_targets nodes_falseleafs nodes_falsenodeids nodes_featureids nodes_hitrates"
    " nodes_missing_value_tracks_true nodes_modes nodes_nodeids nodes_splits nodes_treeids"
    " nodes_trueleafs nodes_truenodeids nodes_values post_transform target_ids target_nodeids"
    " target_treeids target_weights tree_roots"
)


@frozen
class Ensemble:
    """The operator, its attributes as plain values, and the input that it is given."""

    operator: str
    attributes: dict[str, Any]
    feature_count: int
    """Zero if the graph does not say."""
    is_float32: bool
    inputs: Inputs | None
    """The steps before the trees, or None if they are given one input of floats as it is."""
    after: Sequence[Operation]


def ensemble_of(model: Any) -> Ensemble:
    """From a `ModelProto`, or its bytes."""
    graph = (_parsed(model) if isinstance(model, bytes) else model).graph
    require(graph.node, "it has no graph")
    found = [node for node in graph.node if node.op_type in OPERATORS]
    if len(found) != 1:
        raise UnsupportedError(f"an ONNX graph of {len(found)} ensembles is not supported")
    (ensemble,) = found
    if ensemble.domain != "ai.onnx.ml":
        raise UnsupportedError(f"the ONNX domain {ensemble.domain!r} is not supported")
    attributes = attributes_of(ensemble)
    refuse_unknown(attributes, _ATTRIBUTES.split(), "the ONNX attribute")
    constants = {tensor.name: tensor for tensor in graph.initializer}
    before, later = _around(ensemble, graph.node)
    given = [value for value in graph.input if value.name not in constants]
    if _is_plain(given, before, ensemble):
        is_float32 = given[0].type.tensor_type.elem_type == FLOAT
        inputs, count = None, width_of(given[0])
    else:
        inputs = inputs_of(given, before, constants, ensemble.input[0])
        is_float32 = all(column.dtype != "float64" for column in inputs.columns)
        count = len(inputs.columns)
    after = operations_after(ensemble, later, constants, is_float32=is_float32)
    return Ensemble(ensemble.op_type, attributes, count, is_float32, inputs, after)


def _around(ensemble: Any, nodes: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The nodes that do not depend on the trees, and those that do."""
    results, before, after = set(ensemble.output), [], []
    for node in (node for node in nodes if node.op_type not in OPERATORS):
        if results.isdisjoint(node.input):
            before.append(node)
        else:
            after.append(node)
            results.update(node.output)
    return before, after


def _is_plain(given: Sequence[Any], before: Sequence[Any], ensemble: Any) -> bool:
    """Whether there is one input of floats, which reaches the trees with its values unchanged."""
    precision = given[0].type.tensor_type.elem_type
    rows = {given[0].name, *(node.output[0] for node in before)}
    return (
        len(given) == 1
        and precision in (FLOAT, DOUBLE)
        and all(keeps_values(node, (precision, DOUBLE)) for node in before)
        and all(node.input[0] in rows for node in (*before, ensemble))
    )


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
