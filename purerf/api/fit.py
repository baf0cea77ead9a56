"""Fit a tree or a forest. `GrowthOptions` lists the parameters that they share."""

from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from attrs import evolve

from purerf.api import parameters
from purerf.api.parameters import GrowthOptions
from purerf.api.workers import Progress, run_jobs
from purerf.fast.search import fast_search
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.forest import Forest, grow_member
from purerf.spec.grow import DecisionTree, grow
from purerf.spec.keys import Key
from purerf.spec.parameters import Voting
from purerf.spec.search import SearchMethod

if TYPE_CHECKING:
    from concurrent.futures import Executor


def fit_tree(
    data: Dataset,
    key: Key | None = None,
    *,
    search: SearchMethod = fast_search,
    **options: Unpack[GrowthOptions],
) -> DecisionTree:
    """Grow one CART tree. It needs a key only to draw features or thresholds.

    The options are `criterion` ("gini" or "entropy" for labels, "squared_error" for numbers),
    `max_features`, `max_depth`, `min_samples_split`, `min_samples_leaf`,
    `min_impurity_decrease`, `thresholds`, `splitter` and `ccp_alpha`.
    `search=literal_search` grows the same tree by the definition.

    >>> fit_tree(rf.classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    <DecisionTree: classification, leaves=4, depth=2>
    """
    parameters.check_dataset(data)
    growth = parameters.checked_growth(data.schema, options)
    parameters.check_draws(key, growth, data.schema)
    root = grow(search(data, growth)(usable_rows(data)), growth, len(data.schema.features), key)
    return DecisionTree(data.schema, growth, key, root)


def fit_forest(
    data: Dataset,
    key: Key,
    *,
    n_estimators: int = 100,
    bootstrap: bool = True,
    max_samples: int | float | None = None,
    voting: Voting = "soft",
    search: SearchMethod = fast_search,
    executor: "Executor | None" = None,
    batches: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[GrowthOptions],
) -> Forest:
    """Grow a random forest, or with `max_features=None` a bagged one.

    The options are those of `fit_tree`. Of p features, a node by default searches
    floor(sqrt(p)) for labels and max(1, p // 3) for numbers. An `executor` grows the same forest
    on its workers, in `batches` parts. `progress` is called with the number of trees that have
    just finished.

    >>> fit_forest(rf.regression([[0], [1]], [7, 7]), rf.Key(42), n_estimators=10)
    <Forest: regression, trees=10, leaves=10>
    """
    parameters.check_dataset(data)
    parameters.check_key(key)
    count = parameters.whole("n_estimators", n_estimators, 1)
    growth = parameters.checked_growth(data.schema, {"max_features": "auto", **options})
    rows = usable_rows(data)
    bagging = parameters.checked_bagging(data.schema, len(rows), bootstrap, max_samples, voting)
    forest = Forest(data.schema, growth, bagging, key, trees=())
    member = partial(grow_member, forest, search(data, growth), rows)
    return evolve(forest, trees=tuple(run_jobs(member, count, executor, batches, progress)))


def fit_extra_trees(data: Dataset, key: Key, **options: Any) -> Forest:
    """`fit_forest` with `splitter="random"`, and by default with no bootstrap.

    >>> fit_extra_trees(rf.regression([[0], [1]], [5, 7]), rf.Key(42), n_estimators=10)
    <Forest: regression, trees=10, leaves=20>
    """
    defaults: dict[str, Any] = {"splitter": "random", "bootstrap": False}
    return fit_forest(data, key, **defaults | options)
