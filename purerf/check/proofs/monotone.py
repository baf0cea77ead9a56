"""Prove that a model's output never falls as a feature rises, or find two rows where it does."""

from collections.abc import Mapping, Sequence
from reprlib import repr as brief
from typing import Any

from attrs import evolve, frozen

from purerf.api import parameters
from purerf.check.arguments import checked_arguments
from purerf.check.inputs.domains import Scope
from purerf.check.inputs.ordinary_rows import model_spread
from purerf.check.inputs.values import values_by_feature
from purerf.check.proofs.contrasts import arithmetic_error
from purerf.check.proofs.monotone_search import MISSING_MARKER, Monotonicity, Prover, Violation
from purerf.check.proofs.search import DEFAULT_BUDGET, Budget
from purerf.check.reference import Reference
from purerf.check.report import Report, rounded_up, with_accepted
from purerf.show.words import printable
from purerf.spec.data import Label, Schema
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import MATERIAL_ERROR

Constraints = Mapping[int, int] | Mapping[str, int] | Mapping[int | str, int] | Sequence[int]

UNDECIDED_MARKER = (
    "whether that number means missing in your data too. If it does, accept the code"
    f" {MISSING_MARKER}, and it will have no place in the order"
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
    constraints: Constraints,
    *,
    label: Label | None = None,
    missing: bool | float = True,
    accept: Mapping[str, str] | None = None,
    budget: int = DEFAULT_BUDGET,
    **given: Any,
) -> MonotoneReport:
    """Prove that the output never falls as a feature rises (1), or never rises (-1).

    `constraints` maps features, by name or position, to 1 or -1. It may also be a list with 1, -1
    or 0 for each feature. A classifier's output is the probability of `label`, which for two labels
    is the second by default. `missing=False` leaves out rows in which another feature is missing.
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
    arguments = checked_arguments(
        [model], given, missing=missing, accept=accept, codes=[MISSING_MARKER]
    )
    model, scope = arguments.models[0], arguments.scopes[0]
    directions, output = _directions(model.schema, constraints), _output(model.schema, label)
    steps = parameters.whole("budget", budget, 0)
    prover = Prover(Reference(model), values_by_feature(scope), output, directions)
    verdicts = {feature: prover.verdict(feature, Budget(steps)) for feature in directions}
    notes = list(scope.notes())
    if isinstance(missing, bool):
        verdicts = _with_markers(prover, verdicts, steps)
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


def _with_markers(
    prover: Prover, verdicts: Mapping[int, Monotonicity], steps: int
) -> dict[int, Monotonicity]:
    """Where the other numbers are in order, examine those that the model reads as missing."""
    at_markers, found = evolve(prover, at_markers=True), dict(verdicts)
    for feature, verdict in verdicts.items():
        has_marker = prover.values[feature].domain.reading.missing_between
        if has_marker and not (verdict.violation or verdict.doubt):
            more = at_markers.verdict(feature, Budget(steps))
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
        if key not in names and (isinstance(key, bool | str) or key not in range(len(names))):
            raise ParameterError(f"the model has no feature {key!r}; it has {brief(names)}")
        feature = names.index(key) if key in names else int(key)
        if isinstance(direction, bool) or direction not in (1, -1, 0):
            raise ParameterError(f"a direction is 1, -1 or 0, not {direction!r}")
        if direction and schema.features[feature].kind != "numeric":
            raise ParameterError(f"{names[feature]!r} is categorical, so its values have no order")
        if direction and directions.setdefault(feature, int(direction)) != direction:
            raise ParameterError(f"{names[feature]!r} is given both directions")
    if not directions:
        raise ParameterError("no feature is constrained, so there is nothing to prove")
    return directions


def _output(schema: Schema, label: Label | None) -> int:
    """The position in the output of the number that must be monotone."""
    labels = schema.labels
    if label is None and len(labels) <= 2:
        return max(len(labels) - 1, 0)
    if not labels:
        raise ParameterError("a regression model has no labels, so none can be chosen")
    if label not in labels:
        raise ParameterError(
            f"name the label whose probability must be monotone: one of {brief(labels)}"
            + ("" if label is None else f", not {label!r}")
        )
    return labels.index(label)
