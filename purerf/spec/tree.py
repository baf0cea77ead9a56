"""Trees: a tree is a leaf, or a branch. A branch is an internal node: a question and two trees.

>>> from purerf.spec.questions import AtMost
>>> from purerf.spec.tree import Branch, Leaf, fold
>>> stump = Branch(AtMost(0, 1.5), Leaf((5.0,), count=3, cover=0.75), Leaf((9.0,), 1, 0.25))
>>> fold(stump, lambda leaf: leaf.count, lambda question, left, right: left + right)
4

`unfold` builds a tree from the root down, `fold` reduces one from the leaves up, and `walk`
visits one from the root down. Each uses a loop in place of recursion, because a tree can be as
deep as its table is long, and Python allows only about a thousand nested calls.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

from attrs import frozen

from purerf.spec.questions import Question

State = TypeVar("State")
Result = TypeVar("Result")


@frozen
class Leaf:
    """A prediction, and how much training data is behind it."""

    value: tuple[float, ...]
    """The probability of each class in the order of the labels, or for regression one number."""
    count: int
    """How many training samples reach this leaf."""
    cover: float
    """Their weight, as a fraction of the weight of all the tree's samples."""


@frozen(eq=False, repr=False, getstate_setstate=False)
class Branch:
    """A question, the tree for yes, and the tree for no."""

    question: Question
    left: "Tree"
    right: "Tree"

    # These only replace the generated methods, which would overflow the stack on a deep tree.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, Branch) and preorder(self) == preorder(other)

    def __hash__(self) -> int:
        return hash(tuple(preorder(self)))

    def __reduce__(self) -> tuple[object, ...]:
        return from_preorder, (preorder(self),)

    def __repr__(self) -> str:
        return f"from_preorder({preorder(self)})"


Tree: TypeAlias = Leaf | Branch


def unfold(step: Callable[[State], Leaf | tuple[Question, State, State]], start: State) -> Tree:
    """Build a tree. `step` turns a state into a leaf, or into a question and two more states."""
    nodes: list[Leaf | Question] = []
    pending = [start]
    while pending:
        outcome = step(pending.pop())
        if isinstance(outcome, Leaf):
            nodes.append(outcome)
        else:
            question, left, right = outcome
            nodes.append(question)
            pending += right, left  # The left side is popped first.
    return from_preorder(nodes)


def fold(
    tree: Tree,
    on_leaf: Callable[[Leaf], Result],
    on_branch: Callable[[Question, Result, Result], Result],
) -> Result:
    """Reduce a tree to one result. `on_branch` gets a question and the results of its two sides."""
    return _fold_preorder(preorder(tree), on_leaf, on_branch)


def walk(
    tree: Tree, start: State, divide: Callable[[Question, State], tuple[State, State]]
) -> Iterator[tuple[Tree, State]]:
    """Each subtree in preorder, with a state that `divide` passes down to a branch's two sides."""
    pending = [(tree, start)]
    while pending:
        subtree, state = pending.pop()
        yield subtree, state
        if isinstance(subtree, Branch):
            left, right = divide(subtree.question, state)
            pending += (subtree.right, right), (subtree.left, left)


def preorder(tree: Tree) -> list[Leaf | Question]:
    """A tree as a flat list: its question, then all of its left side, then all of its right."""
    nodes: list[Leaf | Question] = []
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Leaf):
            nodes.append(node)
        else:
            nodes.append(node.question)
            pending += node.right, node.left
    return nodes


def from_preorder(nodes: Sequence[Leaf | Question]) -> Tree:
    """The inverse of `preorder`."""
    itself: Callable[[Leaf], Tree] = lambda leaf: leaf  # noqa: E731
    return _fold_preorder(nodes, itself, Branch)


def _fold_preorder(
    nodes: Sequence[Leaf | Question],
    on_leaf: Callable[[Leaf], Result],
    on_branch: Callable[[Question, Result, Result], Result],
) -> Result:
    # In reverse order, a question comes just after the results of its right and left sides.
    results: list[Result] = []
    for node in reversed(nodes):
        if isinstance(node, Leaf):
            results.append(on_leaf(node))
        else:
            results.append(on_branch(node, results.pop(), results.pop()))
    return results.pop()


def leaves(tree: Tree) -> list[Leaf]:
    """The leaves, from left to right."""
    return [node for node in preorder(tree) if isinstance(node, Leaf)]


def depth(tree: Tree) -> int:
    """The number of questions on the longest path from the root to a leaf."""
    return fold(tree, lambda leaf: 0, lambda question, left, right: 1 + max(left, right))
