"""A backend in any language: one long-lived process that answers a line of JSON with a line.

`docs/conformance.md` has the protocol.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from math import isinf
from typing import Any

from purerf.backends.profile import Profile
from purerf.check.kit.adapter import Adapter, Supports
from purerf.check.program import ProcessError, Program
from purerf.files.models.schema import feature_as_json
from purerf.spec.data import Dataset, Row
from purerf.spec.errors import ParameterError
from purerf.spec.keys import Key

PROTOCOL = 1


def _ask(program: Program, request: dict[str, Any]) -> dict[str, Any]:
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
    process = Program(command, timeout)
    try:
        try:
            hello = _ask(process, {"op": "hello", "protocol": PROTOCOL})
            fits = {kind: partial(_fit, process, kind) for kind in hello.get("fits", ["tree"])}
            profile = (
                Profile(**{"name": command[0]} | hello["profile"]) if "profile" in hello else None
            )
            supports, known = Supports(**hello.get("supports", {})), dict(hello.get("known", {}))
            adapter = Adapter(
                fits["tree"], fits.get("forest"), fits.get("boosting"), supports, profile, known
            )
        except (ProcessError, TimeoutError, KeyError, TypeError, ValueError) as error:
            raise ParameterError(
                f"{command[0]} did not answer hello as the protocol says: {error}"
            ) from None
        yield adapter
    finally:
        process.stop()


def _fit(process: Program, kind: str, data: Dataset, **parameters: Any) -> Any:
    """A backend keeps no state: to predict for more rows, it is asked to fit again."""
    request = {
        "op": "fit",
        "kind": kind,
        **as_json(data),
        "parameters": parameters_as_json(parameters),
    }

    def ask(rows: Sequence[Row]) -> dict[str, Any]:
        reply = _ask(process, request | {"predict": rows_as_json(rows)})
        if "model" not in reply and "predictions" not in reply:
            raise ProcessError(
                str(reply.get("error", "its reply has neither a model nor predictions"))
            )
        return reply

    first = ask(data.rows)
    if "model" in first:
        if not isinstance(first["model"], dict):  # Text would be taken for a path.
            raise ProcessError("its model is not a JSON object")
        return first["model"]
    return lambda rows: (first if tuple(rows) == data.rows else ask(rows))["predictions"]


def as_json(data: Dataset) -> dict[str, Any]:
    """A data set as the protocol and the vectors write it."""
    return {
        "task": data.task,
        "features": list(map(feature_as_json, data.schema.features)),
        "labels": data.schema.labels,
        "rows": rows_as_json(data.rows),
        "targets": data.targets,
        "weights": data.weights,
    }


def rows_as_json(rows: Sequence[Row]) -> list[list[Any]]:
    """An infinity is written as text, as it is in a saved model."""
    return [
        [json.dumps(v) if isinstance(v, float) and isinf(v) else v for v in row] for row in rows
    ]


def parameters_as_json(parameters: dict[str, Any]) -> dict[str, Any]:
    """A key is in hexadecimal, with a `seed` beside it for those who draw their own way."""
    key = parameters.get("key")
    return (
        parameters | {"key": key.hex(), "seed": key.seed % 2**31}
        if isinstance(key, Key)
        else parameters
    )
