"""Splits: the questions that a node considers about one feature, in the order that breaks ties.

A numeric feature offers a threshold between each two neighbouring values, since gain cannot
change anywhere else. A categorical one offers a family of subsets. If the node has missing
values, each of these is tried with them on the left and then on the right, and "is missing"
comes last.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import isinf
from typing import Literal, TypeAlias, TypeVar

from attrs import evolve

from purerf.spec.data import Category, Number, Sample, Schema, Task, weight_of
from purerf.spec.impurity import mean, shares_of
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question, goes_left

Placement: TypeAlias = Literal["midpoint", "lower"]
Sided = TypeVar("Sided", AtMost, OneOf)

FEW_CATEGORIES = 8


def partition(question: Question, samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """The samples that answer yes, and those that answer no.

    >>> left, right = partition(AtMost(0, 1.5, True), column([1, 2, None], "abc"))
    >>> [sample.target for sample in left], [sample.target for sample in right]
    (['a', 'c'], ['b'])
    """
    return (
        [sample for sample in samples if goes_left(question, sample.row)],
        [sample for sample in samples if not goes_left(question, sample.row)],
    )


def candidates(
    samples: Sequence[Sample], schema: Schema, feature: int, placement: Placement
) -> Iterator[Question]:
    """Every question about one feature.

    >>> print(*candidates(column([1, 2, None], "abb"), Schema((Feature("x"),)), 0, "midpoint"),
    ...       sep="\\n")
    AtMost(feature=0, threshold=1.5, missing_left=True)
    AtMost(feature=0, threshold=1.5, missing_left=False)
    IsMissing(feature=0)
    """
    present = sorted({sample.row[feature] for sample in samples} - {None})
    if schema.features[feature].kind == "numeric":
        cuts = (threshold_between(below, above, placement) for below, above in pairwise(present))
        return completed(samples, feature, (AtMost(feature, cut, True) for cut in cuts))
    family = subsets(samples, schema.task, feature, present)
    return completed(samples, feature, (OneOf(feature, frozenset(one), True) for one in family))


def completed(
    samples: Sequence[Sample], feature: int, questions: Iterable[AtMost | OneOf]
) -> Iterator[Question]:
    """Settle where each question sends missing and unseen values, and add "is missing".

    The questions arrive with missing values on the left, as a placeholder.

    >>> list(completed(column([1, None], "ab"), 0, []))
    [IsMissing(feature=0)]
    """
    values = {sample.row[feature] for sample in samples}
    for question in questions:
        if isinstance(question, AtMost):
            yield from missing_sides(question, samples)
        else:
            for sided in missing_sides(question, samples):
                yield lighter_side_first(sided, samples, values - {None})
    if None in values and len(values) > 1:
        yield IsMissing(feature)


def threshold_between(below: Number, above: Number, placement: Placement) -> Number:
    """A threshold t with below <= t < above: the rounded midpoint if that fits, or else `below`.

    It is a float whenever a float can hold it, and never a negative zero.

    >>> threshold_between(1, 2, "midpoint"), threshold_between(1, 2, "lower")
    (1.5, 1.0)
    >>> threshold_between(2**53 + 1, 2**53 + 2, "midpoint") == 2**53 + 1  # No float is between.
    True
    """
    threshold = below
    if placement == "midpoint" and not isinf(below) and not isinf(above):
        midpoint = float((Fraction(below) + Fraction(above)) / 2)
        if below <= midpoint < above:
            threshold = midpoint
    return threshold + 0.0 if float(threshold) == threshold else threshold


def missing_sides(question: Sided, samples: Sequence[Sample]) -> list[Sided]:
    """Try missing values on both sides. With none to try, they follow the weight, left on a tie.

    >>> missing_sides(AtMost(0, 1.5, True), column([1, 2, 3], "abb"))
    [AtMost(feature=0, threshold=1.5, missing_left=False)]
    """
    if any(sample.row[question.feature] is None for sample in samples):
        return [evolve(question, missing_left=True), evolve(question, missing_left=False)]
    left, right = partition(question, samples)
    return [evolve(question, missing_left=weight_of(left) >= weight_of(right))]


def subsets(
    samples: Sequence[Sample], task: Task, feature: int, categories: Sequence[Category]
) -> Iterator[Sequence[Category]]:
    """The family of subsets that a node tries, given its categories in ascending order.

    For regression, and for two labels, a best subset is always a prefix of the categories
    sorted by mean target (Fisher, 1958; Breiman et al., 1984). More labels have no such
    shortcut. Then few categories get every subset, and many get one sorting for each label.

    >>> list(subsets(column("abc", [5, 9, 1]), "regression", 0, "abc"))
    [['c'], ['c', 'a']]
    >>> list(subsets(column("abc", "xyz"), "classification", 0, "abc"))
    [['a'], ['b'], ['a', 'b']]
    """
    labels = sorted({sample.target for sample in samples})
    shares = {
        category: shares_of([sample for sample in samples if sample.row[feature] == category])
        for category in categories
    }
    if task == "regression":
        yield from prefixes(sorted(categories, key=lambda category: mean(shares[category])))
    elif len(labels) > 2 and len(categories) <= FEW_CATEGORIES:
        yield from every_subset(categories)
    else:
        # With two labels, sorting by the smaller one's share would only reverse the order.
        for label in labels if len(labels) > 2 else labels[1:]:
            order = sorted(categories, key=lambda category: shares[category].get(label, 0))
            yield from prefixes(order)


def prefixes(order: Sequence[Category]) -> Iterator[Sequence[Category]]:
    """The prefixes that leave something on each side, shortest first.

    >>> list(prefixes("abc"))
    ['a', 'ab']
    """
    return (order[:length] for length in range(1, len(order)))


def every_subset(categories: Sequence[Category]) -> Iterator[Sequence[Category]]:
    """Count in binary. The last category is never a member, or each split would come twice.

    >>> ["".join(subset) for subset in every_subset("abcd")]
    ['a', 'b', 'ab', 'c', 'ac', 'bc', 'abc']
    """
    return (numbered_subset(categories, number) for number in range(1, 2 ** len(categories[:-1])))


def numbered_subset(categories: Sequence[Category], number: int) -> list[Category]:
    """The subset that holds category i if the number has bit i set.

    >>> numbered_subset("abcd", 0b101)
    ['a', 'c']
    """
    return [category for bit, category in enumerate(categories) if number >> bit & 1]


def lighter_side_first(
    question: OneOf, samples: Sequence[Sample], categories: Iterable[Category]
) -> OneOf:
    """Make the members the lighter side, so that an unseen category goes with the heavier.

    >>> lighter_side_first(OneOf(0, frozenset("ac"), True), column("abc", "xyx"), "abc")
    OneOf(feature=0, members=frozenset({'b'}), missing_left=False)
    """
    left, right = partition(question, samples)
    if weight_of(left) <= weight_of(right):
        return question
    others = frozenset(categories) - question.members
    return OneOf(question.feature, others, not question.missing_left)
