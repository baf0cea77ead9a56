"""Why averaging helps: variance, the correlation between trees, and bias.

Both functions fit on each of several training sets, which should be independent draws from one
source, such as `disjoint_parts` of a table or tables from a generator. What is random is the
training set and the key. The test rows are fixed, and each figure is a weighted mean over them.
In classification, an output is the vector of class probabilities and the error is the Brier score.
"""

from collections.abc import Iterator, Sequence
from math import dist, fsum, nan

from attrs import evolve, frozen

from purerf.analysis.float_range import check_squares_differ, finite, refusing_overflow
from purerf.analysis.out_of_bag import as_vote
from purerf.analysis.scores import for_scoring, measure, metric_for, offsets_for
from purerf.analysis.spread import spread_of
from purerf.analysis.validation import Fit
from purerf.api import parameters
from purerf.api.parameters import NO_KEY
from purerf.api.predict import outputs
from purerf.api.targets import check_one_target
from purerf.api.workers import Progress, reporting
from purerf.spec.complete_models.model import Forest, Model
from purerf.spec.data import Dataset, Label, as_number
from purerf.spec.keys import Key, child
from purerf.spec.predict import Output
from purerf.spec.support.errors import ParameterError


@frozen
class TreeCorrelation:
    """Two trees of one forest learn from the same training set, so their errors are correlated."""

    variance: float
    """The variance of one tree's output for a row, over training sets and keys."""
    correlation: float
    """That of two trees' outputs for a row. It is over training sets, and not over test rows."""
    strength: float
    """Breiman's word for one tree's mean score: its accuracy, or its mean squared error."""

    @property
    def floor(self) -> float:
        """The variance that no number of trees removes."""
        return self.correlation * self.variance if self.variance else 0.0

    def variance_of(self, trees: int) -> float:
        """The variance of the mean of B trees: r v + (1 - r) v / B."""
        return self.floor + (self.variance - self.floor) / trees


@refusing_overflow()
def tree_correlation(
    fit: Fit,
    training_sets: Sequence[Dataset],
    test: Dataset,
    key: Key = NO_KEY,
    *,
    progress: Progress | None = None,
) -> TreeCorrelation:
    """Divide one tree's variance into the part from its training set and the part from its key.

    `fit` gives a forest of at least two trees. Both parts are estimated without bias, so with
    few training sets a small correlation can come out below zero.

    >>> import purerf as rf
    >>> sets = [rf.regression([[0]], [target]) for target in (0, 2)]
    >>> rf.tree_correlation(rf.fit_forest, sets, sets[0], rf.Key(0))
    TreeCorrelation(variance=2.0, correlation=1.0, strength=2.0)
    """
    labels, means, within, of_means, scores = _labels(training_sets, test), [], [], [], []
    for forest in reporting(_models(fit, training_sets, key), progress):
        if not isinstance(forest, Forest) or len(forest.trees) < 2:
            raise ParameterError("tree_correlation needs a forest of at least two trees")
        members = [evolve(as_vote(forest), trees=(tree,)) for tree in forest.trees]
        by_tree = [_aligned(member, test, labels) for member in members]
        means.append(list(map(_centre, zip(*by_tree))))
        within.append(_variance(by_tree, test))
        of_means.append(within[-1] / len(members))
        schema = evolve(forest.schema, labels=tuple(labels))
        scores += [measure(metric_for(test, None), schema, test, given) for given in by_tree]
    # A forest's mean varies with its training set, and a little with its trees' keys too.
    from_data = _variance(means, test) - spread_of(of_means).mean
    variance = finite(from_data + spread_of(within).mean)
    correlation = from_data / variance if variance else nan
    return TreeCorrelation(variance, correlation, spread_of(scores).mean)


@frozen
class BiasVariance:
    """The mean squared error over training sets, as the sum of two parts."""

    error: float
    squared_bias: float
    """The error of the mean prediction. It includes any noise in the test targets."""
    variance: float


@refusing_overflow()
def bias_variance(
    fit: Fit,
    training_sets: Sequence[Dataset],
    test: Dataset,
    key: Key = NO_KEY,
    *,
    progress: Progress | None = None,
) -> BiasVariance:
    """Decompose the error of any kind of model. The variance is estimated without bias.

    >>> import purerf as rf
    >>> sets = [rf.regression([[0]], [target]) for target in (2, 4)]
    >>> rf.bias_variance(rf.fit_tree, sets, rf.regression([[0]], [0]), rf.Key(0))
    BiasVariance(error=10.0, squared_bias=8.0, variance=2.0)
    """
    labels = _labels(training_sets, test)
    by_model = [
        _aligned(model, test, labels)
        for model in reporting(_models(fit, training_sets, key), progress)
    ]
    truth = [
        tuple(target == label for label in labels) or (as_number(target),)
        for target in test.targets
    ]
    error, variance = _scatter(by_model, truth, test) / len(by_model), _variance(by_model, test)
    return BiasVariance(error, error - variance, variance)


def _labels(training_sets: Sequence[Dataset], test: Dataset) -> list[Label]:
    """Check the data sets, and list the labels that any of them has."""
    if not isinstance(training_sets, Sequence) or len(training_sets) < 2:
        raise ParameterError("a variance needs a list of at least two training sets")
    for data in test, *training_sets:
        parameters.check_dataset(data)
        check_one_target(data.schema, "a variance over training sets")
        check_squares_differ(data)
    return sorted({one for data in (test, *training_sets) for one in data.schema.labels})


def _models(fit: Fit, training_sets: Sequence[Dataset], key: Key) -> Iterator[Model]:
    parameters.check_key(key)
    for index, train in enumerate(training_sets):
        yield fit(train, child(key, index))


def _aligned(model: Model, test: Dataset, labels: Sequence[Label]) -> list[Output]:
    """The outputs, with a probability of 0 for a class that this model's training set lacked."""
    test = for_scoring(model, test)
    given, own = outputs(model, test.rows, offsets_for(model, test)), model.schema.labels
    if list(own) == labels:
        return given
    by_label = (dict(zip(own, output)) for output in given)
    return [tuple([output.get(label, 0.0) for label in labels]) for output in by_label]


def _centre(points: Sequence[Output]) -> Output:
    return tuple([finite(fsum(numbers)) / len(points) for numbers in zip(*points)])


def _variance(by_model: Sequence[Sequence[Output]], test: Dataset) -> float:
    """The sample variance of the models' outputs for a row, averaged over the test rows."""
    return _scatter(by_model, list(map(_centre, zip(*by_model))), test) / (len(by_model) - 1)


def _scatter(
    by_model: Sequence[Sequence[Output]], centres: Sequence[Output], test: Dataset
) -> float:
    """The sum over the models of the squared distance from a row's centre, averaged over rows."""
    heaviest = max(test.weights)
    weights = [weight / heaviest for weight in test.weights]
    sums = [
        weight * finite(fsum([dist(point, centre) ** 2 for point in points]))
        for points, centre, weight in zip(zip(*by_model), centres, weights)
        if weight
    ]
    return fsum(sums) / fsum(weights)
