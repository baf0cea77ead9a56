"""Dates are ordered values, in files and in rows."""

from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.api.dates import date_text, seconds_of

DAYS = [date(2024, 1, 3), date(2024, 1, 15), date(2024, 2, 4), date(2024, 2, 20)]
SECONDS = [datetime(d.year, d.month, d.day, tzinfo=UTC).timestamp() for d in DAYS]


def table(cells):
    return "day;y\n" + "".join(f"{cell};{label}\n" for cell, label in zip(cells, "aabb"))


def spelled(date_format):
    return [day.strftime(date_format) for day in DAYS]


@pytest.mark.parametrize(
    "date_format",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m-%d-%Y"),
        *("%d %b %Y", "%d-%b-%Y", "%d%b%Y", "%B %d, %Y", "%a, %d %b %Y 00:00:00 GMT"),
        *("%Y-%m-%dT00:00:00Z", "%Y-%m-%d 02:00:00.000+02:00", "%m/%d/%Y 12:00 AM"),
    ],
)
def test_every_unambiguous_spelling_gives_the_same_data(read, date_format):
    data = read(table(spelled(date_format)), "y")
    assert [row[0] for row in data.rows] == SECONDS
    for cells in DAYS, spelled(date_format):
        assert rf.classification([[cell] for cell in cells], "aabb", ["day"], target="y") == data


def test_new_dates_fall_before_or_after_and_print_as_dates(saved, rows_for):
    model = saved(table(DAYS))
    assert rf.predict(model, rows_for(model, "day\n2023-12-31\n1 Mar 2024\nNA\n"))[:2] == ["a", "b"]
    rows = [[date(2023, 12, 31)], ["2024-03-01"], [datetime(2024, 1, 25, 0, 1)], [None]]
    assert rf.predict(model, rows)[:3] == ["a", "b", "b"]
    assert rf.to_text(model).startswith("day <= 2024-01-25 ")
    assert "day <= 2024-01-25" in rf.to_dot(model)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["03/04/2024", "04/04/2024"], "line 2.*day or the month first.*--date-format"),
        (["13/01/2024", "01/13/2024"], "line 3.*column's format.*--date-format"),
        (["13/01/24", "14/01/24"], "line 2.*two digits.*--date-format"),
        (["13-Jan-24", "14-Jan-24"], "line 2.*two digits.*--date-format"),
        (["2024-01-01", "2024-01-02", "2024-02-30"], "line 4.*is not a date"),
        (["2024-01-01", "2024-01-02", "soon"], "line 4.*is not a date"),
    ],
)
def test_what_could_be_two_dates_or_none_is_refused(read, cells, cause):
    with pytest.raises(rf.DataError, match=cause):
        read(table(cells), "y")
    with pytest.raises(rf.DataError, match=r"row \d, column 'x0'"):
        rf.classification([[cell] for cell in cells], "aab"[: len(cells)])
    assert read(table(cells), "y", categorical=["day"]).rows[0] == (cells[0],)


@pytest.mark.parametrize("date_format", ["%d/%m/%y", "%Y%m%d", "%d-%b-%y", "day %j of %Y"])
def test_a_given_format_is_recorded(saved, rows_for, date_format):
    text = table(spelled(date_format))
    model = saved(text, date_format=date_format)
    assert [row[0] for row in rows_for(model, text)] == SECONDS
    assert rf.predict(model, [[cell] for cell in spelled(date_format)]) == list("aabb")


def test_the_order_of_day_and_month_is_recorded(saved, rows_for):
    new = "day\n04/02/2024\n"
    assert rows_for(saved(table(spelled("%d.%m.%Y"))), new) == ((SECONDS[2],),)
    assert rows_for(saved(table(spelled("%m/%d/%Y"))), new) == ((seconds_of(date(2024, 4, 2)),),)
    with pytest.raises(rf.DataError, match="--date-format"):
        rows_for(saved(table(DAYS)), new)
    with pytest.raises(rf.DataError, match="--date-format"):
        rows_for(saved(table(spelled("%m/%d/%Y"))), "day\n13/02/2024\n")
    assert rows_for(saved(table(DAYS)), new, date_format="%d/%m/%Y") == ((SECONDS[2],),)


@pytest.mark.parametrize(
    "cells", [["1.2.10", "1.3.11"], ["May", "June"], ["1234-56-78", "4321-99-10"]]
)
def test_other_text_stays_categorical(cells):
    assert rf.classification([[cell] for cell in cells], "ab").schema.features[0].categories


def test_numbers_stay_numbers_beside_a_format_of_digits(read):
    data = read("day,n,y\n20240103,250011,a\n20240115,199912,b\n", "y", date_format="%Y%m%d")
    assert data.rows[0] == (SECONDS[0], 250011)


def test_a_zone_shifts_a_time():
    east = datetime(2024, 1, 3, 2, tzinfo=timezone(timedelta(hours=2)))
    assert seconds_of(east) == SECONDS[0]


@given(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)))
def test_a_printed_time_reads_back(moment):
    text = date_text(seconds_of(moment))
    assert datetime.fromisoformat(text) == moment
    assert rf.regression([[text]], [0]) == rf.regression([[moment]], [0])
