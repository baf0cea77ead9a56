"""No excuse hides a material fault, and a pass says what it could have missed."""

from math import isnan

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.api.predict import outputs
from purerf.check.reference import distance
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import first_rounds
from purerf.spec.predict import Vote
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.source import Source
from tests.check.handmade import (
    codes,
    leaf,
    random_model,
    split,
    summed,
    with_leaves,
    with_thresholds,
    with_tree,
)

BOOSTER = random_model(0, 12, 2, features=4)
CLASSIFIER = random_model(0, 12, 2, features=4, link="logistic", labels=(0, 1))


def serving(model, change=float):
    return lambda rows: [tuple(map(change, output)) for output in outputs(model, rows)]


def far_from_zero(base):
    return evolve(BOOSTER, combination=Sum((base,)))


def in_float32(model):
    return evolve(with_leaves(model, float32), combination=evolve(model.combination, float32=True))


def test_a_pass_says_what_it_could_have_missed():
    exact, rounded = (check.compare(BOOSTER, serving(BOOSTER, one)) for one in (float, float32))
    assert 0 < exact.could_miss < 1e-14 < rounded.could_miss < 1e-4
    assert "could have missed an error of up to" in str(exact)
    assert check.compare(BOOSTER, serving(BOOSTER), tolerance=0.5).could_miss == 0.5
    assert check.compare(CLASSIFIER, serving(CLASSIFIER)).could_miss_in == "a class probability"
    assert check.compare(BOOSTER, serving(BOOSTER, abs)).could_miss is None


def test_a_proof_states_its_bound_once():
    report = check.equivalent(BOOSTER, in_float32(BOOSTER))
    assert (report.could_miss, "could have missed" in str(report)) == (report.bound, False)


@pytest.mark.parametrize("base", [0, 1e3, 1e6])
@pytest.mark.parametrize("error", [1e-7, 1e-5, 1e-3, 0.1, 0.4])
def test_an_error_that_passes_is_within_what_the_pass_could_have_missed(base, error):
    model = far_from_zero(base)
    faulty = in_float32(
        with_tree(model, 3, with_leaves(model, lambda x: x + error * (x > 0)).trees[3])
    )
    report = check.compare(model, serving(faulty))
    assert not report.ok or error <= report.could_miss


def test_float32_that_is_reproduced_passes_until_it_erases_the_model():
    assert check.compare(far_from_zero(1e6), serving(in_float32(far_from_zero(1e6)))).ok
    report = check.compare(far_from_zero(1e9), lambda rows: [1e9] * len(rows))
    assert (report.status, "give a tolerance" in report.unchecked[0]) == ("inconclusive", True)


def test_a_material_error_within_float32s_worst_case_does_not_pass():
    model = far_from_zero(1e6)

    def served(rows):
        answers = rf.predict(in_float32(model), rows)
        return [answer + 0.25 * (row[0] > 3) for answer, row in zip(answers, rows)]

    assert check.compare(model, served).status == "inconclusive"


def test_a_shift_or_a_factor_is_not_put_down_to_the_additions():
    model = evolve(random_model(0, 100, 1), combination=Sum((1e6,)))
    assert codes(check.compare(model, serving(model, lambda x: float32(x + 1)))) == ["base-score"]
    shrunk = serving(model, lambda x: float32(1e6 + 0.9 * (x - 1e6)))
    assert check.compare(model, shrunk).status == "failed"


def test_equal_terms_that_all_round_one_way_are_no_fault():
    forest = evolve(summed(*[split(0, 1, 0.1, 0.7)] * 3000), combination=Vote())
    half = in_float32(summed(*with_leaves(forest, lambda x: x / 3000).trees[:1500]))
    assert check.compare(forest, serving(half, lambda x: 2 * x)).ok


def test_an_outlier_excuses_nothing():
    model = summed(split(0, 3, 0, 1e8), *BOOSTER.trees, features=4)
    faulty = with_tree(model, 0, split(0, 3, 0, 1e8 + 24))
    assert not check.compare(model, serving(in_float32(faulty))).ok


