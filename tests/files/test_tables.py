"""Tables as people save them."""

from functools import partial

import pytest

import purerf as rf

CLEAN = """\
length,island,mass,species
39.1,Dream,3750,Adelie
39.5,Biscoe,3800,Adelie
,Dream,3250,Adelie
46.1,Biscoe,4500,Gentoo
50.0,,5700,Gentoo
48.7,Biscoe,4450,Gentoo
46.5,Dream,3500,Chinstrap
"""
BODY = CLEAN.partition("\n")[2]
SEMICOLONS = CLEAN.replace(",", ";")


def with_column(name, cells, text=CLEAN):
    return "".join(f"{cell},{line}\n" for cell, line in zip([name, *cells], text.splitlines()))


def test_the_clean_file(read):
    data = read(CLEAN)
    assert data.schema.names == ("length", "island", "mass")
    assert data.rows[2:5] == ((None, "Dream", 3250), (46.1, "Biscoe", 4500), (50.0, None, 5700))
    assert (data.schema.labels, data.notes) == (("Adelie", "Chinstrap", "Gentoo"), ())


SAME = {
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "blank rows": "\n" + CLEAN.replace("Gentoo\n", "Gentoo\n\n,,,\n  \n"),
    "trailing empty columns": CLEAN.replace("\n", ",,\n"),
    "trailing delimiter on rows only": CLEAN.replace(BODY, BODY.replace("\n", ",\n")),
    "spaces around cells": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace("Dream", ' "Dream" '),
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "title": "Penguins of 2007\n\n" + CLEAN,
    "title with a comma": "Penguins, by island\n" + CLEAN,
    "padded titles": "Penguins,,,\nExported,2007-11-11,,\n" + CLEAN,
    "title that is the target's name": "Species\n" + CLEAN,
    "title over semicolons": "Penguins, 2007\n" + SEMICOLONS,
    "row numbers": with_column("", range(7)),
    **{
        f"missing as {word}": CLEAN.replace("\n,", f"\n{word},").replace(",,", f",{word},")
        for word in ["NA", "na", "N/A", "NaN", "nan", "NULL", "null", "?"]
    },
}


@pytest.mark.parametrize("form", SAME)
@pytest.mark.parametrize("target", ["species", "Species", "last", -1])
def test_the_same_model_as_the_clean_file(read, form, target):
    assert rf.fit_tree(read(SAME[form], target)) == rf.fit_tree(read(CLEAN))
    assert read(SAME[form], target) == read(CLEAN)


