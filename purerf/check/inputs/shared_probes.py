"""Probes that each test many nodes, for a backend that is slow to answer a row.

A probe fixes only the features on one path, so the rest of its row can serve other nodes. Each
node gets a missing value, and every category or the two numbers that are next to its threshold. No
other question has the same answers for those. The other special numbers show how a backend reads
its inputs, so they are tried at each tree's first question about a feature.

A wrong answer to such a row does not say which node is at fault. So its nodes are then tested one
by one.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, cycle, islice
from math import inf
from operator import and_, xor

from attrs import frozen

from purerf.check.inputs.domains import Scope
from purerf.check.inputs.extremes import extremes_of
from purerf.check.inputs.ordinary_rows import scattered_rows
from purerf.check.inputs.probes import (
    Address,
    Aim,
    Probe,
    Prober,
    Probes,
    rows_for_no_node,
    values_for,
)
from purerf.check.inputs.values import Values, positions
from purerf.check.reference import Reference
from purerf.spec.keys import Key, shuffled
from purerf.spec.questions import AtMost, Question

# For each feature of a row, so many of the waiting aims are tried for whether they fit in.
MOST_TRIES = 40


@frozen
class SharedProbes(Probes):
    """The probes, and the nodes that each of them tests."""

    tested: Mapping[int, Sequence[Address]]
    """Each list is under the identity of its probe's row."""


def shared_probes(
    reference: Reference, scope: Scope, enough: int, *, has_infinities: bool
) -> SharedProbes | None:
    """Rows that test every node, or None if there would be more than `enough`."""
    usual = tuple(domain.usual for domain in scope.domains)
    values = values_for(reference.trees, scope.domains, usual)
    if any(len(one.listed) > enough for one in values.values()):
        return None
    refused = () if has_infinities else (inf, -inf)
    allowed = {at: one.where(lambda value: value not in refused) for at, one in values.items()}
    addresses, aims, reached, abandoned = list[Address](), list[Aim](), 0, 0
    for index in range(len(reference.trees)):
        prober, seen = Prober(reference, index, values, usual), set[int]()
        for node, box in prober.tree.reachable(allowed):
            reached += 1
            if not prober.tree.is_leaf(node):
                feature = prober.tree.question(node).feature
                tried = partial(_tried_on, values[feature], is_first=feature not in seen)
                aims += prober.aims_at(node, box, tried)
                addresses += [(index, node)] * (len(aims) - len(addresses))
                seen.add(feature)
        abandoned += len(prober.abandoned)
    # The nodes of one tree exclude each other, so those of different trees are mixed.
    order = shuffled(Key(0), range(len(aims)))
    addresses, aims = [addresses[at] for at in order], [aims[at] for at in order]
    probes, tested = [], {}
    for places, served in islice(_Packer(values, aims).rows(), enough + 1):
        row = tuple(
            values[at].listed[places[at]] if at in places else x for at, x in enumerate(usual)
        )
        tested[id(row)] = [addresses[aim] for aim in served]
        probes.append(Probe(row, *addresses[served[0]], aims[served[0]].feature))
    if len(probes) > enough:
        return None
    others = rows_for_no_node(
        reference, scope, scattered_rows(reference, scope), extremes_of(reference, scope)
    )
    probes += map(Probe, others)
    return SharedProbes(probes, sum(map(len, reference.nodes)), reached, abandoned, tested)


def _tried_on(values: Values, question: Question, side: int, *, is_first: bool) -> list[int]:
    none = 1 << values.count_at_most(inf) if values.domain.is_numeric else 0
    tried = values.special if is_first or not values.domain.is_numeric else none
    if isinstance(question, AtMost):
        tried |= 0b11 << values.count_at_most(question.threshold) >> 1
    return list(positions(side & tried or 1 << values.nearest(side, values.domain.usual)))


class _Packer:
    """Aim i needs a row in box i for each value that the box has for its feature.

    Every box lists all the features, in one order. A set of aims is the bits of an integer.
    """

    def __init__(self, values: Mapping[int, Values], aims: Sequence[Aim]) -> None:
        self.values, self.asked = values, [aim.feature for aim in aims]
        self.boxes = [aim.box | {aim.feature: sum(1 << at for at in aim.positions)} for aim in aims]
        self.waiting = dict.fromkeys(values, 0)
        changes = {feature: [0] * (len(one.listed) + 1) for feature, one in values.items()}
        for aim, box in enumerate(self.boxes):
            self.waiting[self.asked[aim]] |= 1 << aim
            for feature, mask in box.items():
                for position in positions(mask ^ mask << 1):
                    changes[feature][position] ^= 1 << aim
        self.allowing = {feature: list(accumulate(one, xor)) for feature, one in changes.items()}
        """For each feature and each of its values, the aims whose boxes have that value."""

    def rows(self) -> Iterator[tuple[dict[int, int], list[int]]]:
        """Each row as the positions of its values, and the aims that it serves."""
        features = list(self.values)
        for first in cycle(range(len(features))):
            if not any(self.waiting.values()):
                return
            if self.waiting[features[first]]:  # The first aim that is tried is always served.
                yield self._row(features[first:] + features[:first])

    def _row(self, features: Sequence[int]) -> tuple[dict[int, int], list[int]]:
        box = {feature: values.every for feature, values in self.values.items()}
        row, alive = {}, sum(self.waiting.values())
        for feature in features:
            values = self.values[feature]
            for aim in islice(positions(alive & self.waiting[feature]), MOST_TRIES):
                own = self.boxes[aim]
                if all(map(and_, box.values(), own.values())):
                    box = dict(zip(box, map(and_, box.values(), own.values())))
            row[feature] = values.nearest(box[feature], values.domain.usual)
            box[feature] = 1 << row[feature]
            alive &= self.allowing[feature][row[feature]]
        served = list(positions(alive))
        for aim in served:
            feature = self.asked[aim]
            self.boxes[aim][feature] ^= 1 << row[feature]
            self.allowing[feature][row[feature]] ^= 1 << aim
            if not self.boxes[aim][feature]:
                self.waiting[feature] ^= 1 << aim
        return row, served
