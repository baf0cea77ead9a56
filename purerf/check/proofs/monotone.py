"""Prove that a model's output never falls as a feature rises, or find two rows where it does."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from attrs import evolve, frozen

from purerf.api import parameters
from purerf.api.workers import Progress
from purerf.backends.calibration import Calibrated, calibrated
from purerf.backends.facts import directions_of
from purerf.check.arguments import Arguments, checked_arguments
from purerf.check.each_target import for_named_target, worst_of_targets
from purerf.check.inputs.domains import Scope, is_unread
from purerf.check.inputs.ordinary_rows import model_spread
from purerf.check.inputs.values import values_by_feature
from purerf.check.inputs.within import Within, feature_position
from purerf.check.proofs.contrasts import arithmetic_error, output_for
from purerf.check.proofs.monotone_search import MISSING_MARKER, Monotonicity, Prover, Violation
from purerf.check.proofs.search import DEFAULT_BUDGET, Budget
from purerf.check.reference import Reference
from purerf.check.report import Report, rounded_up, with_accepted
from purerf.show.words import printable
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Label, Schema
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import MATERIAL_ERROR

Constraints = Mapping[int, int] | Mapping[str, int] | Mapping[int | str, int] | Sequence[int]

UNDECIDED_MARKER = (
    "whether that number means missing in your data too. If it does, accept the code"
    f" {MISSING_MARKER}, and it will have no place in the order"
)
UNDECIDED_MEMBER = (
    "whether the calibration and the other members make up for a member that is not monotone; train"
    " with the constraint"
)


@frozen(kw_only=True, repr=False)
class MonotoneReport(Report[Violation]):
    """The result of `check.monotone`. Print it to read it."""

    directions: tuple[tuple[int, int], ...]
    """Each constrained feature's position and direction."""
    proven: tuple[int, ...]
    """The features in which the output is monotone."""
    label: Label | None
    """The label whose probability is the output, for a classifier."""
    names: tuple[str, ...]

    def summary(self) -> str:
        output = "the output" if self.label is None else f"the probability of {self.label!r}"
        verb = {"passed": "is", "failed": "is not", "inconclusive": "may not be"}[self.status]
        names = list(map(printable, self.names))
        proofs = [
            f"It never {'falls' if direction > 0 else 'rises'} as {names[at]} rises."
            for at, direction in self.directions
            if at in self.proven
        ]
        return "\n".join([f"{output} {verb} monotone.", *proofs])


def monotone(
    model: object,
    constraints: Constraints | None = None,
    *,
    within: Within = None,
    label: Label | None = None,
    missing: bool | float = True,
    accept: Mapping[str, str] | None = None,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
    **given: Any,
) -> MonotoneReport:
    """Prove that the output never falls as a feature rises (1), or never rises (-1).

    `constraints` maps features, by name or position, to 1 or -1. It may also be a list with 1, -1
    or 0 for each feature. By default they are those that the model was trained with. A classifier's
    output is the probability of `label`, which for two labels is the second by default. Of several
    targets, `label` names one, and by default each is checked.

    `within` is as in `bounds`. `missing=False` leaves out rows in which another feature is missing.
    `accept={"missing-marker": reason}` says that a number which the model reads as missing, such as
    0, has no place in the order.

    If some tree is not monotone alone, the sum of the trees is searched. `budget` is how many boxes
    of rows that search may look at for each feature. If it runs out, the report is inconclusive.
    Any other keywords go to `backends.load`, which reads `model`.

    This tree predicts 5 at 20 and only 4 at 30, so the check fails with those two rows:

    >>> import purerf as rf
    >>> from purerf import check
    >>> tree = rf.fit_tree(rf.regression([[10], [20], [30]], [1, 5, 4]))
    >>> (finding,) = check.monotone(tree, {0: 1}).findings
    >>> finding.rows, finding.outputs
    (((20.0,), (30.0,)), (5.0, 4.0))
    """
    if whole := calibrated(model):
        given |= {"within": within, "missing": missing, "accept": accept}
        given |= {"budget": budget, "progress": progress}
        output = output_for(Schema((), whole.labels), label)
        reports = [
            monotone(
                member, constraints, label=whole.labels[1 - output if falls else output], **given
            )
            for member, falls in zip(whole.members, whole.falls)
        ]
        return _of_members(whole, output, reports)
    arguments = checked_arguments(
        [model], given, missing=missing, within=within, accept=accept, codes=[MISSING_MARKER]
    )
    if arguments.models[0].schema.targets and label is not None:
        arguments, label = for_named_target(arguments, label), None
    steps = Budget(parameters.whole("budget", budget, 0), progress)
    prove = partial(_report, constraints, label, steps, names_marker=not isinstance(missing, bool))
    return worst_of_targets(arguments, prove)


