"""The audit: replay the training, judge each tree, and gather the verdicts into a report."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from attrs import evolve

from purerf.api.options import check_targets
from purerf.api.workers import OptionalExecutor, Progress
from purerf.backends.loading import backend_for, load_together, profile_for
from purerf.backends.profile import Profile
from purerf.backends.replay import Replay
from purerf.backends.replaying import handed_over_replay, version_of
from purerf.check.auditing.alignment import aligned
from purerf.check.auditing.causes import LeafCause, cause_of_leaves
from purerf.check.auditing.draws import unlikely_draws
from purerf.check.auditing.models import model_findings
from purerf.check.auditing.report import (
    CODES,
    KEPT,
    AuditFinding,
    AuditReport,
    Verdict,
    first_of_each_code,
)
from purerf.check.auditing.running import audit_trees
from purerf.check.auditing.trees import TreeAudit
from purerf.check.report import checked_accept, with_accepted
from purerf.check.tolerance import MATERIAL
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import leaves, preorder

# These faults are faults whatever the model's parameters were.
_UNCONDITIONAL = ("empty-side", "wrong-tree-count")

# At a leaf, these faults are about its value.
_VALUES = ("wrong-leaf", "crossed-bound")


def audit(
    model: object,
    data: Dataset,
    *,
    profile: Profile | None = None,
    accept: Mapping[str, str] | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> AuditReport:
    """Was this model trained right on this data?

    `model` is anything that `backends.load` reads, and `parameters` are as it takes them.
    `profile` replaces the conventions of the model's library. `accept` maps the codes of findings
    that should not fail the audit to the reasons why. `progress` counts the trees.

    >>> import purerf as rf
    >>> from purerf import check
    >>> data = rf.classification([[0], [1], [2], [3]], "aabb")
    >>> check.audit(rf.fit_tree(data), data)
    OK: the model was trained right.
    1 tree and 3 nodes, by the conventions of textbook: 3 optimal.
    """
    accepted = checked_accept(accept, CODES)
    if not isinstance(profile, Profile | None):
        raise ParameterError(f"profile must be a backends.Profile, not {profile!r}")
    (model,) = load_together([model], data, parameters)
    data = aligned(model, data)
    replay_of = partial(_replay, profile or profile_for(model))
    check_targets(model.training, data)
    replay = replay_of(model, data)
    if replay.doubts.unknown:
        return _unjudged(replay, accepted)
    try:
        audits = audit_trees(replay, executor, progress)
        return _report(
            replay, audits, cause_of_leaves(replay, audits, model, data, replay_of), accepted
        )
    except (OverflowError, ZeroDivisionError) as error:
        raise DataError(
            "the audit's gradients or sums are too large for a float. Either the model has"
            " diverged, or its targets, weights or offsets need to be scaled down."
        ) from error


def _replay(profile: Profile, model: Model, data: Dataset) -> Replay:
    backend, training = backend_for(model), model.training
    replay = (backend.replay if backend else handed_over_replay)(model, data, profile)
    size = len(leaves(model.trees[0])[0].value)
    if size != (1 if training.loss else len(data.schema.labels) or 1):
        raise ParameterError(f"leaves of {size} numbers do not suit method={training.method!r}")
    return replay


def _unjudged(replay: Replay, accepted: Mapping[str, str]) -> AuditReport:
    """The report on a model whose trees' rows cannot be known."""
    findings = [AuditFinding(code=code, reason=reason) for code, reason in replay.contradictions]
    unchecked: tuple[Verdict] = ("unchecked",)
    return AuditReport(
        findings=with_accepted(findings, accepted),
        unchecked=(replay.doubts.unknown,),
        profile=replay.profile.name,
        verdicts=tuple(unchecked * len(preorder(tree)) for tree in replay.model.trees),
        deviations=(),
        lost=0.0,
        lost_to_bins=0.0,
        same_data=False if findings else None,
    )


