"""For each tree of a model, the training problem that it was meant to solve."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from math import fsum, isfinite
from operator import mul, sub

from attrs import evolve

from purerf.backends.replay import Binning, Draw, Replay, TreeTask
from purerf.fast import ScoreColumns
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.boosting.adaboost import mistakes, reweighted, tree_weight
from purerf.spec.boosting.overshoot import with_overshoot_test
from purerf.spec.boosting.rounds import Booster, pick, with_gradients
from purerf.spec.boosting.second_order import SecondOrder, gradient_pairs
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.training import training_problems
from purerf.spec.data import Dataset, as_numbers
from purerf.spec.predict import Vote
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import DataError
from purerf.spec.tree import Leaf, Tree

# It stands for the tree that would have come after the last.
_UNGROWN = Leaf((0.0,), 0, 1.0)


def own_tasks(replay: Replay) -> Iterator[TreeTask]:
    """The tasks of one of purerf's own models."""
    model = replay.model
    for task in map(TreeTask, count(), model.trees, training_problems(model, replay.data)):
        yield task
    if isinstance(model.combination, Vote) and (weights := model.combination.tree_weights):
        data, wrong = task.problem.data, mistakes(task.tree, task.problem.data)
        if 0 < fsum(map(mul, data.weights, wrong)) < fsum(data.weights):
            problem = evolve(task.problem, data=reweighted(data, wrong, weights[-1]))
            yield TreeTask(len(model.trees), _UNGROWN, problem)


def forest_tasks(replay: Replay) -> Iterator[TreeTask]:
    """The tasks of a tree or a forest."""
    for index, tree in enumerate(replay.model.trees):
        yield TreeTask(index, tree, _problem(replay, replay.data, index))


def _problem(replay: Replay, data: Dataset, index: int) -> TrainingProblem:
    """The problem of predicting the targets from the rows and features that a tree drew."""
    training = replay.model.training
    draw = replay.draws[index] if index < len(replay.draws) else Draw()
    bag = replay.rows if draw.rows is None else draw.rows
    if max(bag, default=0) >= len(data.rows):
        raise DataError(f"the model drew row {max(bag)}, and the data has {len(data.rows)} rows")
    if replay.bagging is not None:
        weights = (replay.bagging.row_weights or (lambda _: data.weights))(bag)
        limits = training.limits
        has_size_limits = limits.min_samples_leaf > 1 or limits.min_samples_split > 2
        if replay.profile.limits_count == "distinct rows" and (
            has_size_limits or (replay.growth.subsets and _has_categories(data))
        ):
            # A row's draws become its weight, so that it counts once.
            times = Counter(bag)
            bag, weights = sorted(times), [times[row] * one for row, one in enumerate(weights)]
        if weights is not data.weights:
            data = evolve(data, weights=tuple(weights))
    if not isinstance(training.criterion, SecondOrder):
        bag = [row for row in bag if data.weights[row]]
    features = range(len(data.schema.features)) if draw.features is None else draw.features
    return TrainingProblem(
        data=data,
        criterion=training.criterion,
        limits=training.limits,
        bag=bag,
        features=features,
        targets=data.targets,
    )


def _has_categories(data: Dataset) -> bool:
    return any(feature.kind != "numeric" for feature in data.schema.features)


def adaboost_tasks(replay: Replay, least_weight: float = 0.0) -> Iterator[TreeTask]:
    """A library may raise each row's weight to at least some fraction of the total."""
    data, rate = replay.data, replay.model.training.learning_rate
    for index, tree in enumerate([*replay.model.trees, _UNGROWN]):
        least = least_weight * fsum(data.weights)
        pairs = zip(data.weights, replay.data.weights)
        data = evolve(data, weights=tuple(first and max(weight, least) for weight, first in pairs))
        yield TreeTask(index, tree, _problem(replay, data, index))
        wrong = mistakes(tree, data)
        if not 0 < fsum(map(mul, data.weights, wrong)) < fsum(data.weights):
            return
        data = reweighted(data, wrong, tree_weight(data, wrong, rate))


