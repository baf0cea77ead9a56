"""Grow again what pruning removed, and see whether any of it should have been kept."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from attrs import evolve, field, frozen

from purerf.check.auditing.alternatives import Alternative, Alternatives, is_enough
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.nodes import AuditedNode
from purerf.check.auditing.pruning_and_order import TreeGains, leaf_cost_in
from purerf.spec.questions import Question
from purerf.spec.support.logarithms import Exact

# Regrowing a pruned subtree follows at most this many ways of breaking its ties, and this depth.
_MOST_WAYS, _DEEPEST = 24, 100

# It is below any real gain, and turns "more than" into "at least".
_TINY_GAIN = Fraction(1, 10**300)


def judge_pruned_when_full(gains: TreeGains) -> Judgement:
    """With a limit on leaves, regrow the whole tree, and see whether pruning would keep more."""
    root, cost, context = gains.root, gains.leaf_cost, gains.root.context
    most, whole = context.limits.max_leaf_nodes, gains.subtrees[root]
    if (
        cost is None
        or not most
        or not context.searches_every_feature
        or context.limits.splitter != "best"
    ):
        return OPTIMAL
    margins = sum(one.margin for one in gains.subtrees.values()) + root.margin(ZERO)
    held = whole.total - cost * whole.branches + margins
    for ways in 1, _MOST_WAYS:
        if _BestFirst(cost, most - 1, tries_ties=ways > 1).surplus([root], {}, ways) <= held:
            return OPTIMAL
    return wrong("over-pruned", "pruning should have kept more", Alternatives(root).best)


@frozen
class _BestFirst:
    cost: Fraction
    most_branches: int
    tries_ties: bool = field(kw_only=True)

    def surplus(
        self, waiting: list[AuditedNode], opened: dict[AuditedNode, Exact], ways: int
    ) -> Exact:
        """The least by which the pruned tree repays its cost, however ties were broken.

        Where the library's next step is not certain, growth ends, which can only make that less.
        """
        queue = {node: found for node in waiting if (found := next_split(node))}
        while queue and len(opened) < self.most_branches:
            node = max(queue, key=lambda one: queue[one].gain)
            best, margin = queue[node], node.limit_margin(queue[node].gain)
            rivals = sum(one.gain >= best.gain - margin for one in queue.values())
            questions = [best.question]
            if self.tries_ties:
                questions = list(_ties(Alternatives(node), best, margin))
            if len(opened) + rivals > self.most_branches or not 0 < len(questions) <= ways:
                break
            del queue[node]
            opened = opened | {node: best.gain - margin}
            sides = [node.children(node.split(question)) for question in questions]
            if len(sides) > 1:
                return min(
                    self.surplus([*queue, *two], opened, ways // len(sides)) for two in sides
                )
            queue |= {side: found for side in sides[0] if (found := next_split(side))}
        return left_by_pruning(opened, self.cost).surplus


class Pruned(NamedTuple):
    """What is left of a tree after pruning."""

    surplus: Exact = ZERO
    """What its branches gain, less their cost."""
    branches: int = 0


def left_by_pruning(gains: Mapping[AuditedNode, Exact], cost: Fraction | None) -> Pruned:
    """From the gain of each branch, with parents before their children."""
    below: dict[AuditedNode | None, Pruned] = defaultdict(Pruned)
    for node in reversed(list(gains)):
        surplus, branches = (
            gains[node] - (cost or ZERO) + below[node].surplus,
            below[node].branches + 1,
        )
        if cost is None or surplus > ZERO:
            beside = below[node.parent]
            below[node.parent] = Pruned(beside.surplus + surplus, beside.branches + branches)
    return below[None]


def next_split(node: AuditedNode) -> Alternative | None:
    """The split that the definition makes at a node, if it makes one."""
    best = None if node.must_stop() else Alternatives(node).best
    return best if is_enough(node, best) else None


def judge_pruned(leaf: AuditedNode) -> Judgement:
    """Regrow the subtree below a leaf, and see whether pruning would have kept any of it."""
    context = leaf.context
    if not context.searches_every_feature or context.limits.max_leaf_nodes:
        return OPTIMAL  # What grew here depended on draws, or on other nodes.
    if (cost := leaf_cost_in(context)) is not None:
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
        margin = node.limit_margin(best.gain) + (node.root.margin(ZERO) if self.adds_up else 0)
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
    view = max(view for view in options.views if view < View.SHORTCUTS)
    profile = node.context.profile
    smallest = None if profile.takes_zero_gain else profile.smallest_gain
    if options.better_than(floor, best.question.feature, view) is None:
        return
    if smallest is not None and rational(floor) <= smallest:
        return
    seen: set[frozenset[int]] = set()
    for feature in node.features:
        for question in options.questions_better_than(floor, feature):
            split = node.split(question)
            if frozenset(split.left.rows) not in seen:
                seen |= {frozenset(split.left.rows), frozenset(split.right.rows)}
                yield question
