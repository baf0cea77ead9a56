"""Why averaging helps: variance, the correlation between trees, and bias.

Both functions fit on each of several training sets, which should be independent draws from one
source, such as `disjoint_parts` of a table or tables from a generator. What is random is the
training set and the key. The test rows are fixed, and each figure is a weighted mean over them.
For labels, an output is the vector of class shares and the error is the Brier score.
"""

from collections.abc import Iterator, Sequence
from math import dist, fsum, nan
from typing import Any

from attrs import evolve, frozen

from purerf.analysis.scores import check_fits, score
from purerf.analysis.spread import spread_of
from purerf.analysis.validation import Fit
from purerf.api import parameters
from purerf.api.predict import outputs
from purerf.spec.data import Dataset, Label
from purerf.spec.errors import ParameterError
from purerf.spec.forest import Forest
from purerf.spec.keys import Key, child
from purerf.spec.models import Model
from purerf.spec.predict import Output


@frozen
class TreeCorrelation:
    """Two trees of one forest share a training set, and so they err together."""

    variance: float
    """Of one tree's output for a row, over training sets and keys."""
    correlation: float
    """Of two such trees' outputs for a row, over training sets, and not over the test rows."""
    strength: float
    """One tree's mean score: its accuracy, or its mean squared error."""

    @property
    def floor(self) -> float:
        """The variance that no number of trees removes."""
        return self.correlation * self.variance if self.variance else 0.0

    def variance_of(self, trees: int) -> float:
        """The variance of the mean of so many trees: r v + (1 - r) v / B."""
        return self.floor + (self.variance - self.floor) / trees


def tree_correlation(
    fit: Fit, training_sets: Sequence[Dataset], test: Dataset, key: Key
) -> TreeCorrelation:
    """Divide one tree's variance into the part from its training set and the part from its key.

    `fit` gives a forest of at least two trees. Both parts are estimated without bias, so with
    few training sets a small correlation can come out below zero.

    >>> sets = [rf.regression([[0]], [target]) for target in (0, 2)]
    >>> tree_correlation(rf.fit_forest, sets, sets[0], Key(0))
    TreeCorrelation(variance=2.0, correlation=1.0, strength=2.0)
    """
    means, within, shrunk, scores = [], [], [], []
    for forest in _models(fit, training_sets, test, key):
        if not isinstance(forest, Forest) or len(forest.trees) < 2:
            raise ParameterError("tree_correlation needs a forest of at least two trees")
        singles = [evolve(forest, trees=(tree,)) for tree in forest.trees]
        by_tree = [_aligned(single, test, training_sets) for single in singles]
        means.append(list(map(_centre, zip(*by_tree))))
        within.append(_scatter(by_tree, test) / (len(singles) - 1))
        shrunk.append(within[-1] / len(singles))
        scores += [score(single, test) for single in singles]
    # The forests' means vary by the shared part, and by what is left of the keys' part.
    shared = _scatter(means, test) / (len(means) - 1) - spread_of(shrunk).mean
    variance = shared + spread_of(within).mean
    return TreeCorrelation(variance, shared / variance if variance else nan, spread_of(scores).mean)


@frozen
class BiasVariance:
    """The mean squared error over training sets, as the sum of two parts."""

    error: float
    squared_bias: float
    """The mean prediction's error. It includes any noise in the test targets."""
    variance: float


def bias_variance(
    fit: Fit, training_sets: Sequence[Dataset], test: Dataset, key: Key
) -> BiasVariance:
    """Decompose the error of any kind of model. The variance is estimated without bias.

    >>> sets = [rf.regression([[0]], [target]) for target in (2, 4)]
    >>> bias_variance(rf.fit_tree, sets, rf.regression([[0]], [0]), Key(0))
    BiasVariance(error=10.0, squared_bias=8.0, variance=2.0)
    """
    given = [_aligned(one, test, training_sets) for one in _models(fit, training_sets, test, key)]
    labels = _labels(test, training_sets)
    truth: list[list[Any]] = [
        [target == label for label in labels] or [target] for target in test.targets
    ]
    errors = [fsum(dist(one, true) ** 2 for one in row) for row, true in zip(zip(*given), truth)]
    error, variance = (
        _over_rows(errors, test) / len(given),
        _scatter(given, test) / (len(given) - 1),
    )
    return BiasVariance(error, error - variance, variance)


def _models(fit: Fit, training_sets: Sequence[Dataset], test: Dataset, key: Key) -> Iterator[Model]:
    parameters.check_key(key)
    if not isinstance(training_sets, Sequence) or len(training_sets) < 2:
        raise ParameterError("variance needs a list of at least two training sets")
    for index, train in enumerate(training_sets):
        model = fit(train, child(key, index))
        check_fits(model, test)
        yield model


def _labels(test: Dataset, training_sets: Sequence[Dataset]) -> list[Label]:
    return sorted({label for data in (test, *training_sets) for label in data.schema.labels})


def _aligned(model: Model, test: Dataset, training_sets: Sequence[Dataset]) -> list[Output]:
    """The outputs, with a share of 0 for a label that this model's training set lacked."""
    given, own, labels = (
        outputs(model, test.rows),
        model.schema.labels,
        _labels(test, training_sets),
    )
    if list(own) == labels:
        return given
    return [tuple(dict(zip(own, row)).get(label, 0.0) for label in labels) for row in given]


def _centre(points: Sequence[Output]) -> Output:
    return tuple([fsum(numbers) / len(points) for numbers in zip(*points)])


def _scatter(by_model: Sequence[Sequence[Output]], test: Dataset) -> float:
    """The sum of the squared distances of the models' outputs from their mean."""
    rows = [(points, _centre(points)) for points in zip(*by_model)]
    return _over_rows([fsum(dist(p, centre) ** 2 for p in points) for points, centre in rows], test)


def _over_rows(numbers: Sequence[float], test: Dataset) -> float:
    heaviest = max(test.weights)
    weights = [weight / heaviest for weight in test.weights]
    return fsum(weight * number for weight, number in zip(weights, numbers)) / fsum(weights)
