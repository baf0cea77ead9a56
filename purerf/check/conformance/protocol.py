"""A backend in any language: one long-lived process that answers a line of JSON with a line.

`docs/protocol.md` has the protocol.
"""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, get_args

from attrs import asdict

from purerf.api.parameters import one_of
from purerf.backends.adapter import Adapter, BackendFit, ModelKind, Supports, record_from
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.check.case import Case
from purerf.check.conformance.messages import HELLO, request_as_json
from purerf.check.conformance.patience import Patience
from purerf.check.conformance.subject import Request
from purerf.check.conformance.violations import BackendError, DeclinedError
from purerf.check.program import ProcessError, Program
from purerf.files.models.strict_json import Document
from purerf.spec.data import Dataset, Row, Value
from purerf.spec.support.errors import ParameterError


def _ask(
    program: Program, patience: Patience, request: Mapping[str, object], case: Case | None = None
) -> Document:
    """Send one request, and wait for its reply."""
    with patience.waiting(case) as program.timeout:
        line = program.ask(json.dumps(request, allow_nan=False).encode())
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(line), dict):
                return reply
        program.stop()
        raise ProcessError(f"its reply is not a JSON object: {line[:80]!r}")


@contextmanager
def adapter_of(command: Sequence[str], timeout: float) -> Iterator[Adapter]:
    """Start a backend, and ask it what it supports. The adapter needs no further `isolation`."""
    program = Program(command, timeout)
    ask = partial(_ask, program, Patience(timeout))
    try:
        try:
            adapter = _adapter(ask(HELLO), partial(_fit, ask), command[0])
        except (ProcessError, TimeoutError, ParameterError) as error:
            raise ParameterError(
                f"{command[0]} did not answer hello as the protocol says: {error}"
            ) from None
        yield adapter
    finally:
        program.stop()


def _adapter(hello: Document, fit: BackendFit, name: str) -> Adapter:
    """A field that a later protocol may add is ignored, but not a mistake inside one of these."""
    kinds = hello.get("fits", ["tree"])
    if not isinstance(kinds, list) or not kinds:
        raise ParameterError(f"fits must be a list of kinds of model, and not {kinds!r}")
    fits = {f"fit_{one_of('each of fits', k, get_args(ModelKind))}": partial(fit, k) for k in kinds}
    supports = record_from(Supports, hello.get("supports", {}), "supports")
    return Adapter(
        **fits,
        supports=supports,
        profile=_profile(hello.get("profile"), name),
        known=hello.get("known", {}),
        accept=hello.get("accept", {}),
    )


def _profile(given: object, name: str) -> Profile | None:
    """It is the name of a profile, or fields that replace those of the one that it is `like`."""
    if given is None:
        return None
    named = {one.name: one for one in (TEXTBOOK, DOUBLE_PRECISION)}
    if isinstance(given, str):
        return named[one_of("profile, as a name,", given, named)]
    if isinstance(given, dict):
        like = named[one_of("like", given.pop("like", TEXTBOOK.name), named)]
        given = asdict(like, recurse=False) | {"name": name} | given
    return record_from(Profile, given, "profile")


def _fit(ask: Callable[..., Document], kind: ModelKind, data: Dataset, **parameters: Any) -> object:
    """A backend keeps no state: to predict for more rows, it is asked to fit again."""
    case = Case(data, parameters)

    def reply_for(rows: Sequence[Row]) -> Document:
        reply = ask(request_as_json(kind, Request(case, rows)), case)
        if "declined" in reply:
            raise DeclinedError(reply["declined"])
        if "error" in reply:
            raise BackendError(reply["error"])
        if not reply.keys() & {"model", "predictions"}:
            raise ProcessError("its reply has neither a model nor predictions")
        return reply

    def predict(rows: Sequence[Row]) -> list[Value]:
        reply = first if tuple(rows) == data.rows else reply_for(rows)
        if not isinstance(predictions := reply.get("predictions"), list):
            raise ProcessError("its predictions are not a JSON list")
        return predictions

    first = reply_for(data.rows)
    if "model" not in first:
        return predict
    if not isinstance(first["model"], dict):  # Text would be taken for a path.
        raise ProcessError("its model is not a JSON object")
    return (first["model"], predict) if "predictions" in first else first["model"]
