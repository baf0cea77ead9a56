"""Pair each tree of one model with the tree of the other that is likeliest to be the same function.

A poor pairing can make a proof slow or inconclusive, but never wrong.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from math import dist, fsum, sqrt
from operator import attrgetter, mul
from typing import NamedTuple, TypeAlias

from purerf.check.inputs.boxes import BoxedTree
from purerf.check.inputs.values import Values
from purerf.check.proofs.contrasts import Contrast
from purerf.check.reference import Reference
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf

Fingerprint: TypeAlias = tuple[float, ...]


class TreeTerm(NamedTuple):
    """What one tree adds to one contrast. Trees that ask the same questions may share a term."""

    tree: int | None
    """None for a term that is not just one tree's."""
    nodes: Sequence[Leaf | Question]
    numbers: Mapping[int, float]
    """The number that each leaf adds, by its position."""
    sizes: Mapping[int, float]
    """The sum of the parts of each number without their signs, which bounds its rounding."""
    in_float32: bool
    """Whether the model adds in float32, and so has rounded its leaves to that."""
    fingerprint: Fingerprint


NOTHING = TreeTerm(
    None, [Leaf((0.0,), 0, 0.0)], {0: 0.0}, {0: 0.0}, in_float32=False, fingerprint=()
)


def terms_of(
    reference: Reference, values: Mapping[int, Values], contrasts: Sequence[Contrast]
) -> list[list[TreeTerm]]:
    """The terms of each contrast."""
    found: list[list[TreeTerm]] = [[] for _ in contrasts]
    for index, nodes in enumerate(reference.nodes):
        leaves = {at: node for at, node in enumerate(nodes) if isinstance(node, Leaf)}
        columns = list(zip(*(reference.weighted(index, leaf) for leaf in leaves.values())))
        in_float32 = reference.as_sum.float32
        chances = _chances(BoxedTree(nodes, values), list(leaves))
        for terms, contrast in zip(found, contrasts):
            signs = contrast.signs(reference.scores_of(index))
            parts = [[sign * x for x in columns[at]] for at, sign in signs if any(columns[at])]
            if parts:
                numbers = dict(zip(leaves, map(sum, zip(*parts))))
                sizes = {at: sum(map(abs, own)) for at, own in zip(leaves, zip(*parts))}
                fingerprint = _fingerprint(list(numbers.values()), chances)
                terms.append(TreeTerm(index, nodes, numbers, sizes, in_float32, fingerprint))
    return found


def _fingerprint(numbers: Sequence[float], chances: Sequence[Sequence[float]]) -> Fingerprint:
    """How a tree's mean changes with the distribution of rows.

    This depends only on the function, and not on its questions or on an added constant. The last
    distribution is the only one that has special values, which count for little.
    """
    even, *others = (sum(map(mul, numbers, column)) for column in chances)
    return tuple(scale * (mean - even) for scale, mean in zip((1, 1, 1e-3), others))


def _chances(tree: BoxedTree, leaves: Sequence[int]) -> list[Sequence[float]]:
    """Each leaf's chance of being reached, under each of the distributions of `_masses`."""
    chances = {0: [1.0] * 4}
    for at, box in tree.reachable({}):
        if not tree.is_leaf(at):
            feature = tree.question(at).feature
            left, right = (_masses(feature, tree.values[feature], m) for m in tree.masks(at, box))
            parts = [c * a / (a + b) if a else 0.0 for c, a, b in zip(chances[at], left, right)]
            chances[at + 1] = parts
            chances[tree.rights[at]] = [whole - part for whole, part in zip(chances[at], parts)]
    return list(zip(*(chances.get(at, [0.0] * 4) for at in leaves)))


def _masses(feature: int, values: Values, mask: int) -> tuple[float, ...]:
    """A set's mass under four distributions of one feature's values.

    The first is even over the ordinary values. The next two favour the lowest and the highest of
    them, by amounts that differ from feature to feature. The last is even over all values.
    """
    ordinary = mask & values.ordinary
    count, extra = ordinary.bit_count(), len(values.listed)
    has_lowest = bool(ordinary & -values.ordinary & values.ordinary)
    has_highest = ordinary.bit_length() == values.ordinary.bit_length()
    return (
        count,
        count + extra * (sqrt(feature + 1.5) % 1) if has_lowest else count,
        count + extra * (sqrt(3 * feature + 2) % 1) if has_highest else count,
        mask.bit_count(),
    )


def paired(
    ones: Sequence[TreeTerm], others: Sequence[TreeTerm]
) -> Iterator[tuple[TreeTerm, TreeTerm]]:
    """Pair terms whose fingerprints are near, the nearest first. A spare term gets `NOTHING`."""
    fingerprint = attrgetter("fingerprint")
    ones, others = sorted(ones, key=fingerprint), sorted(others, key=fingerprint)
    while ones and others:
        candidates = [
            (dist(one.fingerprint, others[j].fingerprint), abs(i - j), i, j)
            for i, one in enumerate(ones)
            for near in [bisect_left(others, one.fingerprint, key=fingerprint)]
            for j in (i, *range(near - 3, near + 3))
            if 0 <= j < len(others)
        ]
        first: set[int] = set()
        second: set[int] = set()
        for *_, i, j in sorted(candidates):
            if i not in first and j not in second:
                first.add(i)
                second.add(j)
                yield ones[i], others[j]
        ones = [one for i, one in enumerate(ones) if i not in first]
        others = [other for j, other in enumerate(others) if j not in second]
    yield from zip_longest(ones, others, fillvalue=NOTHING)


def combined(terms: Sequence[TreeTerm]) -> list[TreeTerm]:
    """The same sum, with one term for all the trees that ask the same questions."""
    groups: dict[tuple[Question | None, ...], list[TreeTerm]] = defaultdict(list)
    for term in terms:
        groups[tuple(None if isinstance(node, Leaf) else node for node in term.nodes)].append(term)
    return [
        TreeTerm(
            None,
            group[0].nodes,
            {at: fsum(term.numbers[at] for term in group) for at in group[0].numbers},
            {at: fsum(term.sizes[at] for term in group) for at in group[0].sizes},
            all(term.in_float32 for term in group),
            tuple(map(sum, zip(*(term.fingerprint for term in group)))),
        )
        for group in groups.values()
    ]
