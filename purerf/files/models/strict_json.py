"""Read JSON that may be damaged: each accessor returns what was asked for, or says why not."""

import json
import sys
from collections.abc import Collection
from math import isfinite
from reprlib import repr as brief
from typing import Any, TypeAlias, TypeVar

from purerf.spec.data import Number
from purerf.spec.support.errors import ModelFileError

JsonType = TypeVar("JsonType")

# A parsed JSON object, whose fields are yet to be checked.
Document: TypeAlias = dict[str, Any]

_FLOAT = frozenset([float])
_NAMES = {dict: "an object", list: "a list", str: "text", int: "a whole number", bool: "a boolean"}


def parse(text: str | bytes) -> object:
    """JSON with no repeated field."""
    try:
        return json.loads(text, object_pairs_hook=_distinct_fields)
    except RecursionError:
        raise ModelFileError("the JSON is nested too deeply to be a model") from None
    except ModelFileError:
        raise
    except ValueError as error:
        raise ModelFileError(f"this is not JSON, or it was cut short: {error}") from None


def _distinct_fields(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        seen: set[str] = set()
        repeated = next(name for name, _ in pairs if name in seen or seen.add(name))  # type: ignore[func-returns-value]
        raise ModelFileError(f"the field {brief(repeated)} appears twice in one object")
    return fields


def typed(value: object, kind: type[JsonType], what: str) -> JsonType:
    """A value of exactly this type, so that `true` is not taken for 1."""
    if type(value) is not kind:
        raise ModelFileError(f"{what} must be {_NAMES[kind]}, not {brief(value)}")
    return value


def fields(value: object, names: Collection[str], what: str) -> Document:
    """An object with these fields and no others."""
    found = typed(value, dict, what)
    for name in names:
        if name not in found:
            raise ModelFileError(f"{what} lacks the field {name!r}")
    if len(found) > len(names):
        extra = next(name for name in found if name not in names)
        raise ModelFileError(f"{what} has an unknown field {brief(extra)}")
    return found


def number(
    value: Any, what: str, least: Number = -sys.float_info.max, most: Number = sys.float_info.max
) -> Number:
    """A number in a range, which by default is that of the finite floats."""
    if type(value) not in (float, int) or not -sys.float_info.max <= value <= sys.float_info.max:
        raise ModelFileError(f"{what} must be a finite number, not {brief(value)}")
    if not least <= value <= most:
        limits = f"at least {least}" if value < least else f"at most {most}"
        raise ModelFileError(f"{what} must be {limits}, not {brief(value)}")
    checked: Number = value
    return checked


def index(value: object, size: int, what: str) -> int:
    """A position in a list of this size."""
    if type(value) is not int or not 0 <= value < size:
        raise ModelFileError(f"{what} must be a position from 0 to {size - 1}, not {brief(value)}")
    return value


def numbers(value: object, what: str, count: int) -> tuple[float, ...]:
    """A list of so many finite numbers."""
    listed = typed(value, list, what)
    if len(listed) != count:
        raise ModelFileError(f"{what} has {len(listed)} numbers, and should have {count}")
    if _FLOAT.issuperset(map(type, listed)) and isfinite(sum(listed)):
        return tuple(listed)
    return tuple([float(number(item, what)) for item in listed])
