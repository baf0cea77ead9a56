"""One cause may explain many faults. Each cause is tested before it is stated.

A cause that the model would not have recorded makes the findings uncertain, and not void.
"""

from collections.abc import Callable, Container, Sequence
from math import isclose
from typing import NamedTuple

from attrs import evolve

from purerf.backends.replay import Doubt, Replay, Unrecorded
from purerf.backends.replaying import is_weighted, without_class_weights
from purerf.check.auditing.models import had_to_end
from purerf.check.auditing.report import CODES, AuditFinding
from purerf.check.auditing.running import audit_span
from purerf.check.auditing.trees import TreeAudit
from purerf.spec.boosting.losses import Loss
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.tree import leaves
from purerf.tolerance import SAME_RATE


class CommonCause(NamedTuple):
    """What explains a model's faults."""

    finding: AuditFinding | None = None
    """The cause, as a finding about the whole model."""
    doubt: Doubt | None = None
    trees: Container[int] = ()
    """The trees whose leaves' values the finding accounts for."""


def common_cause(
    replay: Replay,
    audits: Sequence[TreeAudit],
    model: Model,
    data: Dataset,
    replay_of: Callable[[Model, Dataset], Replay],
) -> CommonCause:
    """Look for a cause. `replay_of` makes the replay again, for another model or other data."""
    if replay.doubts.unconfirmed and (misfits := sum(one.wrong_sizes > 0 for one in audits)):
        doubt = (
            f"the rows of {misfits} of {len(audits)} trees, whose leaves' sizes do not fit a replay"
            f" of the library's draws; {replay.doubts.unconfirmed}"
        )
        if others := " or ".join(_suspects(replay, sizes_fit=False)):
            doubt += f", and training must not have used {others}"
        return CommonCause(
            doubt=Doubt(doubt, CODES.keys() - {"wrong-arithmetic"}, prevents_a_pass=True)
        )
    earlier = replay.doubts.unrecorded.get("earlier rounds")
    continued = Doubt(f"whether training went on from another model, as with {earlier}")
    if found := _other_training(replay, audits):
        return found
    # If the last training had nothing to add, then every tree may have come from another.
    if earlier and not all(map(_is_right, audits)) and had_to_end(replay):
        return CommonCause(doubt=continued)
    if found := _one_factor(replay, audits):
        return found
    first = audits[: replay.model.trees_per_round * replay.rounds.parallel_trees]
    if earlier and not all(map(_is_right, first)) and all(map(_is_right, audits[-len(first) :])):
        return CommonCause(doubt=continued)
    wrong = sum(max(audit.pattern.wrong, audit.wrong_sizes) for audit in first)
    if wrong < min(2, sum(audit.pattern.leaves for audit in first)):
        return CommonCause()  # No setting could spoil one leaf and spare the others.
    if not (replay.bagging and replay.loss is None) and (
        reason := _ignored_weights(replay, model, data, replay_of)
    ):
        return CommonCause(AuditFinding(code="ignored-weights", reason=reason))
    if suspects := _suspects(replay, sizes_fit=not any(audit.wrong_sizes for audit in first)):
        doubt = (
            "the leaves are wrong from the first round on, which could be explained by a setting"
            f" that the model does not record: {', or '.join(suspects)}"
        )
        return CommonCause(doubt=Doubt(doubt))
    return CommonCause()


def _other_training(replay: Replay, audits: Sequence[TreeAudit]) -> CommonCause | None:
    """Audit the trees again under each other training, until one of them is found to be wrong."""
    codes = {finding.code for audit in audits for finding in audit.findings}
    # Another training changes which rows or features a node has, and not only a threshold's place.
    for other in replay.doubts.other_trainings if codes - {"misplaced-threshold"} else ():
        if all(map(_is_right, audit_span(other.replay(), 0, len(audits)))):
            if not other.code:
                return CommonCause(doubt=Doubt(other.text, codes | {"unlikely-draws"}))
            finding = AuditFinding(code=other.code, reason=other.text)
            return CommonCause(finding, trees=range(len(audits)))
    return None


