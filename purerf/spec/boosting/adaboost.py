"""AdaBoost: each round fits a small tree, and gives more weight to the rows that it got wrong.

Among k classes, a tree whose weighted error is e gets the weight log((1 - e) / e) + log(k - 1),
times the learning rate. The rows that it got right then have their weights divided by the
exponential of that, which is the same as multiplying the weights of the others. The model is a
weighted vote of the trees. This is SAMME (Zhu, Zou, Rosset and Hastie, 2009), which for two classes
is the original of Freund and Schapire (1997).
"""

from collections.abc import Iterator, Sequence
from itertools import count
from math import exp, fsum, log
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.solution import Solution, Solver
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import optional_child
from purerf.spec.predict import answer, leaf_for
from purerf.spec.support.arithmetic import exact_sum, weighted_sum
from purerf.spec.support.logarithms import log2
from purerf.spec.tree import Tree

Stop: TypeAlias = Literal["perfect tree", "no better than chance", "weights vanished"]


@frozen
class Stage:
    """The trees that are kept after some round, and the reason to stop there if there is one."""

    solutions: tuple[Solution, ...] = ()
    tree_weights: tuple[float, ...] = ()
    stopped: Stop | None = None


def stages(problem: TrainingProblem, learning_rate: float, solve: Solver) -> Iterator[Stage]:
    """The stage after each round, until there is a reason to stop.

    >>> import math, purerf as rf
    >>> model = rf.fit_adaboost(rf.classification([[0], [1], [2]], "aba"), n_estimators=2)
    >>> [round(math.exp(weight), 9) for weight in model.combination.tree_weights]
    [2.0, 3.0]

    The first tree's error is 1/3, and the second's is 1/4.
    """
    data, stage = problem.data, Stage()
    for number in count():
        solution = solve(evolve(problem, data=data, key=optional_child(problem.key, number)))
        wrong = mistakes(solution.tree, data)
        stopped: Stop | None = None
        if not weighted_sum(data.weights, wrong):
            # Zero error implies an infinite weight, so use a finite one that outvotes the rest.
            weight, stopped = 1 + 2 * fsum(stage.tree_weights), "perfect tree"
        elif (weight := tree_weight(data, wrong, learning_rate)) <= 0:
            weight = 0.0 if stage.solutions else 1.0  # It is dropped, unless it is the only tree.
            stopped = "no better than chance"
        else:
            data = reweighted(data, wrong, weight)
            stopped = None if usable_rows(data) == problem.bag else "weights vanished"
        if weight > 0:
            stage = Stage((*stage.solutions, solution), (*stage.tree_weights, weight))
        yield evolve(stage, stopped=stopped)
        if stopped:
            return


def mistakes(tree: Tree, data: Dataset) -> list[bool]:
    """For each row, whether the tree predicts the wrong label."""
    answers = (answer(data.schema, leaf_for(tree, row).value) for row in data.rows)
    return [given != target for given, target in zip(answers, data.targets)]


def tree_weight(data: Dataset, wrong: Sequence[bool], learning_rate: float) -> float:
    """The weight in the vote of a tree that makes these mistakes."""
    error = weighted_sum(data.weights, wrong) / exact_sum(data.weights)
    odds = (1 - error) / error * (len(data.schema.labels) - 1)
    return learning_rate * (float(log2(odds)) * log(2))  # `odds` may be too large for a float.


def reweighted(data: Dataset, wrong: Sequence[bool], tree_weight: float) -> Dataset:
    """Shrink the weights of the rows that were right. Growing the others could overflow."""
    factor = exp(-tree_weight)
    weights = [weight * (1 if missed else factor) for weight, missed in zip(data.weights, wrong)]
    heaviest = max(weights)
    return evolve(data, weights=tuple([weight / heaviest for weight in weights]))
