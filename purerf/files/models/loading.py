"""Read a saved model, trusting nothing in it. `docs/model-format.md` is the schema."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from reprlib import repr as brief
from typing import Any

from purerf.api.parameters import one_of
from purerf.files.atomic import FilePath
from purerf.files.models.loading_kinds import KINDS, Document
from purerf.files.models.saving import FORMAT, VERSION
from purerf.files.models.schema import schema_from
from purerf.files.models.strict_json import fields, number, parse, typed
from purerf.spec.data import Schema
from purerf.spec.errors import InputError, ModelFileError
from purerf.spec.models import Model

MAX_BYTES = 2**30

_FIELDS = ["format", "version", "model", "task", "target", "labels", "features", "trees"]


def load(path: FilePath, *, max_bytes: int = MAX_BYTES) -> Model:
    """`loads` for a file."""
    try:
        return loads(read_limited(path, max_bytes), max_bytes=max_bytes)
    except ModelFileError as error:
        raise ModelFileError(f"{path}: {error}") from None


def read_limited(path: FilePath, max_bytes: int) -> bytes:
    """A model file's content."""
    _check_size(Path(path).stat().st_size, max_bytes)
    content = bytearray()
    with Path(path).open("rb") as file:
        while chunk := file.read(2**20):  # A pipe has no size, so the reading itself must stop.
            content += chunk
            _check_size(len(content), max_bytes)
    return bytes(content)


def loads(text: str | bytes, *, max_bytes: int = MAX_BYTES) -> Model:
    """The model that `dumps` wrote. No code is run, and anything amiss is a `ModelFileError`.

    >>> tree = rf.fit_tree(rf.regression([[1], [2]], [0.5, 3]))
    >>> loads(rf.dumps(tree)) == tree
    True
    """
    if not isinstance(text, str | bytes):
        raise ModelFileError(f"loads takes JSON text, not a {type(text).__name__}; try load")
    _check_size(len(text), max_bytes)
    return model_from(parse(text.removeprefix("\ufeff") if isinstance(text, str) else text))


def model_from(document: object) -> Model:
    """The model that some parsed JSON holds."""
    try:
        current = _current(document)
        return READERS[one_of("model", current.get("model", ""), READERS)](current)
    except InputError as error:
        raise ModelFileError(str(error)) from None


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ModelFileError(
            f"the model is over the limit of {max_bytes:,} bytes;"
            " if you trust it and have the memory, raise max_bytes"
        )


def _current(document: object) -> dict[str, Any]:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelFileError(f'this is not a purerf model: it lacks "format": "{FORMAT}"')
    version = typed(document.get("version"), int, "version")
    if version > VERSION:
        raise ModelFileError(
            f"the format is version {brief(version)}, newer than the {VERSION} that this purerf"
            " reads; upgrade purerf"
        )
    number(version, "version", least=1)
    return document


def _with_schema(
    read: Callable[[Document, Schema], Model], own_fields: list[str], document: Document
) -> Model:
    fields({"table": None} | document, [*_FIELDS, "table", *own_fields], "the model")
    return read(document, schema_from(document))


# The reader of each kind of model. `purerf.backends` adds one.
READERS: dict[str, Callable[[Document], Model]] = {
    name: partial(_with_schema, *kind) for name, kind in KINDS.items()
}
