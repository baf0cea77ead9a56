"""The audit: replay the training, judge each tree, and gather the verdicts into a report."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from purerf.api.datasets import Rows
from purerf.api.options import check_targets
from purerf.api.parameters import whole
from purerf.api.workers import OptionalExecutor, Progress
from purerf.backends.fitting_arguments import trained_on
from purerf.backends.handed_over import handed_over_replay
from purerf.backends.loading import backend_for, profile_for
from purerf.backends.profile import Profile
from purerf.backends.replay import Doubt, Replay
from purerf.check.auditing.alignment import aligned
from purerf.check.auditing.causes import CommonCause, common_cause
from purerf.check.auditing.doubts import (
    doubts_of,
    in_doubt,
    notes_on,
    open_doubts,
    with_uncertain_nodes,
)
from purerf.check.auditing.draws import unlikely_draws
from purerf.check.auditing.models import model_findings
from purerf.check.auditing.precision import Drift, drift_of, fraction_lost
from purerf.check.auditing.report import (
    CODES,
    KEPT,
    AuditFinding,
    AuditReport,
    Verdict,
    first_of_each_code,
)
from purerf.check.auditing.running import audit_trees, skipped_trees
from purerf.check.auditing.trees import TreeAudit
from purerf.check.report import checked_accept, with_accepted
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.support.errors import DataError, ParameterError, UnsupportedError
from purerf.spec.tree import leaves, preorder
from purerf.tolerance import MATERIAL, UNKNOWN_BINS_COST

# At a leaf, these faults are about its value.
_VALUES = ("wrong-leaf", "crossed-bound")

COSTLY_BINS = (
    "the edges of the bins, which the model does not record, and which would have to hide a much"
    " better split; audit the live estimator"
)
STEPS_NOT_COVERED = "Not covered: how the steps before the trees were fitted"


def audit(
    model: object,
    data: Dataset | Rows,
    targets: Iterable[object] | None = None,
    weights: Iterable[float] | None = None,
    *,
    trees: int | None = None,
    profile: Profile | None = None,
    accept: Mapping[str, str] | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
    **parameters: Any,
) -> AuditReport:
    """Was this model trained right on this data?

    `model` is anything that `backends.load` reads, and `parameters` are as it takes them.
    `data` is a data set, or the rows that `fit` took, with its `targets` and `weights`.
    With `trees`, every tree's leaves are checked, and the choice of splits in only so many trees.
    `profile` replaces the conventions of the model's library. `accept` maps the codes of findings
    that should not fail the audit to the reasons why. `progress` counts the trees.

    >>> import purerf as rf
    >>> from purerf import check
    >>> data = rf.classification([[0], [1], [2], [3]], "aabb")
    >>> check.audit(rf.fit_tree(data), data)
    OK: the model was trained right.
    1 tree and 3 nodes, by the conventions of textbook: 3 optimal.
    <BLANKLINE>
    It could have missed no error in the leaves behind a training row's output.
    """
    accepted = checked_accept(accept, CODES)
    if not isinstance(profile, Profile | None):
        raise ParameterError(f"profile must be a backends.Profile, not {profile!r}")
    model, data, is_converted = trained_on(model, data, targets, weights, parameters)
    skipped = () if trees is None else skipped_trees(model, whole("trees", trees, 1))
    report = _audited(model, aligned(model, data), profile, accepted, skipped, executor, progress)
    notes = [STEPS_NOT_COVERED] if is_converted else []
    if report.counts["skipped"]:
        size = f"{len(skipped):,} of the {len(model.trees):,} trees"
        notes.append(f"Not covered: whether {size} chose the best splits, or stopped too soon")
    return evolve(report, notes=(*report.notes, *notes))


def _audited(
    model: Model,
    data: Dataset,
    profile: Profile | None,
    accepted: Mapping[str, str],
    skipped: Collection[int],
    executor: OptionalExecutor,
    progress: Progress | None,
) -> AuditReport:
    replay_of = partial(_replay, profile or profile_for(model))
    check_targets(model.training, data)
    replay = replay_of(model, data)
    if replay.doubts.unknown:
        return _unjudged(replay, accepted)
    try:
        audits = audit_trees(replay, skipped, executor, progress)
        return _report(
            replay, audits, common_cause(replay, audits, model, data, replay_of), accepted
        )
    except (OverflowError, ZeroDivisionError) as error:
        raise DataError(
            "the audit's gradients or sums are too large for a float. Either the model has"
            " diverged, or its targets, weights or offsets need to be scaled down."
        ) from error


def _replay(profile: Profile, model: Model, data: Dataset) -> Replay:
    backend, training = backend_for(model), model.training
    size = len(leaves(model.trees[0])[0].value)
    if training.loss and size > 1:
        raise UnsupportedError("boosting with vector leaves cannot be audited")
    if not training.loss and size != data.schema.output_size:
        raise ParameterError(f"leaves of {size} numbers do not suit method={training.method!r}")
    return (backend.replay if backend else handed_over_replay)(model, data, profile)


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
        lost_to_shortcuts=0.0,
        same_data=False if any(one.code == "wrong-size" for one in findings) else None,
    )


def _report(
    replay: Replay, audits: Sequence[TreeAudit], cause: CommonCause, accepted: Mapping[str, str]
) -> AuditReport:
    precision, casts, typical, hidden, bins, unknown_bins, shortcuts = (
        fraction_lost(replay.model, losses) for losses in zip(*(audit.costs for audit in audits))
    )
    deviations = [one for audit in audits for one in audit.deviations]
    deviations.sort(key=lambda one: -one.lost)
    findings = [*_findings(replay, audits, cause)]
    drift = Drift() if findings else drift_of(replay, [audit.exact_tree for audit in audits])
    if max(precision, casts, typical, hidden) > MATERIAL or drift.is_material:
        findings += _losses(deviations, certain=max(precision, casts) > MATERIAL)
        deviations = [one for one in deviations if not one.lost]
    verdicts = [audit.verdicts for audit in audits]
    is_unjudged = any("unchecked" in tree for tree in verdicts)
    doubts = list(doubts_of(replay, cause))
    if unknown_bins > UNKNOWN_BINS_COST:
        doubts.append(Doubt(COSTLY_BINS, codes=(), prevents_a_pass=True))
    findings = [in_doubt(finding, doubts) for finding in findings]
    findings.sort(key=lambda one: not one.certain)
    marked = with_accepted(first_of_each_code(findings, lambda one: one.code), accepted)
    fit = sum(audit.fitting_sizes for audit in audits)
    misfit = sum(audit.wrong_sizes for audit in audits)
    return AuditReport(
        findings=marked,
        unchecked=open_doubts(doubts, marked),
        notes=tuple(notes_on(replay, findings, audits)),
        could_miss=None if findings else drift.largest,
        could_miss_in="the leaves behind a training row's output",
        profile=replay.profile.name,
        verdicts=with_uncertain_nodes(verdicts, findings),
        deviations=tuple(deviations[:KEPT]),
        lost=precision,
        lost_to_bins=bins,
        lost_to_shortcuts=shortcuts,
        same_data=fit >= misfit if fit + misfit and not is_unjudged else None,
    )


def _findings(
    replay: Replay, audits: Sequence[TreeAudit], cause: CommonCause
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


def _losses(deviations: Sequence[AuditFinding], *, certain: bool) -> list[AuditFinding]:
    """The nodes where precision cost the most, when all of them together cost too much.

    If rounding is material only beside the rows that are no outliers, the library may have done
    all that its arithmetic allows, and a fault could hide behind that.
    """
    reason = "many small roundings add up to a material loss"
    whole = AuditFinding(code="precision-loss", reason=reason, verdict="rounding")
    if certain:
        return [one for one in deviations if one.lost] or [whole]
    reason = "its rounding is as large as a material fault would be; audit a model that was"
    return [
        evolve(whole, reason=f"{reason} trained without the outliers or the offset", certain=False)
    ]
