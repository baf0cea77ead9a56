"""Fit an isolation forest, and score rows with it."""

from collections.abc import Collection, Iterable

from attrs import evolve

from purerf.api.datasets import Rows, unlabelled
from purerf.api.parameters import NO_KEY, check_key, count_or_fraction, whole
from purerf.api.predict import check_model, outputs
from purerf.api.workers import Progress, reporting
from purerf.spec.advanced_trees.parameters import Limits
from purerf.spec.complete_models.model import IsolationForest, Model, Training
from purerf.spec.data import Dataset
from purerf.spec.forest_uses.isolation import (
    anomaly_sum,
    average_path_length,
    depth_limit,
    isolation_tree,
)
from purerf.spec.impurity import SquaredError
from purerf.spec.keys import Key, child
from purerf.spec.support.errors import DataError, ParameterError

SCORE = "anomaly score"

# The exact path length for this many rows takes some seconds, and grows as their square.
MOST_SAMPLES = 100_000


def fit_isolation_forest(
    rows: Rows | Dataset,
    key: Key = NO_KEY,
    n_estimators: int = 100,
    max_samples: int | float | None = 256,
    *,
    names: Iterable[str] | None = None,
    categorical: Collection[str | int] = (),
    progress: Progress | None = None,
) -> IsolationForest:
    """Grow trees that isolate rows at random. No target is needed, and a data set's is ignored.

    Each tree gets `max_samples` rows, or all if there are fewer. A float is a fraction of them.
    `names` and `categorical` are as for `classification`. `progress` counts the trees.

    >>> import purerf as rf
    >>> rf.fit_isolation_forest([[0], [1], [2], [50]], rf.Key(0))
    <IsolationForest: trees=100, max_samples=4>
    """
    check_key(key)
    data = rows if isinstance(rows, Dataset) else unlabelled(rows, names, categorical)
    if len(set(data.weights)) > 1:
        raise DataError("an isolation forest draws all rows alike, so it takes no weights")
    count, size = whole("n_estimators", n_estimators, 1), _size(max_samples, len(data.rows))
    schema = evolve(data.schema, labels=(), target=SCORE, targets=())
    indices = reporting(range(count), progress)
    trees = [isolation_tree(schema, data.rows, size, child(key, index)) for index in indices]
    limits = Limits(max_features=1, max_depth=depth_limit(size), splitter="random")
    training = Training(SquaredError(), limits, key, max_samples=size)
    combination = anomaly_sum(count, float(average_path_length(size)))
    return IsolationForest(schema, tuple(trees), combination, training)


def _size(max_samples: int | float | None, row_count: int) -> int:
    if isinstance(max_samples, float | None):
        size = count_or_fraction("max_samples", max_samples, row_count, "rows")
    else:
        size = min(whole("max_samples", max_samples, 2), row_count)
    if not 2 <= size <= MOST_SAMPLES:
        raise DataError(f"each isolation tree needs from 2 to {MOST_SAMPLES:,} rows, not {size:,}")
    return size


def anomaly_scores(model: Model, rows: Rows, *, progress: Progress | None = None) -> list[float]:
    """For each row, a score from 0 to 1. It is higher for a more unusual row.

    >>> import purerf as rf
    >>> rows = [[0], [1], [2], [50]]
    >>> scores = rf.anomaly_scores(rf.fit_isolation_forest(rows, rf.Key(0)), rows)
    >>> scores.index(max(scores))
    3
    """
    check_model(model)
    if not isinstance(model, IsolationForest):
        raise ParameterError(
            f"only an isolation forest has anomaly scores, and this is a {type(model).__name__}"
        )
    return [score for (score,) in outputs(model, rows, progress=progress)]


def check_has_target(model: Model, what: str) -> None:
    """Refuse an isolation forest, whose splits are drawn and gain nothing."""
    if isinstance(model, IsolationForest):
        raise ParameterError(f"{what} needs a model of a target, and an isolation forest has none")
