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

from attrs import evolve

from purerf.spec.arithmetic import exact_sum, weighted_sum
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.forest import forest_problem
from purerf.spec.logarithms import log2
from purerf.spec.model import AdaBoost, Stop, Training
from purerf.spec.predict import Vote, answer, leaf_for
from purerf.spec.search import Solution, Solver, trees_and_gains
from purerf.spec.tree import Tree


def stages(training: Training, data: Dataset, solve: Solver) -> Iterator[AdaBoost]:
    """The model after each round, until there is a reason to stop.

    >>> import math, purerf as rf
    >>> model = rf.fit_adaboost(rf.classification([[0], [1], [2]], "aba"), n_estimators=2)
    >>> [round(math.exp(weight), 9) for weight in model.combination.tree_weights]
    [2.0, 3.0]

    The first tree's error is 1/3, and the second's is 1/4.
    """
    rows, solutions, tree_weights = usable_rows(data), list[Solution](), list[float]()

    def model(stopped: Stop | None) -> AdaBoost:
        (trees, gains), vote = trees_and_gains(solutions), Vote("hard", tuple(tree_weights))
        return AdaBoost(data.schema, trees, vote, training, gains=gains, stopped=stopped)

    for number in count():
        solution = solve(forest_problem(training, data, rows, number))
        wrong = mistakes(solution.tree, data)
        stopped: Stop | None = None
        if not weighted_sum(data.weights, wrong):
            # Zero error implies an infinite weight, so use a finite one that outvotes the rest.
            weight, stopped = 1 + 2 * fsum(tree_weights), "perfect tree"
        elif (weight := tree_weight(data, wrong, training.learning_rate)) <= 0:
            weight = 0.0 if solutions else 1.0  # It is dropped, unless it is the only tree.
            stopped = "no better than chance"
        else:
            data = reweighted(data, wrong, weight)
            stopped = None if usable_rows(data) == rows else "weights vanished"
        if weight > 0:
            solutions.append(solution)
            tree_weights.append(weight)
        yield model(stopped)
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
