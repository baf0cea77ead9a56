"""Every parameter of the library is an option of fit, evaluate and importance."""

import json
from inspect import Parameter, signature
from pathlib import Path

import pytest

import purerf as rf
from purerf.cli.main import parser
from purerf.cli.parameters import KINDS, flag

ROWS = [(x, x * 7 % 5, 1 + (x * x) % 7 + x // 10, (x % 3) / 4, int(x % 9 > 6)) for x in range(40)]
COUNTS = "counts.csv --target count --drop rare --drop start"
LABELS = "counts.csv --target rare --drop count --drop start"


@pytest.fixture
def run(run):
    lines = ["Car age,zone,count,start,rare", *(",".join(map(str, row)) for row in ROWS)]
    Path("counts.csv").write_text("\n".join(lines).replace("Car age", "Age"))
    return run


def counts(offsets=False):
    columns = list(zip(*ROWS))
    starts = columns[3] if offsets else None
    rows = [row[:2] for row in ROWS]
    return rf.regression(rows, columns[2], ["Age", "zone"], target="count", offsets=starts)


def labels():
    rows, targets = [row[:2] for row in ROWS], [row[4] for row in ROWS]
    return rf.classification(rows, targets, ["Age", "zone"], target="rare")


@pytest.mark.parametrize("model", KINDS)
def test_no_parameter_lacks_an_option(model, capsys):
    kind = KINDS[model]
    named = {
        name
        for name, parameter in signature(kind.function).parameters.items()
        if parameter.kind is not Parameter.VAR_KEYWORD
    }
    assert named - {"data", "key", "search", "executor", "batches", "progress"} <= {
        *kind.parameters
    }
    with pytest.raises(SystemExit):
        parser().parse_args(["fit", "--help"])
    offered = capsys.readouterr().out
    assert [name for name in kind.parameters if flag(name) not in offered] in ([], ["splitter"])


@pytest.mark.parametrize(
    ("line", "fit", "parameters"),
    [
        ("tree --criterion poisson", rf.fit_tree, {"criterion": "poisson"}),
        (
            "tree --criterion absolute_error --max-leaf-nodes 4 --min-samples-leaf 0.1",
            rf.fit_tree,
            {"criterion": "absolute_error", "max_leaf_nodes": 4, "min_samples_leaf": 0.1},
        ),
        (
            "tree --task regression --monotonic-cst age=1 --monotonic-cst zone=-1",
            rf.fit_tree,
            {"monotonic_cst": [1, -1]},
        ),
        (
            "boosting --loss quantile --alpha 0.8 --trees 3",
            rf.fit_gradient_boosting,
            {"loss": "quantile", "alpha": 0.8, "n_estimators": 3},
        ),
        (
            "newton-boosting --loss tweedie --tweedie-variance-power 1.2 --trees 3"
            " --max-depth none",
            rf.fit_newton_boosting,
            {
                "loss": "tweedie",
                "tweedie_variance_power": 1.2,
                "n_estimators": 3,
                "max_depth": None,
            },
        ),
        (
            "newton-boosting --task regression --reg-lambda 0 --max-bins 4 --trees 3",
            rf.fit_newton_boosting,
            {"reg_lambda": 0, "max_bins": 4, "n_estimators": 3},
        ),
    ],
)
def test_options_reach_the_library(run, line, fit, parameters):
    summary = json.loads(run(f"fit {COUNTS} --model {line} -o m.json --json").out)
    expected = fit(counts(), **parameters)
    assert rf.load("m.json") == expected
    importance = {feature["name"]: feature["importance"] for feature in summary["features"]}
    assert importance == rf.impurity_importance(expected)
    assert run(f"evaluate {COUNTS} --model {line} --folds 2 --repeats 1").out
    assert "Age" in run(f"importance {COUNTS} --model {line} --repeats 1").out


@pytest.mark.parametrize(("words", "weights"), [("balanced", "balanced"), ("1=2.5", {1: 2.5})])
def test_class_weights(run, words, weights):
    run(f"fit {LABELS} --model tree --class-weight {words} --min-weight-fraction-leaf 0.2 -o m")
    expected = rf.fit_tree(labels(), class_weight=weights, min_weight_fraction_leaf=0.2)
    assert rf.load("m") == expected


def test_offsets_are_used_from_fit_to_predict(run):
    table = "counts.csv --target count --drop rare --offsets start --loss poisson --trees 3"
    run(f"fit {table} --model newton-boosting -o m.json")
    data = counts(offsets=True)
    model = rf.fit_newton_boosting(data, loss="poisson", n_estimators=3)
    assert rf.load("m.json") == model
    found = json.loads(run("predict m.json counts.csv --json").out)["predictions"]
    assert found == rf.predict(model, data.rows, data.offsets) != rf.predict(model, data.rows)
    Path("new.csv").write_text("Age,zone,other\n1,2,0.25\n")
    assert "no column 'start'" in run("predict m.json new.csv", status=2).err
    assert float(run("predict m.json new.csv --offsets other").out.split()[1]) == found[1]
    scores = json.loads(run(f"evaluate {table} --folds 2 --repeats 1 --json").out)["scores"]
    assert list(scores) == ["boosting", "newton-boosting", "constant"]
    assert run(f"importance {table} --model boosting --repeats 1").out


def test_early_stopping(run):
    line = f"{LABELS} --model boosting --trees 12 --learning-rate 0.5"
    Path("other.csv").write_text("zone,Age,rare\n1,7,1\n4,8,1\n3,9,0\n0,16,0\n")
    err = run(f"fit {line} --held-out other.csv -o m.json").err
    whole = rf.fit_gradient_boosting(labels(), n_estimators=12, learning_rate=0.5)
    expected = rf.stop_early(whole, rf.read_csv("other.csv", "rare"))
    assert rf.load("m.json") == expected != whole
    assert f"kept {expected.rounds} of 12 rounds" in err
    for option, rows in ("--stop-early", 32), ("--patience 2", 32), ("--held-out 0.5", 20):
        run(f"fit {line} {option} -o m.json")
        assert f"({rows} samples" in run("show m.json --max-depth 0").out
    assert run(f"evaluate {line} --stop-early --folds 2 --repeats 1").out
    assert run(f"importance {line} --stop-early --repeats 1").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"fit {COUNTS} --loss poisson", "it is for boosting, newton-boosting"),
        (f"fit {LABELS} --stop-early", "--stop-early does not apply"),
        (f"fit {LABELS} --model boosting --held-out 1.5", "--held-out must be"),
        (f"fit {LABELS} --class-weight 1", "LABEL=WEIGHT"),
        (f"fit {LABELS} --class-weight yes=2", "'yes'"),
        (f"fit {LABELS} --monotonic-cst ago=1", "Did you mean 'Age'"),
        (f"fit {LABELS} --monotonic-cst age=2", "monotonic_cst"),
        (f"fit {LABELS} --monotonic-cst age=1 --monotonic-cst age=-1", "twice"),
        (f"fit {LABELS} --max-depth deep", "max_depth"),
        ("fit counts.csv --target start --criterion gini", "criterion for regression"),
        ("fit counts.csv --target rare --offsets start", "only boosting"),
        ("evaluate counts.csv --target start --loss gamma", "row 0: the target is 0"),
    ],
)
def test_bad_options(run, line, cause):
    assert cause in run(line, status=2).err
