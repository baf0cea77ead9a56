"""The gain of every threshold of one feature, at the root."""

from fractions import Fraction
from itertools import pairwise

from attrs import frozen

from purerf.analysis.scores import rounded
from purerf.api import parameters
from purerf.api.datasets import position_of
from purerf.fast.merit import weighted_gain
from purerf.fast.tallies import Tally, pack
from purerf.spec.data import Dataset, Number, Value, usable_rows
from purerf.spec.errors import ParameterError
from purerf.spec.impurity import Criterion
from purerf.spec.splits import Placement, threshold_between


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
    criterion: Criterion | None = None,
    thresholds: Placement = "midpoint",
) -> list[ThresholdGain]:
    """The thresholds of a numeric feature in ascending order, each with its gain.

    With missing values, each threshold comes twice: with them on the left, then on the right.

    >>> gains = threshold_gains(rf.classification([[1], [2], [3], [4]], "aabb"), "x0")
    >>> [(point.threshold, round(point.gain, 3)) for point in gains]
    [(1.5, 0.167), (2.5, 0.5), (3.5, 0.167)]
    """
    parameters.check_dataset(data)
    growth = parameters.checked_growth(
        data.schema, {"criterion": criterion, "thresholds": thresholds}
    )
    position = position_of(feature, data.schema.names)
    if data.schema.features[position].kind != "numeric":
        raise ParameterError(
            f"{data.schema.names[position]!r} is categorical: it has no thresholds"
        )

    packing, tallies = pack(data)
    by_value: dict[Value, Tally] = {}
    for row in usable_rows(data):
        value = data.rows[row][position]
        by_value[value] = by_value.get(value, 0) + tallies[row]
    total, missing = sum(by_value.values()), by_value.pop(None, 0)
    sides: dict[bool | None, Tally] = {True: missing, False: 0} if missing else {None: 0}

    points, left = [], 0
    for below, above in pairwise(sorted(by_value)):
        left += by_value[below]
        threshold = threshold_between(below, above, growth.thresholds)
        for missing_left, extra in sides.items():
            gain = weighted_gain(growth.criterion, packing, total, left + extra)
            share = Fraction(1, packing.weight(total))
            gained = rounded(share * gain)
            points.append(ThresholdGain(threshold, missing_left, gained, below, above))
    return points
