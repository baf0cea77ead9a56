"""Renewal: keep a grown tree's questions, and refit its leaves to the rows in each."""

from collections.abc import Callable
from fractions import Fraction

from attrs import evolve, frozen

from purerf.spec.advanced_trees.monotone import Bounds, child_bounds, direction_of
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.data import Bag
from purerf.spec.questions import Question, goes_left
from purerf.spec.tree import Leaf, Tree, unfold


@frozen
class Place:
    """A subtree, the rows that reach it, and the bounds on its new leaves."""

    subtree: Tree
    rows: Bag
    bounds: Bounds


def renewed(problem: TrainingProblem, tree: Tree, leaf_value: Callable[[Bag], Fraction]) -> Tree:
    """New values could break a monotone constraint, so they are clipped to bounds of their own."""

    def step(place: Place) -> Leaf | tuple[Question, Place, Place]:
        node, bounds = place.subtree, place.bounds
        if isinstance(node, Leaf):
            return evolve(node, value=(float(bounds.clip(leaf_value(place.rows))),))
        left, right = divided_rows(problem, node.question, place.rows)
        left_bounds = right_bounds = bounds
        if direction := direction_of(node.question, problem.limits.monotonic_cst):
            values = bounds.clip(leaf_value(left)), bounds.clip(leaf_value(right))
            left_bounds, right_bounds = child_bounds(bounds, direction, *values)
        return (
            node.question,
            Place(node.left, left, left_bounds),
            Place(node.right, right, right_bounds),
        )

    return unfold(step, Place(tree, problem.bag, Bounds()))


def divided_rows(problem: TrainingProblem, question: Question, rows: Bag) -> tuple[Bag, Bag]:
    """The rows that answer yes, and those that answer no."""
    table = problem.data.rows
    left = [row for row in rows if goes_left(question, table[row])]
    right = [row for row in rows if not goes_left(question, table[row])]
    return left, right
