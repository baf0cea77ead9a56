"""Was a leaf right to stop?

If it searched k features, then k features offer nothing worth a split, and one of them was enough
to end the draw.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from attrs import evolve, frozen

from purerf.check.auditing.alternatives import Alternative, Alternatives, is_enough
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, TreeContext, rational
from purerf.check.auditing.excuses import in_every_draw, judge_choice
from purerf.check.auditing.judgement import OPTIMAL, Judgement
from purerf.check.auditing.nodes import AuditedNode
from purerf.check.auditing.pruning_and_order import TreeGains
from purerf.check.auditing.regrowth import judge_pruned, next_split
from purerf.spec.support.logarithms import Exact


class StopRule(NamedTuple):
    """What a split at a leaf had to beat, and the fault if one did."""

    floor: Exact | None
    """If None, any split that the definition allows is one too many."""
    code: str
    reason: str


def stop_rule(node: AuditedNode, gains: TreeGains | None) -> StopRule | None:
    """It depends on how the tree was limited or pruned. It is None if no split is demanded."""
    if node.must_stop():
        return None
    cost = gains.leaf_cost if gains else None
    if gains and gains.may_be_full:
        rule = StopRule(cost, "out-of-turn", "it should have been split before a node that was")
        if node.context.growth.opens_by == "level":
            return rule if gains.is_before_a_branch(node) else None
        later = gains.opened_later(node)
        return None if later is None else rule._replace(floor=max(later, cost or later))
    if cost is not None:
        return StopRule(cost, "over-pruned", "pruning should have kept a split here")
    return StopRule(None, "early-stop", "it stopped although a legal split is left")


def may_be_unlucky(context: TreeContext, floor: Exact | None) -> bool:
    """Whether a node can stop because its random thresholds were all illegal, or too weak."""
    is_limited = floor is not None or context.limits_sides or context.least_gain > 0
    return context.limits.splitter == "random" and is_limited


def judge_stop(options: Alternatives, rule: StopRule) -> Judgement:
    """The verdict on a leaf, which must have no allowed split that beats the rule's floor."""
    node, context = options.node, options.context
    if may_be_unlucky(context, rule.floor):
        return OPTIMAL  # `trials` tests how often that happens.
    stopping = _Stopping(options, rule.floor)
    judgement = judge_choice(stopping, rule.code, rule.reason)
    if judgement is None:
        return judge_pruned(node)
    if judgement.verdict == "wrong" or rule.floor is not None or node.impurity() is None:
        return judgement
    if stopping.beaten_by(View.PRECISION, allows_rounding=True):
        return judgement
    hidden = judgement.better
    is_its_rule = context.profile.smallest_gain == 0 and not context.profile.takes_zero_gain
    if is_its_rule and hidden and hidden.gain <= node.limit_margin(ZERO):
        return judgement
    # Precision hid a split. If it gains nothing, it may lead to splits that gain much, as in XOR.
    return evolve(judgement, lost=max(judgement.lost, _gain_of_regrowing(node)))


@frozen
class _Stopping:
    """The `NodeChoice` of making a leaf."""

    options: Alternatives
    floor: Exact | None

    def gain(self, view: View) -> Exact:
        """A split is worth only what it gains beyond the least that a split must."""
        return max(self.floor or ZERO, self.options.context.least_gain)

    def beaten_by(self, view: View, *, allows_rounding: bool) -> Alternative | None:
        options, node = self.options, self.options.node
        if passes_for_pure(node, view, allows_rounding=allows_rounding):
            return None
        least = self._least_gain(view, allows_rounding=allows_rounding)
        if node.context.searches_every_feature and view == View.BASELINE:
            return options.best if is_enough(node, options.best, least) else None

        def worthwhile(feature: int) -> Alternative | None:
            found = options.better_than(least, feature, view)
            return found if is_enough(node, found, least) else None

        return in_every_draw(node.context, worthwhile) or _after_the_draw(options, worthwhile)

    def _least_gain(self, view: View, *, allows_rounding: bool) -> Exact | None:
        """What a split must beat to be demanded, or None if any gain that is allowed will do."""
        node, context = self.options.node, self.options.context
        bars = [] if self.floor is None else [self.floor]
        if view >= View.PRECISION and context.profile.smallest_gain is not None:
            bars.append(Fraction(context.profile.smallest_gain))
        # A gain of zero that is rounded down stops a library only where gains can be negative.
        if allows_rounding and (bars or context.least_gain or node.impurity() is None):
            bar = max([*bars, context.least_gain])
            return bar + node.limit_margin(bar)
        return max(bars, default=None)


def passes_for_pure(node: AuditedNode, view: View, *, allows_rounding: bool) -> bool:
    """Whether the library may have found no impurity here."""
    smallest = node.context.profile.smallest_impurity if view >= View.PRECISION else 0
    if not (smallest or allows_rounding) or (impurity := node.impurity()) is None:
        return False
    margin = node.limit_margin(ZERO) if allows_rounding else ZERO
    return impurity <= Fraction(smallest) * node.weight + margin


def _after_the_draw(
    options: Alternatives, worthwhile: Callable[[int], Alternative | None]
) -> Alternative | None:
    """If no poor feature could have ended the draw, it went on to a worthwhile one."""
    context, rule = options.context, options.context.profile.draw_ends_at
    if rule == "max_features":
        return None
    found = {feature: worthwhile(feature) for feature in context.problem.features}
    for feature in (feature for feature in found if found[feature] is None):
        varies = rule == "varying feature" and context.search.varies(options.node.samples, feature)
        if varies or options.best_on(feature):
            return None
    return next(filter(None, found.values()), None)


def _gain_of_regrowing(leaf: AuditedNode) -> Fraction:
    """All that the definition would have gained below a leaf."""
    gained, pending = ZERO, [leaf]
    while pending:
        node = pending.pop()
        if best := next_split(node):
            gained += rational(best.gain)
            pending += node.children(node.split(best.question))
    return gained
