"""Bins: a table of two classes as bytes, which Python can slice and count at the speed of C.

Each value falls in one of at most 127 quantile bins of its column. Each row becomes one byte
for each feature: twice its bin, plus its class. Bins only ever rule thresholds out. The
threshold that wins always comes from the real values.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise, repeat

from attrs import frozen

from purerf.spec.data import Number

BINS = 127
MISSING = 127  # The bin of a missing value.


@frozen
class Bins:
    """One numeric column in bins."""

    of_row: bytes
    """The bin of each row."""
    constant: tuple[bool, ...]
    """Whether each bin holds only one value, and so no threshold."""


def binned(column: Sequence[Number], complete: bool) -> Bins:
    """Cut a column at its quantiles. A value that fills a bin shares it with no larger one.

    >>> bins = binned([5.0, 0.0, float("nan"), 0.0], complete=False)
    >>> list(bins.of_row), bins.constant
    ([1, 0, 127, 0], (True, True))
    """
    ordered = sorted(column if complete else [value for value in column if value == value])
    if not ordered:
        return Bins(bytes([MISSING]) * len(column), ())
    starts = _bin_starts(ordered)
    edges = [ordered[start] for start in starts[1:]]
    bins = bytes(map(bisect_right, repeat(edges), column))
    if not complete:
        bins = bytes([found if value == value else MISSING for found, value in zip(bins, column)])
    spans = pairwise([*starts, len(ordered)])
    return Bins(bins, tuple([ordered[start] == ordered[stop - 1] for start, stop in spans]))


def _bin_starts(ordered: Sequence[Number]) -> list[int]:
    starts = [0]
    for quantile in range(1, BINS):
        value = ordered[quantile * len(ordered) // BINS]
        start = bisect_left(ordered, value)
        if start <= starts[-1]:
            start = bisect_right(ordered, value)
        if starts[-1] < start < len(ordered):
            starts.append(start)
    return starts


def coded_rows(columns: Sequence[Bins], classes: Sequence[int]) -> list[bytes]:
    """Each row's bytes.

    >>> columns = [Bins(bytes([0, 3]), ()), Bins(bytes([2, 1]), ())]
    >>> [list(row) for row in coded_rows(columns, classes=[0, 1])]
    [[0, 4], [7, 3]]
    """
    by_column, height = b"".join([column.of_row for column in columns]), len(classes)
    encodings = [bytes(range(label, 256, 2)) * 2 for label in (0, 1)]
    return [by_column[row::height].translate(encodings[label]) for row, label in enumerate(classes)]
