"""All the ways to grow a tree, put together. `solve` is the definition of a model's tree.

A fitting function takes `search=`, which chooses the code that solves its training problems.
`literal_search` chooses `solve`. The default, `purerf.fast_search`, gives the same trees sooner.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from attrs import evolve

from purerf.spec.advanced_trees.best_first import best_first
from purerf.spec.advanced_trees.extra_trees import random_questions
from purerf.spec.advanced_trees.id3 import grow_id3
from purerf.spec.advanced_trees.monotone import UNBOUNDED, Bounds, Constrained
from purerf.spec.advanced_trees.optimal import best_tree
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.prune import pruned
from purerf.spec.advanced_trees.several_targets import MeanOverTargets, questions_for_targets
from purerf.spec.advanced_trees.solution import Solution, Solver, gains_of, needs_gains
from purerf.spec.boosting.bins import binned_questions
from purerf.spec.boosting.overshoot import rows_by_leaf, without_overshoot
from purerf.spec.boosting.renewal import renewed
from purerf.spec.data import Dataset
from purerf.spec.grow import grow, root_of
from purerf.spec.problem import Problem


def solve(problem: TrainingProblem) -> Solution:
    """Grow the tree, keep its best branches, prune it, and refit its leaves, each if asked to."""
    limits, extended = problem.limits, with_extensions(problem)
    if limits.splitter == "multiway":
        return Solution(grow_id3(problem))
    if limits.splitter == "optimal":
        return Solution(best_tree(problem, root_of(problem), limits.max_depth or 0).tree)
    tree = grow(extended)
    if limits.max_leaf_nodes is not None:
        tree = best_first(extended, tree, limits.max_leaf_nodes)
    if limits.ccp_alpha is not None:
        tree = pruned(extended, tree, limits.ccp_alpha)
    gains = gains_of(extended, tree) if needs_gains(problem) else None
    if problem.leaf_value is not None:
        tree = renewed(problem, tree, problem.leaf_value)
    if problem.overshoots is not None:
        tree = without_overshoot(problem, tree, rows_by_leaf(problem, tree))
    return Solution(tree, gains)


def with_extensions(problem: TrainingProblem, bounds: Bounds = UNBOUNDED) -> Problem:
    """The problem for the core to grow, with the questions and the criterion that it asks for."""
    limits, labels = problem.limits, problem.data.schema.labels
    if problem.data.schema.targets:
        problem = evolve(problem, criterion=MeanOverTargets(), questions=questions_for_targets)
    if limits.splitter == "random" and problem.key is not None:
        problem = evolve(problem, questions=random_questions)
    elif problem.bins is not None:
        problem = evolve(problem, questions=partial(binned_questions, problem.bins))
    if limits.monotonic_cst:
        criterion = Constrained(problem.criterion, limits.monotonic_cst, labels, bounds)
        problem = evolve(problem, criterion=criterion)
    return problem


# A search sees the data set once, so that it can prepare it for all of a model's trees.
Search: TypeAlias = Callable[[Dataset], Solver]


def literal_search(data: Dataset) -> Solver:
    """Grow trees with the code in this package. It is slow on all but small tables."""
    return solve
