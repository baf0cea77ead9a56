"""Universal Binary JSON (ubjson.org), which is XGBoost's default file format."""

from collections.abc import Sequence
from io import BytesIO
from struct import calcsize, unpack
from typing import Any

from purerf.backends.building import require

# The `struct` code for each kind of number. All are big-endian.
_NUMBERS = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q", b"d": "f", b"D": "d"}
_CONSTANTS = {b"Z": None, b"T": True, b"F": False}

# XGBoost's documents are nested about ten deep.
MAX_DEPTH = 50


def is_ubjson(content: bytes) -> bool:
    """Whether a file opens an object and then gives the length of a key, as JSON never does."""
    return content[:1] == b"{" and content[1:2] in (b"i", b"U", b"I", b"l", b"L", b"$", b"#")


def decoded(content: bytes) -> Any:
    r"""The document, as `json.loads` would give it.

    >>> from purerf.backends.xgboost.ubjson import decoded
    >>> decoded(b"{U\x01a[$U#U\x02\x05\x07}")
    {'a': [5, 7]}
    """
    stream = BytesIO(content)
    document = _value(stream, _take(stream, 1), 0)
    require(not stream.read(1), "more bytes follow its end")
    return document


def _value(stream: BytesIO, marker: bytes, depth: int) -> object:
    require(depth < MAX_DEPTH, "it is nested too deeply to be a model")
    if marker in _NUMBERS:
        return _numbers(stream, marker, 1)[0]
    if marker == b"S":
        return _text(stream, _take(stream, 1))
    if marker == b"C":
        return _character(stream)
    if marker == b"[":
        return _array(stream, depth)
    if marker == b"{":
        return _object(stream, depth)
    require(marker in _CONSTANTS, f"byte {stream.tell() - 1} does not start a value")
    return _CONSTANTS[marker]


def _array(stream: BytesIO, depth: int) -> Sequence[object]:
    """An array gives a count and perhaps one type for all its items, or ends with a bracket."""
    marker = _take(stream, 1)
    if marker == b"$":
        kind = _take(stream, 1)
        is_known = kind in _NUMBERS or kind == b"C"
        require(is_known and _take(stream, 1) == b"#", "an array has an unknown type")
        count = _length(stream, _take(stream, 1))
        if kind == b"C":
            return [_character(stream) for _ in range(count)]
        return _numbers(stream, kind, count)
    if marker == b"#":
        count = _length(stream, _take(stream, 1))
        return [_value(stream, _take(stream, 1), depth + 1) for _ in range(count)]
    items = []
    while marker != b"]":
        items.append(_value(stream, marker, depth + 1))
        marker = _take(stream, 1)
    return items


def _object(stream: BytesIO, depth: int) -> dict[str, object]:
    fields = {}
    while (marker := _take(stream, 1)) != b"}":
        name = _text(stream, marker)
        require(name not in fields, f"the field {name!r} appears twice in one object")
        fields[name] = _value(stream, _take(stream, 1), depth + 1)
    return fields


def _text(stream: BytesIO, marker: bytes) -> str:
    return _take(stream, _length(stream, marker)).decode()


def _character(stream: BytesIO) -> str:
    return _take(stream, 1).decode("ascii")


def _length(stream: BytesIO, marker: bytes) -> int:
    length = _numbers(stream, marker, 1)[0] if marker in _NUMBERS else None
    require(type(length) is int and length >= 0, f"a length is expected by byte {stream.tell()}")
    return int(length or 0)


def _numbers(stream: BytesIO, marker: bytes, count: int) -> list[float]:
    code = _NUMBERS[marker]
    content = _take(stream, count * calcsize(f">{code}"))
    return list(unpack(f">{count}{code}", content))


def _take(stream: BytesIO, size: int) -> bytes:
    content = stream.read(size)
    require(len(content) == size, "it stops before its end")
    return content
