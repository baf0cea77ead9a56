"""The highest value of one number of a model's output, or of the difference of two models' scores.

The search finds boxes of high scores, and prediction then gives each box's very value.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from math import exp, fsum, inf, log
from typing import NamedTuple

from attrs import evolve, frozen

from purerf.check.inputs.boxes import BoxedTree
from purerf.check.inputs.domains import Scope, made_usual
from purerf.check.inputs.ordinary_rows import scattered_rows
from purerf.check.inputs.values import Values, plainest_row, values_by_feature
from purerf.check.proofs.bounding import Remainder, differences_in
from purerf.check.proofs.contrasts import Contrast, contrasts_for, output_error, rounding_of_scores
from purerf.check.proofs.search import (
    MOST_TRIES,
    Budget,
    BudgetError,
    Function,
    Piece,
    Total,
    boxes_above,
)
from purerf.check.proofs.shared_inputs import ModelPair
from purerf.check.proofs.tree_matching import terms_of
from purerf.check.reference import Reference
from purerf.spec.boosting.sums import Sum, linked
from purerf.spec.data import Row
from purerf.spec.tree import Leaf


@frozen
class Attained:
    """A row, and the value that it has."""

    row: Row
    value: float


class Peak(NamedTuple):
    """The highest or lowest row that was found, and a proven limit on every other."""

    best: Attained
    limit: float
    is_complete: bool


@frozen
class Landscape:
    """A number that never falls as the total of some functions of the row rises."""

    values: Mapping[int, Values]
    starts: Sequence[Row]
    """Ordinary rows, in case the search is cut short before it finds better ones."""
    functions: Sequence[Function]
    value_at: Callable[[Row], float]
    """The number, as prediction gives it."""
    error: float
    """The most that rounding can move the total by."""
    limit_for: Callable[[float], float]
    """The most that the number can be, given a total that allows for that rounding."""
    total: Total = sum
    is_flat: bool = True
    """Whether rows that have the same piece of every function also round alike."""


def peak_of(landscape: Landscape, sign: int, budget: Budget) -> Peak:
    """With -1, the functions and `limit_for` must be those of the number's negative.

    A box whose total is just short of the highest may still round higher, so some of those are
    tried too. If there are too many, the limit allows for rounding instead.
    """
    values, near = landscape.values, 2 * landscape.error
    usual, highest, ties = plainest_row(values, {}), -inf, 0
    starts = (Attained(row, landscape.value_at(row)) for row in (usual, *landscape.starts))
    best = max(starts, key=lambda one: sign * one.value)

    def level() -> float:
        return highest - near if ties <= MOST_TRIES else highest + near

    unsearched = -inf
    try:
        for total, box in boxes_above(landscape.functions, level, budget, landscape.total):
            ties = 0 if total > highest + near else ties + 1
            highest, row = max(highest, total), plainest_row(values, box)
            if sign * (value := landscape.value_at(row)) > sign * best.value:
                best = Attained(row, value)
    except BudgetError as error:
        unsearched = error.bound
    limit = best.value
    if ties > MOST_TRIES or unsearched > -inf or not landscape.is_flat:
        limit = sign * landscape.limit_for(max(unsearched, highest + near) + landscape.error)
    is_complete = unsearched <= highest + near or limit == best.value
    row = made_usual(best.row, usual, lambda plainer: landscape.value_at(plainer) == best.value)
    return Peak(Attained(row, best.value), limit, is_complete)


def output_peaks(reference: Reference, scope: Scope, output: int, budget: Budget) -> list[Peak]:
    """The lowest and the highest of one number of a model's output."""
    values, starts = values_by_feature(scope), scattered_rows(reference, scope)
    scores, peaks = _score_functions(reference, values), []
    contrasts, every = contrasts_for(reference, output), range(len(scores))
    signs = dict(pair for contrast in contrasts for pair in contrast.signs(every))
    for sign in -1, 1:
        landscape = Landscape(
            values,
            starts,
            [_times(sign * signs[at], function) for at in signs for function in scores[at]],
            lambda row: reference.outputs([row])[0][output],
            min(len(signs), 2) * rounding_of_scores(reference),
            partial(_output_limit, reference, output, sign),
            partial(_log_odds, sign, len(scores[0])) if len(contrasts) > 1 else sum,
        )
        peaks.append(peak_of(landscape, sign, budget.part(2)))
    return peaks


