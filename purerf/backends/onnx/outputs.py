"""The nodes after an ONNX ensemble: those that change nothing, and those that make a link."""

from collections.abc import Container, Mapping, Sequence
from math import inf, log
from typing import Any, NamedTuple

from attrs import evolve

from purerf.backends.onnx.protobuf import (
    DOMAINS,
    DOUBLE,
    FLOAT,
    INT64,
    STRING,
    attributes_of,
    numbers_of,
)
from purerf.spec.boosting.sums import Sum
from purerf.spec.support.errors import UnsupportedError


class Operation(NamedTuple):
    """What a node does to a regressor's prediction: Exp, or Mul or Div by a constant."""

    name: str
    constant: float = 1.0


def unsupported(node: Any) -> UnsupportedError:
    """The error for a node that is not read."""
    return UnsupportedError(
        f"the ONNX node {node.op_type!r} is not supported: it may change the result"
    )


def keeps_values(node: Any, types: Container[int]) -> bool:
    """Whether a node is the identity, or a cast to one of some types."""
    is_harmless_cast = node.op_type == "Cast" and attributes_of(node).get("to") in types
    return node.domain in DOMAINS and (is_harmless_cast or node.op_type == "Identity")


def operations_after(
    ensemble: Any, nodes: Sequence[Any], constants: Mapping[str, Any], *, is_float32: bool
) -> list[Operation]:
    """Only a regressor may have any, and they must follow one another."""
    is_classifier = ensemble.op_type == "TreeEnsembleClassifier"
    labels, latest = {*ensemble.output[:1]} if is_classifier else set(), {*ensemble.output}
    floats, found = (FLOAT, DOUBLE) if is_float32 else (DOUBLE,), []
    for node in nodes:
        if node.input[0] not in latest:
            raise unsupported(node)
        operation = _operation(node, constants)
        is_kept = keeps_values(node, (INT64, STRING) if node.input[0] in labels else floats)
        if is_kept or operation == Operation("Mul") or _only_names_labels(node, ensemble):
            labels.update(node.output if node.input[0] in labels else ())
            latest.update(node.output)
        elif operation and not is_classifier:
            found.append(operation)
            latest = {*node.output}
        else:
            raise unsupported(node)
    return found


def _operation(node: Any, constants: Mapping[str, Any]) -> Operation | None:
    if node.domain not in DOMAINS:
        return None
    if node.op_type in ("Mul", "Div") and node.input[1] in constants:
        first, *others = set(numbers_of(constants[node.input[1]]))
        return Operation(node.op_type, first) if not others and 0 < first < inf else None
    return Operation("Exp") if node.op_type == "Exp" else None


def _only_names_labels(node: Any, ensemble: Any) -> bool:
    """A `ZipMap` names the probabilities, and must use the ensemble's own names."""
    if node.op_type != "ZipMap" or node.domain not in DOMAINS:
        return False
    return attributes_of(node).items() <= attributes_of(ensemble).items()


def with_operations(combination: Sum, operations: Sequence[Operation]) -> Sum:
    """A factor after the exponential is the same as its logarithm in the base score."""
    for name, constant in operations:
        factor = constant if name == "Mul" else 1 / constant
        if name == "Exp" and combination.link == "exp":
            raise UnsupportedError("the ONNX node 'Exp' is not supported a second time")
        if name == "Exp":
            combination = evolve(combination, link="exp")
        elif combination.link == "exp":
            shift = log(factor) * combination.divisor / combination.scale
            combination = evolve(combination, base=(combination.base[0] + shift,))
        elif name == "Div" and constant % 1 == 0:
            combination = evolve(combination, divisor=combination.divisor * int(constant))
        else:
            combination = evolve(combination, scale=combination.scale * factor)
    return combination
