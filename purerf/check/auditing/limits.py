"""Is a branch's split legal, whether or not it is the best?"""

from collections.abc import Iterator
from math import inf

from purerf import tolerance
from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.approximations import View
from purerf.check.auditing.context import ZERO, rational
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong, wrong_or_rounded
from purerf.check.auditing.nodes import AuditedNode
from purerf.fast import NodeSplit
from purerf.show.words import counted
from purerf.spec.boosting.bins import bin_thresholds
from purerf.spec.data import Number, toy_samples
from purerf.spec.impurity import Criterion
from purerf.spec.questions import AtMost, IsMissing
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Branch


def judge_sides(options: Alternatives, split: NodeSplit) -> Iterator[Judgement]:
    """The verdicts on the rules that make a candidate legal."""
    node, context = options.node, options.context
    if context.limits.min_samples_leaf > 1:
        yield _judge_count(options, split)
    if node.weight_limit.least and (limit := node.broken_weight_limit(split)):
        weight = min(node.side_weight(split.left), node.side_weight(split.right))
        is_near = node.weight_limit.least - weight < node.weight_limit.rounding
        reason = f"a side weighs {float(weight)}, and {limit}"
        yield wrong_or_rounded("broken-limit", reason, is_near=is_near)
    if node.direction(split.question) and (slack := node.monotone_slack(split)) < 0:
        is_near = -slack <= sum(side.leaf_by_criterion().tolerance for side in node.children(split))
        reason = "its sides are out of order, or out of their bounds, for the monotone constraint"
        yield wrong_or_rounded("crossed-bound", reason, is_near=is_near)
    if not node.allows_sides(split):
        yield wrong("broken-limit", "its criterion does not allow one of its sides")
    if not node.is_tried(split):
        yield wrong("broken-limit", "its profile says that the library never tries such a split")


def _judge_count(options: Alternatives, split: NodeSplit) -> Judgement:
    context, least = options.context, options.context.limits.min_samples_leaf
    size = min(context.count(split.left), context.count(split.right))
    if size >= least:
        return OPTIMAL
    reason = f"a side has {counted(size, 'row')}, and min_samples_leaf is {least}"
    if View.COUNTS in options.views:
        thresholds = options.thresholds(split.question.feature)
        ranges = thresholds.estimated_counts(split.question, split.left)
        if any(max(counts) >= least for counts in ranges):
            reason += ", but rows are counted by their hessians"
            return Judgement("convention", reason, view=View.COUNTS)
    return wrong("broken-limit", reason)


def judge_worth(options: Alternatives, branch: Branch, split: NodeSplit) -> Judgement:
    """The verdict on splitting this node at all."""
    node, context = options.node, options.context
    can_round, least = context.profile.gain_rounding > 0, context.least_gain
    if node.is_pure and node.stops_when_pure():
        reason = "it was split although its targets are all the same"
        return wrong_or_rounded("broken-limit", reason, is_near=can_round)
    if not least and type(context.problem.criterion).accepts_gain is Criterion.accepts_gain:
        return OPTIMAL
    has_branch_below = isinstance(branch.left, Branch) or isinstance(branch.right, Branch)
    if context.growth.prunes_upward and has_branch_below:
        least = ZERO
    gain = options.gain(split)
    if gain >= least and node.accepts_gain(gain):
        return OPTIMAL
    reason = f"it gains less than the limit of {float(least)}" if least else "it gains too little"
    own = options.gain(split, View.OWN_GAIN)
    if own > gain and own >= least:
        return Judgement("convention", f"{reason}, but not by the library's own formula for gain")
    is_near = can_round and own + node.limit_margin(own) >= least
    shortfall = max(least - rational(gain), ZERO)
    return wrong_or_rounded("broken-limit", reason, is_near=is_near, shortfall=shortfall)


def judge_question(node: AuditedNode, split: NodeSplit) -> Iterator[Judgement]:
    """The faults in what a question does with values that training never saw."""
    context, question = node.context, split.question
    rule = context.profile.unseen_missing
    if isinstance(question, IsMissing):
        return
    if rule != "anywhere":
        measure = context.count if rule == "larger or right" else context.search.weight
        left, right = measure(split.left), measure(split.right)
        goes_left = left > right or (left == right and rule == "heavier or left")
        if question.missing_left != goes_left and None not in node.values(question.feature):
            side = "left" if goes_left else "right"
            yield wrong("missing-side", f"it saw no missing value, so they should go {side}")
    if isinstance(question, AtMost) and (placed := _expected_threshold(node, split)):
        threshold, error = placed
        if not threshold - error <= question.threshold <= threshold + error:
            shown = f"{threshold:.7g}" if error else threshold
            yield wrong("misplaced-threshold", f"its threshold should be {shown}")


def _expected_threshold(node: AuditedNode, split: NodeSplit) -> tuple[Number, float] | None:
    """The threshold between the two sides and its allowed error, if there is a rule for it."""
    context, profile = node.context, node.context.profile
    is_ours = context.replay.model.source is None
    has_rule = is_ours or (profile.thresholds == "midpoint" and not context.task.binning)
    if not has_rule or context.limits.splitter != "best":
        return None
    if (neighbours := node.neighbours(split)) is None:
        return None
    below, above = neighbours
    if context.problem.bins and (edges := context.problem.bins[split.question.feature]) is not None:
        return min(bin_thresholds(toy_samples(neighbours, [0, 0]), 0, edges), default=inf), 0
    if profile.single_inputs and not is_ours:
        middle = float32(below) / 2 + float32(above) / 2
        return middle, tolerance.float32_midpoint_error(middle)
    threshold = threshold_between(below, above, context.limits.thresholds)
    return threshold, 0 if is_ours else profile.leaf_rounding * max(abs(below), abs(above))
