"""How a training file was read. No algorithm uses this: it lets new files be read the same way."""

from typing import Literal, TypeAlias

from attrs import frozen

Totals: TypeAlias = Literal["drop", "keep"]


@frozen
class TableFormat:
    """What `purerf.read_csv` was told about a file, or found in it."""

    columns: tuple[str, ...]
    """All of the file's columns in order, including the target and those that were left out."""
    header: bool = True
    missing: tuple[str, ...] = ()
    """Words that mean a missing value, besides the usual ones."""
    not_missing: tuple[str, ...] = ()
    """Usual words for a missing value that are categories or labels here."""
    decimal: str | None = None
    """The decimal mark, or None if the file had no fractions to show it."""
    thousands: bool = False
    """Whether numbers may have their thousands separated, as in 1,234.5."""
    date_formats: tuple[tuple[str, str], ...] = ()
    """The name and the `strptime` format of each column of dates that needs one."""
    weights: str | None = None
    """The column of row weights."""
    offsets: tuple[str, ...] = ()
    """The columns of offsets."""
    delimiter: str | None = None
    """What was between the cells, or None if that was not recorded."""
    totals: Totals | None = None
    """What the user said to do with rows that look like totals."""
