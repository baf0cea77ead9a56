"""Metrics: how well predictions match their targets. All but log loss are exact, rounded once.

For several targets, a metric is the mean of its values for each.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import compress
from math import inf, log, nan
from numbers import Real
from operator import eq
from typing import NamedTuple, TypeAlias

from purerf.analysis.float_range import rounded
from purerf.api import datasets
from purerf.api.cells import as_list
from purerf.api.targets import as_labels
from purerf.spec.advanced_trees.several_targets import columns_of
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Label, Number, Target, Task, as_numbers
from purerf.spec.predict import Output
from purerf.spec.support.arithmetic import exact_sum, scaled, weighted_sum
from purerf.spec.support.errors import DataError, ParameterError

Weights: TypeAlias = Iterable[float] | None
Numbers: TypeAlias = Iterable[float] | Iterable[Iterable[float]]

# A forest can give the true class a probability of zero. That counts as this, as in scikit-learn.
LEAST_PROBABILITY = 2.0**-52


class Cases(NamedTuple):
    """Checked columns of equal length."""

    targets: Sequence[Target]
    predictions: Sequence[Target]
    weights: Sequence[Number]


def accuracy(
    targets: Iterable[Label], predictions: Iterable[Label], weights: Weights = None
) -> float:
    """The weighted fraction of the predictions that are right.

    >>> import purerf as rf
    >>> rf.accuracy("aabb", "abbb")
    0.75
    """
    return _accuracy(_checked("classification", targets, predictions, weights))


def confusion_matrix(
    targets: Iterable[Label], predictions: Iterable[Label], weights: Weights = None
) -> dict[Label, dict[Label, Number]]:
    """For each true label, the count or weight of the rows that got each predicted label.

    >>> import purerf as rf
    >>> rf.confusion_matrix("aabb", "abbb")
    {'a': {'a': 1, 'b': 1}, 'b': {'a': 0, 'b': 2}}
    """
    cases = _checked("classification", targets, predictions, weights)
    (whole_weights, scale), totals = scaled(cases.weights), Counter[tuple[Label, Label]]()
    true_labels = as_labels(cases.targets)
    predicted_labels = as_labels(cases.predictions)
    for pair, weight in zip(zip(true_labels, predicted_labels), whole_weights):
        totals[pair] += weight
    labels, zero = sorted({*true_labels, *predicted_labels}), 0 if scale == 1 else 0.0
    matrix: dict[Label, dict[Label, Number]] = {one: dict.fromkeys(labels, zero) for one in labels}
    for (true, predicted), total in totals.items():
        matrix[true][predicted] = total if scale == 1 else rounded(Fraction(total, scale))
    return matrix


def log_loss(
    targets: Iterable[Label],
    shares: Iterable[Sequence[float]],
    labels: Sequence[Label],
    weights: Weights = None,
) -> float:
    """The mean of -ln(the true class's probability).

    `shares` has each row's class probabilities, in the order of `labels`.

    >>> import math, purerf as rf
    >>> rf.log_loss("a", [(0.5, 0.5)], labels="ab") == math.log(2)
    True
    """
    rows = _probabilities(shares, labels)
    checked = datasets.checked_targets("classification", targets, len(rows))
    return _log_loss(checked, rows, datasets.checked_weights(weights, len(rows)), labels)


def roc_auc(
    targets: Iterable[Label],
    scores: Numbers,
    labels: Sequence[Label] = (),
    weights: Weights = None,
) -> float:
    """The chance that a row of a class scores above a row of another. A tie counts as a half.

    `scores` has each row's class probabilities, in the order of `labels`. For two classes it may
    have one number for each row, which is higher for the second class. For more, the result is the
    mean over the classes that have rows, each against the rest. It is NaN if only one has.

    >>> import purerf as rf
    >>> rf.roc_auc("aabb", [0.1, 0.5, 0.5, 0.9])  # Three pairs are in order, and one is a tie.
    0.875
    """
    listed, given = as_list(scores, "scores"), as_list(targets, "labels")
    if len(listed) != len(given):
        raise DataError(f"there are {len(given):,} labels, and {len(listed):,} scores")
    checked = datasets.checked_targets("classification", given, len(listed))
    labels = list(labels) or sorted(set(as_labels(checked)))
    if listed and isinstance(listed[0], Real | str):
        if not all(isinstance(one, Real) and abs(float(one)) < inf for one in listed):
            raise DataError("each score must be a finite number, such as a class's probability")
        if len(labels) > 2:
            raise DataError(f"{len(labels)} classes need a probability for each, not one score")
        numbers = as_numbers(datasets.checked_targets("regression", listed, len(listed)))
        rows: Sequence[Output] = [(-number, number) for number in numbers]
    else:
        rows = _probabilities(listed, labels)
    return _roc_auc(checked, rows, datasets.checked_weights(weights, len(rows)), labels)


def mean_absolute_error(targets: Numbers, predictions: Numbers, weights: Weights = None) -> float:
    """The weighted mean of the differences, without their signs.

    >>> import purerf as rf
    >>> rf.mean_absolute_error([1, 2], [1, 5])
    1.5
    """
    return _over_targets(_absolute_error, _checked("regression", targets, predictions, weights))


def mean_squared_error(targets: Numbers, predictions: Numbers, weights: Weights = None) -> float:
    """The weighted mean of the squared differences.

    >>> import purerf as rf
    >>> rf.mean_squared_error([1, 2], [1, 5])
    4.5
    """
    return _over_targets(_squared_error, _checked("regression", targets, predictions, weights))


def r2(targets: Numbers, predictions: Numbers, weights: Weights = None) -> float:
    """The fraction of the targets' variance that is explained. It is NaN if they do not vary.

    >>> import purerf as rf
    >>> rf.r2([0, 4], [1, 3])
    0.75
    """
    return _over_targets(_r2, _checked("regression", targets, predictions, weights))


def _checked(task: Task, targets: object, predictions: object, weights: Weights) -> Cases:
    if isinstance(targets, Model):
        raise ParameterError(
            "this function compares targets with predictions; for a model, use score(model, data)"
        )
    listed = as_list(targets, "targets")
    if not listed:
        raise DataError("there is nothing to score")
    true, given = (
        datasets.checked_targets(task, one, len(listed)) for one in (listed, predictions)
    )
    check_alike(true[0], given[0])
    return Cases(true, given, datasets.checked_weights(weights, len(listed)))


def _probabilities(shares: object, labels: Sequence[Label]) -> list[Output]:
    rows = list(map(tuple, as_list(shares, "probabilities")))
    for row, given in enumerate(rows):
        if len(given) != len(labels) or not all(0 <= probability <= 1 for probability in given):
            raise DataError(
                f"row {row}: expected {len(labels)} probabilities from 0 to 1, not {given}"
            )
    return rows


def check_alike(one: Target, other: Target) -> None:
    """Refuse targets and predictions of kinds that cannot be compared."""
    if len({len(each) if isinstance(each, tuple) else 0 for each in (one, other)}) > 1:
        raise DataError(f"targets such as {one!r} do not go with predictions such as {other!r}")
    if isinstance(one, str) != isinstance(other, str):
        raise DataError(f"labels such as {one!r} can never equal labels such as {other!r}")


def mean(weights: Sequence[Number], numbers: Iterable[Number]) -> Fraction:
    """The weighted mean."""
    return weighted_sum(weights, numbers) / exact_sum(weights)


def _accuracy(cases: Cases) -> float:
    right = Counter(compress(cases.weights, map(eq, cases.targets, cases.predictions)))
    every = Counter(cases.weights)  # Most tables have few distinct weights.
    return float(weighted_sum(right, right.values()) / weighted_sum(every, every.values()))


def _over_targets(metric: Callable[[Cases], Fraction | None], cases: Cases) -> float:
    """The mean of a metric over the targets, or NaN if it is undefined for one."""
    pairs = zip(columns_of(cases.targets), columns_of(cases.predictions))
    by_target = [Cases(*pair, cases.weights) for pair in pairs]
    values = [value for value in map(metric, by_target) if value is not None]
    return rounded(sum(values) / len(values)) if len(values) == len(by_target) else nan


def _mean_error(power: int, cases: Cases) -> Fraction:
    numbers, scale = scaled(as_numbers([*cases.targets, *cases.predictions]))
    errors = [abs(a - b) ** power for a, b in zip(numbers, numbers[len(cases.targets) :])]
    return mean(cases.weights, errors) / int(scale**power)


_absolute_error, _squared_error = partial(_mean_error, 1), partial(_mean_error, 2)


def _r2(cases: Cases) -> Fraction | None:
    mean_square = _squared_error(cases._replace(predictions=[0] * len(cases.targets)))
    variance = mean_square - mean(cases.weights, as_numbers(cases.targets)) ** 2
    return 1 - _squared_error(cases) / variance if variance else None


def _log_loss(
    targets: Sequence[Target],
    rows: Sequence[Output],
    weights: Sequence[Number],
    labels: Sequence[Label],
) -> float:
    position: dict[Target, int] = {label: index for index, label in enumerate(labels)}
    of_truth = [
        probabilities[position[label]] if label in position else 0
        for label, probabilities in zip(targets, rows)
    ]
    return float(mean(weights, [-log(max(p, LEAST_PROBABILITY)) for p in of_truth]))


def _roc_auc(
    targets: Sequence[Target],
    rows: Sequence[Output],
    weights: Sequence[Number],
    labels: Sequence[Label],
) -> float:
    """Of two classes only the second is scored, since rounding may tie the other's numbers."""
    whole_weights, present = scaled(weights)[0], set(compress(targets, weights))
    scored = list(zip(labels, zip(*rows)))[1 if len(labels) == 2 else 0 :]
    areas = [
        _area([target == label for target in targets], scores, whole_weights)
        for label, scores in scored
        if label in present and len(present) > 1
    ]
    return float(sum(areas) / len(areas)) if areas else nan


def _area(is_positive: Sequence[bool], scores: Sequence[float], weights: Sequence[int]) -> Fraction:
    positive, negative = Counter[float](), Counter[float]()
    for is_one, score, weight in zip(is_positive, scores, weights):
        (positive if is_one else negative)[score] += weight
    below = twice_in_order = 0
    for score in sorted(set(scores)):
        twice_in_order += positive[score] * (2 * below + negative[score])
        below += negative[score]
    return Fraction(twice_in_order, 2 * positive.total() * negative.total())


OF_PROBABILITIES = {"log_loss": _log_loss, "roc_auc": _roc_auc}
OF_PREDICTIONS: Mapping[str, Callable[[Cases], float]] = {
    "accuracy": _accuracy,
    "mean_squared_error": partial(_over_targets, _squared_error),
    "mean_absolute_error": partial(_over_targets, _absolute_error),
    "r2": partial(_over_targets, _r2),
}
