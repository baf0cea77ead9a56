"""Crashes and hangs, the order of findings, saved failures and baselines."""

import ctypes
import faulthandler
import json
import os
import random
import shlex
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given, settings

import purerf as rf
from purerf import check
from purerf.check.conformance.conform import every_law
from purerf.check.conformance.messages import case_as_json, case_from
from purerf.check.conformance.protocol import adapter_of
from purerf.cli.main import main
from tests.check.gallery import WRONG_TREES, toy, unweighted
from tests.check.sweeper import Sweeper, returning, sweeper
from tests.check.toy import Toy

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="the adapter runs in this process")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))


def troubled(trouble, is_troubled=lambda data: len(set(data.targets)) > 2):
    def fit(data, **parameters):
        if is_troubled(data):
            trouble()
        return rf.fit_tree(data, **parameters)

    return fit


def segfault():
    faulthandler.disable()
    ctypes.string_at(0)


CRASHING = troubled(segfault)
WEIGHTLESS = WRONG_TREES["weights ignored in leaves"]
RIGHT = toy()


@forks
@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        (segfault, "ended by signal 11"),
        (lambda: os._exit(3), "ended with status 3"),
        (sys.exit, "SystemExit"),
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
    ],
)
def test_a_crash_of_a_python_adapter_is_a_finding_and_the_run_goes_on(trouble, words):
    report = check.conform(troubled(trouble), laws=["greedy_growth", "xor_at_depth_two"])
    assert [result.status for result in report.results] == ["failed", "passed"]
    assert (words in report.findings[0].given, len(report.findings[0].data.rows)) == (True, 3)


@forks
def test_the_command_outlives_a_crash(capsys):
    assert main(["conform", "--backend", f"{__file__}:CRASHING", "--law", "max_depth"]) == 1
    assert "Segmentation fault" in capsys.readouterr().out


@forks
def test_a_hang_of_a_python_adapter_is_a_finding():
    holding_the_lock = troubled(lambda: ctypes.PyDLL(None).sleep(600))
    (finding,) = check.conform(holding_the_lock, laws=["greedy_growth"], timeout=2).findings
    assert finding.given == "it gave no reply within 2 s"


def test_without_a_timeout_the_adapter_runs_in_this_process():
    processes = set()
    fit = troubled(lambda: processes.add(os.getpid()), bool)
    assert check.conform(fit, laws=["greedy_growth"], examples=2, timeout=None).ok
    assert processes == {os.getpid()}


@forks
def test_a_slow_reply_on_the_ladder_is_a_timeout_and_no_wrong_answer():
    def slow(data, **parameters):
        time.sleep(0.5 if len(data.rows) == 15 else 600)
        return rf.fit_tree(data, **parameters)

    report = check.conform(slow, laws=["many_rows"], timeout=2)
    assert (report.status, report.largest.rows) == ("inconclusive", 15)
    assert "it timed out at 16 rows" in report.unchecked[0]


@forks
def test_a_sudden_hang_on_the_ladder_is_a_failure():
    hanging = troubled(lambda: time.sleep(600), lambda data: len(data.rows) == 17)
    (finding,) = check.conform(hanging, laws=["the_last_row_decides"], timeout=4).findings
    assert (str(finding.onset), "no reply" in finding.given) == ("at 17 rows", True)


def test_the_time_to_start_again_does_not_count():
    server = """if True:
        import json, sys, time
        time.sleep(2)
        for request in map(json.loads, sys.stdin):
            if request["op"] == "fit" and len(request["rows"]) > 2:
                sys.exit(1)
            print(json.dumps({"predictions": request.get("targets")}), flush=True)
    """
    with adapter_of([sys.executable, "-c", server], timeout=1) as adapter:
        with pytest.raises(Exception, match="status 1"):
            adapter.fit_tree(rf.regression([[0]] * 3, [0] * 3))
        assert adapter.fit_tree(rf.regression([[0]], [5]))([(0,)]) == [5]


@pytest.mark.parametrize("tasks", [["regression"], ["classification"]])
def test_a_limit_on_depth_does_not_stop_the_ladder_of_nodes(tasks):
    def result(**largest):
        adapter = evolve(sweeper(), supports=check.Supports(tasks=tasks, largest=largest))
        return check.conform(adapter, laws=["many_nodes"]).results[0]

    assert result(depth=30, nodes=1025).largest.nodes == 1025
    assert result(depth=5).reason == (
        "only up to 17 nodes, since the cases go past its limit of 5 for depth"
    )


