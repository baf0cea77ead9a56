"""The checks that concern a whole model, and no one node."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import exp, fsum, isclose
from operator import mul

from attrs import evolve

from purerf.backends.plan import Plan
from purerf.check.auditing.bags import unfair_bags
from purerf.check.auditing.draws import unlikely_subspaces
from purerf.check.auditing.report import MATERIAL, AuditFinding
from purerf.check.auditing.running import audit_span
from purerf.check.auditing.tasks import tasks_of
from purerf.check.proofs.monotone import monotone
from purerf.fast import fast_search
from purerf.show.words import counted
from purerf.spec.boosting.adaboost import mistakes, tree_weight
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import source_of
from purerf.spec.complete_models.training import booster_for, with_class_weights
from purerf.spec.data import Dataset, Number
from purerf.spec.predict import Vote
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import leaves


def model_findings(plan: Plan) -> Iterator[AuditFinding]:
    """Every finding about the model as a whole."""
    yield from _bags(plan)
    if subspaces := source_of(plan.model).subspaces:
        yield from unlikely_subspaces(subspaces, plan.data.schema)
    yield from _base(plan)
    yield from _tree_count(plan)
    yield from _cast_of_targets(plan)
    yield from _renewed_leaves_in_order(plan)
    for feature in plan.ignored_features:
        name = plan.data.schema.names[feature]
        reason = f"it records that {name} cannot be split, and in this data it can"
        yield AuditFinding(code="ignored-feature", reason=reason)
    if plan.model.training.method == "adaboost":
        yield from _tree_weights(plan)


def _bags(plan: Plan) -> Iterator[AuditFinding]:
    bagging, bags = plan.bagging, source_of(plan.model).bags
    if bagging is None or bags is None:
        return
    sizes = set(map(len, bags))
    if bagging.size is not None and sizes != {bagging.size}:
        reason = f"a bag has {min(sizes - {bagging.size})} draws, and should have {bagging.size}"
    else:
        reason = unfair_bags(bags, bagging.chances, plan.data, bagging.replace)
    if not reason and bagging.recorded_chances:
        reason = _other_chances(bagging.recorded_chances, bagging.chances)
    if reason:
        yield AuditFinding(code="unlikely-bags", reason=reason)


def _other_chances(recorded: Sequence[float], chances: Sequence[Number]) -> str:
    ratio = fsum(recorded) / fsum(chances)
    for row, (theirs, ours) in enumerate(zip(recorded, chances)):
        if not isclose(theirs, ours * ratio, rel_tol=1e-6):
            return f"the bags were drawn by other weights than the data's, as in row {row}"
    return ""


def _base(plan: Plan) -> Iterator[AuditFinding]:
    model, data, combination = plan.model, plan.data, plan.model.combination
    if model.training.loss is None or not isinstance(combination, Sum):
        return
    bases = plan.bases
    if model.source is None:
        training = evolve(model.training, max_bins=None)
        bases = [booster_for(training, with_class_weights(training, data)).combination.base]
    tolerance = plan.profile.leaf_rounding and plan.profile.leaf_rounding * _size(combination, data)

    def is_near(base: Scores) -> bool:
        errors = [held - right for held, right in zip(combination.base, base)]
        if combination.link == "softmax" and model.source:  # Only their differences matter.
            errors = [error - errors[0] for error in errors]
        return max(map(abs, errors)) <= tolerance

    if bases and not any(map(is_near, bases)):
        held, right = (", ".join(map(repr, base)) for base in (combination.base, bases[0]))
        reason = f"boosting starts from {held}, and should start from {right}"
        yield AuditFinding(code="wrong-base-score", reason=reason)


def _size(combination: Sum, data: Dataset) -> float:
    """The size of the numbers that a base score is made from, and so of its rounding."""
    first, count = combination.base[0], len(data.targets)
    if combination.link == "identity":
        return abs(first) + 10 * fsum(abs(float(y) - first) / count for y in data.targets)
    size = 10 * (1 + max(map(abs, combination.base)))
    if combination.link == "logistic" and combination.float32:
        return size + exp(min(first, 16)) / 5  # It was kept as a probability, perhaps near 1.
    return size


def _tree_count(plan: Plan) -> Iterator[AuditFinding]:
    model, asked = plan.model, plan.model.training.n_estimators
    is_adaboost = model.training.method == "adaboost"
    made = len(model.trees) if is_adaboost else model.rounds // plan.parallel_trees
    if (
        asked is None
        or asked in (made, made + plan.discarded_rounds)
        or (made < asked and _had_to_end(plan))
    ):
        return
    unit = "tree" if model.training.loss is None else "round"
    reason = f"it has {counted(made, unit)}, and was to have {asked}"
    if plan.stops_unrecorded:
        reason += f". If it was stopped early or found no split, pass n_estimators={made}"
    yield AuditFinding(code="wrong-tree-count", reason=reason, certain=not plan.stops_unrecorded)


def _had_to_end(plan: Plan) -> bool:
    """Whether the round after the last had nothing to add."""
    model, count = plan.model, len(plan.model.trees)
    if model.training.method == "adaboost":
        task = next(islice(tasks_of(plan), count, None), None)
        if task is None or (model.training.limits.max_features or 0) < len(task.problem.features):
            return True  # The last tree was perfect, or the next depended on a draw.
        problem = evolve(task.problem, limits=evolve(task.problem.limits, splitter="best"))
        wrong = mistakes(fast_search(problem.data)(problem).tree, problem.data)
        return any(wrong) and tree_weight(problem.data, wrong, 1) < 1e-9
    if not plan.ends_without_split:
        return False
    audits = audit_span(plan, count, count + model.trees_per_round)
    return not any(one.code == "early-stop" for audit in audits for one in audit.findings)


def _tree_weights(plan: Plan) -> Iterator[AuditFinding]:
    """AdaBoost's weight of each tree. A perfect tree, or a useless first one, has a set weight."""
    model, combination = plan.model, plan.model.combination
    weights = [max(leaves(tree)[0].value) for tree in model.trees]
    if isinstance(combination, Vote):
        weights = list(combination.tree_weights or [1.0] * len(weights))
    for task, held in zip(tasks_of(plan), weights):
        data, wrong = task.problem.data, mistakes(task.tree, task.problem.data)
        error = fsum(map(mul, data.weights, wrong))
        if not error:
            right = 1 + 2 * fsum(weights[: task.index]) * (model.source is None)
        elif error < fsum(data.weights):
            right = tree_weight(data, wrong, model.training.learning_rate)
        else:
            right = 0.0
        if right <= 0 and len(weights) == 1:
            right = 1.0
        if abs(held - right) > 1e3 * plan.profile.leaf_rounding * (1 + abs(right)):
            reason = f"its weight in the vote is {held!r}, and should be {right!r}"
            yield AuditFinding(code="wrong-tree-weight", reason=reason, tree=task.index)
            return


