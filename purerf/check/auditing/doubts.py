"""A failure is certain only if all that it rests on is recorded or confirmed.

A pass, for its part, lists what it could not check.
"""

from collections.abc import Iterator, Sequence

from attrs import evolve

from purerf.backends.replay import Doubt, Replay
from purerf.backends.replaying import version_of
from purerf.check.auditing.causes import CommonCause
from purerf.check.auditing.report import CODES, AuditFinding, Verdict
from purerf.check.auditing.trees import TreeAudit
from purerf.spec.complete_models.model import source_of

# These are faults whatever the model's parameters were, and whatever its library's conventions.
_UNCONDITIONAL = ("empty-side", "wrong-tree-count", "wrong-arithmetic")
_CONDITIONAL = CODES.keys() - _UNCONDITIONAL


def doubts_of(replay: Replay, cause: CommonCause) -> Iterator[Doubt]:
    """Each doubt, with the codes that it could explain."""
    general = map(Doubt, filter(None, [replay.doubts.assumed, _untested(replay)]))
    # Where training ends for want of a split, its length depends on all that the splits do.
    codes = _CONDITIONAL | ({"wrong-tree-count"} if replay.rounds.ends_without_split else set())
    for doubt in filter(None, [cause.doubt, *general, *replay.doubts.others]):
        yield evolve(doubt, codes=codes) if doubt.codes is None else doubt


def _untested(replay: Replay) -> str:
    source, tested = replay.model.source, replay.profile.versions
    if not source or not tested or (version := ".".join(map(str, version_of(source)))) in tested:
        return ""
    return (
        f"the conventions of {source.library} {version or 'of an unknown version'}, which is"
        f" untested; they were tested on {', '.join(tested)}"
    )


def in_doubt(finding: AuditFinding, doubts: Sequence[Doubt]) -> AuditFinding:
    """A finding that some doubt could explain is not certain."""
    if any(finding.code in (doubt.codes or ()) for doubt in doubts):
        return evolve(finding, certain=False, verdict="unchecked")
    return finding


def open_doubts(doubts: Sequence[Doubt], findings: Sequence[AuditFinding]) -> tuple[str, ...]:
    """The doubts that could decide the verdict."""
    codes = {finding.code for finding in findings if finding.accepted is None}
    return tuple(
        doubt.text
        for doubt in doubts
        if doubt.prevents_a_pass or any(code in (doubt.codes or ()) for code in codes)
    )


def with_uncertain_nodes(
    verdicts: Sequence[tuple[Verdict, ...]], findings: Sequence[AuditFinding]
) -> tuple[tuple[Verdict, ...], ...]:
    """If faults of nodes are in doubt, only a node with a certain one stays wrong."""
    of_nodes = (one for one in findings if one.node is not None or one.code == "wrong-rate")
    if all(finding.certain for finding in of_nodes):
        return tuple(verdicts)
    certain = {(finding.tree, finding.node) for finding in findings if finding.certain}
    return tuple(
        tuple(
            "unchecked" if verdict == "wrong" and (tree, node) not in certain else verdict
            for node, verdict in enumerate(own)
        )
        for tree, own in enumerate(verdicts)
    )


def notes_on(
    replay: Replay, findings: Sequence[AuditFinding], audits: Sequence[TreeAudit]
) -> Iterator[str]:
    """What was assumed, and what was not checked although it can change a prediction."""
    if (assumed := replay.doubts.assumed) and not findings:
        yield f"Every node is right under assumed parameters: {assumed.partition(';')[0]}"
    if (untested := _untested(replay)) and not findings:
        yield f"Assumed: {untested}"
    if any(audit.counts_by_hessians for audit in audits):
        yield "At some nodes, min_samples_leaf was applied to rows counted by their hessians"
    if parts := list(_not_covered(replay, audits)):
        yield f"Not covered: {'; '.join(parts)}"


def _not_covered(replay: Replay, audits: Sequence[TreeAudit]) -> Iterator[str]:
    model, profile, training = replay.model, replay.profile, replay.model.training
    is_ensemble = len(model.trees) > 1 or training.loss is not None
    if (
        model.source
        and is_ensemble
        and training.n_estimators is None
        and not replay.rounds.is_checked
    ):
        yield "the number of rounds or trees, unless you pass n_estimators"
    if replay.loss and not replay.bases:
        yield "the base score, which training was given or did not use"
    if replay.bagging and replay.bagging.size is None and replay.bagging.fraction is None:
        yield "the size of the bags, unless you pass max_samples"
    if source_of(model).subspaces and not replay.subspace_sizes:
        yield "how many features each tree was given"
    if any(audit.trials for audit in audits):
        which = (
            "the searched trees' draws"
            if any("skipped" in one.verdicts for one in audits)
            else "all of them"
        )
        yield f"each node's own draw, though {which} together were tested"
    if any(audit.has_unknown_bins for audit in audits):
        yield "the very edges of the bins"
    elif (
        model.source
        and profile.thresholds == "anywhere"
        and not any(one.has_bins for one in audits)
    ):
        yield "where a threshold lies between two training values"
    if profile.unseen_missing == "anywhere":
        yield "the side of missing values at nodes that saw none"
    if model.readings:
        yield "how values that training never saw are read"
