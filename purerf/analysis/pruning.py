"""The pruning path of a tree, and the choice of a point on it by cross-validation."""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import sqrt
from typing import Unpack

from attrs import evolve, field, frozen

from purerf.analysis.float_range import TOO_LARGE, check_squares_differ
from purerf.analysis.frozen_mapping import FrozenMapping
from purerf.analysis.sampling import fold_rows
from purerf.analysis.scores import LOSSES, Metric, comparable, metric_for, score
from purerf.analysis.spread import Spread, spread_of
from purerf.analysis.validation import over_folds
from purerf.api.fit import fit_tree
from purerf.api.options import TreeOptions
from purerf.api.parameters import NO_KEY
from purerf.api.workers import Progress
from purerf.fast import NodeSearch, node_search, pruner, pruning_steps
from purerf.fast import PruningStep as PruningStep
from purerf.spec.complete_models.model import DecisionTree
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Dataset
from purerf.spec.keys import Key
from purerf.spec.support.errors import DataError, ParameterError

MOST_CANDIDATES = 50


def pruning_path(
    data: Dataset, key: Key | None = None, **options: Unpack[TreeOptions]
) -> list[PruningStep]:
    """Every best subtree of `fit_tree(data, key, **options)`, from alpha 0 to the root alone.

    Each alpha is rounded up, so `ccp_alpha=step.alpha` gives exactly that step's tree.

    >>> import purerf as rf
    >>> path = rf.pruning_path(rf.regression([[0], [1], [2], [3]], [0, 2, 9, 9]))
    >>> [(step.alpha, step.leaves) for step in path]
    [(0.0, 3), (0.5, 2), (16.0, 1)]
    """
    tree = _unpruned(data, key, options)
    path = list(pruning_steps(_search_of(tree, data), tree.root))
    if max(path[-1].alpha, path[-1].impurity) >= sys.float_info.max:
        raise DataError(TOO_LARGE)
    return path


def _unpruned(data: Dataset, key: Key | None, options: TreeOptions) -> DecisionTree:
    if options.get("ccp_alpha") is not None:
        raise ParameterError("ccp_alpha is what this function finds, so it cannot be given")
    return fit_tree(data, key, **options)


def _search_of(tree: DecisionTree, data: Dataset) -> NodeSearch:
    weighted = with_class_weights(tree.training, data)
    return node_search(weighted)(tree_problem(tree.training, weighted))


@frozen
class AlphaChoice:
    """The alpha to use, and the validation behind it."""

    alpha: float
    """The largest whose score is within one standard error of the best: the simplest tree."""
    best_alpha: float
    """The one with the best mean score."""
    metric: Metric
    candidates: Mapping[float, Spread] = field(repr=False)


def choose_ccp_alpha(
    data: Dataset,
    key: Key = NO_KEY,
    *,
    n_splits: int = 5,
    n_repeats: int = 1,
    metric: Metric | None = None,
    progress: Progress | None = None,
    **options: Unpack[TreeOptions],
) -> AlphaChoice:
    """Cross-validate the steps of the pruning path, each at the geometric mean of its alphas.

    A long path is thinned to 50 candidates, spaced evenly in the logarithm of their leaf counts.

    >>> import purerf as rf
    >>> data = rf.classification([[x] for x in range(40)], "a" * 20 + "b" * 20)
    >>> rf.fit_tree(data, ccp_alpha=rf.choose_ccp_alpha(data, rf.Key(0)).alpha)
    <DecisionTree: classification, leaves=2, depth=1>
    """
    folds, chosen = fold_rows(data, key, n_splits, n_repeats), metric_for(data, metric)
    check_squares_differ(data)  # Under any metric, the alphas are squares too.
    alphas = _candidates(pruning_path(data, _key_for(options, key), **options))
    (by_fold,) = over_folds(
        [partial(_scores, alphas, chosen, options)], data, key, folds, None, progress
    )
    candidates = FrozenMapping(zip(alphas, map(spread_of, zip(*by_fold))))
    sign = 1 if chosen in LOSSES else -1
    loss = {alpha: sign * spread.mean for alpha, spread in candidates.items()}
    best = min(reversed(alphas), key=loss.__getitem__)
    allowed = loss[best] + candidates[best].deviation / sqrt(n_splits)
    simplest = max(alpha for alpha in alphas if loss[alpha] <= allowed)
    return AlphaChoice(simplest, best, chosen, candidates)


def _key_for(options: TreeOptions, key: Key) -> Key | None:
    """The key draws the folds. The trees use it only if their options need one."""
    draws = options.get("max_features") is not None or options.get("splitter") == "random"
    return key if draws else None


def _candidates(path: Sequence[PruningStep]) -> list[float]:
    means = [sqrt(one.alpha) * sqrt(other.alpha) for one, other in pairwise(path)]
    means.append(path[-1].alpha)
    if len(path) > MOST_CANDIDATES:
        last = MOST_CANDIDATES - 1
        sizes = [round(path[0].leaves ** (index / last)) for index in range(MOST_CANDIDATES)]
        means = [
            next(mean for mean, step in zip(means, path) if step.leaves <= size) for size in sizes
        ]
    return sorted({min(mean, 2.0**1022) for mean in means})  # `ccp_alpha` must be below 2**1023.


def _scores(
    alphas: Sequence[float],
    metric: Metric,
    options: TreeOptions,
    train: Dataset,
    test: Dataset,
    key: Key,
) -> list[float]:
    tree = _unpruned(train, _key_for(options, key), options)
    pruned = pruner(_search_of(tree, train), tree.root)
    return [
        comparable(score(evolve(tree, trees=(pruned(alpha),), gains=None), test, metric))
        for alpha in alphas
    ]
