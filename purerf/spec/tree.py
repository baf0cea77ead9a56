"""Trees: a tree is a leaf, or a question and two trees.

`unfold` builds a tree from the root down, and `fold` consumes one from the leaves up. Both
keep a stack of their own, so depth is limited by memory and never by the interpreter. A tree
that peels off one row at a time is as deep as its table is long.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from attrs import frozen

from purerf.spec.questions import Question

Seed = TypeVar("Seed")
Result = TypeVar("Result")


@frozen
class Leaf:
    """An answer, and the evidence for it."""

    value: tuple[float, ...]
    """The share of each label in ascending order, or for regression the mean alone."""
    count: int
    """How many training samples end here."""
    cover: float
    """Their share of the tree's whole training weight."""


@frozen(eq=False, repr=False, getstate_setstate=False)
class Branch:
    """A question, the tree for yes, and the tree for no.

    The methods that attrs would write all recurse, so these go through `preorder`.
    """

    question: Question
    left: "Tree"
    right: "Tree"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Branch) and preorder(self) == preorder(other)

    def __hash__(self) -> int:
        return hash(tuple(preorder(self)))

    def __reduce__(self) -> tuple[object, ...]:
        return from_preorder, (preorder(self),)

    def __repr__(self) -> str:
        return f"from_preorder({preorder(self)})"


Tree: TypeAlias = Leaf | Branch


def preorder(tree: Tree) -> list[Leaf | Question]:
    """A tree written flat: its question, then all of its left side, then all of its right.

    >>> yes, no = Leaf((1.0,), 1, 0.5), Leaf((0.0,), 1, 0.5)
    >>> preorder(Branch(IsMissing(0), yes, no)) == [IsMissing(0), yes, no]
    True
    """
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
    """The inverse of `preorder`.

    >>> from_preorder([Leaf((3.0,), 1, 1.0)])
    Leaf(value=(3.0,), count=1, cover=1.0)
    """
    itself: Callable[[Leaf], Tree] = lambda leaf: leaf  # noqa: E731
    return _combine(nodes, itself, Branch)


def unfold(step: Callable[[Seed], Leaf | tuple[Question, Seed, Seed]], seed: Seed) -> Tree:
    """Build a tree. `step` turns a seed into a leaf, or into a question and two more seeds.

    >>> def step(height):
    ...     return (IsMissing(0), height - 1, height - 1) if height else Leaf((0.0,), 1, 0.25)
    >>> len(leaves(unfold(step, 2)))
    4
    """
    nodes: list[Leaf | Question] = []
    pending = [seed]
    while pending:
        outcome = step(pending.pop())
        if isinstance(outcome, Leaf):
            nodes.append(outcome)
        else:
            question, left, right = outcome
            nodes.append(question)
            pending += right, left
    return from_preorder(nodes)


def fold(
    tree: Tree,
    on_leaf: Callable[[Leaf], Result],
    on_branch: Callable[[Question, Result, Result], Result],
) -> Result:
    """Consume a tree. `on_branch` gets a question and the results for its two sides.

    >>> stump = Branch(IsMissing(0), Leaf((1.0,), 3, 0.75), Leaf((0.0,), 1, 0.25))
    >>> fold(stump, lambda leaf: leaf.count, lambda question, left, right: left + right)
    4
    """
    return _combine(preorder(tree), on_leaf, on_branch)


def _combine(
    nodes: Sequence[Leaf | Question],
    on_leaf: Callable[[Leaf], Result],
    on_branch: Callable[[Question, Result, Result], Result],
) -> Result:
    # Read backwards, a question comes just after the results for its right and its left side.
    results: list[Result] = []
    for node in reversed(nodes):
        if isinstance(node, Leaf):
            results.append(on_leaf(node))
        else:
            results.append(on_branch(node, results.pop(), results.pop()))
    return results.pop()


def leaves(tree: Tree) -> list[Leaf]:
    """The leaves, from left to right.

    >>> leaves(Leaf((3.0,), 1, 1.0))
    [Leaf(value=(3.0,), count=1, cover=1.0)]
    """
    return [node for node in preorder(tree) if isinstance(node, Leaf)]


def depth(tree: Tree) -> int:
    """The most questions that a row can be asked.

    >>> depth(Leaf((3.0,), 1, 1.0))
    0
    """
    return fold(tree, lambda leaf: 0, lambda question, left, right: 1 + max(left, right))


def right_sides(nodes: Sequence[Leaf | Question]) -> dict[int, int]:
    """For each branch of a tree in preorder, the position of its right side.

    >>> right_sides([IsMissing(0), Leaf((1.0,), 1, 0.5), Leaf((0.0,), 1, 0.5)])
    {0: 2}
    """
    rights, waiting = {}, []
    for at, node in enumerate(nodes):
        if not isinstance(node, Leaf):
            waiting.append(at)
        elif waiting:
            rights[waiting.pop()] = at + 1
    return rights
