"""What a cell of a table means: a missing value, a number, or text."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from math import isinf
from unicodedata import normalize

from purerf.spec.data import Number

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?"})

_INTEGER = re.compile(r"[+-]?[0-9]{1,308}")
_DECIMAL = re.compile(r"[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)", re.I)
_PLAIN_DIGITS = re.compile(r"[-+.0-9eE]*")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_DRESSED = re.compile(r"[-+−(<>~ ]*[$€£¥]?[- ]*[0-9][0-9,.'’\s]*([%$€£¥)]|(?<=\s)[^\s0-9]{1,4})?")  # noqa: RUF001


def folded(text: str) -> str:
    """Text as a person would match it: whatever its letter case and spacing.

    >>> folded("New  York") == folded("new york")
    True
    """
    return " ".join(normalize("NFKC", text).casefold().split())


def missing_cells(cells: Iterable[str], words: Collection[str]) -> set[str]:
    """The spellings among these cells that are one of the words, in any letter case."""
    return {cell for cell in set(cells) if cell.lower() in words}


def number_in(cell: str, decimal: str = ".") -> Number | None:
    """The number that a cell spells, if any. Integers stay exact.

    >>> [number_in(cell) for cell in ("9007199254740993", "1e-3", "1_000", "12 kg", "1e999")]
    [9007199254740993, 0.001, None, None, None]
    """
    if decimal != ".":
        cell = cell.replace(".", "?").replace(decimal, ".")
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if _INTEGER.fullmatch(cell):
        return int(cell)
    if _DECIMAL.fullmatch(cell) and (not isinf(float(cell)) or "inf" in cell.lower()):
        return float(cell)
    return None


def plain_numbers(cells: Sequence[str]) -> list[Number] | None:
    """A shortcut to `number_in` for a column of short, ordinary numbers, which most are."""
    joined = "".join(cells)
    if _PLAIN_DIGITS.fullmatch(joined):
        with suppress(ValueError):
            numbers = list(map(float if "." in joined else int, cells))
            if min(numbers, default=0) > -(2**53) and max(numbers, default=0) < 2**53:
                return numbers
    return None


def resembles_number(cell: str) -> bool:
    """Whether a person would take the cell for a quantity.

    >>> [resembles_number(cell) for cell in ("1e3", "12 kg", "$1,234.50", "45%", "2nd", "A1")]
    [True, True, True, True, False, False]
    """
    if number_in(cell) is not None or number_in(cell, ",") is not None:
        return True
    return len(cell) < 40 and bool(_DRESSED.fullmatch(cell))


def decimal_mark(columns: Sequence[Sequence[str]], delimiter: str) -> str:
    """The mark that the file shows. If its 1,234 or 1.234 could be either, the one that fails it.

    >>> decimal_mark([["1,5", "2"]], ";"), decimal_mark([["1,234", "987"]], ";")
    (',', '.')
    """
    if delimiter == "," or (delimiter != ";" and not any("," in "".join(one) for one in columns)):
        return "."
    marked = {
        mark: [[cell for cell in column if _has_mark(cell, mark)] for column in columns]
        for mark in ".,"
    }
    mark = max(marked, key=lambda mark: sum(map(len, marked[mark])))
    for column, cells in zip(columns, marked[mark]):
        if not all(map(_GROUPED.fullmatch, cells)):
            return mark
        if delimiter == ";" and cells and not any(map(_INTEGER.fullmatch, column)):
            return mark
    return "," if mark == "." and delimiter == ";" and any(marked[mark]) else "."


def _has_mark(cell: str, mark: str) -> bool:
    return mark in cell and number_in(cell, mark) is not None
