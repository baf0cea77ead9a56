"""Read a saved model, trusting nothing in it. `docs/model-format.md` describes the format."""

from pathlib import Path
from reprlib import repr as brief

from attrs import evolve

from purerf.api.parameters import one_of
from purerf.files.atomic import GZIP, FilePath
from purerf.files.models.kinds import KINDS
from purerf.files.models.loading_imported import imported_model
from purerf.files.models.loading_own import own_model
from purerf.files.models.migrations import MIGRATIONS
from purerf.files.models.saving import FORMAT, VERSION
from purerf.files.models.strict_json import Document, number, numbers, parse, typed
from purerf.files.models.tree_lines import document_with_lines
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import InputError, ModelFileError
from purerf.spec.tree import leaves

MAX_BYTES = 2**30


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
    if content.startswith(GZIP):
        raise ModelFileError("it is packed with gzip; unpack it first")
    return bytes(content)


def loads(text: str | bytes, *, max_bytes: int = MAX_BYTES) -> Model:
    """The model that `dumps` wrote. No code is run, and anything amiss is a `ModelFileError`.

    >>> import purerf as rf
    >>> tree = rf.fit_tree(rf.regression([[1], [2]], [0.5, 3]))
    >>> rf.loads(rf.dumps(tree)) == tree
    True
    """
    if not isinstance(text, str | bytes):
        raise ModelFileError(f"loads takes JSON text, not a {type(text).__name__}; try load")
    _check_size(len(text), max_bytes)
    text = text.removeprefix("\ufeff") if isinstance(text, str) else text
    return model_as_saved(text) or model_from(parse(text))


def model_as_saved(text: str | bytes) -> Model | None:
    """The model, read quickly. None unless the text is valid and laid out as `dumps` writes it."""
    try:
        return model_from(document_with_lines(text if isinstance(text, str) else text.decode()))
    except (ModelFileError, UnicodeError):
        return None


def model_from(document: object) -> Model:
    """The model that some parsed JSON holds."""
    try:
        current = _current(document)
        gains = current.pop("gains", None)
        kind = one_of("model", current.get("model", ""), [*KINDS, "imported"])
        model = imported_model(current) if kind == "imported" else own_model(current, KINDS[kind])
        return _with_gains(model, gains)
    except InputError as error:
        raise ModelFileError(str(error)) from None


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ModelFileError(
            f"the model is over the limit of {max_bytes:,} bytes;"
            " if you trust it and have the memory, raise max_bytes"
        )


def _current(document: object) -> Document:
    """A copy of the document, in the present version of the format."""
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelFileError(f'this is not a purerf model: it lacks "format": "{FORMAT}"')
    version = typed(document.get("version"), int, "version")
    if version > VERSION:
        raise ModelFileError(
            f"the format is version {brief(version)}, newer than the {VERSION} that this purerf"
            " reads; upgrade purerf"
        )
    number(version, "version", least=1)
    for earlier in range(version, VERSION):
        document = MIGRATIONS[earlier](document)
    return dict(document)


def _with_gains(model: Model, value: object) -> Model:
    if value is None:
        return model
    if len(listed := typed(value, list, "gains")) != len(model.trees):
        raise ModelFileError(f"gains has {len(listed)} lists for {len(model.trees)} trees")
    gains = tuple(
        numbers(one, "a tree's gains", len(leaves(tree)) - 1)
        for one, tree in zip(listed, model.trees)
    )
    return evolve(model, gains=gains)
