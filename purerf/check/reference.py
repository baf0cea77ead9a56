"""The model's side of a comparison: its answers, how it reaches them, and what rounding can do.

Every model is treated as a link applied to scores, each a base score plus weighted leaves.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import inf, isnan
from typing import NamedTuple, TypeAlias

from attrs import evolve, frozen

from purerf.api.predict import unchecked_outputs
from purerf.fast import Walk, probe_of, summed, walk_of
from purerf.spec.boosting.sums import Link, Scores, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Row, Schema
from purerf.spec.explanations.linear import LinearForm, linear_form
from purerf.spec.predict import Output, Vote, leaf_for
from purerf.spec.questions import Question, goes_left
from purerf.spec.support.arithmetic import finite_float
from purerf.spec.tree import Leaf, Tree, from_preorder, leaves, preorder
from purerf.tolerance import link_error, sum_error

# Given a position in a tree, its question and a row: whether the row goes left.
Routing: TypeAlias = Callable[[int, Question, Row], bool]


class Address(NamedTuple):
    """A node, by its tree and its position in that tree's preorder."""

    tree: int
    node: int


class ScoreTotals(NamedTuple):
    """One row's scores, and the most that the terms of one score add up to without their signs."""

    scores: Scores
    magnitude: float


@frozen(eq=False)
class Reference:
    """A model that another is compared with."""

    model: Model

    @property
    def schema(self) -> Schema:
        return self.model.schema

    @property
    def trees(self) -> Sequence[Tree]:
        return self.model.trees

    @property
    def unit(self) -> str:
        """What a report calls one number of the output."""
        return "a class probability" if self.schema.labels else "a prediction"

    @cached_property
    def as_sum(self) -> Sum:
        """The model's combination. A vote is a sum that starts from zero."""
        if isinstance(combination := self.model.combination, Sum):
            return combination
        return Sum((0.0,) * self.schema.output_size, divisor=len(self.trees))

    @cached_property
    def link(self) -> Link:
        return self.as_sum.link

    @cached_property
    def form(self) -> LinearForm:
        """The model without its link. A factor of the link is in the weights."""
        combination = self.model.combination
        if isinstance(combination, Vote):
            return linear_form(self.model)
        unlinked, schema = evolve(combination, link="identity"), evolve(self.schema, labels=())
        return linear_form(evolve(self.model, combination=unlinked, schema=schema))

    @cached_property
    def base(self) -> Scores:
        return tuple(map(finite_float, self.form.base))

    def scores_of(self, tree: int) -> range:
        """The scores that a tree adds to."""
        first = self.form.terms[tree].first_score
        return range(first, first + self._leaf_size)

    @cached_property
    def rounds(self) -> int:
        """How many leaves add to each score."""
        return self.model.rounds

    @cached_property
    def _leaf_size(self) -> int:
        return len(self.base) // self.model.trees_per_round

    def linked(self, scores: Scores) -> Output:
        """The output for some scores."""
        return self._link_alone.output(scores, len(self.schema.labels))

    @cached_property
    def _link_alone(self) -> Sum:
        return Sum(self.base, self.link, labels_by=self.as_sum.labels_by)

    def outputs(self, rows: Sequence[Row]) -> list[Output]:
        return unchecked_outputs(self.model, rows)

    def scores(self, row: Row) -> Scores:
        """A row's scores just before the link, in the model's own arithmetic."""
        combination = self.model.combination
        if isinstance(combination, Vote):
            return self.outputs([row])[0]
        sums = combination.added(combination.base, list(self.stored(row)))
        return tuple(combination.scale * (total / combination.divisor) for total in sums)

    def output_at(self, leaf: int) -> Output:
        """The output of a model of one tree, for the rows that reach the leaf at a position."""
        node, combination = self.nodes[0][leaf], self.model.combination
        assert isinstance(node, Leaf)
        if isinstance(combination, Vote):
            return node.value
        scores = combination.added(combination.base, node.value)
        return combination.output(scores, len(self.schema.labels))

    def weighted(self, tree: int, leaf: Leaf) -> list[float]:
        """What a leaf adds to the scores of its tree."""
        weight = self.weights[tree]
        return [weight * number for number in leaf.value]

    @cached_property
    def weights(self) -> list[float]:
        return [float(term.weight) for term in self.form.terms]

    @cached_property
    def _walks(self) -> list[Walk]:
        def walk(index: int, tree: Tree) -> Walk:
            return walk_of(tree, len(self.schema.features), lambda leaf: self.weighted(index, leaf))

        return [walk(index, term.tree) for index, term in enumerate(self.form.terms)]

    def addends(self, row: Row) -> list[list[float]]:
        """For each score, its base and then the weighted leaves that a row reaches."""
        flat: list[float] = summed(self._walks, probe_of(self.model.read(row)), list(self.base))
        return [flat[score :: len(self.base)] for score in range(len(self.base))]

    def totals(self, row: Row) -> ScoreTotals:
        addends = self.addends(row)
        magnitude = max(sum(map(abs, numbers)) for numbers in addends)
        return ScoreTotals(tuple(map(sum, addends)), magnitude)

    @cached_property
    def _ranges(self) -> list[list[tuple[float, float]]]:
        """For each score, the least and the greatest that each of its terms can be."""
        ranges = [[(score, score)] for score in self.base]
        for index, term in enumerate(self.form.terms):
            columns = zip(*(self.weighted(index, leaf) for leaf in leaves(term.tree)))
            for score, column in zip(self.scores_of(index), columns):
                ranges[score].append((min(column), max(column)))
        return ranges

    @cached_property
    def magnitude(self) -> float:
        """A bound on the magnitude of any row's totals."""
        return max(sum(max(-low, high) for low, high in terms) for terms in self._ranges)

    @cached_property
    def score_range(self) -> float:
        """A bound on how much a score can differ between two rows."""
        return max(sum(high - low for low, high in terms) for terms in self._ranges)

    def score_error(self, magnitude: float, rounding: float) -> float:
        """The most that storing, weighting and adding leaves, in any order, can change a score."""
        return sum_error(self.rounds, magnitude, rounding)

    def output_error(self, scores: Scores, error: float, rounding: float) -> float:
        """The most that an error in the scores, and a link of this precision, change an output."""
        if self.link == "identity":
            return error + 2 * rounding if self.schema.labels else error
        steps = [error] * len(scores)
        if self.link == "softmax":  # The largest probability is the most sensitive one.
            steps = [-error] * len(scores)
            steps[scores.index(max(scores))] = error
        output = self.linked(scores)
        moved = (tuple(s + sign * step for s, step in zip(scores, steps)) for sign in (1, -1))
        # Runtimes compute a probability to a few roundings of 1, however small it is.
        size = 1.0 if self.link in ("logistic", "softmax") else max(map(abs, output))
        found = max(distance(output, self.linked(one)) for one in moved) + link_error(
            size, rounding
        )
        return found if found < inf else 0.0

    @cached_property
    def nodes(self) -> list[list[Leaf | Question]]:
        """Each tree in preorder. Under hard voting, a leaf holds its vote."""
        return [preorder(term.tree) for term in self.form.terms]

    @cached_property
    def rights(self) -> list[dict[int, int]]:
        return list(map(right_sides, self.nodes))

    def path(self, row: Row, tree: int, routing: Routing | None = None) -> list[int]:
        """The nodes that a row passes, ending in its leaf. The row has been read already."""
        nodes, rights, path = self.nodes[tree], self.rights[tree], [0]
        while not isinstance(node := nodes[at := path[-1]], Leaf):
            left = routing(at, node, row) if routing else goes_left(node, row)
            path.append(at + 1 if left else rights[at])
        return path

    def stored(self, row: Row) -> Iterator[float]:
        """The numbers in the leaves that a row reaches."""
        seen = self.model.read(row)
        return (number for tree in self.trees for number in leaf_for(tree, seen).value)

    def questions(self, row: Row) -> Iterator[tuple[Address, Question]]:
        """Every question that a row is asked."""
        seen = self.model.read(row)
        for tree, nodes in enumerate(self.nodes):
            for at in self.path(seen, tree):
                if not isinstance(node := nodes[at], Leaf):
                    yield Address(tree, at), node

    def rerouted(self, row: Row, scores: Scores, trees: Sequence[int], routing: Routing) -> Output:
        """The output of a row that has these scores, if some trees routed it in another way."""
        seen, changed = self.model.read(row), list(scores)
        for tree in trees:
            for sign, how in (-1, None), (1, routing):
                leaf = self.nodes[tree][self.path(seen, tree, how)[-1]]
                assert isinstance(leaf, Leaf)
                for score, number in zip(self.scores_of(tree), self.weighted(tree, leaf)):
                    changed[score] += sign * number
        return self.linked(tuple(changed))

    def after_wrong_turn(self, row: Row, scores: Scores, address: Address) -> Output:
        """The output of a row that has these scores, if it went the other way at one node."""

        def routing(at: int, question: Question, seen: Row) -> bool:
            return goes_left(question, seen) != (at == address.node)

        return self.rerouted(row, scores, [address.tree], routing)


def right_sides(nodes: Sequence[Leaf | Question]) -> dict[int, int]:
    """For each branch of a tree in preorder, the position of its right side."""
    rights, waiting = {}, []
    for at, node in enumerate(nodes):
        if not isinstance(node, Leaf):
            waiting.append(at)
        elif waiting:
            rights[waiting.pop()] = at + 1
    return rights


def distance(one: Output, other: Output) -> float:
    """The largest difference between two outputs. NaN is infinitely far from anything."""
    if one == other:
        return 0.0
    gaps = [0.0 if a == b else abs(a - b) for a, b in zip(one, other)]
    return inf if isnan(sum(gaps)) else max(gaps)


def with_nodes(model: Model, change: Callable[[Leaf | Question], Leaf | Question]) -> Model:
    """A model with each of its nodes changed."""
    trees = (from_preorder(list(map(change, preorder(tree)))) for tree in model.trees)
    return evolve(model, trees=tuple(trees))
