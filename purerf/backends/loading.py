"""Tell what kind of model a file or an object is, and hand it to its reader."""

import os
import re
from pathlib import Path
from typing import Any

from purerf.api.imported import with_settings
from purerf.backends import catboost, lightgbm, onnx, scikit_learn, xgboost
from purerf.backends.backend import Backend, Given
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.backends.scikit_learn.estimators import unwrapped as unwrapped
from purerf.backends.subclasses import library_class, overridden, package_of
from purerf.files.models.loading import MAX_BYTES, model_as_saved, model_from, read_limited
from purerf.files.models.strict_json import parse
from purerf.spec.errors import ModelFileError, UnsupportedError
from purerf.spec.model import Model

BACKENDS = (scikit_learn.BACKEND, xgboost.BACKEND, lightgbm.BACKEND, catboost.BACKEND, onnx.BACKEND)


def load(source: object, *, max_bytes: int = MAX_BYTES, **parameters: object) -> Model:
    """A model for `purerf.predict`, from a path, a fitted object, bytes or parsed JSON.

    It reads scikit-learn, XGBoost, LightGBM, CatBoost, ONNX and purerf's own JSON. `parameters`
    supply what the source does not record, such as the settings of its training. Nothing is ever
    unpickled.

    >>> import purerf as rf
    >>> leaves = [{"value": [3.0]}], [{"value": [5.0]}]
    >>> model = rf.backends.load({"format": "purerf", "version": 1, "model": "imported",
    ...                           "features": ["x"], "trees": list(leaves)})
    >>> rf.predict(model, [[0]])
    [4.0]
    """
    if not isinstance(source, str | os.PathLike):
        return _from_object(unwrapped(source), parameters)
    try:
        return _from_content(read_limited(source, max_bytes), Path(source).suffix, parameters)
    except (ModelFileError, UnsupportedError) as error:
        raise type(error)(f"{source}: {error}") from None


def _from_object(source: object, given: Given) -> Model:
    if isinstance(source, Model):
        return _with_parameters(source, given)
    if isinstance(source, bytes | bytearray):
        return _from_content(bytes(source), "", given)
    if isinstance(source, dict | list):
        return _from_document(source, given)
    base = library_class(source, [backend.package for backend in BACKENDS])
    if methods := overridden(source, base):
        raise UnsupportedError(
            f"a {type(source).__name__} is not supported: it overrides {base.__name__}'s"
            f" {methods[0]}, so it may predict in its own way"
        )
    package = package_of(base)
    for backend in BACKENDS:
        if backend.package == package:
            return backend.read_live(source, given)
    raise UnsupportedError(f"a {type(source).__name__} from {package} is not supported")


def _from_content(content: bytes, suffix: str, given: Given) -> Model:
    for backend in BACKENDS:
        for form in backend.files:
            if form.recognises(content):
                return form.read(content, given)
    if content.startswith(b"\x80") or suffix in (".pkl", ".pickle", ".joblib"):
        raise UnsupportedError(
            "this is a pickle, and opening one runs its code. If you trust it, unpickle it"
            " yourself and pass the estimator to purerf.backends.load"
        )
    if model := model_as_saved(content):
        return _with_parameters(model, given)
    if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", content):
        return _from_document(parse(content), given)
    raise ModelFileError("this is not a model from purerf, XGBoost, LightGBM, CatBoost or ONNX")


def _from_document(document: Any, given: Given) -> Model:
    if isinstance(document, list) and not all(isinstance(one, str | dict) for one in document):
        raise UnsupportedError("a list is not a model")
    for backend in BACKENDS:
        for form in backend.documents:
            if form.recognises(document):
                return form.read(document, given)
    return _with_parameters(model_from(document), given)


def _with_parameters(model: Model, given: Given) -> Model:
    return with_settings(model, given) if given else model


def backend_for(model: Model) -> Backend | None:
    """The library that a model came from, if it is one of `BACKENDS`."""
    library = model.source and model.source.library
    return next((backend for backend in BACKENDS if backend.name == library), None)


def profile_for(model: Model) -> Profile:
    """The conventions of a model's library at its version, or at the newest if it has none."""
    if model.source is None:
        return TEXTBOOK
    backend = backend_for(model)
    if backend is None:
        return DOUBLE_PRECISION
    by_version = backend.profile_at(model.source.version)
    return backend.method_profiles.get(model.training.method, by_version)
