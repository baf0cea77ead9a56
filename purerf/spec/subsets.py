"""Subsets: which sets of categories a node tries.

There are 2 ** (k - 1) - 1 ways to divide k categories in two, which is often too many to try.
For squared error, and for two classes, a best subset is always a prefix of the categories sorted
by the prediction for each (Fisher, 1958; Breiman et al., 1984). Three or more classes have no such
shortcut. Then a few categories get every subset, and many get the prefixes for each class.
"""

from collections.abc import Iterator, Sequence

from purerf.spec.data import Category, Samples
from purerf.spec.impurity import Criterion
from purerf.spec.splits import values_of

FEW_CATEGORIES = 8


def subsets(samples: Samples, feature: int, criterion: Criterion) -> Iterator[Sequence[Category]]:
    """The subsets that a node tries, in the order that breaks ties.

    >>> from purerf.spec.data import column
    >>> from purerf.spec.impurity import SquaredError
    >>> from purerf.spec.subsets import subsets
    >>> list(subsets(column("abc", [5, 9, 1]), 0, SquaredError()))
    [['c'], ['c', 'a']]
    """
    categories = values_of(samples, feature)
    is_classification = criterion.task == "classification"
    labels = sorted({sample.target for sample in samples}) if is_classification else []
    if len(labels) > 2 and len(categories) <= FEW_CATEGORIES:
        yield from every_subset(categories)
        return
    predictions = {
        category: criterion.leaf_value([s for s in samples if s.row[feature] == category], labels)
        for category in categories
    }
    # With two classes, the first one's probability would only give the reverse of the last's order.
    for position in range(len(labels)) if len(labels) > 2 else [-1]:
        order = sorted(categories, key=lambda category: predictions[category][position])
        yield from (order[:length] for length in range(1, len(order)))


def every_subset(categories: Sequence[Category]) -> Iterator[Sequence[Category]]:
    """Count in binary. The last category is never a member, or each split would appear twice.

    >>> from purerf.spec.subsets import every_subset
    >>> ["".join(subset) for subset in every_subset("abcd")]
    ['a', 'b', 'ab', 'c', 'ac', 'bc', 'abc']
    """
    for number in range(1, 2 ** len(categories[:-1])):
        yield [category for bit, category in enumerate(categories) if number >> bit & 1]
