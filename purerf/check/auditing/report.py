"""What an audit found."""

from collections import Counter
from textwrap import fill

from attrs import field, frozen

from purerf.check.auditing.judge import Verdict
from purerf.show.words import counted

# Casts, gaps and rounding may lose this share of the root's impurity, and no more.
MATERIAL = 0.001
SHOWN = 5


@frozen
class Finding:
    """One node that is not as the textbook has it. Gains are times the node's weight."""

    verdict: Verdict
    reason: str
    tree: int
    node: int
    """Its position in the tree's preorder, as in a saved model."""
    path: tuple[str, ...]
    rows: tuple[int, ...] = field(repr=False)
    chosen: str
    chosen_gain: float
    better: str | None = None
    better_gain: float | None = None

    def __str__(self) -> str:
        rows = ", ".join(map(str, self.rows[:10])) + ", ..." * (len(self.rows) > 10)
        lines = [
            f"Tree {self.tree}, node {self.node} ({self.verdict}): {self.reason}.",
            f"  where   {'; '.join(self.path) or 'the root'}",
            f"  rows    {rows or 'none'}",
            f"  chosen  {self.chosen}, gaining {self.chosen_gain:.9g}",
        ]
        better = [f"  better  {self.better}, gaining {self.better_gain:.9g}"] if self.better else []
        return "\n".join(lines + better)


@frozen(repr=False)
class AuditReport:
    """Print it to read it."""

    profile: str
    verdicts: tuple[tuple[Verdict, ...], ...]
    """For each tree, the verdict on each node in preorder."""
    findings: tuple[Finding, ...]
    """Why it is not ok: the wrong nodes, or else those that lost the most. At most 100."""
    deviations: tuple[Finding, ...]
    """The costliest conventions and roundings that are no fault. At most 100."""
    lost: float
    """The gain lost to casts, gaps and rounding, as a share of the root's impurity."""
    lost_to_bins: float
    same_data: bool | None
    """Whether the leaves' recorded sizes fit this data, or None if there are none."""
    unchecked: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def counts(self) -> Counter[Verdict]:
        """How many nodes got each verdict."""
        return Counter(verdict for tree in self.verdicts for verdict in tree)

    @property
    def ok(self) -> bool:
        """No node is wrong, and nothing material was lost. See `unchecked` for what this omits."""
        return not self.findings and self.same_data is not False

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        counts = self.counts
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        size = f"{counted(len(self.verdicts), 'tree')} and {counted(counts.total(), 'node')}"
        summary = [self._headline(), f"{size}, by the conventions of {self.profile}: {tally}."]
        if self.lost:
            summary.append(f"Casts, gaps and rounding lost {self.lost:.3%} of the root's impurity.")
        if self.lost_to_bins:
            summary.append(f"Bins lost up to {self.lost_to_bins:.3%} of it, which is no fault.")
        more = [f"... and {len(self.findings) - SHOWN} more."] * (len(self.findings) > SHOWN)
        remarks = [*self.notes, *(f"Not checked: {what}." for what in self.unchecked)]
        parts = ["\n".join(summary), *map(str, self.findings[:SHOWN]), *more]
        return "\n\n".join([*parts, "\n".join(fill(remark, 100) for remark in remarks)]).rstrip()

    def _headline(self) -> str:
        counts = self.counts
        if self.same_data is False:
            return (
                "NOT OK: the sizes that the leaves record do not fit this data. Either it is not\n"
                "what the model was trained on, or the trees do not divide it as training did."
            )
        if counts["wrong"]:
            return f"NOT OK: {counted(counts['wrong'], 'node is', 'nodes are')} wrong."
        if self.findings:
            return f"NOT OK: precision lost more than {MATERIAL:.1%} of the root's impurity."
        unchecked = counts["unchecked"]
        return (
            f"OK, as far as it goes: {counted(unchecked, 'node')} could not be fully checked."
            if unchecked
            else "OK."
        )
