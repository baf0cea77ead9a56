"""Repeated stratified k-fold validation: of several models side by side, or of one parameter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from math import sqrt
from operator import sub
from typing import NamedTuple, TypeAlias, TypeVar

from attrs import frozen

from purerf.analysis.frozen_mapping import FrozenMapping
from purerf.analysis.sampling import fold_rows, held_out
from purerf.analysis.scores import LOSSES, Metric, comparable, metric_for_comparing, score
from purerf.analysis.spread import Spread, spread_of
from purerf.api.parameters import NO_KEY
from purerf.api.workers import OptionalExecutor, Progress, run_jobs
from purerf.files.models.saving import dumps
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.keys import Key, child
from purerf.spec.support.errors import ParameterError
from purerf.spec.tree import leaves

Result = TypeVar("Result")

# Such as `fit_forest`, or `functools.partial(fit_tree, max_depth=3)`.
Fit: TypeAlias = Callable[[Dataset, Key], Model]


@frozen
class Difference:
    """One model's score minus another's, fold by fold."""

    mean: float
    deviation: float
    standard_error: float
    """That of the mean, with Nadeau and Bengio's (2003) correction for overlapping folds."""


@frozen
class Validation:
    """Each model's scores on the same folds."""

    metric: Metric
    n_splits: int
    scores: Mapping[str, Spread]

    @property
    def best(self) -> str:
        """The name of the model with the best mean score."""
        pick = min if self.metric in LOSSES else max
        return pick(self.scores, key=lambda name: self.scores[name].mean)

    def difference(self, one: str, other: str) -> Difference:
        """The scores are paired by fold, so that an easy or a hard fold cancels out."""
        if not {one, other} <= self.scores.keys():
            raise ParameterError(f"choose two of the models {', '.join(map(repr, self.scores))}")
        paired = spread_of(map(sub, self.scores[one].values, self.scores[other].values))
        widening = 1 / len(paired.values) + 1 / (self.n_splits - 1)
        return Difference(paired.mean, paired.deviation, paired.deviation * sqrt(widening))


def cross_validate(
    fits: Mapping[str, Fit],
    data: Dataset,
    key: Key = NO_KEY,
    *,
    n_splits: int = 5,
    n_repeats: int = 1,
    metric: Metric | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> Validation:
    """Fit and score each named model on each fold. `progress` counts the fits.

    >>> import purerf as rf
    >>> data = rf.classification([[x] for x in [*range(10), *range(20, 30)]], "a" * 10 + "b" * 10)
    >>> rf.cross_validate({"tree": rf.fit_tree}, data, rf.Key(0)).scores
    {'tree': Spread(mean=1.0, deviation=0.0)}
    """
    if not isinstance(fits, Mapping) or not fits:
        raise ParameterError("fits must map names to functions, such as {'forest': fit_forest}")
    folds = fold_rows(data, key, n_splits, n_repeats)
    chosen = metric_for_comparing(data, metric)
    tasks = [partial(_test_score, fit, chosen) for fit in fits.values()]
    scores = over_folds(tasks, data, key, folds, executor, progress)
    return Validation(chosen, n_splits, FrozenMapping(zip(fits, map(spread_of, scores))))


def _test_score(fit: Fit, metric: Metric, train: Dataset, test: Dataset, key: Key) -> float:
    return comparable(score(fit(train, key), test, metric))


@frozen
class SweepPoint:
    """What one value of a parameter gives. The sizes are means over the folds."""

    value: object
    train: Spread
    test: Spread
    leaves: float
    saved_bytes: float


def sweep(
    fit: Callable[..., Model],
    parameter: str,
    values: Iterable[object],
    data: Dataset,
    key: Key = NO_KEY,
    *,
    n_splits: int = 5,
    n_repeats: int = 1,
    metric: Metric | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> list[SweepPoint]:
    """Validate `fit(data, key, parameter=value)` for each value, on the same folds and keys.

    >>> import purerf as rf
    >>> data = rf.regression([[x] for x in range(20)], range(20))
    >>> points = rf.sweep(rf.fit_tree, "max_depth", [0, 1, 2], data, rf.Key(0))
    >>> [point.leaves for point in points]
    [1.0, 2.0, 4.0]
    """
    folds, tried = fold_rows(data, key, n_splits, n_repeats), list(values)
    chosen = metric_for_comparing(data, metric)
    tasks = [partial(_measured, partial(fit, **{parameter: value}), chosen) for value in tried]
    points = []
    for value, results in zip(tried, over_folds(tasks, data, key, folds, executor, progress)):
        train, test, leaf_counts, sizes = map(spread_of, zip(*results))
        points.append(SweepPoint(value, train, test, leaf_counts.mean, sizes.mean))
    return points


class _Measured(NamedTuple):
    train_score: float
    test_score: float
    leaves: int
    saved_bytes: int


def _measured(fit: Fit, metric: Metric, train: Dataset, test: Dataset, key: Key) -> _Measured:
    model = fit(train, key)
    leaf_count = sum(len(leaves(tree)) for tree in model.trees)
    on_train, on_test = (comparable(score(model, part, metric)) for part in (train, test))
    return _Measured(on_train, on_test, leaf_count, len(dumps(model)))


def over_folds(
    tasks: Sequence[Callable[[Dataset, Dataset, Key], Result]],
    data: Dataset,
    key: Key,
    folds: list[list[int]],
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> list[list[Result]]:
    """Each task's result on each fold. All the tasks get the same key on one fold."""
    job = partial(_on_fold, tasks, data, key, folds)
    results = run_jobs(job, len(tasks) * len(folds), executor, progress=progress)
    return [results[task :: len(tasks)] for task in range(len(tasks))]


def _on_fold(
    tasks: Sequence[Callable[[Dataset, Dataset, Key], Result]],
    data: Dataset,
    key: Key,
    folds: list[list[int]],
    index: int,
) -> Result:
    fold, task = divmod(index, len(tasks))
    # The key's own children shuffle the repeats, so the fits take keys one level further down.
    return tasks[task](*held_out(data, folds[fold]), child(child(key, fold), 0))