def _is_right(audit: TreeAudit) -> bool:
    return not audit.findings and "unchecked" not in audit.verdicts


def _one_factor(replay: Replay, audits: Sequence[TreeAudit]) -> CommonCause | None:
    """Every tree's leaves may be off by a factor, as they are under another learning rate."""
    patterns = [audit.pattern for audit in audits if audit.pattern.leaves > 1]
    factors = [pattern.factor if pattern.wrong else 1.0 for pattern in patterns]
    known = [factor for factor in factors if factor is not None]
    if replay.model.training.loss is None or set(factors) <= {1.0} or len(known) < len(factors):
        return None
    rate = replay.model.training.learning_rate
    # Any lone leaf is off by some factor, so it is explained only by one that other trees have.
    low, high = min(known) * (1 - SAME_RATE), max(known) * (1 + SAME_RATE)
    trees = {at for at, audit in enumerate(audits) if low <= (audit.pattern.factor or 0) <= high}
    if isclose(min(known), max(known), rel_tol=SAME_RATE):
        reason = (
            f"every leaf is {known[0]:.4g} times what a learning rate of {rate:.6g} gives, so the"
            f" leaves imply learning_rate={rate * known[0]:.5g}"
        )
        return CommonCause(AuditFinding(code="wrong-rate", reason=reason), trees=trees)
    reason = (
        f"the leaves imply a learning rate that changes between trees, from {rate * min(known):.5g}"
        f" to {rate * max(known):.5g}, and it was to be {rate:.6g}"
    )
    # A large offset makes the first tree's leaves all alike, so any two such trees fit a factor.
    kinds: list[Unrecorded] = ["rates"] if factors[0] == 1 else ["rates", "offsets"]
    settings = " or ".join(filter(None, map(replay.doubts.unrecorded.get, kinds)))
    doubt = Doubt(f"whether training used {settings}, which the model does not record")
    return CommonCause(
        AuditFinding(code="wrong-rate", reason=reason), doubt if settings else None, trees
    )


def _ignored_weights(
    replay: Replay, model: Model, data: Dataset, replay_of: Callable[[Model, Dataset], Replay]
) -> str:
    """See whether the first tree's leaves are right without the rows' or the classes' weights."""
    unweighted, plain = evolve(data, weights=(1,) * len(data.rows)), without_class_weights(model)
    has_class_weights = plain.training != model.training or plain.source != model.source
    trials = [
        (is_weighted(data), model, unweighted, "the leaves fit the rows without their weights"),
        (
            has_class_weights,
            plain,
            data,
            "the leaves fit the rows without the weights of their classes. If the data's weights"
            " already include those, audit with the weights that training was given",
        ),
    ]
    for applies, other_model, other_data, reason in trials:
        if applies:
            audit = next(audit_span(replay_of(other_model, other_data), 0, 1))
            if audit.pattern.leaves and not audit.pattern.wrong and not audit.wrong_sizes:
                return reason
    return ""


def _suspects(replay: Replay, *, sizes_fit: bool) -> list[str]:
    """The unrecorded settings that could change the first round's leaves in the way that is seen.

    None of them changes how many rows reach a leaf, and offsets change only hessians that vary.
    """
    has_counts = any(leaf.count for tree in replay.model.trees for leaf in leaves(tree))
    loss = replay.loss.loss if replay.loss else None
    hessians_vary = loss is not None and type(loss).hessian is not Loss.hessian
    explains: dict[Unrecorded, object] = {
        "offsets": replay.data.offsets is None and (sizes_fit or hessians_vary),
        "loss": True,
        "class weights": True,
    }
    if has_counts and not sizes_fit:
        return []
    return [words for kind, words in replay.doubts.unrecorded.items() if explains.get(kind)]
