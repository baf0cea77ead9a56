"""Cells that could be misread: thousands, codes, quantities and quotes."""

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
    text = "shop,sales\nA,1.5\nB,2.5\n"
    packed = gzip.compress(text.encode())
    assert rf.read_csv(write(packed, "t.csv.GZ"), "sales") == read(text, "sales")
    with pytest.raises(rf.DataError, match="damaged or is not gzip"):
        rf.read_csv(write(packed[:-9], "t.csv.gz"), "sales")


@pytest.mark.parametrize(
    ("name", "advice"),
    [("t.xlsx", "save it as CSV"), ("t.parquet", "save it as CSV"), ("t.zip", "unpack it")],
)
def test_other_formats_are_named(write, name, advice):
    with pytest.raises(rf.DataError, match=advice):
        rf.read_csv(write(b"PK\x03\x04\x00\xff", name), "y")


def test_codes_with_fractions_and_a_leading_zero(read):
    cells = ["001.0", "038.9", "250.00", "250.0"]
    assert values(read(table(cells), "y")) == cells
    assert values(read(table(cells), "y", numeric=["x"])) == [1, 38.9, 250, 250]
    with pytest.raises(rf.DataError, match="could be a code or a quantity"):
        read(table(cells), "x")
    assert read(table(cells), "x", task="classification").targets == tuple(cells)
    assert read(table(cells), "x", task="regression").targets == (1, 38.9, 250, 250)


@pytest.mark.parametrize("target", ["x", "y"])
@pytest.mark.parametrize(
    "others", [["EMEA", "APAC", "LATAM"], ["EU", "APJ", "ANZ"], ["K", "CA", "MG"]]
)
def test_na_among_abbreviations_is_ambiguous(read, others, target):
    text = table(["NA", *others])
    with pytest.raises(rf.DataError, match="--missing NA or --not-missing NA"):
        read(text, target)
    assert values(read(text, "y", not_missing=["NA"]))[0] == "NA"


@pytest.mark.parametrize(
    "others", [["TRUE", "FALSE"], ["MALE", "FEMALE"], ["YES", "NO"], ["M", "F"]]
)
def test_na_among_words_is_missing(read, others):
    assert values(read(table(["NA", *others]), "y")) == [None, *others]


def test_seasons_are_dates_with_a_note_or_an_error_with_a_remedy(read):
    seasons = ["2008-09", "2009-10", "2010-11"]
    (note,) = read(table(seasons), "y").notes
    assert "as dates" in note
    assert not read(table(["2008-09", "2008-10"]), "y").notes
    with pytest.raises(rf.DataError, match="--categorical 'x'"):
        read(table([*seasons, "2012-13"]), "y")
    assert values(read(table(seasons), "y", categorical=["x"])) == seasons


@pytest.mark.parametrize(
    ("old", "options", "new"),
    [
        ("x;z;y\n1,5;0;a\n2,25;1;b\n", {}, 'x,z\n"1,200",3\n950,4\n'),
        ("x;z;y\n1,5;0;a\n2,25;1;b\n", {"decimal": ","}, 'x,z\n"1,200",3\n950,4\n'),
        ("x,z,y\n1.5,0,a\n2.25,1,b\n", {}, "x;z\n1.200;3\n950;4\n"),
    ],
)
def test_a_recorded_mark_does_not_settle_a_file_of_another_kind(saved, rows_for, old, options, new):
    model = saved(old, **options)
    with pytest.raises(rf.DataError, match=r"line 2.* --decimal"):
        rows_for(model, new)
    other_mark = "." if "1,200" in new else ","
    assert rows_for(model, new, decimal=other_mark) == ((1200, 3), (950, 4))
    assert rows_for(model, old.replace("5", "200", 1))[0][0] == 1.2


def test_a_header_of_years(read):
    text = "country,2019,2020\nA,1.5,2.5\nB,1.5,2.5\nA,2.5,3.5\n"
    with pytest.raises(rf.DataError, match="line 1 could be a header or data; use --header"):
        read(text, "2020")
    assert read(text, "2020", header=True).targets == (2.5, 2.5, 3.5)


@pytest.mark.parametrize("target", ["y", "last"])
def test_a_header_that_has_no_cell_for_the_names_of_rows(read, target):
    text = '"x"\t"z"\t"y"\n"1"\t1\t5\t"a"\n"2"\t2\t5\t"b"\n"3"\t3\t4\t"a"\n'
    with pytest.raises(rf.DataError, match="as R writes it, put one more delimiter at the start"):
        read(text, target)
    assert read("\t" + text, target).rows == ((1, 5), (2, 5), (3, 4))


@pytest.mark.parametrize("load", [rf.load, rf.backends.load, lambda path: rf.read_csv(path, "y")])
def test_a_packed_file_of_another_name(write, load):
    with pytest.raises(rf.InputError, match="packed with gzip; unpack it"):
        load(write(gzip.compress(b"x,y\n1,2\n")))
