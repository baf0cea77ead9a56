"""What each tree of a model was to learn.

Fitting solves these problems. `purerf.check.audit` checks that given trees solve them.
"""

from collections.abc import Iterator

from attrs import evolve

from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.boosting import rounds
from purerf.spec.boosting.adaboost import mistakes, reweighted
from purerf.spec.boosting.bins import bins_of
from purerf.spec.boosting.rounds import Booster
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import DecisionTree, Model, Training
from purerf.spec.data import Dataset, Target, usable_rows
from purerf.spec.forest import bagged
from purerf.spec.predict import Vote


def with_class_weights(training: Training, data: Dataset) -> Dataset:
    """Multiply each row's weight by its class's weight, rounded. This precedes all training."""
    if training.class_weight is None:
        return data
    factor: dict[Target, float] = dict(zip(data.schema.labels, training.class_weight))
    weights = [weight * factor.get(target, 0) for weight, target in zip(data.weights, data.targets)]
    return evolve(data, weights=tuple(weights))


def tree_problem(training: Training, data: Dataset) -> TrainingProblem:
    """What a lone tree is to learn. The trees of an ensemble each learn a variation of it."""
    return TrainingProblem(
        data=data,
        criterion=training.criterion,
        limits=training.limits,
        bag=usable_rows(data),
        features=range(len(data.schema.features)),
        targets=data.targets,
        key=training.key,
    )


def booster_for(training: Training, data: Dataset, combination: Sum | None = None) -> Booster:
    """Set up boosting. Without a `combination`, the base scores are worked out from the data."""
    assert training.loss is not None
    max_bins = training.max_bins
    bins = None if max_bins is None else bins_of(data, max_bins, training.limits.thresholds)
    return Booster(
        evolve(tree_problem(training, data), bins=bins),
        training.loss,
        combination or rounds.starting_sum(training.loss, data),
        rounds.encoded_targets(data),
        training.learning_rate,
        training.subsample,
        training.colsample_bytree,
        clip_overshoot=training.clip_overshoot,
    )


def training_problems(model: Model, data: Dataset) -> Iterator[TrainingProblem]:
    """The problem of each of a model's trees. In boosting, it follows from the trees before it.

    >>> import purerf as rf
    >>> from purerf.spec.complete_models.training import training_problems
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5)
    >>> [problem.targets for problem in training_problems(model, data)]
    [[-4.0, 4.0], [-2.0, 2.0]]
    """
    training, combination = model.training, model.combination
    data = with_class_weights(training, data)
    if training.loss is not None and isinstance(combination, Sum):
        booster, size = booster_for(training, data, combination), len(combination.base)
        scores = rounds.starting_scores(booster)
        for number in range(model.rounds):
            yield from rounds.round_problems(booster, rounds.predictions(booster, scores), number)
            trees = model.trees[number * size : (number + 1) * size]
            scores = rounds.scores_after(booster, scores, trees)
    elif isinstance(model, DecisionTree):
        yield tree_problem(training, data)
    else:
        problem = tree_problem(training, data)
        tree_weights = combination.tree_weights if isinstance(combination, Vote) else None
        for index in range(len(model.trees)):
            if tree_weights and index > 0:  # AdaBoost reweights the rows after each tree.
                wrong = mistakes(model.trees[index - 1], data)
                data = reweighted(data, wrong, tree_weights[index - 1])
            yield bagged(evolve(problem, data=data), index, training.max_samples)
