"""The checks that concern a whole model, and no one node."""

from collections.abc import Iterator
from itertools import islice
from math import fsum, isclose
from operator import mul

from attrs import evolve

from purerf import tolerance
from purerf.backends.replay import Replay
from purerf.check.auditing.bags import unlikely_bags
from purerf.check.auditing.draws import unlikely_subspaces
from purerf.check.auditing.report import AuditFinding
from purerf.check.auditing.running import audit_span
from purerf.check.proofs.monotone import monotone
from purerf.fast import fast_search
from purerf.show.words import counted
from purerf.spec.boosting.adaboost import mistakes, tree_weight
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.training import booster_for, with_class_weights
from purerf.spec.data import Dataset, as_numbers
from purerf.spec.predict import Vote
from purerf.spec.support.arithmetic import float32
from purerf.spec.tree import Tree, leaves
from purerf.tolerance import MATERIAL


def model_findings(replay: Replay) -> Iterator[AuditFinding]:
    """Every finding about the model as a whole."""
    yield from unlikely_bags(replay)
    yield from unlikely_subspaces(replay)
    yield from _base(replay)
    yield from _tree_count(replay)
    yield from _cast_of_targets(replay)
    yield from _renewed_leaves_in_order(replay)
    yield from (AuditFinding(code=code, reason=reason) for code, reason in replay.contradictions)
    if replay.model.training.method == "adaboost":
        yield from _tree_weights(replay)


def _base(replay: Replay) -> Iterator[AuditFinding]:
    model, data, combination = replay.model, replay.data, replay.model.combination
    if model.training.loss is None or not isinstance(combination, Sum):
        return
    bases = replay.bases
    if model.source is None:
        training = evolve(model.training, max_bins=None)
        bases = [booster_for(training, with_class_weights(training, data)).combination.base]
    allowed = _base_error(replay.profile.leaf_rounding, combination, data)

    def error_of(base: Scores) -> float:
        errors = [held - right for held, right in zip(combination.base, base)]
        if combination.link == "softmax" and model.source:  # Only their differences matter.
            errors = [error - errors[0] for error in errors]
        return max(map(abs, errors))

    # An outlier makes the allowance for a mean large, and then it could hide a material error.
    is_plain = combination.link == "identity" and not data.schema.labels
    spread = tolerance.typical_spread(as_numbers(data.targets)) if is_plain else 0
    cast = tolerance.last_digits(abs(combination.base[0]), tolerance.FLOAT32_ROUNDING)
    harmless = min(allowed, cast + tolerance.MATERIAL * spread) if spread else allowed
    if bases and (error := min(map(error_of, bases))) > harmless:
        held, right = (", ".join(map(repr, base)) for base in (combination.base, bases[0]))
        reason = f"boosting starts from {held}, and should start from {right}"
        yield AuditFinding(code="wrong-base-score", reason=reason, certain=error > allowed)


def _base_error(rounding: float, combination: Sum, data: Dataset) -> float:
    if not rounding:
        return 0.0
    first = combination.base[0]
    if combination.link == "identity":
        deviation = fsum(abs(y - first) / len(data.targets) for y in as_numbers(data.targets))
        return tolerance.mean_base_error(rounding, first, deviation)
    error = tolerance.linked_base_error(rounding, max(combination.base, key=abs))
    if combination.link == "logistic" and combination.float32:
        return error + tolerance.probability_base_error(first)
    return error


def _tree_count(replay: Replay) -> Iterator[AuditFinding]:
    model, asked = replay.model, replay.model.training.n_estimators
    is_adaboost = model.training.method == "adaboost"
    made = len(model.trees) if is_adaboost else model.rounds // replay.rounds.parallel_trees
    if (
        asked is None
        or asked in (made, made + replay.rounds.discarded)
        or (made < asked and had_to_end(replay))
    ):
        return
    unit = "tree" if model.training.loss is None else "round"
    reason = f"it has {counted(made, unit)}, and was to have {asked}"
    if replay.rounds.stops_unrecorded:
        reason += f". If it was stopped early or found no split, pass n_estimators={made}"
    # AdaBoost ends at a tree that is no better than chance, which a draw may have made.
    limits, features = model.training.limits, len(model.schema.features)
    draws = limits.splitter == "random" or (limits.max_features or features) < features
    is_open = replay.rounds.stops_unrecorded or (is_adaboost and draws and made < asked)
    yield AuditFinding(code="wrong-tree-count", reason=reason, certain=not is_open)


