"""The laws of losses, bins, second-order boosting and early stopping."""

from collections import Counter
from fractions import Fraction
from math import exp, log

import pytest
from attrs import evolve
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf.api.objectives import LOSSES
from purerf.spec.boosting.bins import bin_edges
from purerf.spec.boosting.losses import LogLoss
from purerf.spec.boosting.other_losses import AbsoluteLoss, HuberLoss, QuantileLoss, TweedieLoss
from purerf.spec.boosting.second_order import SecondOrder
from purerf.spec.boosting.sums import linked, softmax
from purerf.spec.keys import permutation
from purerf.spec.predict import leaf_for
from purerf.spec.support.quantiles import quantile
from purerf.spec.tree import leaves, preorder
from tests import strategies as some

BOOSTERS = pytest.mark.parametrize("fit", [rf.fit_gradient_boosting, rf.fit_newton_boosting])
LINE = [[0], [1], [2], [3]]
STEP = 1e-5


def derivative(function, at):
    return (function(at + STEP) - function(at - STEP)) / (2 * STEP)


REGRESSION_LOSSES = [kind() for kind in LOSSES.values() if kind is not LogLoss]


@pytest.mark.parametrize(
    "loss", [*REGRESSION_LOSSES, QuantileLoss(0.2), HuberLoss(2.5), TweedieLoss(1.2)], ids=repr
)
@settings(max_examples=30)
@given(st.floats(0.1, 9), st.floats(-2, 2))
def test_each_gradient_and_hessian_is_its_losses_derivative(loss, target, score):
    def of(method):
        return lambda score: method(target, linked(loss.link, score))

    kinks = 0, getattr(loss, "huber_delta", 0)
    assume(all(abs(abs(target - score) - kink) > 2 * STEP for kink in kinks))
    assert of(loss.gradient)(score) == pytest.approx(derivative(of(loss.value), score), abs=1e-7)
    second = derivative(of(loss.gradient), score)
    is_piecewise_linear = isinstance(loss, AbsoluteLoss | QuantileLoss | HuberLoss) and second == 0
    expected = 1 if is_piecewise_linear else second
    assert of(loss.hessian)(score) == pytest.approx(expected, abs=1e-7)


@given(st.lists(st.floats(-3, 3), min_size=2, max_size=4), st.integers(0, 1))
def test_the_derivatives_of_log_loss(scores, label):
    def outputs(score):
        return softmax([score, *scores[1:]])

    def value(score):
        return sum(LogLoss().value(k == label, p) for k, p in enumerate(outputs(score)))

    def gradient(score):
        return LogLoss().gradient(label == 0, outputs(score)[0])

    hessian = LogLoss().hessian(label == 0, outputs(scores[0])[0])
    assert gradient(scores[0]) == pytest.approx(derivative(value, scores[0]), abs=1e-8)
    assert hessian == pytest.approx(derivative(gradient, scores[0]), abs=1e-8)


weighted_values = st.lists(st.tuples(st.integers(-5, 5), st.integers(1, 4)), min_size=1, max_size=9)


@pytest.mark.parametrize("method", ["inverted_cdf", "averaged_inverted_cdf"])
@given(weighted_values, st.sampled_from([0.125, 0.25, 0.5, 0.75]))
def test_a_quantile_minimises_the_quantile_loss(method, pairs, level):
    def total(prediction):
        return sum(weight * QuantileLoss(level).value(y, prediction) for y, weight in pairs)

    found = float(quantile(*zip(*pairs), level, method))
    assert total(found) == min(map(total, range(-5, 6)))


fractions = st.integers(-40, 40).map(lambda quarters: Fraction(quarters, 4))


@given(fractions, st.integers(1, 9), st.integers(0, 3), st.integers(0, 3), fractions)
def test_no_step_is_better_than_the_second_order_step(gradient, hessian, l1, l2, other):
    def change(step):
        return gradient * step + (hessian + l2) * step**2 / 2 + l1 * abs(step)

    criterion = SecondOrder(reg_lambda=l2, reg_alpha=l1)
    step = criterion.step(gradient, Fraction(hessian))
    assert criterion.objective(gradient, Fraction(hessian)) == 2 * change(step)
    assert change(step) <= min(change(other), change(step + other / 1000))


@given(some.boosting_cases(["regression"]), some.keys, st.sampled_from([1, 0.7]))
def test_second_order_boosting_with_no_penalty_is_gradient_boosting(case, key, subsample):
    data, parameters = case
    parameters |= {"key": key, "subsample": subsample}
    newton = rf.fit_newton_boosting(data, **parameters, reg_lambda=0, min_child_weight=0)
    gradient = rf.fit_gradient_boosting(data, **parameters)
    assert (newton.trees, newton.gains) == (gradient.trees, gradient.gains)


@given(some.boosting_cases())
def test_with_a_bin_for_each_value_rows_are_divided_as_by_the_exact_search(case):
    data, parameters = case
    rows = [row for row, weight in zip(data.rows, data.weights) if weight]
    exact, binned = (
        rf.fit_newton_boosting(data, **parameters, min_child_weight=0, max_bins=max_bins)
        for max_bins in (None, max(2, len(rows)))
    )
    for one, other in zip(exact.trees, binned.trees, strict=True):
        assert [leaf_for(one, row) for row in rows] == [leaf_for(other, row) for row in rows]


@given(weighted_values, st.integers(2, 5))
def test_no_bin_is_heavier_than_its_part_apart_from_its_last_value(pairs, max_bins):
    edges, total = bin_edges(*zip(*pairs), max_bins, "lower"), sum(weight for _, weight in pairs)
    assert len(edges) < max_bins
    inner = Counter()
    for value, weight in pairs:
        if value not in (*edges, max(pairs)[0]):
            inner[sum(edge < value for edge in edges)] += weight
    assert all(weight * max_bins < total for weight in inner.values())


