"""The kit's verdicts and reports, what a backend can declare, and the protocol."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest
from attrs import evolve

import purerf as rf
from purerf import backends, check
from purerf.check.conformance.conform import every_law
from purerf.check.conformance.protocol import adapter_of
from purerf.cli.main import main
from tests.check.gallery import WRONG_ENSEMBLES, WRONG_TREES, toy
from tests.check.size_gallery import WRONG_SIZES
from tests.check.sweeper import Sweeper, misrouting, returning, sweeper
from tests.check.toy import Toy

pytestmark = pytest.mark.slow

TOY = [sys.executable, str(Path(__file__).with_name("toy.py"))]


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
        return evolve(rf.fit_tree(data, **parameters), trees=careless.trees)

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
    for known, cause in (
        ({"weights": " "}, "needs a reason"),
        ({"wieghts": "a bug"}, "did you mean 'weights'"),
    ):
        with pytest.raises(rf.ParameterError, match=cause):
            check.conform(evolve(wrong, known=known))


def in_float32(data, **parameters):
    rows = [[float(f"{value:.7g}") for value in row] for row in data.rows]
    return rf.fit_tree(rf.regression(rows, data.targets), **parameters)


@pytest.mark.parametrize("as_function", [False, True])
def test_thousands_of_rows_shrink_to_two(as_function):
    rows = [(x / 7, x % 3) for x in range(3000)] + [(1e9, 0), (1e9 + 1, 0)]
    data = rf.regression(rows, [x // 500 for x in range(3000)] + [20, 30])
    fit = (
        (lambda data, **given: partial(rf.predict, in_float32(data, **given)))
        if as_function
        else in_float32
    )
    assert check.shrink(fit, data).data.rows == ((1e9,), (1e9 + 1,))
    assert check.shrink(rf.fit_tree, data) is None


@pytest.mark.slow
def test_a_real_process(capsys):
    assert main(["conform", "--examples", "5", "--json", "--quiet", "--", *TOY]) == 0
    report = json.loads(capsys.readouterr().out)
    passed = {result["law"] for result in report["results"] if result["status"] == "passed"}
    assert {"greedy_growth", "many_trees", "boosting_with_weights"} <= passed
    assert (report["status"], report["largest"]["rows"]) == ("passed", 65)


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
        ("time.sleep(60)", "no reply within 2 s"),
        ("print('debug: fitting', flush=True)", "not a JSON object: b'debug"),
        ('print(\'{"error": "out of memory"}\', flush=True)', "out of memory"),
        ('print(\'{"model": "model.json"}\', flush=True)', "not a JSON object"),
    ],
)
def test_trouble_in_a_process_is_a_finding_with_its_input(trouble, words):
    with adapter_of([sys.executable, "-c", SERVER.format(trouble)], timeout=2) as adapter:
        (finding,) = check.conform(adapter, laws=["greedy_growth"], timeout=None).findings
        check.obeys(
            adapter, "greedy_growth", rf.regression([[0], [1]], [5, 5]), criterion="squared_error"
        )
    assert words in finding.given
    assert len(finding.data.rows) >= 3 or len(set(finding.data.targets)) > 1


def test_a_program_that_does_not_speak_the_protocol(capsys):
    assert main(["conform", "--", sys.executable, "-c", "print('usage')"]) == 2
    assert "did not answer hello" in capsys.readouterr().err


def program(hello):
    return [sys.executable, "-c", f"input(); print({json.dumps(hello)!r}, flush=True); input()"]


@pytest.mark.parametrize(
    ("hello", "words"),
    [
        ({"supports": {"limits": False}}, "limits must be a list of names"),
        ({"supports": {"criteria": "gini"}}, "criteria must be a list of names"),
        ({"supports": {"criteria": ["mse"]}}, "not 'mse'"),
        ({"supports": {"nan": True}}, "supports has no field 'nan'"),
        ({"supports": {"weights": "yes"}}, "weights must be a list of names"),
        ({"supports": {"largest": {"rows": 0}}}, "rows must be a whole number"),
        ({"supports": {"largest": {"columns": 9}}}, "largest has no field 'columns'"),
        ({"supports": []}, "supports must map names to values"),
        ({"profile": "single precision"}, "'textbook' or 'double precision'"),
        ({"profile": {"draw_ends_at": "nonsense"}}, "not 'nonsense'"),
        ({"profile": 3}, "profile must map names to values"),
        ({"fits": "tree"}, "fits must be a list"),
        ({"fits": ["bush"]}, "not 'bush'"),
        ({"known": ["weights"]}, "map names to reasons"),
    ],
)
def test_a_mistake_in_hello_is_named(hello, words, capsys):
    assert main(["conform", "--quiet", "--", *program(hello)]) == 2
    error = capsys.readouterr().err
    assert "did not answer hello" in error
    assert words in error


def test_a_profile_by_its_name():
    with adapter_of(program({"profile": "double precision"}), 30) as adapter:
        assert adapter.profile == backends.DOUBLE_PRECISION


@pytest.mark.parametrize(("methods", "status"), [("", 0), ("leaf_for=misrouting", 1)])
def test_a_reply_with_a_model_is_held_to_its_predictions_too(
    methods, status, monkeypatch, tmp_path, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    server = [sys.executable, "-c", f"from tests.check.sweeper import *; serve({methods})"]
    options = ["--law", "predictions_follow_the_model", "--examples", "10", "--timeout", "60"]
    assert main(["conform", "--quiet", *options, "--", *server]) == status
    assert ("as the model says" in capsys.readouterr().out) == bool(status)


def test_predictions_are_probed_where_no_training_row_goes():
    wrong, laws = sweeper(leaf_for=misrouting), ["greedy_growth", "predictions_follow_the_model"]
    report = check.conform(wrong, laws=laws, examples=20)
    assert [result.status for result in report.results] == ["passed", "failed"]
    assert check.conform(returning(0, wrong), laws=["missing_values"], examples=20).ok
    assert not check.conform(wrong, laws=["missing_values"], examples=20).ok


def without_bags(data, **parameters):
    model, _ = Sweeper(data, **parameters).fit_forest()
    return {name: value for name, value in model.items() if name != "bags"}


FOREST_WITHOUT_BAGS = check.Adapter(fit_forest=without_bags)


def test_an_inconclusive_audit_is_no_pass(capsys):
    laws = ["forests_pass_an_audit", "the_key_decides_the_forest"]
    report = check.conform(FOREST_WITHOUT_BAGS, laws=laws, examples=5)
    assert [result.status for result in report.results] == ["inconclusive", "passed"]
    assert (report.status, report.ok, report.findings) == ("inconclusive", False, ())
    assert '"bags"' in report.unchecked[0]
    assert isinstance(report, check.Report)
    with pytest.raises(pytest.fail.Exception, match="inconclusive"):
        check.as_pytest(FOREST_WITHOUT_BAGS, examples=5)(laws[0])
    options = ["--backend", f"{__file__}:FOREST_WITHOUT_BAGS", "--law", laws[0], "--examples", "5"]
    assert main(["conform", "--quiet", *options]) == 3
    assert "INCONCLUSIVE" in capsys.readouterr().out


@pytest.mark.parametrize("supports", [{"tasks": []}, {"criteria": []}, {"largest": {"rows": 1}}])
def test_declaring_nothing_is_no_way_to_pass(supports):
    wrong = evolve(WRONG_TREES["< for <="], supports=check.Supports(**supports))
    assert check.conform(wrong, examples=2).status == "inconclusive"


@pytest.mark.parametrize("as_json", [True, False])
def test_a_model_is_held_to_the_parameters_that_it_was_given(as_json):
    def fit(data, **parameters):
        """The labels are right, and the model says truly that it has no limit."""
        return Sweeper(data).fit_tree()[0] if as_json else rf.fit_tree(data)

    data = rf.classification([[0], [0], [0], [1], [1], [2]], "abbbbb")
    with pytest.raises(AssertionError, match="clean audit"):
        check.obeys(fit, "min_samples_split", data, criterion="gini", min_samples_split=7)


def test_a_node_with_two_parents_breaks_the_law_of_edges():
    shared = sweeper(stored=lambda self, node: node | {"right": node["left"]})
    (finding,) = check.conform(shared, laws=["one_more_node_than_edges"]).findings
    assert "ModelFileError" in finding.given


@pytest.mark.parametrize(
    ("law", "mistake"),
    [
        ("xor_at_depth_two", "a stop at zero gain"),
        ("monotone_transforms", "values rounded to whole numbers"),
    ],
)
def test_the_three_laws_apply_to_a_backend_that_only_predicts(law, mistake):
    assert check.conform(toy(), laws=[law], examples=40).ok
    assert not check.conform(WRONG_TREES[mistake], laws=[law]).ok


@pytest.mark.slow
def test_one_symptom_is_reported_once():
    def stops(self, cases, depth):
        return Toy.stops(self, cases, depth) or len(cases) == self.least_split

    report = check.conform(toy(stops=stops), examples=30, quick=True)
    finding, *others = report.findings
    assert (finding.law, len(finding.data.rows), finding.code) == ("greedy_growth", 2, finding.law)
    assert {one.law for one in others} <= {"min_samples_split"}  # Only it shows the limit's part.
    repeats = [one.law for one in report.results if one.reason.endswith("as greedy_growth")]
    assert {"max_depth", "huge_values", "rounds_fit_the_residuals"} <= set(repeats)


def test_two_faults_are_both_reported():
    two = toy(
        missing_sides=lambda self: [False],
        answer=lambda self, cases: Toy.answer(self, [(x, y, 1) for x, y, _ in cases]),
    )
    report = check.conform(two, laws=["weights", "limits_count_rows", "missing_values"])
    assert [finding.law for finding in report.findings] == ["missing_values", "weights"]


def test_a_fault_of_size_is_named_by_its_size_and_reported_once():
    wrong = WRONG_SIZES["8-bit row numbers"].adapter
    laws = ["many_rows", "the_last_row_decides", "many_classes", "many_features"]
    report = check.conform(wrong, laws=laws)
    (finding,) = report.findings
    assert [one.status for one in report.results] == ["failed", "failed", "failed", "passed"]
    assert "from 257 rows on" in str(finding)
    assert len(str(finding)) < 1000
    names = {"check": check, "adapter": sweeper()}
    exec(finding.test, names)
    names["test_many_rows"]()
    names["adapter"] = wrong
    with pytest.raises(AssertionError, match="answers are wrong"):
        names["test_many_rows"]()


def test_a_declared_limit_ends_the_ladder_and_is_tried_itself():
    wrong = WRONG_SIZES["8-bit row numbers"].adapter

    def run(most):
        limited = evolve(wrong, supports=check.Supports(largest={"rows": most}))
        return check.conform(limited, laws=["many_rows", "many_classes", "many_nodes"])

    report = run(256)
    assert (report.ok, report.largest.rows, run(300).ok) == (True, 256, False)
    assert "The largest cases had 256 rows" in str(report)


def test_a_quick_run_says_what_it_left_out():
    wrong = WRONG_SIZES["8-bit row numbers"].adapter
    report = check.conform(wrong, laws=["max_depth", "many_rows"], examples=10, quick=True)
    assert (report.ok, report.quick, report.largest.rows <= 8) == (True, True, True)
    assert "kept to the small tables" in str(report)


def test_progress_counts_the_laws():
    steps = []
    check.conform(rf.fit_tree, laws=["max_depth", "weights"], examples=1, progress=steps.append)
    assert steps == [1, 1]


def test_a_fault_in_the_feature_draw_is_put_in_counts():
    wrong = WRONG_ENSEMBLES["one feature too many"]
    (finding,) = check.conform(wrong, laws=["max_features_are_searched"]).findings
    assert finding.given.endswith("as if it searched 2 features and not 1")
    (finding,) = check.conform(WRONG_ENSEMBLES["trees summed"], laws=[finding.law]).findings
    assert finding.given == "answers that no such stumps add up to"


def always_bagging(data, **parameters):
    return Sweeper(data, **parameters | {"bootstrap": True}).fit_forest()


def never_bagging(data, **parameters):
    return Sweeper(data, **parameters | {"bootstrap": False}).fit_forest()


def refusing_one_class(data, **parameters):
    if len(data.schema.labels) == 1:
        raise ValueError("two classes are needed")
    return Sweeper(data, **parameters).fit_tree()


def drawing_once(self, rows):
    return Sweeper.features(self, rows)[: self.max_features]


FOREST_LAWS = [
    *("a_forest_averages_its_trees", "each_tree_has_its_own_bag", "forests_pass_an_audit"),
    *(
        "bags_are_n_draws_with_replacement",
        "features_are_drawn_at_each_node",
        "further_features_are_drawn",
        "many_votes",
    ),
]


@pytest.mark.parametrize(
    ("adapter", "declared", "laws"),
    [
        (check.Adapter(fit_forest=always_bagging), {"bootstrap": "always"}, FOREST_LAWS),
        (check.Adapter(fit_forest=never_bagging), {"bootstrap": "never"}, FOREST_LAWS),
        (sweeper(features=drawing_once), {"further_draws": False}, FOREST_LAWS),
        (check.Adapter(refusing_one_class), {"one_class": False}, ["greedy_growth"]),
        (
            evolve(sweeper(), fit_boosting=WRONG_TREES["missing values read as zero"].fit_boosting),
            {"missing": ["tree", "forest"]},
            ["missing_values", "boosting_with_missing_values"],
        ),
    ],
)
def test_a_habit_fails_until_it_is_declared(adapter, declared, laws):
    assert check.conform(adapter, laws=laws, examples=30).status == "failed"
    report = check.conform(
        evolve(adapter, supports=check.Supports(**declared)), laws=laws, examples=30
    )
    assert report.ok, report.findings or report.unchecked


def test_a_backend_that_always_bags_has_its_draws_tested():
    def fit(data, **parameters):
        unshuffled = type("Variant", (Sweeper,), {"features": lambda self, rows: range(16)})
        return unshuffled(data, **parameters).fit_forest()

    adapter = check.Adapter(fit_forest=fit, supports=check.Supports(bootstrap="always"))
    assert check.conform(adapter, laws=["features_are_drawn_evenly"]).status == "failed"


def test_an_accepted_code_excuses_nothing_else():
    wrong = sweeper(leaf=lambda self, rows: Sweeper.leaf(self, rows[:1]))
    laws = ["best_squared_error_stump"]
    assert (
        check.conform(evolve(wrong, accept={"better-split": "why"}), laws=laws).status == "failed"
    )
    assert check.conform(evolve(wrong, accept={"wrong-leaf": "why"}), laws=laws, examples=10).ok
    stale = evolve(wrong, accept={"wrong-leaf": "why"}, known={laws[0]: "why"})
    assert check.conform(stale, laws=laws).results[0].status == "known"
    with pytest.raises(rf.ParameterError, match="no finding has the code"):
        check.conform(evolve(wrong, accept={"anything": "why"}))


def handed_over(fit):
    """The least that the model format asks of a program: no counts, covers or parameters."""

    def fit_and_write(data, **parameters):
        assert parameters["criterion"] == "gini"
        assert set(data.weights) == {1}
        saved = json.loads(rf.dumps(fit(data, **parameters)))
        for node in (node for tree in saved["trees"] for node in tree if "value" in node):
            del node["count"], node["cover"]
        kept = {name: saved[name] for name in ("format", "features", "labels", "trees")}
        return kept | {"version": 1, "model": "imported"}

    return fit_and_write


def test_an_identical_backend_may_hand_over_its_trees_and_is_sent_only_what_it_declares():
    supports = check.Supports(criteria=["gini"], weights=False, identical=True)
    adapter = check.Adapter(handed_over(rf.fit_tree), handed_over(rf.fit_forest), supports=supports)
    laws = [name for name, law in every_law().items() if name.endswith("the_specifications")]
    report = check.conform(adapter, laws=laws, examples=8)
    assert report.ok, report.findings or report.unchecked
    assert sum(result.status == "passed" for result in report.results) == 2


@pytest.mark.parametrize("part", [0, 1])
def test_another_tie_rule_is_right_but_not_identical(part):
    last = returning(part, sweeper(best=lambda self, scored: Sweeper.best(self, scored[::-1])))
    claiming = evolve(last, supports=check.Supports(identical=True))
    assert check.conform(last, laws=["greedy_growth"], examples=20).ok
    assert not check.conform(claiming, laws=["the_tree_is_the_specifications"]).ok


def test_the_law_of_identity_compares_with_the_literal_search(monkeypatch):
    solved = []

    def spy(data):
        solved.append(data)
        return rf.literal_search(data)

    monkeypatch.setattr("purerf.check.conformance.tree_checks.literal_search", spy)
    data = rf.classification([[0], [1]], "ab")
    check.obeys(rf.fit_tree, "the_tree_is_the_specifications", data)
    assert solved == [data]


def test_a_corollary_stands_for_the_law_that_implies_it():
    adapter = check.Adapter(rf.fit_tree, supports=check.Supports(identical=True))
    report = check.conform(adapter, laws=["row_order_is_ignored", "models_are_values"], examples=2)
    assert [(one.law, one.status) for one in report.results] == [
        ("the_tree_is_the_specifications", "passed")
    ]
