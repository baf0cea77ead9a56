"""Properties that hold for every row: equivalence, monotonicity, and limits on an output.

There are infinitely many rows, but a tree divides them into finitely many boxes, and treats all
the rows of a box alike. So it is enough to try one value from each range between thresholds, in
every combination. That takes exponential time. `purerf.check` reaches the same verdicts sooner.

Some libraries change a value before the trees see it, such as by reading -999 as missing. These
definitions leave that out, and so hold for models whose `readings` field is empty.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from math import inf, nan

from purerf.spec.complete_models.model import Model, output_of
from purerf.spec.data import Row, Value
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.tree import Leaf, preorder

# NaN equals no category, so it stands for every category that no question lists.
OTHER_CATEGORY = nan


def distinct_values(models: Iterable[Model], feature: int) -> list[Value]:
    """One value from each range between thresholds, or each category, and then the missing value.

    A threshold stands for all the numbers that are at most it and above the one before.

    >>> import purerf as rf
    >>> from purerf.spec.proofs.boxes import distinct_values
    >>> distinct_values([rf.fit_tree(rf.regression([[1], [3], [5]], [0, 1, 2]))], 0)
    [2.0, 4.0, inf, None]
    """
    nodes = [node for model in models for tree in model.trees for node in preorder(tree)]
    questions = [node for node in nodes if not isinstance(node, Leaf) and node.feature == feature]
    if sets := [question.members for question in questions if isinstance(question, OneOf)]:
        return [*sorted(frozenset().union(*sets)), OTHER_CATEGORY, None]
    thresholds = {question.threshold for question in questions if isinstance(question, AtMost)}
    return [*sorted(thresholds | {inf}), None]


def distinct_rows(*models: Model) -> Iterator[Row]:
    """Every combination of the features' distinct values."""
    features = range(len(models[0].schema.features))
    return product(*(distinct_values(models, feature) for feature in features))


def are_equivalent(one: Model, other: Model) -> bool:
    """Whether two models have the same output for every row."""
    return all(output_of(one, row) == output_of(other, row) for row in distinct_rows(one, other))


def extremes(model: Model, output: int = -1) -> tuple[float, float]:
    """The least and the greatest that one number of the output can be.

    >>> import purerf as rf
    >>> from purerf.spec.proofs.boxes import extremes
    >>> extremes(rf.fit_tree(rf.regression([[1], [3], [5]], [4, 1, 2])))
    (1.0, 4.0)
    """
    outputs = [output_of(model, row)[output] for row in distinct_rows(model)]
    return min(outputs), max(outputs)


def is_monotone(model: Model, feature: int, direction: int, output: int = -1) -> bool:
    """Whether one number of the output never falls as a feature rises, or for -1 never rises.

    A missing value has no place in the order, but the other features may be missing.

    >>> import purerf as rf
    >>> from purerf.spec.proofs.boxes import is_monotone
    >>> tree = rf.fit_tree(rf.regression([[1], [3], [5]], [0, 1, 2]))
    >>> is_monotone(tree, 0, 1), is_monotone(tree, 0, -1)
    (True, False)
    """
    ascending = distinct_values([model], feature)[:-1]

    def heights(row: Row) -> Iterator[float]:
        for value in ascending:
            yield direction * output_of(model, (*row[:feature], value, *row[feature + 1 :]))[output]

    return all(low <= high for row in distinct_rows(model) for low, high in pairwise(heights(row)))
