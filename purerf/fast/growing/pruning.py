"""Weakest-link pruning, which gives `prune` for every alpha at once.

As alpha rises from zero, branches are pruned one after another. The first to go is the weakest
link: the one that lowers impurity least for each leaf that it adds (Breiman et al., 1984,
chapter 3). The alpha at which a branch goes is its effective alpha.
"""

from bisect import insort
from collections.abc import Callable
from fractions import Fraction
from math import inf, nextafter

from attrs import frozen

from purerf.fast.growing.nodes import NodeRows, NodeSearch, NodeSplit
from purerf.spec.questions import Question
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Leaf, Tree, unfold, walk


@frozen(eq=False, repr=False)
class WeakLink:
    """A branch, and the leaf that replaces it once alpha reaches its effective alpha."""

    question: Question
    left: "WeakLink | Leaf"
    right: "WeakLink | Leaf"
    leaf: Leaf
    effective_alpha: Exact
    size: int
    """How many branches are pruned at that moment, this one included."""


@frozen
class PruningStep:
    """From this alpha up to the next, the best subtree has so many leaves and so much impurity."""

    alpha: float
    leaves: int
    impurity: float


@frozen(eq=False, repr=False)
class WeakestLinks:
    """A tree in which every branch knows its effective alpha."""

    root: WeakLink | Leaf
    search: NodeSearch

    def pruned(self, alpha: float) -> Tree:
        """The smallest subtree of least cost. A branch that only repays its cost is pruned."""
        cost = Fraction(alpha)

        def step(node: WeakLink | Leaf) -> Leaf | tuple[Question, WeakLink | Leaf, WeakLink | Leaf]:
            if isinstance(node, Leaf):
                return node
            is_kept = node.effective_alpha > cost
            return (node.question, node.left, node.right) if is_kept else node.leaf

        return unfold(step, self.root)

    def path(self) -> tuple[PruningStep, ...]:
        root = self.search.root
        impurity = _as_fraction(1 / self.search.weight(root) * self.search.impurity(root))
        steps: dict[float, PruningStep] = {}
        leaves = 1
        for link in reversed(self._pruned_first()):  # From the root outward.
            alpha = _rounded_up(link.effective_alpha)
            steps.setdefault(alpha, PruningStep(alpha, leaves, max(0.0, finite_float(impurity))))
            leaves += link.size
            impurity -= _as_fraction(link.size * link.effective_alpha)
        steps.setdefault(0.0, PruningStep(0.0, leaves, max(0.0, finite_float(impurity))))
        return tuple(reversed(steps.values()))

    def _pruned_first(self) -> list[WeakLink]:
        """The links that are pruned before any above them, weakest first."""
        found: list[WeakLink] = []
        pending: list[tuple[WeakLink | Leaf, WeakLink | None]] = [(self.root, None)]
        while pending:
            node, weakest = pending.pop()
            if isinstance(node, WeakLink):
                if weakest is None or node.effective_alpha < weakest.effective_alpha:
                    found.append(weakest := node)
                pending += (node.left, weakest), (node.right, weakest)
        return sorted(found, key=lambda link: link.effective_alpha)


def pruner(search: NodeSearch, tree: Tree) -> Callable[[float], Tree]:
    """A function from alpha to the pruned tree. All the work is done once, here."""
    return _weakest_links(search, tree).pruned


def pruning_steps(search: NodeSearch, tree: Tree) -> tuple[PruningStep, ...]:
    """Every best subtree, from alpha 0 to the root alone. Each alpha is rounded up."""
    return _weakest_links(search, tree).path()


def _weakest_links(search: NodeSearch, tree: Tree) -> WeakestLinks:
    """Find the effective alpha of every branch, from the leaves up."""
    per_weight, decreases = 1 / search.weight(search.root), list[Exact]()

    def divide(question: Question, node: NodeRows) -> tuple[NodeRows, NodeRows]:
        split = search.divide(node, question)
        # The cost that pruning minimises knows nothing of monotone bounds.
        decreases.append(per_weight * search.gain(NodeSplit(question, split.left, split.right)))
        return split.left, split.right

    places = [
        (subtree, subtree if isinstance(subtree, Leaf) else search.leaf(node))
        for subtree, node in walk(tree, search.root, divide)
    ]
    # Each result is a subtree, and those of its links that are pruned before any above them.
    results: list[tuple[WeakLink | Leaf, list[WeakLink]]] = []
    for subtree, leaf in reversed(places):
        if isinstance(subtree, Leaf):
            results.append((leaf, []))
            continue
        (left, left_links), (right, right_links) = results.pop(), results.pop()
        below, decrease, size = _merged(left_links, right_links), decreases.pop(), 1
        # A descendant whose effective alpha is at least this node's is pruned with it.
        while below and not size * below[-1].effective_alpha < decrease:
            link = below.pop()
            decrease, size = decrease + link.size * link.effective_alpha, size + link.size
        below.append(
            WeakLink(subtree.question, left, right, leaf, Fraction(1, size) * decrease, size)
        )
        results.append((below[-1], below))
    return WeakestLinks(results[0][0], search)


def _merged(one: list[WeakLink], other: list[WeakLink]) -> list[WeakLink]:
    """Merge two lists that are in order of effective alpha."""
    shorter, longer = sorted((one, other), key=len)
    for link in shorter:
        insort(longer, link, key=lambda link: link.effective_alpha)
    return longer


def _rounded_up(alpha: Exact) -> float:
    """The nearest float might fall just short of pruning the link."""
    if alpha > Fraction(nextafter(inf, 0)):
        return inf
    nearest = float(alpha)
    return nextafter(nearest, inf) if alpha > Fraction(nearest) else nearest


def _as_fraction(number: Exact) -> Fraction:
    """A running sum of exact logarithms would grow with every step, and it is only reported."""
    return number if isinstance(number, Fraction) else Fraction(float(number))
