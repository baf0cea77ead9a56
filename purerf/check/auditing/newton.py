"""The ledger of second-order boosting (Chen and Guestrin, 2016), as XGBoost and LightGBM do it.

With G and H a node's sums of gradients and hessians, and T the sum G moved toward zero by
`reg_alpha`, its leaf is -T / (H + lambda) and its score is T**2 / (H + lambda). A split gains
the scores of its sides, less its node's. Neither library halves that, so nor does this.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from math import frexp, fsum, ldexp
from operator import not_

from attrs import evolve, frozen

from purerf.backends.recipe import Recipe
from purerf.check.auditing.ledgers import Node
from purerf.check.auditing.rivals import same_sides
from purerf.spec.data import Value
from purerf.spec.questions import AtMost, IsMissing, Question, goes_left
from purerf.spec.search import Split
from purerf.spec.splits import threshold_between

# Sums are kept as integers, with this many bits below the largest number. That is exact for any
# within 2**-107 of it, and keeps their squares within the range of a float.
BITS = 160


@frozen
class NewtonLedger:
    """One tree's gradients and hessians, as whole multiples of a unit each."""

    columns: Sequence[Sequence[Value]]
    gradients: list[int]
    gradient_unit: Fraction
    hessians: list[int]
    hessian_unit: Fraction
    alpha: int
    penalty: int
    least_rows: int
    noise: Fraction
    """The size of a row's error in its gradient that does not shrink with the gradient."""
    least_weight: Fraction = Fraction(0)

    @property
    def root(self) -> Node:
        return self.node_of(list(range(len(self.gradients))))

    def node_of(self, rows: list[int]) -> Node:
        """Some rows and their two sums."""
        return rows, tuple(
            sum(map(one.__getitem__, rows)) for one in (self.gradients, self.hessians)
        )

    def divide(self, node: Node, question: Question) -> tuple[Node, Node]:
        column = self.columns[question.feature]
        alone = evolve(question, feature=0)
        answers = [goes_left(alone, (column[row],)) for row in node[0]]
        left = self.node_of(list(compress(node[0], answers)))
        rest = list(compress(node[0], map(not_, answers)))
        return left, (rest, (node[1][0] - left[1][0], node[1][1] - left[1][1]))

    def count(self, node: Node) -> int:
        return len(node[0])

    def weight(self, node: Node) -> Fraction:
        return Fraction(node[1][1] * self.hessian_unit)

    def is_pure(self, node: Node) -> bool:
        gradient, hessian = node[1]
        return all(
            self.gradients[row] * hessian == self.hessians[row] * gradient for row in node[0]
        )

    def varies(self, node: Node, feature: int) -> bool:
        return len({self.columns[feature][row] for row in node[0]}) > 1

    def _shrunk(self, gradient: int) -> int:
        return max(abs(gradient) - self.alpha, 0)

    def _score(self, gradient: int, hessian: int) -> Fraction:
        return Fraction(self._shrunk(gradient) ** 2, hessian + self.penalty or 1)

    def gain(self, left: Node, right: Node) -> Fraction:
        parent = self._score(left[1][0] + right[1][0], left[1][1] + right[1][1])
        gained = self._score(*left[1]) + self._score(*right[1]) - parent
        return gained * self.gradient_unit**2 / self.hessian_unit

    def exceeds(self, one: Split[Node], other: Split[Node]) -> bool:
        return not same_sides(one, other) and self.gain(*one[1:]) > self.gain(*other[1:])

    def step(self, node: Node) -> tuple[Fraction, Fraction]:
        """A leaf's value before the learning rate, and the size of what it averages."""
        (gradient, hessian), rows = node[1], node[0]
        divisor = (hessian + self.penalty or 1) * self.hessian_unit
        step = self._shrunk(gradient) * (-1 if gradient > 0 else 1) * self.gradient_unit / divisor
        size = sum(abs(self.gradients[row]) for row in rows) * self.gradient_unit
        return step, (size + len(rows) * self.noise) / divisor * (1 + abs(step) * bool(self.noise))

    def impurity(self, node: Node) -> Fraction:
        mean = node[1][0] / (node[1][1] or 1)
        pairs = ((self.gradients[row], self.hessians[row]) for row in node[0])
        spread = fsum(
            (gradient - mean * hessian) ** 2 / hessian for gradient, hessian in pairs if hessian
        )
        return Fraction(spread) * self.gradient_unit**2 / self.hessian_unit

    def scale(self, node: Node) -> Fraction:
        largest = (
            self.impurity(node) + self._score(*node[1]) * self.gradient_unit**2 / self.hessian_unit
        )
        return largest + len(node[0]) * self.noise

    def best(self, node: Node, features: Sequence[int]) -> Split[Node] | None:
        """Each float score is a sum of two rounded quotients, so only the nearest need be exact."""
        found: list[tuple[float, int, int, Question]] = []
        for feature in features:
            found += self._contenders(node, feature, found[-1][0] if found else -1.0)
        if not found:
            return None
        (gradient, hessian), floor = node[1], max(one[0] for one in found) * (1 - 1e-14)
        near = [one for one in found if one[0] >= floor]
        question = (
            near[0][3]
            if len(near) == 1
            else max(
                near,
                key=lambda one: (
                    self._score(*one[1:3]) + self._score(gradient - one[1], hessian - one[2])
                ),
            )[3]
        )
        return question, *self.divide(node, question)

    def _contenders(
        self, node: Node, feature: int, best: float
    ) -> Iterator[tuple[float, int, int, Question]]:
        """The legal splits of one feature that come close to the best, with their left sums."""
        column, (rows, (all_gradient, all_hessian)) = self.columns[feature], node
        order = sorted([row for row in rows if column[row] is not None], key=column.__getitem__)
        missing = [row for row in rows if column[row] is None] if len(order) < len(rows) else []
        gradients, hessians, alpha, penalty = (
            self.gradients,
            self.hessians,
            self.alpha,
            self.penalty,
        )
        lightest = max(-(-self.least_weight // self.hessian_unit), 1 - penalty)
        heaviest, last, near = all_hessian - lightest, len(rows) - self.least_rows, []
        floor = best * (1 - 1e-14)
        for line in [missing + order, order + missing] if missing else [order]:
            gradient, hessian, previous = 0, 0, column[line[0]]
            for position, row in enumerate(line):
                if column[row] != previous:
                    if self.least_rows <= position <= last and lightest <= hessian <= heaviest:
                        left, right = gradient, all_gradient - gradient
                        if alpha:
                            left, right = self._shrunk(left), self._shrunk(right)
                        score = float(left) ** 2 / (hessian + penalty) + float(right) ** 2 / (
                            all_hessian - hessian + penalty
                        )
                        if score >= floor:
                            floor = max(floor, score * (1 - 1e-14))
                            near.append((score, gradient, hessian, previous, column[row], line[0]))
                    previous = column[row]
                gradient += gradients[row]
                hessian += hessians[row]
        for score, gradient, hessian, below, above, first in near:
            if score >= floor:
                question: Question = IsMissing(feature)
                if None not in (below, above):
                    question = AtMost(
                        feature, threshold_between(below, above, "midpoint"), column[first] is None
                    )
                yield score, gradient, hessian, question


def newton_ledger(
    columns: Sequence[Sequence[Value]],
    gradients: Sequence[float],
    hessians: Sequence[float],
    recipe: Recipe,
    noise: float,
) -> NewtonLedger:
    """The ledger of one tree. Unless its hessians add up exactly, no split is demanded of a
    backend that only just reaches `min_child_weight`, since rounding may have ruled it out."""
    exact = all((hessian * 1024).is_integer() for hessian in hessians)
    (*whole_gradients, alpha), gradient_unit = _whole([*gradients, recipe.reg_alpha])
    (*whole_hessians, penalty), hessian_unit = _whole([*hessians, recipe.reg_lambda])
    return NewtonLedger(
        columns,
        whole_gradients,
        gradient_unit,
        whole_hessians,
        hessian_unit,
        alpha,
        penalty,
        max(recipe.min_samples_leaf, 1),
        Fraction(noise),
        Fraction(recipe.min_child_weight * (1 if exact else 1 + 1e-5)),
    )


def _whole(numbers: Sequence[float]) -> tuple[list[int], Fraction]:
    exponent = frexp(max(map(abs, numbers)))[1] - BITS
    return [round(ldexp(number, -exponent)) for number in numbers], Fraction(2) ** exponent
