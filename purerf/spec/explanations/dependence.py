"""Partial dependence: the mean output when some features are set to chosen values in every row.

A tree's answer changes only at its thresholds, so this is a step function of the chosen values
(Friedman, "Greedy Function Approximation", 2001). Unlike SHAP values, it describes the output
after the link: the prediction, or the class probabilities.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row, Value
from purerf.spec.explanations.linear import ExactScores, linear_form, link_of, weighted_mean
from purerf.spec.predict import Output


def mean_output(model: Model, data: Dataset, fixed: Mapping[int, Value]) -> Output:
    """The weighted mean of `output_with` over the rows, rounded once.

    >>> import purerf as rf
    >>> from purerf.spec.explanations.dependence import mean_output
    >>> data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8])
    >>> [mean_output(rf.fit_tree(data), data, {0: value}) for value in (0, 1)]
    [(0.0,), (4.0,)]
    """
    offsets = data.offsets or [()] * len(data.rows)
    outputs = [output_with(model, row, fixed, own) for row, own in zip(data.rows, offsets)]
    return tuple(map(float, weighted_mean(outputs, data.weights)))


def output_with(
    model: Model, row: Row, fixed: Mapping[int, Value], offsets: Sequence[float] = ()
) -> ExactScores:
    """One row's output, with these features set. The sum is rounded only if a link needs it."""
    changed = tuple(fixed.get(feature, value) for feature, value in enumerate(row))
    scores, link = linear_form(model).scores(model.read(changed)), link_of(model)
    if offsets:
        scores = tuple(score + Fraction(offset) for score, offset in zip(scores, offsets))
    return scores if link is None else tuple(map(Fraction, link(tuple(map(float, scores)))))
