"""Rows of totals are never learned from by accident, and real rows are never lost."""

from random import Random

import pytest

import purerf as rf

HEADER = "shop,area,sales\n"
FIRST, SECOND = "A,10,1.5\nA,20,2.5\n", "B,30,3.5\nB,45,4.5\n"
SHOPS = HEADER + FIRST + SECOND


@pytest.mark.parametrize(
    "total",
    ["Total,105,12.0", "Grand total,,12", "TOTAL:,26.25,12.1", "Gesamt,105,12", "Summe,105,12"],
)
@pytest.mark.parametrize(
    ("layout", "line"),
    [("{0}{1}{2}", 6), ("{2}{0}{1}", 2), ("{0}{2}{1}", 4), ("{0}{1}{2}By us,,", 6)],
)
def test_a_certain_total_is_left_out(read, total, layout, line):
    data = read(HEADER + layout.format(FIRST, SECOND, total + "\n"), "sales")
    assert data == read(SHOPS, "sales")
    assert data.notes[0] == f"Left out line {line}, which holds the totals of the other rows."


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (SHOPS + ",105,12", "line 6 "),
        (HEADER + FIRST + "All,105,12\n" + SECOND, "line 4 "),
        (SHOPS + "Total,50,5.5", "line 6 "),
        (SHOPS + "Total for 2024,105,12", "line 6 "),
        (SHOPS + "Mean,26.3,3", "line 6 "),
        (SHOPS + "Average,,3.00", "line 6 "),
        (SHOPS + "Total,105,12\nMean,26.25,3\nMedian,25,3", "lines 6, 7, 8 "),
        (
            f"{HEADER}{FIRST}A Total,30,4\n{SECOND}B Total,75,8\nGrand Total,105,12",
            "lines 4, 7, 8 ",
        ),
        (f"{HEADER}{FIRST}Subtotal,30,4\n{SECOND}Subtotal,75,8", "lines 4, 7 "),
        (f"{HEADER}Total A,30,4\n{FIRST}Total B,75,8\n{SECOND}", "lines 2, 5 "),
    ],
)
def test_what_looks_like_a_total_is_an_error_that_the_option_settles(
    read, saved, write, text, lines
):
    with pytest.raises(rf.DataError, match=f"{lines}.* --totals drop.* --totals keep"):
        read(text, "sales")
    assert read(text, "sales", totals="drop") == read(SHOPS, "sales")
    assert len(read(text, "sales", totals="keep").rows) == len(text.splitlines()) - 1
    model = saved(text, "sales", totals="drop")
    assert len(rf.read_csv(write(text), "sales", like=model.schema).rows) == 4


@pytest.mark.parametrize(
    "text",
    [
        SHOPS + "C,105,11",
        SHOPS + "Total loss,50,5.5",
        SHOPS + "Average,50,5.5",
        "x,sales\n1,0.5\n2,1.5\n3,2\n",
        "x,sales\n" + "1,1\n-1,-1\n" * 5 + "1,1\n1,1\n",
        "film,won,year,sales\nUp,1,2009,7.5\nJaws,0,1975,4.5\nTotal Recall,1,1990,2.5\n",
    ],
)
def test_other_rows_are_kept(read, text):
    assert len(read(text, "sales", task="regression").rows) == len(text.splitlines()) - 1


def test_a_small_coincidence_is_never_left_out(read):
    with pytest.raises(rf.DataError, match="line 4 looks like a total"):
        read("eclipse,minutes\nPartial,1\nAnnular,2\nTotal,3\n", "eclipse")


@pytest.mark.parametrize("size", [30, 300, 20_000])
def test_categories_that_are_called_total_or_average_are_data(read, size):
    random, kinds = Random(size), ["Total", "Partial", "Total loss", "Average"]
    rows = [
        f"{random.choice(kinds)},{random.randint(0, 1)},{random.randint(2019, 2021)},{row % 7}.5"
        for row in range(size)
    ]
    assert len(read("\n".join(["kind,flag,year,sales", *rows]), "sales").rows) == size


@pytest.mark.parametrize("last", ["Total,105,12", "Total loss,105,12", ",105,12"])
def test_every_row_gets_a_prediction(saved, rows_for, last):
    assert len(rows_for(saved(SHOPS, "sales"), SHOPS + last)) == 5


def test_a_first_row_that_is_nearly_empty_is_never_taken_for_a_title(saved, rows_for):
    model = saved("A,1,2,x\nB,2,3,y\nA,3,1,y\n", "last", header=False)
    rows = "\nA,1,2\nB,2,2\n"
    with pytest.raises(rf.DataError, match="line 1 could be a title or a row"):
        rows_for(model, "New,," + rows)
    assert [len(rows_for(model, top + rows)) for top in ("New,NA,NA", "B,,", "Title")] == [3, 3, 2]
