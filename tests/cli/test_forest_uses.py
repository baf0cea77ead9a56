"""`predict --quantiles`, a repeated `--target`, and `purerf outliers`."""

import csv
import json
from pathlib import Path

import pytest

import purerf as rf


@pytest.fixture(autouse=True)
def houses(run):
    lines = [
        f"{size},{'ab'[size % 2]},{size * 10 + size % 3}.25,{size % 5}.5" for size in range(30)
    ]
    Path("houses.csv").write_text("\n".join(["size,area,price,=rent", *lines, "900,a,7,0.5\n"]))
    Path("new.csv").write_text("area,size\na,4\nb,21\n")


def table(output):
    header, *lines = csv.reader(output.out.splitlines())
    return header, [tuple(map(float, line)) for line in lines]


def test_quantiles_are_the_librarys(run):
    run("fit houses.csv --target price --drop =rent --trees 5 -o m.json")
    model, rows = rf.load("m.json"), [[4, "a"], [21, "b"]]
    data = rf.read_csv("houses.csv", "price", drop=["=rent"])
    for leaf_rows in "bag", "all":
        line = "predict m.json new.csv --quantiles 0.1,0.9 --training houses.csv"
        line += f" --leaf-rows {leaf_rows}"
        expected = rf.predict_quantiles(model, data, rows, [0.1, 0.9], leaf_rows=leaf_rows)
        header, lines = table(run(line))
        assert header == ["prediction", "quantile(0.1)", "quantile(0.9)"]
        assert [one[1:] for one in lines] == expected
        assert json.loads(run(f"{line} --json").out)["quantiles"] == list(map(list, expected))


def test_several_targets_in_every_command(run):
    both = "houses.csv --target price --target =rent"
    run(f"fit {both} --trees 3 -o m.json")
    header, lines = table(run("predict m.json houses.csv"))
    assert header == ["prediction of price", "prediction of =rent"]
    assert lines == rf.predict(
        rf.load("m.json"), rf.read_csv("houses.csv", ["price", "=rent"]).rows
    )
    header, _ = table(run("predict m.json new.csv --quantiles 0.5 --training houses.csv"))
    assert header[2:] == ["quantile(0.5) of price", "quantile(0.5) of =rent"]
    assert run("audit m.json houses.csv").out.startswith("OK")
    assert run("compare m.json m.json").out.startswith("OK")
    assert "size" in run("explain m.json new.csv --label price").out
    assert "size" in run(f"importance {both} --trees 3").out
    assert "forest" in run(f"evaluate {both} --trees 3 --repeats 1").out
    assert "EXACT" in run("bounds m.json --label price").out


def test_outliers_are_scored_and_the_saved_forest_scores_other_rows(run):
    header, lines = table(run("outliers houses.csv --drop price --save m.json"))
    assert header == ["row", "anomaly score"]
    assert max(lines, key=lambda line: line[1])[0] == len(lines) == 31
    assert "isolation forest has none" in run("audit m.json houses.csv", status=2).err
    assert "path length" in run("explain m.json houses.csv").out
    assert table(run("outliers houses.csv --trees 3 --max-samples 0.5"))[0] == header
    assert table(run("predict m.json houses.csv"))[1] == [line[1:] for line in lines]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict m.json new.csv --quantiles 0.5", "--training"),
        ("predict m.json new.csv --quantiles 5,95 --training houses.csv", "each level"),
        ("predict m.json new.csv --quantiles 0.1 0.9 --training houses.csv", "between commas"),
        ("predict m.json new.csv --quantiles half --training houses.csv", "invalid levels"),
        ("predict m.json new.csv --quantiles 0.5 --training fewer.csv", "not grown on this data"),
        ("fit houses.csv --target price --target price", "price"),
        ("fit houses.csv --target price --target area", "must all be numbers"),
        ("fit houses.csv --target price --target size --model boosting", "one number"),
        ("outliers houses.csv --save houses.csv", "also an input"),
        ("outliers houses.csv --save a -o a", "a file of its own"),
    ],
)
def test_bad_input(run, line, message):
    Path("fewer.csv").write_text(Path("houses.csv").read_text().removesuffix("900,a,7,0.5\n"))
    run("fit houses.csv --target price --drop =rent --trees 3 -o m.json")
    assert message in run(line, status=2).err
