"""Permutation importance: how much worse the score gets when a feature is shuffled.

Shuffling breaks a feature's tie to the target and keeps its distribution. If another feature
carries the same information the model may not miss it, so such features are best shuffled
together, as a group.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from purerf.analysis.out_of_bag import left_out_by_row
from purerf.analysis.scores import LOSSES, Metric, check_fits, measure, metric_for
from purerf.analysis.spread import Spread, spread_of
from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.api.predict import predictor_of, probes_of
from purerf.api.workers import Progress, run_jobs
from purerf.fast.predict import Prepared, Total, Walk, summed
from purerf.spec.data import Dataset, Row, usable_rows
from purerf.spec.errors import DataError, ParameterError
from purerf.spec.keys import Key, child, shuffled
from purerf.spec.models import Model
from purerf.spec.predict import Output

if TYPE_CHECKING:
    from concurrent.futures import Executor

Groups: TypeAlias = Mapping[str, Iterable[str | int]]


def permutation_importance(
    model: Model,
    data: Dataset,
    key: Key,
    *,
    n_repeats: int = 5,
    groups: Groups | None = None,
    out_of_bag: bool = False,
    metric: Metric | None = None,
    executor: "Executor | None" = None,
    progress: Progress | None = None,
) -> dict[str, Spread]:
    """The loss of score for each feature, or for each named group. Higher matters more.

    `data` should be rows that the model never saw. With `out_of_bag` it is a forest's training
    set, and each row is predicted by the trees that left it out. `progress` counts the groups.

    >>> data = rf.classification([[x, 7] for x in range(20)], "a" * 10 + "b" * 10)
    >>> found = permutation_importance(rf.fit_tree(data), data, Key(0))
    >>> found["x0"].mean > 0.3, found["x1"].mean
    (True, 0.0)
    """
    check_fits(model, data)
    parameters.check_key(key)
    names = data.schema.names
    named = {name: [name] for name in names} if groups is None else groups
    if not isinstance(named, Mapping) or any(isinstance(group, str) for group in named.values()):
        raise ParameterError("groups maps a name to a list of features")
    positions = [{position_of(feature, names) for feature in group} for group in named.values()]
    trees = range(len(predictor_of(model).prepared.walks))
    voters: Sequence[Sequence[int]] = [trees] * len(data.rows)
    if out_of_bag and not any(voters := left_out_by_row(model, data, trees)):
        raise DataError("no row was left out of any tree, so nothing can be scored out of bag")
    repeats = parameters.whole("n_repeats", n_repeats, 1)
    orders = [shuffled(child(key, repeat), usable_rows(data)) for repeat in range(repeats)]
    job = partial(_losses, model, data, metric_for(data, metric), voters, orders, positions)
    return dict(zip(named, run_jobs(job, len(positions), executor, progress=progress)))


def _losses(
    model: Model,
    data: Dataset,
    metric: Metric,
    voters: Sequence[Sequence[int]],
    orders: list[list[int]],
    groups: list[set[int]],
    index: int,
) -> Spread:
    prepared, probes = predictor_of(model).prepared, probes_of(model, data.rows)
    width = len(model.schema.features)
    slots = {feature + half for feature in groups[index] for half in (0, width)}
    # The last of these is for the rows as they are.
    outputs: list[list[Output | None]] = [[None] * len(probes) for _ in range(len(orders) + 1)]
    for row, *donors in zip(usable_rows(data), *orders):
        if voters[row]:
            walks = [prepared.walks[tree] for tree in voters[row]]
            given = _outputs(
                prepared, walks, probes[row], slots, [probes[d] for d in (*donors, row)]
            )
            for by_row, output in zip(outputs, given):
                by_row[row] = output
    *scores, intact = (measure(metric, model.schema, data, by_row) for by_row in outputs)
    return spread_of(one - intact if metric in LOSSES else intact - one for one in scores)


def _outputs(
    prepared: Prepared, walks: list[Walk], probe: Row, slots: set[int], donors: list[Row]
) -> list[Output]:
    """One row's output with each donor's values in these slots.

    A walk is the same for every donor until it first reads one of the slots, and most never do.
    """
    settled: Total = prepared.empty()
    unsettled: list[Walk] = []
    in_order = isinstance(settled, list)  # An additive model's sum depends on the trees' order.
    for node in walks:
        while type(node) is tuple and node[0] not in slots:
            node = node[2] if probe[node[0]] <= node[1] else node[3]
        if type(node) is tuple or (unsettled and in_order):
            unsettled.append(node)
        else:
            settled += node
    if not unsettled:
        return [prepared.output(settled)] * len(donors)
    changed, outputs = list(probe), []
    for donor in donors:
        for slot in slots:
            changed[slot] = donor[slot]
        outputs.append(prepared.output(summed(unsettled, changed, prepared.empty() + settled)))
    return outputs
