"""A column of a file: which cells are missing, and whether the rest are numbers, dates or text."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from math import hypot
from reprlib import repr as brief

from attrs import frozen

from purerf.api.date_spellings import Dates, holds_dates, read_dates
from purerf.files.tables.cells import MISSING, any_number_in, folded, resembles_number
from purerf.spec.data import Number
from purerf.spec.support.errors import DataError

# Cells such as 12m, 15m and 20m are numbers with a unit, if at least this many differ.
VALUES_OF_A_UNIT = 3

_USUAL_GAPS = MISSING | {"NA", "N/A", "#N/A", "NaN", "NULL"}
_LEADING_ZERO = re.compile(r"\n0[0-9]")
_CODE = re.compile(r"[0-9]+(\.[0-9]+)?")
_ANSWERS = {"YES", "NO", "TRUE", "FALSE"}
# A whole number and a unit. Ranks such as 4th and 5th are categories, so "th" is no unit.
_WITH_UNIT = re.compile(r"[-+]?\d+ ?(?!th$)([^\W\d]\S*)")


@frozen
class MissingWords:
    """The caller's changes to the usual words for a missing value."""

    missing: tuple[str, ...] = ()
    not_missing: tuple[str, ...] = ()

    @property
    def numbers(self) -> set[Number]:
        """The words that are numbers. If -999 means a missing value, then so does -999.0."""
        return {number for number in map(any_number_in, self.missing) if number is not None}


@frozen
class TextColumn:
    """The cells of one column. Its errors give the line, and the option that would help."""

    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    words: MissingWords

    def fault(self, cell: str, problem: str) -> DataError:
        """An error about the first cell that is spelled this way."""
        line = self.lines[self.cells.index(cell)]
        return DataError(f"line {line}, column {self.name!r}: {brief(cell)} {problem}")

    @cached_property
    def joined(self) -> str:
        """The cells, one on a line, so that one search covers them all."""
        return "\n".join(self.cells)

    @cached_property
    def present_counts(self) -> dict[str, int]:
        """How often each cell occurs, leaving out every word that can mean a missing value."""
        words = MISSING | {word.lower() for word in self.words.missing}
        return {cell: n for cell, n in Counter(self.cells).items() if cell.lower() not in words}

    @cached_property
    def plain_numbers(self) -> Sequence[Number | None] | None:
        """The numbers, if all are ordinary and any mark in them is a decimal mark."""
        return plain_numbers(self.cells, self.joined)

    @cached_property
    def is_numeric(self) -> bool:
        """Whether at least half of the cells look like numbers. If so, any other is an error."""
        if self.plain_numbers:
            return True
        kept = set(self.words.not_missing).intersection(self.cells)
        if not self.present_counts:
            return not kept
        numerals = set(filter(resembles_number, self.present_counts)) | _with_one_unit(
            self.present_counts
        )
        by_cell = 2 * sum(map(self.present_counts.__getitem__, numerals)) >= sum(
            self.present_counts.values()
        )
        return by_cell or 2 * len(numerals) > len(self.present_counts)

    def leading_zero_cell(self) -> str | None:
        """A cell such as 02134 or 038.9, if it shows that the column's numbers are codes."""
        if not _LEADING_ZERO.search(f"\n{self.joined}"):
            return None
        numerals = [cell for cell in self.present_counts if any_number_in(cell) is not None]
        codes = (cell for cell in numerals if _LEADING_ZERO.match(f"\n{cell}"))
        return next(codes, None) if all(map(_CODE.fullmatch, numerals)) else None

    def holds_dates(self, date_format: str | None) -> bool:
        """Whether most of the cells are dates. Only a format can make dates of plain numbers."""
        if date_format is None and self.plain_numbers:
            return False
        return holds_dates(self.present_counts, date_format)

    def dates(self, date_format: str | None, advice: str = "") -> Dates:
        """The date that each present cell spells. `advice` ends any error."""
        remedy = "Give the format with --date-format, such as '%d/%m/%Y' or '%m/%d/%y'."

        def fault(cell: str, problem: str) -> DataError:
            return self.fault(cell, problem + advice)

        return read_dates(self.present_counts, date_format, fault, remedy)

    def as_categories(self, known: Collection[str] = ()) -> list[str | None]:
        """The cells, with None for the missing ones. A `known` category is never missing."""
        absent = set(self.cells).difference(self.present_counts, known, self.words.not_missing)
        stated = {word.lower() for word in self.words.missing}
        for cell in sorted(absent):
            if cell.lower() in {"na", "nan"} - stated and _is_like(
                cell, {*self.present_counts, *known}
            ):
                raise self.fault(
                    cell,
                    "could mean a missing value, or be a code like the others."
                    f" Use --missing {cell} or --not-missing {cell}.",
                )
        return [None if cell in absent else cell for cell in self.cells]

    def check_spellings(self) -> None:
        """Categories that differ only in letter case, spacing or a period are most likely one."""
        first: dict[str, str] = {}
        for text in self.present_counts:
            if (other := first.setdefault(folded(text), text)) != text:
                raise self.fault(
                    text,
                    f"differs from {brief(other)} on line {self.lines[self.cells.index(other)]}"
                    " only in letter case, spacing or a final period. Spell them alike, or keep"
                    f" them apart with --categorical {self.name!r}.",
                )


def plain_numbers(cells: Sequence[str], joined: str) -> Sequence[Number | None] | None:
    """A shortcut to `number_in` for a column of ordinary numbers and gaps, as most columns are.

    Python's own parsing also takes other scripts' digits, underscores and NaN, and a float would
    round a long integer. Columns with any of those are left to `number_in`.
    """
    if not joined.isascii() or "_" in joined or ("," in joined and "." in joined):
        return None
    if "," in joined:
        cells = [cell.replace(",", ".") for cell in cells]
    parse = float if "." in joined or "," in joined else int
    # `hypot` is at least the largest magnitude, and is not below 2**53 if any number is NaN or
    # infinite. So one quick call shows that all are finite and that no integer was rounded.
    with suppress(ValueError, OverflowError):
        if hypot(*(numbers := tuple(map(parse, cells)))) < 2**53:
            return numbers
    with suppress(ValueError, OverflowError):
        with_gaps = [None if cell in _USUAL_GAPS else parse(cell) for cell in cells]
        # The size is zero for a column of nothing but gaps, which is not known to be numeric.
        if 0 < hypot(*filter(None, with_gaps)) < 2**53:
            return with_gaps
    return None


def _with_one_unit(cells: Collection[str]) -> set[str]:
    """The cells, if they are all like 12m, 15m and 20m. Codes such as 1A and 2B are not."""
    units = set()
    for cell in cells:
        if (match := _WITH_UNIT.fullmatch(cell)) is None:
            return set()
        units.add(match[1])
    return set(cells) if len(units) == 1 and len(cells) >= VALUES_OF_A_UNIT else set()


def _is_like(word: str, others: Collection[str]) -> bool:
    """Whether most of the others are abbreviations, or have the word's length and letter case.

    Among the regions EU, EMEA and LATAM, the word NA may well mean North America.
    """

    def is_alike(other: str) -> bool:
        if word.isupper():
            return other.isupper() and 2 <= len(other) <= 5 and other not in _ANSWERS
        return list(map(str.isupper, other)) == list(map(str.isupper, word))

    return 2 * sum(other.isalpha() and is_alike(other) for other in others) > len(others)
