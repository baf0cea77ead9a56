"""Find a file's columns by name."""

from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from purerf.files.tables.cells import folded
from purerf.spec.support.errors import DataError

NAMES_LISTED = 40
ENDS = {"first": 0, "last": -1}


def heading_key(name: str) -> str:
    """Names with the same key are taken for one. LightGBM writes a space as an underscore."""
    return folded(name.replace("_", " "))


def find_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Each column by its exact name, or else by its name in any letter case.

    >>> from purerf.files.tables.names import find_columns
    >>> find_columns(["Species"], ["island", "species"])
    [1]
    """
    exact, alike = defaultdict(list), defaultdict(list)
    for index, name in enumerate(names):
        exact[name].append(index)
        alike[heading_key(name)].append(index)
    return [_only(name, exact[name] or alike[heading_key(name)], names) for name in wanted]


def _only(wanted: str, matches: Sequence[int], names: Sequence[str]) -> int:
    if len(matches) > 1:
        places = " and ".join(f"{index + 1} ({names[index]!r})" for index in matches)
        raise DataError(f"{wanted!r} could mean columns {places}")
    if not matches:
        by_key = {heading_key(name): name for name in names}
        close = get_close_matches(heading_key(wanted), by_key, 1, cutoff=0.65)
        guess = f" Did you mean {by_key[close[0]]!r}?" if close else ""
        raise DataError(f"there is no column {wanted!r}.{guess} The columns are: {listing(names)}")
    return matches[0]


def listing(names: Sequence[str]) -> str:
    """Names for a message."""
    shown = ", ".join(map(repr, names[:NAMES_LISTED]))
    return f"{shown}, ..." if len(names) > NAMES_LISTED else shown


def select_columns(wanted: Sequence[str | int], names: Sequence[str]) -> list[int]:
    """As `find_columns`, but also "first", "last", or an int that indexes as Python does.

    >>> from purerf.files.tables.names import select_columns
    >>> select_columns(["last", 0, "B"], ["a", "b"])
    [1, 0, 1]
    """
    keys = set(map(folded, names)) if wanted else set()
    ends: dict[str | int, int] = {end: at for end, at in ENDS.items() if end not in keys}
    chosen = [ends.get(one, one) for one in wanted]
    found = iter(find_columns([one for one in chosen if isinstance(one, str)], names))
    return [next(found) if isinstance(one, str) else _at(one, len(names)) for one in chosen]


def _at(index: int, count: int) -> int:
    if not -count <= index < count:
        raise DataError(f"there is no column at index {index}; there are {count} columns")
    return index % count
