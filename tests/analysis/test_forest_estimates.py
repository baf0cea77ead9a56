"""Out-of-bag scores, impurity importance and threshold gains, against their definitions."""

from fractions import Fraction

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

import purerf as rf
from purerf.analysis.float_range import rounded
from purerf.spec.complete_models.training import training_problems, tree_problem
from purerf.spec.data import weight_of
from purerf.spec.forest import out_of_bag_rows
from purerf.spec.impurity import gain
from purerf.spec.predict import leaf_for
from purerf.spec.problem import samples_of
from purerf.spec.questions import AtMost
from purerf.spec.splits import split_by, splits_for, thresholds
from tests import strategies as some


def partition(question, samples):
    split = split_by(question, samples)
    return split.left, split.right


@given(some.forest_cases())
def test_a_row_is_predicted_by_the_trees_that_never_saw_it(case):
    data, parameters = case
    forest = rf.fit_forest(data, **parameters)
    estimate = rf.out_of_bag(forest, data)
    problem, size = tree_problem(forest.training, data), forest.training.max_samples
    unseen = [out_of_bag_rows(problem, at, size) for at in range(len(forest.trees))]
    total = weight = 0
    for row, (values, target) in enumerate(zip(data.rows, data.targets)):
        trees = [tree for tree, left_out in zip(forest.trees, unseen) if row in left_out]
        if not trees:
            assert estimate.predictions[row] is None
            continue
        reached = [leaf_for(tree, values).value for tree in trees]
        assert estimate.outputs[row] == forest.combination.combine(reached)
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
    for tree, problem in zip(forest.trees, training_problems(forest, data)):
        bag = samples_of(problem)
        pending = [(tree, bag)]
        for node, samples in pending:
            if isinstance(node, rf.Branch):
                left, right = partition(node.question, samples)
                cover = weight_of(samples) / weight_of(bag) / len(forest.trees)
                decrease = cover * gain(problem.criterion, left, right)
                expected[data.schema.names[node.question.feature]] += float(decrease)
                pending += (node.left, left), (node.right, right)
    assert rf.impurity_importance(forest, normalize=False) == pytest.approx(expected, abs=1e-12)


@given(some.trees_and_forests())
def test_importances_are_fractions_even_of_extreme_targets(model):
    fractions = rf.impurity_importance(model).values()
    assert min(fractions) >= 0
    assert sum(fractions) in (0, pytest.approx(1))


@given(some.datasets(values=some.NUMBERS), st.data())
def test_threshold_gains(data, draws):
    criterion = draws.draw(some.criteria(data))
    (problem,) = training_problems(rf.fit_tree(data, criterion=criterion, max_depth=0), data)
    samples = samples_of(problem)
    splits = splits_for(samples, 0, [AtMost(0, one) for one in thresholds(samples, 0, "midpoint")])
    questions = [split.question for split in splits if isinstance(split.question, AtMost)]
    gains = [rounded(gain(problem.criterion, *partition(q, samples))) for q in questions]
    points = rf.threshold_gains(data, 0, criterion=criterion)
    assert [point.threshold for point in points] == [question.threshold for question in questions]
    assert [point.gain for point in points] == pytest.approx(gains, 1e-15, 0)
