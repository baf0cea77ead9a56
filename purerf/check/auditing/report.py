"""What an audit found."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from textwrap import fill
from typing import Literal, TypeAlias, TypeVar

from attrs import field, frozen

from purerf.check.report import WIDTH, Finding, Report
from purerf.show.words import counted, printable
from purerf.tolerance import MATERIAL

Verdict: TypeAlias = Literal[
    "optimal", "tied", "convention", "skipped", "rounding", "wrong", "unchecked"
]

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
    "wrong-arithmetic": "The model combines its leaves with the wrong link, factor or divisor",
    "unrenewed-leaves": "The leaves are Newton steps, where the loss has a step of its own",
    "ignored-feature": "The model records a usable feature as constant",
    "ignored-weights": "The model fits the rows without their weights",
    "wrong-tree-count": "The model has too few or too many trees",
    "wrong-tree-weight": "AdaBoost gives a tree the wrong weight",
    "unlikely-bags": "The bags were not drawn fairly from this table",
    "unlikely-draws": "The features were not drawn fairly",
    "unlikely-thresholds": "The splits of extra-trees were not drawn evenly",
    "precision-loss": "Casts, gaps and rounding cost a material gain",
}

# A report keeps this many findings of each code, and prints the first few.
KEPT, SHOWN = 100, 5

# A smaller fraction would be printed as 0.000%.
_VISIBLE = 5e-6

# What a leaf chose, where a branch chose a question.
A_LEAF = "a leaf"

AnyFault = TypeVar("AnyFault")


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

    @property
    def at_a_leaf(self) -> bool:
        return self.chosen == A_LEAF

    def heading(self) -> str:
        place = "The model" if self.tree is None else f"Tree {self.tree}"
        if self.node is not None:
            place += f", node {self.node}"
        return fill(f"{place} ({self.verdict}): {self.reason}.", WIDTH)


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
    lost_to_shortcuts: float
    """The gain of the splits that the library is known to skip, likewise."""
    same_data: bool | None
    """Whether the sizes that the model records fit this data, or None if it records none."""

    @property
    def counts(self) -> Counter[Verdict]:
        """How many nodes got each verdict."""
        return Counter(verdict for tree in self.verdicts for verdict in tree)

    def summary(self) -> str:
        counts = self.counts
        totals = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        size = f"{counted(len(self.verdicts), 'tree')} and {counted(counts.total(), 'node')}"
        lines = [f"{self._cause()}.", f"{size}, by the conventions of {self.profile}: {totals}."]
        if self.lost >= _VISIBLE:
            lines.append(f"Casts, gaps and rounding lost {self.lost:.3%} of the root's impurity.")
        if self.lost_to_bins >= _VISIBLE:
            cost = f"{self.lost_to_bins:.3%}"
            lines.append(f"Bins cost the first split {cost} of the root's impurity.")
        if self.lost_to_shortcuts >= _VISIBLE:
            cost = f"{self.lost_to_shortcuts:.3%}"
            lines.append(f"The library's shortcuts cost {cost} of the root's impurity.")
        return "\n".join(lines)

    def shown(self) -> Iterator[object]:
        faults = [finding for finding in self.findings if finding.accepted is None]
        yield from faults[:SHOWN]
        if len(faults) > SHOWN:
            yield f"... and {len(faults) - SHOWN} more."
        if self.findings:
            yield "\n".join(fill(total, WIDTH) for total in self._totals())

    def as_data(self) -> dict[str, object]:
        return super().as_data() | {"counts": dict(self.counts)}

    def _cause(self) -> str:
        if self.status == "passed":
            apart = ", apart from the accepted findings" if self.findings else ""
            if self.counts["skipped"]:
                return f"the leaves are right, and so are the splits of a sample of trees{apart}"
            return f"the model was trained right{apart}"
        if self.status == "inconclusive":
            if not self.unchecked:
                return "the findings below may be faults"
            return "the verdict depends on something that the model does not record"
        if self.same_data is False:
            return (
                "the sizes that the model records do not fit this data.\nEither it was trained on"
                " other data, or its trees do not divide the rows as training did"
            )
        first = self.findings[0]
        if first.code == "precision-loss":
            return f"precision lost more than {MATERIAL:.1%} of the root's impurity"
        if first.node is None:
            return CODES[first.code][0].lower() + CODES[first.code][1:]
        return f"{counted(self.counts['wrong'], 'node is', 'nodes are')} wrong"

    def _totals(self) -> Iterator[str]:
        totals = Counter((finding.code, finding.accepted) for finding in self.findings)
        for (code, reason), count in totals.items():
            times = f"at least {count} findings" if count == KEPT else counted(count, "finding")
            if reason:
                yield f"Accepted {code}, in {times}: {printable(reason).rstrip('.')}."
            else:
                yield f"Code {code}, in {times}: {CODES[code]}."


def first_of_each_code(
    faults: Iterable[AnyFault], code_of: Callable[[AnyFault], str]
) -> Iterator[AnyFault]:
    """Each code keeps some faults, so that accepting one code cannot hide another."""
    counts: Counter[str] = Counter()
    for fault in faults:
        counts[code_of(fault)] += 1
        if counts[code_of(fault)] <= KEPT:
            yield fault
