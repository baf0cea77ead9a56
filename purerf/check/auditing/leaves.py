"""Does a leaf hold the right value, and record the right size?

A leaf should hold its offset plus its step, which here includes the learning rate. The offset is
the base score, if the library keeps that in the first round's leaves.

It may be off by the rounding of each. For a second-order leaf, the step's comes to about
`leaf_rounding` times (rate * sum(|g|) / (H + reg_lambda) + |step|), and the offset's to a few
float32 roundings of itself. `tolerance` derives both.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import fsum, inf
from operator import le
from statistics import median_low

from purerf import tolerance
from purerf.check.auditing.context import ZERO, TreeContext
from purerf.check.auditing.judgement import OPTIMAL, Judgement, wrong
from purerf.check.auditing.nodes import AuditedNode, ExpectedLeaf, Visit
from purerf.spec.boosting.overshoot import SAFE_STEP, clipped_to, leaf_limit
from purerf.spec.boosting.renewal import renewed
from purerf.spec.boosting.sums import Sum
from purerf.spec.data import as_numbers
from purerf.spec.predict import winner
from purerf.spec.tree import Leaf, leaves


def expected_leaves(visits: Sequence[Visit]) -> dict[int, ExpectedLeaf]:
    """What each leaf that some row reaches should hold, by its position."""
    nodes = {visit.position: visit.node for visit in visits if visit.split is None}
    expected = {
        position: _nearest(_expected_alone(node), tree)
        for position, tree, node, _ in visits
        if isinstance(tree, Leaf) and node.rows
    }
    context = visits[0].node.context
    has_empty_leaf = len(expected) < len(nodes)  # Then the tree cannot be fitted as a whole.
    if has_empty_leaf or not (context.problem.leaf_value or context.problem.overshoots):
        return expected
    alone = [leaf.value[0] for leaf in expected.values()]
    values = _fitted_together(context, alone, [node.rows for node in nodes.values()])
    return {at: expected[at]._replace(value=(value,)) for at, value in zip(expected, values)}


def _nearest(expected: ExpectedLeaf, leaf: Leaf) -> ExpectedLeaf:
    if not expected.other_medians:
        return expected
    values = [*expected.value, *expected.other_medians]
    return expected._replace(value=(min(values, key=lambda one: abs(one - leaf.value[0])),))


def _fitted_together(
    context: TreeContext, values: list[float], rows: list[list[int]]
) -> list[float]:
    """Two rules of the specification make a leaf depend on the others. Libraries have neither."""
    problem, tree = context.problem, context.task.tree
    if problem.leaf_value and problem.limits.monotonic_cst and context.replay.model.source is None:
        values = [leaf.value[0] for leaf in leaves(renewed(problem, tree, problem.leaf_value))]
    # Clipping keeps at least one step as large as `SAFE_STEP`, so most trees need no test.
    if problem.overshoots and any(abs(leaf.value[0]) >= SAFE_STEP for leaf in leaves(tree)):
        limit = leaf_limit(problem.overshoots, values, rows)
        values = [clipped_to(limit, value) for value in values]
    return values


def _expected_alone(node: AuditedNode) -> ExpectedLeaf:
    """The value that the definition gives a leaf, under its library's rules."""
    context, offset = node.context, node.context.task.offset
    model, rounding = context.replay.model, context.profile.leaf_rounding
    if model.training.loss is None:
        return node.leaf_by_criterion()
    if node.parent is None and not context.growth.lone_leaf_steps:
        step, error = 0.0, 0.0
    elif context.problem.leaf_value is not None:
        step = float(context.problem.leaf_value(node.rows))
        error = rounding * _size_of_renewed_step(node, step) if rounding else 0.0
    else:
        (step,), error, *_ = node.leaf_by_criterion()
    if context.schema.labels:
        error = min(error, tolerance.largest_class_step_error(step, model.training.learning_rate))
    if offset:
        assert isinstance(model.combination, Sum)
        error += tolerance.stored_base_error(rounding, offset, model.combination.link)
    return ExpectedLeaf((offset + step,), error)


def _size_of_renewed_step(node: AuditedNode, step: float) -> float:
    """The size of the numbers that a renewed leaf is made from."""
    problem, rate = node.context.problem, node.context.replay.model.training.learning_rate
    if not problem.data.schema.labels:
        errors = node.context.task.errors or as_numbers(problem.data.targets)
        # A quantile is made from the errors beside it, and an outlier is far from those.
        return abs(step) + rate * median_low(abs(float(errors[row])) for row in node.rows)
    # For classes it is a Newton step, and each hessian is p (1 - p), which the residual gives.
    pairs = [(problem.data.weights[row], abs(problem.numeric_targets[row])) for row in node.rows]
    hessian = fsum(weight * error * (1 - error) for weight, error in pairs)
    return (rate + abs(step)) * fsum(weight for weight, _ in pairs) / hessian if hessian else inf


def judge_value(node: AuditedNode, leaf: Leaf, expected: ExpectedLeaf) -> Judgement:
    """The verdict on a leaf's value. What its rounding costs is counted."""
    if leaf.value == expected.value:
        return OPTIMAL
    if node.context.is_a_label(leaf):
        is_top = expected.value[winner(leaf.value)] >= max(expected.value) - expected.tolerance
        return OPTIMAL if is_top else wrong("wrong-leaf", "it votes for a class of less weight")
    errors = [abs(held - one) for held, one in zip(leaf.value, expected.value, strict=True)]
    reason = f"it holds {_listed(leaf.value)}, and should hold {_listed(expected.value)}"
    if max(errors) <= expected.tolerance and all(map(le, errors, expected.by_target)):
        return Judgement("rounding", reason, lost=_cost(node, leaf, max(errors)))
    low, high = node.samples.bounds.low, node.samples.bounds.high
    held, slack = leaf.value[-1] - node.context.task.offset, expected.tolerance
    if (low is not None and held < low - slack) or (high is not None and held > high + slack):
        return wrong("crossed-bound", f"{reason}, which keeps it within its monotone bounds")
    return wrong("wrong-leaf", reason)


def _cost(node: AuditedNode, leaf: Leaf, error: float) -> Fraction:
    """About how much gain is lost by a leaf that is off by this much."""
    training = node.context.replay.model.training
    if training.loss is None:
        return node.curvature() * Fraction(error) ** 2
    if training.loss.renews_leaves:
        return ZERO  # Its gains are in units of signs, and not of targets.
    rate, step = training.learning_rate, leaf.value[0] - node.context.task.offset
    error = max(error - tolerance.recorded_rate_error(rate) * abs(step), 0)  # The record is off.
    return node.curvature() * (Fraction(error) / Fraction(rate)) ** 2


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
