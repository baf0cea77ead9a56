"""Cases and requests in JSON, as the protocol and the vectors write them."""

import json
from collections.abc import Callable, Sequence
from math import isinf
from struct import iter_unpack

from purerf.api.datasets import classification, regression
from purerf.api.settings import Settings
from purerf.backends.adapter import ModelKind
from purerf.check.case import Case
from purerf.check.conformance.subject import Request
from purerf.files.models.schema import feature_as_json
from purerf.files.models.strict_json import Document
from purerf.spec.data import Dataset, Row, Value
from purerf.spec.keys import Key

HELLO = {"op": "hello", "protocol": 1}


def request_as_json(kind: ModelKind, request: Request) -> dict[str, object]:
    """A request to fit."""
    predict = rows_as_json(request.predict)
    return {"op": "fit", "kind": kind, **case_as_json(request.case), "predict": predict}


def case_as_json(case: Case) -> dict[str, object]:
    """The fields of a request that say what to fit."""
    return as_json(case.data) | {"parameters": parameters_as_json(case.parameters)}


def as_json(data: Dataset) -> dict[str, object]:
    """A data set as the protocol and the vectors write it."""
    return {
        "task": data.task,
        "features": list(map(feature_as_json, data.schema.features)),
        "labels": data.schema.labels,
        "rows": rows_as_json(data.rows),
        "targets": data.targets,
        "weights": data.weights,
        **({} if data.offsets is None else {"offsets": data.offsets}),
    }


def rows_as_json(rows: Sequence[Row]) -> list[list[Value]]:
    """An infinity is written as text, as it is in a saved model."""
    return [
        [json.dumps(v) if isinstance(v, float) and isinf(v) else v for v in row] for row in rows
    ]


def parameters_as_json(parameters: Settings) -> dict[str, object]:
    """A key is in hexadecimal, with a `seed` beside it for a backend that draws its own way.
    Class weights are a list, in the order of the labels."""
    written = dict(parameters)
    if isinstance(key := written.get("key"), Key):
        written |= {"key": key.hex(), "seed": key.seed % 2**31}
    if isinstance(weights := written.get("class_weight"), dict):
        written["class_weight"] = [weights[label] for label in sorted(weights)]
    return written


def case_from(written: Document) -> Case:
    """The inverse of `case_as_json`."""
    names = [feature["name"] for feature in written["features"]]
    declared = [one["name"] for one in written["features"] if one["kind"] == "categorical"]
    rows = [
        [float(v) if isinstance(v, str) and n not in declared else v for n, v in zip(names, row)]
        for row in written["rows"]
    ]
    build: Callable[..., Dataset] = classification if written["labels"] else regression
    data = build(rows, written["targets"], names, written["weights"], categorical=declared)
    parameters = {name: v for name, v in written["parameters"].items() if name != "seed"}
    if "key" in parameters:
        key = bytes.fromhex(parameters["key"])
        path = (index for (index,) in iter_unpack("<I", key[16:]))
        parameters["key"] = Key(int.from_bytes(key[:16], "little"), *path)
    if isinstance(parameters.get("class_weight"), list):
        parameters["class_weight"] = dict(zip(data.schema.labels, parameters["class_weight"]))
    return Case(data, parameters)
