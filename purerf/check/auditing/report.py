"""What an audit found."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from textwrap import fill
from typing import Literal, TypeAlias, TypeVar

from attrs import field, frozen

from purerf.check.report import HEADLINES, Finding, Report
from purerf.show.words import counted

Verdict: TypeAlias = Literal["optimal", "tied", "convention", "rounding", "wrong", "unchecked"]

CODES: Mapping[str, str] = {
    "better-split": "Another legal split gains more",
    "early-stop": "A leaf has a legal split that gains enough",
    "out-of-turn": "A leaf should have been split before another node that was",
    "over-pruned": "Pruning should have kept a subtree",
    "under-pruned": "Pruning should have removed a subtree",
    "dropped-feature": "A feature that gained nothing at one node was never tried below it",
    "untried-missing-split": "A random splitter did not separate missing values from one value",
    "empty-side": "A split sends every row the same way",
    "broken-limit": "A split or a tree breaks a limit of depth, size, weight or gain",
    "crossed-bound": "A split or a leaf breaks a monotone constraint",
    "forbidden-feature": "A tree asks about a feature that it was not given",
    "misplaced-threshold": "A threshold is not where the rule puts it between two values",
    "missing-side": "A node that saw no missing value sends them the wrong way",
    "wrong-leaf": "A leaf holds the wrong value",
    "wrong-size": "The model records other counts or weights than those of the data",
    "wrong-rate": "Every leaf of a tree is off by one factor",
    "wrong-base-score": "Boosting starts from the wrong score",
    "ignored-feature": "The model records a usable feature as constant",
    "ignored-weights": "The model fits the rows without their weights",
    "wrong-tree-count": "The model has too few or too many trees",
    "wrong-tree-weight": "AdaBoost gives a tree the wrong weight",
    "unlikely-bags": "The bags were not drawn fairly from this table",
    "unlikely-draws": "The features were not drawn fairly",
    "unlikely-thresholds": "The splits of extra-trees were not drawn evenly",
    "precision-loss": "Casts, gaps and rounding cost a material gain",
}

# Casts, gaps and rounding may lose this fraction of the root's impurity, and no more.
MATERIAL = 0.001
# A report keeps this many findings of each code, and prints the first few.
KEPT, SHOWN = 100, 5

Fault = TypeVar("Fault")


@frozen(kw_only=True)
class AuditFinding(Finding):
    """A node, or a whole model, that is not as the definition has it.

    Gains are multiplied by the node's weight.
    """

    verdict: Verdict = "wrong"
    tree: int | None = None
    """None if the finding is about the whole model."""
    node: int | None = None
    """The node's position in the tree's preorder, as in a saved model."""
    path: tuple[str, ...] = ()
    rows: tuple[int, ...] = field(default=(), repr=False)
    chosen: str | None = None
    chosen_gain: float | None = None
    better: str | None = None
    better_gain: float | None = None
    lost: float = 0.0
    """The gain that casts, gaps and rounding cost at this node."""

    def __str__(self) -> str:
        place = "The model" if self.tree is None else f"Tree {self.tree}"
        if self.node is None:
            lines = [fill(f"{place} ({self.verdict}): {self.reason}.", 100)]
        else:
            rows = ", ".join(map(str, self.rows[:10])) + ", ..." * (len(self.rows) > 10)
            lines = [
                f"{place}, node {self.node} ({self.verdict}): {self.reason}.",
                f"  where   {'; '.join(self.path) or 'the root'}",
                f"  rows    {rows or 'none'}",
                f"  chosen  {self.chosen}, gaining {self.chosen_gain:.9g}",
            ]
        if self.better:
            lines.append(f"  better  {self.better}, gaining {self.better_gain:.9g}")
        return "\n".join(lines)


@frozen(kw_only=True, repr=False)
class AuditReport(Report[AuditFinding]):
    """Print it to read it."""

    profile: str
    verdicts: tuple[tuple[Verdict, ...], ...]
    """For each tree, the verdict on each node in preorder."""
    deviations: tuple[AuditFinding, ...]
    """The costliest conventions and roundings that are no fault. At most 100."""
    lost: float
    """The gain lost to casts, gaps and rounding, as a fraction of the root's impurity."""
    lost_to_bins: float
    """The gain that bins cost at the roots of the first round, likewise."""
    same_data: bool | None
    """Whether the sizes that the model records fit this data, or None if it records none."""

    @property
    def counts(self) -> Counter[Verdict]:
        """How many nodes got each verdict."""
        return Counter(verdict for tree in self.verdicts for verdict in tree)

    def __repr__(self) -> str:
        shown = [finding for finding in self.findings if finding.accepted is None]
        more = [f"... and {len(shown) - SHOWN} more."] if len(shown) > SHOWN else []
        remarks = [*(f"Unknown: {what}." for what in self.unchecked), *self._codes(), *self.notes]
        parts = ["\n".join(self._summary()), *map(str, shown[:SHOWN]), *more]
        return "\n\n".join([*parts, "\n".join(fill(remark, 100) for remark in remarks)]).rstrip()

    def _summary(self) -> list[str]:
        counts = self.counts
        totals = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        size = f"{counted(len(self.verdicts), 'tree')} and {counted(counts.total(), 'node')}"
        lines = [
            fill(HEADLINES[self.status] + self._cause(), 100),
            f"{size}, by the conventions of {self.profile}: {totals}.",
        ]
        if self.lost >= 5e-6:
            lines.append(f"Casts, gaps and rounding lost {self.lost:.3%} of the root's impurity.")
        if self.lost_to_bins >= 5e-6:
            lines.append(
                f"Bins cost the first split {self.lost_to_bins:.3%} of the root's impurity."
            )
        return lines

    def _cause(self) -> str:
        if self.status == "passed":
            return ", apart from the accepted findings." if self.findings else "."
        if self.status == "inconclusive":
            return ": the verdict depends on something that the model does not record."
        if self.same_data is False:
            return (
                ": the sizes that the model records do not fit this data. Either it was trained on"
                " other data, or its trees do not divide the rows as training did."
            )
        first = self.findings[0]
        if first.code == "precision-loss":
            return f": precision lost more than {MATERIAL:.1%} of the root's impurity."
        if first.node is None:
            return f": {CODES[first.code][0].lower()}{CODES[first.code][1:]}."
        return f": {counted(self.counts['wrong'], 'node is', 'nodes are')} wrong."

    def _codes(self) -> list[str]:
        totals = Counter((finding.code, finding.accepted) for finding in self.findings)
        return [
            f"{'Accepted' if reason else 'Code'} {code}, in {'at least ' * (count == KEPT)}"
            f"{counted(count, 'finding')}: {(reason or CODES[code]).rstrip('.')}."
            for (code, reason), count in totals.items()
        ]


def first_of_each_code(faults: Iterable[Fault], code_of: Callable[[Fault], str]) -> Iterator[Fault]:
    """Each code keeps some faults, so that accepting one code cannot hide another."""
    counts: Counter[str] = Counter()
    for fault in faults:
        counts[code_of(fault)] += 1
        if counts[code_of(fault)] <= KEPT:
            yield fault
