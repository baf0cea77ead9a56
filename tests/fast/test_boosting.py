"""The fast rounds of boosting give the definition's model."""

import pytest
from hypothesis import given, settings

import purerf as rf
from tests.fast.problems import as_if_large, directions, randoms, small_problem

LOSSES = ["squared_error", "absolute_error", "quantile", "huber", "poisson", "tweedie"]


@pytest.mark.parametrize("fit", [rf.fit_gradient_boosting, rf.fit_newton_boosting])
@pytest.mark.parametrize("kind", ["gini", "squared error"])
@settings(max_examples=20)
@given(random=randoms)
def test_rounds(fit, kind, random):
    data, choice = small_problem(random, kind, most_rows=12).data, random.choice
    options = {
        "key": rf.Key(random.getrandbits(64)),
        "n_estimators": 3,
        "learning_rate": choice([0.1, 1.0]),
        "max_depth": 2,
        "subsample": choice([1.0, 1.0, 0.6]),
    }
    if data.task == "regression":
        targets = [target % 5 + 0.5 for target in data.targets]
        offsets = choice([None, [random.random() for _ in targets]])
        data = rf.regression(data.rows, targets, weights=data.weights, offsets=offsets)
        options["loss"] = choice(LOSSES)
    if len(data.schema.labels) in (0, 2) and random.random() < 0.3:
        options["monotonic_cst"] = directions(random, data)
    if fit is rf.fit_newton_boosting:
        options |= {"max_bins": choice([None, 4]), "min_child_weight": 0.01}
        options |= {"colsample_bytree": choice([1.0, 0.7])}
    else:
        options["ccp_alpha"] = choice([None, None, 0.01])
    with as_if_large(random):
        fast, literal = fit(data, **options), fit(data, **options, search=rf.literal_search)
    assert rf.dumps(fast) == rf.dumps(literal)
