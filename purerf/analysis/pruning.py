"""The pruning path of a tree, and the choice of a point on it by cross-validation."""

from fractions import Fraction
from functools import partial
from itertools import pairwise
from math import sqrt
from typing import Unpack

from attrs import evolve, field, frozen

from purerf.analysis.sampling import fold_rows
from purerf.analysis.scores import LOSSES, Metric, metric_for, rounded, score
from purerf.analysis.spread import Spread, spread_of
from purerf.analysis.validation import over_folds
from purerf.api import parameters
from purerf.api.parameters import GrowthOptions
from purerf.fast.search import fast_search
from purerf.spec.data import Dataset, samples_of, usable_rows
from purerf.spec.errors import ParameterError
from purerf.spec.grow import DecisionTree, grow
from purerf.spec.impurity import IMPURITY, shares_of
from purerf.spec.keys import Key
from purerf.spec.logarithms import Exact
from purerf.spec.prune import Prunable, least_price, links, pruned, weakest_links

MOST_CANDIDATES = 50


@frozen
class PruningStep:
    """From this alpha up to the next, the best subtree has so many leaves and so much impurity."""

    alpha: float
    leaves: int
    impurity: float


def pruning_path(
    data: Dataset, key: Key | None = None, **options: Unpack[GrowthOptions]
) -> list[PruningStep]:
    """Every best subtree of `fit_tree(data, key, **options)`, from alpha 0 to the lone root.

    Each alpha is rounded up, so `ccp_alpha=step.alpha` gives exactly that step's tree.

    >>> path = pruning_path(rf.regression([[0], [1], [2], [3]], [0, 2, 9, 9]))
    >>> [(step.alpha, step.leaves) for step in path]
    [(0.0, 3), (0.5, 2), (16.0, 1)]
    """
    tree, root = _grown(data, key, options)
    shares = shares_of(samples_of(data, usable_rows(data)))
    impurity = _as_fraction(IMPURITY[tree.growth.criterion](shares))
    steps: dict[float, PruningStep] = {}
    count = 1
    for link in reversed(weakest_links(root)):  # From the root outward.
        alpha = least_price(link)
        steps.setdefault(alpha, PruningStep(alpha, count, max(0.0, rounded(impurity))))
        count, impurity = count + link.size, impurity - _as_fraction(link.size * link.strength)
    steps.setdefault(0.0, PruningStep(0.0, count, max(0.0, rounded(impurity))))
    return list(reversed(steps.values()))


def _as_fraction(number: Exact) -> Fraction:
    """A running sum of exact logarithms would grow with every step, and it is only reported."""
    return number if isinstance(number, Fraction) else Fraction(float(number))


def _grown(data: Dataset, key: Key | None, options: GrowthOptions) -> tuple[DecisionTree, Prunable]:
    parameters.check_dataset(data)
    growth = parameters.checked_growth(data.schema, options)
    parameters.check_draws(key, growth, data.schema)
    if growth.ccp_alpha is not None:
        raise ParameterError("ccp_alpha is what this finds, so it cannot be given")
    search = fast_search(data, growth)(usable_rows(data))
    root = grow(search, growth, len(data.schema.features), key)
    return DecisionTree(data.schema, growth, key, root), links(search, root)


@frozen
class AlphaChoice:
    """The alpha to use, and the validation behind it."""

    alpha: float
    """The largest whose score is within one standard error of the best: the simplest tree."""
    best_alpha: float
    """The one of best mean score."""
    metric: Metric
    candidates: dict[float, Spread] = field(repr=False)


def choose_ccp_alpha(
    data: Dataset,
    key: Key,
    *,
    n_splits: int = 5,
    n_repeats: int = 1,
    metric: Metric | None = None,
    **options: Unpack[GrowthOptions],
) -> AlphaChoice:
    """Cross-validate the steps of the pruning path, each at the geometric mean of its alphas.

    A long path is thinned to 50 candidates, spaced evenly in the logarithm of their leaf counts.

    >>> data = rf.classification([[x] for x in range(40)], "a" * 20 + "b" * 20)
    >>> rf.fit_tree(data, ccp_alpha=choose_ccp_alpha(data, Key(0)).alpha)
    <DecisionTree: classification, leaves=2, depth=1>
    """
    folds, chosen = fold_rows(data, key, n_splits, n_repeats), metric_for(data, metric)
    draws = options.get("max_features") is not None or options.get("splitter") == "random"
    alphas = _candidates(pruning_path(data, key if draws else None, **options))
    (by_fold,) = over_folds([partial(_scores, alphas, chosen, options, draws)], data, key, folds)
    candidates = dict(zip(alphas, map(spread_of, zip(*by_fold))))
    loss = {a: spread.mean * (1 if chosen in LOSSES else -1) for a, spread in candidates.items()}
    best = min(reversed(alphas), key=loss.__getitem__)
    allowed = loss[best] + candidates[best].deviation / sqrt(n_splits)
    return AlphaChoice(
        max([best, *(a for a in alphas if loss[a] <= allowed)]), best, chosen, candidates
    )


def _candidates(path: list[PruningStep]) -> list[float]:
    means = [sqrt(one.alpha) * sqrt(other.alpha) for one, other in pairwise(path)]
    means.append(path[-1].alpha)
    if len(path) > MOST_CANDIDATES:
        sizes = (
            path[0].leaves ** (step / (MOST_CANDIDATES - 1)) for step in range(MOST_CANDIDATES)
        )
        means = [
            next(m for m, at in zip(means, path) if at.leaves <= round(size)) for size in sizes
        ]
    return sorted({min(mean, 2.0**1022) for mean in means})


def _scores(
    alphas: list[float],
    metric: Metric,
    options: GrowthOptions,
    draws: bool,
    train: Dataset,
    test: Dataset,
    key: Key,
) -> list[float]:
    tree, root = _grown(train, key if draws else None, options)
    return [score(evolve(tree, root=pruned(root, alpha)), test, metric) for alpha in alphas]
