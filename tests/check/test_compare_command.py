"""`purerf compare` and `purerf monotone`, with model files, functions and real programs."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import purerf as rf
from purerf.cli.main import main
from purerf.spec.tree import fold


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rf.save(rf.fit_tree(rf.regression([[0], [10], [20]], [0, 1, 1])), "one.json")
    rf.save(
        rf.fit_tree(rf.regression([[0], [10], [20], [22], [24]], [0, 1, 1, 500, 1])), "other.json"
    )

    def run(words, *program, status=0):
        assert main([*words.split(), *program]) == status, capsys.readouterr()
        printed = capsys.readouterr()
        return printed.out + printed.err

    return run


def test_two_files_are_compared_over_all_inputs(run):
    assert "agree exactly on every input" in run("compare one.json one.json")
    assert "x0=22\n" in run("compare one.json other.json", status=1)
    Path("rows.csv").write_text("x0\n22\n22.5\n3\n")
    found = json.loads(run("compare one.json other.json --rows rows.csv --json", status=1))
    assert (found["status"], found["findings"][0]["own_rows"]) == ("failed", 2)


def test_a_function_and_accepted_codes(run):
    Path("served.py").write_text("def score(row):\n    return 0 if row[0] < 5 else 1\n")
    line = "compare one.json served.py:score --one-row"
    assert "code     comparison" in run(line, status=1)
    assert "accepted 5 never occurs" in run(line, "--accept", "comparison=5 never occurs")
    assert "needs a reason" in run(f"{line} --accept comparison", status=2)
    assert "no finding has the code 'less'" in run(f"{line} --accept less=why", status=2)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("compare one.json", "either OTHER or"),
        ("compare one.json other.json -- cat", "either OTHER or"),
        ("compare one.json -- ./absent", "no such program"),
        ("compare one.json other.json --one-row", "is for FILE.py"),
        ("compare one.json --timeout 0 -- cat", "--timeout"),
        ("monotone one.json", "name a feature"),
        ("monotone one.json --increasing 0 --decreasing x0", "both directions"),
        ("monotone one.json --increasing mass", "no feature 'mass'"),
    ],
)
def test_bad_arguments(run, line, words):
    assert words in run(line, status=2)


def test_monotone(run):
    assert "never falls as x0 rises" in run("monotone one.json --increasing x0")
    found = json.loads(run("monotone other.json --increasing 0 --json", status=1))
    assert found["findings"][0]["outputs"] == [500, 1]


def python(code):
    return sys.executable, "-S", "-c", f"import csv, os, sys, time\n{code}"


@pytest.mark.parametrize(
    ("code", "finding", "message"),
    [
        ("sys.exit(3)", "error", "status 3"),
        ("os.abort()", "error", "signal"),
        ("time.sleep(60)", "timeout", "within 2 s"),
        ("for line in sys.stdin: print('none')", "malformed-answer", "'none' is neither"),
        ("for line in sys.stdin: print(1, 2)", "malformed-answer", "is not a number"),
        ("sys.stdout.buffer.write(bytes([255]))", "malformed-answer", "UTF-8"),
        ("pass", "malformed-answer", "0 lines for 1 rows"),
    ],
)
def test_trouble_in_a_program_is_a_finding(run, code, finding, message):
    found = json.loads(run("compare one.json --timeout 2 --json --", *python(code), status=1))
    assert {one["code"] for one in found["findings"]} == {finding}
    assert message in found["findings"][0]["given"]


@pytest.mark.parametrize(
    "line", ["'no,yes'.split(',')[p]", "p", "1 - p, p", 'f\'{["no", "yes"][p]},{1 - p},{p}\'']
)
def test_text_categories_and_the_forms_of_an_answer(run, line):
    rf.save(rf.fit_tree(rf.classification([['a,"b'], ["c"], ["c"]], ["yes", "no", "no"])), "m.json")
    code = f"for (x,) in csv.reader(sys.stdin): p = int(x == 'a,\"b'); print({line})"
    assert run("compare m.json --", *python(code)).startswith("OK")


C_PROGRAM = """
#include <math.h>
#include <stdio.h>
int main(void) {
    NUMBER x[2];
    double first, second;
    while (scanf("%lf,%lf", &first, &second) == 2) {
        x[0] = first, x[1] = second;
        printf("%.17g\\n", (TREES) / COUNT);
    }
}
"""


def in_c(tree):
    def on_branch(question, left, right):
        x = f"x[{question.feature}]"
        missing = f"isnan({x}) || " * question.missing_left
        return f"({missing}{x} <= {question.threshold!r} ? {left} : {right})"

    return fold(tree, lambda leaf: repr(leaf.value[0]), on_branch)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(("number", "status"), [("double", 0), ("float", 1)])
def test_a_compiled_c_program(run, number, status):
    rows = rf.noisy_diagonal(rf.Key(0), 60, noise=0.3).rows
    data = rf.regression(rows, [x * y for x, y in rows])
    rf.save(forest := rf.fit_forest(data, rf.Key(0), n_estimators=5), "forest.json")
    source = C_PROGRAM.replace("NUMBER", number).replace("COUNT", "5")
    Path("score.c").write_text(source.replace("TREES", " + ".join(map(in_c, forest.trees))))
    subprocess.run(["cc", "score.c", "-o", "score"], check=True)
    printed = run("compare forest.json -- ./score", status=status)
    assert ("Inputs are rounded to float32" in printed) == bool(status)
    assert printed.count("code ") == status
