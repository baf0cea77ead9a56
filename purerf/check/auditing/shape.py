"""Best-first growth and pruning. Whether a node should be a leaf then depends on other nodes."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from attrs import frozen

from purerf.check.auditing.alternatives import Alternative, Alternatives
from purerf.check.auditing.context import ZERO, Context, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.places import Place
from purerf.check.auditing.splits import is_enough
from purerf.check.auditing.views import View
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.logarithms import Exact
from purerf.spec.tree import Branch, Tree

# Regrowing a pruned subtree follows at most this many ways of breaking its ties, and this depth.
_MOST_WAYS, _DEEPEST = 24, 100


class Subtree(NamedTuple):
    """What the checks need to know about the branches in a subtree."""

    gain: Exact | None = None
    """Its top branch's gain, or None if it is a leaf."""
    margin: Fraction = ZERO
    total: Exact = ZERO
    branches: int = 0
    weakest: Exact | None = None
    """The least of its branches' gains, each with its margin added."""
    deepest: int = -1
    """The depth of its deepest branch."""


@frozen(eq=False, repr=False, slots=False)
class Shape:
    """The gains of a whole tree."""

    context: Context
    root: Place
    subtrees: dict[Place, Subtree]
    siblings: dict[Place, Place]

    @cached_property
    def leaf_cost(self) -> Fraction | None:
        """What each branch must gain, on average over its subtree, to survive pruning."""
        alpha = self.context.task.problem.limits.ccp_alpha
        return None if alpha is None else Fraction(alpha) * self.context.root_weight

    @cached_property
    def may_be_full(self) -> bool:
        """Whether growth may have ended for reaching `max_leaf_nodes`.

        Branches that were then pruned were opened before any leaf that is worth its cost, which
        can only be if a branch above that leaf is not worth its own cost.
        """
        most, whole = self.context.task.problem.limits.max_leaf_nodes, self.whole
        if most is None or whole.branches + 1 >= most:
            return most is not None
        gains = [one.gain - one.margin for one in self.subtrees.values() if one.gain is not None]
        return self.leaf_cost is not None and any(gain <= self.leaf_cost for gain in gains)

    @property
    def whole(self) -> Subtree:
        return self.subtrees[self.root]

    def opened_later(self, leaf: Place) -> Exact | None:
        """The least gain of a branch that was certainly opened while this leaf waited.

        A branch's turn comes when the weakest branch on the way to it is the best one waiting. So
        the weakest branch beside the leaf's path came later if it is weaker than all of that path
        below their common ancestor. It is None if no branch is known to have come later.
        """
        later: list[Exact] = []
        path: Exact | None = None
        for place in leaf.lineage():
            if place.parent is None:
                break
            beside, parent = self.subtrees[self.siblings[place]], self.subtrees[place.parent]
            if beside.weakest is not None and (path is None or beside.weakest < path):
                later.append(beside.weakest)
            assert parent.gain is not None
            path = min(one for one in (path, parent.gain - parent.margin) if one is not None)
        return min(later, default=None)

    def is_before_a_branch(self, leaf: Place) -> bool:
        """Whether some branch comes after this leaf, going level by level from left to right."""
        if self.whole.deepest > leaf.depth:
            return True
        # Only a threshold is sure to have its sides in the library's own order.
        lefts = (one for one in leaf.lineage() if one.is_left and isinstance(one.question, AtMost))
        return any(self.subtrees[self.siblings[one]].deepest == leaf.depth for one in lefts)

    def judge_kept(self, place: Place) -> Judgement:
        """The verdict on keeping a branch through cost-complexity pruning."""
        subtree = self.subtrees[place]
        if self.leaf_cost is None or subtree.total > self.leaf_cost * subtree.branches:
            return OPTIMAL
        reason = "its subtree gains no more than ccp_alpha for each leaf that it adds"
        shortfall = self.leaf_cost * subtree.branches - subtree.total
        is_near = subtree.margin and shortfall <= subtree.margin + self.root.margin(ZERO)
        return Judgement("rounding" if is_near else "wrong", reason, "under-pruned")


