"""Turn the caller's rows into tuples of plain values: int, float, str, date or None.

Arrays and data frames are known by their methods, so no library of theirs is imported.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import date
from decimal import Decimal
from math import inf
from numbers import Real
from reprlib import repr as brief
from typing import Any, TypeAlias

from purerf.spec.data import Dataset, Number, Row, Value
from purerf.spec.support.errors import DataError

# A cell's value before a date is turned into a Unix time.
PlainValue: TypeAlias = Value | date


def frame_names(rows: object) -> list[str] | None:
    """The column names of a pandas or Polars data frame."""
    columns = getattr(rows, "columns", None)
    return None if columns is None else [str(name) for name in columns]


def column_names(rows: object, listed: Sequence[object]) -> list[str] | None:
    """The names of a data frame's columns, or of the values in a list of its rows."""
    return frame_names(rows) or (_series_names(listed[0]) if listed else None)


def _series_names(row: Any) -> list[str] | None:
    """A row of a pandas frame is a series, whose index holds the columns' names."""
    names = list(row.index) if hasattr(row, "iloc") else []
    return None if names == list(range(len(names))) else list(map(str, names))


def as_list(items: Any, what: str) -> list[Any]:
    """The items of an iterable, an array, a series or a data frame."""
    if type(items) is list:
        return items
    if hasattr(items, "itertuples"):
        return list(items.itertuples(index=False, name=None))
    if hasattr(items, "iter_rows"):
        return list(items.iter_rows())
    if hasattr(items, "tocsr"):
        raise DataError(f"{what} cannot be a sparse matrix; pass its .toarray() instead")
    if hasattr(items, "tolist"):
        items = _without_nanoseconds(items).tolist()
    if isinstance(items, Dataset) and what == "rows":
        raise DataError("rows must be a sequence of rows, not a Dataset; pass its .rows")
    if not isinstance(items, Iterable) or isinstance(items, Mapping | Set):
        raise DataError(f"{what} must be a sequence, not {type(items).__name__}")
    return list(items)


def _without_nanoseconds(array: Any) -> Any:
    """NumPy turns a date into a bare integer if it is finer than Python's `datetime`."""
    is_date = str(getattr(array, "dtype", "")) == "datetime64[ns]"
    return array.astype("datetime64[us]") if is_date else array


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
    names = _series_names(listed[0])
    return [_row(row, index, names) for index, row in enumerate(listed)]


def _row(row: Any, index: int, names: list[str] | None) -> Row:
    """Rows that name their values are put in the order of the first row."""
    own_names = _series_names(row)
    if own_names != names:
        if not names or not own_names or Counter(own_names) != Counter(set(names)):
            raise DataError(f"row {index} does not have the same column names as row 0")
        row = row.iloc[list(map(own_names.index, names))]
    return tuple(as_list(row, f"row {index}"))


def check_width(rows: list[Row], column_count: int) -> None:
    """Every row has one value for each column."""
    for index, row in enumerate(rows):
        if len(row) != column_count:
            raise DataError(
                f"row {index} must have one value for each column: {column_count}, not {len(row)}"
            )


def plain(value: object, row: int, column: str) -> PlainValue:
    """A bool, an int, a float, a str or a date. None, NaN and pandas' NA all become None.

    >>> from decimal import Decimal
    >>> from purerf.api.cells import plain
    >>> [plain(value, 0, "x") for value in (True, Decimal("0.5"), float("nan"), "a")]
    [True, 0.5, None, 'a']
    """
    if type(value) is float:
        return value if value == value else None
    if value is None or type(value) is str or type(value) is bool:
        return value
    if type(value) is int and abs(value) < 2**64:
        return value
    if type(value).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, date):
        return value
    if hasattr(value, "closed") and hasattr(value, "mid"):  # An interval, as `pandas.cut` makes.
        return str(value)
    if getattr(value, "shape", None) == ():  # One of NumPy's scalars.
        item = _without_nanoseconds(value).item()
        if type(item) is not type(value):
            return plain(item, row, column)
    if isinstance(value, int | Real | Decimal):
        return _number(value, row, column)
    raise DataError(f"row {row}, {column}: {brief(value)} is neither a number, a date nor text")


def _number(value: Any, row: int, column: str) -> Number | None:
    if value != value:
        return None
    if sys.float_info.max < abs(value) < inf:
        raise DataError(f"row {row}, {column}: the number is beyond the largest float")
    whole = not isinstance(value, float) and abs(value) < inf and value == int(value)
    return int(value) if whole else float(value)
