"""The rounds of `spec.boosting.rounds`, with the scores kept as one column for each class."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import chain, count
from math import exp, fsum, isfinite
from operator import neg

from attrs import evolve

from purerf.fast.growing.search import prepared_data
from purerf.fast.growing.solving import solve
from purerf.spec.arithmetic import exact_sum
from purerf.spec.boosting.rounds import (
    Booster,
    Column,
    newton_step,
    predictions,
    round_problems,
    starting_scores,
)
from purerf.spec.boosting.second_order import TINY
from purerf.spec.data import Bag
from purerf.spec.problem import TrainingProblem
from purerf.spec.search import Solution
from purerf.spec.sums import Sum
from purerf.spec.tree import Leaf, leaves, walk


def fast_boost(booster: Booster) -> Iterator[list[Solution]]:
    """The same rounds as `boost` gives. Growing a tree tells which leaf each of its rows is in."""
    prepared, height = prepared_data(booster.data), len(booster.data.rows)
    scores = list(map(list, zip(*starting_scores(booster))))
    divide = lambda question, rows: prepared.table.divided(rows, question)  # noqa: E731
    for number in count():
        solutions = []
        problems = round_problems(booster, _predictions(booster, scores), number)
        for problem, column in zip(problems, scores):
            solution, leaf_rows = solve(prepared, _with_quicker_leaves(problem))
            solutions.append(solution)
            reached = zip(leaves(solution.tree), leaf_rows)
            if len(problem.bag) < height:
                places = walk(solution.tree, list(range(height)), divide)
                reached = [(node, rows) for node, rows in places if isinstance(node, Leaf)]
            for leaf, rows in reached:
                (step,) = leaf.value
                for row in rows:
                    column[row] += step
        yield solutions


def _with_quicker_leaves(problem: TrainingProblem) -> TrainingProblem:
    """Where every weight is 1, a Newton step needs only two plain sums."""
    step, weights = problem.leaf_value, problem.data.weights
    if isinstance(step, partial) and step.func is newton_step and weights.count(1) == len(weights):
        return evolve(problem, leaf_value=partial(_unweighted_step, *step.args[:3]))
    return problem


def _unweighted_step(rate: Fraction, gradients: Column, hessians: Column, rows: Bag) -> Fraction:
    hessian = _exact_sum([hessians[row] for row in rows])
    if hessian < TINY * len(rows):
        return Fraction(0)
    return -rate * _exact_sum([gradients[row] for row in rows]) / hessian


def _exact_sum(numbers: list[float]) -> Fraction:
    """`fsum` rounds only once, so take its result away and repeat until nothing is left."""
    parts: list[float] = []
    if set(map(type, numbers)) == {float}:
        with suppress(OverflowError):
            while isfinite(part := fsum(chain(numbers, map(neg, parts)))):
                if not part:
                    return exact_sum(parts)
                parts.append(part)
    return exact_sum(numbers)


def _predictions(booster: Booster, scores: Sequence[Column]) -> Sequence[Column]:
    """For each score, every row's prediction. The two most common links have a shortcut."""
    combination = booster.combination
    if combination == Sum(combination.base, "identity"):
        return [list(column) for column in scores]
    if combination == Sum(combination.base, "logistic"):
        # Of the two powers in `softmax((0, score))`, one is exactly 1.
        return [[1 / (1 + exp(-s)) if s >= 0 else (p := exp(s)) / (1 + p) for s in scores[0]]]
    return predictions(booster, list(zip(*scores)))
