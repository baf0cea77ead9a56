"""Impurity importance: how much impurity the questions about each feature removed.

For a boosted model that is the importance by gain. It needs no data. It favours features with
many distinct values, which offer more chances to fit noise.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from math import dist, frexp, fsum, ldexp, log
from typing import NamedTuple, TypeAlias

from purerf.analysis.float_range import (
    SMALLEST_RANGE,
    TOO_LARGE,
    TOO_SMALL,
    finite,
    refusing_overflow,
    rounded,
)
from purerf.api.isolation import check_has_target
from purerf.api.predict import check_model
from purerf.fast.explaining import has_cover
from purerf.spec.advanced_trees.other_criteria import Poisson
from purerf.spec.boosting.losses import SquaredLoss
from purerf.spec.complete_models.model import AdaBoost, Model
from purerf.spec.explanations.linear import linear_form
from purerf.spec.impurity import Entropy, Gini, SquaredError
from purerf.spec.predict import Output, Vote
from purerf.spec.questions import Question
from purerf.spec.support.arithmetic import exact_sum
from purerf.spec.support.errors import DataError, ParameterError
from purerf.spec.tree import Leaf, Tree, fold, leaves, preorder

# A branch's feature, and what the branch removed from the impurity of its whole tree.
# This and the next are bare tuples because one is made for every node.
Gain: TypeAlias = tuple[int, float]

# A subtree's cover, and the mean of its leaves.
_Summary: TypeAlias = tuple[float, Output]


def impurity_importance(model: Model, *, normalize: bool = True) -> dict[str, float]:
    """Each feature's decrease in impurity, as a fraction of the total, in column order.

    With `normalize=False` it is in the criterion's own units: the mean over a forest's trees, or
    the sum over a boosted model's. A model whose splits gain nothing gives all zeros.

    >>> import purerf as rf
    >>> tree = rf.fit_tree(rf.regression([[0, 7], [1, 7]], [0, 10]))
    >>> rf.impurity_importance(tree), rf.impurity_importance(tree, normalize=False)
    ({'x0': 1.0, 'x1': 0.0}, {'x0': 25.0, 'x1': 0.0})
    """
    check_model(model)
    check_has_target(model, "importance by impurity")
    by_tree, unit = _derived_gains(model) if model.gains is None else (_recorded_gains(model), 1)
    weights, divisor = _tree_weights(model)
    by_feature: list[list[float]] = [[] for _ in model.schema.features]
    for weight, gains in zip(weights, by_tree):
        for feature, gain in gains:
            by_feature[feature].append(weight * gain)
    with refusing_overflow():
        totals = [max(0.0, finite(fsum(parts))) for parts in by_feature]  # Rounding may go below 0.
        factor = 1 / Fraction(fsum(totals) or 1) if normalize else unit / divisor
    return {name: rounded(Fraction(x) * factor) for name, x in zip(model.schema.names, totals)}


def _tree_weights(model: Model) -> tuple[Sequence[float], Fraction]:
    """Each tree's weight, and what divides the weighted sum."""
    combination, equal = model.combination, [1.0] * len(model.trees)
    if isinstance(combination, Vote):
        weights: Sequence[float] = combination.tree_weights or equal
    elif isinstance(model, AdaBoost):  # An imported one holds each tree's weight in its leaves.
        weights = [max(leaves(tree)[0].value) for tree in model.trees]
    else:
        return equal, Fraction(combination.divisor)
    return weights, exact_sum(weights)


def _recorded_gains(model: Model) -> Iterator[list[Gain]]:
    amounts = [abs(amount) for gains in model.gains or () for amount in gains]
    if any(amount >= sys.float_info.max for amount in amounts):
        raise DataError(TOO_LARGE)
    if amounts and max(amounts) < SMALLEST_RANGE**2 and 0 < _largest_leaf(model) < SMALLEST_RANGE:
        raise DataError(TOO_SMALL)
    for tree, gains in zip(model.trees, model.gains or ()):
        features = [node.feature for node in preorder(tree) if not isinstance(node, Leaf)]
        yield list(zip(features, gains))


def _largest_leaf(model: Model) -> float:
    return max(max(map(abs, leaf.value)) for tree in model.trees for leaf in leaves(tree))


def _derived_gains(model: Model) -> tuple[Iterator[list[Gain]], Fraction]:
    """Where leaves hold means, the gains follow from them. They come with their unit."""
    training = model.training
    measure = _MEASURES.get(type(training.criterion))
    on_residuals = training.method == "residuals" and type(training.loss) is SquaredLoss
    are_means = training.method in ("cart", "adaboost") or on_residuals
    if measure is None or not are_means or (model.source and not has_cover(linear_form(model))):
        raise ParameterError(
            "this model does not record the gains of its splits; use permutation_importance"
        )
    # Scale the leaves to about 1, so that no square overflows.
    exponent = frexp(_largest_leaf(model))[1] if model.schema.task == "regression" else 0
    unit = Fraction(2) ** (exponent * measure.degree) / (len(model.schema.targets) or 1)
    if on_residuals:
        unit /= Fraction(training.learning_rate) ** 2
    return (_gains_of(tree, measure.divergence, exponent) for tree in model.trees), unit


def _gains_of(
    tree: Tree, divergence: Callable[[Output, Output], float], exponent: int
) -> list[Gain]:
    """A split removes the cover-weighted divergence of its two sides' means from its own."""
    gains = []

    def on_leaf(leaf: Leaf) -> _Summary:
        return leaf.cover, tuple([ldexp(number, -exponent) for number in leaf.value])

    def on_branch(question: Question, left: _Summary, right: _Summary) -> _Summary:
        (left_cover, left_mean), (right_cover, right_mean) = left, right
        cover = left_cover + right_cover
        fraction = right_cover / cover if cover else 0.0
        mean = tuple([a + fraction * (b - a) for a, b in zip(left_mean, right_mean)])
        gain = left_cover * divergence(left_mean, mean) + right_cover * divergence(right_mean, mean)
        gains.append((question.feature, gain))
        return cover, mean

    fold(tree, on_leaf, on_branch)
    return gains


def _squared_distance(side: Output, parent: Output) -> float:
    return dist(side, parent) ** 2


def _relative_entropy(side: Output, parent: Output) -> float:
    """In natural units. It is also half the Poisson deviance, since the means balance."""
    return fsum([p * (log(p) - log(q)) for p, q in zip(side, parent) if p > 0 and q > 0])


class _Measure(NamedTuple):
    divergence: Callable[[Output, Output], float]
    degree: int
    """Doubling the targets multiplies the divergence by 2 to this power."""


_MEASURES: dict[type, _Measure] = {
    Gini: _Measure(_squared_distance, 2),
    SquaredError: _Measure(_squared_distance, 2),
    Entropy: _Measure(lambda side, parent: _relative_entropy(side, parent) / log(2), 1),
    Poisson: _Measure(_relative_entropy, 1),
}
