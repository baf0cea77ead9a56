"""Gradient boosting: each round fits a tree to what the rounds before it got wrong.

A residual is a target less its prediction, where a label counts as a share of 1. That is the
slope down the loss: squared error for numbers, and log loss for labels. A regression tree on
the residuals chooses the leaves, and each leaf then takes one Newton step, shortened by the
learning rate (Friedman, "Greedy Function Approximation", 2001).
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from math import log
from operator import add, sub
from typing import Any

from attrs import evolve, frozen

from purerf.spec.additive import Additive, Scores
from purerf.spec.data import Bag, Dataset, Number, Row, Schema, usable_rows, weighted_sum
from purerf.spec.grow import grow
from purerf.spec.keys import Key, child, shuffled
from purerf.spec.parameters import Boosting, Growth
from purerf.spec.predict import leaf_for
from purerf.spec.questions import goes_left
from purerf.spec.search import SearchMethod, Split
from purerf.spec.tree import Leaf, Tree, unfold

# A leaf whose mean curvature is below this takes no step, which keeps every score finite.
FLAT = Fraction(1, 10**150)


@frozen(repr=False)
class GradientBoosting(Additive):
    """An additive model, with what it takes to grow it again."""

    growth: Growth
    boosting: Boosting
    key: Key | None

    def __repr__(self) -> str:
        return f"<GradientBoosting: {self.schema.task}, rounds={len(self.trees) // len(self.base)}>"


def goals(data: Dataset) -> list[Sequence[Any]]:
    """For each score, each row's target. With two labels, the one score is for the larger.

    >>> goals(rf.classification([[0], [1]], "ab")), goals(rf.classification([[0]] * 3, "abc"))
    ([[0, 1]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]])
    """
    labels = data.schema.labels
    if not labels:
        return [data.targets]
    scored = labels[1:] if len(labels) == 2 else labels
    return [[int(target == label) for target in data.targets] for label in scored]


def base_scores(data: Dataset) -> Scores:
    """The best constant: the mean, the log of the odds, or the log of each label's share.

    >>> base_scores(rf.classification([[0]] * 4, "abbb")) == (log(3),)
    True
    """
    total = weighted_sum(data.weights, [1] * len(data.weights))
    means = [weighted_sum(data.weights, goal) / total for goal in goals(data)]
    if data.task == "regression":
        return (float(means[0]),)
    # Part of a data set may lack a label, which then starts out as good as impossible.
    shares = [min(max(mean, FLAT), 1 - FLAT) for mean in means]
    ratios = [shares[0] / (1 - shares[0])] if len(data.schema.labels) == 2 else shares
    return tuple(log(ratio.numerator) - log(ratio.denominator) for ratio in ratios)


def rounds(model: GradientBoosting, data: Dataset, method: SearchMethod) -> Iterator[list[Tree]]:
    """The trees of each round, without end. `model` has a base and parameters, and no trees yet.

    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5)
    >>> model.base, [tree.right.value for tree in model.trees]
    ((4.0,), [(2.0,), (1.0,)])
    """
    scores, targets, width = [model.base] * len(data.rows), goals(data), len(data.schema.features)
    usable, regression = usable_rows(data), Schema(data.schema.features)
    rate = step_length(model.boosting.learning_rate, len(data.schema.labels))
    for number in count():
        key = model.key and child(model.key, number)
        bag = subsample(usable, model.boosting.subsample, key)
        outputs = list(zip(*map(model.output, scores)))[-len(targets) :]
        trees, steps = [], []
        for turn, (goal, predicted) in enumerate(zip(targets, outputs)):
            residuals = tuple(map(sub, goal, predicted))
            search = method(evolve(data, schema=regression, targets=residuals), model.growth)(bag)
            shape = grow(search, model.growth, width, key and child(key, turn))
            curvatures = [p * (1 - p) if data.schema.labels else 1 for p in predicted]
            step = partial(newton_step, rate, data.weights, residuals, curvatures)
            trees.append(with_values(shape, data.rows, bag, step))
            steps.append([leaf_for(trees[-1], row).value[0] for row in data.rows])
        yield trees
        scores = list(zip(*[map(add, *pair) for pair in zip(zip(*scores), steps)]))


def subsample(rows: Bag, fraction: float, key: Key | None) -> Bag:
    """A round's rows: all of them, or a fraction drawn without replacement (Friedman, 2002).

    >>> subsample([10, 11, 12], 0.7, Key(0))
    [11, 10]
    """
    if key is None or fraction == 1:
        return rows
    return shuffled(key, rows)[: max(1, int(fraction * len(rows)))]


def step_length(learning_rate: float, labels: int) -> Fraction:
    """With k > 2 labels all the scores move at once, so each goes only (k - 1) / k of the way.

    >>> step_length(0.5, 2), step_length(0.5, 3)
    (Fraction(1, 2), Fraction(1, 3))
    """
    return Fraction(learning_rate) * (Fraction(labels - 1, labels) if labels > 2 else 1)


def newton_step(
    rate: Fraction,
    weights: Sequence[Number],
    residuals: Sequence[float],
    curvatures: Sequence[float],
    rows: Bag,
) -> float:
    """Some rows' summed residual over their summed curvature, times the rate.

    Squared error has a curvature of 1, so the step is the mean residual. Log loss has p (1 - p).

    >>> newton_step(Fraction(1), [1, 1], [0.5, 0.5], [0.25, 0.25], [0, 1])
    2.0
    """
    own = [weights[row] for row in rows]
    curvature = weighted_sum(own, [curvatures[row] for row in rows])
    if curvature < FLAT * weighted_sum(own, [1] * len(rows)):
        return 0.0
    return float(rate * weighted_sum(own, [residuals[row] for row in rows]) / curvature)


def with_values(tree: Tree, rows: Sequence[Row], bag: Bag, value: Callable[[Bag], float]) -> Tree:
    """The same tree, with each leaf's value worked out anew from the rows that reach it.

    >>> with_values(Leaf((9.0,), 2, 1.0), [(0,), (1,)], [0, 1], len)
    Leaf(value=(2,), count=2, cover=1.0)
    """

    def step(seed: tuple[Tree, Bag]) -> Leaf | Split[tuple[Tree, Bag]]:
        node, members = seed
        if isinstance(node, Leaf):
            return evolve(node, value=(value(members),))
        left: list[int] = []
        right: list[int] = []
        for row in members:
            (left if goes_left(node.question, rows[row]) else right).append(row)
        return node.question, (node.left, left), (node.right, right)

    return unfold(step, (tree, bag))
