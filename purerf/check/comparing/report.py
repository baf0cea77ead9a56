"""What a comparison found."""

from attrs import frozen

from purerf.show.words import counted, printable, value_text
from purerf.spec.data import Row, Value

SHOWN_VALUES = 12


@frozen
class Finding:
    """All the mismatches of one likely cause, by the simplest of them."""

    cause: str
    count: int
    row: Row
    expected: Value
    given: Value
    tree: int | None = None
    node: int | None = None
    """Its position in the tree's preorder, as in a saved model."""
    question: str | None = None
    feature: int | None = None
    """The feature whose value matters, if one does."""

    def describe(self, names: tuple[str, ...]) -> str:
        order = sorted(range(len(names)), key=lambda index: index != self.feature)[:SHOWN_VALUES]
        cells = [f"{printable(names[i])}={value_text(self.row[i])}" for i in sorted(order)]
        lines = [
            f"{self.cause[0].upper()}{self.cause[1:]} ({counted(self.count, 'row')}).",
            f"  row      {', '.join(cells)}{', ...' * (len(names) > SHOWN_VALUES)}",
            f"  model    {self.expected!r}",
            f"  backend  {self.given!r}",
        ]
        if self.tree is not None:
            lines.append(f"  at       tree {self.tree}, node {self.node}: {self.question}")
        return "\n".join(lines)


@frozen(repr=False)
class CompareReport:
    """Print it to read it."""

    findings: tuple[Finding, ...]
    """Those that ordinary rows meet come first."""
    rows: int
    """How many were compared."""
    nodes: int
    reached: int
    """No accepted input reaches the other nodes."""
    unchecked: tuple[str, ...]
    names: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """The backend agreed on every row."""
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        wrong = sum(finding.count for finding in self.findings)
        headline = (
            f"NOT OK: the backend differs on {wrong:,} of" if wrong else "OK: the backend agrees on"
        )
        rest = "" if self.reached == self.nodes else " No accepted input reaches the rest."
        summary = (
            f"{headline} {counted(self.rows, 'row')}, which reach"
            f" {self.reached:,} of {counted(self.nodes, 'node')}.{rest}"
        )
        remarks = "\n".join(f"Not checked: {what}." for what in self.unchecked)
        described = (finding.describe(self.names) for finding in self.findings)
        return "\n\n".join([summary, *described, remarks]).rstrip()
