"""Turn the cause of some mismatches, or of some failures, into a finding."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import evolve, frozen

from purerf.api.datasets import default_names
from purerf.check.arguments import Arguments
from purerf.check.comparison.asking import Failure, Replies
from purerf.check.comparison.causes import CODES, Cause
from purerf.check.comparison.diagnosis import Diagnosed
from purerf.check.comparison.quantity import Quantity, Trial
from purerf.check.inputs.domains import is_unread
from purerf.check.inputs.probes import Probes
from purerf.check.reference import Reference
from purerf.check.report import Finding, Report, with_accepted
from purerf.show.words import EXACT, condition, counted, printable, value_text
from purerf.spec.data import Row, Schema, Value
from purerf.spec.tree import Leaf

SHOWN_VALUES = 12


@frozen(kw_only=True)
class Mismatch(Finding):
    """All the rows on which the two sides differ for one cause, shown by the plainest of them."""

    count: int = 0
    """How many of the rows tried have this cause."""
    own_rows: int = 0
    """How many of those are the user's own."""
    row: Row | None = None
    """None if no one row is at fault."""
    expected: object = None
    given: object = None
    tree: int | None = None
    node: int | None = None
    """Its position in the tree's preorder, as in a saved model."""
    question: str | None = None
    feature: int | None = None
    """The feature whose value matters, if one does."""
    output: str | None = None
    """For SHAP values, the output that `expected` and `given` are for."""

    @property
    def cause(self) -> str:
        return self.reason


@frozen(kw_only=True, repr=False)
class ComparisonReport(Report[Mismatch]):
    """The result of `check.compare` or `check.compare_shap`. Print it to read it."""

    rows: int
    """How many rows were compared."""
    own_rows: int
    """How many rows the user gave."""
    nodes: int
    reached: int
    """How many nodes the rows reach."""

    def summary(self) -> str:
        wrong = sum(finding.count for finding in self.findings)
        verb = f"differs on {wrong:,} of" if wrong else "agrees on"
        summary = (
            f"the backend {verb} {counted(self.rows, 'row')},"
            f" which reach {self.reached:,} of {counted(self.nodes, 'node')}."
        )
        if self.reached < self.nodes and not self.unchecked:
            summary += " No accepted input reaches the rest."
        return summary


class MismatchWording(NamedTuple):
    """What the two sides are called, and how many rows the user gave."""

    ours: str
    theirs: str
    own_rows: int
    counts_rows: bool = True

    def aside(self, trials: Sequence[Trial]) -> str:
        counts = [counted(len(trials), "row")] if self.counts_rows else []
        if self.own_rows:
            own = sum(trial.own for trial in trials)
            counts.append(f"{own:,} of your {counted(self.own_rows, 'row')}")
        return "; ".join(counts)


def comparison_report(
    quantity: Quantity,
    arguments: Arguments,
    probes: Probes,
    replies: Replies,
    findings: Iterable[Mismatch],
    unchecked: Iterable[str],
    notes: Iterable[str],
) -> ComparisonReport:
    """Add what both comparisons say to the findings and remarks of one."""
    failed = _failures(quantity, replies, len(arguments.own_rows))
    if replies.unanswered:
        rows = counted(replies.unanswered, "row")
        unchecked = [f"{rows} in batches that failed; make it answer them", *unchecked]
    is_named = (names := quantity.reference.schema.names) != default_names(len(names))
    if replies.failures and not replies.trials and is_named and arguments.frame is None:
        notes = [*notes, "It was sent lists of tuples. To send data frames, give one as rows="]
    return ComparisonReport(
        findings=in_code_order([*failed, *findings], arguments.accept),
        unchecked=tuple(unchecked),
        notes=(*quantity.scope.notes(), *arguments.notes, *notes),
        rows=len(replies.trials) + sum(not failure.in_batch for _, failure in replies.failures),
        own_rows=len(arguments.own_rows),
        nodes=probes.nodes,
        reached=probes.reached,
    )


def in_code_order(findings: Iterable[Mismatch], accept: Mapping[str, str]) -> tuple[Mismatch, ...]:
    return with_accepted(sorted(findings, key=lambda one: CODES.index(one.code)), accept)


def mismatch_of(
    reference: Reference,
    found: Diagnosed,
    wording: MismatchWording,
    expected: object,
    given: object,
    feature: int | None = None,
) -> Mismatch:
    """The finding for one cause, given the two answers to its example."""
    schema, question, details = reference.schema, None, []
    if found.address:
        node = reference.nodes[found.address.tree][found.address.node]
        question = "a leaf" if isinstance(node, Leaf) else condition(schema, node)
        if feature is None and not isinstance(node, Leaf):
            feature = node.feature
        details.append(("at", f"tree {found.address.tree}, node {found.address.node}: {question}"))
    row = "row", row_text(schema, found.example.row, feature)
    return Mismatch(
        code=found.cause.code,
        reason=found.cause.reason,
        aside=wording.aside(found.trials),
        details=(row, (wording.ours, repr(expected)), (wording.theirs, repr(given)), *details),
        count=len(found.trials),
        own_rows=sum(trial.own for trial in found.trials),
        row=found.example.row,
        expected=expected,
        given=given,
        tree=found.address.tree if found.address else None,
        node=found.address.node if found.address else None,
        question=question,
        feature=feature,
    )


def _failures(quantity: Quantity, replies: Replies, own_rows: int) -> Iterator[Mismatch]:
    """One finding for each reason why rows got no answer."""
    by_cause: dict[Cause, list[tuple[Trial, Failure]]] = defaultdict(list)
    for trial, failure in replies.failures:
        by_cause[failure.cause].append((trial, failure))
    for (code, reason), failures in by_cause.items():
        trial, failure = min(failures, key=lambda one: (one[1].in_batch, len(repr(one[0].row))))
        alone = [trial for trial, failure in failures if not failure.in_batch]
        given, row = failure.message or reason, row_text(quantity.reference.schema, trial.row, None)
        finding = Mismatch(
            code=code, reason=reason, given=given, details=(("backend", repr(given)),)
        )
        if alone:
            finding = evolve(
                finding,
                aside=MismatchWording("model", "backend", own_rows).aside(alone),
                details=(("row", row), *finding.details),
                count=len(alone),
                own_rows=sum(trial.own for trial in alone),
                row=trial.row,
                expected=quantity.as_shown(trial.expected),
            )
        yield finding


def row_text(schema: Schema, row: Row, important: int | None) -> str:
    """A row's values. A long row shows the important feature, and those with unusual values."""

    def cell(at: int) -> str:
        return f"{printable(schema.features[at].name)}={_value_text(schema, at, row[at])}"

    if len(row) <= SHOWN_VALUES:
        return ", ".join(map(cell, range(len(row))))
    commonest = Counter(row).most_common(1)[0][0]
    unusual = [at for at, value in enumerate(row) if value != commonest or at == important]
    if len(unusual) <= SHOWN_VALUES:
        rest = "missing" if commonest is None else value_text(commonest)
        others = "all other features" if unusual else "all features"
        return ", ".join([*map(cell, unusual), f"{others} {rest}"])
    shown = sorted(unusual, key=lambda at: (at != important, row[at] is not None))[:SHOWN_VALUES]
    return ", ".join([*map(cell, sorted(shown)), "..."])


def _value_text(schema: Schema, feature: int, value: Value) -> str:
    if value is not None and is_unread(schema.features[feature]):
        return "any"
    return "missing" if value is None else EXACT.value(schema.features[feature], value)