@pytest.mark.parametrize(
    ("law", "adapter"),
    [
        ("monotone_transforms", WRONG_TREES["values rounded to whole numbers"]),
        ("a_forest_fits_repeated_rows", toy(combine=lambda self, answers: sum(answers))),
    ],
)
def test_a_finding_shows_the_request_that_failed(law, adapter):
    (finding,) = check.conform(adapter, laws=[law]).findings
    predict = adapter.fit_for(finding.kind)(finding.data, **finding.parameters)
    assert str(predict(finding.requests[-1].predict)) == finding.given
    assert repr(finding.data.rows[0][0]) in str(finding).partition("with ")[0].split()
    assert ("32 times over" in str(finding)) == (len(finding.data.rows) > 8)
    with pytest.raises(AssertionError):
        check.obeys(adapter, law, finding.data, **finding.parameters)


FIVE_FAULTS = toy(
    is_worthwhile=lambda self, *sides: self.gain(*sides) > 0 and Toy.is_worthwhile(self, *sides),
    answer=lambda self, cases: Toy.answer(self, unweighted(cases)),
    missing_sides=lambda self: [False],
    is_legal=lambda self, *sides: self.least_leaf == 1 or min(map(len, sides)) > self.least_leaf,
    thresholds=lambda self, values: [
        self.threshold(a, b) for a, b in pairwise(values) if b - a > 1e-7
    ],
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(one, marks=pytest.mark.seeds) for one in (1, 2))]
)
def test_five_unrelated_faults_each_have_a_finding_in_order_of_harm(seed):
    adapter = evolve(FIVE_FAULTS, fit_forest=None, fit_boosting=None)
    findings = check.conform(adapter, quick=True, seed=seed).findings
    needs = [" ".join(sorted(finding.needs)) for finding in findings]
    five = ["", "missing values", "min_samples_leaf", "weights", "tiny_values"]
    places = list(map(needs.index, five))
    assert max(places[:2]) < min(places[2:4]) < max(places[2:4]) < places[4]
    assert len(findings) <= 7


def test_results_appear_as_they_are_known_and_failures_lead_the_summary(capsys):
    laws = ["tiny_values", "max_depth", "weights", "missing_values"]
    adapter, seen = evolve(FIVE_FAULTS, profile=rf.backends.Profile("", smallest_gain=0)), []
    report = check.conform(adapter, laws=laws, on_result=seen.append)
    assert tuple(seen) == report.results
    lines = [line.split()[:2] for line in str(report).splitlines()[:4]]
    assert [law for _, law in lines] == ["missing_values", "weights", "tiny_values", "max_depth"]
    assert [finding.harm.split()[-1] for finding in report.findings] == [
        "data",
        "settings",
        "values",
    ]
    assert main(["conform", "--backend", f"{__file__}:RIGHT", "--law", "max_depth"]) == 0
    assert "passed        max_depth\n" in capsys.readouterr().err


def swapping_limits(data, **parameters):
    swap = {"min_samples_leaf": "min_samples_split", "min_samples_split": "min_samples_leaf"}
    return Sweeper(data, **{swap.get(name, name): v for name, v in parameters.items()}).fit_forest()


@pytest.mark.parametrize(
    ("part", "law"),
    [
        (1, "forests_with_min_samples_leaf"),
        (1, "forests_with_min_samples_split"),
        (1, "bagged_trees_keep_to_limits"),
        (0, "limited_forests_pass_an_audit"),
    ],
)
def test_a_forest_that_swaps_two_limits_fails(part, law):
    adapter = returning(part, evolve(sweeper(), fit_forest=swapping_limits))
    assert check.conform(adapter, laws=[law]).status == "failed"


def test_a_split_that_depends_on_the_order_of_equal_values_is_shown():
    def tests(self, cases, feature):
        """As if every boundary between two targets were one between two values."""
        ranked = sorted(cases, key=lambda case: case[0][feature])
        pairs = pairwise(ranked)
        return [
            (feature, (a[0][feature] + b[0][feature]) / 2, True) for a, b in pairs if a[1] != b[1]
        ]

    adapter = toy(tests=tests, goes_left=lambda self, test, row: row[test[0]] < test[1])
    law = "equal_values_stay_together"
    data = rf.regression([[0], [0], [0], [1], [1], [1]], [1, 1, 0, 0, 0, 0])
    with pytest.raises(AssertionError):
        check.obeys(adapter, law, data, criterion="squared_error")
    assert law in [one.law for one in check.conform(adapter, laws=["greedy_growth", law]).findings]


@pytest.mark.parametrize("part", [0, 1])
@pytest.mark.parametrize("mix", [lambda s, i: s + i, lambda s, i: s * (i + 1), lambda s, i: s ^ i])
def test_neighbouring_seeds_that_share_trees_fail(mix, part):
    adapter = sweeper(stream_for=lambda self, seed, tree: random.Random(mix(seed, tree)))
    laws = ["neighbouring_seeds_share_no_tree"]
    (finding,) = check.conform(returning(part, adapter), laws=laws).findings
    assert "of seed 2" in finding.given


LEAF = "lambda self, rows: Sweeper.leaf(self, rows[:99])"
PROGRAM = [sys.executable, "-c", f"from tests.check.sweeper import *; serve(leaf={LEAF})"]


