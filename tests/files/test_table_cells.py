"""Cells that could be misread: thousands, codes, quantities, quotes and totals."""

import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.files.tables.cells import MISSING, number_in
from purerf.files.tables.columns import plain_numbers
from purerf.files.tables.records import records_in


def table(cells, delimiter=","):
    """A column x of these cells, and a target y."""
    rows = [f"{cell}{delimiter}{'ab'[index % 2]}\n" for index, cell in enumerate(cells)]
    return f"x{delimiter}y\n" + "".join(rows)


def values(data):
    return [row[0] for row in data.rows]


@pytest.mark.parametrize(
    "text",
    [
        table(["950", "2.500", "12.000"], "\t"),
        table(["12.000", "15.500"], ";"),
        table(["12.000", "15.500"], "|"),
        table(["12,000", "15,500"], ";"),
        table(["950", "2.500"]),
        table(["950", '"2,500"']),
        "x;version;y\n12.000;1.2;a\n15.500;old;b\n16.000;new;b\n",
    ],
)
def test_thousands_are_never_taken_for_fractions(read, text):
    with pytest.raises(rf.DataError, match=r"line \d, column 'x'.*--decimal"):
        read(text, "y")


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["950", "2.500", "1.234.567,5"], ",", [950, 2500, 1234567.5]),
        (["950", "2.500"], ".", [950, 2.5]),
        (["1,234.5", "12,34,567", "1'000"], ".", [1234.5, 1234567, 1000]),
        (["1\N{NO-BREAK SPACE}234,5", "-2 000"], ",", [1234.5, -2000]),
        (["2.500", "0.250"], None, [2.5, 0.25]),
        (["2,500", "0,250"], None, [2.5, 0.25]),
    ],
)
def test_a_known_decimal_mark_settles_thousands(read, saved, rows_for, cells, decimal, expected):
    text = table(cells, ";")
    assert values(read(text, "y", decimal=decimal)) == expected
    assert [x for (x,) in rows_for(saved(text, decimal=decimal), text)] == expected


@pytest.mark.parametrize("cell", ["1,5", "12,34", "1,2345", "1,234 567"])
def test_only_whole_groups_are_thousands(read, cell):
    with pytest.raises(rf.DataError, match="not a plain number"):
        read(table(["1", cell], ";"), "y", decimal=".")


def test_three_decimals_between_commas_are_fractions(read):
    assert values(read(table(["2.500", "12.000"]), "y")) == [2.5, 12]
    assert values(read(table(["3", "2.125"]), "y")) == [3, 2.125]


@pytest.mark.parametrize(
    ("word", "others"),
    [
        ("NA", ["ZA", "BW"]),
        ("na", ["eu", "as"]),
        ("Na", ["Cl", "Mg", "K"]),
        ("NAN", ["SYD", "LAX"]),
    ],
)
def test_a_word_for_missing_among_similar_codes_is_asked_about(read, word, others):
    text = table([word, "", *others])
    advice = f"line 2.*--missing {word} or --not-missing {word}"
    for options in {"target": "y"}, {"target": "x"}, {"target": "y", "categorical": ["x"]}:
        with pytest.raises(rf.DataError, match=advice):
            read(text, **options)
    assert values(read(text, "y", missing=[word])) == [None, None, *others]
    assert values(read(text, "y", not_missing=[word])) == [word, None, *others]


@pytest.mark.parametrize("others", [["Y", "N"], ["YES", "NO"], ["No", "Ok"], ["10", "20"]])
def test_na_among_other_values_is_missing(read, others):
    assert values(read(table(["NA", *others]), "y"))[0] is None


def test_a_leading_zero_makes_a_code(read):
    cells = ["02134", "2134", "00501", "90210"]
    data = read(table(cells), "y")
    assert (values(data), "--numeric 'x'" in data.notes[0]) == (cells, True)
    assert values(read(table(cells), "y", numeric=["x"])) == [2134, 2134, 501, 90210]
    assert read(table(cells), "x").schema.labels == tuple(sorted(cells))
    assert values(read(table(["0", "10"]), "y")) == [0, 10]
    assert values(read(table(["00", "10"]), "y", missing=["00"])) == [None, 10]
    assert values(read(table(["05", "01.5", "-03"]), "y")) == [5, 1.5, -3]


