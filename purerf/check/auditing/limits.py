"""Is a branch's split legal, whether or not it is the best?"""

from collections.abc import Iterator
from fractions import Fraction
from math import inf

from attrs import evolve

from purerf.check.auditing.alternatives import Alternatives
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.places import Place
from purerf.check.auditing.report import Verdict
from purerf.check.auditing.views import View
from purerf.fast import Split
from purerf.show.words import counted
from purerf.spec.boosting.bins import bin_thresholds
from purerf.spec.data import Number, toy_samples
from purerf.spec.impurity import Criterion
from purerf.spec.problem import samples_of
from purerf.spec.questions import AtMost, IsMissing
from purerf.spec.splits import threshold_between
from purerf.spec.support.arithmetic import float32


def judge_sides(options: Alternatives, split: Split) -> Iterator[Judgement]:
    """The verdicts on the rules that make a candidate legal."""
    place, problem = options.place, options.context.task.problem
    if problem.limits.min_samples_leaf > 1:
        yield _count(options, split)
    if place.weight_limit.least:
        yield _weight(place, split)
    if place.direction(split.question) and (slack := place.monotone_slack(split)) < 0:
        verdict: Verdict = "rounding" if -slack <= _value_rounding(place, split) else "wrong"
        reason = "its sides are out of order, or out of their bounds, for the monotone constraint"
        yield Judgement(verdict, reason, "crossed-bound")
    has_own_rule = type(problem.criterion).allows_side is not Criterion.allows_side
    if has_own_rule and not options.context.second_order:
        sides = (samples_of(evolve(problem, bag=side.rows)) for side in (split.left, split.right))
        if not all(map(problem.criterion.allows_side, sides)):
            yield wrong("broken-limit", "its criterion does not allow one of its sides")


def _value_rounding(place: Place, split: Split) -> float:
    return sum(Place(place.context, side).value_rounding for side in (split.left, split.right))


def _count(options: Alternatives, split: Split) -> Judgement:
    context = options.context
    least = context.task.problem.limits.min_samples_leaf
    size = min(context.count(split.left), context.count(split.right))
    if size >= least:
        return OPTIMAL
    reason = f"a side has {counted(size, 'row')}, and min_samples_leaf is {least}"
    if View.COUNTS in options.views:
        thresholds, left = options.thresholds(split.question.feature), context.sums(split.left.rows)
        ranges = thresholds.estimated_counts(split.question, left.hessian)
        if any(max(counts) >= least for counts in ranges):
            return Judgement("convention", f"{reason}, but rows are counted by their hessians")
    return wrong("broken-limit", reason)


def _weight(place: Place, split: Split) -> Judgement:
    context, (least, rounding) = place.context, place.weight_limit
    sides, fraction = (
        (split.left, split.right),
        context.task.problem.limits.min_weight_fraction_leaf,
    )
    if context.second_order:
        weight = min(context.search.derivatives(side)[1] for side in sides)
        is_enough, limit = weight >= least, f"min_child_weight is {least}"
    else:
        weight = min(map(context.search.weight, sides))
        is_enough = float(weight / context.root_weight) >= fraction
        limit = f"min_weight_fraction_leaf asks for {least}"
    if is_enough:
        return OPTIMAL
    verdict: Verdict = "rounding" if least - weight < rounding else "wrong"
    return Judgement(verdict, f"a side weighs {float(weight)}, and {limit}", "broken-limit")


def judge_worth(options: Alternatives, split: Split, is_last: bool, is_pure: bool) -> Judgement:
    """The verdict on splitting this node at all. `is_last` says that both sides are leaves."""
    place, context = options.place, options.context
    criterion, can_round = context.task.problem.criterion, context.plan.profile.gain_rounding
    if not (context.second_order and can_round) and is_pure:
        reason = "it was split although its targets are all the same"
        return Judgement("rounding" if can_round else "wrong", reason, "broken-limit")
    if not context.least_gain and type(criterion).accepts_gain is Criterion.accepts_gain:
        return OPTIMAL
    gain, weight = options.gain(split, View.DEFINITION), context.search.weight(place.node)
    least = context.least_gain if is_last or not context.plan.prunes_upward else Fraction(0)
    if context.second_order:
        criterion = evolve(context.second_order, min_split_gain=0.0)
    if not gain < least and criterion.accepts_gain(gain * (1 / weight), weight):
        return OPTIMAL
    reason = f"it gains less than the limit of {float(least)}" if least else "it gains too little"
    own = options.gain(split, View.OWN_GAIN)
    if own > gain and own >= least:
        return Judgement("convention", f"{reason}, but not by the library's own formula for gain")
    is_near = can_round and own + place.margin(own) >= least
    return Judgement("rounding" if is_near else "wrong", reason, "broken-limit")


def judge_question(place: Place, split: Split) -> Iterator[Judgement]:
    """The faults in what a question does with values that training never saw."""
    context, question = place.context, split.question
    rule = context.plan.profile.unseen_missing
    if isinstance(question, IsMissing):
        return
    if rule != "anywhere":
        measure = context.count if rule == "larger or right" else context.search.weight
        left, right = measure(split.left), measure(split.right)
        goes_left = left > right or (left == right and rule == "heavier or left")
        if question.missing_left != goes_left and None not in place.values(question.feature):
            side = "left" if goes_left else "right"
            yield wrong("missing-side", f"it saw no missing value, so they should go {side}")
    if isinstance(question, AtMost) and (allowed := _allowed_thresholds(place, split)):
        low, high = allowed
        if not low <= question.threshold <= high:
            right_place = low if low == high else f"{(low + high) / 2:.7g}"
            yield wrong("misplaced-threshold", f"its threshold should be {right_place}")


def _allowed_thresholds(place: Place, split: Split) -> tuple[Number, Number] | None:
    """The least and the greatest right threshold between the two sides, if there is a rule."""
    plan, problem, feature = place.context.plan, place.context.task.problem, split.question.feature
    is_ours = plan.model.source is None
    has_rule = is_ours or (plan.profile.thresholds == "midpoint" and not plan.binning)
    if not has_rule or problem.limits.splitter != "best":
        return None
    if (neighbours := place.neighbours(split)) is None:
        return None
    below, above = neighbours
    if problem.bins and (edges := problem.bins[feature]) is not None:
        edge = bin_thresholds(toy_samples([below, above], [0, 0]), 0, edges) or [inf]
        return edge[0], edge[0]
    if is_ours or not plan.profile.single_inputs:
        threshold = threshold_between(below, above, problem.limits.thresholds)
        slack = 0 if is_ours else plan.profile.leaf_rounding * max(abs(below), abs(above))
        return threshold - slack, threshold + slack
    # The midpoint is taken of float32 values, and is then rounded to one, up or down.
    middle = float32(below) / 2 + float32(above) / 2
    slack = abs(middle) * 2.0**-22 + 2.0**-148
    return middle - slack, middle + slack