def encoded_targets(replay: Replay) -> list[Sequence[float]]:
    """The targets of each score. Unlike the specification, two classes may have two scores."""
    assert isinstance(replay.model.combination, Sum)
    targets = replay.data.targets
    if labels := replay.data.schema.labels[-len(replay.model.combination.base) :]:
        return [[float(target == label) for target in targets] for label in labels]
    numbers = as_numbers(targets)
    return [list(map(float32, numbers)) if replay.profile.single_gradients else numbers]


def boosting_tasks(
    replay: Replay, binning: Binning | None = None, base_in_leaves: Scores | None = None
) -> Iterator[TreeTask]:
    """`base_in_leaves` are the base scores, if the first round's leaves include them."""
    model, data, training = replay.model, replay.data, replay.model.training
    targets, own_binning = encoded_targets(replay), binning
    unweighted = evolve(data, weights=(1,) * len(data.rows))
    trees = [*model.trees, *[_UNGROWN] * len(targets)]
    for index, predicted in enumerate(_predictions(replay, targets, trees, base_in_leaves)):
        own = targets[index % len(targets)]
        problem = evolve(_problem(replay, data, index), targets=own)
        errors = list(map(sub, own, predicted))
        if training.clip_overshoot and training.loss:
            problem = with_overshoot_test(problem, training.loss, own, predicted)
        problem = _with_gradients(replay, problem, predicted, errors, unweighted)
        if binning and (
            binning.by_hessians == "each tree" or (binning.by_hessians == "once" and not index)
        ):
            own_binning = _weighted_by_hessians(binning, problem)
        offset = base_in_leaves[index] if base_in_leaves and index < len(targets) else 0.0
        yield TreeTask(index, trees[index], problem, own_binning, offset, errors)


def _predictions(
    replay: Replay,
    targets: Sequence[Sequence[float]],
    trees: Sequence[Tree],
    base_in_leaves: Scores | None,
) -> Iterator[Sequence[float]]:
    """For each tree, every row's prediction for that tree's score before its round."""
    combination = replay.model.combination
    assert isinstance(combination, Sum)
    assert replay.loss is not None
    booster = Booster(_problem(replay, replay.data, 0), replay.loss, combination, targets, 1.0)
    scores, size = ScoreColumns(booster), len(targets)
    for index, tree in enumerate(trees):
        if index == 0 and base_in_leaves:
            first = evolve(booster, combination=evolve(combination, base=base_in_leaves))
            predicted = ScoreColumns(first, scores.table).predictions()
        elif index % (size * replay.rounds.parallel_trees) == 0:
            predicted = scores.predictions()
        yield predicted[index % size]
        scores.add(index % size, tree)


def _with_gradients(
    replay: Replay,
    problem: TrainingProblem,
    outputs: Sequence[float],
    errors: Sequence[float],
    unweighted: Dataset,
) -> TrainingProblem:
    """Second-order libraries keep rows of weight zero, so weights go into the derivatives."""
    assert replay.loss is not None
    weights = problem.data.weights
    if not all(map(isfinite, errors)):
        raise DataError("the gradients of this data are past the largest float")
    loss = replay.loss.for_all_rows(pick(errors, replay.rows), pick(weights, replay.rows))
    rate = replay.model.training.learning_rate / replay.rounds.parallel_trees
    problem = with_gradients(problem, loss, rate, outputs)
    if not isinstance(problem.criterion, SecondOrder) or weights == unweighted.weights:
        return problem
    pairs = [(g * weight, h * weight) for (g, h), weight in zip(gradient_pairs(problem), weights)]
    return evolve(problem, data=unweighted, targets=pairs)


def _weighted_by_hessians(binning: Binning, problem: TrainingProblem) -> Binning:
    weights, pairs = [0.0] * len(problem.targets), gradient_pairs(problem)
    for row in problem.bag:
        weights[row] = pairs[row][1] * binning.weights[row]
    return evolve(binning, weights=weights)
