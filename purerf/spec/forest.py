"""Forests: many trees, each grown on its own random bag of the rows.

Deep trees are right on average and noisy one by one, so their average does better than any of
them (Breiman, "Bagging Predictors", 1996, and "Random Forests", 2001). A tree depends only on
the data, the parameters, the forest's key and its own index, and never on another tree.
"""

from attrs import frozen

from purerf.spec.data import Bag, Schema
from purerf.spec.grow import grow
from purerf.spec.keys import Key, child, draws
from purerf.spec.parameters import Bagging, Growth
from purerf.spec.search import Searches
from purerf.spec.tree import Tree, leaves


@frozen(repr=False)
class Forest:
    """The trees, with what it takes to use them and to grow them again."""

    schema: Schema
    growth: Growth
    bagging: Bagging
    key: Key
    trees: tuple[Tree, ...]

    def __repr__(self) -> str:
        size = f"trees={len(self.trees)}, leaves={sum(len(leaves(tree)) for tree in self.trees)}"
        return f"<Forest: {self.schema.task}, {size}>"


def bag_of(forest: Forest, rows: Bag, index: int) -> Bag:
    """The rows of tree `index`: drawn evenly with replacement, whatever their weights.

    >>> forest = Forest(Schema(()), Growth("gini", 1), Bagging(max_samples=4), Key(0), trees=())
    >>> draws(child(Key(0), 7), 4, 4), bag_of(forest, [10, 11, 12, 13], 7)
    ([1, 0, 1, 2], [11, 10, 11, 12])
    """
    if forest.bagging.max_samples is None:
        return rows
    key = child(forest.key, index)
    return [rows[draw] for draw in draws(key, len(rows), forest.bagging.max_samples)]


def left_out(forest: Forest, rows: Bag, index: int) -> set[int]:
    """The rows that tree `index` never saw, about 1/e of them. It can be tested on those.

    >>> forest = Forest(Schema(()), Growth("gini", 1), Bagging(max_samples=4), Key(0), trees=())
    >>> sorted(left_out(forest, [10, 11, 12, 13], 7))
    [13]
    """
    return set(rows) - set(bag_of(forest, rows, index))


def grow_member(forest: Forest, searches: Searches, rows: Bag, index: int) -> Tree:
    """Tree `index` of a forest. The forest's own trees are not looked at, and may be absent.

    >>> data = Dataset(Schema((Feature("x"),)), ((0,), (1,)), targets=(5, 5), weights=(1, 1))
    >>> forest = Forest(data.schema, Growth("squared_error", 1), Bagging(3), Key(0), trees=())
    >>> grow_member(forest, literal_search(data, forest.growth), [0, 1], 0)
    Leaf(value=(5.0,), count=3, cover=1.0)
    """
    search = searches(bag_of(forest, rows, index))
    return grow(search, forest.growth, len(forest.schema.features), child(forest.key, index))
