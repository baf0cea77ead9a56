"""Probes: rows that reach each node, and there sit on both sides of its question.

A wrong turn shows only if the two sides would answer differently for that very row. So a
probe's other features are chosen to lead to two different leaves, where any choice does.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from attrs import frozen

from purerf.backends.model import Imported, Reading, Source
from purerf.check.comparing.values import Domain, Values, positions, values_for
from purerf.spec.data import Row, Value
from purerf.spec.models import Model, trees_of
from purerf.spec.questions import AtMost, Question
from purerf.spec.tree import Leaf, preorder, right_sides

# For each feature that has been asked about, the values that are still possible.
Box: TypeAlias = dict[int, int]

# The search for two different leaves gives up after this many pairs.
MOST_PAIRS = 64


class Probe(NamedTuple):
    """A row, and the node and the feature that it tests. A tree of -1 means none."""

    row: Row
    tree: int = -1
    node: int = 0
    feature: int = -1
    control: Row | None = None
    """The same row with an ordinary value on the same side, if its own is not one."""


@frozen
class Probes:
    """All the probes of a model, and how many nodes they reach."""

    probes: list[Probe]
    nodes: int
    reached: int
    domains: list[Domain]


def probes_for(model: Model, single_only: bool) -> Probes:
    """Within what the model's library accepts, and if `single_only`, what a float32 holds."""
    trees = list(map(preorder, trees_of(model)))
    domains = _domains(model, trees, single_only)
    unasked = [values_for(domain, []) for domain in domains]
    usual = tuple(values.values[values.plainest(values.every)] for values in unasked)
    found, reached = {(usual, ""): Probe(usual)}, 0
    for index, nodes in enumerate(trees):
        tree = _ProbedTree.of(nodes, domains, usual)
        for node, box in tree.reachable(0, {}):
            reached += 1
            for probe in tree.probes_at(index, node, box):
                value = probe.row[probe.feature]  # A set would take -0.0 for 0.0.
                found.setdefault((probe.row, repr(value) if value == 0 else ""), probe)
    return Probes(list(found.values()), sum(map(len, trees)), reached, domains)


def _thresholds(nodes: Sequence[object]) -> dict[int, list[float]]:
    thresholds = defaultdict(list)
    for node in nodes:
        if isinstance(node, AtMost):
            thresholds[node.feature].append(node.threshold)
    return thresholds


def _domains(model: Model, trees: Sequence[Sequence[object]], single_only: bool) -> list[Domain]:
    thresholds = _thresholds([node for nodes in trees for node in nodes])
    source = model.source if isinstance(model, Imported) else Source("purerf")
    readings = {one.feature: one for one in model.readings} if isinstance(model, Imported) else {}
    return [
        Domain(
            feature,
            readings.get(index, Reading(index)),
            source,
            single_only,
            sorted(set(thresholds[index])),
        )
        for index, feature in enumerate(model.schema.features)
    ]


@frozen
class _ProbedTree:
    """A tree in preorder. A branch's left side comes next, and `rights` says where its right is."""

    nodes: list[Leaf | Question]
    rights: dict[int, int]
    yes: dict[int, int]
    values: dict[int, Values]
    usual: Row

    @classmethod
    def of(cls, nodes: list[Leaf | Question], domains: list[Domain], usual: Row) -> "_ProbedTree":
        questions = {at: node for at, node in enumerate(nodes) if not isinstance(node, Leaf)}
        thresholds = _thresholds(nodes)
        asked = {question.feature for question in questions.values()}
        values = {feature: values_for(domains[feature], thresholds[feature]) for feature in asked}
        yes = {at: values[question.feature].yes(question) for at, question in questions.items()}
        return cls(nodes, right_sides(nodes), yes, values, usual)

    def reachable(
        self, start: int, box: Box, pinned: tuple[int, int] = (-1, 0)
    ) -> Iterator[tuple[int, Box]]:
        """The nodes under one, each with the part of a box that reaches it.

        With a feature and a position pinned, only the parts that hold that value are followed.
        """
        pending = [(start, box)]
        while pending:
            at, box = pending.pop()
            yield at, box
            if not isinstance(node := self.nodes[at], Leaf):
                possible, yes = (
                    box.get(node.feature) or self.values[node.feature].every,
                    self.yes[at],
                )
                for side, part in (self.rights[at], possible & ~yes), (at + 1, possible & yes):
                    if part >> pinned[1] & 1 if node.feature == pinned[0] else part:
                        pending.append((side, box | {node.feature: part}))

    def probes_at(self, tree: int, at: int, box: Box) -> Iterator[Probe]:
        question = self.nodes[at]
        if isinstance(question, Leaf):
            return
        feature, values = question.feature, self.values[question.feature]
        possible = box.get(feature) or values.every
        for side in filter(None, (possible & self.yes[at], possible & ~self.yes[at])):
            plain, template, served = values.plainest(side), [], 0
            control = None
            for position in [plain, *positions(side & values.around(question) & ~(1 << plain))]:
                if not served >> position & 1:
                    telling = self._telling(at, box, feature, side, position)
                    template, served = self._row(telling), telling[feature]
                    template[feature] = values.values[values.plainest(served)]
                    control = tuple(template)
                template[feature] = values.values[position]
                row = tuple(template)
                yield Probe(
                    row, tree, at, feature, None if values.ordinary >> position & 1 else control
                )

    def _telling(self, at: int, box: Box, feature: int, side: int, position: int) -> Box:
        """A part of the box, with this value in it, where the node's two sides differ."""

        def leaves_under(start: int, within: Box) -> Iterator[tuple[Leaf, Box]]:
            for here, part in self.reachable(start, within, (feature, position)):
                if isinstance(node := self.nodes[here], Leaf):
                    yield node, part

        pairs = (
            (left.value != right.value, part)
            for left, outer in leaves_under(at + 1, box | {feature: side})
            for right, part in leaves_under(self.rights[at], outer)
        )
        first = next(pairs)
        return (
            first[1]
            if first[0]
            else next((part for differ, part in islice(pairs, MOST_PAIRS) if differ), first[1])
        )

    def _row(self, box: Box) -> list[Value]:
        row = list(self.usual)
        for feature, mask in box.items():
            row[feature] = self.values[feature].values[self.values[feature].plainest(mask)]
        return row
