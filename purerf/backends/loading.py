"""Tell what kind of model a file or an object is, and hand it to its reader."""

import os
from pathlib import Path
from typing import Any

from attrs import evolve

from purerf.backends import lightgbm, onnx, saved, scikit_learn, xgboost  # noqa: F401
from purerf.backends.model import Imported
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.backends.recipe import amended
from purerf.files.models.loading import MAX_BYTES, model_from, read_limited
from purerf.files.models.strict_json import parse
from purerf.spec.errors import ModelFileError, ParameterError, UnsupportedError
from purerf.spec.models import Model

_PROFILES: dict[str, dict[tuple[int, int], Profile]] = {
    module.LIBRARY: module.PROFILES for module in (scikit_learn, xgboost, lightgbm)
}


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
    if start.startswith(b"tree"):
        return _amended(lightgbm.read(content.decode("utf-8-sig", "replace")), parameters)
    if content.startswith(b"\x80") or suffix in (".pkl", ".pickle", ".joblib"):
        raise UnsupportedError(
            "this is a pickle, and opening one runs its code. If you trust it, unpickle it"
            " yourself and pass the estimator to purerf.backends.load"
        )
    if content.startswith(b"\x08") or suffix == ".onnx":
        return _amended(onnx.read(content), parameters)
    raise ModelFileError("this is not purerf's or XGBoost's JSON, LightGBM's text, or ONNX")


def _of_object(source: Any, parameters: dict[str, Any]) -> Model:
    library = type(source).__module__.partition(".")[0]
    if library == "xgboost":
        return xgboost.read_live(source, parameters)
    if isinstance(source, dict):
        if "learner" in source:
            return xgboost.read(source, parameters)
        return _amended(model_from(source), parameters)
    if isinstance(source, Model):
        return _amended(source, parameters)
    if isinstance(source, bytes | bytearray):
        return _of_content(bytes(source), "", parameters)
    readers = {"sklearn": scikit_learn.read, "lightgbm": lightgbm.read_live, "onnx": onnx.read}
    if library not in readers:
        raise UnsupportedError(f"a {type(source).__name__} from {library} is not supported")
    return _amended(readers[library](source), parameters)


def _amended(model: Model, parameters: dict[str, Any]) -> Model:
    if not parameters:
        return model
    if not isinstance(model, Imported):
        raise ParameterError("purerf's own models record their parameters, so none can be given")
    return evolve(model, recipe=amended(model.recipe, parameters))


def profile_for(model: Model) -> Profile:
    """The conventions of a model's library at its version, or at the newest if it has none."""
    if not isinstance(model, Imported):
        return TEXTBOOK
    profiles = _PROFILES.get(model.source.library, {(0, 0): DOUBLE_PRECISION})
    version = tuple(int(part) for part in model.source.version.split(".")[:2] if part.isdecimal())
    return profiles[max(first for first in profiles if first <= version or len(version) < 2)]
