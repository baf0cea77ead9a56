"""By default, boosting on rare and extreme targets does not diverge."""

from functools import partial
from math import exp, fsum
from operator import itemgetter

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf import check
from purerf.api.objectives import LOSSES
from purerf.api.predict import outputs
from purerf.spec.boosting.other_losses import PoissonLoss
from purerf.spec.boosting.stopping import held_out_losses
from purerf.spec.tree import leaves

BOOSTERS = pytest.mark.parametrize("fit", [rf.fit_gradient_boosting, rf.fit_newton_boosting])
LINE = [[x] for x in range(1000)]
RARE_COUNT = rf.regression(LINE, [0] * 999 + [1000])
# The last two rows cannot be told apart, so their leaf should predict a probability of a half.
RARE_CLASS = rf.classification([[0], [1], [1]], "aab", weights=[10**9, 10**6, 10**6])


@BOOSTERS
@pytest.mark.parametrize("loss", ["poisson", "tweedie"])
def test_a_rare_count_is_approached_from_below(fit, loss):
    stages = [last for (last,) in rf.staged_predict(fit(RARE_COUNT, loss=loss), LINE[-1:])]
    assert 900 < stages[-1] <= max(stages) <= 1000


@BOOSTERS
def test_a_rare_small_amount_is_approached_from_above(fit):
    data = rf.regression([[0], [1]], [1e6, 1], weights=[1e12, 1e8])
    stages = [last for (last,) in rf.staged_predict(fit(data, loss="gamma"), [[1]])]
    assert 1 <= min(stages) <= stages[-1] < 1.1


@BOOSTERS
def test_a_rare_class_gets_its_probability(fit):
    ((_, probability),) = rf.predict_proba(fit(RARE_CLASS), [[1]])
    assert probability == pytest.approx(0.5, abs=1e-3)


@BOOSTERS
def test_one_round_at_full_rate(fit):
    model = fit(RARE_COUNT, loss="poisson", n_estimators=1, learning_rate=1)
    assert rf.predict(model, LINE[-1:]) == [pytest.approx(exp(4))]


@BOOSTERS
def test_a_loss_of_your_own_with_a_log_link_is_clipped_too(fit):
    class Counts(rf.Loss):
        link, gradient, hessian = "exp", PoissonLoss.gradient, PoissonLoss.hessian

    options = {"data": RARE_COUNT, "n_estimators": 2}
    assert fit(**options, loss=Counts()).trees == fit(**options, loss="poisson").trees


@BOOSTERS
def test_a_long_step_that_is_right_is_kept(fit):
    data = rf.classification([[0], [1]], "ab", weights=[10**9, 10**6])
    model = fit(data, n_estimators=1)
    assert leaves(model.trees[0])[1].value[0] > 40
    assert model == fit(data, n_estimators=1, clip_overshoot=False)


def test_two_rare_classes_do_not_overtake_each_other_in_turn():
    data = rf.classification([[0], [0], [1]], "abc", weights=[1, 2, 1000])
    ((first, second, _),) = rf.predict_proba(rf.fit_gradient_boosting(data), [[0]])
    assert (first, second) == pytest.approx((1 / 3, 2 / 3), abs=1e-2)


# Groups of equal rows, some of them a million times as heavy as others.
sizes = st.sampled_from([1, 1, 1, 2, 30, 1000, 10**6])
amounts = st.sampled_from([1e-9, 1e-3, 1, 2, 7, 1e3, 1e9]) | st.floats(1e-3, 1e3)
TARGETS = dict.fromkeys(LOSSES, st.just(0) | amounts | amounts.map(float).map(lambda y: -y)) | {
    "log_loss": st.sampled_from("aaaabbcde"),
    "poisson": st.just(0) | amounts,
    "tweedie": st.just(0) | amounts,
    "gamma": amounts,
}


@st.composite
def rare_and_extreme(draw, loss, *, ties=True):
    group = st.tuples(st.tuples(st.integers(0, 3), st.integers(0, 1)), TARGETS[loss], sizes)
    groups = draw(
        st.lists(group, min_size=2, max_size=8, unique_by=None if ties else itemgetter(0))
    )
    rows, targets, weights = zip(*groups)
    return (rf.classification if loss == "log_loss" else rf.regression)(
        rows, targets, None, weights
    )


def losses_before_and_after(model, data):
    """The training loss of the constant that the model starts from, and of the whole model."""
    combination = model.combination
    constant = [combination.output(combination.base, len(data.schema.labels))] * len(data.rows)
    return held_out_losses(model.training.loss, data, [constant, outputs(model, data.rows)])


# These leaves do not minimise their loss, which shows where rows cannot be told apart.
INEXACT_LEAVES = [
    (rf.fit_newton_boosting, "quantile"),
    (rf.fit_newton_boosting, "huber"),
    (rf.fit_gradient_boosting, "huber"),
]


@BOOSTERS
@pytest.mark.parametrize("loss", LOSSES)
@settings(max_examples=25)
@given(st.data())
def test_default_boosting_ends_no_worse_than_a_constant(fit, loss, drawn):
    data = drawn.draw(rare_and_extreme(loss, ties=(fit, loss) not in INEXACT_LEAVES))
    constant, boosted = losses_before_and_after(fit(data, loss=loss), data)
    assert boosted <= constant + 1e-9 * abs(constant) + 1e-15 * fsum(data.weights)


def test_interpolated_quantiles_of_tied_rows_can_do_worse_than_a_constant():
    data = rf.regression([[0], [0], [1]], [0, 10, 9])
    fit = partial(rf.fit_newton_boosting, data, loss="quantile")
    constant, boosted = losses_before_and_after(fit(), data)
    assert constant < boosted
    constant, boosted = losses_before_and_after(fit(quantile_method="inverted_cdf"), data)
    assert boosted <= constant


@BOOSTERS
@pytest.mark.parametrize(("data", "loss"), [(RARE_COUNT, "poisson"), (RARE_CLASS, "log_loss")])
def test_without_clipping_it_ends_worse(fit, data, loss):
    constant, boosted = losses_before_and_after(fit(data, loss=loss, clip_overshoot=False), data)
    assert boosted > 2 * abs(constant)


@BOOSTERS
@pytest.mark.parametrize("loss", ["poisson", "gamma", "tweedie", "log_loss"])
@settings(max_examples=15)
@given(st.data(), st.sampled_from([0.1, 1]), st.sampled_from([None, [1, 0], [-1, 1]]))
def test_clipped_models_are_the_definitions_and_pass_the_audit(fit, loss, drawn, rate, directions):
    data = drawn.draw(rare_and_extreme(loss))
    assume(directions is None or len(data.schema.labels) <= 2)
    options = {"loss": loss, "n_estimators": 3, "learning_rate": rate, "monotonic_cst": directions}
    model = fit(data, **options)
    assert rf.dumps(model) == rf.dumps(fit(data, **options, search=rf.literal_search))
    assert check.audit(rf.loads(rf.dumps(model)), data).ok
    if directions and len(data.schema.labels) != 1:
        assert check.monotone(model, {at: one for at, one in enumerate(directions) if one}).ok


@BOOSTERS
@pytest.mark.parametrize("clips", [True, False])
@pytest.mark.parametrize(("data", "loss"), [(RARE_COUNT, "poisson"), (RARE_CLASS, "log_loss")])
def test_the_audit_holds_a_model_to_its_own_setting(fit, clips, data, loss):
    model = fit(data, loss=loss, n_estimators=1, clip_overshoot=clips)
    assert check.audit(model, data).ok
    assert check.audit(model, data, clip_overshoot=not clips).status == "failed"
