"""Adapters: how to call a backend, and what it claims to do."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from purerf.api.cells import as_list
from purerf.api.predict import predict
from purerf.backends.loading import load, profile_for
from purerf.backends.profile import TEXTBOOK, Profile
from purerf.spec.data import Dataset, Row, Task
from purerf.spec.models import Model

# It takes a data set and keywords, and returns a model or a function from rows to predictions.
Fit: TypeAlias = Callable[..., Any]
Kind: TypeAlias = Literal["tree", "forest", "boosting"]
Precision: TypeAlias = Literal["float64", "float32"]


@frozen
class Supports:
    """What a backend does. A law that needs more is skipped."""

    tasks: Sequence[Task] = ("classification", "regression")
    criteria: Collection[str] = ("gini", "entropy", "squared_error")
    limits: Collection[str] = (
        "max_depth",
        "min_samples_split",
        "min_samples_leaf",
        "min_impurity_decrease",
    )
    weights: bool = True
    missing: bool = True
    categories: bool = True
    inputs: Precision = "float64"
    outputs: Precision = "float64"
    """The precision of its targets and its predictions."""
    identical: bool = False
    """Whether it claims the specification's very models: its ties, thresholds and keys."""


@frozen
class Adapter:
    """A backend's fitting functions, which take `fit_tree`'s, `fit_forest`'s and
    `fit_gradient_boosting`'s parameters."""

    fit_tree: Fit
    fit_forest: Fit | None = None
    fit_boosting: Fit | None = None
    supports: Supports = field(factory=Supports)
    profile: Profile | None = None
    """Its conventions. By default those of the library that its models come from."""
    known: Mapping[str, str] = field(factory=dict)
    """The laws that it is known to break, each with the reason."""


class SkipError(Exception):
    """A law turns out not to apply."""


@frozen
class Fitted:
    """What a backend returned."""

    model: Model | None
    function: Callable[[list[Row]], Any]
    profile: Profile

    def predict(self, rows: Sequence[Row]) -> list[Any]:
        """Missing values are None in the rows, as they are in a data set."""
        return as_list(self.function(list(rows)), "the predictions")


@frozen
class Subject:
    """One of an adapter's fitting functions, as the laws call it."""

    function: Fit
    adapter: Adapter

    def fit(self, data: Dataset, **parameters: Any) -> Fitted:
        result = self.function(data, **parameters)
        if callable(result):
            return Fitted(None, result, self.adapter.profile or TEXTBOOK)
        model = load(result)
        profile = self.adapter.profile or profile_for(model)
        return Fitted(model, lambda rows: _predicted(model, data, rows), profile)

    def __call__(self, data: Dataset, **parameters: Any) -> Any:
        """The model itself, for a law that looks inside."""
        if (model := self.fit(data, **parameters).model) is None:
            raise SkipError("it returns only a prediction function")
        return model


def _predicted(model: Model, data: Dataset, rows: list[Row]) -> list[Any]:
    """A library that knows its labels only as 0, 1, 2... was given them in ascending order."""
    answers, labels = predict(model, rows), data.schema.labels
    if set(labels) <= set(model.schema.labels) or model.schema.labels != tuple(range(len(labels))):
        return list(answers)
    return [labels[int(position)] for position in answers]