@BOOSTERS
@pytest.mark.parametrize("loss", [name for name in LOSSES if name != "log_loss"])
@settings(max_examples=12)
@given(some.datasets(["regression"], targets=[st.integers(1, 9)], weights=some.MILD_WEIGHTS))
def test_every_loss_by_the_definition_and_after_saving(fit, loss, data):
    model = fit(data, loss=loss, n_estimators=3, max_depth=2)
    literal = fit(data, loss=loss, n_estimators=3, max_depth=2, search=rf.literal_search)
    assert rf.dumps(model) == rf.dumps(literal)
    assert rf.loads(rf.dumps(model)) == model


@BOOSTERS
@pytest.mark.parametrize(("loss", "target"), [("poisson", -1), ("tweedie", -0.5), ("gamma", 0)])
def test_a_target_outside_the_domain_is_an_error_that_names_its_row(fit, loss, target):
    with pytest.raises(rf.DataError, match=f"row 2: the target is {target}.*{loss}"):
        fit(rf.regression(LINE, [1, 2, target, 3]), loss=loss)


def test_a_negative_count_is_an_error_for_a_tree_too():
    with pytest.raises(rf.DataError, match=r"row 1: .* criterion='poisson'"):
        rf.fit_tree(rf.regression(LINE, [1, -2, 0, 3]), criterion="poisson")


@BOOSTERS
def test_offsets_are_exposures_under_a_log_link(fit):
    exposures, rows = [1, 10, 2, 20], [[0], [0], [1], [1]]
    offsets = list(map(log, exposures))
    model = fit(
        rf.regression(rows, [3, 30, 1, 10], offsets=offsets), loss="poisson", n_estimators=300
    )
    assert rf.predict(model, rows) == pytest.approx([3, 3, 0.5, 0.5])
    assert rf.predict(model, rows, offsets) == pytest.approx([3, 30, 1, 10])
    assert list(rf.staged_predict(model, rows, offsets))[-1] == rf.predict(model, rows, offsets)


@given(some.boosting_cases())
def test_boosting_on_from_a_models_scores_as_offsets_adds_the_same_trees(case):
    data, parameters = case
    first = rf.fit_newton_boosting(data, **parameters | {"n_estimators": 1})
    both = rf.fit_newton_boosting(data, **parameters | {"n_estimators": 2})
    started = evolve(data, offsets=tuple(rf.backends.raw_scores(first, data.rows)))
    second = rf.fit_newton_boosting(started, **parameters | {"n_estimators": 1})
    assert first.trees + second.trees == both.trees


def test_only_boosting_on_a_loss_takes_offsets():
    with pytest.raises(rf.ParameterError, match="offsets"):
        rf.fit_tree(rf.regression(LINE, range(4), offsets=[1] * 4))
    with pytest.raises(rf.ParameterError, match="offsets"):
        rf.predict(rf.fit_tree(rf.regression(LINE, range(4))), LINE, [1] * 4)


@pytest.mark.parametrize("search", [rf.fast_search, rf.literal_search])
@pytest.mark.parametrize(
    ("parameters", "values"),
    [
        # The gradients are 3, 3, -1 and -5. With a penalty of 1, the middle split gains 24.
        ({}, [-2, 2]),
        ({"reg_lambda": 0}, [-3, 3]),
        ({"reg_alpha": 3}, [-1, 1]),
        ({"reg_alpha": 6}, [0]),
        ({"min_split_gain": 24}, [-2, 2]),
        ({"min_split_gain": 24.001}, [0]),
        ({"min_child_weight": 2}, [-2, 2]),
        ({"min_child_weight": 2.001}, [0]),
        ({"max_delta_step": 0.5}, [-0.5, 0.5]),
        ({"monotonic_cst": [-1]}, [0]),
    ],
    ids=str,
)
def test_one_round_by_hand(search, parameters, values):
    data, one_stump = rf.regression(LINE, [0, 0, 4, 8]), {"n_estimators": 1, "max_depth": 1}
    model = rf.fit_newton_boosting(data, **one_stump, **parameters, learning_rate=1, search=search)
    assert [leaf.value[0] for leaf in leaves(model.trees[0])] == values


def test_each_tree_draws_its_own_columns():
    data = rf.regression([[x] * 6 for x in range(4)], range(4))
    model = rf.fit_newton_boosting(data, rf.Key(0), n_estimators=8, colsample_bytree=0.34)
    for number, tree in enumerate(model.trees):
        used = {node.feature for node in preorder(tree) if not isinstance(node, rf.Leaf)}
        assert set() < used <= set(permutation(rf.Key(0, number, 0), 6, 2))


@BOOSTERS
def test_early_stopping_gives_the_model_of_the_best_number_of_rounds(fit):
    train, held_out = rf.train_test_split(rf.noisy_diagonal(rf.Key(0), 200, noise=0.2), rf.Key(1))
    model = fit(train, n_estimators=30, learning_rate=0.5)
    losses = rf.score_by_trees(model, held_out, metric="log_loss")
    best = 1 + losses.index(min(losses))
    assert 1 < best < 30
    cut = rf.stop_early(model, held_out)
    assert rf.dumps(cut) == rf.dumps(fit(train, n_estimators=best, learning_rate=0.5))


def test_a_poisson_model_starts_at_the_logarithm_of_the_mean():
    model = rf.fit_newton_boosting(rf.regression(LINE, [0, 1, 2, 9]), loss="poisson")
    assert exp(model.combination.base[0]) == pytest.approx(3)