def shape_of(context: Context, nodes: Sequence[tuple[Tree, Place]]) -> Shape:
    """From a tree's nodes in preorder."""
    subtrees: dict[Place, Subtree] = {}
    siblings: dict[Place, Place] = {}
    done: list[Place] = []
    for tree, place in reversed(nodes):
        subtrees[place] = Subtree()
        if isinstance(tree, Branch):
            left, right = done.pop(), done.pop()
            siblings |= {left: right, right: left}
            gain: Exact = ZERO
            if left.node.rows and right.node.rows:
                split = place.split_into(tree.question, left.node, right.node)
                gain = Alternatives(place).gain(split, View.OWN_GAIN)
            margin = place.margin(gain) if place.node.rows else ZERO
            subtrees[place] = _joined(gain, margin, place.depth, subtrees[left], subtrees[right])
        done.append(place)
    return Shape(context, done.pop(), subtrees, siblings)


def _joined(gain: Exact, margin: Fraction, depth: int, left: Subtree, right: Subtree) -> Subtree:
    return Subtree(
        gain,
        margin,
        total=gain + left.total + right.total,
        branches=1 + left.branches + right.branches,
        weakest=min(one for one in (gain + margin, left.weakest, right.weakest) if one is not None),
        deepest=max(depth, left.deepest, right.deepest),
    )


def judge_pruned(place: Place, cost: Fraction, adds_up: bool) -> Judgement:
    """Regrow the subtree below a leaf, and see whether pruning would have kept any of it.

    With `adds_up` a subtree must repay `cost` for each branch. Otherwise one branch that gains
    that much keeps those above it.
    """
    surplus = _surplus(place, cost, adds_up, 1, _DEEPEST)
    if surplus > ZERO:  # Ties may have been broken another way.
        surplus = _surplus(place, cost, adds_up, _MOST_WAYS, _DEEPEST, ties=True)
    if not surplus > ZERO:
        return OPTIMAL
    reason = "pruning should have kept a subtree here"
    return wrong("over-pruned", reason, Alternatives(place).best_among(place.features))


def _surplus(
    place: Place, cost: Fraction, adds_up: bool, ways: int, depth: int, ties: bool = False
) -> Exact:
    """The least by which a subtree that the library could have grown here repays its cost."""
    context = place.context
    if not depth or place.must_stop() or context.search.is_pure(place.node):
        return ZERO
    if not context.second_order and context.search.impurity(place.node) <= cost:
        return ZERO
    options = Alternatives(place)
    best = options.best_among(place.features)
    if best is None or not (is_enough(place, best) if adds_up else best.gain > ZERO):
        return ZERO
    questions = [best.question]
    margin = place.margin(best.gain) + (place.root.margin(ZERO) if adds_up else 0)
    if ties:
        questions = list(_ties(options, best, margin))
        if not questions or len(questions) > ways:  # Only the gain itself is certain.
            return max(best.gain - margin - cost, ZERO) if questions else ZERO

    def through(question: Question) -> Exact:
        own = best.gain - margin - cost
        if not adds_up and own > ZERO:
            return own
        sides = place.children(question)
        left, right = (
            _surplus(side, cost, adds_up, ways // len(questions), depth - 1, ties) for side in sides
        )
        return own + left + right if adds_up else max(left, right)

    return max(min(map(through, questions)), ZERO)


def _ties(options: Alternatives, best: Alternative, margin: Fraction) -> Iterator[Question]:
    """A question for each division of the rows that the library may have chosen here.

    There are none if its conventions may have hidden the best split, or stopped it.
    """
    place, floor = options.place, best.gain - margin - Fraction(1, 10**300)
    view = max(view for view in options.views if view < View.FAULTS)
    smallest = place.context.plan.profile.smallest_gain
    if options.better_than(floor, best.question.feature, view) is None:
        return
    if smallest and rational(floor) <= smallest:
        return
    seen: set[frozenset[int]] = set()
    for feature in place.features:
        for question in options.questions_better_than(floor, feature):
            split = place.split(question)
            if frozenset(split.left.rows) not in seen:
                seen |= {frozenset(split.left.rows), frozenset(split.right.rows)}
                yield question
