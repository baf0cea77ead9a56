"""Read a file's columns as numbers or as text, with errors that give the line and the cure."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from reprlib import repr as brief

from attrs import frozen

from purerf.api.parameters import one_of
from purerf.files.atomic import FilePath
from purerf.files.tables.cells import (
    MISSING,
    decimal_mark,
    folded,
    missing_cells,
    number_in,
    plain_numbers,
    resembles_number,
)
from purerf.files.tables.layout import Sheet, sheet_of
from purerf.files.tables.records import read_records
from purerf.spec.data import Number
from purerf.spec.errors import DataError


@frozen
class Dialect:
    """How a file is written. What is None is worked out from the file."""

    encoding: str = "utf-8"
    delimiter: str | None = None
    decimal: str | None = None
    header: bool | None = None
    missing: Collection[str] = ()
    """More words for a missing value."""


@frozen
class Column:
    """The cells of one column, and how to read them."""

    name: str
    cells: Sequence[str]
    lines: Sequence[int]
    missing: frozenset[str]
    decimal: str

    @cached_property
    def _plain(self) -> list[Number] | None:
        return plain_numbers(self.cells)

    def fault(self, cell: str, problem: str) -> DataError:
        """An error about the first cell that is spelled this way."""
        line = self.lines[self.cells.index(cell)]
        return DataError(f"line {line}, column {self.name!r}: {brief(cell)} {problem}")

    def texts(self, kept: Collection[str] = ()) -> list[str | None]:
        """The cells, with None for the missing ones. A word in `kept` is never missing."""
        absent = missing_cells(self.cells, self.missing) - set(kept)
        return [None if cell in absent else cell for cell in self.cells]

    def is_numeric(self) -> bool:
        """Whether at least half of what is there looks like numbers. Then it all has to be."""
        if self._plain:
            return True
        present = [text for text in self.texts() if text is not None]
        numerals = set(filter(resembles_number, set(present)))
        by_cell = 2 * sum(map(numerals.__contains__, present)) >= len(present)
        return by_cell or 2 * len(numerals) > len(set(present))

    def numbers(self, advice: str = "") -> Sequence[Number | None]:
        """The cells as numbers, with None for the missing ones."""
        numbers = (self.decimal == "." and self._plain) or self._read_one_by_one(advice)
        codes = {number_in(word, self.decimal) for word in self.missing} - {None}  # Such as -999.
        return [None if number in codes else number for number in numbers] if codes else numbers

    def _read_one_by_one(self, advice: str) -> Sequence[Number | None]:
        numbers = {cell: number_in(cell, self.decimal) for cell in dict.fromkeys(self.cells)}
        for cell, number in numbers.items():
            if cell.lower() in self.missing:
                numbers[cell] = None
            elif number is None:
                other = "," if self.decimal == "." else "."
                if number_in(cell, other) is not None:
                    advice = f" If {other!r} is the decimal mark, use --decimal '{other}'.{advice}"
                elif not resembles_number(cell):
                    advice = f" If it means a missing value, use --missing.{advice}"
                raise self.fault(cell, f"is not a plain number.{advice}")
        return list(map(numbers.__getitem__, self.cells))

    def check_spellings(self, texts: Sequence[str | None]) -> None:
        """Categories that differ only in letter case or spacing are most likely one."""
        first: dict[str, str] = {}
        for text in dict.fromkeys(texts):
            if text is not None and (other := first.setdefault(folded(text), text)) != text:
                raise self.fault(
                    text,
                    f"differs from {brief(other)} on line {self.lines[self.cells.index(other)]}"
                    " only in letter case or spacing. Spell them alike, or keep them apart"
                    f" with --categorical {self.name!r}.",
                )


def read_columns(
    path: FilePath, dialect: Dialect, wanted: Collection[str]
) -> tuple[Sheet, list[Column]]:
    """A file's table, and its columns."""
    one_of("decimal", dialect.decimal, (".", ",", None))
    records, blanks, delimiter = read_records(path, dialect.encoding, dialect.delimiter)
    sheet = sheet_of(records, blanks, dialect.header, wanted)
    decimal = dialect.decimal or decimal_mark(sheet.columns, delimiter)
    missing = MISSING | {str(word).strip().lower() for word in listed(dialect.missing)}
    return sheet, [
        Column(name, cells, sheet.lines, missing, decimal)
        for name, cells in zip(sheet.names, sheet.columns)
    ]


def listed(words: Collection[str]) -> list[str]:
    """One word given alone is not a list of its letters."""
    return [words] if isinstance(words, str | int) else list(words)


@contextmanager
def naming(path: FilePath) -> Iterator[None]:
    """Put the file's name on any error about its content."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{path}: {error}") from None
