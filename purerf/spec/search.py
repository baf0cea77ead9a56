"""Search: a node's split is the first best of all its legal candidates.

`Search` is all that growth needs to know about a node's samples. How they are held is the
search's own affair, and that is where a faster one finds its speed. `LiteralSearch` is the
definition: it holds a list, and tries every candidate from scratch.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, Protocol, TypeAlias, TypeVar

from attrs import frozen

from purerf.spec.data import Bag, Dataset, Sample, Schema, Value, samples_of, weight_of
from purerf.spec.extra import random_candidates
from purerf.spec.impurity import gain, mean, shares_of
from purerf.spec.keys import Key
from purerf.spec.logarithms import Exact
from purerf.spec.parameters import Growth
from purerf.spec.questions import Question
from purerf.spec.splits import candidates, partition
from purerf.spec.tree import Leaf

Node = TypeVar("Node")
Split: TypeAlias = tuple[Question, Node, Node]


class Search(Protocol[Node]):
    """The samples of one tree. `LiteralSearch` says what each method must return."""

    @property
    def root(self) -> Node: ...
    def count(self, node: Node, /) -> int: ...
    def is_pure(self, node: Node, /) -> bool: ...
    def leaf(self, node: Node, /) -> Leaf: ...
    def best_split(
        self, node: Node, features: Sequence[int], key: Key | None, /
    ) -> Split[Node] | None: ...
    def values(self, node: Node, feature: int, /) -> set[Value]: ...
    def divide(self, node: Node, question: Question, /) -> tuple[Node, Node]: ...
    def decrease(self, left: Node, right: Node, /) -> Exact: ...


# A method of search sees the data set once, and then one bag for each tree.
Searches: TypeAlias = Callable[[Bag], Search[Any]]
SearchMethod: TypeAlias = Callable[[Dataset, Growth], Searches]


@frozen
class LiteralSearch:
    """The search by definition.

    >>> schema = Schema((Feature("x"),), labels=("a", "b"))
    >>> search = LiteralSearch(schema, Growth("gini", 1), column([1, 2, 3, 4], "abab"))
    >>> question, left, right = search.best_split(search.root, [0], None)
    >>> question  # 3.5 is as good, and comes later.
    AtMost(feature=0, threshold=1.5, missing_left=False)
    >>> search.leaf(right)
    Leaf(value=(0.3333333333333333, 0.6666666666666666), count=3, cover=0.75)
    >>> search.decrease(left, right)
    Fraction(1, 6)
    """

    schema: Schema
    growth: Growth
    root: list[Sample]

    def count(self, samples: list[Sample]) -> int:
        return len(samples)

    def is_pure(self, samples: list[Sample]) -> bool:
        return len({sample.target for sample in samples}) == 1

    def leaf(self, samples: list[Sample]) -> Leaf:
        """Each number in a leaf is its exact value, rounded once."""
        shares = shares_of(samples)
        if self.schema.task == "regression":
            value = [mean(shares)]
        else:
            value = [shares.get(label, Fraction(0)) for label in self.schema.labels]
        cover = weight_of(samples) / weight_of(self.root)
        return Leaf(tuple(map(float, value)), len(samples), float(cover))

    def best_split(
        self, samples: list[Sample], features: Sequence[int], key: Key | None
    ) -> Split[list[Sample]] | None:
        """The legal split of highest gain, even if that is zero. `max` keeps the first of a tie."""
        splits = (
            (question, *partition(question, samples))
            for feature in features
            for question in self._candidates(samples, feature, key)
        )
        legal = (
            (question, left, right)
            for question, left, right in splits
            if min(len(left), len(right)) >= self.growth.min_samples_leaf
        )
        return max(legal, key=lambda split: gain(self.growth.criterion, *split[1:]), default=None)

    def _candidates(
        self, samples: list[Sample], feature: int, key: Key | None
    ) -> Iterator[Question]:
        if key and self.growth.splitter == "random":
            return random_candidates(samples, self.schema, feature, key)
        return candidates(samples, self.schema, feature, self.growth.thresholds)

    def values(self, samples: list[Sample], feature: int) -> set[Value]:
        return {sample.row[feature] for sample in samples}

    def divide(
        self, samples: list[Sample], question: Question
    ) -> tuple[list[Sample], list[Sample]]:
        return partition(question, samples)

    def decrease(self, left: list[Sample], right: list[Sample]) -> Exact:
        """What a split takes off the whole tree's impurity: its gain, times its node's cover."""
        cover = weight_of(left + right) / weight_of(self.root)
        return cover * gain(self.growth.criterion, left, right)


def literal_search(data: Dataset, growth: Growth) -> Searches:
    """The `SearchMethod` of the definition. It is slow, and meant for small tables."""
    return partial(_search_bag, data, growth)  # Unlike a closure, this can go to a worker.


def _search_bag(data: Dataset, growth: Growth, bag: Bag) -> LiteralSearch:
    return LiteralSearch(data.schema, growth, samples_of(data, bag))