def _renewed_leaves_in_order(plan: Plan) -> Iterator[AuditFinding]:
    """Libraries do not keep renewed leaves within their bounds, so the result itself is tested."""
    directions = plan.model.training.limits.monotonic_cst
    if directions and plan.loss and plan.loss.renews_leaves:
        constraints = {feature: one for feature, one in enumerate(directions) if one}
        for finding in monotone(plan.model, constraints).findings:
            reason = f"its renewed leaves break a monotone constraint: {finding.reason}"
            yield AuditFinding(code="crossed-bound", reason=reason, certain=finding.certain)


def _cast_of_targets(plan: Plan) -> Iterator[AuditFinding]:
    """Boosting is judged on the targets as the library saw them, so the cast is judged here."""
    data = plan.data
    if not plan.profile.single_gradients or data.schema.labels or plan.loss is None:
        return
    targets = list(map(float, data.targets))
    mean = fsum(map(mul, data.weights, targets)) / fsum(data.weights)
    variance = fsum(w * (y - mean) * (y - mean) for w, y in zip(data.weights, targets))
    moved = fsum(w * (y - float32(y)) ** 2 for w, y in zip(data.weights, targets))
    if moved > MATERIAL * variance and len(set(targets)) > 1:
        reason = (
            f"the cast to float32 moves the targets by {moved / variance:.1%} of their variance"
        )
        yield AuditFinding(code="precision-loss", reason=reason, verdict="convention")
