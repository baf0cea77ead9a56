"""Load the models of a check, with the keywords that it passes on to `backends.load`."""

from collections.abc import Iterator, Sequence
from numbers import Real
from typing import NamedTuple

from purerf.api.datasets import Rows
from purerf.backends.backend import Given
from purerf.backends.loading import load_together
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import ParameterError


class Loaded(NamedTuple):
    """A check's models, the user's own rows, and whether inputs may be missing."""

    models: list[Model]
    rows: Rows
    missing: bool


def loaded(sources: Sequence[object], rows: Rows, missing: object, given: Given) -> Loaded:
    """`missing` is the check's own keyword if it is a boolean, and `load`'s if it is a number."""
    if isinstance(rows, Iterator):  # Both a reader and the check may go through them.
        rows = list(rows)
    if isinstance(missing, bool):
        return Loaded(load_together(sources, rows, given), rows, missing)
    if not isinstance(missing, Real):
        raise ParameterError(
            "missing must be True or False, or the number that stands for a missing value in an"
            f" XGBoost model, not {missing!r}"
        )
    return Loaded(load_together(sources, rows, {**given, "missing": missing}), rows, missing=True)
