"""Forests: many trees, each grown on its own random sample of the rows, called its bag.

A deep tree fits the noise in its own rows. Trees that saw different rows make different errors,
so their average is better than a typical one of them. That is bagging (Breiman, 1996). A random
forest also sets `max_features`: of p features, each node searches only the square root of p for
classification, or p / 3 for regression, unless the user chooses otherwise.

>>> import purerf as rf
>>> data = rf.classification([[1], [2], [8], [9]], "aabb")
>>> rf.predict(rf.fit_forest(data, rf.Key(0), search=rf.literal_search), [[0], [10]])
['a', 'b']
"""

from typing import TypeVar

from attrs import evolve

from purerf.spec.data import Bag
from purerf.spec.grow import grow
from purerf.spec.keys import Key, draws, optional_child
from purerf.spec.problem import Problem
from purerf.spec.tree import Tree

AnyProblem = TypeVar("AnyProblem", bound=Problem)


def grow_forest(problem: Problem, count: int, max_samples: int | None) -> list[Tree]:
    """No tree depends on another, so `fit_forest` can share this work among processes."""
    return [grow(bagged(problem, index, max_samples)) for index in range(count)]


def bagged(problem: AnyProblem, index: int, max_samples: int | None) -> AnyProblem:
    """What tree `index` is to learn. It has its own key, and with `max_samples` its own bag."""
    key = optional_child(problem.key, index)
    if key is None or max_samples is None:
        return evolve(problem, key=key)
    return evolve(problem, key=key, bag=bootstrap(key, problem.bag, max_samples))


def bootstrap(key: Key, rows: Bag, size: int) -> Bag:
    """Rows drawn with replacement. Every row is equally likely, whatever its weight."""
    return [rows[draw] for draw in draws(key, len(rows), size)]


def out_of_bag_rows(problem: Problem, index: int, max_samples: int | None) -> set[int]:
    """The rows that tree `index` never saw, about 37% of them. It can be tested on those."""
    return set(problem.bag) - set(bagged(problem, index, max_samples).bag)
