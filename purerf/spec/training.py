"""What each tree of a model was to learn.

Fitting solves these problems. `purerf.check.audit` checks that given trees solve them.
"""

from collections.abc import Iterator

from attrs import evolve

from purerf.spec.boosting import rounds
from purerf.spec.boosting.adaboost import mistakes, reweighted
from purerf.spec.data import Dataset, Value, usable_rows
from purerf.spec.forest import forest_problem
from purerf.spec.model import DecisionTree, Model, Training
from purerf.spec.predict import Vote
from purerf.spec.problem import TrainingProblem
from purerf.spec.sums import Sum


def with_class_weights(training: Training, data: Dataset) -> Dataset:
    """Multiply each row's weight by its class's weight, rounded. This precedes all training."""
    if training.class_weight is None:
        return data
    factor: dict[Value, float] = dict(zip(data.schema.labels, training.class_weight))
    weights = [weight * factor.get(target, 0) for weight, target in zip(data.weights, data.targets)]
    return evolve(data, weights=tuple(weights))


def tree_problem(training: Training, data: Dataset) -> TrainingProblem:
    """What a lone tree is to learn. Unlike a forest's tree, it uses the model's key itself."""
    return evolve(forest_problem(training, data, usable_rows(data), 0), key=training.key)


def training_problems(model: Model, data: Dataset) -> Iterator[TrainingProblem]:
    """The problem of each of a model's trees. In boosting, it follows from the trees before it.

    >>> import purerf as rf
    >>> from purerf.spec.training import training_problems
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5)
    >>> [problem.targets for problem in training_problems(model, data)]
    [[-4.0, 4.0], [-2.0, 2.0]]
    """
    training, combination = model.training, model.combination
    data = with_class_weights(training, data)
    if training.loss is not None and isinstance(combination, Sum):
        booster, size = rounds.booster_for(training, data, combination), len(combination.base)
        scores = rounds.starting_scores(booster)
        for number in range(model.rounds):
            yield from rounds.round_problems(booster, rounds.predictions(booster, scores), number)
            trees = model.trees[number * size : (number + 1) * size]
            scores = rounds.scores_after(booster, scores, trees)
    elif isinstance(model, DecisionTree):
        yield tree_problem(training, data)
    else:
        rows = usable_rows(data)
        tree_weights = combination.tree_weights if isinstance(combination, Vote) else None
        for index in range(len(model.trees)):
            if tree_weights and index > 0:  # AdaBoost reweights the rows after each tree.
                wrong = mistakes(model.trees[index - 1], data)
                data = reweighted(data, wrong, tree_weights[index - 1])
            yield forest_problem(training, data, rows, index)
