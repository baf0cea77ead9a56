"""Best-first growth: with a limit on leaves, always split the leaf that lowers impurity most.

A node's split depends only on its own samples, key and bounds, and never on when it is grown.
So the best-first tree is the top part of the tree that would grow without the limit, and all that
is left to define is which of that tree's branches are kept (Shi, 2007).
"""

from purerf.spec.grow import decrease_of, divide, leaf_at, root_of
from purerf.spec.problem import Node, Problem
from purerf.spec.questions import Question
from purerf.spec.splits import split_by
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Leaf, Tree, unfold

# A subtree of the unlimited tree, and the node at its root.
Reached = tuple[Tree, Node]


def best_first(problem: Problem, unlimited: Tree, max_leaf_nodes: int) -> Tree:
    """Split the best leaf until there are enough leaves. Of equal ones, split the leftmost.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1], [2], [3]], [0, 1, 10, 14])
    >>> tree = rf.fit_tree(data, max_leaf_nodes=3, search=rf.literal_search)
    >>> rf.predict(tree, data.rows)  # Splitting 10 from 14 gains more than 0 from 1.
    [0.5, 0.5, 10.0, 14.0]
    """
    kept: set[int] = set()  # It holds `id(branch)`, since two branches can be equal.
    frontier: list[Reached] = [(unlimited, root_of(problem))]  # The leaves so far, left to right.

    def children(branch: Branch, node: Node) -> tuple[Reached, Reached]:
        left, right = divide(branch.question, node)
        return (branch.left, left), (branch.right, right)

    def decrease(branch: Branch, node: Node) -> Exact:
        return decrease_of(node, split_by(branch.question, node.samples))

    while len(frontier) < max_leaf_nodes:
        options = [
            (position, subtree, node)
            for position, (subtree, node) in enumerate(frontier)
            if isinstance(subtree, Branch)
        ]
        if not options:
            break
        position, branch, node = max(options, key=lambda option: decrease(*option[1:]))
        kept.add(id(branch))
        frontier[position : position + 1] = children(branch, node)

    def step(reached: Reached) -> Leaf | tuple[Question, Reached, Reached]:
        subtree, node = reached
        if isinstance(subtree, Branch) and id(subtree) in kept:
            return subtree.question, *children(subtree, node)
        return leaf_at(problem, node)

    return unfold(step, (unlimited, root_of(problem)))
