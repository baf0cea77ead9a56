"""Rounds: each round fits a tree to the errors that are left, and adds a fraction of it.

For squared error, the tree is fitted to the residuals, target minus prediction, and the fraction
is the learning rate. For any other loss, the negative gradients take the place of the residuals.
Each leaf then takes a Newton step, -G / H, where G and H are the sums of its rows' gradients and
hessians. That is gradient boosting (Friedman, "Greedy Function Approximation", 2001). In
second-order boosting the hessians help to choose the splits as well.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from math import log
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.solution import Solution, Solver
from purerf.spec.boosting.losses import Loss
from purerf.spec.boosting.overshoot import with_overshoot_test
from purerf.spec.boosting.second_order import TINY, SecondOrder
from purerf.spec.boosting.sums import Link, Scores, Sum
from purerf.spec.data import Bag, Dataset, Number, as_numbers, usable_rows
from purerf.spec.keys import Key, optional_child, permutation, shuffled
from purerf.spec.predict import leaf_for
from purerf.spec.support.arithmetic import exact_sum, weighted_sum
from purerf.spec.tree import Tree

# One number for each row of the data.
Column: TypeAlias = Sequence[float]


@frozen(eq=False, repr=False)
class Booster:
    """What stays the same in every round."""

    problem: TrainingProblem
    """What a lone tree would learn from all the rows and features. Each round starts from this."""
    loss: Loss
    combination: Sum
    targets: Sequence[Column]
    """For each score, the encoded targets."""
    learning_rate: float
    subsample: float = 1.0
    colsample_bytree: float = 1.0
    clip_overshoot: bool = False


def boost(booster: Booster, solve: Solver) -> Iterator[list[Solution]]:
    """The trees of each round, without end.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data,
    ...     n_estimators=2, learning_rate=0.5, search=rf.literal_search)
    >>> model.combination.base, [tree.right.value for tree in model.trees]
    ((4.0,), [(2.0,), (1.0,)])
    """
    scores = starting_scores(booster)
    for number in count():
        solutions = list(map(solve, round_problems(booster, predictions(booster, scores), number)))
        yield solutions
        scores = scores_after(booster, scores, [solution.tree for solution in solutions])


def starting_sum(loss: Loss, data: Dataset) -> Sum:
    """The link and the base scores of a model of this data."""
    link: Link = "logistic" if len(data.schema.labels) == 2 else loss.link
    return Sum(tuple(base_score(loss, link, data, one) for one in encoded_targets(data)), link)


def encoded_targets(data: Dataset) -> list[Column]:
    """A class's score has the target 1 or 0. Two classes need only one score, for the second."""
    labels = data.schema.labels
    if not labels:
        return [as_numbers(data.targets)]
    scored = labels[1:] if len(labels) == 2 else labels
    return [[int(target == label) for target in data.targets] for label in scored]


def base_score(loss: Loss, link: Link, data: Dataset, targets: Column) -> float:
    """The raw score of the loss's initial prediction, or 0 if the rows start from offsets."""
    if data.offsets is not None:
        return 0.0
    rows = usable_rows(data)
    initial = loss.initial_prediction(pick(targets, rows), pick(data.weights, rows))
    if link == "identity":
        return float(initial)
    # A mean of 0, or a probability of 0 or 1, would give an infinite score.
    if link == "exp":
        initial = TINY if initial == 0 else initial
    else:
        initial = min(max(initial, TINY), 1 - TINY)
    ratio = initial / (1 - initial) if link == "logistic" else initial
    return log(ratio.numerator) - log(ratio.denominator)


def starting_scores(booster: Booster) -> list[Scores]:
    """Each row's scores before the first round."""
    combination, data = booster.combination, booster.problem.data
    offsets = data.offsets or [()] * len(data.rows)
    return [combination.added(combination.base, offset) for offset in offsets]


def scores_after(booster: Booster, scores: Sequence[Scores], trees: Sequence[Tree]) -> list[Scores]:
    """Add one round's leaves to each row's scores."""
    return [
        booster.combination.added(before, [leaf_for(tree, row).value[0] for tree in trees])
        for before, row in zip(scores, booster.problem.data.rows)
    ]


