"""The score against the number of trees, from one fitted model."""

from purerf.analysis.out_of_bag import left_out_by_row
from purerf.analysis.scores import Metric, check_fits, measure, metric_for
from purerf.api.predict import predictor_of, probes_of, staged_outputs
from purerf.fast.predict import summed
from purerf.spec.data import Dataset
from purerf.spec.models import Model
from purerf.spec.predict import Output


def score_by_trees(
    model: Model, data: Dataset, *, out_of_bag: bool = False, metric: Metric | None = None
) -> list[float]:
    """The score of the first tree, the first two, and so on. For boosting it goes by rounds.

    With `out_of_bag`, `data` is the forest's training set, and each score is over the rows that
    those trees have left out. It is NaN while there are none.

    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> score_by_trees(rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5), data)
    [4.0, 1.0]
    """
    check_fits(model, data)
    chosen = metric_for(data, metric)
    if not out_of_bag:
        return [
            measure(chosen, model.schema, data, one) for one in staged_outputs(model, data.rows)
        ]

    prepared, probes = predictor_of(model).prepared, probes_of(model, data.rows)
    rows_by_tree: list[list[int]] = [[] for _ in prepared.walks]
    for row, lists in enumerate(left_out_by_row(model, data, rows_by_tree)):
        for rows in lists:
            rows.append(row)
    totals, scores = [0] * len(probes), []
    outputs: list[Output | None] = [None] * len(probes)
    for walk, rows in zip(prepared.walks, rows_by_tree):
        for row in rows:
            totals[row] = summed([walk], probes[row], totals[row])
            outputs[row] = prepared.output(totals[row])
        scores.append(measure(chosen, model.schema, data, outputs))
    return scores
