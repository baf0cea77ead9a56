"""Read dates that are written as text. A spelling that could mean two dates is an error."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import TypeAlias, cast

from attrs import frozen

from purerf.api.cells import PlainValue
from purerf.api.dates import seconds_of
from purerf.spec.data import Number, Value
from purerf.spec.support.errors import DataError

# Given a text and what is wrong with it, an error that also says where that text is.
Fault: TypeAlias = Callable[[str, str], DataError]

DAY_FIRST, MONTH_FIRST = "%d/%m/%Y", "%m/%d/%Y"
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)

_WEEKDAY = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_YEAR, _MONTH, _DAY = r"(?P<year>\d{4})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(st|nd|rd|th)?"
_NAME = r"(?P<month>[a-z]{3,9})\.?"
_TIME = (
    r"((t|,? )(?P<hour>\d\d?)(?P<minutes>:\d\d(:\d\d([.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?((z|utc|gmt)?(?P<zone>[+-]\d\d(:?\d\d)?)?))?"
)


def _spelling(pattern: str) -> re.Pattern[str]:
    return re.compile(_WEEKDAY + pattern + _TIME, re.IGNORECASE | re.ASCII)


_UNAMBIGUOUS = (
    _spelling(rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}"),
    _spelling(rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}"),
    _spelling(rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}"),
    _spelling(r"(?P<year>(19|20)\d\d)-(?P<month>\d\d)"),
    _spelling(rf"{_NAME}[- ]{_YEAR}"),
)
_BY_ORDER = {
    DAY_FIRST: _spelling(rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}"),
    MONTH_FIRST: _spelling(rf"{_MONTH}[-/.]{_DAY}[-/.]{_YEAR}"),
}
# With a year of two digits, neither the order of the parts nor the century is known.
_SHORT_YEAR = _spelling(r"(\d\d?/\d\d?/|[0-3]\d[-.][0-3]\d[-.]|\d\d?[- ][a-z]{3}[- ])\d\d")


@frozen
class Dates:
    """A column of dates."""

    seconds: dict[str, Number]
    """The Unix time of each text."""
    date_format: str | None
    """The format that was given, or the order of day and month that the column showed."""


def holds_dates(texts: Collection[str], date_format: str | None = None) -> bool:
    """Whether more than half of these distinct texts are dates. Then all of them have to be.

    >>> from purerf.api.date_spellings import holds_dates
    >>> holds_dates({"2024-01-31", "3 Feb 2024", "soon"}), holds_dates({"1.2.10", "May"})
    (True, False)
    """
    others = 0
    for text in texts:
        if not (
            _in_format(text, date_format)
            or _unambiguous(text)
            or _by_order(text)
            or _SHORT_YEAR.fullmatch(text)
        ):
            others += 1
        if 2 * others >= len(texts):
            return False
    return bool(texts)


def read_dates(texts: Collection[str], date_format: str | None, fault: Fault, remedy: str) -> Dates:
    """Read a column's distinct texts. `remedy` ends the error about an ambiguous one."""
    moments = {text: _in_format(text, date_format) or _unambiguous(text) for text in texts}
    unsettled = {text: _by_order(text) for text, moment in moments.items() if moment is None}
    for text, readings in unsettled.items():
        if not readings:
            short = _SHORT_YEAR.fullmatch(text)
            raise fault(text, f"has a year of two digits. {remedy}" if short else "is not a date.")
    stated = {"%d": DAY_FIRST, "%m": MONTH_FIRST}.get((date_format or "")[:2])
    shown = (next(iter(readings)) for readings in unsettled.values() if len(readings) == 1)
    order = stated or next(shown, None)
    for text, readings in unsettled.items():
        if order is None and len(set(readings.values())) > 1:
            raise fault(text, f"could have the day or the month first. {remedy}")
        if order is not None and order not in readings:
            raise fault(text, f"is not a date in the column's format, {order}. {remedy}")
        moments[text] = readings[order or DAY_FIRST]
    seconds = {text: seconds_of(moment) for text, moment in moments.items() if moment is not None}
    return Dates(seconds, date_format if stated else order or date_format)


def is_date_column(values: Sequence[PlainValue]) -> bool:
    """Whether a column that is all of one type holds dates, as objects or as text."""
    first = next((value for value in values if value is not None), None)
    if isinstance(first, str):
        return holds_dates(cast("set[str]", set(values) - {None}))
    return isinstance(first, date)


def in_seconds(
    values: Sequence[PlainValue], name: str, date_format: str | None = None
) -> list[Value]:
    """A column of the caller's rows, with each date, as an object or as text, as its Unix time."""

    def fault(text: str, problem: str) -> DataError:
        return DataError(f"row {values.index(text)}, column {name!r}: {text!r} {problem}")

    remedy = "Convert the column to dates first, or name it in categorical=."
    texts = dict.fromkeys(value for value in values if isinstance(value, str))
    seconds = dict[Value, Value](read_dates(texts, date_format, fault, remedy).seconds.items())
    return [
        seconds_of(value) if isinstance(value, date) else seconds.get(value, value)
        for value in values
    ]


def _in_format(text: str, date_format: str | None) -> datetime | None:
    if date_format is not None:
        with suppress(ValueError, re.error):
            moment = datetime.strptime(text, date_format)
            # `strptime` allows short fields, so it would take the number 250011 for "%Y%m%d".
            if not text.isdecimal() or moment.strftime(date_format) == text:
                return moment
    return None


def _unambiguous(text: str) -> datetime | None:
    return next(filter(None, (_moment(spelling, text) for spelling in _UNAMBIGUOUS)), None)


def _by_order(text: str) -> dict[str, datetime]:
    """What a date that ends in its year means with the day first, and with the month first."""
    readings = {order: _moment(spelling, text) for order, spelling in _BY_ORDER.items()}
    return {order: moment for order, moment in readings.items() if moment is not None}


def _moment(spelling: re.Pattern[str], text: str) -> datetime | None:
    if (match := spelling.fullmatch(text)) is None:
        return None
    parts = match.groupdict("")
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    day = f"{parts['year']}-{_month_number(parts['month']):02}-{parts.get('day', '1'):0>2}"
    try:
        return datetime.fromisoformat(f"{day}T{hour:02}{parts['minutes']}{parts['zone']}")
    except ValueError:
        return None


def _month_number(month: str) -> int:
    """A month's number, or 0 for a word that does not begin any month's name."""
    if month.isdecimal():
        return int(month)
    return next((n for n, name in enumerate(MONTHS, 1) if name.startswith(month.lower())), 0)
