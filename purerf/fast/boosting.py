"""The rounds of `spec.boosting.rounds`, with the scores kept as one column for each class."""

from array import array
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from itertools import count
from math import exp

from attrs import evolve

from purerf.fast.growing.search import prepared_data
from purerf.fast.growing.solving import solve
from purerf.fast.growing.table import Table, table_of
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.rounds import (
    Booster,
    Column,
    predictions,
    round_problems,
    starting_scores,
)
from purerf.spec.data import Bag
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf, Tree, leaves, walk


class ScoreColumns:
    """Every row's scores so far, as one column for each of a round's trees."""

    def __init__(self, booster: Booster, table: Table | None = None) -> None:
        self.booster, self.table = booster, table or table_of(booster.problem.data)
        # An array of float32 rounds each addition as `Sum` does.
        self.columns: list[MutableSequence[float]] = [
            array("f", column) if booster.combination.float32 else list(column)
            for column in zip(*starting_scores(booster))
        ]

    def add(self, turn: int, tree: Tree, leaf_rows: Iterable[Bag] | None = None) -> None:
        """Add a tree's leaves to a column. `leaf_rows` may say which rows are in each leaf."""
        column = self.columns[turn]
        if leaf_rows is None:
            places = walk(tree, list(range(len(column))), self._divided)
            leaf_rows = (rows for node, rows in places if isinstance(node, Leaf))
        for leaf, rows in zip(leaves(tree), leaf_rows):
            (step,) = leaf.value
            for row in rows:
                column[row] += step

    def _divided(self, question: Question, rows: list[int]) -> tuple[list[int], list[int]]:
        return self.table.divided(rows, question)

    def predictions(self) -> Sequence[Column]:
        """For each score, every row's prediction. The two most common links have a shortcut."""
        combination, scores = self.booster.combination, self.columns
        is_plain = combination.scale == combination.divisor == len(scores) == 1
        if is_plain and combination.link == "identity":
            return [list(scores[0])]
        if is_plain and combination.link == "logistic":
            # Of the two powers in `softmax((0, score))`, one is exactly 1.
            outputs = [1 / (1 + exp(-s)) if s >= 0 else (p := exp(s)) / (1 + p) for s in scores[0]]
            return [array("f", outputs).tolist() if combination.float32 else outputs]
        return predictions(self.booster, list(zip(*scores)))


def fast_boost(booster: Booster) -> Iterator[list[Solution]]:
    """The same rounds as `boost` gives. Growing a tree tells which leaf each of its rows is in."""
    prepared, height = prepared_data(booster.problem.data), len(booster.problem.data.rows)
    scores = ScoreColumns(booster, prepared.table)
    for number in count():
        solutions = []
        for turn, problem in enumerate(round_problems(booster, scores.predictions(), number)):
            problem = _without_unused_targets(problem)
            solution, leaf_rows = solve(prepared, problem)
            solutions.append(solution)
            scores.add(turn, solution.tree, leaf_rows if len(problem.bag) == height else None)
        yield solutions


def _without_unused_targets(problem: TrainingProblem) -> TrainingProblem:
    """The search scales all targets alike, so an infinite one outside the bag would stop it."""
    if len(problem.bag) == len(problem.targets):
        return problem
    targets = [problem.targets[problem.bag[0]]] * len(problem.targets)
    for row in problem.bag:
        targets[row] = problem.targets[row]
    return evolve(problem, targets=targets)