def test_large_inputs_are_tried_although_the_model_refuses_infinities():
    model = evolve(BOOSTER, source=Source(largest_input=3e38))

    def served(rows):
        return rf.predict(model, [[0 if x > 10 else x for x in row] for row in rows])

    assert codes(check.compare(model, served)) == ["huge-value"]


@pytest.mark.parametrize("is_mishandled", [isnan, lambda x: x > 10])
def test_a_feature_that_no_tree_asks_about_is_tried_too(is_mishandled):
    model = summed(split(0, 1, 5, 7))

    def changed(rows):
        return [(9, 0, 0) if is_mishandled(row[2]) else row for row in rows]

    def explain(rows):
        return rf.shap_values(model, changed(rows), [[0, 0, 0]]).values

    assert check.compare(model, lambda rows: rf.predict(model, changed(rows))).status == "failed"
    assert check.compare_shap(model, explain, [[0, 0, 0]]).status == "failed"


def test_the_highest_outputs_are_tried_in_every_leaf():
    model = summed(*(split(at, 5, 0, 1) for at in range(30)), features=30)

    def served(rows):
        answers = rf.predict(model, rows)
        return [min(x, 28) if row[7] <= 5 else x for x, row in zip(answers, rows)]

    assert check.compare(model, served).status == "failed"


def test_a_fault_in_one_leaf_and_beyond_a_value_of_another_feature_is_found():
    model = summed(split(0, 1, 5, split(1, 1, 6, split(2, 1, 7, 8))))

    def served(rows):
        answers = rf.predict(model, rows)
        return [6 if x == 5 and row[2] > 50 else x for x, row in zip(answers, rows)]

    assert check.compare(model, served).status == "failed"


@pytest.mark.parametrize(("feature", "sign"), [(0, 1), (0, -1), (1, 1)])
def test_a_fault_near_one_end_of_an_inner_leaf_is_found(feature, sign):
    rows = [[x, y] for x in (-30, 0, 30) for y in (0, 30)]
    model = rf.fit_tree(rf.regression(rows, [100, 100, 1, 2, 200, 200]))

    def backend(rows):
        pairs = zip(rows, rf.predict(model, rows))
        return [5 if y == 1 and 14 < sign * row[feature] < 14.9999 else y for row, y in pairs]

    assert check.compare(model, backend).status == "failed"


def test_a_small_probability_keeps_its_size_unless_it_is_a_complement():
    model = summed(split(0, 1, -22.3, 0.3), split(1, 1, 0, 0.1), link="logistic", labels=(0, 1))
    floored = serving(model, lambda p: float32(max(p, 4e-7)))
    assert check.compare(in_float32(model), floored).status == "failed"
    assert check.compare(model, serving(model, lambda p: 1 - float32(1 - p))).ok


def test_complements_do_not_pass_if_every_probability_is_small():
    model = evolve(CLASSIFIER, combination=Sum((-30.0,), "logistic"))
    assert not check.compare(model, serving(model, lambda p: 1 - float32(1 - p))).ok


def test_six_decimal_places_do_not_pass_if_the_outputs_differ_only_in_the_seventh():
    model = evolve(with_leaves(BOOSTER, lambda x: x / 1e7), combination=Sum((1.0,)))
    assert not check.compare(model, serving(model, lambda x: round(x, 6))).ok


@pytest.mark.parametrize("model", [BOOSTER, CLASSIFIER, evolve(BOOSTER, combination=Vote())])
def test_missing_trees_are_counted(model):
    (finding,) = check.compare(model, serving(first_rounds(model, 5))).findings
    assert (finding.code, finding.reason) == ("missing-trees", "it stops after 5 of the 12 rounds")


