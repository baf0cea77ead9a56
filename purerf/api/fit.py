"""Fit a tree or a forest."""

from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from purerf.api import parameters
from purerf.api.parameters import MaxFeatures
from purerf.api.workers import Progress, run_jobs
from purerf.fast.search import fast_search
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.errors import ParameterError
from purerf.spec.forest import Forest, grow_member
from purerf.spec.grow import DecisionTree, grow
from purerf.spec.impurity import Criterion
from purerf.spec.keys import Key
from purerf.spec.parameters import Voting
from purerf.spec.search import SearchMethod
from purerf.spec.splits import Placement

if TYPE_CHECKING:
    from concurrent.futures import Executor


def fit_tree(
    data: Dataset,
    key: Key | None = None,
    *,
    criterion: Criterion | None = None,
    max_features: MaxFeatures = None,
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_impurity_decrease: float = 0.0,
    thresholds: Placement = "midpoint",
    search: SearchMethod = fast_search,
) -> DecisionTree:
    """Grow one CART tree. It needs a key only to search fewer than all the features.

    The criterion is by default "gini" for labels and "squared_error" for numbers.
    `purerf.spec.parameters.Growth` says what the limits mean. `search=literal_search` grows
    the same tree by the definition.

    >>> fit_tree(rf.classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    <DecisionTree: classification, leaves=4, depth=2>
    """
    parameters.check_dataset(data)
    growth = parameters.checked_growth(
        data.schema,
        criterion,
        max_features,
        max_depth,
        min_samples_split,
        min_samples_leaf,
        min_impurity_decrease,
        thresholds,
    )
    width = len(data.schema.features)
    if key is not None:
        parameters.check_key(key)
    elif growth.max_features < width:
        raise ParameterError("max_features draws features at random, so it needs key=Key(seed)")
    root = grow(search(data, growth)(usable_rows(data)), growth, width, key)
    return DecisionTree(data.schema, growth, key, root)


def fit_forest(
    data: Dataset,
    key: Key,
    *,
    n_estimators: int = 100,
    criterion: Criterion | None = None,
    max_features: MaxFeatures = "auto",
    max_depth: int | None = None,
    min_samples_split: int = 2,
    min_samples_leaf: int = 1,
    min_impurity_decrease: float = 0.0,
    thresholds: Placement = "midpoint",
    bootstrap: bool = True,
    max_samples: int | float | None = None,
    voting: Voting = "soft",
    search: SearchMethod = fast_search,
    executor: "Executor | None" = None,
    batches: int | None = None,
    progress: Progress | None = None,
) -> Forest:
    """Grow a random forest, or with `max_features=None` a bagged one.

    Of p features, "auto" searches floor(sqrt(p)) for labels and max(1, p // 3) for numbers.
    An `executor` grows the same forest on its workers, in `batches` parts. `progress` is
    called with the number of trees that have just finished.

    >>> fit_forest(rf.regression([[0], [1]], [7, 7]), rf.Key(42), n_estimators=10)
    <Forest: regression, trees=10, leaves=10>
    """
    parameters.check_dataset(data)
    parameters.check_key(key)
    count = parameters.whole("n_estimators", n_estimators, 1)
    growth = parameters.checked_growth(
        data.schema,
        criterion,
        max_features,
        max_depth,
        min_samples_split,
        min_samples_leaf,
        min_impurity_decrease,
        thresholds,
    )
    rows = usable_rows(data)
    bagging = parameters.checked_bagging(data.schema, len(rows), bootstrap, max_samples, voting)
    forest = Forest(data.schema, growth, bagging, key, trees=())
    member = partial(grow_member, forest, search(data, growth), rows)
    return evolve(forest, trees=tuple(run_jobs(member, count, executor, batches, progress)))
