"""The fast search: what `LiteralSearch` returns, from a shortlist and not from scratch."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import compress
from operator import not_

from attrs import frozen

from purerf.fast import thresholds, two_classes
from purerf.fast.extra import random_finalist
from purerf.fast.lines import missing_tally
from purerf.fast.merit import first_best, weighted_gain
from purerf.fast.subsets import best_subset
from purerf.fast.table import Drawn, Node, Table, draw, tabulate
from purerf.fast.tallies import Tally
from purerf.spec.data import Bag, Dataset, Value
from purerf.spec.keys import Key
from purerf.spec.logarithms import Exact
from purerf.spec.parameters import Growth
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.search import Split
from purerf.spec.tree import Leaf


@frozen
class FastSearch:
    """A `Search` whose node is a list of distinct rows, and their tally."""

    table: Table
    drawn: Drawn
    root: Node
    root_weight: int
    leaves: dict[Tally, Leaf]
    best_threshold: Callable[[Drawn, Node, Sequence[int]], Split[Node] | None]

    def count(self, node: Node) -> int:
        return node[1] & self.table.packing.mask

    def is_pure(self, node: Node) -> bool:
        rows, targets = node[0], self.table.targets
        first = targets[rows[0]]
        for row in reversed(rows):  # noqa: SIM110 (`all` takes four times as long on a leaf)
            if targets[row] != first:
                return False
        return True

    def leaf(self, node: Node) -> Leaf:
        tally = node[1]
        if (leaf := self.leaves.get(tally)) is None:
            leaf = self.leaves[tally] = self.table.packing.leaf(tally, self.root_weight)
        return leaf

    def best_split(
        self, node: Node, features: Sequence[int], key: Key | None
    ) -> Split[Node] | None:
        table, split = self.table, None
        if key and table.growth.splitter == "random":
            options = [random_finalist(self.drawn, node, feature, key) for feature in features]
        elif not table.categorical and not table.incomplete:
            return self.best_threshold(self.drawn, node, features)
        else:
            numeric = [feature for feature in features if feature not in table.categorical]
            split = self.best_threshold(self.drawn, node, numeric) if numeric else None
            options = []
            for feature in features:
                if split and split[0].feature == feature:
                    options.append((split[0], split[1][1]))
                options.append(self._best_without_threshold(node, feature))
        if not (finalists := list(filter(None, options))):
            return None
        lefts = [left for _, left in finalists]
        question, left = finalists[
            first_best(table.growth.criterion, table.packing, node[1], lefts)
        ]
        if split and question is split[0]:
            return split
        left_rows, right_rows = self._parted(node[0], question)
        return question, (left_rows, left), (right_rows, node[1] - left)

    def values(self, node: Node, feature: int) -> set[Value]:
        distinct = set(map(self.table.columns[feature].__getitem__, node[0]))
        return {value if value == value else None for value in distinct}

    def divide(self, node: Node, question: Question) -> tuple[Node, Node]:
        left_rows, right_rows = self._parted(node[0], question)
        left = sum(map(self.drawn.tallies.__getitem__, left_rows))
        return (left_rows, left), (right_rows, node[1] - left)

    def decrease(self, left: Node, right: Node) -> Exact:
        table = self.table
        gain = weighted_gain(table.growth.criterion, table.packing, left[1] + right[1], left[1])
        return Fraction(1, self.root_weight) * gain

    def _best_without_threshold(self, node: Node, feature: int) -> tuple[Question, Tally] | None:
        table = self.table
        if feature in table.categorical:
            return best_subset(self.drawn, node, feature)
        if feature in table.incomplete:
            missing = missing_tally(self.drawn, node[0], feature)
            if table.packing.is_legal(node[1], missing, table.growth.min_samples_leaf):
                return IsMissing(feature), missing
        return None

    def _parted(self, rows: list[int], question: Question) -> tuple[list[int], list[int]]:
        column = self.table.columns[question.feature]
        if isinstance(question, AtMost):
            return thresholds.parted(rows, column, question.threshold, question.missing_left)
        if isinstance(question, OneOf):
            members = question.members | {None} if question.missing_left else question.members
            answers = [column[row] in members for row in rows]
        else:
            answers = list(map(self.table.incomplete.get(question.feature, ()).__contains__, rows))
        return list(compress(rows, answers)), list(compress(rows, map(not_, answers)))


def fast_search(data: Dataset, growth: Growth) -> Callable[[Bag], FastSearch]:
    """The default `SearchMethod`."""
    return partial(_search_bag, tabulate(data, growth))


def _search_bag(table: Table, bag: Bag) -> FastSearch:
    drawn = draw(table, bag)
    root_weight = table.packing.weight(drawn.root[1])
    leaves = table.leaves.setdefault(root_weight, {})
    method = two_classes if table.bins else thresholds
    return FastSearch(table, drawn, drawn.root, root_weight, leaves, method.best_threshold)
