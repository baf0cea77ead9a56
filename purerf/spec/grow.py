"""Growth: stop, choose, partition, go on.

This is greedy CART (Breiman et al., 1984). With a key, each node searches its own random
subset of the features, which is what turns bagging into a random forest (Breiman, 2001).
"""

from fractions import Fraction
from typing import TypeAlias

from attrs import frozen

from purerf.spec.data import Schema
from purerf.spec.keys import Key, child, permutation
from purerf.spec.parameters import Growth
from purerf.spec.prune import links, pruned
from purerf.spec.search import Node, Search, Split
from purerf.spec.tree import Leaf, Tree, depth, leaves, unfold

LEFT, RIGHT = 0, 1

# A node that is yet to grow: its samples, its depth, its parent's key, and its side. Half of all
# nodes turn out to be leaves and need no key, so a node derives its own only when it draws.
Bud: TypeAlias = tuple[Node, int, Key | None, int]


@frozen(repr=False)
class DecisionTree:
    """One tree, with what it takes to use it and to grow it again."""

    schema: Schema
    growth: Growth
    key: Key | None
    root: Tree

    def __repr__(self) -> str:
        size = f"leaves={len(leaves(self.root))}, depth={depth(self.root)}"
        return f"<DecisionTree: {self.schema.task}, {size}>"


def grow(search: Search[Node], growth: Growth, width: int, key: Key | None) -> Tree:
    """Grow a tree on `width` features. The root counts as the left child of the tree's key.

    >>> growth = Growth("squared_error", max_features=1)
    >>> search = LiteralSearch(Schema((Feature("x"),)), growth, column([1, 2, 3], [5, 5, 9]))
    >>> tree = grow(search, growth, 1, None)
    >>> tree.question.threshold, tree.left.value, tree.right.value
    (2.5, (5.0,), (9.0,))
    """
    least_decrease = Fraction(growth.min_impurity_decrease)

    def step(bud: Bud[Node]) -> Leaf | Split[Bud[Node]]:
        node, level, parent_key, side = bud
        if (
            search.is_pure(node)
            or level == growth.max_depth
            or search.count(node) < growth.min_samples_split
        ):
            return search.leaf(node)

        node_key = None if parent_key is None else child(parent_key, side)
        split = choose(search, node, growth.max_features, width, node_key)
        if split is None:
            return search.leaf(node)

        question, left, right = split
        # No gain is negative, so the default limit of 0 needs no arithmetic.
        if growth.min_impurity_decrease > 0 and search.decrease(left, right) < least_decrease:
            return search.leaf(node)
        return question, (left, level + 1, node_key, LEFT), (right, level + 1, node_key, RIGHT)

    tree = unfold(step, (search.root, 0, key, LEFT))
    return tree if growth.ccp_alpha is None else pruned(links(search, tree), growth.ccp_alpha)


def choose(
    search: Search[Node], node: Node, max_features: int, width: int, key: Key | None
) -> Split[Node] | None:
    """Search the first `max_features` drawn. If none can split, draw on until one can.

    Without a key nothing is drawn: all features are searched, in column order.

    >>> samples = [Sample((7, 7, x), x, Fraction(1)) for x in (0, 1)]
    >>> search = LiteralSearch(Schema((Feature("x"),) * 3), Growth("squared_error", 1), samples)
    >>> {choose(search, samples, 1, 3, Key(seed))[0].feature for seed in range(10)}
    {2}
    """
    if key is None:
        return search.best_split(node, range(width), None)
    if split := search.best_split(node, permutation(key, width, max_features), key):
        return split
    for feature in permutation(key, width, width)[max_features:]:
        if split := search.best_split(node, [feature], key):
            return split
    return None
