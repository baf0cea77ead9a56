"""What one cell of a table means: a missing value, a number, or text."""

import re
from math import isinf
from unicodedata import normalize

from purerf.spec.data import Number

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?"})
TRUTHS = {"false": False, "true": True}

_INTEGER = re.compile(r"[+-]?[0-9]{1,308}")
_DECIMAL = re.compile(r"[+-]?(([0-9]+(\.[0-9]*)?|\.[0-9]+)(e[+-]?[0-9]+)?|inf|infinity)", re.I)

_CURRENCY = (
    r"([A-Z]{0,2}[$\u00a2-\u00a5\u058f\u09f3\u0e3f\u17db\u20a0-\u20cf\ufdfc]"
    r"|USD|EUR|GBP|INR|JPY|CNY|CHF|CAD|AUD|R[sp]\.?|kr\.?)"
)
_COMMON_UNITS = r"(?i:[km]g|[kcm]m|ml|lbs?|oz|ft|[kmgt]b|ms|min|hrs?|kwh|mph|km/h)"
_QUANTITY = re.compile(
    rf"[-+\u2212\u2013(<>\u2264\u2265~ ]*{_CURRENCY}?[-\s]*\d[\d,.'\u2019\s]*"
    rf"([%\u2030)]|{_CURRENCY}|{_COMMON_UNITS}|[\u00b0\u00ba][CF]?|(?<=\s)[^\s0-9\]]{{1,4}})?"
    r"|[-+]?\d+[.,]\d+[^\W\d]\S{0,5}"  # Any letters after a fraction are a unit.
)


def folded(text: str) -> str:
    """Text as a person would match it, whatever its letter case, spacing and final period.

    >>> from purerf.files.tables.cells import folded
    >>> folded("New  York.") == folded("new york")
    True
    """
    return " ".join(normalize("NFKC", text).casefold().split()).removesuffix(".") or text


def number_in(cell: str, decimal: str = ".") -> Number | None:
    """The number that a cell spells, if any. Integers stay exact.

    >>> from purerf.files.tables.cells import number_in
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


def any_number_in(cell: str) -> Number | None:
    """The number that a cell spells with either decimal mark, if any."""
    return number_in(cell.replace(",", "."))


def resembles_number(cell: str) -> bool:
    """Whether a person would take the cell for a quantity.

    >>> from purerf.files.tables.cells import resembles_number
    >>> [resembles_number(cell) for cell in ("1e3", "12kg", "$1,234.50", "45%", "2nd", "A1")]
    [True, True, True, True, False, False]
    """
    if any_number_in(cell) is not None:
        return True
    return len(cell) < 40 and bool(_QUANTITY.fullmatch(normalize("NFKC", cell)))
