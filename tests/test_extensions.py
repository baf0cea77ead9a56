"""A criterion and a loss of one's own need no change to the package."""

from math import cosh, log, tanh

import pytest
from attrs import evolve

import purerf as rf
from purerf import check
from purerf.spec.impurity import probabilities


class Misclassification(rf.Criterion):
    task = "classification"

    def impurity(self, samples):
        return 1 - max(probabilities(samples).values())


class LogCosh(rf.Loss):
    def value(self, target, prediction):
        return log(cosh(prediction - target))

    def gradient(self, target, prediction):
        return tanh(prediction - target)


ROWS = [[x] for x in range(10)]
LABELLED = rf.classification(ROWS, "aaaabaabba")
NUMBERS = rf.regression(ROWS, [0, 0.5, 0.2, 0.1, 4, 1, 1.5, 1.2, 1.1, 1.3])


def test_a_criterion_of_ones_own():
    ours = rf.fit_tree(LABELLED, criterion=Misclassification(), max_depth=1)
    gini = rf.fit_tree(LABELLED, max_depth=1)
    assert (ours.root.question.threshold, gini.root.question.threshold) == (6.5, 3.5)
    assert rf.predict(ours, [[0], [9]]) == ["a", "b"]
    assert rf.impurity_importance(ours, normalize=False) == {"x0": 0.1}
    assert check.audit(ours, LABELLED).status == "passed"
    assert check.audit(evolve(ours, trees=gini.trees), LABELLED).status == "failed"


@pytest.mark.parametrize("fit", [rf.fit_gradient_boosting, rf.fit_newton_boosting])
def test_a_loss_of_ones_own(fit):
    ours, squared = (fit(NUMBERS, loss=loss, n_estimators=5) for loss in (LogCosh(), None))
    assert rf.predict(ours, ROWS) != rf.predict(squared, ROWS)
    assert rf.stop_early(ours, NUMBERS) == ours
    assert check.audit(ours, NUMBERS).status == "passed"
    assert check.audit(evolve(ours, trees=squared.trees), NUMBERS).status == "failed"


@pytest.mark.parametrize(
    ("fit", "data", "own"),
    [
        (rf.fit_tree, LABELLED, {"criterion": Misclassification()}),
        (rf.fit_newton_boosting, NUMBERS, {"loss": LogCosh(), "n_estimators": 3}),
    ],
)
def test_a_saved_model_predicts_without_its_code_and_is_audited_with_it(fit, data, own):
    model = fit(data, **own)
    loaded = rf.loads(rf.dumps(model))
    assert rf.predict(loaded, ROWS) == rf.predict(model, ROWS)
    with pytest.raises(rf.InputError, match="pass it again"):
        check.audit(loaded, data)
    assert check.audit(loaded, data, **own).ok
