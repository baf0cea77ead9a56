"""The model's side of a comparison: its answer, how it got there, and what another turn gives."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import fsum

from attrs import frozen

from purerf.backends.model import Imported
from purerf.fast.predict import Walk, probe_of, summed, walk_of
from purerf.spec.additive import Additive, Scores
from purerf.spec.data import Row
from purerf.spec.models import Model, trees_of, voting_of
from purerf.spec.predict import Output, ballot
from purerf.spec.questions import Question, goes_left
from purerf.spec.tree import Leaf, preorder, right_sides

SINGLE_ROUNDING = 2.0**-24


@frozen
class Reference:
    """A model, for the few rows that need a closer look."""

    model: Model

    @cached_property
    def trees(self) -> list[tuple[list[Leaf | Question], dict[int, int]]]:
        return [(nodes, right_sides(nodes)) for nodes in map(preorder, trees_of(self.model))]

    def path(self, row: Row, tree: int, turned: int = -1) -> list[int]:
        """The nodes that a row passes, ending in its leaf, with a wrong turn at one if asked."""
        (nodes, rights), path = self.trees[tree], [0]
        row = self.model.read(row) if isinstance(self.model, Additive) else row
        while not isinstance(node := nodes[path[-1]], Leaf):
            path.append(
                path[-1] + 1 if goes_left(node, row) != (path[-1] == turned) else rights[path[-1]]
            )
        return path

    def questions(self, row: Row) -> Iterator[tuple[int, int, Question]]:
        """Every question that a row is asked, with its tree and its node."""
        for tree, (nodes, _) in enumerate(self.trees):
            for at in self.path(row, tree):
                if not isinstance(node := nodes[at], Leaf):
                    yield tree, at, node

    def value(self, row: Row, tree: int, turned: int = -1) -> Output:
        leaf = self.trees[tree][0][self.path(row, tree, turned)[-1]]
        assert isinstance(leaf, Leaf)
        return leaf.value

    @cached_property
    def _walks(self) -> list[Walk]:
        width = len(self.model.schema.features)
        return [walk_of(tree, width, lambda leaf: [leaf.value]) for tree in trees_of(self.model)]

    def values(self, row: Row) -> list[Output]:
        """The value of the leaf that a row reaches in each tree."""
        row = self.model.read(row) if isinstance(self.model, Additive) else row
        found: list[Output] = summed(self._walks, probe_of(row), [])
        return found

    def scores(self, values: Sequence[Output]) -> Scores:
        """An additive model's sums, or the mean ballot of one that votes."""
        model = self.model
        if isinstance(model, Additive):
            return model.added(model.base, [number for value in values for number in value])
        voting, says = voting_of(model)
        columns = zip(*(ballot(value, voting) for value in values))
        shares = [say / fsum(says) for say in says]
        return tuple(fsum(share * vote for share, vote in zip(shares, votes)) for votes in columns)

    def output(self, scores: Scores) -> Output:
        return self.model.output(scores) if isinstance(self.model, Additive) else scores

    def turned(self, row: Row, values: Sequence[Output], tree: int, node: int) -> Output:
        """The output after one wrong turn."""
        return self.output(
            self.scores([*values[:tree], self.value(row, tree, node), *values[tree + 1 :]])
        )

    @property
    def link(self) -> str:
        return self.model.link if isinstance(self.model, Additive) else "identity"

    @property
    def slope(self) -> float:
        return self.model.arithmetic.slope if isinstance(self.model, Imported) else 1.0

    @property
    def divisor(self) -> int:
        if isinstance(self.model, Imported):
            return self.model.arithmetic.divisor
        return 1 if isinstance(self.model, Additive) else len(self.trees)

    def tolerance(self, values: Sequence[Output], expected: Output) -> float:
        """The most that summing these leaves in float32, in any order, could change the output."""
        model = self.model
        base = model.base if isinstance(model, Additive) else (0.0,)
        size = max(map(abs, base)) + fsum(max(map(abs, value)) for value in values)
        error = (len(values) + 4) * SINGLE_ROUNDING * size
        if model.schema.labels:
            return error * max(self.slope, 1) / self.divisor + 8 * SINGLE_ROUNDING
        if isinstance(model, Additive) and model.link != "identity":
            (score,) = self.scores(values)
            error = max(
                abs(model.output((score + step,))[0] - expected[0]) for step in (error, -error)
            )
            return error + 8 * SINGLE_ROUNDING * max(abs(expected[0]), model.link == "logistic")
        return error / self.divisor
