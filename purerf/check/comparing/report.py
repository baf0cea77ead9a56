"""What a comparison found."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import field, frozen

from purerf.check import report
from purerf.check.comparing.answers import Answer
from purerf.check.comparing.causes import CODES, LEAF_VALUE, UNEXPLAINED
from purerf.check.comparing.diagnosis import Group
from purerf.check.comparing.matching import Failed
from purerf.check.comparing.reference import Reference
from purerf.show.words import EXACT, condition, counted, printable, value_text
from purerf.spec.complete_models.model import source_of
from purerf.spec.data import Row, Schema, Value
from purerf.spec.predict import Output, answer
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf

SHOWN_VALUES = 12


@frozen(kw_only=True)
class Mismatch(report.Finding):
    """All the rows on which the two sides differ for one cause, shown by the plainest of them."""

    count: int = 0
    """How many of the rows tried have this cause."""
    own_rows: int = 0
    """How many of those are the user's own."""
    row: Row | None = None
    """None if no one row is at fault."""
    expected: Value = None
    given: Value = None
    tree: int | None = None
    node: int | None = None
    """Its position in the tree's preorder, as in a saved model."""
    question: str | None = None
    feature: int | None = None
    """The feature whose value matters, if one does."""

    @property
    def cause(self) -> str:
        return self.reason

    def details(self, schema: Schema, sides: tuple[str, str]) -> list[str]:
        """The row, the answers of the two sides, which have these names, and the node."""
        if self.row is None:
            return [f"  {sides[1]:<9}{self.given!r}"] if self.given else []
        lines = [
            f"  row      {row_text(schema, self.row, self.feature)}",
            f"  {sides[0]:<9}{self.expected!r}",
            f"  {sides[1]:<9}{self.given!r}",
        ]
        at = f"  at       tree {self.tree}, node {self.node}: {self.question}"
        return lines if self.tree is None else [*lines, at]


@frozen(kw_only=True, repr=False)
class CompareReport(report.Report[Mismatch]):
    """The result of `check.compare`. Print it to read it."""

    rows: int
    """How many rows were compared."""
    own_rows: int
    """How many rows the user gave."""
    nodes: int
    reached: int
    """No accepted input reaches the other nodes."""
    notes: tuple[str, ...]
    """What the comparison does not cover, by the user's choice or the library's."""
    schema: Schema = field(eq=False)

    def __repr__(self) -> str:
        wrong = sum(finding.count for finding in self.findings)
        verb = f"differs on {wrong:,} of" if wrong else "agrees on"
        summary = (
            f"{report.HEADLINES[self.status]}: the backend {verb} {counted(self.rows, 'row')},"
            f" which reach {self.reached:,} of {counted(self.nodes, 'node')}."
        )
        if self.reached < self.nodes:
            summary += " No accepted input reaches the rest."
        found = described(self.findings, self.schema, ("model", "backend"), self.own_rows)
        return report_text(summary, found, self.unchecked, self.notes)


def described(
    findings: Iterable[Mismatch], schema: Schema, sides: tuple[str, str], own_rows: int
) -> Iterator[str]:
    """Each finding in words. `sides` names the two that differ, and the user gave `own_rows`."""
    for finding in findings:
        counts = [counted(finding.count, "row")] if finding.count else []
        counts += [own_rows_text(finding, own_rows)] if counts and own_rows else []
        yield finding_text(finding, counts, finding.details(schema, sides))


def own_rows_text(finding: Mismatch, total: int) -> str:
    return f"{finding.own_rows:,} of your {counted(total, 'row')}"


def finding_text(finding: report.Finding, counts: Sequence[str], details: Sequence[str]) -> str:
    """A finding's reason, its details and its code."""
    heading = finding.reason[0].upper() + finding.reason[1:]
    heading += f" ({'; '.join(counts)})." if counts else "."
    accepted = [] if finding.accepted is None else [f"  accepted {printable(finding.accepted)}"]
    return "\n".join([heading, *details, f"  code     {finding.code}", *accepted])


def report_text(
    summary: str, findings: Iterable[str], unchecked: Iterable[str], notes: Iterable[str]
) -> str:
    remarks = [*(f"Not decided: {what}." for what in unchecked), *(f"{note}." for note in notes)]
    return "\n\n".join([summary, *findings, "\n".join(remarks)]).rstrip()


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
        return ", ".join([*map(cell, unusual), f"all {'other ' * bool(unusual)}features {rest}"])
    shown = sorted(unusual, key=lambda at: (at != important, row[at] is not None))[:SHOWN_VALUES]
    return ", ".join([*map(cell, sorted(shown)), "..."])


def _value_text(schema: Schema, feature: int, value: Value) -> str:
    return "missing" if value is None else EXACT.value(schema.features[feature], value)


def in_code_order(findings: Iterable[Mismatch]) -> list[Mismatch]:
    return sorted(findings, key=lambda finding: CODES.index(finding.code))


def mismatch_of(reference: Reference, group: Group) -> Mismatch:
    """The finding for one cause."""
    row, reason, schema = group.example.row, group.cause.reason, reference.schema
    if group.cause in (LEAF_VALUE, UNEXPLAINED) and (
        lost := source_of(reference.model).easily_lost
    ):
        reason += f"; check whether the conversion kept {lost}"
    expected, given = _both_answers(schema, reference.outputs([row])[0], group.example.answer)
    tree, position = group.place or (None, None)
    node = reference.nodes[group.place.tree][group.place.node] if group.place else None
    return Mismatch(
        code=group.cause.code,
        reason=reason,
        count=len(group.trials),
        own_rows=sum(trial.own for trial in group.trials),
        row=row,
        expected=expected,
        given=given,
        tree=tree,
        node=position,
        question=None if node is None else _node_text(schema, node),
        feature=None if node is None or isinstance(node, Leaf) else node.feature,
    )


def _node_text(schema: Schema, node: Leaf | Question) -> str:
    return "a leaf" if isinstance(node, Leaf) else condition(schema, node)


def failure_of(schema: Schema, failed: Sequence[Failed]) -> Mismatch:
    """The finding for rows that got no answer, all for one cause."""
    trial, failure = min(failed, key=lambda one: (one.failure.in_batch, len(repr(one.trial.row))))
    alone = [one for one in failed if not one.failure.in_batch]
    return Mismatch(
        code=failure.code,
        reason=failure.reason,
        count=len(alone),
        own_rows=sum(one.trial.own for one in alone),
        row=trial.row if alone else None,
        expected=answer(schema, trial.expected) if alone else None,
        given=failure.message or failure.reason,
    )


def _both_answers(schema: Schema, expected: Output, given: Answer) -> tuple[Value, Value]:
    """The model's answer and the backend's, in the form that the backend's has."""
    ours, (output, label) = answer(schema, expected), given
    if output is None:
        return ours, label
    if not schema.labels:
        return ours, output[0]
    return (expected, output) if label is None else ((ours, expected), (label, output))
