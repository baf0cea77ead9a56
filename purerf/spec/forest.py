"""Forests: many trees, each grown on its own random bag of the rows.

A deep tree fits the noise in its own rows. Trees that saw different rows make different errors,
so their average is better than a typical one of them (Breiman, "Bagging Predictors", 1996). A tree
depends only on the data, the parameters, the forest's key and its own index.
"""

from purerf.spec.data import Bag, Dataset
from purerf.spec.keys import child, draws
from purerf.spec.model import Training
from purerf.spec.problem import TrainingProblem


def bag_of(training: Training, rows: Bag, index: int) -> Bag:
    """The bootstrap sample of tree `index`. Every row is equally likely, whatever its weight.

    >>> from purerf.spec.forest import bag_of
    >>> from purerf.spec.impurity import Gini
    >>> from purerf.spec.keys import Key
    >>> from purerf.spec.model import Training
    >>> bag_of(Training(Gini(), key=Key(0), max_samples=4), [10, 11, 12, 13], 7)
    [11, 10, 11, 12]
    """
    if training.bags is not None:  # Another library drew them.
        return training.bags[index]
    if training.key is None or training.max_samples is None:
        return rows
    key = child(training.key, index)
    return [rows[draw] for draw in draws(key, len(rows), training.max_samples)]


def out_of_bag_rows(training: Training, rows: Bag, index: int) -> set[int]:
    """The rows that tree `index` never saw, about 37% of them. It can be tested on those."""
    return set(rows) - set(bag_of(training, rows, index))


def forest_problem(training: Training, data: Dataset, rows: Bag, index: int) -> TrainingProblem:
    """What tree `index` of a forest is to learn, given the usable rows."""
    every_feature = range(len(data.schema.features))
    return TrainingProblem(
        data,
        training.criterion,
        training.limits,
        bag=bag_of(training, rows, index),
        features=training.subspaces[index] if training.subspaces else every_feature,
        targets=data.targets,
        key=training.key and child(training.key, index),
    )
