"""Build a tree from numbered nodes, and check its structure.

Every tree that purerf did not grow itself passes through here, whether it comes from purerf's
own format or from another library.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from math import isfinite
from reprlib import repr as brief
from typing import TypeAlias, TypeVar

from purerf.spec.questions import AtMost, Question
from purerf.spec.support.errors import ModelFileError
from purerf.spec.tree import Leaf, Tree, leaves, unfold

Stored = TypeVar("Stored")
Built = TypeVar("Built")

# A leaf, or a question with the numbers of its left and right children.
NumberedNode: TypeAlias = Leaf | tuple[Question, int, int]

# Another program may have rounded its fractions to float32, so they only nearly add up to 1.
SUM_TOLERANCE = 1e-6


def checked_tree(
    node_at: Callable[[int], NumberedNode], numbers: Collection[int], root: int = 0
) -> Tree:
    """The tree under `root`, which must hold each of the numbered nodes exactly once.

    >>> from purerf.files.models.numbered_nodes import checked_tree
    >>> from purerf.spec.questions import IsMissing
    >>> from purerf.spec.tree import Leaf
    >>> nodes = [(IsMissing(0), 2, 1), Leaf((5.0,), 1, 0.5), Leaf((7.0,), 1, 0.5)]
    >>> checked_tree(nodes.__getitem__, range(3)).left.value
    (7.0,)
    """
    return checked_trees(node_at, numbers, [root])[0]


def checked_trees(
    node_at: Callable[[int], NumberedNode], numbers: Collection[int], roots: Sequence[int]
) -> list[Tree]:
    """`checked_tree` for a format in which all the trees share one list of nodes."""
    reached: set[int] = set()

    def step(number: int) -> NumberedNode:
        try:
            if type(number) is not int or number not in numbers:
                raise ModelFileError("there is no such node")
            if number in reached:
                raise ModelFileError("it is reached twice, through a cycle or a shared child")
            reached.add(number)
            node = node_at(number)
            if isinstance(node, Leaf):
                _check_leaf(node)
            elif isinstance(node[0], AtMost) and node[0].threshold != node[0].threshold:
                raise ModelFileError("its threshold is not a number")
            return node
        except ModelFileError as error:
            raise ModelFileError(f"node {brief(number)}: {error}") from None

    trees = [unfold(step, root) for root in roots]
    if len(reached) < len(numbers):
        raise ModelFileError(f"node {min(set(numbers) - reached)}: it is not reached from the root")
    for tree in trees:
        covers = [leaf.cover for leaf in leaves(tree)]
        if any(covers):  # A tree that records no covers has a zero at every leaf.
            check_sum_is_one(covers, "the covers")
    return trees


def _check_leaf(leaf: Leaf) -> None:
    if not all(map(isfinite, leaf.value)):
        raise ModelFileError(f"its value must be finite, not {brief(leaf.value)}")
    if leaf.count < 0:
        raise ModelFileError(f"count must be at least 0, not {brief(leaf.count)}")
    if not 0 <= leaf.cover <= 1:
        raise ModelFileError(f"cover must be from 0 to 1, not {leaf.cover}")


def check_sum_is_one(fractions: Sequence[float], what: str) -> None:
    """Refuse fractions of a whole that do not add up to it."""
    if abs(sum(fractions) - 1) > SUM_TOLERANCE:
        raise ModelFileError(f"{what} add up to {sum(fractions)}, and not to 1")


def each_tree(build: Callable[[Stored], Built], stored_trees: Iterable[Stored]) -> list[Built]:
    """Build each stored tree. An error is given the position of the tree that caused it."""
    trees: list[Built] = []
    try:
        for stored in stored_trees:
            trees.append(build(stored))
    except ModelFileError as error:
        raise ModelFileError(f"tree {len(trees)}, {error}") from None
    return trees
