"""The table that a report is about, and the results that several of its sections use."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import sqrt

from attrs import evolve, frozen

import purerf as rf
from purerf.analysis.sampling import fold_rows
from purerf.analysis.scores import metric_for
from purerf.analysis.spread import Spread, spread_of
from purerf.analysis.validation import Difference, Fit, Validation, over_folds
from purerf.api.workers import OptionalExecutor
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, usable_rows
from purerf.spec.keys import Key, child

# The ensembles are small, since each is fitted on every fold. A higher rate makes up for that.
TREES, ROUNDS, LEARNING_RATE, FOLDS = 24, 50, 0.2, 5
MOST_BOOSTED_CLASSES = 10

FITS: Mapping[str, Callable[..., Model]] = {
    "tree": rf.fit_tree,
    "bagging": partial(rf.fit_forest, n_estimators=TREES, max_features=None),
    "forest": partial(rf.fit_forest, n_estimators=TREES),
    "boosting": partial(rf.fit_gradient_boosting, n_estimators=ROUNDS, learning_rate=LEARNING_RATE),
    "constant": partial(rf.fit_tree, max_depth=0),
}

# A difference between scores that is less than this fraction of their size is a rounding error.
ROUNDING = 1e-12

# The costly sections use about so many cells of the table, within these numbers of rows.
MOST_CELLS, FEWEST_ROWS, MOST_ROWS = 25_000, 300, 1500


@frozen
class Study:
    """Each result is computed when a section first asks for it, and then kept."""

    whole: Dataset
    key: Key
    source: str
    """Where the table came from, such as its file's name."""
    executor: OptionalExecutor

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
    def is_regression(self) -> bool:
        return self.whole.task == "regression"

    @property
    def metric(self) -> str:
        """The name of the score that the report gives."""
        return "root mean squared error" if self.is_regression else "accuracy"

    def reported(self, score: float) -> float:
        """An analysis's score in the report's metric. A root has the target's own units."""
        return sqrt(score) if self.is_regression else score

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
        fits = dict(FITS)
        if len(self.data.schema.labels) > MOST_BOOSTED_CLASSES:
            del fits["boosting"]
        tasks = [partial(_test_scores, fit) for fit in fits.values()]
        folds = fold_rows(self.data, self.fold_key, FOLDS)
        return dict(zip(fits, over_folds(tasks, self.data, self.fold_key, folds, self.executor)))

    @cached_property
    def validation(self) -> Validation:
        """What `cross_validate` would give, with each fold's score in the report's metric."""
        scores = {
            name: spread_of(self.reported(fold[-1]) for fold in folds)
            for name, folds in self.fold_scores.items()
        }
        return Validation(metric_for(self.data, None), FOLDS, scores)

    def score_by_trees(self, name: str) -> list[float]:
        """A model's mean test score with its first tree or round, its first two, and so on."""
        by_count = zip(*self.fold_scores[name])
        return [spread_of(map(self.reported, scores)).mean for scores in by_count]

    def gap(self, name: str) -> Difference:
        """A model's score minus the best model's."""
        gap = self.validation.difference(name, self.validation.best)
        return Difference(*map(self._denoised, (gap.mean, gap.deviation, gap.standard_error)))

    def is_worse(self, name: str) -> bool:
        """Whether a model is more than two standard errors behind the best."""
        return abs(self.gap(name).mean) > 2 * self.gap(name).standard_error

    def _denoised(self, difference: float) -> float:
        size = max(spread.mean for spread in self.validation.scores.values())
        return difference if abs(difference) > ROUNDING * size else 0.0

    @property
    def explained(self) -> str:
        """The name of the best model that reads the features."""
        scores = {name: one for name, one in self.validation.scores.items() if name != "constant"}
        return evolve(self.validation, scores=scores).best

    @cached_property
    def held_out(self) -> tuple[Dataset, Dataset] | None:
        """The explained model's training and test rows. A forest has out-of-bag rows instead."""
        if self.explained in ("bagging", "forest"):
            return None
        return rf.train_test_split(self.data, child(self.key, 9))

    @cached_property
    def model(self) -> Model:
        """The model that the report explains."""
        fit, key = FITS[self.explained], child(self.key, 1)
        if self.held_out:
            return fit(self.held_out[0], key)
        return fit(self.data, key, executor=self.executor)

    @cached_property
    def impurity_importance(self) -> Mapping[str, float]:
        return rf.impurity_importance(self.model)

    def shuffled(self, groups: Mapping[str, Sequence[str]] | None = None) -> dict[str, Spread]:
        """The permutation importance of each feature or group, in the report's metric."""
        found = rf.permutation_importance(
            self.model,
            self.held_out[1] if self.held_out else self.data,
            child(self.key, 6),
            groups=groups,
            out_of_bag=not self.held_out,
            executor=self.executor,
        )
        return {name: spread_of(map(self._cost, spread.values)) for name, spread in found.items()}

    def _cost(self, lost: float) -> float:
        """A loss of score in the report's metric."""
        if not self.is_regression:
            return lost
        return sqrt(self._intact_error + lost) - sqrt(self._intact_error)

    @cached_property
    def _intact_error(self) -> float:
        if self.held_out:
            return rf.score(self.model, self.held_out[1])
        assert isinstance(self.model, rf.Forest)
        error = rf.out_of_bag(self.model, self.data).score
        assert error is not None  # Shuffling has already found rows that were left out.
        return error


def _test_scores(fit: Fit, train: Dataset, test: Dataset, key: Key) -> list[float]:
    return rf.score_by_trees(fit(train, key), test)
