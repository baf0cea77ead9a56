"""The score against the number of trees, from one fitted model."""

from itertools import compress

from purerf.analysis.bags import rows_left_out
from purerf.analysis.out_of_bag import as_vote
from purerf.analysis.scores import (
    Metric,
    for_scoring,
    measure,
    metric_for,
    offsets_for,
    rows_as_read,
)
from purerf.api.predict import predictor_of, staged_outputs
from purerf.fast import probe_of, summed
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset
from purerf.spec.predict import Output


def score_by_trees(
    model: Model, data: Dataset, *, out_of_bag: bool = False, metric: Metric | None = None
) -> list[float]:
    """The score of the first tree, the first two, and so on. For boosting it goes by rounds.

    With `out_of_bag`, `data` is the forest's training set, and each score is over the rows that
    those trees have left out. It is NaN while there are none.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> rf.score_by_trees(rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5), data)
    [4.0, 1.0]
    """
    data = for_scoring(model, data)
    chosen = metric_for(data, metric)
    if not out_of_bag:
        stages = staged_outputs(model, data.rows, offsets_for(model, data))
        return [measure(chosen, model.schema, data, stage) for stage in stages]

    rows, voting = rows_as_read(model, data), as_vote(model)
    left_out, prepared = rows_left_out(model, data, rows), predictor_of(voting).prepared
    # Keep each row's running total of votes, and add each tree's to the rows that it left out.
    probes, totals, scores = list(map(probe_of, rows)), [0] * len(rows), []
    outputs: list[Output | None] = [None] * len(rows)
    for tree, is_left_out in zip(prepared.walks, left_out):
        for row in compress(range(len(rows)), is_left_out):
            totals[row] = summed([tree], probes[row], totals[row])
            outputs[row] = prepared.output(totals[row])
        scores.append(measure(chosen, model.schema, data, outputs))
    return scores
