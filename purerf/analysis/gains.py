"""The gain of every threshold of one feature, at the root."""

from attrs import frozen

from purerf.analysis.float_range import rounded
from purerf.api.datasets import position_of
from purerf.api.options import checked_training
from purerf.fast import node_search
from purerf.spec.complete_models.training import tree_problem
from purerf.spec.data import Dataset, Number
from purerf.spec.impurity import Criterion
from purerf.spec.limits import Placement
from purerf.spec.splits import threshold_between
from purerf.spec.support.errors import ParameterError


@frozen
class ThresholdGain:
    """One candidate. `missing_left` is None if the feature has no missing values."""

    threshold: Number
    missing_left: bool | None
    gain: float
    low: Number
    high: Number
    """Every threshold from `low` up to, but not including, `high` has this gain."""


def threshold_gains(
    data: Dataset,
    feature: str | int,
    *,
    criterion: str | Criterion | None = None,
    thresholds: Placement = "midpoint",
) -> list[ThresholdGain]:
    """The thresholds of a numeric feature in ascending order, each with its gain.

    With missing values, each threshold comes twice: with them on the left, then on the right.

    >>> import purerf as rf
    >>> gains = rf.threshold_gains(rf.classification([[1], [2], [3], [4]], "aabb"), "x0")
    >>> [(point.threshold, round(point.gain, 3)) for point in gains]
    [(1.5, 0.167), (2.5, 0.5), (3.5, 0.167)]
    """
    training = checked_training(data, None, {"criterion": criterion, "thresholds": thresholds})
    position = position_of(feature, data.schema.names)
    if data.schema.features[position].kind != "numeric":
        name = data.schema.names[position]
        raise ParameterError(f"{name!r} is categorical, so it has no thresholds")
    search = node_search(data)(tree_problem(training, data))
    per_weight = 1 / search.weight(search.root)
    return [
        ThresholdGain(
            threshold_between(below, above, thresholds),
            missing_left,
            rounded(per_weight * gain),
            below,
            above,
        )
        for below, above, missing_left, gain in search.exact_candidates(search.root, position)
        if above is not None
    ]
