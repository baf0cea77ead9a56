"""Pruning and best-first growth. Whether a node should be a leaf then depends on other nodes."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from attrs import frozen

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong_or_rounded
from purerf.check.auditing.nodes import AuditedNode, Visit
from purerf.spec.questions import AtMost
from purerf.spec.support.logarithms import Exact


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
        return leaf_cost_in(self.root.context)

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

    def selection_floor(self, node: AuditedNode) -> Exact | None:
        """What a split here had to gain to be opened, and to be kept on its own merit.

        It is None if this node's own split may be why pruning kept an ancestor.
        """
        floor, weakest = self.leaf_cost or ZERO, self.subtrees[self.root].weakest
        if self.leaf_cost is not None and node.parent and node.parent in self._below_a_weak_branch:
            return None
        return max(floor, weakest) if self.may_be_full and weakest is not None else floor

    @cached_property
    def _below_a_weak_branch(self) -> set[AuditedNode]:
        """The branches that do not repay their own cost, and all nodes below them."""
        found: set[AuditedNode] = set()
        for node, subtree in reversed(list(self.subtrees.items())):
            is_weak = subtree.gain is not None and subtree.gain <= (self.leaf_cost or ZERO)
            if is_weak or node.parent in found:
                found.add(node)
        return found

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
        # The branches below this one answer for their own parts of the shortfall.
        own = max(rational(min(shortfall, self.leaf_cost - (subtree.gain or ZERO))), ZERO)
        return wrong_or_rounded("under-pruned", reason, is_near=is_near, shortfall=own)


def leaf_cost_in(context: TreeContext) -> Fraction | None:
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
    margin = node.limit_margin(gain) if node.rows else ZERO
    return SubtreeGains(
        gain,
        margin,
        total=gain + left.total + right.total,
        branches=1 + left.branches + right.branches,
        weakest=min(one for one in (gain + margin, left.weakest, right.weakest) if one is not None),
        deepest=max(node.depth, left.deepest, right.deepest),
    )
