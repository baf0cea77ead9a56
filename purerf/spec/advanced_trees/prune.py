"""Cost-complexity pruning: charge alpha for each leaf, and keep only the branches that repay it.

The cost of a tree is the sum, over its leaves, of (cover * impurity + alpha). The pruned tree is
the subtree of least cost, and of those the one with the fewest leaves (Breiman et al., 1984,
chapter 3). So a branch is kept if its best subtree costs less than a leaf in its place would.
"""

from fractions import Fraction

from attrs import frozen

from purerf.spec.data import weight_of
from purerf.spec.grow import divide, leaf_at, root_of
from purerf.spec.problem import Problem
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Tree, walk


@frozen
class Subtree:
    """A way to prune the tree below some node, and its cost."""

    tree: Tree
    cost: Exact


def pruned(problem: Problem, tree: Tree, alpha: float) -> Tree:
    """The smallest subtree of least cost.

    >>> import purerf as rf
    >>> from purerf.spec.tree import leaves
    >>> data = rf.regression([[0], [1], [2], [3]], [0, 2, 9, 9])
    >>> for alpha in 0.4, 0.5, 16:  # The two splits lower the impurity by 1/2 and by 16.
    ...     print(len(leaves(rf.fit_tree(data, ccp_alpha=alpha, search=rf.literal_search).root)))
    3
    2
    1
    """
    results: list[Subtree] = []
    # In reverse preorder, the last two results are those of a branch's right and left sides.
    for subtree, node in reversed(list(walk(tree, root_of(problem), divide))):
        cover = weight_of(node.samples) / node.root_weight
        impurity = problem.criterion.impurity(node.samples)
        best = Subtree(leaf_at(problem, node), cover * impurity + Fraction(alpha))
        if isinstance(subtree, Branch):
            left, right = results.pop(), results.pop()
            kept = Subtree(Branch(subtree.question, left.tree, right.tree), left.cost + right.cost)
            best = kept if kept.cost < best.cost else best
        results.append(best)
    return results.pop().tree
