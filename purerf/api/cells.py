"""Turn the caller's rows into tuples of plain values: int, float, str or None.

Arrays and data frames are known by their methods, so no library of theirs is imported.
"""

import sys
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from math import inf
from numbers import Real
from reprlib import repr as brief
from typing import Any

from purerf.spec.data import Number, Row, Value
from purerf.spec.errors import DataError


def frame_names(rows: object) -> list[str] | None:
    """The column names of a pandas or Polars data frame."""
    columns = getattr(rows, "columns", None)
    return None if columns is None else [str(name) for name in columns]


def as_list(items: Any, what: str) -> list[Any]:
    """The items of an iterable, an array, a series or a data frame."""
    if type(items) is list:
        return items
    if hasattr(items, "itertuples"):
        return list(items.itertuples(index=False, name=None))
    if hasattr(items, "iter_rows"):
        return list(items.iter_rows())
    if hasattr(items, "tolist"):
        items = items.tolist()
    if not isinstance(items, Iterable) or isinstance(items, Mapping | Set):
        raise DataError(f"{what} must be a sequence, not {type(items).__name__}")
    return list(items)


def as_rows(rows: object) -> list[Row]:
    """The rows as tuples, with their values as yet unchecked."""
    listed = as_list(rows, "rows")
    if {tuple, list}.issuperset(map(type, listed)):
        return list(map(tuple, listed))
    for index, row in enumerate(listed):
        if isinstance(row, str | bytes | Mapping | Set) or not isinstance(row, Iterable):
            raise DataError(
                f"row {index} is {brief(row)}, not a sequence of values;"
                " rows look like [[1.5, 'a'], [2.0, 'b']], even with one row or one column"
            )
    return list(map(tuple, listed))


def check_width(rows: list[Row], width: int) -> None:
    """Every row has one value for each column."""
    for index, row in enumerate(rows):
        if len(row) != width:
            raise DataError(f"row {index} has {len(row)} values, but there are {width} columns")


def plain(value: Any, row: int, column: str) -> Value:
    """A bool, an int, a float or a str. None, NaN and pandas' NA all become None.

    >>> [plain(value, 0, "x") for value in (True, Decimal("0.5"), float("nan"), "a")]
    [True, 0.5, None, 'a']
    """
    if type(value) is float:
        return value if value == value else None
    if value is None or type(value) in (bool, str) or (type(value) is int and abs(value) < 2**64):
        return value
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, str):
        return str.__str__(value)
    if getattr(value, "shape", None) == () and type(item := value.item()) is not type(value):
        return plain(item, row, column)
    if isinstance(value, int | Real | Decimal):
        return _number(value, row, column)
    raise DataError(f"row {row}, {column}: {brief(value)} is neither a number nor text")


def _number(value: Any, row: int, column: str) -> Number | None:
    if value != value:
        return None
    if sys.float_info.max < abs(value) < inf:
        raise DataError(f"row {row}, {column}: the number is beyond the largest float")
    whole = not isinstance(value, float) and abs(value) < inf and value == int(value)
    return int(value) if whole else float(value)