def _report(
    constraints: Constraints | None,
    label: Label | None,
    budget: Budget,
    arguments: Arguments,
    *,
    names_marker: bool,
) -> MonotoneReport:
    model, scope = arguments.models[0], arguments.scopes[0]
    notes: list[str] = []
    if constraints is None:
        constraints, notes = _of_training(model)
    directions, output = _directions(model.schema, constraints), output_for(model.schema, label)
    prover = Prover(Reference(model), values_by_feature(scope), output, directions)
    verdicts = {feature: prover.verdict(feature, budget.part()) for feature in directions}
    notes += scope.notes()
    if not names_marker:
        verdicts = _with_markers(prover, verdicts, budget)
    else:  # The user has said which number stands for a missing value.
        names = (printable(model.schema.names[feature]) for feature in directions)
        notes += (f"Not covered: the values of {name} that mean missing" for name in names)
    violations = (one.violation for one in verdicts.values() if one.violation)
    findings = with_accepted(violations, arguments.accept)
    refuted = {finding.feature for finding in findings if finding.accepted is None}
    doubts = [one.doubt for one in verdicts.values() if one.doubt]
    if any(not finding.certain and finding.accepted is None for finding in findings):
        doubts.append(UNDECIDED_MARKER)
    report = MonotoneReport(
        findings=findings,
        unchecked=tuple(doubts),
        directions=tuple(directions.items()),
        proven=tuple(at for at, one in verdicts.items() if not (at in refuted or one.doubt)),
        label=model.schema.labels[output] if model.schema.labels else None,
        notes=tuple(notes),
        names=model.schema.names,
    )
    by_sum = any(verdict.by_sum for verdict in verdicts.values())
    return _with_margin(report, prover.reference, scope, by_sum=by_sum)


def _of_members(
    whole: Calibrated, output: int, reports: Sequence[MonotoneReport]
) -> MonotoneReport:
    """A mean of monotone members is monotone. A member's fall counts only if the mean falls too."""
    first, by_feature = reports[0], dict[int, Violation]()
    for finding in (finding for report in reports for finding in report.findings):
        outputs = [one[output] for one in whole.probabilities(finding.rows, first.names)]
        direction = dict(first.directions)[finding.feature]
        if finding.certain and outputs and direction * (outputs[0] - outputs[1]) > 0:
            by_feature[finding.feature] = finding.with_outputs(*outputs)
        else:
            by_feature.setdefault(finding.feature, evolve(finding, certain=False))
    doubts = [doubt for report in reports for doubt in report.unchecked]
    if any(not one.certain and one.code != MISSING_MARKER for one in by_feature.values()):
        doubts.append(UNDECIDED_MEMBER)
    return evolve(
        first,
        findings=tuple(by_feature.values()),
        unchecked=tuple(dict.fromkeys(doubts)),
        proven=tuple(at for at in first.proven if all(at in one.proven for one in reports)),
        label=whole.labels[output],
        could_miss=max(report.could_miss or 0.0 for report in reports),
        could_miss_in="the order of two outputs of a member, before its calibration",
    )


def _with_markers(
    prover: Prover, verdicts: Mapping[int, Monotonicity], budget: Budget
) -> dict[int, Monotonicity]:
    """Where the other numbers are in order, examine those that the model reads as missing."""
    at_markers, found = evolve(prover, at_markers=True), dict(verdicts)
    for feature, verdict in verdicts.items():
        has_marker = prover.values[feature].domain.reading.missing_between
        if has_marker and not (verdict.violation or verdict.doubt):
            more = at_markers.verdict(feature, budget.part())
            found[feature] = more._replace(by_sum=more.by_sum or verdict.by_sum)
    return found


def _with_margin(
    report: MonotoneReport, reference: Reference, scope: Scope, *, by_sum: bool
) -> MonotoneReport:
    """A proof about the unrounded sum leaves each of two outputs free to move by its rounding."""
    if not report.ok:
        return report
    error = 2 * arithmetic_error(reference) if by_sum else 0.0
    if error and error > MATERIAL_ERROR * (spread := model_spread(reference, scope)):
        doubt = (
            f"whether rounding reverses the order. It can move outputs by {rounded_up(error)}, and"
            f" their typical spread is only {spread:.2g}; train with the constraint"
        )
        return evolve(report, unchecked=(doubt,), proven=())
    return evolve(report, could_miss=error, could_miss_in="the order of two outputs")


def _of_training(model: Model) -> tuple[dict[int, int], list[str]]:
    """The constraints on numbers that a model records, and a note on any others."""
    features = model.schema.features
    recorded = {at: direction for at, direction in enumerate(directions_of(model)) if direction}
    numeric = {at: recorded[at] for at in recorded if features[at].kind == "numeric"}
    if not numeric:
        raise ParameterError(
            "the model records no monotone constraints on numbers; give the directions to prove,"
            f" such as {{{features[0].name!r}: 1}}"
        )
    others = (printable(features[at].name) for at in recorded if at not in numeric)
    return numeric, [f"Not covered: the constraint on {name}, a category" for name in others]


def _directions(schema: Schema, constraints: object) -> dict[int, int]:
    names = schema.names
    if isinstance(constraints, list | tuple) and len(constraints) == len(names):
        constraints = dict(enumerate(constraints))
    if not isinstance(constraints, Mapping):
        raise ParameterError(
            "the constraints must be a dictionary such as {feature: 1}, or a list with a direction"
            f" for each of the {len(names)} features, not {constraints!r}"
        )
    directions: dict[int, int] = {}
    for key, direction in constraints.items():
        feature = feature_position(schema, key)
        if isinstance(direction, bool) or direction not in (1, -1, 0):
            raise ParameterError(f"a direction is 1, -1 or 0, not {direction!r}")
        if direction and is_unread(schema.features[feature]):
            raise ParameterError(f"the model does not read {names[feature]!r}")
        if direction and schema.features[feature].kind != "numeric":
            raise ParameterError(f"{names[feature]!r} is categorical, so its values have no order")
        if direction and directions.setdefault(feature, int(direction)) != direction:
            raise ParameterError(f"{names[feature]!r} is given both directions")
    if not directions:
        raise ParameterError("no feature is constrained, so there is nothing to prove")
    return directions
