"""Folding: trees behind steps that convert each column by itself are trees of the raw columns.

A tree sees only the order of a feature's values. So a question about a converted value has the
answer of a question about the raw one:

- Behind a scaler or another monotone function, the threshold moves to the last raw number that
  still has the first answer. Bisecting the floats finds it, with the function's own rounding.
- Behind an imputer, a missing value takes the side of the number that replaces it.
- Behind an encoder, the question becomes a set of categories, with a side for unseen ones.

The law is that a folded tree leads each raw row to the leaf that the tree gives the converted row.

>>> from purerf.spec.complete_models.folding import Place, fold_step, number_answers
>>> from purerf.spec.questions import AtMost
>>> from purerf.spec.tree import Branch, Leaf, unfold
>>> fill_and_halve = lambda values: [(4 if x is None else x) / 2 for x in values]
>>> stump = Branch(AtMost(0, 3.0), Leaf((5.0,), 1, 0.5), Leaf((9.0,), 1, 0.5))
>>> (answers,) = number_answers(0, fill_and_halve, [(0.0, 100.0)], None, [stump.question])
>>> unfold(lambda place: fold_step({stump.question: answers}, place), Place(stump, {})).question
AtMost(feature=0, threshold=6.0, missing_left=True)
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeAlias

from attrs import evolve

from purerf.spec.data import Category, Value
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question, goes_left
from purerf.spec.tree import Branch, Leaf, Tree

# It converts many values of one column at once, since a call to another library is slow.
Convert: TypeAlias = Callable[[Sequence[Value]], Sequence[Value]]

# The lowest and the highest of some floats of one sign, on which a conversion is monotone.
Run: TypeAlias = tuple[float, float]


class Answers(NamedTuple):
    """How the answer to a question depends on a raw feature."""

    feature: int
    first: bool
    """The answer for the lowest numbers, or for every category that is not a member."""
    missing: bool
    thresholds: Sequence[float] = ()
    """The answer changes just above each of these."""
    members: frozenset[Category] = frozenset()


def category_answers(
    feature: int,
    convert: Convert,
    categories: Sequence[Category],
    stand_ins: tuple[Value, Value],
    questions: Sequence[Question],
) -> list[Answers]:
    """Try every category. `stand_ins` are tried for an unseen category and for a missing value."""
    converted, found = convert([*stand_ins, *categories]), []
    for question in map(_about_one_value, questions):
        unseen, missing, *answers = (goes_left(question, (value,)) for value in converted)
        members = frozenset(one for one, answer in zip(categories, answers) if answer != unseen)
        found.append(Answers(feature, unseen, missing, members=members))
    return found


def number_answers(
    feature: int,
    convert: Convert,
    runs: Sequence[Run],
    missing: Value,
    questions: Sequence[Question],
) -> list[Answers]:
    """An answer changes at most once in a run. `missing` is tried for a missing value."""
    ends, asked = [end for run in runs for end in run], list(map(_about_one_value, questions))
    converted = convert([*ends, missing])
    answers = [[goes_left(question, (value,)) for value in converted] for question in asked]
    changes = [
        (index, at)
        for index, own in enumerate(answers)
        for at, (before, after) in enumerate(pairwise(own[:-1]))
        if before != after
    ]
    inside = [(index, at) for index, at in changes if at % 2 == 0]  # The rest are between runs.
    searches = [(asked[index], answers[index][at], runs[at // 2]) for index, at in inside]
    bisected = dict(zip(inside, _last_with_answer(convert, searches)))
    thresholds: list[list[float]] = [[] for _ in questions]
    for index, at in changes:
        thresholds[index].append(bisected.get((index, at), ends[at]))
    return [Answers(feature, own[0], own[-1], cuts) for own, cuts in zip(answers, thresholds)]


def _about_one_value(question: Question) -> Question:
    return evolve(question, feature=0)


def _last_with_answer(
    convert: Convert, searches: Sequence[tuple[Question, bool, Run]]
) -> Sequence[float]:
    """For each question, the last float of a run that has the answer of the run's first.

    The bits of the floats of one sign are consecutive integers, so 63 halvings always suffice.
    """
    lows, highs = (_bits([run[end] for _, _, run in searches]) for end in (0, 1))
    for _ in range(63 if searches else 0):
        middles = [(low + high) // 2 for low, high in zip(lows, highs)]
        for at, value in enumerate(convert(_floats(middles))):
            question, answer, _ = searches[at]
            (lows if goes_left(question, (value,)) == answer else highs)[at] = middles[at]
    return _floats(lows)


def _bits(floats: Sequence[float]) -> list[int]:
    return array("q", array("d", floats).tobytes()).tolist()


def _floats(bits: Sequence[int]) -> list[float]:
    return array("d", array("q", bits).tobytes()).tolist()


class Known(NamedTuple):
    """What the questions so far have shown: a raw value is above one number and at most another."""

    above: float | None = None
    at_most: float = inf
    may_be_missing: bool = True


class Place(NamedTuple):
    """A subtree that is yet to be folded, and what is known of the rows that reach it."""

    tree: Tree
    known: Mapping[int, Known]


def fold_step(
    answers: Mapping[Question, Answers], place: Place
) -> Leaf | tuple[Question, Place, Place]:
    """A step of `unfold`, for a place that is `settled`.

    An answer may change more than once, as it does for "is it in the middle bin?". That takes a
    raw question for each change, and copies of the subtrees.
    """
    tree, path = place
    if isinstance(tree, Leaf):
        return tree
    own = answers[tree.question]
    known = path.get(own.feature, Known())
    feature, answer, missing, thresholds, members = _remaining(own, known)
    first, other = (tree.left, tree.right) if answer else (tree.right, tree.left)

    def side(subtree: Tree, known: Known) -> Place:
        return settled(answers, Place(subtree, {**path, feature: known}))

    if members:
        return OneOf(feature, members, missing != answer), side(other, known), side(first, known)
    if not thresholds:
        present = known._replace(may_be_missing=False)
        return IsMissing(feature), side(other, known), side(first, present)
    below = Known(known.above, thresholds[0], known.may_be_missing and missing == answer)
    above = Known(thresholds[0], known.at_most, known.may_be_missing and missing != answer)
    return AtMost(feature, thresholds[0], missing == answer), side(first, below), side(tree, above)


def settled(answers: Mapping[Question, Answers], place: Place) -> Place:
    """Pass over the questions whose answers are known."""
    tree, path = place
    while isinstance(tree, Branch):
        own = answers[tree.question]
        own = _remaining(own, path.get(own.feature, Known()))
        if own.thresholds or own.members or own.missing != own.first:
            break
        tree = tree.left if own.first else tree.right
    return Place(tree, path)


def _remaining(answers: Answers, known: Known) -> Answers:
    """The answers for the values that are still possible."""
    feature, first, missing, thresholds, members = answers
    passed = 0 if known.above is None else bisect_right(thresholds, known.above)
    first = first if passed % 2 == 0 else not first
    ahead = thresholds[passed : bisect_left(thresholds, known.at_most)]
    is_ignored = not known.may_be_missing and not ahead and not members
    return Answers(feature, first, first if is_ignored else missing, ahead, members)
