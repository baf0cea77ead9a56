"""Out-of-bag scores, impurity importance and threshold gains, against their definitions."""

from fractions import Fraction

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.analysis.scores import rounded
from purerf.spec.data import samples_of, usable_rows, weight_of
from purerf.spec.forest import bag_of
from purerf.spec.impurity import gain
from purerf.spec.predict import vote
from purerf.spec.questions import AtMost
from purerf.spec.splits import candidates, partition
from tests import strategies as some


@given(some.forest_cases())
def test_a_row_is_predicted_by_the_trees_that_never_saw_it(case):
    data, parameters = case
    forest, rows = rf.fit_forest(data, **parameters), usable_rows(data)
    estimate = rf.out_of_bag(forest, data)
    total = weight = 0
    for row, (values, target) in enumerate(zip(data.rows, data.targets)):
        trees = [t for i, t in enumerate(forest.trees) if row not in bag_of(forest, rows, i)]
        if not trees or row not in rows:
            assert estimate.predictions[row] is None
            continue
        assert estimate.outputs[row] == vote(trees, forest.bagging.voting, values)
        (answer,) = rf.predict(attrs.evolve(forest, trees=tuple(trees)), [values])
        assert estimate.predictions[row] == answer
        score = (
            answer == target if data.schema.labels else (Fraction(answer) - Fraction(target)) ** 2
        )
        total += score * Fraction(data.weights[row])
        weight += Fraction(data.weights[row])
    assert estimate.score == (rounded(total / weight) if weight else None)
    assert estimate.covered == len(data.rows) - estimate.predictions.count(None)


def test_other_data_gets_no_score():
    data = rf.breast_cancer()
    forest = rf.fit_forest(data, rf.Key(0), n_estimators=3)
    for rows in slice(None, None, -1), slice(100):
        parts = data.rows[rows], data.targets[rows], data.weights[rows]
        with pytest.raises(rf.DataError, match="not grown on this data"):
            rf.out_of_bag(forest, rf.Dataset(data.schema, *parts))


@given(some.forest_cases(some.datasets(weights=some.MILD_WEIGHTS)))
def test_importance_is_the_mean_decrease(case):
    data, parameters = case
    if data.task == "regression":
        data = attrs.evolve(data, targets=tuple(hash(target) % 7 / 10 for target in data.targets))
    forest = rf.fit_forest(data, **parameters)
    expected = dict.fromkeys(data.schema.names, 0.0)
    for index, tree in enumerate(forest.trees):
        bag = samples_of(data, bag_of(forest, usable_rows(data), index))
        pending = [(tree, bag)]
        for node, samples in pending:
            if isinstance(node, rf.Branch):
                left, right = partition(node.question, samples)
                share = weight_of(samples) / weight_of(bag) / len(forest.trees)
                decrease = share * gain(parameters["criterion"], left, right)
                expected[data.schema.names[node.question.feature]] += float(decrease)
                pending += (node.left, left), (node.right, right)
    assert rf.impurity_importance(forest, normalize=False) == pytest.approx(expected, abs=1e-12)


@given(some.trees_and_forests())
def test_importances_are_shares_even_of_extreme_targets(model):
    shares = rf.impurity_importance(model).values()
    assert min(shares) >= 0
    assert sum(shares) in (0, pytest.approx(1))


@given(some.datasets(values=some.NUMBERS), st.data())
def test_threshold_gains(data, draws):
    criterion, samples = draws.draw(some.criteria(data)), samples_of(data, usable_rows(data))
    questions = [
        q for q in candidates(samples, data.schema, 0, "midpoint") if isinstance(q, AtMost)
    ]
    points = rf.threshold_gains(data, 0, criterion=criterion)
    assert [(point.threshold, point.gain) for point in points] == [
        (q.threshold, pytest.approx(rounded(gain(criterion, *partition(q, samples))), 1e-15, 0))
        for q in questions
    ]
