"""A solution is the tree for a problem, and what each of its splits gained."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from attrs import frozen

from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.grow import decrease_of, divide, root_of
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.problem import Problem
from purerf.spec.splits import split_by
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.tree import Branch, Tree, walk


@frozen
class Solution:
    """The tree for a training problem."""

    tree: Tree
    gains: tuple[float, ...] | None = None
    """For feature importance: each branch's gain times its cover, in preorder. It is None if
    those can be recomputed from the leaves."""


def needs_gains(problem: TrainingProblem) -> bool:
    """Where leaves hold means or class probabilities, the gains can be worked out from those."""
    leaves_are_means = type(problem.criterion) in (Gini, Entropy, SquaredError, Poisson)
    return problem.leaf_value is not None or not leaves_are_means


def gains_of(problem: Problem, tree: Tree) -> tuple[float, ...]:
    """Each branch's gain times its cover, rounded. Feature importance is made of these."""
    return tuple(
        finite_float(decrease_of(node, split_by(subtree.question, node.samples)))
        for subtree, node in walk(tree, root_of(problem), divide)
        if isinstance(subtree, Branch)
    )


Solver: TypeAlias = Callable[[TrainingProblem], Solution]


def trees_and_gains(
    solutions: Sequence[Solution],
) -> tuple[tuple[Tree, ...], tuple[tuple[float, ...], ...] | None]:
    """The two fields of a model that its solutions fill."""
    gains = tuple(solution.gains for solution in solutions if solution.gains is not None)
    return tuple(solution.tree for solution in solutions), gains or None
