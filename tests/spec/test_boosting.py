"""The laws of gradient boosting and AdaBoost, and their awkward cases."""

from itertools import pairwise
from math import exp, isfinite

import pytest
from hypothesis import given

import purerf as rf
from purerf.spec.predict import leaf_for
from purerf.spec.tree import leaves
from tests import strategies as some
from tests.spec import corollaries as laws

LABELLED = ["classification"]
XOR = rf.classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.mark.parametrize("fit", [rf.fit_gradient_boosting, rf.fit_adaboost])
@pytest.mark.parametrize(
    "law", [laws.zero_weights_are_absent_rows, laws.inputs_are_left_alone, laws.models_are_values]
)
@given(case=some.boosting_cases(LABELLED))
def test_like_any_model(law, fit, case):
    law(fit, *case)


@given(some.boosting_cases(["regression"]))
def test_squared_error_never_rises(case):
    data, parameters = case
    errors = rf.score_by_trees(rf.fit_gradient_boosting(data, **parameters), data)
    constant = rf.score(rf.fit_tree(data, max_depth=0), data)
    # Scores are rounded at the size of the targets, and so may each prediction be off.
    rounding = 2**-51 * max(map(abs, data.targets))
    for before, after in pairwise([constant, *errors]):
        assert after**0.5 <= before**0.5 * (1 + 1e-15) + rounding


@given(some.boosting_cases(), some.keys)
def test_more_rounds_only_add_trees(case, key):
    data, parameters = case
    parameters |= {"key": key, "subsample": 0.7}
    fewer = rf.fit_gradient_boosting(data, **parameters)
    more = rf.fit_gradient_boosting(data, **parameters | {"n_estimators": 5})
    assert more.trees[: len(fewer.trees)] == fewer.trees
    drawn = max(1, int(0.7 * sum(map(bool, data.weights))))
    assert {sum(leaf.count for leaf in leaves(tree)) for tree in more.trees} == {drawn}


def test_each_round_draws_its_own_rows_without_replacement():
    data = rf.regression([[x] for x in range(20)], range(20))
    model = rf.fit_gradient_boosting(data, rf.Key(0), n_estimators=5, subsample=0.5, max_depth=None)
    assert {leaf.count for leaf in leaves(model.trees[0])} == {1}
    assert len({frozenset(rf.to_text(model, tree=n).split()[2::5]) for n in range(5)}) == 5
    with pytest.raises(rf.ParameterError, match="subsample draws at random"):
        rf.fit_gradient_boosting(data, subsample=0.5)


@pytest.mark.parametrize("labels", [[0, 1, 1], [0, 1, 2]])
def test_boosting_on_separable_data(labels):
    data = rf.classification([[0], [1], [2]], labels)
    model = rf.fit_gradient_boosting(data, n_estimators=1000, learning_rate=1)
    for row in data.rows:
        assert isfinite(sum(leaf_for(tree, row).value[0] for tree in model.trees))
    assert rf.predict(rf.loads(rf.dumps(model)), data.rows) == labels


@pytest.mark.parametrize(
    ("targets", "rate"), [([-1.7e308, 1.7e308, 1.7e308], 0.1), ([0, 1, 2], 1000)], ids=str
)
def test_scores_past_the_largest_float_are_an_error(targets, rate):
    with pytest.raises(rf.DataError, match="not a finite float"):
        rf.fit_gradient_boosting(
            rf.regression([[0], [1], [2]], targets), n_estimators=200, learning_rate=rate
        )


def test_a_label_that_a_fold_lacks_is_never_predicted():
    train, _ = rf.train_test_split(rf.classification([[0], [1], [2]], "aab"), rf.Key(0), 2)
    assert rf.predict(rf.fit_gradient_boosting(train), [[2]]) == list(train.targets)


@given(some.boosting_cases(LABELLED))
def test_adaboost_leaves_its_last_tree_no_better_than_chance(case):
    """At rate 1, the new weights give the last tree an error of exactly (k - 1) / k."""
    data, parameters = case
    model = rf.fit_adaboost(data, **parameters | {"learning_rate": 1})
    weights, labels = data.weights, data.schema.labels
    for tree, tree_weight in zip(
        model.trees[: -1 if model.stopped else None], model.combination.tree_weights
    ):
        values = [leaf_for(tree, row).value for row in data.rows]
        wrong = [labels[s.index(max(s))] != target for s, target in zip(values, data.targets)]
        weights = [weight * exp(tree_weight * missed) for weight, missed in zip(weights, wrong)]
        error = sum(weight for weight, missed in zip(weights, wrong) if missed) / sum(weights)
        assert error == pytest.approx(1 - 1 / len(labels))


def test_adaboost_with_a_perfect_first_stump():
    model = rf.fit_adaboost(rf.classification([[0], [1]], "ab"))
    assert (model.stopped, model.combination.tree_weights, rf.predict(model, [[0], [1]])) == (
        "perfect tree",
        (1,),
        ["a", "b"],
    )


@given(some.boosting_cases(LABELLED))
def test_a_perfect_tree_outvotes_all_before_it(case):
    model = rf.fit_adaboost(case[0], **case[1])
    assert model.stopped != "perfect tree" or rf.score(model, case[0]) == 1


def test_adaboost_on_xor():
    model = rf.fit_adaboost(XOR)
    assert (model.stopped, rf.score(model, XOR)) == ("no better than chance", 0.5)


def test_adaboost_at_rate_50():
    data = rf.noisy_diagonal(rf.Key(0))
    model = rf.loads(rf.dumps(rf.fit_adaboost(data, learning_rate=50)))
    assert model.stopped == "weights vanished"
    assert all(sum(output) == pytest.approx(1) for output in rf.predict_proba(model, data.rows))
