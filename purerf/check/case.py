"""What a fitting function is called with."""

from typing import Any, NamedTuple, TypeAlias

from purerf.spec.data import Dataset

Parameters: TypeAlias = dict[str, Any]


class Case(NamedTuple):
    """A data set, and keyword arguments for a fitting function."""

    data: Dataset
    parameters: Parameters
