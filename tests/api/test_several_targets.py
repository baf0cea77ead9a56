"""Several targets in every part of the library, and the errors for what they do not suit."""

from random import Random

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.api.targets import for_target
from purerf.spec.tree import Leaf, preorder
from tests.check.faults import replaced

KEY = rf.Key(0)
_random = Random(0)
ROWS = [[_random.random(), _random.random(), _random.choice("pqr")] for _ in range(60)]
# The second target is a billion times as large as the first.
DATA = rf.regression(ROWS, [(a + (c == "p"), 1e9 * b) for a, b, c in ROWS])
FOREST = rf.fit_forest(DATA, KEY, n_estimators=3, max_depth=4)


def test_a_saved_model_opens_whole():
    assert rf.loads(rf.dumps(FOREST)) == FOREST
    assert FOREST.schema.targets == ("y0", "y1")


def test_scores_are_means_over_the_targets():
    for metric in "mean_squared_error", "mean_absolute_error", "r2":
        columns = [rf.regression(ROWS, column) for column in zip(*DATA.targets)]
        each = [rf.score(for_target(FOREST, at), one, metric) for at, one in enumerate(columns)]
        assert rf.score(FOREST, DATA, metric) == pytest.approx(sum(each) / 2, rel=1e-15)


def test_shap_values_and_quantiles_are_those_of_each_target():
    together = rf.shap_values(FOREST, ROWS[:4]).values
    for at in range(2):
        alone = rf.shap_values(for_target(FOREST, at), ROWS[:4]).values
        assert [[pair[at] for pair in row] for row in together] == [
            [y for (y,) in row] for row in alone
        ]
    (weights,) = rf.neighbour_weights(FOREST, DATA, ROWS[:1])
    (found,) = rf.predict_quantiles(FOREST, DATA, ROWS[:1], [1e-9, 1 - 1e-9])
    columns = list(zip(*(DATA.targets[row] for row in weights)))
    assert found == (tuple(map(min, columns)), tuple(map(max, columns)))


def test_importance_is_the_fall_in_impurity():
    tree = rf.fit_tree(DATA, max_depth=3)
    error_of = [rf.score(rf.fit_tree(DATA, max_depth=0), DATA), rf.score(tree, DATA)]
    total = sum(rf.impurity_importance(tree, normalize=False).values())
    assert total == pytest.approx(error_of[0] - error_of[1], rel=1e-12)


def with_a_wrong_small_target():
    """The error is a trillionth of the large target's size."""
    nodes = preorder(FOREST.trees[0])
    position, leaf = next((at, one) for at, one in enumerate(nodes) if isinstance(one, Leaf))
    wrong = evolve(leaf, value=(leaf.value[0] + 1e-3, leaf.value[1]))
    return evolve(FOREST, trees=(replaced(FOREST.trees[0], position, wrong), *FOREST.trees[1:]))


CHECKS = {
    "audit": lambda model: check.audit(model, DATA),
    "compare": lambda model: check.compare(FOREST, lambda rows: rf.predict(model, rows)),
    "compare_shap": lambda model: check.compare_shap(
        FOREST, lambda x: rf.shap_values(model, x).values
    ),
    "equivalent": lambda model: check.equivalent(FOREST, model),
}


@pytest.mark.parametrize("name", CHECKS)
def test_a_large_target_hides_no_error_in_a_small_one(name):
    assert CHECKS[name](FOREST).status == "passed"
    assert CHECKS[name](with_a_wrong_small_target()).status == "failed"


def test_a_backend_that_swaps_or_drops_a_target_fails():
    assert not check.compare(FOREST, lambda x: [y[::-1] for y in rf.predict(FOREST, x)]).ok
    assert not check.compare(FOREST, lambda x: [y[0] for y in rf.predict(FOREST, x)]).ok


def test_the_proofs_take_a_target_by_name():
    tree = rf.fit_tree(rf.regression([[0], [1]], [(1, 9), (2, 5)]))
    assert [check.monotone(tree, [1], label=name).ok for name in ("y0", "y1", None)] == [
        True,
        False,
        False,
    ]
    found = check.bounds(tree, label="y1")
    assert (found.low, found.high) == (5, 9)
    with pytest.raises(rf.ParameterError, match="names a target"):
        check.bounds(tree)


@pytest.mark.parametrize(
    ("targets", "message"),
    [
        ([(1, 2), (3,)], "row 1: .* tuple of 2 numbers"),
        ([(1, 2), 3], "row 1: .* tuple of 2 numbers"),
        ([3, (1, 2)], "row 1"),
        ([(), ()], "one or more"),
        ([(1, 2), (3, None)], "row 1: the target is missing"),
        ([(1, 2), (3, float("inf"))], "row 1"),
        ([(1, 2), (3, "four")], "row 1"),
        ([(1, (2, 3)), (3, (4, 5))], "flat"),
    ],
)
def test_bad_targets(targets, message):
    with pytest.raises(rf.DataError, match=message):
        rf.regression([[0], [1]], targets)


@pytest.mark.parametrize(
    ("fit", "parameters", "cause"),
    [
        (rf.fit_gradient_boosting, {}, "boosting"),
        (rf.fit_newton_boosting, {}, "boosting"),
        (rf.fit_tree, {"criterion": "absolute_error"}, "criterion='absolute_error'"),
        (rf.fit_tree, {"criterion": "poisson"}, "criterion='poisson'"),
        (rf.fit_tree, {"monotonic_cst": {0: 1}}, "monotonic_cst"),
    ],
)
def test_what_is_defined_for_one_target_refuses_several(fit, parameters, cause):
    with pytest.raises(rf.ParameterError, match=f"{cause} takes one number"):
        fit(DATA, **parameters)


def test_data_with_another_number_of_targets_is_refused():
    for targets in [y for y, _ in DATA.targets], [(*pair, 0) for pair in DATA.targets]:
        for function in rf.score, rf.out_of_bag, check.audit:
            with pytest.raises(rf.DataError, match="targets in tuples of 2"):
                function(FOREST, rf.regression(ROWS, targets))
