"""A library's model that has diverged gets a verdict or a clear error."""

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

import purerf as rf
from purerf import check


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("loss", ["gamma", "poisson"])
@pytest.mark.parametrize("spread", [3, 6, 12])
def test_the_audit_of_a_diverged_booster(loss, spread):
    random = np.random.default_rng(spread)
    rows, targets = random.normal(size=(200, 2)), np.exp(spread * random.normal(size=200))
    options = {"learning_rate": 1.0, "max_iter": 8, "min_samples_leaf": 2}
    model = HistGradientBoostingRegressor(loss=loss, **options).fit(rows, targets)
    try:
        assert len(check.audit(model, rf.regression(rows, targets)).verdicts) == 8
    except rf.InputError as error:
        assert "too large for a float" in str(error)  # noqa: PT017
