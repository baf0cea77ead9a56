"""A table as bytes, which Python can slice and count at the speed of C.

Each value falls in one of at most 255 quantile bins of its column, and each row becomes one
byte for each feature. These bins only ever rule thresholds out. The threshold that wins always
comes from the real values.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Sequence
from itertools import pairwise, repeat

from attrs import frozen

from purerf.spec.data import Number

MISSING = 255  # The bin of a missing value.
ROWS_IN_A_BIN = 4  # With fewer, more bins would cost more to find than they save.


@frozen
class ByteColumn:
    """One numeric column in bins."""

    of_row: bytes
    """The bin of each row."""
    lowest: list[Number]
    """The least value of each bin."""
    constant: tuple[bool, ...]
    """Whether each bin holds only one value, and so no threshold."""
    is_sparse: bool = False
    """Whether the lowest value has a bin of its own, and over a quarter of the rows."""


def byte_column(column: Sequence[Number], *, complete: bool) -> ByteColumn:
    """Cut a column at its quantiles. A value that fills a bin shares it with no larger one.

    >>> from purerf.fast.growing.byte_columns import byte_column
    >>> bins = byte_column([0, 0, 0, 0, 0, 5, 6, 7, float("nan")], complete=False)
    >>> list(bins.of_row), bins.constant
    ([0, 0, 0, 0, 0, 1, 1, 1, 255], (True, False))
    """
    ordered = sorted(column if complete else [value for value in column if value == value])
    if not ordered:
        return ByteColumn(bytes([MISSING]) * len(column), [], ())
    starts = _bin_starts(ordered)
    lowest = [ordered[start] for start in starts]
    bins = bytes(map(bisect_right, repeat(lowest[1:]), column))
    if not complete:
        bins = bytes([found if value == value else MISSING for found, value in zip(bins, column)])
    spans = pairwise([*starts, len(ordered)])
    constant = tuple([ordered[start] == ordered[stop - 1] for start, stop in spans])
    is_sparse = constant[0] and 4 * bins.count(0) > len(bins)
    return ByteColumn(bins, lowest, constant, is_sparse=is_sparse)


def _bin_starts(ordered: Sequence[Number]) -> list[int]:
    starts, count = [0], min(MISSING, len(ordered) // ROWS_IN_A_BIN)
    for quantile in range(1, count):
        value = ordered[quantile * len(ordered) // count]
        start = bisect_left(ordered, value)
        if start <= starts[-1]:
            start = bisect_right(ordered, value)
        if starts[-1] < start < len(ordered):
            starts.append(start)
    return starts


@frozen
class ByteTable:
    """The bins of each column, and each row's bins as a string of bytes."""

    columns: list[ByteColumn]
    rows: list[bytes]


def byte_table(
    columns: Sequence[Sequence[Number]], categorical: Container[int], incomplete: Container[int]
) -> ByteTable:
    """Bin every numeric column."""
    height = len(columns[0])
    coded = [
        ByteColumn(bytes(height), [], ())
        if index in categorical
        else byte_column(column, complete=index not in incomplete)
        for index, column in enumerate(columns)
    ]
    by_column = b"".join([column.of_row for column in coded])
    return ByteTable(coded, [by_column[row::height] for row in range(height)])


def marking(low: int, high: int) -> bytes:
    """A table for `bytes.translate` that turns the bins from `low` up to `high` into ones.

    >>> from purerf.fast.growing.byte_columns import marking
    >>> list(bytes([0, 1, 2, 3]).translate(marking(1, 3)))
    [0, 1, 1, 0]
    """
    return bytes(low) + b"\1" * (high - low) + bytes(256 - high)


# For each side that missing values may take and each bin, the `marking` of the bins up to it.
_UP_TO = {
    missing_left: [marking(0, end + 1)[:MISSING] + mark for end in range(MISSING)]
    for missing_left, mark in [(False, b"\0"), (True, b"\1")]
}


def left_of(
    threshold: Number,
    missing_left: bool,
    bins: ByteColumn,
    binned: bytes,
    rows: Sequence[int],
    column: Sequence[Number],
) -> bytes | bytearray:
    """A one for each of a node's rows that goes left. Only one bin's values need looking at."""
    divided = bisect_right(bins.lowest, threshold) - 1
    marks = binned.translate(_UP_TO[missing_left][divided])
    if bins.constant[divided]:
        return marks
    corrected, position = bytearray(marks), -1
    while (position := binned.find(divided, position + 1)) >= 0:
        corrected[position] = column[rows[position]] <= threshold
    return corrected
