"""Tell what kind of model a file or an object is, and hand it to its reader."""

import os
from pathlib import Path
from typing import Any

from attrs import evolve

from purerf.backends import lightgbm, onnx, saved, scikit_learn, xgboost  # noqa: F401
from purerf.backends.backend import Backend
from purerf.backends.model import Imported
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.backends.recipe import amended
from purerf.files.models.loading import MAX_BYTES, model_from, read_limited
from purerf.files.models.strict_json import parse
from purerf.spec.errors import ModelFileError, ParameterError, UnsupportedError
from purerf.spec.models import Model

BACKENDS = (scikit_learn.BACKEND, xgboost.BACKEND, lightgbm.BACKEND, onnx.BACKEND)


def load(source: Any, *, max_bytes: int = MAX_BYTES, **parameters: Any) -> Model:
    """A model for `purerf.predict`, from a path, a fitted object, or a parsed JSON document.

    It reads scikit-learn's tree models, XGBoost's JSON, LightGBM's text, ONNX tree ensembles
    and purerf's own JSON. `parameters` are those of training that the source does not record:
    XGBoost's own for XGBoost, and otherwise the fields of a `Recipe`. Nothing is ever unpickled.

    >>> leaves = [{"value": [3.0]}], [{"value": [5.0]}]
    >>> model = load({"format": "purerf", "version": 1, "model": "imported",
    ...               "features": ["x"], "trees": list(leaves)})
    >>> rf.predict(model, [[0]])
    [4.0]
    """
    if not isinstance(source, str | os.PathLike):
        return _of_object(source, parameters)
    try:
        return _of_content(read_limited(source, max_bytes), Path(source).suffix, parameters)
    except (ModelFileError, UnsupportedError) as error:
        raise type(error)(f"{source}: {error}") from None


def _of_content(content: bytes, suffix: str, parameters: dict[str, Any]) -> Model:
    start = content[:100].removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith((b"{L", b"{$", b"{#")):
        raise UnsupportedError("this is XGBoost's binary UBJSON; save the model with a .json name")
    if start.startswith(b"{"):
        return _of_object(parse(content), parameters)
    if content.startswith(b"\x80") or suffix in (".pkl", ".pickle", ".joblib"):
        raise UnsupportedError(
            "this is a pickle, and opening one runs its code. If you trust it, unpickle it"
            " yourself and pass the estimator to purerf.backends.load"
        )
    for backend in BACKENDS:
        if backend.files and backend.files.recognises(content):
            return backend.files.read(content, parameters)
    raise ModelFileError("this is not purerf's or XGBoost's JSON, LightGBM's text, or ONNX")


def _of_object(source: Any, parameters: dict[str, Any]) -> Model:
    if isinstance(source, dict):
        for backend in BACKENDS:
            if backend.documents and backend.documents.recognises(source):
                return backend.documents.read(source, parameters)
        return _amended(model_from(source), parameters)
    if isinstance(source, Model):
        return _amended(source, parameters)
    if isinstance(source, bytes | bytearray):
        return _of_content(bytes(source), "", parameters)
    package = type(source).__module__.partition(".")[0]
    for backend in BACKENDS:
        if backend.package == package:
            return backend.read_live(source, parameters)
    raise UnsupportedError(f"a {type(source).__name__} from {package} is not supported")


def _amended(model: Model, parameters: dict[str, Any]) -> Model:
    if not parameters:
        return model
    if not isinstance(model, Imported):
        raise ParameterError("purerf's own models record their parameters, so none can be given")
    return evolve(model, recipe=amended(model.recipe, parameters))


def backend_for(model: Model) -> Backend | None:
    """The library that a model came from, if it is one of `BACKENDS`."""
    library = model.source.library if isinstance(model, Imported) else None
    return next((backend for backend in BACKENDS if backend.name == library), None)


def profile_for(model: Model) -> Profile:
    """The conventions of a model's library at its version, or at the newest if it has none."""
    if not isinstance(model, Imported):
        return TEXTBOOK
    backend = backend_for(model)
    return backend.profile_at(model.source.version) if backend else DOUBLE_PRECISION
