"""Prove that two models agree on every input, or find a row on which they do not."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from textwrap import indent
from typing import Any

from attrs import evolve, field, frozen

from purerf.api.datasets import Rows
from purerf.api.parameters import whole
from purerf.api.workers import Progress
from purerf.backends.adapter import Precision
from purerf.check.arguments import Arguments, checked_arguments
from purerf.check.comparison.arithmetic import Arithmetic
from purerf.check.comparison.asking import ask
from purerf.check.comparison.causes import CODES, Cause
from purerf.check.comparison.diagnosis import Diagnosed
from purerf.check.comparison.float32_sums import order_decides_label
from purerf.check.comparison.margins import too_coarse
from purerf.check.comparison.mismatches import Mismatch, MismatchWording, in_code_order, row_text
from purerf.check.comparison.predictions import (
    LABEL_CAUSES,
    TIED_LABEL,
    Predictions,
    causes_of,
    wrong_prediction,
)
from purerf.check.comparison.quantity import Trial, partitioned
from purerf.check.each_target import worst_of_targets
from purerf.check.inputs.boxes import BoxedTree, merged
from purerf.check.inputs.domains import Scope, made_usual
from purerf.check.inputs.ordinary_rows import model_spread, scattered_rows
from purerf.check.inputs.probes import Probe, probes_for
from purerf.check.inputs.values import plainest_row
from purerf.check.inputs.within import Within
from purerf.check.proofs.bounding import (
    TOO_SMALL_A_TOLERANCE,
    Bound,
    bound_of,
    reduced,
    subtracted,
    widest_gap,
)
from purerf.check.proofs.contrasts import arithmetic_error
from purerf.check.proofs.peaks import Attained
from purerf.check.proofs.search import DEFAULT_BUDGET, Budget
from purerf.check.proofs.shared_inputs import BothValues, ModelPair, pair_of
from purerf.check.reference import distance
from purerf.check.report import Report, labelled, rounded_up
from purerf.show.words import printable
from purerf.spec.data import Row, Schema, Value
from purerf.spec.support.errors import ParameterError
from purerf.tolerance import FLOAT32_ROUNDING, MATERIAL_ERROR

# The cause of a counterexample is tested on about this many probes.
EVIDENCE = 1000

OTHER_WAYS = "whether the models differ in other ways as well"
UNDECIDED_TIE = (
    "whether the labels differ in a real runtime, where that depends on the order of its"
    " additions; give its prediction function to check.compare"
)


@frozen(kw_only=True, repr=False)
class EquivalenceReport(Report[Mismatch]):
    """The result of `check.equivalent`. Print it to read it."""

    bound: float | None
    """The most that the outputs can differ by, on any row that no finding's cause affects. It is
    None if nothing was proven."""
    own_rows: int
    """How many rows the user gave."""
    bound_with_accepted: float | None = None
    """The same on every row, if the report passes only because its findings are accepted."""
    largest: Attained | None = None
    """If it fails, the largest difference between the outputs that was found, and its row."""
    schema: Schema = field(eq=False)

    def summary(self) -> str:
        if self.bound is None:
            return "the models differ." if self.findings else "no difference was found."
        agree = f"agree to within {rounded_up(self.bound)}" if self.bound else "agree exactly"
        if self.bound_with_accepted is not None:
            return (
                f"the models {agree}, except for the accepted causes below.\nWith those, their"
                f" outputs differ by at most {rounded_up(self.bound_with_accepted)}."
            )
        if self.status == "failed":
            return f"the models differ. Apart from the causes below, they {agree}."
        if self.findings:
            return f"apart from the causes below, the models {agree}."
        return f"the models {agree} on every input that both accept."

    def shown(self) -> Iterator[object]:
        yield from self.findings
        if self.largest:
            row = labelled([("row", row_text(self.schema, self.largest.row, None))])
            heading = f"The largest difference that was found is {self.largest.value:.6g}."
            yield f"{heading}\n{indent(row, '  ')}"

    def paragraphs(self) -> list[str]:
        """The summary has stated the bound, which is all that a proof could have missed."""
        return Report.paragraphs(evolve(self, could_miss=None))


def equivalent(
    one: object,
    other: object,
    *,
    inputs: Precision | None = None,
    missing: bool | float = True,
    rows: Rows = (),
    within: Within = None,
    tolerance: float | None = None,
    accept: Mapping[str, str] | None = None,
    budget: int = DEFAULT_BUDGET,
    progress: Progress | None = None,
    **given: Any,
) -> EquivalenceReport:
    """Prove that two models agree on every input that both accept, or find a row that differs.

    Each is anything that `backends.load` reads. By default their leaves may differ by rounding, and
    `report.bound` is the most that the outputs can then differ by. The other keywords are those of
    `compare`. `inputs` is "float32" by default if either model can receive nothing else. Trees that
    have no counterpart in the other model are searched as a sum. `budget` is how many boxes of rows
    that search may look at. If it runs out, the report is inconclusive.

    These two trees predict 1 and 500 at x = 22:

    >>> import purerf as rf
    >>> from purerf import check
    >>> one = rf.fit_tree(rf.regression([[0], [10], [20]], [0, 1, 1]))
    >>> other = rf.fit_tree(rf.regression([[0], [10], [20], [22], [24]], [0, 1, 1, 500, 1]))
    >>> check.equivalent(one, one).ok, check.equivalent(one, other).findings[0].row
    (True, (22.0,))
    """
    arguments = checked_arguments(
        [one, other],
        given,
        missing=missing,
        inputs=inputs,
        rows=rows,
        within=within,
        tolerance=tolerance,
        accept=accept,
        codes=CODES,
    )
    return worst_of_targets(
        arguments, partial(_report, Budget(whole("budget", budget, 0), progress))
    )


def _report(budget: Budget, arguments: Arguments) -> EquivalenceReport:
    pair = pair_of(arguments.models, arguments.scopes)
    # Either model may add in float32, and their leaves may differ by a few roundings besides.
    arithmetic = Arithmetic(
        arguments.tolerance, 2 * FLOAT32_ROUNDING, sums_in_float32=pair.adds_in_float32
    )
    quantity = Predictions(pair.one, pair.scope, pair.predict, arithmetic)
    own_rows = arguments.own_rows
    bound, causes = _proof(pair, quantity, own_rows, budget.part())
    wording = MismatchWording("first", "second", len(own_rows), counts_rows=False)
    findings = (
        evolve(wrong_prediction(pair.one, found, wording), certain=_is_certain(pair, found))
        for found in _joined(causes)
    )
    report = EquivalenceReport(
        findings=in_code_order(findings, arguments.accept),
        unchecked=(bound.doubt,) if bound.doubt else (),
        notes=(*_notes(pair, bound.size), *arguments.notes),
        bound=bound.size,
        own_rows=len(own_rows),
        schema=pair.one.schema,
    )
    if report.status == "failed":
        worst = max((trial for one in causes for trial in one.trials), key=attrgetter("gap"))
        return evolve(report, largest=Attained(worst.row, worst.gap) if worst.gap else None)
    return _with_margin(report, pair, arguments.tolerance)


def _with_margin(
    report: EquivalenceReport, pair: ModelPair, tolerance: float | None
) -> EquivalenceReport:
    """A proof passes only if its bound is small beside the typical spread of the outputs."""
    if any(not finding.certain and finding.accepted is None for finding in report.findings):
        report = evolve(report, unchecked=(*report.unchecked, UNDECIDED_TIE))
    if not report.ok or report.bound is None:
        return report
    if tolerance is None and report.bound:
        spread = model_spread(pair.one, pair.own_scope)
        if report.bound > MATERIAL_ERROR * spread:
            return evolve(report, unchecked=(too_coarse(report.bound, spread),))
    if report.findings:
        report = evolve(report, bound_with_accepted=max(report.bound, _bound_on_every_row(pair)))
    return evolve(report, could_miss=report.bound, could_miss_in=pair.one.unit)


def _bound_on_every_row(pair: ModelPair) -> float:
    values = pair.values(pair.listed())
    if rows := _every_row(pair, values):
        gaps = map(distance, pair.one.outputs(rows), pair.other_outputs(rows))
        return max(gaps) + _library_error(pair)
    return widest_gap(pair, values)


def _is_certain(pair: ModelPair, found: Diagnosed) -> bool:
    """A tie is uncertain if the order of a float32 sum decides it, as runtimes differ in that."""
    if found.cause != TIED_LABEL:
        return True
    row = found.example.row
    sides = (pair.one, row), (pair.other, pair.translated(row))
    return not any(order_decides_label(side, own) for side, own in sides)


def _notes(pair: ModelPair, bound: float | None) -> Iterator[str]:
    if bound and pair.one.schema.labels:
        margin = rounded_up(2 * bound)
        yield f"Rounding can change a label only where two probabilities are within {margin}"
    yield from pair.scope.notes()
    if names := [column.one.feature.name for column in pair.columns if column.translation]:
        yield f"The categories of {', '.join(map(printable, names))} were matched with their codes"


def _proof(
    pair: ModelPair, quantity: Predictions, own_rows: Sequence[Row], budget: Budget
) -> tuple[Bound, list[Diagnosed]]:
    """Once a cause is found that affects only special values, the proof goes on without them."""
    scattered = filter(pair.accepts, scattered_rows(pair.one, pair.scope))
    examples, listed = _trials(quantity, scattered, own_rows), pair.listed()
    values = pair.values(listed)
    remainders, causes, agreed = subtracted(pair, values), list[Diagnosed](), list[Trial]()
    while True:
        remainders = [reduced(pair, values, remainder) for remainder in remainders]
        bound = bound_of(pair, values, remainders, quantity.arithmetic, budget)
        exhaustive = _trials(quantity, _every_row(pair, values))
        right, wrong = partitioned([*exhaustive, *examples], quantity.is_right)
        wrong[:0] = _trials(quantity, (_simplified(pair, quantity, row) for row in bound.rows))
        if wrong and not causes:
            also_right, also_wrong = partitioned(_probed(pair, quantity), quantity.is_right)
            right, wrong = right + also_right, wrong + also_wrong
        agreed += right
        found = causes_of(quantity, wrong, agreed)
        causes += found
        if any(not one.touches and one.cause not in LABEL_CAUSES for one in found):
            return Bound(doubt=OTHER_WAYS), causes
        if not bound.rows and all(map(quantity.agrees, exhaustive)):
            if exhaustive:
                return _largest_gap(pair, exhaustive, bound, quantity), causes
            if bound.size is not None:
                return bound, causes
        if (fewer := _untouched(pair.scope, listed, found)) == listed:
            return Bound(doubt=bound.doubt or OTHER_WAYS), causes
        listed, values, examples = fewer, pair.values(fewer), []


def _trials(quantity: Predictions, rows: Iterable[Row], own: Iterable[Row] = ()) -> Sequence[Trial]:
    replies = ask(quantity, map(Probe, dict.fromkeys(rows)), own)
    for _, failure in replies.failures:
        raise ParameterError(f"the second model cannot predict: {failure.message}")
    return replies.trials


def _probed(pair: ModelPair, quantity: Predictions) -> Sequence[Trial]:
    probes = probes_for(pair.one, pair.own_scope, EVIDENCE).probes
    return _trials(quantity, filter(pair.accepts, (probe.row for probe in probes)))


def _every_row(pair: ModelPair, values: BothValues) -> list[Row]:
    """One row for each combination of leaves that any row reaches, or none if they are too many."""
    sides = zip((pair.one, pair.other), values)
    nodes = merged(BoxedTree(nodes, own) for side, own in sides for nodes in side.nodes)
    return [plainest_row(values[0], box) for box in nodes or () if isinstance(box, dict)]


def _largest_gap(
    pair: ModelPair, exhaustive: Sequence[Trial], reasoned: Bound, quantity: Predictions
) -> Bound:
    """The bound from trying every row, or the one from reasoning if that is smaller."""
    gap = max(trial.gap for trial in exhaustive) + _library_error(pair)
    if reasoned.size is not None:
        gap = min(gap, reasoned.size)
    if (tolerance := quantity.arithmetic.tolerance) is not None and gap > tolerance:
        return Bound(doubt=TOO_SMALL_A_TOLERANCE)
    return Bound(gap)


def _library_error(pair: ModelPair) -> float:
    """Another library may add in its own order, and has its own last digits after a link.

    Its answer and purerf's for that model are each within the model's error of the exact one.
    """
    return sum(2 * arithmetic_error(side) for side in (pair.one, pair.other) if side.model.source)


def _simplified(pair: ModelPair, quantity: Predictions, row: Row) -> Row:
    """Give each feature its usual value, for as long as at least half of the gap remains."""
    least = pair.gap(row) / 2

    def keeps_the_gap(plainer: Row) -> bool:
        gap = pair.gap(plainer)
        return gap >= least and gap > quantity.arithmetic.allowed(pair.one, plainer)

    return made_usual(row, [domain.usual for domain in pair.scope.domains], keeps_the_gap)


def _untouched(
    scope: Scope, listed: Sequence[Sequence[Value]], found: Sequence[Diagnosed]
) -> list[list[Value]]:
    """The values that none of some causes affects."""
    tests = [one.touches for one in found if one.touches]
    return [
        [v for v in values if v == domain.usual or not any(test(domain, v) for test in tests)]
        for domain, values in zip(scope.domains, listed)
    ]


def _joined(causes: Iterable[Diagnosed]) -> Iterable[Diagnosed]:
    """A cause that was found twice keeps its first example."""
    by_cause: dict[Cause, Diagnosed] = {}
    for found in causes:
        known = by_cause.get(found.cause, found._replace(trials=()))
        by_cause[found.cause] = known._replace(trials=[*known.trials, *found.trials])
    return by_cause.values()