REFUSED = {
    "line 3, column 'mass': '12 kg' is not a plain number": CLEAN.replace("3800", "12 kg"),
    "line 3, column 'mass': '1,234'": CLEAN.replace("3800", '"1,234"'),
    "line 3, column 'mass': '1,234'.*--decimal": SEMICOLONS.replace("3800", "1,234"),
    "line 3, column 'mass': '3.800'.*--decimal": "species;mass\na;950\nb;3.800\n",
    "line 2, column 'price': '\\$1'": with_column("price", ["$1", "$2"] * 4),
    "line 3, column 'mass': 'unknown'.*--missing": CLEAN.replace("3800", "unknown"),
    "line 3, column 'mass': '1e999'": CLEAN.replace("3800", "1e999"),
    "line 4, column 'island': 'Dream' differs from 'dream'": CLEAN.replace("Dream", "dream", 1),
    "line 3, column 'species': 'Adelie' differs": CLEAN.replace("Adelie", "ADELIE", 1),
    "not UTF-8.*--encoding": CLEAN.replace("Dream", "Rêve").encode("cp1252"),
    "zero bytes.*--encoding": CLEAN.encode("utf-16-le"),
    "line 3 has 5 cells": CLEAN.replace("3800", "3,800"),
    "line 8 has 3 cells": CLEAN[:-12],
    "line 4: .* quote": CLEAN.replace("3250,", '3250,"'),
    "line 9 repeats the header": CLEAN + CLEAN,
    "no column 'species'.*'length', 'island', 'mass', 'kind'": CLEAN.replace("species", "kind"),
    "could mean columns 2 .* and 4": CLEAN.replace("species", "Species").replace(
        "island", "SPECIES"
    ),
    "two columns are named 'mass'": CLEAN.replace("length", "mass"),
    "is empty": "\n\n",
    "no rows": CLEAN.removesuffix(BODY),
    "no column is left": "species\nAdelie\nGentoo\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_ambiguous_or_broken_is_refused_with_its_cause(read, cause):
    with pytest.raises(rf.DataError, match=f"table.csv: .*{cause}"):
        read(REFUSED[cause])


def test_options_settle_what_was_refused(read):
    assert read(CLEAN.encode("utf-16"), encoding="utf-16") == read(CLEAN)
    assert read(CLEAN.replace("\n,", "\n-,"), missing=["-"]) == read(CLEAN)
    assert read(CLEAN.replace(",", ":"), delimiter=":") == read(CLEAN)
    apart = read(CLEAN.replace("Dream", "dream", 1), categorical=["island"], drop=["mass"])
    assert [f.categories for f in apart.schema.features] == [(), ("Biscoe", "Dream", "dream")]


@pytest.mark.parametrize(("word", "options"), [("None", {}), ("NA", {"not_missing": ["NA"]})])
def test_a_real_category_can_be_kept(read, write, word, options):
    text = CLEAN.replace("Dream", word).replace("\n,", "\nNA,")
    data = read(text, **options)
    assert data.rows[2] == (None, word, 3250)
    assert rf.read_rows(write(text), data.schema).rows == data.rows


def test_a_file_without_a_header_keeps_its_first_row(read, write):
    data = read(BODY, "last")
    assert (data.rows, data.targets) == (read(CLEAN).rows, read(CLEAN).targets)
    assert "Line 1 was read as data" in data.notes[0]
    unlabelled = "\n".join(line.rpartition(",")[0] for line in BODY.splitlines())
    for text in BODY, unlabelled:
        assert rf.read_rows(write(text), data.schema).rows == data.rows
    with pytest.raises(rf.DataError, match="no column 'Adelie'"):
        read(BODY, "Adelie")


@pytest.mark.parametrize("text", ["a,x\nb,y\nc,z\n", "0,1,2\n5,7,1\n6,8,0\n"])
def test_a_first_row_that_could_be_either_is_asked_about(read, text):
    with pytest.raises(rf.DataError, match="--header or --no-header"):
        read(text, "last")
    rows = [len(read(text, "last", task="classification", header=h).rows) for h in (True, False)]
    assert rows == [2, 3]


def test_years_can_be_headings(read):
    assert read("2019,2020,trend\n1,2,up\n2,1,down\n", "trend").schema.names == ("2019", "2020")


def test_names_are_left_out_with_a_note(read):
    text = "day,x,y\n" + "".join(f"day-{day},{day % 3},{day % 2}\n" for day in range(1, 25))
    data = read(text, "y")
    assert data.schema.names == ("x",)
    assert "--categorical 'day'" in data.notes[0]
    assert read(text, "y", categorical=["day"]).schema.names == ("day", "x")


def test_the_task_follows_from_the_target(read):
    of = lambda cells, **options: read(with_column("y", cells * 7), "y", **options)  # noqa: E731
    assert of(["0", "1.0"]).schema.labels == (0, 1)
    assert of(["1", "2.5"]).task == "regression"
    with pytest.raises(rf.DataError, match="--task"):
        of(["1", "2", "3"])
    assert of(["1", "2", "3"], task="regression").targets[:3] == (1, 2, 3)
    assert of(["01", "02", "10"], task="classification").schema.labels == ("01", "02", "10")
    with pytest.raises(rf.DataError, match="line 4, column 'y': 'tall'"):
        of(["1.5", "2.5", "tall"])


def test_rows_without_a_target_are_counted(read):
    data = read(CLEAN.replace("Adelie", "NA", 2))
    assert len(data.rows) == 5
    assert data.notes == ("Left out 2 rows without a target, the first on line 2.",)


def test_weights(read):
    assert read(CLEAN, weights="mass").weights[:2] == (3750, 3800)
    with pytest.raises(rf.DataError, match="line 4, column 'length': '' is not a weight"):
        read(CLEAN, weights="length")


def test_large_integers_stay_exact(read):
    data = read(f"x,y\n{2**53},a\n{2**53 + 1},b\n0.5,a\n", "y")
    assert data.rows == ((2**53,), (2**53 + 1,), (0.5,))


def test_rows_to_predict_are_read_as_the_model_reads_them(read, write):
    schema = read("code,size,kind,y\n01,1,Big,a\n1,2,Small,b\n", "y", categorical=["code"]).schema
    new = partial(rf.read_rows, schema=schema)
    table = new(write("Kind,extra,size,code\nbig,z,,01\nHuge,z,2.5,1\n"))
    assert table.rows == (("01", None, "Big"), ("1", 2.5, "Huge"))
    assert "'Huge'" in table.notes[0]
    assert new(write("code,size,kind\n01,1,Big\n")).rows == (("01", 1, "Big"),)
    with pytest.raises(rf.DataError, match="no column 'size'"):
        new(write("code,kind\n01,Big\n"))
    with pytest.raises(rf.DataError, match="line 2, column 'size': 'tall'"):
        new(write("code,size,kind\n01,tall,Big\n"))


def test_one_column_to_predict_on(read, write):
    schema = read("x,y\n1,a\n2,b\n", "y").schema
    assert rf.read_rows(write('x\n1.5\n""\nNA\n2\n'), schema).rows == (
        (1.5,),
        (None,),
        (None,),
        (2,),
    )


def test_a_number_can_stand_for_a_missing_value(read, write):
    text = "x,y\n1,a\n-999,b\n-999.0,b\n"
    data = read(text, "y", missing=["-999"])
    assert data.rows == rf.read_rows(write(text), data.schema, missing=["-999"]).rows
    assert data.rows == ((1,), (None,), (None,))


def test_labels_that_look_like_decimals_keep_their_spelling(read):
    assert read("x,y\n1,3.9\n2,3.10\n", "y", task="classification").targets == ("3.9", "3.10")
    with pytest.raises(rf.DataError, match=r"'3\.10' is the same number as '3\.1'"):
        read("x,y\n1,3.1\n2,3.10\n", "y", task="classification")
