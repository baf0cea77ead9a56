"""The account of one tree: what its rulings come to, and the findings worth reading."""

from collections.abc import Iterable
from fractions import Fraction
from heapq import nlargest
from typing import NamedTuple, TypeAlias

from attrs import frozen

from purerf.analysis.scores import rounded
from purerf.check.auditing.judge import NOTHING, Judge, Ruling, Verdict
from purerf.check.auditing.ledgers import Ledger, Node
from purerf.check.auditing.report import Finding
from purerf.show.words import condition
from purerf.spec.data import Schema
from purerf.spec.logarithms import Exact, estimate
from purerf.spec.questions import Question
from purerf.spec.search import Split
from purerf.spec.tree import Leaf, Tree

MOST_FINDINGS = 100

# The last question on a path, its answer, and the path before it.
Path: TypeAlias = tuple[Question, bool, "Path"] | None


class Judged(NamedTuple):
    """A node and its ruling."""

    ruling: Ruling
    subtree: Tree
    node: Node
    split: Split[Node] | None
    path: Path


class Note(NamedTuple):
    """A finding, the gain that it lost, and whether the bins lost it."""

    loss: Fraction
    binned: bool
    finding: Finding


@frozen
class Account:
    """One tree's part of a report."""

    verdicts: tuple[Verdict, ...]
    notes: list[Note]
    unchecked: list[str]
    impurity: Fraction
    lost: Fraction
    lost_to_bins: Fraction
    sizes_fit: list[bool]


def account_of(judge: Judge, judged: list[Judged], schema: Schema, tree: int) -> Account:
    """From a tree's nodes in preorder."""
    ledger = judge.lesson.ledger
    rulings = [one.ruling for one in judged]
    losses = {
        at: _short(_gain(ledger, one.ruling.better) - _gain(ledger, one.split))
        if one.ruling.better
        else NOTHING
        for at, one in enumerate(judged)
        if one.ruling.better or one.ruling.verdict in ("wrong", "convention")
    }
    excused = [at for at in losses if rulings[at].verdict != "wrong"]
    worst = nlargest(
        MOST_FINDINGS,
        losses,
        key=lambda at: (rulings[at].verdict == "wrong", not rulings[at].binned, losses[at]),
    )
    return Account(
        verdicts=tuple(ruling.verdict for ruling in rulings),
        notes=[
            Note(losses[at], rulings[at].binned, _finding(schema, ledger, tree, at, judged[at]))
            for at in worst
        ],
        unchecked=list(dict.fromkeys(one.reason for one in rulings if one.verdict == "unchecked")),
        impurity=_short(ledger.impurity(ledger.root)),
        lost=sum((losses[at] for at in excused if not rulings[at].binned), NOTHING),
        lost_to_bins=sum((losses[at] for at in excused if rulings[at].binned), NOTHING),
        sizes_fit=list(_sizes_fit(judge, judged)),
    )


def _gain(ledger: Ledger, split: Split[Node] | None) -> Exact:
    return ledger.gain(*split[1:]) if split and split[1][0] and split[2][0] else NOTHING


def _short(number: Exact) -> Fraction:
    """To about 60 bits, however large or small. A sum of exact fractions would keep growing."""
    number = number if isinstance(number, Fraction) else estimate(number)
    unit = Fraction(2) ** (number.numerator.bit_length() - number.denominator.bit_length() - 60)
    return round(number / unit) * unit


def _sizes_fit(judge: Judge, judged: list[Judged]) -> Iterable[bool]:
    """For each leaf that records a count, or else a cover, whether it fits the rows there."""
    ledger = judge.lesson.ledger
    whole = ledger.weight(judged[0].node)
    for _, leaf, node, _, _ in judged:
        if isinstance(leaf, Leaf) and leaf.count:
            yield leaf.count == judge.count(node)
        elif isinstance(leaf, Leaf) and 0 < leaf.cover < 1 and whole:
            yield abs(leaf.cover - ledger.weight(node) / whole) <= 1e-4 * leaf.cover + 1e-7


def _finding(schema: Schema, ledger: Ledger, tree: int, position: int, one: Judged) -> Finding:
    steps, path, better = [], one.path, one.ruling.better
    while path:
        question, answer, path = path
        steps.append(condition(schema, question, answer))
    return Finding(
        verdict=one.ruling.verdict,
        reason=one.ruling.reason,
        tree=tree,
        node=position,
        path=tuple(reversed(steps)),
        rows=tuple(sorted(set(one.node[0]))),
        chosen=condition(schema, one.split[0]) if one.split else "a leaf",
        chosen_gain=rounded(_gain(ledger, one.split)),
        better=better and condition(schema, better[0]),
        better_gain=better and rounded(_gain(ledger, better)),
    )
