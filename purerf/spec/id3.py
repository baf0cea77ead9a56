"""ID3: ask about the category of most information gain, with one branch for each value.

The branches are a chain of binary questions: is it the first value, if not is it the second,
and so on. "Is missing" is one more value. The chain ends in a leaf of no samples, which gives
the node's own answer to a value that the node never saw. By the chain rule of entropy, the
gains along the chain add up to the gain of the many-way split (Quinlan, 1986).
"""

from fractions import Fraction
from typing import TypeAlias

from attrs import evolve

from purerf.spec.logarithms import Exact
from purerf.spec.questions import IsMissing, OneOf, Question
from purerf.spec.search import Node, Search, Split
from purerf.spec.tree import Leaf, Tree, unfold

# A question about one value, the samples that have it, and those that have a later one.
Fork: TypeAlias = tuple[Question, Node, Node]

# A node that is yet to grow and its depth, or the forks left in a chain, its depth and its end.
Shoot: TypeAlias = tuple[Node, int] | tuple[list[Fork[Node]], int, Leaf]


def forks(search: Search[Node], node: Node, feature: int) -> list[Fork[Node]]:
    """The chain for one feature, in ascending order of its values."""
    values = search.values(node, feature)
    questions: list[Question] = [
        OneOf(feature, frozenset([value]), False) for value in sorted(values - {None})
    ]
    chain = []
    for question in questions + [IsMissing(feature)] * (None in values):
        members, node = search.divide(node, question)
        chain.append((question, members, node))
    return chain


def grow_multiway(search: Search[Node], width: int, max_depth: int | None) -> Tree:
    """Grow until a node is pure, or no feature has two values in it. Ties go to the first.

    >>> print(rf.to_text(rf.fit_id3(rf.classification([["a"], ["b"], ["c"]], "xyx", ["kind"]))))
    kind = 'a': 'x' (1 sample)
    kind = 'b': 'y' (1 sample)
    kind = 'c': 'x' (1 sample)
    any other kind: 'x' (0 samples, share 0.667)
    """

    def information(chain: list[Fork[Node]]) -> Exact:
        gains = (search.decrease(members, rest) for _, members, rest in chain[:-1])
        return sum(gains, Fraction(0))

    def step(shoot: Shoot[Node]) -> Leaf | Split[Shoot[Node]]:
        if len(shoot) == 3:
            chain, level, end = shoot
        else:
            node, level = shoot
            if search.is_pure(node) or level == max_depth:
                return search.leaf(node)
            chains = (forks(search, node, feature) for feature in range(width))
            chain = max((chain for chain in chains if len(chain) > 1), key=information, default=[])
            if not chain:
                return search.leaf(node)
            end = evolve(search.leaf(node), count=0, cover=0.0)
        if not chain:
            return end
        question, members, _ = chain[0]
        return question, (members, level + 1), (chain[1:], level, end)

    root: Shoot[Node] = search.root, 0
    return unfold(step, root)
