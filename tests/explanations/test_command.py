"""`purerf explain`."""

import csv
from pathlib import Path

import pytest
from attrs import evolve

import purerf as rf
from purerf.cli.main import main
from purerf.spec.boosting.sums import Sum
from purerf.spec.support.source import Source
from purerf.spec.tree import Branch, fold

ROWS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture
def explain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("new.csv").write_text("b,=a\n1,1\n0,1\n")
    Path("typical.csv").write_text("=a,b\n0,0\n")

    def run(build, targets, *options, change=lambda tree: tree):
        rf.save(change(rf.fit_tree(build(ROWS, targets, names=["=a", "b"]))), "model.json")
        status = main(["explain", "model.json", "new.csv", *options])
        printed = capsys.readouterr()
        return status, list(csv.reader(printed.out.splitlines())), printed.err

    return run


def test_each_row_gets_a_line(explain):
    status, lines, messages = explain(rf.regression, [0, 0, 0, 8])
    assert (status, "2/2" in messages) == (0, True)
    assert lines == [
        ["row", "output", "base", "shap(=a)", "shap(b)", "prediction"],
        ["1", "target", "2.0", "3.0", "3.0", "8.0"],
        ["2", "target", "2.0", "1.0", "-3.0", "0.0"],
    ]


def test_a_background_workers_and_a_file(explain):
    options = "--background", "typical.csv", "--jobs", "2", "--quiet", "-o", "values.csv"
    assert explain(rf.regression, [0, 0, 0, 8], *options) == (0, [], "")
    assert Path("values.csv").read_text().splitlines()[1] == "1,target,0.0,4.0,4.0,8.0"


@pytest.mark.parametrize(
    ("labels", "options", "outputs"),
    [
        (["no", "no", "no", "=yes"], [], ["no", "no"]),
        (["no", "no", "no", "=yes"], ["--label", "=yes"], ["'=yes", "'=yes"]),
        ("abcc", [], list("abcabc")),
    ],
)
def test_which_classes_are_explained(explain, labels, options, outputs):
    _, lines, _ = explain(rf.classification, labels, *options)
    assert [line[1] for line in lines[1:]] == outputs


def test_offsets_have_a_column_and_count_in_the_sum(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("train.csv").write_text("x,start,y\n0,10,10\n1,20,28\n")
    Path("typical.csv").write_text("x\n0\n")
    data = rf.read_csv("train.csv", "y", "regression", offsets="start")
    rf.save(rf.fit_gradient_boosting(data, n_estimators=1, learning_rate=1), "model.json")
    assert main(["explain", "model.json", "train.csv", "--background", "typical.csv"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "row,output,base,offset,shap(x),prediction",
        "1,y,0.0,10.0,0.0,10.0",
        "2,y,0.0,20.0,8.0,28.0",
    ]


def without_cover(model):
    tree = fold(model.root, lambda leaf: evolve(leaf, count=0, cover=0.0), Branch)
    return evolve(model, trees=(tree,), combination=Sum((0.0,)), source=Source())


def test_mistakes(explain):
    for (status, _, message), cause in [
        (explain(rf.classification, "aabb", "--label", "c"), "'a' or 'b'"),
        (explain(rf.regression, range(4), "--label", "c"), "has none"),
        (explain(rf.regression, range(4), change=without_cover), "--background FILE"),
        (
            explain(rf.regression, range(4), "--background", "typical.csv", "-o", "typical.csv"),
            "input",
        ),
    ]:
        assert (status, cause in message) == (2, True), message
