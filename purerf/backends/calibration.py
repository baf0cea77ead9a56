"""A calibrated classifier is the mean of its members, each behind a monotone function."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from purerf.backends.building import labels_of
from purerf.backends.scikit_learn.estimators import kind_of
from purerf.backends.scikit_learn.pipelines import as_table
from purerf.backends.scikit_learn.wrappers import Parts, fitted, parts_of
from purerf.spec.data import Label, Row
from purerf.spec.support.errors import UnsupportedError


class Calibrated(NamedTuple):
    """The user's object, and what `backends.load` can read of it."""

    source: Any
    labels: tuple[Label, ...]
    members: Sequence[Parts]
    falls: Sequence[bool]
    """For each member, whether its calibration falls as its score rises."""

    def probabilities(self, rows: Sequence[Row], names: Sequence[str]) -> list[list[float]]:
        """Its own answers. There are none if it needs a table with types that rows do not have."""
        is_named = hasattr(self.source, "feature_names_in_")
        try:
            with warnings.catch_warnings(action="ignore"):
                table = as_table(rows, names if is_named else (), [False] * len(names))
                return list(self.source.predict_proba(table).tolist())
        except (KeyError, ValueError):
            return []


def calibrated(source: object) -> Calibrated | None:
    """It is None for any object but a `CalibratedClassifierCV`, or a wrapper of one."""
    estimator, stages = parts_of(source)
    if kind_of(estimator) != "CalibratedClassifierCV":
        return None
    members = fitted(estimator, "calibrated_classifiers_")
    if len(estimator.classes_) != 2:
        raise UnsupportedError(
            "a calibrated classifier of more than two classes is not supported, since it divides"
            " each class's probability by the sum of them all"
        )
    return Calibrated(
        source,
        labels_of(estimator.classes_),
        [parts_of(member.estimator, stages) for member in members],
        [_falls(*member.calibrators) for member in members],
    )


def _falls(calibrator: Any) -> bool:
    """The sigmoid is 1 / (1 + exp(a x + b)). A temperature, the third method, is positive."""
    return getattr(calibrator, "a_", 0) > 0 or not getattr(calibrator, "increasing_", True)
