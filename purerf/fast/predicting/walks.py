"""Fast prediction: `output_of` on nested tuples, with ballots packed into integers.

Every question becomes `probe[slot] <= limit`. A row's probe is the row twice over: first with
NaN for each missing value, which fails every comparison, and then with minus infinity, which
passes every one. A threshold reads the half that sends missing values its way.
"""

from array import array
from collections.abc import Callable, Iterable, Sequence
from math import inf, nan
from operator import lshift
from typing import Any, TypeAlias

from attrs import frozen

from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.data import Category, Row, Schema, Value
from purerf.spec.predict import Output, Vote
from purerf.spec.questions import AtMost, IsMissing, Question
from purerf.spec.support.arithmetic import scaled
from purerf.spec.tree import Leaf, Tree, fold, leaves

# The sum of some leaves: an int of packed ballots, or a list of values to add.
Total: TypeAlias = Any

# A leaf's total, or a tuple of a slot, a limit, the walk for yes and the walk for no.
Walk: TypeAlias = Any


class Members(frozenset[Category]):
    """A set for which `value <= members` asks `value in members`."""

    __ge__ = frozenset.__contains__


class Missing:
    """A limit for which `value <= missing` asks whether the value is NaN."""

    def __ge__(self, value: object) -> bool:
        return value != value


@frozen
class Prepared:
    """A model ready to walk. `empty()` is the sum of no leaves, and `output` finishes a sum."""

    walks: list[Walk]
    empty: Callable[[], Total]
    output: Callable[[Total], Output]
    leaf_totals: list[Callable[[Output], Total]]
    """For each tree, what stands for a leaf of a given value."""


def prepare(trees: Sequence[Tree], combination: Vote | Sum, schema: Schema) -> Prepared:
    """The leaves of a sum become lists, which add up to one list in the order of the trees."""
    feature_count, classes = len(schema.features), len(schema.labels)
    if isinstance(combination, Vote):
        return _prepare_vote(trees, combination, feature_count)

    def output(values: list[float]) -> Output:
        return combination.output(added(combination, combination.base, values), classes)

    walks = [walk_of(tree, feature_count, lambda leaf: list(leaf.value)) for tree in trees]
    return Prepared(walks, list, output, [list] * len(walks))


def added(combination: Sum, scores: Scores, values: Sequence[float]) -> Scores:
    """`Sum.added`. Storing a number in an array rounds it to float32, sooner than a call does."""
    if not combination.float32:
        return combination.added(scores, values)
    cell, sums = array("f", [0]), []
    for turn, score in enumerate(scores):
        for value in values[turn :: len(scores)]:
            cell[0] = score + value
            score = cell[0]
        sums.append(score)
    return tuple(sums)


def _prepare_vote(trees: Sequence[Tree], vote: Vote, feature_count: int) -> Prepared:
    """A leaf becomes one integer: its tree's weight, then each number of its ballot times that."""
    weights = scaled(vote.tree_weights or [1] * len(trees))[0]
    values = {leaf.value for tree in trees for leaf in leaves(tree)}
    numbers, scale = scaled([n for value in values for n in (1, *vote.ballot(value))])
    fields = len(numbers) // len(values)
    largest = max(map(abs, numbers)) if fields > 2 else scale  # The last field has no end.
    bits = (largest * sum(weights)).bit_length() + 1
    mask, half, shifts = 2**bits - 1, 2 ** (bits - 1), range(0, fields * bits, bits)
    halves = sum(half << shift for shift in shifts[1:-1])
    ballots = zip(*[iter(numbers)] * fields)
    packed = {value: sum(map(lshift, parts, shifts)) for value, parts in zip(values, ballots)}

    def mean(total: int) -> Output:
        """Dividing two ints rounds correctly. Adding half keeps a field from being negative."""
        divisor, total = total & mask, total + halves
        inner = [((total >> shift & mask) - half) / divisor for shift in shifts[1:-1]]
        return *inner, (total >> shifts[-1]) / divisor

    def walk(tree: Tree, weight: int) -> Walk:
        return walk_of(tree, feature_count, lambda leaf: weight * packed[leaf.value])

    def leaf_total(weight: int) -> Callable[[Output], int]:
        return lambda value: weight * packed[value]

    return Prepared(list(map(walk, trees, weights)), int, mean, list(map(leaf_total, weights)))


def walk_of(tree: Tree, feature_count: int, on_leaf: Callable[[Leaf], Total]) -> Walk:
    """Rewrite a tree on `feature_count` features. What stands for a leaf must not be a tuple."""

    def on_branch(question: Question, left: Walk, right: Walk) -> Walk:
        if isinstance(question, IsMissing):
            return question.feature, Missing(), left, right
        if isinstance(question, AtMost):
            slot = feature_count + question.feature if question.missing_left else question.feature
            return slot, question.threshold, left, right
        # A set finds the one `nan` object by identity.
        members = question.members | {nan} if question.missing_left else question.members
        return question.feature, Members(members), left, right

    return fold(tree, on_leaf, on_branch)


def probe_of(row: Row) -> Row:
    """The row twice over.

    >>> from purerf.fast import probe_of
    >>> probe_of((1, None))
    (1, nan, 1, -inf)
    """
    if None not in row:
        return row + row
    return tuple([blank if value is None else value for blank in (nan, -inf) for value in row])


def summed(walks: Iterable[Walk], probe: Sequence[Value], total: Total) -> Total:
    """Add the leaf that a row reaches in each tree to `total`."""
    for node in walks:
        while type(node) is tuple:
            slot, limit, left, right = node
            node = left if probe[slot] <= limit else right
        total += node
    return total
