"""Bins: each numeric feature gets a few thresholds before training, and trees use only those.

A node can then add up its samples once for each bin, without sorting them. That table of sums is
the histogram that makes XGBoost, LightGBM and HistGradientBoosting fast.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import ceil

from purerf.spec.advanced_trees.parameters import Bins
from purerf.spec.data import Dataset, Number, Samples, as_numbers
from purerf.spec.limits import Placement
from purerf.spec.problem import Node, Problem, every_question
from purerf.spec.questions import AtMost, OneOf
from purerf.spec.splits import threshold_between, values_of
from purerf.spec.support.arithmetic import scaled


def bins_of(data: Dataset, max_bins: int, placement: Placement) -> Bins:
    """The bin edges of every feature. A categorical feature has none."""
    weights = scaled(data.weights)[0]
    return tuple(
        bin_edges(values, weights, max_bins, placement) if feature.kind == "numeric" else ()
        for feature, values in zip(data.schema.features, zip(*data.rows))
    )


def bin_edges(
    values: Sequence[Number | None], weights: Sequence[int], max_bins: int, placement: Placement
) -> tuple[Number, ...]:
    """Give each distinct value a bin if there are enough. Otherwise divide the weight evenly.

    Bin k then ends with the first value at which the running weight reaches k / max_bins of the
    total. A very common value can end several bins at once, which leaves fewer bins.

    >>> from purerf.spec.boosting.bins import bin_edges
    >>> bin_edges([1, 2, 3, 4, 5, 6], [1] * 6, 3, "midpoint")
    (2.5, 4.5)
    """
    weight_at: Counter[Number] = Counter()
    for value, weight in zip(values, weights):
        if value is not None and weight > 0:
            weight_at[value] += weight
    distinct = sorted(weight_at)
    neighbours = list(pairwise(distinct))
    if len(distinct) > max_bins:
        running = list(accumulate(weight_at[value] for value in distinct))
        quotas = (Fraction(k, max_bins) * running[-1] for k in range(1, max_bins))
        last_values = {bisect_left(running, ceil(quota)) for quota in quotas}
        neighbours = [pair for position, pair in enumerate(neighbours) if position in last_values]
    return tuple(threshold_between(below, above, placement) for below, above in neighbours)


def bin_thresholds(samples: Samples, feature: int, edges: Sequence[Number]) -> list[Number]:
    """A node's thresholds: between each two neighbouring values, the lowest edge, if there is one.

    >>> from purerf.spec.boosting.bins import bin_thresholds
    >>> from purerf.spec.data import toy_samples
    >>> bin_thresholds(toy_samples([1, 2, 6], "abc"), 0, (2.5, 4.5))
    [2.5]
    """
    values = as_numbers(values_of(samples, feature))
    occupied_bins = sorted({bisect_left(edges, value) for value in values})
    return [edges[number] for number in occupied_bins[:-1]]


def binned_questions(
    bins: Bins, problem: Problem, node: Node, feature: int
) -> Sequence[AtMost | OneOf]:
    """A node's questions about a feature. Categories are not binned."""
    if problem.data.schema.features[feature].kind == "categorical":
        return every_question(problem, node, feature)
    return [AtMost(feature, edge) for edge in bin_thresholds(node.samples, feature, bins[feature])]
