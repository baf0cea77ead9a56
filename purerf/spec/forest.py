"""Forests: many trees, each grown on its own random sample of the rows, called its bag.

A deep tree fits the noise in its own rows. Trees that saw different rows make different errors,
so their average is better than a typical one of them. That is bagging (Breiman, 1996). A random
forest also sets `max_features`: of p features, each node searches only the square root of p for
classification, or p / 3 for regression, unless the user chooses otherwise.

`Training`, from `model`, holds the parameters: the criterion, the limits, the key and the bag size.

>>> import purerf as rf
>>> data = rf.classification([[1], [2], [8], [9]], "aabb")
>>> rf.predict(rf.fit_forest(data, rf.Key(0), search=rf.literal_search), [[0], [10]])
['a', 'b']
"""

from purerf.spec.data import Bag, Dataset, usable_rows
from purerf.spec.grow import grow
from purerf.spec.keys import child, draws, optional_child
from purerf.spec.model import Training
from purerf.spec.problem import TrainingProblem
from purerf.spec.tree import Tree


def grow_forest(training: Training, data: Dataset, count: int) -> list[Tree]:
    """No tree depends on another, so `fit_forest` can share this work among processes."""
    rows = usable_rows(data)
    return [grow(forest_problem(training, data, rows, index)) for index in range(count)]


def forest_problem(training: Training, data: Dataset, rows: Bag, index: int) -> TrainingProblem:
    """What tree `index` of a forest is to learn, given the usable rows."""
    every_feature = range(len(data.schema.features))
    return TrainingProblem(
        data,
        training.criterion,
        training.limits,
        bag=bag_of(training, rows, index),
        # Some other libraries give each tree only some of the features.
        features=training.subspaces[index] if training.subspaces else every_feature,
        targets=data.targets,
        key=optional_child(training.key, index),
    )


def bag_of(training: Training, rows: Bag, index: int) -> Bag:
    """The bootstrap sample of tree `index`. Every row is equally likely, whatever its weight."""
    if training.key is not None and training.max_samples is not None:
        key = child(training.key, index)
        return [rows[draw] for draw in draws(key, len(rows), training.max_samples)]
    # There is no bootstrap, unless another library drew the bags and recorded them.
    return rows if training.bags is None else training.bags[index]


def out_of_bag_rows(training: Training, rows: Bag, index: int) -> set[int]:
    """The rows that tree `index` never saw, about 37% of them. It can be tested on those."""
    return set(rows) - set(bag_of(training, rows, index))