@pytest.mark.parametrize(
    "form",
    [
        *("${}", "₹{}.5", "₩{}", "{} ₽", "{}₺", "R$ {}", "Rs. {}", "USD {}", "{} EUR"),
        *("{}.5kg", "{}kg", "{}m", "{}°C", "{}℃", "{}°", "{}km/h", "{}.5x", "{}%", "{}GB"),
    ],
)
@pytest.mark.parametrize("target", ["x", "y"])
def test_quantities_are_not_categories(read, form, target):
    with pytest.raises(rf.DataError, match=r"line 2, column 'x': .* is not a plain number"):
        read(table(map(form.format, [12, 15, 130, 9])), target)


@pytest.mark.parametrize(
    "cells",
    [["1A", "2B", "3A"], ["4th", "5th", "6th"], ["Q1", "Q2", "Q3"], ["2WD", "4WD"], ["1-5", "6-9"]],
)
def test_codes_with_digits_are_categories(read, cells):
    assert values(read(table(cells), "y")) == cells


SHOPS = "shop,area,sales\nA,10,1.5\nA,20,2.5\nB,30,3.5\nB,40,4.5\n"


@pytest.mark.parametrize(
    "total", ["Total,100,12.0", "Grand total,,12", "TOTAL:,25,12.1", "Gesamt,100,12", ",100,12"]
)
def test_a_row_of_totals_is_left_out(read, total):
    header, _, body = SHOPS.partition("\n")
    for text, line in (SHOPS + total, 6), (f"{header}\n{total}\n{body}", 2):
        data = read(text, "sales")
        assert data == read(SHOPS, "sales")
        assert data.notes == (f"Left out line {line}, which holds the totals of the other rows.",)


@pytest.mark.parametrize(
    "text",
    [
        SHOPS + "B,100,12",
        SHOPS + "C,100,11",
        SHOPS + "Total,50,5.5",
        "x,sales\n1,0.5\n2,1.5\n3,2\n",
        "x,sales\n" + "1,1\n-1,-1\n" * 5 + "1,1\n1,1\n",
    ],
)
def test_other_last_rows_are_kept(read, text):
    assert len(read(text, "sales", task="regression").rows) == len(text.splitlines()) - 1


def test_a_total_gets_no_prediction(saved, rows_for):
    model = saved(SHOPS, "sales")
    assert rows_for(model, SHOPS + "Total,100,12") == rows_for(model, SHOPS)


def test_a_space_inside_quotes_is_kept(read):
    cells = ['"say ""hi"" , ok"', '"a"  ', '5" ']
    assert values(read(table(cells), "y")) == ['say "hi" , ok', "a", '5"']


@given(st.lists(st.lists(st.text('a ",\n;').map(str.strip), min_size=2, max_size=3), max_size=3))
def test_records_are_what_the_csv_module_wrote(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    assert [list(record.cells) for record in records_in(text.getvalue(), ",")] == rows


@given(st.lists(st.text("0129.,e-+_nai٣", max_size=4) | st.integers().map(str), max_size=3))
def test_the_shortcut_for_plain_numbers_changes_nothing(cells):
    mark = "," if "," in "".join(cells) else "."
    if (numbers := plain_numbers(cells, "".join(cells))) is not None:
        assert list(numbers) == [number_in(cell, mark) for cell in cells]
        assert [number is None for number in numbers] == [cell in MISSING for cell in cells]


def test_gzip(read, write):
    packed = gzip.compress(SHOPS.encode())
    assert rf.read_csv(write(packed, "t.csv.GZ"), "sales") == read(SHOPS, "sales")
    with pytest.raises(rf.DataError, match="damaged or is not gzip"):
        rf.read_csv(write(packed[:-9], "t.csv.gz"), "sales")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("t.xlsx", "save it as CSV"), ("t.parquet", "save it as CSV"), ("t.zip", "unpack it")],
)
def test_other_formats_are_named(write, name, advice):
    with pytest.raises(rf.DataError, match=advice):
        rf.read_csv(write(b"PK\x03\x04\x00\xff", name), "y")
