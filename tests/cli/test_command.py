"""The command, as a user runs it."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

import purerf as rf
from purerf.cli.evaluate import USUAL
from purerf.cli.inputs import InputPath
from purerf.cli.main import COMMANDS, parser
from purerf.cli.parameters import KINDS


def test_the_example(run):
    out, err = run("fit --example")
    assert "100/100" in err
    assert "Wolberg" in err
    assert "30 numeric" in out
    summary = json.loads(run("fit --example --json --quiet").out)
    assert 0.95 < summary["out_of_bag"]["score"] < 0.975
    assert summary["out_of_bag"]["baseline"] == 357 / 569
    assert f"accuracy {summary['out_of_bag']['score']:.3f} on 569 rows" in out


def test_the_command_saves_what_the_library_fits(run):
    run("fit --example --seed 5 --trees 4 --max-features 0.2 --criterion entropy -o m.json")
    parameters = {"n_estimators": 4, "max_features": 0.2, "criterion": "entropy"}
    assert rf.load("m.json") == rf.fit_forest(rf.breast_cancer(), rf.Key(5), **parameters)
    run("fit --example --model bagging --trees 1 --max-depth 1 -o m.json")
    assert rf.load("m.json").training.limits.max_features == 30


def test_labels_stay_text(run):
    run("fit table.csv --target y --model tree -o m.json")
    rows = list(csv.reader(io.StringIO(run("predict m.json table.csv --proba").out)))
    assert rows[:3] == [
        ["prediction", "p(<b>)", "p(=1+1)"],
        ["'=1+1", "0.0", "1.0"],
        ["<b>", "1.0", "0.0"],
    ]
    assert json.loads(run("predict m.json table.csv --json").out) == {
        "predictions": ["=1+1", "<b>"] * 2
    }
    assert "kind in {'b'} or missing: '<b>' (2 samples)" in run("show m.json").out
    assert "label=\"'<b>' (2 samples)\"" in run("show m.json --dot").out


@pytest.mark.parametrize("model", KINDS)
def test_every_model_is_fitted_saved_shown_and_used(run, model):
    small = "--min-child-weight 0" * (model == "newton-boosting")
    run(f"fit table.csv --target y --drop x --model {model} {small} -o m.json")
    assert run("predict m.json table.csv").out.split()[1:] == ["'=1+1", "<b>"] * 2
    assert "kind" in run("show m.json").out
    assert run("show m.json --dot").out.startswith("digraph")


def test_alpha_by_cross_validation(run):
    out, err = run("fit --example --model tree --ccp-alpha cv -o m.json")
    alpha = rf.choose_ccp_alpha(rf.breast_cancer(), rf.Key(0)).alpha
    assert (repr(alpha) in err, "tree: " in out) == (True, True)
    assert rf.load("m.json") == rf.fit_tree(rf.breast_cancer(), ccp_alpha=alpha)


def test_evaluate(run):
    out, err = run("evaluate --example --trees 3 --folds 2 --repeats 1")
    assert [line.split()[0] for line in out.splitlines()[1:6]] == [*USUAL, "constant"]
    assert ("10/10" in err, out.splitlines()[5].endswith("worse")) == (True, True)
    found = json.loads(run("evaluate --example --model tree --seed 4 --json").out)
    fits = {"tree": lambda data, key: rf.fit_tree(data)}
    expected = rf.cross_validate(fits, rf.breast_cancer(), rf.Key(4), n_repeats=2)
    assert found["scores"]["tree"]["values"] == list(expected.scores["tree"].values)


@pytest.mark.parametrize(("model", "rows"), [("forest", "out of bag"), ("adaboost", "held out")])
def test_importance(run, model, rows):
    line = f"importance --example --model {model} --trees 10 --repeats 2"
    found = json.loads(run(line + " --json").out)
    assert (found["rows"], len(found["features"])) == (rows, 30)
    size = next(group for group in found["groups"] if "worst radius" in group["members"])
    assert size["mean"] > max(feature["mean"] for feature in found["features"])
    assert "Shuffled together" in run(line).out


def test_regression(run):
    assert "root mean squared error" in run("fit table.csv --target x --task regression -o m").out
    expected = rf.predict(rf.load("m"), [["a", "=1+1"], ["b", "<b>"]] * 2)
    run("predict m table.csv -o answers.csv")
    assert Path("answers.csv").read_text().split() == ["prediction", *map(repr, expected)]
    assert "regression model has none" in run("predict m table.csv --proba", status=2).err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required"),
        ("fit", "FILE or --example"),
        ("fit table.csv", "--target"),
        ("fit absent.csv --target y", "absent.csv: No such file"),
        ("fit table.csv --target z", "'x', 'kind', 'y'"),
        ("fit table.csv --target x", "--task"),
        ("fit table.csv --target y --seed -1", "seed"),
        ("fit table.csv --target y --jobs 0", "--jobs"),
        ("fit table.csv --target y --encoding klingon", "klingon"),
        ("fit table.csv --target y --model tree --voting hard", "--voting does not apply"),
        ("fit table.csv --target y -o table.csv", "also an input"),
        ("fit table.csv --target y -o absent/m.json", "folder is missing"),
        ("fit table.csv --target y --model id3", "'x' is numeric"),
        ("fit table.csv --target y --ccp-alpha cv", "--ccp-alpha cv does not apply"),
        ("fit --example --model optimal --max-depth 3", "past the limit"),
        ("evaluate table.csv --target y --quiet", "4 rows cannot be divided into 5 folds"),
        ("evaluate --example --metric r2 --quiet", "metric for classification"),
        ("show table.csv", "table.csv: this is not"),
        ("fit table.csv --n_estimators 5", "Did you mean --n-estimators?"),
        ("fit table.csv --random-state=5", "Did you mean --seed?"),
        ("fit table.csv y", "write --target y."),
        ("show m.json --zebra", "usage: purerf show [options] MODEL\n"),
        ("fit table.csv --target y --task regression", "--task classification"),
    ],
)
def test_bad_input(run, line, cause):
    out, err = run(line, status=2)
    assert (out, cause in err) == ("", True)


def test_a_model_in_place_of_a_table(run):
    run("fit table.csv --target y --trees 2 -o m.json")
    assert "evaluate takes a table and fits" in run("evaluate m.json", status=2).err
    assert "purerf predict MODEL FILE" in run("predict table.csv m.json", status=2).err


def test_only_python_is_told_about_keywords(run):
    assert "In Python" not in run("fit table.csv --target x", status=2).err
    with pytest.raises(rf.DataError, match=r"--task.*\nIn Python, an option"):
        rf.read_csv("table.csv", "x")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(run, command):
    assert f"\n  purerf {command} " in run(f"{command} --help").out


@pytest.mark.parametrize(
    "line",
    [
        "fit table.csv --target y --model boosting --held-out other -o other",
        "fit table.csv --target y --model boosting --held-out other -o ./link",
        "predict m.json other -o other",
        "explain m.json table.csv --background other -o other",
        "explain other table.csv -o other",
        "show other -o other",
    ],
)
def test_no_output_replaces_an_input(run, line):
    table = Path("table.csv").read_text()
    Path("other").write_text(table)
    Path("link").symlink_to("other")
    run("fit table.csv --target y --trees 2 -o m.json")
    assert "also an input" in run(line, status=2).err
    assert Path("other").read_text() == table


def test_every_option_that_names_a_file_is_known_as_an_input():
    def is_a_file(action):
        return re.search("FILE|MODEL", str(action.metavar))

    (commands,) = (action.choices for action in parser()._actions if action.choices)
    for command in commands.values():
        for action in command._actions:
            if is_a_file(action) and action.dest not in ("output", "save"):
                assert isinstance((action.type or str)("a.csv"), InputPath), action
