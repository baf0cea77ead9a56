"""At the ends of the floats, every function gives a result or an `InputError`."""

import json
import sys
from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import inf, nan

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import purerf as rf
from purerf import check
from purerf.api.objectives import LOSSES
from tests.spec.test_overshoot import BOOSTERS, LINE, RARE_COUNT
from tests.test_docs import ROOT

COUNTS = rf.regression([[0], [1]], [1, 3])


@BOOSTERS
def test_a_step_that_overflows_is_an_error_that_names_the_row(fit):
    options = {"n_estimators": 1, "learning_rate": 1, "clip_overshoot": False}
    data = rf.regression([[0], [1]], [0, 10**6], weights=[10**6, 10])
    model = fit(data, loss="poisson", **options)
    with pytest.raises(rf.DataError, match=r"row 1: .* too large .* exp link"):
        rf.predict(model, [[0], [1]])


@pytest.mark.parametrize("predict", [rf.predict, lambda *a, **k: list(rf.staged_predict(*a, **k))])
def test_an_offset_that_overflows_is_an_error_that_names_the_row(predict):
    model = rf.fit_newton_boosting(COUNTS, loss="poisson", n_estimators=2)
    with pytest.raises(rf.DataError, match=r"row 1: .* raw score of 1000"):
        predict(model, COUNTS.rows, offsets=[0, 1000])


def diverged():
    options = {"n_estimators": 1, "learning_rate": 1, "clip_overshoot": False}
    return rf.fit_gradient_boosting(RARE_COUNT, loss="poisson", **options)


@pytest.mark.parametrize(
    "analyse",
    [
        lambda model: rf.predict(model, LINE),
        lambda model: rf.score(model, RARE_COUNT),
        lambda model: rf.permutation_importance(model, RARE_COUNT, rf.Key(0)),
        lambda model: rf.partial_dependence(model, RARE_COUNT, 0),
        lambda model: rf.stop_early(model, RARE_COUNT),
    ],
)
def test_no_analysis_of_a_diverged_model_is_infinite(analyse):
    with pytest.raises(rf.DataError, match="too large for a float"):
        analyse(diverged())


def test_early_stopping_keeps_the_rounds_before_a_model_diverges():
    data = rf.regression([[0], [1]], [1, 1e3], weights=[100, 1])
    options = {"loss": "poisson", "learning_rate": 1, "n_estimators": 2, "clip_overshoot": False}
    model = rf.fit_gradient_boosting(data, **options)
    huge = json.loads(rf.dumps(model))
    huge["trees"][1][-1]["value"] = [1000.0]
    assert rf.stop_early(rf.loads(json.dumps(huge)), data).rounds == 1


extremes = st.sampled_from([1e308, 1.7e308, 1e154, 700, 3, 1, 1e-308, 5e-324])
signed = st.just(0) | extremes | extremes.map(lambda number: -number)
FITS = [
    rf.fit_tree,
    partial(rf.fit_forest, key=rf.Key(0), n_estimators=2),
    partial(rf.fit_adaboost, n_estimators=2),
    *(
        partial(fit, n_estimators=2, loss=loss)
        for fit in (rf.fit_gradient_boosting, rf.fit_newton_boosting)
        for loss in LOSSES
    ),
]


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.tuples(st.integers(0, 2)), signed, extremes, signed), min_size=2),
    st.sampled_from(FITS),
    st.booleans(),
)
@example([((0,), 1e308, 1e308, 0), ((1,), -1e308, 1e308, 0)], FITS[-1], False)
def test_our_own_extreme_models_pass_the_audit_or_are_refused(samples, fit, has_offsets):
    rows, targets, weights, offsets = zip(*samples)
    columns = {"weights": weights, "offsets": offsets if has_offsets else None}
    labels = [target > 0 for target in targets]
    for make, answers in (rf.regression, targets), (rf.classification, labels):
        with suppress(rf.InputError):
            data = make(rows, answers, **columns)
            model = fit(data)
            with suppress(rf.InputError):
                rf.stop_early(model, data)
            assert check.audit(model, data).ok


@pytest.mark.parametrize(
    "huge", [10**400, -(10**400), Fraction(10**400, 3)], ids=["high", "low", "ratio"]
)
@pytest.mark.parametrize(
    ("name", "others"),
    [
        ("max_delta_step", {}),
        ("max_features", {}),
        ("learning_rate", {}),
        ("reg_lambda", {}),
        ("alpha", {"loss": "quantile"}),
        ("huber_delta", {"loss": "huber"}),
        ("tweedie_variance_power", {"loss": "tweedie"}),
    ],
)
def test_a_parameter_too_large_for_a_float(huge, name, others):
    with pytest.raises(rf.ParameterError, match=name):
        rf.fit_newton_boosting(COUNTS, **{name: huge}, **others)


def places_in(value):
    """Each container and key that holds a number or text. Of a list, only the first item counts."""
    for key in list(value) if isinstance(value, dict) else range(len(value))[:1]:
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])
        else:
            yield value, key


@pytest.mark.parametrize("extreme", [10**400, nan, inf], ids=["huge", "nan", "inf"])
def test_an_extreme_number_anywhere_in_a_file_is_refused_or_harmless(extreme):
    for path in sorted((ROOT / "tests" / "release" / "version_2" / "models").glob("*.json")):
        document = json.loads(path.read_text(encoding="utf-8"))
        for holder, key in places_in(document):
            holder[key], usual = extreme, holder[key]
            with suppress(rf.InputError):
                model = rf.loads(json.dumps(document))
                row = [(*feature.categories, 1)[0] for feature in model.schema.features]
                assert rf.predict(rf.loads(rf.dumps(model)), [row]) == rf.predict(model, [row])
            holder[key] = usual


def test_an_infinite_gradient_outside_the_subsample_does_not_matter():
    data = rf.regression([[0], [2]], [-1e308, sys.float_info.max], weights=[2**53 + 1, 1])

    def outcome(seed, **search):
        try:
            return rf.fit_newton_boosting(
                data, rf.Key(seed), n_estimators=1, subsample=0.1, **search
            )
        except rf.DataError as error:
            return str(error)

    outcomes = [outcome(seed) for seed in range(8)]
    assert outcomes == [outcome(seed, search=rf.literal_search) for seed in range(8)]
    assert {type(one) for one in outcomes} == {rf.GradientBoosting, str}
