"""All the ways to grow a tree, put together. `solve` is the definition of a model's tree.

A fitting function takes `search=`, which chooses the code that solves its training problems.
`literal_search` chooses `solve`. The default, `purerf.fast_search`, gives the same trees sooner.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from attrs import frozen

from purerf.spec.arithmetic import finite_float
from purerf.spec.best_first import best_first
from purerf.spec.boosting.overshoot import rows_by_leaf, without_overshoot
from purerf.spec.boosting.renewal import renewed
from purerf.spec.data import Dataset
from purerf.spec.grow import decrease_of, divide, grow, root_of
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.other_criteria import Poisson
from purerf.spec.other_trees.id3 import grow_id3
from purerf.spec.other_trees.optimal import best_tree
from purerf.spec.problem import TrainingProblem
from purerf.spec.prune import pruned
from purerf.spec.splits import split_by
from purerf.spec.tree import Branch, Tree, walk


@frozen
class Solution:
    """The tree for a training problem."""

    tree: Tree
    gains: tuple[float, ...] | None = None
    """For feature importance: each branch's gain times its cover, in preorder. It is None if
    those can be recomputed from the leaves."""


def solve(problem: TrainingProblem) -> Solution:
    """Grow the tree, keep its best branches, prune it, and refit its leaves, each if asked to."""
    limits = problem.limits
    if limits.splitter == "multiway":
        return Solution(grow_id3(problem))
    if limits.splitter == "optimal":
        return Solution(best_tree(problem, root_of(problem), limits.max_depth or 0).tree)
    tree = grow(problem)
    if limits.max_leaf_nodes is not None:
        tree = best_first(problem, tree, limits.max_leaf_nodes)
    if limits.ccp_alpha is not None:
        tree = pruned(problem, tree, limits.ccp_alpha)
    gains = gains_of(problem, tree) if needs_gains(problem) else None
    if problem.leaf_value is not None:
        tree = renewed(problem, tree, problem.leaf_value)
    if problem.overshoots is not None:
        tree = without_overshoot(problem, tree, rows_by_leaf(problem, tree))
    return Solution(tree, gains)


def needs_gains(problem: TrainingProblem) -> bool:
    """Where leaves hold means or class probabilities, the gains can be worked out from those."""
    leaves_are_means = type(problem.criterion) in (Gini, Entropy, SquaredError, Poisson)
    return problem.leaf_value is not None or not leaves_are_means


def gains_of(problem: TrainingProblem, tree: Tree) -> tuple[float, ...]:
    """Each branch's gain times its cover, rounded. Feature importance is made of these."""
    return tuple(
        finite_float(decrease_of(problem, node, split_by(subtree.question, node.samples)))
        for subtree, node in walk(tree, root_of(problem), partial(divide, problem))
        if isinstance(subtree, Branch)
    )


Solver: TypeAlias = Callable[[TrainingProblem], Solution]

# A search sees the data set once, so that it can prepare it for all of a model's trees.
Search: TypeAlias = Callable[[Dataset], Solver]


def trees_and_gains(
    solutions: Sequence[Solution],
) -> tuple[tuple[Tree, ...], tuple[tuple[float, ...], ...] | None]:
    """The two fields of a model that its solutions fill."""
    gains = tuple(solution.gains for solution in solutions if solution.gains is not None)
    return tuple(solution.tree for solution in solutions), gains or None


def literal_search(data: Dataset) -> Solver:
    """Grow trees with the code in this package. It is slow on all but small tables."""
    return solve
