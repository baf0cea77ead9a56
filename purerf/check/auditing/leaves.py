"""Does a leaf hold the right value, and record the right size?"""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum, inf
from typing import NamedTuple

from purerf.check.auditing.context import ZERO, Context
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.places import Place, places_of
from purerf.spec.boosting.overshoot import SAFE_STEP, clipped_to, leaf_limit
from purerf.spec.boosting.renewal import renewed
from purerf.spec.data import Value
from purerf.spec.predict import Output, winner
from purerf.spec.tree import Leaf, leaves


class Expected(NamedTuple):
    """What a leaf should hold, and how far the library's rounding can move that."""

    value: Output
    tolerance: float


def refitted_values(context: Context) -> list[Output] | None:
    """What every leaf should hold, where that depends on the tree's other leaves.

    The specification bounds renewed leaves in a walk of their own, which libraries do not. It also
    clips all leaves if one overshoots, and that leaves some leaf with a size of at least 1.
    """
    problem, tree = context.task.problem, context.task.tree
    is_bounded = problem.limits.monotonic_cst and context.plan.model.source is None
    renewal = problem.leaf_value if is_bounded else None
    is_large = problem.overshoots and any(abs(one.value[0]) >= SAFE_STEP for one in leaves(tree))
    if not renewal and not is_large:
        return None
    places = [place for node, place in places_of(context) if isinstance(node, Leaf)]
    if not all(place.node.rows for place in places):
        return None
    if renewal:
        values = [leaf.value[0] for leaf in leaves(renewed(problem, tree, renewal))]
    else:
        values = [expected_at(place).value[0] for place in places]
    limit = inf
    if problem.overshoots:
        limit = leaf_limit(problem.overshoots, values, [place.node.rows for place in places])
    return [(clipped_to(limit, value),) for value in values]


def expected_at(place: Place) -> Expected:
    """The value that the definition gives a leaf, under its library's rules."""
    context, plan, offset = place.context, place.context.plan, place.context.task.offset
    problem, rounding = context.task.problem, plan.profile.leaf_rounding
    if place.parent is None and not plan.lone_leaf_steps:
        step, tolerance = 0.0, 0.0
    elif problem.leaf_value is not None:
        step = float(problem.leaf_value(place.node.rows))
        tolerance = rounding and rounding * _size_of_step(place, step)
    elif plan.rules is not None and context.second_order is not None:
        asked = place.question.feature if place.question else -1
        step = plan.rules.step(place.site.sums, place.site.bounds, plan.rules.side_penalty(asked))
        step *= context.second_order.learning_rate
        tolerance = place.value_rounding + rounding * abs(step)
    else:
        value, tolerance = context.search.leaf(place.node).value, place.value_rounding
        if not offset:
            return Expected(value, tolerance)
        step = value[0]
    if plan.data.schema.labels:
        # Probabilities that are nearly 0 or 1 leave a step uncertain, but by no more than this.
        tolerance = min(tolerance, 2 * plan.model.training.learning_rate + abs(step))
    return Expected((offset + step,), tolerance + min(rounding, 2e-7) * _size_of_base(place))


def _size_of_base(place: Place) -> float:
    """A base score is rounded in proportion to itself, or to 1 if it is a logarithm."""
    plan, offset = place.context.plan, place.context.task.offset
    return abs(offset) + bool(offset and getattr(plan.model.combination, "link", "") != "identity")


def _size_of_step(place: Place, step: float) -> float:
    """The size of the numbers that a renewed leaf is made from."""
    context, rows = place.context, place.node.rows
    data, rate = context.task.problem.data, context.plan.model.training.learning_rate
    if not data.schema.labels:
        numbers: Sequence[Value] = context.task.errors or data.targets
        return abs(step) + rate * max(abs(float(numbers[row])) for row in rows)
    # For classes it is a Newton step, and each hessian is p (1 - p), which the residual gives.
    errors = [(data.weights[row], abs(context.task.problem.targets[row])) for row in rows]
    hessian = fsum(weight * error * (1 - error) for weight, error in errors)
    return (rate + abs(step)) * fsum(weight for weight, _ in errors) / hessian if hessian else inf


def judge_value(place: Place, leaf: Leaf, expected: Expected) -> Judgement:
    """The verdict on a leaf's value. What its rounding costs is counted."""
    if leaf.value == expected.value:
        return OPTIMAL
    if place.context.plan.keeps_only_labels:
        is_top = expected.value[winner(leaf.value)] >= max(expected.value) - expected.tolerance
        return OPTIMAL if is_top else wrong("wrong-leaf", "it votes for a class of less weight")
    errors = [abs(held - right) for held, right in zip(leaf.value, expected.value, strict=True)]
    reason = f"it holds {_listed(leaf.value)}, and should hold {_listed(expected.value)}"
    if max(errors) <= expected.tolerance:
        return Judgement("rounding", reason, lost=_cost(place, max(errors)))
    low, high = place.node.bounds.low, place.node.bounds.high
    held, slack = leaf.value[-1] - place.context.task.offset, expected.tolerance
    if (low is not None and held < low - slack) or (high is not None and held > high + slack):
        return wrong("crossed-bound", f"{reason}, which keeps it within its monotone bounds")
    return wrong("wrong-leaf", reason)


def _cost(place: Place, error: float) -> Fraction:
    """About how much gain is lost by a leaf that is off by this much."""
    context, training = place.context, place.context.plan.model.training
    if context.second_order:
        weight = Fraction(place.site.sums.hessian)
    elif context.task.problem.leaf_value is None:
        weight = context.search.weight(place.node)
    else:
        weight = context.search.weight(place.node) * (not context.plan.data.schema.labels)
    if training.loss is not None and training.loss.renews_leaves:
        return ZERO  # Its gains are in units of signs, and not of targets.
    return (
        weight * (Fraction(error) / Fraction(training.learning_rate if training.loss else 1)) ** 2
    )


def judge_size(place: Place, leaf: Leaf) -> Judgement | None:
    """The verdict on a leaf's count, or else on its cover. It is None if it records neither."""
    context = place.context
    if leaf.count:
        count = context.count(place.node)
        reason = f"it records {leaf.count} rows, and {count} reach it"
        return OPTIMAL if leaf.count == count else wrong("wrong-size", reason)
    if not 0 < leaf.cover < 1:
        return None
    covers, tolerance = [], 1e-4 * leaf.cover + 1e-7
    if context.second_order and (whole := context.root_hessian):
        covers.append(place.site.sums.hessian / whole)
        errors = place.probability_error + leaf.cover * place.root.probability_error
        tolerance += context.plan.profile.leaf_rounding * errors / whole
    if context.plan.rules is None or not covers:
        covers.append(float(context.search.weight(place.node) / context.root_weight))
    if any(abs(leaf.cover - cover) <= tolerance for cover in covers):
        return OPTIMAL
    return wrong("wrong-size", f"it records a cover of {leaf.cover:.6g}, and has {covers[0]:.6g}")


def _listed(values: Sequence[float]) -> str:
    return ", ".join(map(repr, values))
