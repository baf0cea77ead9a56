"""The kit catches every backend in the gallery, passes the right ones, and reports usefully."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest
from attrs import evolve
from purerf.check.kit.process import adapter_of

import purerf as rf
from purerf import check
from purerf.check.kit.conform import every_law
from purerf.cli.main import main
from tests.check.gallery import RIGHT, WRONG_ENSEMBLES, WRONG_TREES

TOY = [sys.executable, str(Path(__file__).with_name("toy.py"))]


def first_finding(adapter, kinds):
    """With default settings, law by law. A run of them all would only find more."""
    for name, law in every_law().items():
        if law.kind in kinds and (findings := check.conform(adapter, laws=[name]).findings):
            return findings[0]
    return None


@pytest.mark.slow
@pytest.mark.parametrize("mistake", WRONG_TREES)
def test_a_wrong_tree_is_caught_on_a_few_rows(mistake):
    finding = first_finding(WRONG_TREES[mistake], ["tree"])
    assert finding
    assert len(finding.data.rows) <= 8


@pytest.mark.parametrize("mistake", WRONG_ENSEMBLES)
def test_a_wrong_ensemble_is_caught(mistake):
    assert first_finding(WRONG_ENSEMBLES[mistake], ["forest", "boosting"])


@pytest.mark.seeds
@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.slow] * (seed < 4)) for seed in range(20)]
)
def test_right_backends_pass(seed):
    for adapter in RIGHT.values():
        report = check.conform(adapter, seed=seed, examples=30)
        assert report.ok, report


def test_a_finding_is_a_test_that_fails_until_the_fault_is_fixed():
    wrong = WRONG_TREES["weights ignored in leaves"]
    (finding,) = check.conform(wrong, laws=["weights"]).findings
    assert (len(finding.data.rows), finding.sentence in str(finding)) == (2, True)
    names = {"rf": rf, "check": check, "adapter": rf.fit_tree}
    exec(finding.test, names)
    names["test_weights"]()
    names["adapter"] = wrong
    with pytest.raises(AssertionError, match="expected"):
        names["test_weights"]()


def test_a_model_is_audited_where_its_answers_hide_a_fault():
    def fit(data, **parameters):
        """Any tree without limits fits its rows, however badly it splits them."""
        careless = rf.fit_tree(data, rf.Key(0), splitter="random")
        return evolve(rf.fit_tree(data, **parameters), root=careless.root)

    data = rf.classification([[x] for x in range(8)], "abbbbbbb")
    check.obeys(
        lambda *given, **more: partial(rf.predict, fit(*given, **more)),
        "greedy_growth",
        data,
        criterion="gini",
    )
    with pytest.raises(AssertionError, match="clean audit"):
        check.obeys(fit, "greedy_growth", data, criterion="gini")


def test_skips_and_known_deviations():
    wrong, laws = (
        WRONG_TREES["weights ignored in leaves"],
        ["weights", "max_depth", "rounds_fit_the_residuals"],
    )

    def statuses(adapter):
        report = check.conform(evolve(adapter, fit_boosting=None), laws=laws, examples=30)
        return report.ok, [result.status for result in report.results]

    assert statuses(wrong) == (False, ["failed", "passed", "skipped"])
    assert statuses(evolve(wrong, supports=check.Supports(weights=False))) == (
        True,
        ["skipped", "passed", "skipped"],
    )
    assert statuses(evolve(wrong, known={"weights": "a bug"})) == (
        True,
        ["known", "passed", "skipped"],
    )
    assert statuses(check.Adapter(rf.fit_tree, known={"weights": "a bug"})) == (
        False,
        ["fixed", "passed", "skipped"],
    )
    assert not check.conform(evolve(wrong, supports=check.Supports(tasks=[]))).ok
    for known, cause in (
        ({"weights": " "}, "needs a reason"),
        ({"wieghts": "a bug"}, "not 'wieghts'"),
    ):
        with pytest.raises(rf.ParameterError, match=cause):
            check.conform(evolve(wrong, known=known))


def in_single(data, **parameters):
    rows = [[float(f"{value:.7g}") for value in row] for row in data.rows]
    return rf.fit_tree(rf.regression(rows, data.targets), **parameters)


@pytest.mark.parametrize("as_function", [False, True])
def test_thousands_of_rows_shrink_to_two(as_function):
    rows = [(x / 7, x % 3) for x in range(3000)] + [(1e9, 0), (1e9 + 1, 0)]
    data = rf.regression(rows, [x // 500 for x in range(3000)] + [20, 30])
    fit = (
        (lambda data, **given: partial(rf.predict, in_single(data, **given)))
        if as_function
        else in_single
    )
    assert check.shrink(fit, data).data.rows == ((1e9,), (1e9 + 1,))
    assert check.shrink(rf.fit_tree, data) is None


def test_a_real_process(capsys):
    assert main(["conform", "--examples", "5", "--json", "--quiet", "--", *TOY]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert sum(result["status"] == "passed" for result in results) == 29


SERVER = """
import json, sys, time
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        print('{{"supports": {{"tasks": ["regression"]}}}}', flush=True)
    elif len(request["rows"]) < 3 and len(set(request["targets"])) == 1:
        leaf = {{"value": request["targets"][:1]}}
        model = {{"format": "purerf", "version": 1, "model": "imported", "trees": [[leaf]]}}
        print(json.dumps({{"model": model | {{"features": request["features"]}}}}), flush=True)
    else:
        {}
"""


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ("sys.exit(7)", "ended with status 7"),
        ("time.sleep(60)", "no reply within 2 seconds"),
        ("print('debug: fitting', flush=True)", "not a JSON object: b'debug"),
        ('print(\'{"error": "out of memory"}\', flush=True)', "out of memory"),
        ('print(\'{"model": "model.json"}\', flush=True)', "not a JSON object"),
    ],
)
def test_trouble_in_a_process_is_a_finding_with_its_input(trouble, words):
    with adapter_of([sys.executable, "-c", SERVER.format(trouble)], timeout=2) as adapter:
        (finding,) = check.conform(adapter, laws=["greedy_growth"]).findings
        check.obeys(
            adapter, "greedy_growth", rf.regression([[0], [1]], [5, 5]), criterion="squared_error"
        )
    assert words in finding.given
    assert len(finding.data.rows) >= 3 or len(set(finding.data.targets)) > 1


def test_a_program_that_does_not_speak_the_protocol(capsys):
    assert main(["conform", "--", sys.executable, "-c", "print('usage')"]) == 2
    assert "did not answer hello" in capsys.readouterr().err
