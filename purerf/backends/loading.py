"""Tell what kind of model a file or an object is, and hand it to its reader."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from purerf.api.imported import with_settings
from purerf.backends import catboost, lightgbm, onnx, scikit_learn, xgboost
from purerf.backends.backend import TABLE, Backend, Given, IdleKeywordError, TableAtHand
from purerf.backends.profile import DOUBLE_PRECISION, TEXTBOOK, Profile
from purerf.backends.scikit_learn.pipelines import folded_pipeline
from purerf.backends.scikit_learn.wrappers import Parts, parts_of, with_target_link
from purerf.backends.subclasses import library_class, overridden, package_of
from purerf.files.models.loading import MAX_BYTES, model_as_saved, model_from, read_limited
from purerf.files.models.strict_json import parse
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import ModelFileError, ParameterError, UnsupportedError

BACKENDS = (scikit_learn.BACKEND, xgboost.BACKEND, lightgbm.BACKEND, catboost.BACKEND, onnx.BACKEND)

_OF_PIPELINES = {"dtypes": "scikit-learn's pipelines"}


def load(source: object, *, max_bytes: int = MAX_BYTES, **parameters: object) -> Model:
    """A model for `purerf.predict`, from a path, a fitted object, bytes or parsed JSON.

    It reads scikit-learn, XGBoost, LightGBM, CatBoost, ONNX and purerf's own JSON. A pipeline
    becomes a model of its raw columns. `parameters` supply what the source does not record, such as
    the settings of its training. Nothing is ever unpickled.

    >>> import purerf as rf
    >>> leaves = [{"value": [3.0]}], [{"value": [5.0]}]
    >>> model = rf.backends.load({"format": "purerf", "version": 1, "model": "imported",
    ...                           "features": ["x"], "trees": list(leaves)})
    >>> rf.predict(model, [[0]])
    [4.0]
    """
    return _load(source, _Keywords(parameters, {}), max_bytes).model


def load_together(sources: Sequence[object], table: TableAtHand, parameters: Given) -> list[Model]:
    """`load` for the models of one check, with a table that may show what a model does not record.

    A keyword that belongs to one library goes to each model of that library. Settings of training
    go to the first model.
    """
    given = dict(parameters)
    max_bytes = given.pop("max_bytes", MAX_BYTES)
    owners = {name: f"{one.name}'s" for one in BACKENDS for name in one.keywords}
    owners = {name: whose for name, whose in (owners | _OF_PIPELINES).items() if name in given}
    offered = {name: given.pop(name) for name in owners} | {TABLE: table}
    first, *others = sources
    load_one = _load_one_of_several if others else _load
    loaded = [load_one(first, _Keywords(given, offered), max_bytes)]
    loaded += [load_one(other, _Keywords({}, offered), max_bytes) for other in others]
    for name, owner in owners.items():
        if not any(name in taken for _, taken in loaded):
            raise ParameterError(
                f"{name}={parameters[name]!r} applies to no model here: it is only for reading"
                f" some of {owner}"
            )
    return [model for model, _ in loaded]


class _Keywords(NamedTuple):
    """What a reader is given: all that is required, and whatever it takes of what is offered."""

    required: Given
    offered: Given

    def for_reader(self, backend: Backend) -> Given:
        taken = {name: self.offered[name] for name in backend.keywords if name in self.offered}
        return {**taken, **self.required}


class _Loaded(NamedTuple):
    model: Model
    taken: Sequence[str] = ()
    """The keywords that its reader takes."""


def _load_one_of_several(source: object, keywords: _Keywords, max_bytes: int) -> _Loaded:
    """Of two models from one library, only one may need a keyword."""
    try:
        return _load(source, keywords, max_bytes)
    except IdleKeywordError:
        return _Loaded(_load(source, _Keywords(keywords.required, {}), max_bytes).model)


def _load(source: object, keywords: _Keywords, max_bytes: int) -> _Loaded:
    if isinstance(source, str) and "\n" in source:  # LightGBM's `model_to_string` gives text.
        source = source.encode()
    if not isinstance(source, str | os.PathLike):
        return _from_parts(parts_of(source), keywords)
    try:
        return _from_content(read_limited(source, max_bytes), Path(source).suffix, keywords)
    except (ModelFileError, UnsupportedError) as error:
        raise type(error)(f"{source}: {error}") from None


def _from_parts(parts: Parts, keywords: _Keywords) -> _Loaded:
    if not parts.steps:
        model, taken = _from_object(parts.estimator, keywords)
        return _Loaded(with_target_link(model, parts), taken)
    required, offered = dict(keywords.required), dict(keywords.offered)
    dtypes, table = required.pop("dtypes", offered.get("dtypes")), offered.pop(TABLE, None)
    model, taken = _from_object(parts.estimator, _Keywords(required, offered))
    model = folded_pipeline(model, parts.steps, dtypes, table)
    return _Loaded(with_target_link(model, parts), (*taken, *_OF_PIPELINES))


def _from_object(source: object, keywords: _Keywords) -> _Loaded:
    if isinstance(source, Model):
        return _with_parameters(source, keywords)
    if isinstance(source, bytes | bytearray):
        return _from_content(bytes(source), "", keywords)
    if isinstance(source, dict | list):
        return _from_document(source, keywords)
    base = library_class(source, [backend.package for backend in BACKENDS])
    if methods := overridden(source, base):
        raise UnsupportedError(
            f"a {type(source).__name__} is not supported: it overrides {base.__name__}'s"
            f" {methods[0]}, so it may predict in its own way"
        )
    package = package_of(base)
    for backend in BACKENDS:
        if backend.package == package:
            return _Loaded(
                backend.read_live(source, keywords.for_reader(backend)), backend.keywords
            )
    raise UnsupportedError(f"a {type(source).__name__} from {package} is not supported")


def _from_content(content: bytes, suffix: str, keywords: _Keywords) -> _Loaded:
    for backend in BACKENDS:
        for form in backend.files:
            if form.recognises(content):
                return _Loaded(form.read(content, keywords.for_reader(backend)), backend.keywords)
    if content.startswith(b"\x80") or suffix in (".pkl", ".pickle", ".joblib"):
        raise UnsupportedError(
            "this is a pickle, and opening one runs its code. If you trust it, unpickle it"
            " yourself and pass the estimator to purerf.backends.load"
        )
    if model := model_as_saved(content):
        return _with_parameters(model, keywords)
    if re.match(rb"(\xef\xbb\xbf)?\s*[{\[]", content):
        return _from_document(parse(content), keywords)
    raise ModelFileError("this is not a model from purerf, XGBoost, LightGBM, CatBoost or ONNX")


def _from_document(document: Any, keywords: _Keywords) -> _Loaded:
    if isinstance(document, list) and not all(isinstance(one, str | dict) for one in document):
        raise UnsupportedError("a list is not a model")
    for backend in BACKENDS:
        for form in backend.documents:
            if form.recognises(document):
                return _Loaded(form.read(document, keywords.for_reader(backend)), backend.keywords)
    return _with_parameters(model_from(document), keywords)


def _with_parameters(model: Model, keywords: _Keywords) -> _Loaded:
    return _Loaded(with_settings(model, keywords.required) if keywords.required else model)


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
    profile = backend.method_profiles.get(model.training.method, by_version)
    return evolve(profile, single_inputs=model.source.float32_inputs)
