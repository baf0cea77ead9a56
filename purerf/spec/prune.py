"""Cost-complexity pruning: charge a price alpha for each leaf, and keep what pays for itself.

The best subtree has the least impurity + alpha * leaves, and of those the fewest leaves. As
alpha rises from zero, branches give way one after another, the weakest link first: the one
that lowers impurity least for each leaf that it adds (Breiman et al., 1984, chapter 3). So
each branch has a strength, the price at which it gives way, and those settle every pruning.
"""

from bisect import insort
from fractions import Fraction
from math import inf, nextafter
from typing import TypeAlias

from attrs import frozen

from purerf.spec.logarithms import Exact
from purerf.spec.questions import Question
from purerf.spec.search import Node, Search, Split
from purerf.spec.tree import Branch, Leaf, Tree, unfold


@frozen(eq=False, repr=False)
class Link:
    """A branch, and the leaf that replaces it once alpha reaches its strength."""

    question: Question
    left: "Link | Leaf"
    right: "Link | Leaf"
    stump: Leaf
    strength: Exact
    size: int
    """How many branches give way at that moment, this one included."""


def links(search: Search[Node], tree: Tree) -> Link | Leaf:
    """Find every branch's strength, from the leaves up.

    >>> growth = Growth("squared_error", max_features=1)
    >>> search = LiteralSearch(Schema((Feature("x"),)), growth, column(range(4), [0, 2, 9, 9]))
    >>> root = links(search, grow(search, growth, 1, None))
    >>> root.left.strength, root.strength  # 1/2 * 1, and the variance of (1, 1, 9, 9).
    (Fraction(1, 2), Fraction(16, 1))
    """
    results: list[tuple[Link | Leaf, list[Link]]] = []
    for subtree, node, decrease in reversed(_with_decreases(search, tree)):
        if isinstance(subtree, Leaf):
            results.append((subtree, []))
            continue
        (left, left_links), (right, right_links) = results.pop(), results.pop()
        below, size = _merged(left_links, right_links), 1
        # A link below that is as strong as this one cannot outlast it. They give way together.
        while below and not size * below[-1].strength < decrease:
            stronger = below.pop()
            decrease, size = decrease + stronger.size * stronger.strength, size + stronger.size
        strength = Fraction(1, size) * decrease
        below.append(Link(subtree.question, left, right, search.leaf(node), strength, size))
        results.append((below[-1], below))
    return results[0][0]


def _with_decreases(search: Search[Node], tree: Tree) -> list[tuple[Tree, Node, Exact]]:
    """Each subtree in preorder, with its samples and what its own question takes off."""
    found: list[tuple[Tree, Node, Exact]] = []
    pending = [(tree, search.root)]
    while pending:
        subtree, node = pending.pop()
        decrease: Exact = Fraction(0)
        if isinstance(subtree, Branch):
            left, right = search.divide(node, subtree.question)
            decrease = search.decrease(left, right)
            pending += (subtree.right, right), (subtree.left, left)
        found.append((subtree, node, decrease))
    return found


def _merged(one: list[Link], other: list[Link]) -> list[Link]:
    """Two lists in order of strength as one."""
    shorter, longer = sorted((one, other), key=len)
    for link in shorter:
        insort(longer, link, key=lambda link: link.strength)
    return longer


Prunable: TypeAlias = Link | Leaf


def pruned(root: Prunable, alpha: float) -> Tree:
    """The best subtree at this price. A branch that only breaks even goes.

    >>> data = rf.regression([[0], [1], [2], [3]], [0, 2, 9, 9])
    >>> [len(leaves(rf.fit_tree(data, ccp_alpha=alpha).root)) for alpha in (0.4, 0.5, 16)]
    [3, 2, 1]
    """
    price = Fraction(alpha)

    def step(node: Prunable) -> Leaf | Split[Prunable]:
        if isinstance(node, Leaf):
            return node
        return (node.question, node.left, node.right) if node.strength > price else node.stump

    return unfold(step, root)


def weakest_links(root: Prunable) -> list[Link]:
    """The links that give way before any above them, weakest first: the pruning path."""
    found: list[Link] = []
    pending: list[tuple[Prunable, Link | None]] = [(root, None)]
    while pending:
        node, weakest_above = pending.pop()
        if isinstance(node, Link):
            if weakest_above is None or node.strength < weakest_above.strength:
                found.append(weakest_above := node)
            pending += (node.left, weakest_above), (node.right, weakest_above)
    return sorted(found, key=lambda link: link.strength)


def least_price(link: Link) -> float:
    """The least float at which a link gives way. The nearest float might fall just short."""
    if link.strength > Fraction(nextafter(inf, 0)):
        return inf
    price = float(link.strength)
    return nextafter(price, inf) if link.strength > Fraction(price) else price
