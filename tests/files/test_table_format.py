"""A saved model reads new files as its training file was read."""

import json

import pytest
from attrs import evolve

import purerf as rf

PRICES = "price;n;y\n900;1;low\n950;1;low\n12000;1;high\n15500;1;high\n"
HEADLESS = "a,1,50,7\na,2,60,8\nb,10,55,9\nb,11,65,3\n"


def test_the_decimal_mark(saved, rows_for):
    new = "price;n\n12.000;1\n"
    with pytest.raises(rf.DataError, match=r"line 2, column 'price': '12.000'.*--decimal"):
        rows_for(saved(PRICES), new)
    assert rows_for(saved(PRICES), new, decimal=",") == ((12000, 1),)
    assert rows_for(saved(PRICES, decimal=","), new) == ((12000, 1),)
    assert rows_for(saved(PRICES.replace("950", "9.5")), new) == ((12, 1),)
    commas = saved(PRICES.replace("950", "9,5"))
    assert rows_for(commas, "price;n\n1,250;1\n") == ((1.25, 1),)
    assert rows_for(commas, "price,n\n1.25,1\n") == ((1.25, 1),)
    with pytest.raises(rf.DataError, match="--decimal"):
        rows_for(commas, new)


def test_one_column_of_decimal_commas(saved, rows_for):
    assert rows_for(saved("x;y\n1,5;a\n2,5;b\n"), "x\n1,5\n2,5\n") == ((1.5,), (2.5,))
    assert rows_for(saved("1,5;a\n2,5;b\n", "last"), "1,5\n2,5\n") == ((1.5,), (2.5,))


def test_words_for_missing(saved, rows_for):
    text = "temp,zone,y\n-999,NA,hot\n-999.0,-,hot\n1,EU,cold\n2,EU,cold\n30,AS,hot\n"
    model = saved(text, missing=["-999", "-"], not_missing=["NA"])
    assert rows_for(model, text)[:2] == ((None, "NA"), (None, None))
    assert rf.predict(model, rows_for(model, text)) == ["hot", "hot", "cold", "cold", "hot"]
    assert rows_for(model, text, not_missing=["-"])[1] == (None, "-")


def test_a_new_na_among_the_models_codes_is_asked_about(saved, rows_for):
    with pytest.raises(rf.DataError, match="--not-missing NA"):
        rows_for(saved("zone,y\nEU,a\nAS,b\n"), "zone\nNA\n")


def test_a_target_that_is_a_number_for_missing(read):
    assert read("x,y\n1,1.5\n2,-999.0\n3,2.5\n", "y", missing=["-999"]).targets == (1.5, 2.5)


@pytest.mark.parametrize("new", [HEADLESS, "1,50,7\n2,60,8\n10,55,9\n11,65,3\n", None])
@pytest.mark.parametrize("recorded", [True, False])
def test_columns_without_a_header_do_not_slide(saved, rows_for, new, recorded):
    model = saved(HEADLESS, "first", drop=["last"])
    expected = ((1, 50), (2, 60), (10, 55), (11, 65))
    new = new or "".join(f"{a},{b}\n" for a, b in expected)
    if not recorded:  # As for a model that an earlier release saved.
        model = evolve(model, schema=evolve(model.schema, table=None))
    if recorded or new.count(",") == 4:
        assert rows_for(model, new) == expected
    else:
        with pytest.raises(rf.DataError, match="matched by position"):
            rows_for(model, new.replace("a,", "").replace("b,", ""))


def test_a_title_above_rows_without_a_header_gets_no_prediction(saved, rows_for):
    titled = "Survey,,,\n,,,\n" + HEADLESS
    model = saved(titled, "first")
    with pytest.raises(rf.DataError, match="line 1 could be a title or a row"):
        rows_for(model, titled)
    assert rows_for(model, "Survey\n\n" + HEADLESS) == rows_for(model, HEADLESS)
    assert rows_for(model, "a,,,\n" + HEADLESS)[0] == (None, None, None)
    assert rows_for(model, "1,,\n2,3,4\n2,3,4\n")[0] == (1, None, None)


