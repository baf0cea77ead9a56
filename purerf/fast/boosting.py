"""The rounds of `spec.boosting.rounds`, with the scores kept as one column for each class."""

from collections.abc import Iterator, Sequence
from itertools import count
from math import exp

from purerf.fast.growing.search import prepared_data
from purerf.fast.growing.solving import solve
from purerf.spec.boosting.rounds import (
    Booster,
    Column,
    predictions,
    round_problems,
    starting_scores,
)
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
            solution, leaf_rows = solve(prepared, problem)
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


def _predictions(booster: Booster, scores: Sequence[Column]) -> Sequence[Column]:
    """For each score, every row's prediction. The two most common links have a shortcut."""
    combination = booster.combination
    if combination == Sum(combination.base, "identity"):
        return [list(column) for column in scores]
    if combination == Sum(combination.base, "logistic"):
        # Of the two powers in `softmax((0, score))`, one is exactly 1.
        return [[1 / (1 + exp(-s)) if s >= 0 else (p := exp(s)) / (1 + p) for s in scores[0]]]
    return predictions(booster, list(zip(*scores)))
