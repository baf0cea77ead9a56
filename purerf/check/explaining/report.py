"""What a comparison of SHAP values found."""

from typing import get_args

from attrs import field, frozen

from purerf.check import report
from purerf.check.comparing.domain import Kind
from purerf.check.comparing.report import Mismatch, described, report_text
from purerf.show.words import counted, printable
from purerf.spec.data import Schema

CODES = (
    *("error", "timeout", "malformed-answer", "nan-answer"),
    *("no-background", "negated", "not-averaged", "link", "attribution", "not-additive"),
    *("known-category", "base-value", "float32-rounding"),
    *("float32-threshold", "float32-input", "float64-input", "comparison"),
    *get_args(Kind),
    "unexplained",
)


@frozen(kw_only=True)
class ShapMismatch(Mismatch):
    """`expected` and `given` are the two values of `feature`, the one that is furthest off."""

    output: str | None = None
    """The name of the output that those values are for."""

    def details(self, schema: Schema, sides: tuple[str, str]) -> list[str]:
        lines = super().details(schema, sides)
        if self.output is None:  # The explainer failed, so no value of ours is worth showing.
            return lines if self.row is None else [lines[0], lines[-1]]
        name = "the base" if self.feature is None else schema.names[self.feature]
        of_class = f", for class {self.output}" if schema.labels else ""
        return [lines[0], f"  value of {printable(name + of_class)}", *lines[1:]]


@frozen(kw_only=True, repr=False)
class ShapReport(report.Report[ShapMismatch]):
    """The result of `check.compare_shap`. Print it to read it."""

    rows: int
    """How many rows were compared."""
    own_rows: int
    """How many rows the user gave."""
    notes: tuple[str, ...]
    """What the comparison does not cover."""
    schema: Schema = field(eq=False)

    def __repr__(self) -> str:
        wrong = sum(finding.count for finding in self.findings)
        verb = f"differs on {wrong:,} of" if wrong else "agrees on"
        summary = (
            f"{report.HEADLINES[self.status]}: the explainer {verb} {counted(self.rows, 'row')}."
        )
        findings = described(self.findings, self.schema, ("purerf", "theirs"), self.own_rows)
        return report_text(summary, findings, self.unchecked, self.notes)