def test_an_empty_last_column_does_not_make_columns_slide(saved, rows_for):
    model = saved(HEADLESS.replace("a", "0").replace("b", "1"), "first")
    assert rows_for(model, "1,2,\n") == ((1, 2, None),)
    with pytest.raises(rf.DataError, match="last column is empty"):
        rows_for(model, "1,2,3,\n")
    with pytest.raises(rf.DataError, match="must have 3 or 4 of them, and it has 2"):
        rows_for(model, "1,2\n")


def test_the_header_is_not_guessed_again(saved, rows_for):
    words = saved("u,v,w,a\nx,y,z,b\n", "last", header=False)
    assert rows_for(words, "u,,\nx,y,z\nx,y,z\n")[0] == ("u", None, None)
    years = saved("2019,2020,y\n1,2,a\n2,1,b\n")
    assert rows_for(years, "2020,2019\n5,6\n") == ((6, 5),)
    with pytest.raises(rf.DataError, match="no header was found"):
        rows_for(years, "5,6\n7,8\n")
    assert rows_for(years, "5,6\n", header=False) == ((5, 6),)


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("empty", [",", " , ", '"",""'])
def test_a_row_of_missing_values_gets_a_prediction(saved, write, place, empty):
    lines, expected = ["1,1", "2,2"], [(1, 1), (2, 2)]
    lines.insert(place, empty)
    expected.insert(place, (None, None))
    path = write("Title\n,\na,b\n" + "\n\n".join(lines) + "\n\n", "new.csv")
    table = rf.read_rows(path, saved("a,b,y\n1,1,p\n2,2,q\n").schema)
    assert list(table.rows) == expected
    assert f"from line {4 + 2 * place}" in table.notes[1]


def test_an_empty_line_in_one_column_is_a_missing_value(saved, rows_for):
    assert rows_for(saved("x,y\n1,a\n2,b\n"), "x\n1\n\n2\n\n") == ((1,), (None,), (2,))


@pytest.mark.parametrize("true, false", [("True", "False"), ("TRUE", "FALSE"), ("true", "false")])  # noqa: PT006
def test_true_and_false_pass_between_files_and_rows(saved, rows_for, true, false):
    text = f"x,y\n{true},a\n{false},b\n"
    assert rf.predict(saved(text), [[True], [False]]) == ["a", "b"]
    from_rows = rf.fit_tree(rf.classification([[True], [False]], "ab", ["x"]))
    assert rf.predict(from_rows, rows_for(from_rows, text)) == ["a", "b"]


def test_a_labelled_file_is_read_like_the_models_own(read):
    text = "code;x;day;y\n01;-999;13/01/2024;01\n1;1.000;02/01/2024;1\n"
    schema = read(text, "y", missing=["-999"], decimal=",").schema
    data = read(
        text.replace("01;-", "1;-").replace("13/", "03/").replace(";01\n", ";1\n"), "y", like=schema
    )
    assert data.rows == (("1", None, 1704240000), ("1", 1000, 1704153600))
    assert data.targets == ("1", "1")


def test_offsets_are_not_features(read):
    data = read("x,start,y\n1,0.5,1.5\n2,-1,2.5\n", "y", offsets="start")
    assert (data.schema.names, data.offsets) == (("x",), ((0.5,), (-1.0,)))
    with pytest.raises(rf.DataError, match="line 3, column 'start': '' is not a finite number"):
        read("x,start,y\n1,0.5,1.5\n2,,2.5\n", "y", offsets="start")


def test_the_record_is_saved_whole(read):
    text = "w;o;day;x;y\n1;0;13/01/2024;1,5;a\n2;0;14/01/2024;-;b\n"
    data = read(text, "y", weights="w", offsets="o", missing="-", not_missing="NA", decimal=",")
    schema = rf.loads(rf.dumps(rf.fit_gradient_boosting(data, n_estimators=1))).schema
    assert (schema, schema.table) == (data.schema, data.schema.table)


@pytest.mark.parametrize(
    "damage",
    [
        {"columns": "x"},
        {"header": 1},
        {"missing": [1]},
        {"decimal": ";"},
        {"date_formats": {"x": 1}},
        {"extra": 0},
    ],
)
def test_a_damaged_record_is_refused(saved, damage):
    document = json.loads(rf.dumps(saved(PRICES)))
    document["table"] |= damage
    with pytest.raises(rf.ModelFileError, match=r"table|date format"):
        rf.loads(json.dumps(document))