def _report(
    replay: Replay, audits: Sequence[TreeAudit], cause: LeafCause, accepted: Mapping[str, str]
) -> AuditReport:
    lost = _fraction_of_impurity(replay, audits, [audit.lost for audit in audits])
    deviations = sorted(
        (one for audit in audits for one in audit.deviations), key=lambda one: -one.lost
    )
    findings = [*_findings(replay, audits, cause)]
    if lost > MATERIAL:
        findings += _losses(deviations)
        deviations = [one for one in deviations if not one.lost]
    doubts = [doubt for doubt in (cause.doubt, replay.doubts.assumed) if doubt]
    verdicts = [audit.verdicts for audit in audits]
    is_unjudged = any("unchecked" in tree for tree in verdicts)
    if doubts:
        findings, verdicts = _in_doubt(findings, verdicts, is_unjudged=is_unjudged)
    certain_first = sorted(findings, key=lambda one: not one.certain)
    marked = with_accepted(first_of_each_code(certain_first, lambda one: one.code), accepted)
    is_open = any(not one.certain and one.accepted is None for one in marked)
    fit = sum(audit.fitting_sizes for audit in audits)
    misfit = sum(audit.wrong_sizes for audit in audits)
    return AuditReport(
        findings=marked,
        unchecked=tuple(doubts) if is_open or is_unjudged else (),
        profile=replay.profile.name,
        verdicts=tuple(verdicts),
        deviations=tuple(deviations[:KEPT]),
        lost=lost,
        lost_to_bins=_fraction_of_impurity(replay, audits, [one.lost_to_bins for one in audits]),
        same_data=fit >= misfit if fit + misfit and not is_unjudged else None,
        notes=tuple(_notes(replay, findings, audits)),
    )


def _findings(
    replay: Replay, audits: Sequence[TreeAudit], cause: LeafCause
) -> Iterator[AuditFinding]:
    """Those about the whole model, and then those of the nodes, with the costliest first."""
    nodes = [
        finding
        for index, audit in enumerate(audits)
        for finding in audit.findings
        if not (index in cause.trees and finding.at_a_leaf and finding.code in _VALUES)
    ]
    if cause.finding:
        yield cause.finding
    yield from model_findings(replay)
    yield from unlikely_draws((audit.trials for audit in audits), replay.data.schema)
    yield from sorted(
        nodes, key=lambda one: (one.chosen_gain or 0) - (one.better_gain or 0) if one.better else 0
    )


def _losses(deviations: Sequence[AuditFinding]) -> list[AuditFinding]:
    """The nodes where precision cost the most, when all of them together cost too much."""
    costly = [one for one in deviations if one.lost]
    reason = "many small roundings add up to a material loss"
    return costly or [AuditFinding(code="precision-loss", reason=reason, verdict="rounding")]


def _in_doubt(
    findings: Sequence[AuditFinding], verdicts: Sequence[tuple[Verdict, ...]], *, is_unjudged: bool
) -> tuple[list[AuditFinding], list[tuple[Verdict, ...]]]:
    """Findings that rest on something unknown are uncertain, and their nodes are unchecked."""
    standing = () if is_unjudged else _UNCONDITIONAL
    findings = [
        one if one.code in standing else evolve(one, certain=False, verdict="unchecked")
        for one in findings
    ]
    certain = {(one.tree, one.node) for one in findings if one.certain}
    return findings, [
        tuple(
            "unchecked" if verdict == "wrong" and (tree, node) not in certain else verdict
            for node, verdict in enumerate(own)
        )
        for tree, own in enumerate(verdicts)
    ]


def _fraction_of_impurity(
    replay: Replay, audits: Sequence[TreeAudit], losses: list[Fraction]
) -> float:
    """Over all trees of a forest. Each round of boosting loses the same gain anew, so there only
    the worst tree counts, against the impurity of the first round."""
    if replay.model.training.loss is None:
        lost, impurity = sum(losses), sum(audit.impurity for audit in audits)
    else:
        first = audits[: replay.model.trees_per_round]
        lost, impurity = max(losses), sum(audit.impurity for audit in first)
    return finite_float(Fraction(lost) / impurity) if impurity else 0.0


def _notes(
    replay: Replay, findings: Sequence[AuditFinding], audits: Sequence[TreeAudit]
) -> Iterator[str]:
    if (assumed := replay.doubts.assumed) and not findings:
        yield f"Every node is right under assumed parameters: {assumed.partition(';')[0]}"
    if any(audit.counts_by_hessians for audit in audits):
        yield "At some nodes, min_samples_leaf was applied to rows counted by their hessians"
    source, tested = replay.model.source, replay.profile.versions
    if source and tested and (version := ".".join(map(str, version_of(source)))) not in tested:
        yield (
            f"{source.library} {version or 'of an unknown version'} is untested. These"
            f" conventions were tested on {', '.join(tested)}"
        )
