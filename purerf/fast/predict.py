"""Fast prediction: `spec.predict.vote` on nested tuples, with ballots packed into integers.

Every question becomes `probe[slot] <= limit`. A row's probe is the row twice over: first with
NaN for each missing value, which fails every comparison, and then with minus infinity, which
passes every one. A threshold reads the half that sends missing values its way.
"""

from collections.abc import Iterable, Sequence
from math import inf, nan
from typing import Any, TypeAlias

from attrs import frozen

from purerf.fast.tallies import scaled
from purerf.spec.data import Category, Row
from purerf.spec.parameters import Voting
from purerf.spec.predict import Output, ballot
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.tree import Tree, fold, leaves

# A packed ballot, or a tuple of a slot, a limit, the walk for yes and the walk for no.
Walk: TypeAlias = Any


class Members(frozenset[Category]):
    """A set for which `value <= members` asks `value in members`."""

    __ge__ = frozenset.__contains__


class Missing:
    """A limit for which `value <= missing` asks whether the value is NaN."""

    def __ge__(self, value: object) -> bool:
        return value != value


@frozen
class Voters:
    """Trees ready to walk. A ballot's numbers, times `scale`, are the fields of one integer."""

    walks: list[Walk]
    scale: int
    mask: int
    shifts: range

    def mean(self, total: int, count: int) -> Output:
        """The mean of `count` ballots from their sum. Dividing two ints rounds correctly."""
        divisor, mask = self.scale * count, self.mask
        return tuple([(total >> shift & mask) / divisor for shift in self.shifts])


def prepare(trees: Sequence[Tree], voting: Voting, width: int) -> Voters:
    """Rewrite trees on `width` features for walking."""
    values = {leaf.value for tree in trees for leaf in leaves(tree)}
    numbers, scale = scaled([number for value in values for number in ballot(value, voting)])
    fields, bits = len(numbers) // len(values), (scale * len(trees)).bit_length()
    shifts = range(0, fields * bits, bits)
    ballots = zip(*[iter(numbers)] * fields)
    packed = {
        value: sum(map(int.__lshift__, parts, shifts)) for value, parts in zip(values, ballots)
    }

    def branch(question: Question, left: Walk, right: Walk) -> Walk:
        if isinstance(question, IsMissing):
            return question.feature, Missing(), left, right
        if isinstance(question, AtMost):
            return question.feature + width * question.missing_left, question.threshold, left, right
        # A set finds the one `nan` object by identity.
        members = question.members | {nan} if question.missing_left else question.members
        return question.feature, Members(members), left, right

    walks = [fold(tree, lambda leaf: packed[leaf.value], branch) for tree in trees]
    # A lone field is a regression's number, which may be negative or large. It needs no mask.
    return Voters(walks, scale, 2**bits - 1 if fields > 1 else -1, shifts)


def probe_of(row: Row) -> Row:
    """The row twice over.

    >>> probe_of((1, None))
    (1, nan, 1, -inf)
    """
    if None not in row:
        return row + row
    return tuple([blank if value is None else value for blank in (nan, -inf) for value in row])


def total_ballot(walks: Iterable[Walk], probe: Row) -> int:
    """The sum of the trees' packed ballots for one row."""
    total = 0
    for node in walks:
        while type(node) is tuple:
            slot, limit, left, right = node
            node = left if probe[slot] <= limit else right
        total += node
    return total
