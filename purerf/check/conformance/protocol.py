"""A backend in any language: one long-lived process that answers a line of JSON with a line.

`docs/protocol.md` has the protocol.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import isinf
from typing import Any, get_args

from purerf.api.parameters import one_of
from purerf.api.settings import Settings
from purerf.backends.adapter import Adapter, BackendFit, ModelKind, Supports, record_from
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.check.program import ProcessError, Program
from purerf.files.models.schema import feature_as_json
from purerf.files.models.strict_json import Document
from purerf.spec.data import Dataset, Row, Value
from purerf.spec.keys import Key
from purerf.spec.support.errors import ParameterError

PROTOCOL = 1

# A fit gets the timeout once more for every so many cells that its trees read.
CELLS_PER_TIMEOUT = 20_000


def _ask(program: Program, request: Mapping[str, object]) -> Document:
    """Send one request, and wait for its reply."""
    line = program.ask(json.dumps(request, allow_nan=False).encode())
    with suppress(ValueError, RecursionError):
        if isinstance(reply := json.loads(line), dict):
            return reply
    program.stop()
    raise ProcessError(f"its reply is not a JSON object: {line[:80]!r}")


@contextmanager
def adapter_of(command: Sequence[str], timeout: float) -> Iterator[Adapter]:
    """Start a backend, and ask it what it supports."""
    program = Program(command, timeout)
    try:
        try:
            hello = _ask(program, {"op": "hello", "protocol": PROTOCOL})
            adapter = _adapter(hello, partial(_fit, program, timeout), command[0])
        except (ProcessError, TimeoutError, ParameterError) as error:
            raise ParameterError(
                f"{command[0]} did not answer hello as the protocol says: {error}"
            ) from None
        yield adapter
    finally:
        program.stop()


def _adapter(hello: Document, fit: BackendFit, name: str) -> Adapter:
    """A field that a later protocol may add is ignored, but not a mistake inside one of these."""
    kinds, profile = hello.get("fits", ["tree"]), hello.get("profile")
    if not isinstance(kinds, list) or not kinds:
        raise ParameterError(f"fits must be a list of kinds of model, and not {kinds!r}")
    fits = {f"fit_{one_of('each of fits', k, get_args(ModelKind))}": partial(fit, k) for k in kinds}
    if isinstance(profile, str):
        named = {one.name: one for one in (TEXTBOOK, DOUBLE_PRECISION)}
        profile = named[one_of("profile, as a name,", profile, named)]
    elif profile is not None:
        with_name = {"name": name} | profile if isinstance(profile, dict) else profile
        profile = record_from(Profile, with_name, "profile")
    supports = record_from(Supports, hello.get("supports", {}), "supports")
    return Adapter(
        **fits,
        supports=supports,
        profile=profile,
        known=hello.get("known", {}),
        accept=hello.get("accept", {}),
    )


def _fit(
    program: Program, timeout: float, kind: ModelKind, data: Dataset, **parameters: Any
) -> object:
    """A backend keeps no state: to predict for more rows, it is asked to fit again."""
    request = {"op": "fit", "kind": kind, **as_json(data)}
    request["parameters"] = parameters_as_json(parameters)
    cells = len(data.rows) * len(data.schema.features) * parameters.get("n_estimators", 1)

    def ask(rows: Sequence[Row]) -> Document:
        program.timeout = timeout * (1 + cells // CELLS_PER_TIMEOUT)
        reply = _ask(program, request | {"predict": rows_as_json(rows)})
        if "error" in reply or not reply.keys() & {"model", "predictions"}:
            raise ProcessError(reply.get("error", "its reply has neither a model nor predictions"))
        return reply

    def predict(rows: Sequence[Row]) -> list[Value]:
        reply = first if rows_as_json(rows) == request["rows"] else ask(rows)
        if not isinstance(predictions := reply.get("predictions"), list):
            raise ProcessError("its predictions are not a JSON list")
        return predictions

    first = ask(data.rows)
    if "model" not in first:
        return predict
    if not isinstance(first["model"], dict):  # Text would be taken for a path.
        raise ProcessError("its model is not a JSON object")
    return (first["model"], predict) if "predictions" in first else first["model"]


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