def _score_functions(reference: Reference, values: Mapping[int, Values]) -> list[list[Function]]:
    """For each score, its base and then what each of its trees adds."""
    found: list[list[Function]] = [[[Piece(base, {})]] for base in reference.base]
    for index, nodes in enumerate(reference.nodes):
        leaves = [
            (reference.weighted(index, node), box)
            for at, box in BoxedTree(nodes, values).reachable({})
            if isinstance(node := nodes[at], Leaf)
        ]
        for at, score in enumerate(reference.scores_of(index)):
            found[score].append([Piece(numbers[at], box) for numbers, box in leaves])
    return found


def _times(sign: int, function: Function) -> Function:
    return [Piece(sign * value, box) for value, box in function]


def _log_odds(sign: int, size: int, terms: Iterable[float]) -> float:
    """Under softmax, from `size` terms of a class's score, and as many of each other's negative."""
    listed = list(terms)
    own, *others = (sum(listed[start : start + size]) for start in range(0, len(listed), size))
    rivals = [-sign * other for other in others]
    return own - sign * (max(rivals) + log(fsum(exp(one - max(rivals)) for one in rivals)))


def _output_limit(reference: Reference, output: int, sign: int, total: float) -> float:
    score, is_complement = sign * total, len(reference.base) < len(reference.schema.labels)
    if reference.link == "softmax":
        value = linked("logistic", score)
    elif is_complement and output == 0:
        value = 1 - linked(reference.link, -score)
    else:
        value = linked(reference.link, score)
    value += sign * output_error(reference, abs(value))
    if reference.link in ("logistic", "softmax") or _are_probabilities(reference):
        value = min(max(value, 0.0), 1.0)
    return sign * value


def _are_probabilities(reference: Reference) -> bool:
    """Whether the model averages probabilities in doubles, which never passes 0 or 1."""
    combination, nodes = reference.as_sum, chain.from_iterable(reference.nodes)
    is_mean = combination == Sum(
        (0.0,) * len(reference.schema.labels), divisor=len(reference.trees)
    )
    numbers = (number for node in nodes if isinstance(node, Leaf) for number in node.value)
    return is_mean and all(0 <= number <= 1 for number in numbers)


def difference_peaks(pair: ModelPair, contrasts: Sequence[Contrast], budget: Budget) -> list[Peak]:
    """The lowest and the highest of a contrast of the first model minus one of the second.

    Trees that are alike are subtracted from each other first, so what they share cancels.
    """
    values, sides = pair.values(pair.listed()), (pair.one, pair.other)
    ours, theirs = (
        terms_of(side, own, [one])[0] for side, own, one in zip(sides, values, contrasts)
    )
    bases = [_contrast_of(one, side.base) for side, one in zip(sides, contrasts)]
    functions: list[Function] = [[Piece(bases[0] - bases[1], {})]]
    for difference in differences_in(Remainder(ours, theirs, []), values):
        shift = difference.constant.value
        functions.append([Piece(gap.value + shift, gap.box) for gap in difference.gaps()])

    varying = [one for one in functions if len({piece.value for piece in one}) > 1]
    constants = [one for one in functions if len({piece.value for piece in one}) == 1]
    functions = [[Piece(fsum(one[0].value for one in constants), {})], *varying]

    def value_at(row: Row) -> float:
        first, second = pair.one.scores(row), pair.other.scores(pair.translated(row))
        return _contrast_of(contrasts[0], first) - _contrast_of(contrasts[1], second)

    error = 2 * sum(map(rounding_of_scores, sides))
    is_flat = all(len(one) == 1 for one in constants)
    starts = list(filter(pair.accepts, scattered_rows(pair.one, pair.scope)))
    rising = Landscape(values[0], starts, functions, value_at, error, float, is_flat=is_flat)
    falling = evolve(rising, functions=[_times(-1, one) for one in functions])
    return [peak_of(falling, -1, budget.part(2)), peak_of(rising, 1, budget.part(2))]


def _contrast_of(contrast: Contrast, scores: Sequence[float]) -> float:
    terms = (sign * scores[at] for at, sign in contrast.signs(range(len(scores))))
    return contrast.constant + sum(terms)
