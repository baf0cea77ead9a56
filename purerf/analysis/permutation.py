"""Permutation importance: how much worse the score gets when a feature is shuffled.

Shuffling breaks a feature's link to the target and keeps its distribution. If another feature
carries the same information, the score may hardly change, so such features are best shuffled
together, as a group.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain, compress, islice
from typing import TypeAlias

from attrs import frozen

from purerf.analysis.bags import rows_left_out
from purerf.analysis.out_of_bag import as_vote
from purerf.analysis.sampling import positions_of
from purerf.analysis.scores import (
    LOSSES,
    Metric,
    comparable,
    for_scoring,
    measure,
    metric_for_comparing,
    offsets_for,
    rows_as_read,
)
from purerf.analysis.spread import Spread, spread_of
from purerf.api import parameters
from purerf.api.parameters import NO_KEY
from purerf.api.predict import predictor_of
from purerf.api.workers import OptionalExecutor, Progress, run_jobs
from purerf.fast.explaining import Shuffler
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row, usable_rows
from purerf.spec.keys import Key, child, shuffled
from purerf.spec.predict import Output
from purerf.spec.support.errors import DataError, ParameterError

FeatureGroups: TypeAlias = Mapping[str, Iterable[str | int]]


def permutation_importance(
    model: Model,
    data: Dataset,
    key: Key = NO_KEY,
    *,
    n_repeats: int = 5,
    groups: FeatureGroups | None = None,
    out_of_bag: bool = False,
    metric: Metric | None = None,
    executor: OptionalExecutor = None,
    progress: Progress | None = None,
) -> dict[str, Spread]:
    """How much worse the score gets for each feature, or for each named group.

    `data` should be rows that the model never saw. With `out_of_bag` it is a forest's training
    set, and each row is predicted by the trees that left it out. `progress` counts the groups.

    >>> import purerf as rf
    >>> data = rf.classification([[x, 7] for x in range(20)], "a" * 10 + "b" * 10)
    >>> found = rf.permutation_importance(rf.fit_tree(data), data, rf.Key(0))
    >>> found["x0"].mean > 0.3, found["x1"].mean
    (True, 0.0)
    """
    data = for_scoring(model, data)
    parameters.check_key(key)
    named, chosen = _positions(groups, data.schema.names), metric_for_comparing(data, metric)
    repeats = parameters.whole("n_repeats", n_repeats, 1)
    rows, usable = rows_as_read(model, data), usable_rows(data)
    rows_by_tree: Sequence[Collection[int]] = [usable] * len(model.trees)
    if out_of_bag:
        left_out, model = rows_left_out(model, data, rows), as_vote(model)
        rows_by_tree = [list(compress(range(len(rows)), flags)) for flags in left_out]
        if not any(rows_by_tree):
            raise DataError("no row was left out of any tree, so nothing can be scored out of bag")
    shuffles = [dict(zip(usable, shuffled(child(key, one), usable))) for one in range(repeats)]
    job = _Job(model, data, rows, rows_by_tree, chosen, shuffles, list(named.values()))
    return dict(zip(named, run_jobs(job, len(named), executor, progress=progress)))


def _positions(groups: FeatureGroups | None, names: Sequence[str]) -> dict[str, set[int]]:
    if groups is None:
        return {name: {position} for position, name in enumerate(names)}
    if not isinstance(groups, Mapping) or any(isinstance(one, str) for one in groups.values()):
        raise ParameterError("groups must map each name to a list of features")
    listed = {name: list(group) for name, group in groups.items()}
    positions = iter(positions_of(chain.from_iterable(listed.values()), names))
    return {name: set(islice(positions, len(group))) for name, group in listed.items()}


@frozen(eq=False, repr=False)
class _Job:
    """Measures one group. The work that all groups have in common is done once in each process."""

    model: Model
    data: Dataset
    rows: Sequence[Row]
    rows_by_tree: Sequence[Collection[int]]
    metric: Metric
    shuffles: Sequence[Mapping[int, int]]
    groups: Sequence[set[int]]

    def __call__(self, index: int) -> Spread:
        shuffler, intact = self._shuffler, self._intact_score
        scores = [
            intact if outputs == shuffler.intact else self._score(outputs)
            for outputs in shuffler.shuffled(self.groups[index], self.shuffles)
        ]
        return spread_of(one - intact if self.metric in LOSSES else intact - one for one in scores)

    @cached_property
    def _shuffler(self) -> Shuffler:
        offsets = offsets_for(self.model, self.data)
        return Shuffler(predictor_of(self.model).prepared, self.rows, self.rows_by_tree, offsets)

    @cached_property
    def _intact_score(self) -> float:
        return self._score(self._shuffler.intact)

    def _score(self, outputs: Sequence[Output | None]) -> float:
        return comparable(measure(self.metric, self.model.schema, self.data, outputs))
