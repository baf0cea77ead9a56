"""Overshoot: a Newton step can go much too far, so a tree's leaves are then clipped.

A Newton step assumes that the hessian stays as it is. Under a log link or log loss, a step of size
s can change it by a factor of exp(s). If a count of 1,000 is predicted to be 1, the best step is
log(1000) = 6.9, but the Newton step is 999. Even a tenth of that predicts 10^43.

A step of size 1 or less changes the hessian too little to raise the loss, so it is always safe.
A larger one is tested on the leaf's own rows. If any fails, all of the tree's leaves are clipped to
one limit. That keeps them in order, and so it keeps any monotone constraint.
"""

from collections.abc import Callable, Sequence
from functools import partial
from math import exp, inf, log, nextafter, ulp
from typing import TypeAlias

from attrs import evolve

from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.boosting.losses import LogLoss, Loss
from purerf.spec.boosting.renewal import divided_rows
from purerf.spec.boosting.sums import linked
from purerf.spec.data import Bag, Number
from purerf.spec.support.arithmetic import weighted_sum
from purerf.spec.tree import Branch, Leaf, Tree, fold, leaves, walk

SAFE_STEP = 1.0

# Given a row's target, its prediction and a step: a number that is positive if it goes too far.
Excess: TypeAlias = Callable[[float, float, float], float]


def with_overshoot_test(
    problem: TrainingProblem, loss: Loss, targets: Sequence[float], outputs: Sequence[float]
) -> TrainingProblem:
    """The problem of a boosted tree, with a test of its leaves if the loss needs one."""
    excess: Excess
    if loss.link == "exp":
        excess = partial(slope_after, loss)
    elif isinstance(loss, LogLoss):
        has_many_scores = len(problem.data.schema.labels) > 2
        excess = rise_with_other_classes if has_many_scores else rise_in_log_loss
    else:
        return problem
    test = partial(overshoots, excess, targets, outputs, problem.data.weights)
    return evolve(problem, overshoots=test)


def slope_after(loss: Loss, target: float, prediction: float, step: float) -> float:
    """Under a log link, a step must not pass the least loss, since its error grows exponentially.

    It has passed it if the loss is rising in the direction of the step, where the step ends.
    """
    return step * loss.gradient(target, prediction * exp(step))


def rise_in_log_loss(target: float, probability: float, step: float) -> float:
    """A probability cannot grow past 1, so there a step is too long only if it raises the loss."""
    probability = min(max(probability, ulp(0.0)), nextafter(1.0, 0.0))
    before = log(probability) - log(1 - probability)
    sign = -1 if target == 1 else 1
    return linked("softplus", sign * (before + step)) - linked("softplus", sign * before)


def rise_with_other_classes(target: float, probability: float, step: float) -> float:
    """Another class's score may fall as this one rises, so twice the step has to be safe.

    By the Cauchy-Schwarz inequality, the round's trees together then cannot raise the loss.
    """
    return rise_in_log_loss(target, probability, 2 * step)


def overshoots(
    excess: Excess,
    targets: Sequence[float],
    outputs: Sequence[float],
    weights: Sequence[Number],
    rows: Bag,
    step: float,
) -> bool:
    """Whether a step goes too far for some rows, taken together."""
    try:
        excesses = [excess(targets[row], outputs[row], step) for row in rows]
        return weighted_sum([weights[row] for row in rows], excesses) > 0
    except (ArithmeticError, ValueError):  # The step leaves the range of floats.
        return True


def leaf_limit(
    overshoots: Callable[[Bag, float], bool], values: Sequence[float], leaf_rows: Sequence[Bag]
) -> float:
    """Infinity if no leaf overshoots. Otherwise, the last of 1, 2, 4... at which none does."""
    large = [(value, rows) for value, rows in zip(values, leaf_rows) if abs(value) > SAFE_STEP]

    def is_safe(limit: float) -> bool:
        return not any(overshoots(rows, clipped_to(limit, value)) for value, rows in large)

    if is_safe(inf):
        return inf
    limit = SAFE_STEP
    while is_safe(2 * limit):
        limit *= 2
    return limit


def clipped_to(limit: float, value: float) -> float:
    return min(max(value, -limit), limit)


def without_overshoot(problem: TrainingProblem, tree: Tree, leaf_rows: Sequence[Bag]) -> Tree:
    """The tree with its leaves clipped, if one of them overshoots.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1]], [0, 1000], weights=[999, 1])
    >>> model = rf.fit_gradient_boosting(data, loss="poisson", n_estimators=1)
    >>> model.trees[0].right.value  # exp(4) is below 1,000, and exp(8) is above it.
    (4.0,)
    """
    assert problem.overshoots is not None
    limit = leaf_limit(problem.overshoots, [leaf.value[0] for leaf in leaves(tree)], leaf_rows)

    def clipped_leaf(leaf: Leaf) -> Tree:
        return evolve(leaf, value=(clipped_to(limit, leaf.value[0]),))

    return tree if limit == inf else fold(tree, clipped_leaf, Branch)


def rows_by_leaf(problem: TrainingProblem, tree: Tree) -> list[Bag]:
    """The rows of the bag that reach each leaf."""
    nodes = walk(tree, problem.bag, partial(divided_rows, problem))
    return [rows for node, rows in nodes if isinstance(node, Leaf)]
