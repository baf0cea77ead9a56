"""Dates as ordered values. A tree sees a date as its Unix time: seconds since 1970 began in UTC."""

from datetime import UTC, date, datetime, time, timedelta

from purerf.spec.data import Number

EPOCH = datetime(1970, 1, 1)
SECOND = timedelta(seconds=1)


def seconds_of(moment: date) -> Number:
    """A date stands for its midnight, and a time without a zone is taken as UTC.

    >>> from datetime import date
    >>> from purerf.api.dates import seconds_of
    >>> seconds_of(date(1970, 1, 2))
    86400
    """
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    elapsed = moment - (EPOCH if moment.utcoffset() is None else EPOCH.replace(tzinfo=UTC))
    return elapsed / SECOND if elapsed % SECOND else elapsed // SECOND


def date_text(seconds: Number) -> str:
    """A Unix time in ISO 8601, without the time of day if that is midnight.

    >>> from purerf.api.dates import date_text
    >>> date_text(86400), date_text(43200.0)
    ('1970-01-02', '1970-01-01 12:00:00')
    """
    try:
        return str(EPOCH + seconds * SECOND).removesuffix(" 00:00:00")
    except OverflowError:  # It is outside the years 1 to 9999.
        return repr(seconds)
