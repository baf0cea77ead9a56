"""Does a leaf hold the right value, and record the right size?"""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum, inf

from purerf.check import tolerance
from purerf.check.auditing.context import ZERO
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.nodes import AuditedNode, RightLeaf, Visit
from purerf.spec.boosting.overshoot import SAFE_STEP, clipped_to, leaf_limit
from purerf.spec.boosting.renewal import renewed
from purerf.spec.boosting.sums import Sum
from purerf.spec.data import as_numbers
from purerf.spec.predict import winner
from purerf.spec.tree import Leaf, leaves


def right_leaves(visits: Sequence[Visit]) -> dict[int, RightLeaf]:
    """What each leaf that some row reaches should hold, by its position."""
    context = visits[0].node.context
    problem, tree = context.problem, context.task.tree
    nodes = {visit.position: visit.node for visit in visits if visit.split is None}
    right = {position: _right_leaf(node) for position, node in nodes.items() if node.rows}
    if len(right) < len(nodes):
        return right
    values = [leaf.value[0] for leaf in right.values()]
    # The specification bounds renewed leaves in a walk of their own, which libraries do not.
    if problem.leaf_value and problem.limits.monotonic_cst and context.replay.model.source is None:
        values = [leaf.value[0] for leaf in leaves(renewed(problem, tree, problem.leaf_value))]
    elif not problem.overshoots:
        return right
    # It also clips all leaves if one overshoots, and that leaves some leaf a size of at least 1.
    if problem.overshoots and any(abs(one.value[0]) >= SAFE_STEP for one in leaves(tree)):
        limit = leaf_limit(problem.overshoots, values, [node.rows for node in nodes.values()])
        values = [clipped_to(limit, value) for value in values]
    return {at: right[at]._replace(value=(value,)) for at, value in zip(right, values)}


def _right_leaf(node: AuditedNode) -> RightLeaf:
    """The value that the definition gives a leaf, under its library's rules."""
    context, offset = node.context, node.context.task.offset
    model, rounding = context.replay.model, context.profile.leaf_rounding
    if node.parent is None and not context.growth.lone_leaf_steps:
        step, error = 0.0, 0.0
    elif context.problem.leaf_value is not None:
        step = float(context.problem.leaf_value(node.rows))
        error = rounding * _size_of_renewed_step(node, step) if rounding else 0.0
    elif model.training.loss is None or not (offset or context.growth.rules):
        return node.right_leaf()
    else:
        (step,), error = node.right_leaf()
    if context.schema.labels:
        error = min(error, tolerance.class_step_error(step, model.training.learning_rate))
    if offset:
        assert isinstance(model.combination, Sum)
        error += tolerance.stored_base_error(rounding, offset, model.combination.link)
    return RightLeaf((offset + step,), error)


def _size_of_renewed_step(node: AuditedNode, step: float) -> float:
    """The size of the numbers that a renewed leaf is made from."""
    problem, rate = node.context.problem, node.context.replay.model.training.learning_rate
    if not problem.data.schema.labels:
        errors = node.context.task.errors or as_numbers(problem.data.targets)
        return abs(step) + rate * max(abs(float(errors[row])) for row in node.rows)
    # For classes it is a Newton step, and each hessian is p (1 - p), which the residual gives.
    pairs = [(problem.data.weights[row], abs(problem.numeric_targets[row])) for row in node.rows]
    hessian = fsum(weight * error * (1 - error) for weight, error in pairs)
    return (rate + abs(step)) * fsum(weight for weight, _ in pairs) / hessian if hessian else inf


def judge_value(node: AuditedNode, leaf: Leaf, right: RightLeaf) -> Judgement:
    """The verdict on a leaf's value. What its rounding costs is counted."""
    if leaf.value == right.value:
        return OPTIMAL
    if node.context.growth.keeps_only_labels:
        is_top = right.value[winner(leaf.value)] >= max(right.value) - right.tolerance
        return OPTIMAL if is_top else wrong("wrong-leaf", "it votes for a class of less weight")
    error = max(abs(held - one) for held, one in zip(leaf.value, right.value, strict=True))
    reason = f"it holds {_listed(leaf.value)}, and should hold {_listed(right.value)}"
    if error <= right.tolerance:
        return Judgement("rounding", reason, lost=_cost(node, error))
    low, high = node.samples.bounds.low, node.samples.bounds.high
    held, slack = leaf.value[-1] - node.context.task.offset, right.tolerance
    if (low is not None and held < low - slack) or (high is not None and held > high + slack):
        return wrong("crossed-bound", f"{reason}, which keeps it within its monotone bounds")
    return wrong("wrong-leaf", reason)


def _cost(node: AuditedNode, error: float) -> Fraction:
    """About how much gain is lost by a leaf that is off by this much."""
    training = node.context.replay.model.training
    if training.loss is None:
        return node.curvature() * Fraction(error) ** 2
    if training.loss.renews_leaves:
        return ZERO  # Its gains are in units of signs, and not of targets.
    return node.curvature() * (Fraction(error) / Fraction(training.learning_rate)) ** 2


def judge_size(node: AuditedNode, leaf: Leaf) -> Judgement | None:
    """The verdict on a leaf's count, or else on its cover. It is None if it records neither."""
    if leaf.count:
        count = node.context.count(node.samples)
        reason = f"it records {leaf.count} rows, and {count} reach it"
        return OPTIMAL if leaf.count == count else wrong("wrong-size", reason)
    if not 0 < leaf.cover < 1:
        return None
    covers, allowed = node.covers(), tolerance.cover_error(leaf.cover)
    if any(abs(leaf.cover - cover) <= allowed + error for cover, error in covers):
        return OPTIMAL
    reason = f"it records a cover of {leaf.cover:.6g}, and has {covers[0][0]:.6g}"
    return wrong("wrong-size", reason)


def _listed(values: Sequence[float]) -> str:
    return ", ".join(map(repr, values))
