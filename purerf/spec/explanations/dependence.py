"""Partial dependence: the mean output when some features are set to chosen values in every row.

A tree's answer changes only at its thresholds, so this is a step function of the chosen values
(Friedman, "Greedy Function Approximation", 2001). Unlike SHAP values, it describes the output
after the link: the prediction, or the class probabilities.
"""

from collections.abc import Mapping
from fractions import Fraction

from purerf.spec.data import Dataset, Row, Value
from purerf.spec.explanations.linear import ExactScores, linear_form, link_of, read, weighted_mean
from purerf.spec.models import Model
from purerf.spec.predict import Output


def mean_output(model: Model, data: Dataset, fixed: Mapping[int, Value]) -> Output:
    """The weighted mean of `output_with` over the rows, rounded once.

    >>> import purerf as rf
    >>> data = rf.regression([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 8])
    >>> [mean_output(rf.fit_tree(data), data, {0: value}) for value in (0, 1)]
    [(0.0,), (4.0,)]
    """
    outputs = [output_with(model, row, fixed) for row in data.rows]
    return tuple(map(float, weighted_mean(outputs, data.weights)))


def output_with(model: Model, row: Row, fixed: Mapping[int, Value]) -> ExactScores:
    """One row's output, with these features set. The sum is rounded only if a link needs it."""
    changed = tuple(fixed.get(feature, value) for feature, value in enumerate(row))
    scores, link = linear_form(model).scores(read(model, changed)), link_of(model)
    return scores if link is None else tuple(map(Fraction, link(tuple(map(float, scores)))))
