"""The results of the two proofs."""

from attrs import field, frozen

from purerf.check import report
from purerf.check.comparing.report import (
    Mismatch,
    finding_text,
    own_rows_text,
    report_text,
    row_text,
)
from purerf.show.words import printable
from purerf.spec.data import Label, Row, Schema


@frozen(kw_only=True, repr=False)
class EquivalenceReport(report.Report[Mismatch]):
    """The result of `check.equivalent`. Print it to read it."""

    bound: float | None
    """The most that the outputs can differ by, on any row that no finding's cause affects. It is
    None if nothing was proven."""
    own_rows: int
    """How many rows the user gave."""
    notes: tuple[str, ...]
    schema: Schema = field(eq=False)

    def __repr__(self) -> str:
        described = [
            finding_text(
                finding,
                [own_rows_text(finding, self.own_rows)] if self.own_rows else [],
                finding.details(self.schema, ("first", "second")),
            )
            for finding in self.findings
        ]
        summary = f"{report.HEADLINES[self.status]}: {self._summary()}."
        unchecked = () if self.status == "failed" else self.unchecked
        return report_text(summary, described, unchecked, [*self._label_notes(), *self.notes])

    def _summary(self) -> str:
        if self.bound is None:
            return "the models differ" if self.findings else "no difference was found"
        agree = f"agree to within {_rounded_up(self.bound)}" if self.bound else "agree exactly"
        if self.findings:
            return f"the models differ. Apart from the causes below, they {agree}"
        return f"the models {agree} on every input that both accept"

    def _label_notes(self) -> list[str]:
        if not (self.bound and self.schema.labels):
            return []
        margin = _rounded_up(2 * self.bound)
        return [f"Rounding can change a label only where two probabilities are within {margin}"]


def _rounded_up(bound: float) -> str:
    """Two digits, and still a bound."""
    return f"{bound:.2g}" if float(f"{bound:.2g}") >= bound else f"{bound * 1.05:.2g}"


@frozen(kw_only=True)
class Violation(report.Finding):
    """Two rows that differ in one feature, and whose outputs are in the wrong order."""

    feature: int
    rows: tuple[Row, Row]
    """The feature is higher in the second."""
    outputs: tuple[float, float]


@frozen(kw_only=True, repr=False)
class MonotoneReport(report.Report[Violation]):
    """The result of `check.monotone`. Print it to read it."""

    directions: tuple[tuple[int, int], ...]
    """Each constrained feature's position and direction."""
    proven: tuple[int, ...]
    """The features in which the output is monotone."""
    label: Label | None
    """The label whose probability is the output, for a classifier."""
    notes: tuple[str, ...]
    schema: Schema = field(eq=False)

    def __repr__(self) -> str:
        output = "the output" if self.label is None else f"the probability of {self.label!r}"
        verb = {"passed": "is", "failed": "is not", "inconclusive": "may not be"}[self.status]
        proofs = [
            f"It never {'falls' if direction > 0 else 'rises'} as"
            f" {printable(self.schema.names[feature])} rises."
            for feature, direction in self.directions
            if feature in self.proven
        ]
        summary = "\n".join(
            [f"{report.HEADLINES[self.status]}: {output} {verb} monotone.", *proofs]
        )
        described = (finding_text(one, [], self._details(one)) for one in self.findings)
        return report_text(summary, described, self.unchecked, self.notes)

    def _details(self, violation: Violation) -> list[str]:
        return [
            line
            for row, output in zip(violation.rows, violation.outputs)
            for line in (
                f"  row      {row_text(self.schema, row, violation.feature)}",
                f"  output   {output!r}",
            )
        ]
