"""The table that a report is about, and the results that several of its sections use."""

from collections.abc import Mapping
from functools import cached_property, partial
from math import fsum
from typing import TYPE_CHECKING

from attrs import frozen

import purerf as rf
from purerf.analysis.sampling import fold_rows
from purerf.analysis.scores import Metric, metric_for
from purerf.analysis.spread import spread_of
from purerf.analysis.validation import Fit, Validation, over_folds
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import Key, child

if TYPE_CHECKING:
    from concurrent.futures import Executor

TREES, FOLDS = 100, 5
MOST_BOOSTED_CLASSES = 10

# The costly sections use about so many cells of the table, within these numbers of rows.
MOST_CELLS, FEWEST_ROWS, MOST_ROWS = 25_000, 300, 1500


@frozen
class Study:
    """Each result is computed when a section first asks for it, and then kept."""

    whole: Dataset
    key: Key
    source: str
    """Where the table came from, such as its file's name."""
    executor: "Executor | None"

    @cached_property
    def data(self) -> Dataset:
        """The table, or a stratified sample of a large one."""
        schema = self.whole.schema
        scores = len(schema.labels) if 2 < len(schema.labels) <= MOST_BOOSTED_CLASSES else 1
        size = min(max(MOST_CELLS // (len(schema.features) * scores), FEWEST_ROWS), MOST_ROWS)
        if len(usable_rows(self.whole)) <= size:
            return self.whole
        return rf.train_test_split(self.whole, child(self.key, 0), size)[1]

    @property
    def metric(self) -> Metric:
        return metric_for(self.whole, None)

    @cached_property
    def forest(self) -> rf.Forest:
        key = child(self.key, 1)
        return rf.fit_forest(self.data, key, n_estimators=TREES, executor=self.executor)

    @cached_property
    def impurity_importance(self) -> Mapping[str, float]:
        return rf.impurity_importance(self.forest)

    @cached_property
    def groups(self) -> Mapping[str, tuple[str, ...]]:
        return rf.correlated_groups(self.data)

    @property
    def fold_key(self) -> Key:
        """Every section validates on the same folds, so that one model has one score."""
        return child(self.key, 2)

    @cached_property
    def fold_scores(self) -> Mapping[str, list[list[float]]]:
        """For each model and each fold, its test scores. The last is the whole model's."""
        fits: dict[str, Fit] = {
            "tree": rf.fit_tree,
            "bagging": partial(rf.fit_forest, n_estimators=TREES, max_features=None),
            "forest": partial(rf.fit_forest, n_estimators=TREES),
            "boosting": partial(rf.fit_gradient_boosting, n_estimators=TREES),
            "constant": partial(rf.fit_tree, max_depth=0),
        }
        if len(self.data.schema.labels) > MOST_BOOSTED_CLASSES:
            del fits["boosting"]
        tasks = [partial(_test_scores, fit) for fit in fits.values()]
        folds = fold_rows(self.data, self.fold_key, FOLDS)
        return dict(zip(fits, over_folds(tasks, self.data, self.fold_key, folds, self.executor)))

    @property
    def validation(self) -> Validation:
        """What `cross_validate` would give, without fitting the models again."""
        by_model = self.fold_scores.items()
        scores = {name: spread_of(fold[-1] for fold in folds) for name, folds in by_model}
        return Validation(self.metric, FOLDS, scores)

    def score_by_trees(self, name: str) -> list[float]:
        """A forest's mean test score with its first tree, its first two, and so on."""
        return [fsum(score / FOLDS for score in scores) for scores in zip(*self.fold_scores[name])]


def _test_scores(fit: Fit, train: Dataset, test: Dataset, key: Key) -> list[float]:
    model = fit(train, key)
    is_forest = isinstance(model, rf.Forest)
    return rf.score_by_trees(model, test) if is_forest else [rf.score(model, test)]
