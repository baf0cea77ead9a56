"""Prove that two models agree on every input, or find a row on which they do not."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import define, field

from purerf.api import parameters
from purerf.api.datasets import Rows
from purerf.check.comparing.answers import Backend
from purerf.check.comparing.boxes import BoxedTree, merged
from purerf.check.comparing.causes import CODES, TIED_LABEL, WRONG_LABEL, Cause
from purerf.check.comparing.cells import MOST_MERGING_STEPS, plainest_row
from purerf.check.comparing.compare import (
    Inputs,
    checked_own_rows,
    checked_tolerance,
    is_float32,
    scope_notes,
)
from purerf.check.comparing.diagnosis import Group, diagnose
from purerf.check.comparing.matching import Judge, Trial, ask
from purerf.check.comparing.probes import Probe, probes_for
from purerf.check.comparing.reference import FLOAT32_ROUNDING, distance
from purerf.check.comparing.report import in_code_order, mismatch_of
from purerf.check.comparing.scatter import scattered_rows
from purerf.check.loading import loaded
from purerf.check.proving.bounding import TOO_SMALL_A_TOLERANCE, BothValues, Bounder, Outcome
from purerf.check.proving.pair import Pair
from purerf.check.proving.report import EquivalenceReport
from purerf.check.proving.scores import arithmetic_error
from purerf.check.proving.search import DEFAULT_BUDGET, Budget
from purerf.check.report import checked_accept, with_accepted
from purerf.show.words import printable
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Row, Value
from purerf.spec.support.errors import ParameterError

# The cause of a counterexample is tested on about this many probes.
EVIDENCE = 1000


def equivalent(
    one: object,
    other: object,
    *,
    inputs: Inputs | None = None,
    missing: bool | float = True,
    rows: Rows = (),
    tolerance: float | None = None,
    accept: Mapping[str, str] | None = None,
    budget: int = DEFAULT_BUDGET,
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
    (one, other), rows, missing = loaded([one, other], rows, missing, given)
    is_narrow = source_of(one).float32_only or source_of(other).float32_only
    float32_only = is_narrow if inputs is None else is_float32(inputs)
    limit = checked_tolerance(tolerance)
    accepted, own = checked_accept(accept, CODES), checked_own_rows(one, rows, missing)
    pair, steps = Pair.of(one, other, float32_only, missing), parameters.whole("budget", budget, 0)
    # Either model may add in float32, and their leaves may differ by a few roundings besides.
    proof = _Proof(pair, Judge(limit, 2 * FLOAT32_ROUNDING), pair.listed())
    outcome = proof.run(own, Budget(steps))
    findings = in_code_order(mismatch_of(pair.one, group) for group in proof.groups.values())
    return EquivalenceReport(
        findings=with_accepted(findings, accepted),
        unchecked=(outcome.doubt,) if outcome.doubt else (),
        bound=outcome.bound,
        own_rows=len(own),
        notes=(*scope_notes(pair.domains[0]), *_translations(pair)),
        schema=one.schema,
    )


def _translations(pair: Pair) -> Iterator[str]:
    if names := [column.one.feature.name for column in pair.columns if column.translation]:
        yield f"The categories of {', '.join(map(printable, names))} were matched with their codes"


@define
class _Proof:
    """Once a cause is found that affects only special values, the proof goes on without them."""

    pair: Pair
    judge: Judge
    listed: list[list[Value]]
    groups: dict[Cause, Group] = field(factory=dict)
    _agreed: list[Trial] = field(factory=list)

    def run(self, own: Sequence[Row], budget: Budget) -> Outcome:
        pair = self.pair
        bounder = Bounder(pair.one, pair.other, self.judge.tolerance, self._clear, self._differ)
        unasked = (
            list(own),
            [row for row in scattered_rows(pair.one, pair.domains) if pair.accepts(row)],
        )
        while True:
            values = self._values()
            outcome, every_row = bounder.attempt(values, budget), self._every_row(values)
            proven_wrong = self._trials(list(map(self._simplified, outcome.rows)))
            exhaustive = self._trials(every_row or ())
            others = self._trials(unasked[1], unasked[0])
            wrong, right = self.judge.divided(pair.one, [*exhaustive, *others])
            unasked = [], []
            found = self._diagnose([*proven_wrong, *wrong], right)
            differs = outcome.rows or any(not self._outputs_agree(t) for t in exhaustive)
            if any(not group.touches and not _is_about_labels(group) for group in found):
                return Outcome(doubt="whether the models differ in other ways as well")
            if not differs and every_row is not None:
                return self._bounded(max(trial.gap for trial in exhaustive))
            if not differs and outcome.bound is not None:
                return outcome
            if not self._leave_out(found):
                return Outcome(
                    doubt=outcome.doubt or "whether the models differ in other ways as well"
                )

    def _bounded(self, largest_gap: float) -> Outcome:
        """The outcome of trying every row. Libraries add in float32 in orders of their own."""
        sides, tolerance = (self.pair.one, self.pair.other), self.judge.tolerance
        if len({source_of(side.model).library for side in sides}) > 1:
            largest_gap += sum(arithmetic_error(side) for side in sides if side.as_sum.float32)
        if tolerance is not None and largest_gap > tolerance:
            return Outcome(doubt=TOO_SMALL_A_TOLERANCE)
        return Outcome(bound=largest_gap)

    def _values(self) -> BothValues:
        both = [column.values(listed) for column, listed in zip(self.pair.columns, self.listed)]
        ours, theirs = (dict(enumerate(side)) for side in zip(*both))
        return ours, theirs

    def _every_row(self, values: BothValues) -> list[Row] | None:
        """For small models, one row for each combination of leaves that any row reaches."""
        sides = zip((self.pair.one, self.pair.other), values)
        trees = (BoxedTree(nodes, own) for side, own in sides for nodes in side.nodes)
        if (nodes := merged(trees, {}, MOST_MERGING_STEPS)) is None:
            return None
        return [plainest_row(values[0], box) for box in nodes if isinstance(box, dict)]

    def _trials(self, rows: Sequence[Row], own: Sequence[Row] = ()) -> list[Trial]:
        probes = map(Probe, dict.fromkeys(rows))
        replies = ask(self.pair.one, self._backend, self.pair.domains, probes, own)
        for failed in replies.failed:
            raise ParameterError(f"the second model cannot predict: {failed.failure.message}")
        return replies.trials

    @property
    def _backend(self) -> Backend:
        return Backend(self.pair.predict, self.pair.one.schema)

    def _gap(self, row: Row) -> float:
        return distance(self.pair.one.outputs([row])[0], self.pair.other_outputs([row])[0])

    def _differ(self, row: Row) -> bool:
        return self._gap(row) > (self.judge.tolerance or 0)

    def _clear(self, row: Row) -> bool:
        return self._gap(row) > self.judge.allowed(self.pair.one, row)

    def _outputs_agree(self, trial: Trial) -> bool:
        return self.judge.outputs_agree(self.pair.one, trial)

    def _simplified(self, row: Row) -> Row:
        """Give each feature its usual value, for as long as at least half of the gap remains."""
        least = self._gap(row) / 2
        for feature, domain in enumerate(self.pair.domains):
            if row[feature] != domain.usual:
                plainer = (*row[:feature], domain.usual, *row[feature + 1 :])
                row = plainer if self._gap(plainer) >= least and self._clear(plainer) else row
        return row

    def _diagnose(self, wrong: list[Trial], right: list[Trial]) -> list[Group]:
        """Record the causes of some mismatches. The first time, try some probes as well."""
        pair, domain = self.pair, self.pair.domains[0]
        if wrong and not self.groups:
            built = probes_for(
                pair.one.model, domain.float32_only, missing=domain.missing, enough=EVIDENCE
            )
            probed = self._trials([probe.row for probe in built.probes if pair.accepts(probe.row)])
            also_wrong, also_right = self.judge.divided(pair.one, probed)
            wrong, right = wrong + also_wrong, right + also_right
        self._agreed += right
        found = diagnose(pair.one, self._backend, pair.domains, self.judge, wrong, self._agreed)
        for group in found:
            known = self.groups.get(group.cause, group._replace(trials=()))
            self.groups[group.cause] = known._replace(trials=[*known.trials, *group.trials])
        return found

    def _leave_out(self, groups: Sequence[Group]) -> bool:
        """Drop the values that some causes affect, and say whether there were any."""
        before, tests = self.listed, [group.touches for group in groups if group.touches]
        self.listed = [
            [v for v in listed if v == domain.usual or not any(test(domain, v) for test in tests)]
            for domain, listed in zip(self.pair.domains, before)
        ]
        return self.listed != before


def _is_about_labels(group: Group) -> bool:
    return group.cause in (TIED_LABEL, WRONG_LABEL)
