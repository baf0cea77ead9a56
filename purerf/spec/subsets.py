"""Subsets: which sets of categories a node tries.

There are 2 ** (k - 1) - 1 ways to divide k categories in two, which is often too many to try.
For squared error, and for two classes, sort the categories by the prediction for each. A best
subset is then one of the prefixes (Fisher, 1958; Breiman et al., 1984). Under a limit on leaf size,
or with absolute error, the prefixes are still used, though a better subset may exist.

With three or more classes there is no such shortcut. If there are at most 8 categories, every
subset is tried. Otherwise they are sorted once for each class, and the prefixes are tried.
"""

from collections.abc import Iterator, Sequence

from purerf.spec.data import Category, Samples
from purerf.spec.impurity import Criterion
from purerf.spec.splits import values_of

FEW_CATEGORIES = 8


def subsets(samples: Samples, feature: int, criterion: Criterion) -> Iterator[Sequence[Category]]:
    """The subsets that a node tries, in the order that breaks ties.

    >>> from purerf.spec.data import toy_samples
    >>> from purerf.spec.impurity import SquaredError
    >>> from purerf.spec.subsets import subsets
    >>> list(subsets(toy_samples(["a", "b", "c"], targets=[5, 9, 1]), 0, SquaredError()))
    [['c'], ['c', 'a']]
    """
    categories = values_of(samples, feature)
    is_classification = criterion.task == "classification"
    labels = sorted({sample.label for sample in samples}) if is_classification else []
    if len(labels) > 2 and len(categories) <= FEW_CATEGORIES:
        yield from every_subset(categories)
        return
    predictions = {
        category: criterion.leaf_value([s for s in samples if s.row[feature] == category], labels)
        for category in categories
    }
    # The last number of a prediction is the mean, or the probability of the second of two classes.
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
