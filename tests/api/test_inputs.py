"""What the library accepts, and what it says about the rest."""

import subprocess
import sys
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from math import inf, nan

import pytest

import purerf as rf

LABELLED = rf.classification([[1, "a"], [2, "b"], [3, "a"]], "xyx", names=["size", "kind"])
NUMBERS = rf.regression([[1], [2]], [1, 2])


def test_any_iterable_of_sequences_will_do():
    data = rf.classification((range(x, x + 2) for x in (0, 5)), iter([1.0, 2.0]))
    assert (data.rows, repr(data.targets)) == (((0, 1), (5, 6)), "(1, 2)")


def test_numbers_of_other_types():
    values = [Decimal("0.5"), Fraction(1, 4), True, IntEnum("Level", "LOW").LOW, nan, 2**53 + 1]
    data = rf.regression([[value] for value in values], [0] * 6)
    assert [value for (value,) in data.rows] == [0.5, 0.25, 1, 1, None, 2**53 + 1]


def test_numbers_can_be_declared_categories():
    data = rf.classification([[1], [2.0], [3]], "aba", names=["zone"], categorical=["zone"])
    tree = rf.loads(rf.dumps(rf.fit_tree(data)))
    assert rf.to_text(tree).startswith("zone in {2}: 'b'")
    assert rf.predict(tree, [[2], [2.0], [2.5], [-inf], [None]]) == list("bbaaa")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([], []), "no rows"),
        (([[]], [0]), "no columns"),
        ((5, [0]), "rows must be a sequence"),
        (([1, 2], [0, 1]), "row 0 is 1, not a sequence"),
        ((["ab", "cd"], [0, 1]), "row 0 is 'ab', not a sequence"),
        (([{"a": 1}], [0]), "not a sequence"),
        (([[1], [1, 2]], [0, 1]), "row 1 must have one value for each column: 1, not 2"),
        (([[1], [2]], [0]), "each row needs one label: 2, not 1"),
        (([[1], ["2"], [3]], [0, 1, 0]), "row 1, column 'x0': '2' does not go with 1"),
        (([[1], [b"2"]], [0, 1]), "row 1, column 'x0': b'2' is neither"),
        (([[1], [10**400]], [0, 1]), "row 1, column 'x0': .* beyond the largest float"),
        (([[1], [2]], [0, 0.5]), "row 1: the label 0.5 is not whole"),
        (([[1], [2]], [0, True]), "row 1, label: True does not go with 0"),
        (([[1, 2]], [0], ["a"]), "1 names for 2 columns"),
        (([[1, 2]], [0], ["a", "a"]), "two columns are named 'a'"),
        (([[1]], [0], None, [inf]), "row 0: the weight inf"),
        (([[1]], [0], None, [nan]), "row 0: the weight is missing"),
    ],
)
def test_bad_data(arguments, cause):
    with pytest.raises(rf.DataError, match=cause):
        rf.classification(*arguments)


@pytest.mark.parametrize("target", [inf, nan, None, "1"])
def test_regression_targets_are_finite(target):
    with pytest.raises(rf.DataError, match="row 1: the target"):
        rf.regression([[1], [2]], [0, target])


@pytest.mark.parametrize(
    "parameters",
    [
        {"criterion": "squared_error"},
        {"max_depth": -1},
        {"max_depth": 2.5},
        {"min_samples_split": 1},
        {"min_samples_leaf": 1.5},
        {"min_weight_fraction_leaf": 0.6},
        {"max_leaf_nodes": 0},
        {"class_weight": "even"},
        {"class_weight": {"no such label": 2}},
        {"monotonic_cst": [1]},
        {"monotonic_cst": [2, 0]},
        {"monotonic_cst": {"colour": 1}},
        {"reg_lambda": 1},
        {"splitter": "optimal"},
        {"min_impurity_decrease": nan},
        {"max_features": 3},
        {"max_features": 0.0},
        {"max_features": True},
        {"max_features": "half"},
        {"thresholds": "upper"},
        {"n_estimators": 0},
        {"bootstrap": "no"},
        {"max_samples": 4},
        {"max_samples": 2, "bootstrap": False},
        {"voting": "loud"},
        {"batches": 0},
    ],
    ids=str,
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(rf.ParameterError, match=next(iter(parameters))):
        rf.fit_forest(LABELLED, rf.Key(0), **parameters)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: rf.fit_tree(LABELLED, max_features=1), "needs key="),
        (lambda: rf.fit_forest(LABELLED), "needs (a )?key"),
        (lambda: rf.fit_forest(LABELLED, random_state=1), "comes from key="),
        (lambda: rf.fit_tree(LABELLED, sample_weight=[1]), "weights go in the data"),
        (lambda: rf.fit_gradient_boosting(LABELLED, reg_lambda=1), "for fit_newton_boosting"),
        (lambda: rf.predict(rf.fit_tree(LABELLED), LABELLED), "pass its .rows"),
        (lambda: rf.classification([[1], [2]], [[0], [1]]), "one flat sequence"),
        (lambda: rf.fit_forest(LABELLED, 42), r"Key\(42\)"),
        (lambda: rf.fit_tree([[1]]), "must be a Dataset"),
        (lambda: rf.fit_forest(NUMBERS, rf.Key(0), voting="hard"), "regression has none"),
        (lambda: rf.predict_proba(rf.fit_tree(NUMBERS), [[1]]), "no class probabilities"),
        (lambda: rf.predict([[1]], rf.fit_tree(NUMBERS)), "expected a purerf model"),
        (
            lambda: rf.predict(rf.fit_tree(LABELLED), [[1]]),
            "row 0 must have one value for each column",
        ),
        (lambda: rf.predict(rf.fit_tree(LABELLED), [["1", "a"]]), "'size': .* numbers, not '1'"),
        (lambda: rf.predict(rf.fit_tree(LABELLED), [[1, 2]]), "'kind': .* text, not 2"),
    ],
)
def test_mistakes_are_value_errors_that_say_what_is_wrong(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()


@pytest.mark.parametrize(("task", "expected"), [("classification", 5), ("regression", 11)])
def test_default_feature_draw(task, expected):
    data = getattr(rf, task)([range(35)], [0])
    assert rf.fit_forest(data, rf.Key(0), n_estimators=1).training.limits.max_features == expected


def test_a_forest_prints_as_a_summary():
    forest = rf.fit_forest(LABELLED, rf.Key(0), bootstrap=False, max_features=None)
    assert repr(forest) == "<Forest: classification, trees=100, leaves=200>"


def test_importing_needs_attrs_alone():
    code = "import sys; old = {*sys.modules}; import purerf; print(*{*sys.modules} - old)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert {name for name in packages if name[0] != "_"} == {"attr", "attrs", "purerf"}
