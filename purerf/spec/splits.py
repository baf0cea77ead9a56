"""Splits: the questions that a node considers about one feature, in the order that breaks ties.

A numeric feature offers one threshold between each two neighbouring values, because any other
threshold would divide the samples in one of the same ways. A categorical feature offers the
subsets that `subsets` lists. If the node has missing values, each of these questions is tried
with them on the left and then on the right, and the question "is it missing?" comes last.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from math import isinf

from attrs import evolve, frozen

from purerf.spec.data import Category, Number, Samples, as_numbers, weight_of
from purerf.spec.limits import Placement
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question, goes_left


@frozen
class Split:
    """A question, the samples that answer yes, and the samples that answer no."""

    question: Question
    left: Samples
    right: Samples


def split_by(question: Question, samples: Samples) -> Split:
    """Divide samples by their answers to a question."""
    left = [sample for sample in samples if goes_left(question, sample.row)]
    right = [sample for sample in samples if not goes_left(question, sample.row)]
    return Split(question, left, right)


def values_of(samples: Samples, feature: int) -> list[Category]:
    """The distinct values of a feature in ascending order, without the missing value."""
    values = {sample.row[feature] for sample in samples}
    return sorted(value for value in values if value is not None)


def thresholds(samples: Samples, feature: int, placement: Placement) -> list[Number]:
    """One threshold between each two neighbouring values of a feature."""
    neighbours = pairwise(as_numbers(values_of(samples, feature)))
    return [threshold_between(below, above, placement) for below, above in neighbours]


def threshold_between(below: Number, above: Number, placement: Placement) -> Number:
    """A threshold t with below <= t < above. It is the float nearest to their midpoint, unless
    that float equals `above`, as it can for neighbouring floats. Then it is `below`.

    >>> from purerf.spec.splits import threshold_between
    >>> threshold_between(1, 2, "midpoint"), threshold_between(1, 2, "lower")
    (1.5, 1.0)
    """
    threshold = below
    if placement == "midpoint" and not isinf(below) and not isinf(above):
        midpoint = float((Fraction(below) + Fraction(above)) / 2)
        if below <= midpoint < above:
            threshold = midpoint
    # Adding 0.0 makes it a float and removes a negative zero. A huge integer is left exact.
    return threshold + 0.0 if float(threshold) == threshold else threshold


def splits_for(
    samples: Samples, feature: int, questions: Iterable[AtMost | OneOf]
) -> Iterator[Split]:
    """The candidate splits for some thresholds or subsets, with a side for missing values.

    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.questions import AtMost
    >>> from purerf.spec.splits import splits_for
    >>> for split in splits_for(toy_samples([1, 2, None], "abb"), 0, [AtMost(0, 1.5)]):
    ...     print(split.question)
    AtMost(feature=0, threshold=1.5, missing_left=True)
    AtMost(feature=0, threshold=1.5, missing_left=False)
    IsMissing(feature=0)
    """
    has_missing = any(sample.row[feature] is None for sample in samples)
    for question in questions:
        # If no value is missing here, a missing value at prediction time follows the heavier side.
        sides = [True, False] if has_missing else [left_is_heavier(split_by(question, samples))]
        for missing_left in sides:
            yield with_lighter_members(
                split_by(evolve(question, missing_left=missing_left), samples)
            )
    if has_missing and values_of(samples, feature):
        yield split_by(IsMissing(feature), samples)


def left_is_heavier(split: Split) -> bool:
    """Whether the left side weighs at least as much as the right."""
    return weight_of(split.left) >= weight_of(split.right)


def with_lighter_members(split: Split) -> Split:
    """A new category is in no subset, so it goes right. Swap the sides if the left is heavier."""
    question = split.question
    if not isinstance(question, OneOf) or weight_of(split.left) <= weight_of(split.right):
        return split
    others = frozenset(values_of(split.right, question.feature))
    return Split(
        OneOf(question.feature, others, not question.missing_left), split.right, split.left
    )