def had_to_end(replay: Replay) -> bool:
    """Whether the round after the last had nothing to add."""
    model, count = replay.model, len(replay.model.trees)
    if model.training.method == "adaboost":
        task = next(islice(replay.tasks(), count, None), None)
        if task is None:
            return True  # The last tree was perfect, or useless.
        problem = evolve(task.problem, limits=evolve(task.problem.limits, splitter="best"))
        wrong = mistakes(fast_search(problem.data)(problem).tree, problem.data)
        return any(wrong) and tree_weight(problem.data, wrong, 1) < tolerance.USELESS_TREE
    if not replay.rounds.ends_without_split:
        return False
    audits = audit_span(replay, count, count + model.trees_per_round)
    return not any(one.code == "early-stop" for audit in audits for one in audit.findings)


def _tree_weights(replay: Replay) -> Iterator[AuditFinding]:
    """AdaBoost's weight of each tree. A perfect tree, or a useless first one, has a set weight."""
    model, combination = replay.model, replay.model.combination
    weights = [max(leaves(tree)[0].value) for tree in model.trees]
    if isinstance(combination, Vote):
        weights = list(combination.tree_weights or [1.0] * len(weights))
    for task, held in zip(replay.tasks(), weights):
        data, wrong = task.problem.data, mistakes(task.tree, task.problem.data)
        error = fsum(map(mul, data.weights, wrong))
        if not error:
            right = 1.0 if model.source else 1 + 2 * fsum(weights[: task.index])
        elif error < fsum(data.weights):
            right = tree_weight(data, wrong, model.training.learning_rate)
        else:
            right = 0.0
        if right <= 0 and len(weights) == 1:
            right = 1.0
        if abs(held - right) > tolerance.tree_weight_error(replay.profile.leaf_rounding, right):
            reason = f"its weight in the vote is {held!r}, and should be {right!r}"
            yield AuditFinding(code="wrong-tree-weight", reason=reason, tree=task.index)
            return
        if isinstance(combination, Sum) and not _are_ballots(task.tree, held):
            reason = "its leaves do not all give one weight to one class"
            yield AuditFinding(code="wrong-tree-weight", reason=reason, tree=task.index)
            return


def _are_ballots(tree: Tree, weight: float) -> bool:
    """Each leaf gives the weight to its class, and takes as much from the others together."""
    for *others, highest in (sorted(leaf.value) for leaf in leaves(tree)):
        if highest != weight or not all(isclose(-one * len(others), weight) for one in others):
            return False
    return True


def _renewed_leaves_in_order(replay: Replay) -> Iterator[AuditFinding]:
    """Libraries do not keep renewed leaves within their bounds, so the result itself is tested."""
    directions = replay.model.training.limits.monotonic_cst
    if directions and replay.loss and replay.loss.renews_leaves:
        constraints = {feature: one for feature, one in enumerate(directions) if one}
        for finding in monotone(replay.model, constraints).findings:
            reason = f"its renewed leaves break a monotone constraint: {finding.reason}"
            yield AuditFinding(code="crossed-bound", reason=reason, certain=finding.certain)


def _cast_of_targets(replay: Replay) -> Iterator[AuditFinding]:
    """Boosting is judged on the targets as the library saw them, so the cast is judged here."""
    data = replay.data
    if not replay.profile.single_gradients or data.schema.labels or replay.loss is None:
        return
    targets = list(map(float, as_numbers(data.targets)))
    mean = fsum(map(mul, data.weights, targets)) / fsum(data.weights)
    variance = fsum(w * (y - mean) * (y - mean) for w, y in zip(data.weights, targets))
    moved = fsum(w * (y - float32(y)) ** 2 for w, y in zip(data.weights, targets))
    if moved > MATERIAL * variance and len(set(targets)) > 1:
        reason = (
            f"the cast to float32 moves the targets by {moved / variance:.1%} of their variance"
        )
        yield AuditFinding(code="precision-loss", reason=reason, verdict="convention")