def predictions(booster: Booster, scores: Sequence[Scores]) -> Sequence[Column]:
    """For each score, every row's prediction. Of two classes, only the second has a score."""
    classes = len(booster.problem.data.schema.labels)
    outputs = [booster.combination.output(row_scores, classes) for row_scores in scores]
    return list(zip(*outputs))[-len(booster.targets) :]


def round_problems(
    booster: Booster, predicted: Sequence[Column], number: int
) -> Iterator[TrainingProblem]:
    """What the trees of one round are to learn: one tree for each score, all on the same rows."""
    whole = booster.problem
    round_key = optional_child(whole.key, number)
    bag = drawn_rows(whole.bag, booster.subsample, round_key)
    for index, (targets, outputs) in enumerate(zip(booster.targets, predicted)):
        key = optional_child(round_key, index)
        features = drawn_features(len(whole.features), booster.colsample_bytree, key)
        problem = evolve(whole, bag=bag, features=features, targets=targets, key=key)
        if booster.clip_overshoot:
            problem = with_overshoot_test(problem, booster.loss, targets, outputs)
        yield with_gradients(problem, booster.loss, booster.learning_rate, outputs)


def with_gradients(
    problem: TrainingProblem, loss: Loss, learning_rate: float, outputs: Column
) -> TrainingProblem:
    """Turn the problem of predicting the targets into that of improving on the present outputs."""
    targets = problem.numeric_targets
    if loss.renews_leaves:
        weights = problem.data.weights
        errors = [target - output for target, output in zip(targets, outputs)]
        loss = loss.for_round(pick(errors, problem.bag), pick(weights, problem.bag))
        step = partial(renewed_step, loss, Fraction(learning_rate), errors, weights)
        problem = evolve(problem, leaf_value=step)
    gradients = list(map(loss.gradient, targets, outputs))
    hessians = list(map(loss.hessian, targets, outputs))
    if isinstance(problem.criterion, SecondOrder):
        criterion = evolve(problem.criterion, learning_rate=learning_rate)
        return evolve(problem, criterion=criterion, targets=list(zip(gradients, hessians)))
    return on_residuals(problem, Fraction(learning_rate), gradients, hessians)


def on_residuals(
    problem: TrainingProblem, rate: Fraction, gradients: Column, hessians: Column
) -> TrainingProblem:
    """A tree of gradient boosting. Its leaves take Newton steps, unless the loss has its own."""
    classes = len(problem.data.schema.labels)
    if classes > 2:  # All k scores move at once, so each goes only (k - 1) / k of the way.
        rate *= Fraction(classes - 1, classes)
    step = problem.leaf_value or partial(
        newton_step, rate, gradients, hessians, problem.data.weights
    )
    return evolve(problem, targets=[-gradient for gradient in gradients], leaf_value=step)


def newton_step(
    rate: Fraction, gradients: Column, hessians: Column, weights: Sequence[Number], rows: Bag
) -> Fraction:
    """A leaf of gradient boosting: -G / H over its rows, times the learning rate."""
    weights = pick(weights, rows)
    hessian = weighted_sum(weights, pick(hessians, rows))
    if hessian < TINY * exact_sum(weights):
        return Fraction(0)
    return -rate * weighted_sum(weights, pick(gradients, rows)) / hessian


def renewed_step(
    loss: Loss, rate: Fraction, errors: Column, weights: Sequence[Number], rows: Bag
) -> Fraction:
    """A leaf whose step the loss itself defines, times the learning rate."""
    return rate * loss.leaf_step(pick(errors, rows), pick(weights, rows))


def drawn_rows(rows: Bag, fraction: float, key: Key | None) -> Bag:
    """A round's rows: all of them, or a fraction drawn without replacement (Friedman, 2002)."""
    if key is None or fraction == 1:
        return rows
    return shuffled(key, rows)[: max(1, int(fraction * len(rows)))]


def drawn_features(count: int, fraction: float, key: Key | None) -> Sequence[int]:
    """A tree's features, in column order: all of them, or a fraction."""
    if key is None or fraction == 1:
        return range(count)
    return sorted(permutation(key, count, max(1, int(fraction * count))))


def pick(column: Sequence[Number], rows: Bag) -> list[Number]:
    return [column[row] for row in rows]
