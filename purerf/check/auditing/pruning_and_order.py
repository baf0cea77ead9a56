"""Pruning and best-first growth. Whether a node should be a leaf then depends on other nodes."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from attrs import evolve, field, frozen

from purerf.check.auditing.alternatives import Alternative, Alternatives, is_enough
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong, wrong_or_rounded
from purerf.check.auditing.nodes import AuditedNode, Visit
from purerf.spec.questions import AtMost, Question
from purerf.spec.support.logarithms import Exact

# Regrowing a pruned subtree follows at most this many ways of breaking its ties, and this depth.
_MOST_WAYS, _DEEPEST = 24, 100

# It is below any real gain, and turns "more than" into "at least".
_TINY_GAIN = Fraction(1, 10**300)


class SubtreeGains(NamedTuple):
    """The gains of the branches in a subtree."""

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
class TreeGains:
    """The gains of a whole tree."""

    root: AuditedNode
    subtrees: Mapping[AuditedNode, SubtreeGains]
    siblings: Mapping[AuditedNode, AuditedNode]

    @cached_property
    def leaf_cost(self) -> Fraction | None:
        return _leaf_cost(self.root.context)

    @cached_property
    def may_be_full(self) -> bool:
        """Whether growth may have ended for reaching `max_leaf_nodes`.

        Branches that were then pruned were opened before any leaf that is worth its cost, which
        can only be if a branch above that leaf is not worth its own cost.
        """
        most = self.root.context.limits.max_leaf_nodes
        if most is None or self.subtrees[self.root].branches + 1 >= most:
            return most is not None
        gains = [one.gain - one.margin for one in self.subtrees.values() if one.gain is not None]
        return self.leaf_cost is not None and any(gain <= self.leaf_cost for gain in gains)

    def opened_later(self, leaf: AuditedNode) -> Exact | None:
        """The least gain of a branch that was certainly opened while this leaf waited.

        A branch's turn comes when the weakest branch on the way to it is the best one waiting. So
        the weakest branch beside the leaf's path came later if it is weaker than all of that path
        below their common ancestor. It is None if no branch is known to have come later.
        """
        later: list[Exact] = []
        path: Exact | None = None
        for node, above in pairwise(leaf.lineage()):
            beside, parent = self.subtrees[self.siblings[node]], self.subtrees[above]
            if beside.weakest is not None and (path is None or beside.weakest < path):
                later.append(beside.weakest)
            assert parent.gain is not None
            path = min(one for one in (path, parent.gain - parent.margin) if one is not None)
        return min(later, default=None)

    def is_before_a_branch(self, leaf: AuditedNode) -> bool:
        """Whether some branch comes after this leaf, going level by level from left to right."""
        if self.subtrees[self.root].deepest > leaf.depth:
            return True
        # Only a threshold is sure to have its sides in the library's own order.
        lefts = (one for one in leaf.lineage() if one.is_left and isinstance(one.question, AtMost))
        return any(self.subtrees[self.siblings[one]].deepest == leaf.depth for one in lefts)

    def judge_kept(self, branch: AuditedNode) -> Judgement:
        """The verdict on keeping a branch through cost-complexity pruning."""
        subtree = self.subtrees[branch]
        if self.leaf_cost is None or subtree.total > self.leaf_cost * subtree.branches:
            return OPTIMAL
        reason = "its subtree gains no more than ccp_alpha for each leaf that it adds"
        shortfall = self.leaf_cost * subtree.branches - subtree.total
        is_near = subtree.margin > 0 and shortfall <= subtree.margin + self.root.margin(ZERO)
        return wrong_or_rounded("under-pruned", reason, is_near=is_near)


def _leaf_cost(context: TreeContext) -> Fraction | None:
    """What each branch must gain, on average over its subtree, to survive pruning."""
    alpha = context.limits.ccp_alpha
    return None if alpha is None else Fraction(alpha) * context.root_weight


def tree_gains(visits: Sequence[Visit]) -> TreeGains | None:
    """They are needed only if the tree is pruned or has a limit on its leaves."""
    limits = visits[0].node.context.limits
    if limits.max_leaf_nodes is None and limits.ccp_alpha is None:
        return None
    subtrees: dict[AuditedNode, SubtreeGains] = {}
    siblings: dict[AuditedNode, AuditedNode] = {}
    done: list[AuditedNode] = []
    for _, _, node, split in reversed(visits):
        subtrees[node] = SubtreeGains()
        if split:
            left, right = done.pop(), done.pop()
            siblings |= {left: right, right: left}
            gain = (
                Alternatives(node).gain(split, View.OWN_GAIN) if left.rows and right.rows else ZERO
            )
            subtrees[node] = _joined(node, gain, subtrees[left], subtrees[right])
        done.append(node)
    return TreeGains(done.pop(), subtrees, siblings)


def _joined(
    node: AuditedNode, gain: Exact, left: SubtreeGains, right: SubtreeGains
) -> SubtreeGains:
    margin = node.margin(gain) if node.rows else ZERO
    return SubtreeGains(
        gain,
        margin,
        total=gain + left.total + right.total,
        branches=1 + left.branches + right.branches,
        weakest=min(one for one in (gain + margin, left.weakest, right.weakest) if one is not None),
        deepest=max(node.depth, left.deepest, right.deepest),
    )


def judge_pruned(leaf: AuditedNode) -> Judgement:
    """Regrow the subtree below a leaf, and see whether pruning would have kept any of it."""
    context = leaf.context
    if not context.searches_every_feature or context.limits.max_leaf_nodes:
        return OPTIMAL  # What grew here depended on draws, or on other nodes.
    if (cost := _leaf_cost(context)) is not None:
        regrowth = _Regrowth(cost, adds_up=True)
    elif context.growth.prunes_upward and context.least_gain:
        regrowth = _Regrowth(context.least_gain, adds_up=False)
    else:
        return OPTIMAL
    # The first way to break ties is quick to try, and usually clears the leaf.
    for attempt, ways in (regrowth, 1), (evolve(regrowth, tries_ties=True), _MOST_WAYS):
        if attempt.surplus(leaf, ways, _DEEPEST) <= ZERO:
            return OPTIMAL
    return wrong("over-pruned", "pruning should have kept a subtree here", Alternatives(leaf).best)


@frozen
class _Regrowth:
    cost: Fraction
    adds_up: bool = field(kw_only=True)
    """Whether a subtree must repay the cost for each branch. Otherwise one branch that gains that
    much keeps those above it."""
    tries_ties: bool = False

    def surplus(self, node: AuditedNode, ways: int, depth: int) -> Exact:
        """The least by which a subtree that the library could have grown here repays its cost."""
        if not depth or node.must_stop():
            return ZERO
        if (impurity := node.impurity()) is not None and impurity <= self.cost:
            return ZERO
        options = Alternatives(node)
        best = options.best
        if best is None or not (is_enough(node, best) if self.adds_up else best.gain > ZERO):
            return ZERO
        margin = node.margin(best.gain) + (node.root.margin(ZERO) if self.adds_up else 0)
        own = best.gain - margin - self.cost
        questions = list(_ties(options, best, margin)) if self.tries_ties else [best.question]
        if not questions:
            return ZERO
        if len(questions) > ways or (not self.adds_up and own > ZERO):
            return max(own, ZERO)

        def through(question: Question) -> Exact:
            sides = node.children(node.split(question))
            left, right = (self.surplus(side, ways // len(questions), depth - 1) for side in sides)
            return own + left + right if self.adds_up else max(left, right)

        return max(min(map(through, questions)), ZERO)


def _ties(options: Alternatives, best: Alternative, margin: Fraction) -> Iterator[Question]:
    """A question for each division of the rows that the library may have chosen here.

    There are none if its conventions may have hidden the best split, or stopped it.
    """
    node, floor = options.node, best.gain - margin - _TINY_GAIN
    view = max(view for view in options.views if view < View.FAULTS)
    smallest = node.context.profile.smallest_gain
    if options.better_than(floor, best.question.feature, view) is None:
        return
    if smallest and rational(floor) <= smallest:
        return
    seen: set[frozenset[int]] = set()
    for feature in node.features:
        for question in options.questions_better_than(floor, feature):
            split = node.split(question)
            if frozenset(split.left.rows) not in seen:
                seen |= {frozenset(split.left.rows), frozenset(split.right.rows)}
                yield question
