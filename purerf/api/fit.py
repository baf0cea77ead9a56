"""Fit a tree or a forest. `TreeOptions` lists the parameters that they share."""

from functools import partial
from typing import Any, Unpack, get_args

from attrs import evolve

from purerf.api.options import TreeOptions, checked_training
from purerf.api.parameters import NO_KEY, check_key, count_or_fraction, one_of, whole
from purerf.api.workers import OptionalExecutor, Progress, run_jobs
from purerf.fast import fast_search
from purerf.spec.advanced_trees.parameters import TrainingProblem
from purerf.spec.advanced_trees.solution import Solution, Solver, trees_and_gains
from purerf.spec.complete_models.model import DecisionTree, Forest
from purerf.spec.complete_models.search import Search
from purerf.spec.complete_models.training import tree_problem, with_class_weights
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.forest import bagged
from purerf.spec.keys import Key
from purerf.spec.predict import Vote, Voting
from purerf.spec.support.errors import ParameterError


def fit_tree(
    data: Dataset,
    key: Key | None = None,
    *,
    search: Search = fast_search,
    **options: Unpack[TreeOptions],
) -> DecisionTree:
    """Grow one CART tree. It needs a key only to draw features or thresholds.

    The options are `criterion`, `max_features`, `max_depth`, `max_leaf_nodes`,
    `min_samples_split`, `min_samples_leaf`, `min_weight_fraction_leaf`, `min_impurity_decrease`,
    `thresholds`, `splitter`, `ccp_alpha`, `class_weight` and `monotonic_cst`.
    `search=literal_search` grows the same tree by the definition.

    >>> import purerf as rf
    >>> rf.fit_tree(rf.classification([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]))
    <DecisionTree: classification, leaves=4, depth=2>
    """
    training = checked_training(data, key, options)
    data = with_class_weights(training, data)
    trees, gains = trees_and_gains([search(data)(tree_problem(training, data))])
    return DecisionTree(data.schema, trees, Vote(), training, gains=gains)


def fit_forest(
    data: Dataset,
    key: Key = NO_KEY,
    *,
    n_estimators: int = 100,
    bootstrap: bool = True,
    max_samples: int | float | None = None,
    voting: Voting = "soft",
    search: Search = fast_search,
    executor: OptionalExecutor = None,
    batches: int | None = None,
    progress: Progress | None = None,
    **options: Unpack[TreeOptions],
) -> Forest:
    """Grow a random forest, or with `max_features=None` a bagged one.

    The options are those of `fit_tree`. Of p features, a node by default searches floor(sqrt(p))
    for classification and max(1, p // 3) for regression. An `executor` grows the same forest on its
    workers, in `batches` parts. `progress` is called with the number of trees just finished.

    >>> import purerf as rf
    >>> rf.fit_forest(rf.regression([[0], [1]], [7, 7]), rf.Key(42), n_estimators=10)
    <Forest: regression, trees=10, leaves=10>
    """
    training = checked_training(data, key, {"max_features": "auto", **options})
    check_key(key)
    count, vote = whole("n_estimators", n_estimators, 1), checked_vote(voting, data.task)
    data = with_class_weights(training, data)
    rows = usable_rows(data)
    if one_of("bootstrap", bootstrap, (True, False)):
        size = count_or_fraction("max_samples", max_samples, len(rows), "rows")
        training = evolve(training, max_samples=size)
    elif max_samples is not None:
        raise ParameterError("max_samples is the size of a bootstrap, so it needs bootstrap=True")
    job = partial(_forest_tree, search(data), tree_problem(training, data), training.max_samples)
    trees, gains = trees_and_gains(run_jobs(job, count, executor, batches, progress))
    return Forest(data.schema, trees, vote, training, gains=gains)


def _forest_tree(
    solve: Solver, problem: TrainingProblem, max_samples: int | None, index: int
) -> Solution:
    return solve(bagged(problem, index, max_samples))


def checked_vote(voting: Voting, task: str) -> Vote:
    """A forest's way of voting."""
    if one_of("voting", voting, get_args(Voting)) == "hard" and task == "regression":
        raise ParameterError("voting='hard' counts labels, and regression has none")
    return Vote(voting)


def fit_extra_trees(data: Dataset, key: Key = NO_KEY, **options: Any) -> Forest:
    """`fit_forest` with `splitter="random"`, and by default with no bootstrap.

    >>> import purerf as rf
    >>> rf.fit_extra_trees(rf.regression([[0], [1]], [5, 7]), rf.Key(42), n_estimators=10)
    <Forest: regression, trees=10, leaves=20>
    """
    return fit_forest(data, key, **{"splitter": "random", "bootstrap": False, **options})