def test_a_wrong_class_is_not_blamed_on_printing_because_the_last_is_right():
    tree = split(0, 1, leaf(0.5101, 0.2901, 0.1998), leaf(0.1103, 0.2899, 0.5998))
    model = evolve(summed(tree, labels=(0, 1, 2)), combination=Vote())
    rounded = serving(model, lambda p: round(p, 2))
    assert codes(check.compare(model, rounded)) == ["rounded-answer"]
    swapped = check.compare(model, lambda rows: [(b, a, c) for a, b, c in rounded(rows)])
    assert "rounded-answer" not in codes(swapped)


def test_the_example_reaches_the_node_that_is_named(monkeypatch):
    """The node is found from a sample of the mismatches, which may miss a second fault."""

    def least_plain(trials, size):
        return [max(trials, key=lambda trial: len(repr(trial.row)))]

    monkeypatch.setattr("purerf.check.comparison.locating.sample", least_plain)
    model, faulty = (summed(split(0, 5, split(1, 1234.5, 1, x), 2 * x)) for x in (2, 9))
    finding = check.compare(model, serving(faulty)).findings[0]
    assert (finding.code, finding.node, finding.expected) == ("leaf-value", 3, 2)


def test_labels_that_differ_within_a_tolerance_are_not_said_to_contradict_their_probabilities():
    one, other = (summed(split(0, 1, x, 2), link="logistic", labels=(0, 1)) for x in (-0.1, 0.1))
    (finding,) = check.equivalent(one, other, tolerance=0.1).findings
    assert (finding.code, finding.reason[:17]) == ("tied-label", "the labels differ")

    def contradicting(rows):
        return rf.predict(other, rows), rf.predict_proba(one, rows)

    assert codes(check.compare(one, contradicting, tolerance=0.1)) == ["label"]


@pytest.mark.parametrize("steps", [0, 20_000], ids=["by reasoning", "by enumeration"])
def test_whole_numbers_are_no_sign_of_float32(monkeypatch, steps):
    monkeypatch.setattr("purerf.check.inputs.boxes.MOST_MERGING_STEPS", steps)
    pairs = (16000000, 16000001), (16000003, 16000002)
    trees = (rf.fit_tree(rf.regression([[0], [1]], targets)) for targets in pairs)
    assert check.equivalent(*trees).status == "failed"
    shifted = (summed(split(0, 1, 0, 1), base=base) for base in (16000000.0, 16000003.0))
    assert check.equivalent(*shifted).status == "failed"


def test_a_proof_whose_bound_is_material_needs_a_tolerance():
    pair = far_from_zero(1e7), in_float32(far_from_zero(1e7))
    assert check.equivalent(*pair).status == "inconclusive"
    assert check.equivalent(*pair, tolerance=20).ok


@pytest.mark.parametrize("model", [BOOSTER, CLASSIFIER, random_model(0, 30, 4)])
def test_what_was_accepted_is_bounded_too(model):
    rounded = with_thresholds(model, float32)
    report = check.equivalent(model, rounded, accept={"float32-threshold": "it is known"})
    assert str(report).startswith("OK: the models agree")
    gap = distance(*(outputs(one, [report.findings[0].row])[0] for one in (model, rounded)))
    assert report.bound < gap <= report.bound_with_accepted


def test_an_explainer_is_held_to_what_a_cast_does_to_the_users_rows():
    tree = rf.fit_tree(rf.regression([[0], [0.2]], [5, 7]))

    def explain(rows):
        return rf.shap_values(tree, rows).values

    assert check.compare_shap(tree, explain, inputs="float32").could_miss < 1e-3
    report = check.compare_shap(tree, explain, inputs="float32", rows=[[0.1], [9]])
    assert (codes(report), report.findings[0].own_rows) == (["float32-input"], 1)


def test_a_base_value_cannot_hide_behind_an_offset():
    model = in_float32(far_from_zero(1e7))

    def explain(rows, shift):
        found = rf.shap_values(model, rows, [[0] * 4])
        return [[*(x for (x,) in row), float32(found.base[0] + shift)] for row in found.values]

    assert check.compare_shap(model, lambda rows: explain(rows, 0), [[0] * 4]).ok
    assert not check.compare_shap(model, lambda rows: explain(rows, 3), [[0] * 4]).ok