def test_a_saved_failure_holds_what_a_program_was_sent_and_replays_it(capsys):
    logging = ["sh", "-c", f"tee -a sent | {shlex.join(PROGRAM)}"]
    assert main(["conform", "--quiet", "--law", "many_rows", "--", *logging]) == 1
    printed = capsys.readouterr().out
    replay = next(one for one in printed.splitlines() if "--replay" in one)
    saved = Path("purerf-failures/many_rows.jsonl").read_text()
    assert set(saved.splitlines()[1:]) <= set(Path("sent").read_text().splitlines())
    replies = subprocess.run(PROGRAM, input=saved, text=True, capture_output=True).stdout
    assert repr(json.loads(replies.splitlines()[-1])["predictions"][0]) in printed
    assert main(shlex.split(replay)[1:]) == 1
    assert main([*shlex.split(replay)[1:4], "--backend", f"{__file__}:RIGHT"]) == 0


@pytest.mark.parametrize(
    "name", ["class_weights_are_row_weights", "the_forest_is_the_specifications"]
)
def test_a_case_is_saved_whole(name):
    supports = check.Supports(limits=["class_weight"], identical=True)

    @settings(max_examples=50)
    @given(every_law()[name].trials.strategy(supports))
    def is_read_back(case):
        assert case_from(json.loads(json.dumps(case_as_json(case)))) == case

    is_read_back()


def command(backend, *options):
    laws = ["--law", "weights", "--law", "missing_values", "--quiet"]
    return main(["conform", "--backend", f"{__file__}:{backend}", *laws, *options])


REGRESSED = evolve(FIVE_FAULTS, profile=rf.backends.Profile("", smallest_gain=0))
NARROWED = evolve(WEIGHTLESS, supports=check.Supports(missing=False))


def test_a_baseline_starts_green_and_catches_regressions_and_fixes(capsys):
    assert command("WEIGHTLESS", "--write-baseline", "known.json") == 0
    # With one example, only the case that was saved shows the fault.
    assert command("WEIGHTLESS", "--baseline", "known.json", "--examples", "1") == 0
    capsys.readouterr()
    for backend, status, words in [
        ("REGRESSED", 1, "failed  missing_values"),
        ("RIGHT", 1, "fixed   weights"),
        ("NARROWED", 3, "it ran in the baseline, but now it does not support missing values"),
    ]:
        assert command(backend, "--baseline", "known.json") == status
        assert words in capsys.readouterr().out
    with pytest.raises(pytest.xfail.Exception):
        check.as_pytest(WEIGHTLESS, baseline="known.json")("weights")


RAISING = evolve(WEIGHTLESS, fit_tree=troubled(lambda: 1 / 0, lambda data: {*data.weights} != {1}))
UNWEIGHTED = evolve(WEIGHTLESS, supports=check.Supports(weights=False))


def test_a_baseline_excuses_only_what_it_recorded(capsys):
    assert command("WEIGHTLESS", "--write-baseline", "wrong.json") == 0
    assert command("RAISING", "--write-baseline", "crash.json") == 0
    assert command("RAISING", "--baseline", "crash.json") == 0
    assert command("RAISING", "--baseline", "wrong.json") == 1
    capsys.readouterr()
    assert command("UNWEIGHTED", "--baseline", "wrong.json") == 3
    assert "but now it does not support weights" in capsys.readouterr().out


def test_a_baseline_keeps_the_laws_that_a_later_run_leaves_out():
    command("WEIGHTLESS", "--write-baseline", "known.json", "--law", "many_classes")
    before = Path("known.json").read_text()
    rewrite = ["conform", "--backend", f"{__file__}:WEIGHTLESS", "--write-baseline", "known.json"]
    main([*rewrite, "--quick", "--law", "missing_values", "--law", "many_classes"])
    assert Path("known.json").read_text() == before


@pytest.mark.parametrize("parameters", [{"max_depth": "2"}, {"maxdepth": 2}])
def test_a_case_that_was_edited_wrongly_is_refused(parameters, capsys):
    command("WEIGHTLESS")
    path = Path("purerf-failures/weights.jsonl")
    hello = json.loads(path.read_text().splitlines()[0])
    hello["replay"]["case"]["parameters"] |= parameters
    path.write_text(json.dumps(hello))
    assert main(["conform", "--backend", f"{__file__}:RIGHT", "--replay", str(path)]) == 2
    assert "max_depth" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--baseline", "--write-baseline", "--replay"])
@pytest.mark.parametrize("text", ["print('my adapter')", "{}", "[1]", '{"baseline": {"a": 1}}'])
def test_another_file_is_refused_and_left_alone(option, text, capsys):
    Path("other").write_text(text)
    assert command("RIGHT", option, "other") == 2
    assert ("other is not a" in capsys.readouterr().err, Path("other").read_text()) == (True, text)
