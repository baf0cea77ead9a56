"""The backend under test, as the laws call it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from attrs import define, evolve, field, frozen

from purerf.api.cells import as_list
from purerf.api.labels import matched_labels
from purerf.api.predict import predict
from purerf.api.targets import as_values
from purerf.backends.adapter import Adapter, ModelKind, Sizes, Supports
from purerf.backends.loading import load, profile_for
from purerf.backends.profile import TEXTBOOK, Profile
from purerf.check.case import Case, Parameters
from purerf.check.conformance.violations import SkipError, UnsuitableError, expect
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Number, Row, Value, as_numbers


class Request(NamedTuple):
    """One call of the backend: a case to fit, and the rows to predict."""

    case: Case
    predict: Sequence[Row]


class Fitted(NamedTuple):
    """What a fitting function returned: a model, a function from rows to predictions, or both."""

    read_model: Callable[[], Model] | None
    """A model is read only when a law asks for it, since reading a large forest takes time."""
    function: Callable[[list[Row]], object] | None


def fitted(adapter: Adapter, kind: ModelKind, case: Case) -> Fitted:
    """Call one of an adapter's fitting functions."""
    function = adapter.fit_for(kind)
    assert function is not None
    result = function(case.data, **case.parameters)
    if isinstance(result, Fitted):
        return result
    if isinstance(result, tuple) and len(result) == 2 and callable(result[1]):
        return Fitted(None if result[0] is None else partial(load, result[0]), result[1])
    return Fitted(None, result) if callable(result) else Fitted(partial(load, result), None)


@define(slots=False)
class Subject:
    """One of an adapter's fitting functions, for the length of one case."""

    adapter: Adapter
    kind: ModelKind
    tried: Counter[str] = field(factory=Counter)
    """The largest of each of `Sizes` that the backend has fitted."""
    requests: list[Request] = field(factory=list)

    @cached_property
    def supports(self) -> Supports:
        return self.adapter.supports.for_kind(self.kind)

    def fit(self, data: Dataset, **parameters: object) -> "Reply":
        """Fit, unless the case goes past what the backend declares."""
        case, sizes = Case(data, parameters), sizes_of(data, parameters)
        self._check_suitable(data, parameters, sizes)
        self.requests.append(Request(case, data.rows))
        reply = Reply(self, data, parameters, *fitted(self.adapter, self.kind, case))
        self.note(sizes)
        return reply

    def note(self, sizes: Sizes) -> None:
        """Record that a case of these sizes was tried."""
        self.tried |= Counter(sizes.known())

    def _check_suitable(self, data: Dataset, parameters: Parameters, sizes: Sizes) -> None:
        if len(data.schema.labels) == 1 and not self.supports.one_class:
            raise UnsuitableError("it does not support a table of one class")
        has_a_count = any(target and weight for target, weight in zip(data.targets, data.weights))
        if parameters.get("criterion") == "poisson" and not has_a_count:
            raise UnsuitableError("Poisson deviance needs a positive count")
        if self.supports.unseen_categories == "error" and _has_unseen_categories(data):
            raise UnsuitableError("it does not support a category that has no weight")
        if self.supports.only_stumps and parameters.get("max_depth", 1) != 1:
            raise UnsuitableError("it does not support a max_depth other than 1")
        limits, needed = self.supports.largest.known(), sizes.known()
        if limits.keys() & {"depth", "nodes"}:
            most_leaves = len(set(data.rows))
            # Each split on a path leaves at least one value of some feature behind.
            most_splits = sum(len(set(values)) - 1 for values in zip(*data.rows))
            depth = min(most_leaves - 1, most_splits, parameters.get("max_depth") or most_leaves)
            needed |= {"depth": depth, "nodes": 2 * min(most_leaves, 2**depth) - 1}
        for name, limit in limits.items():
            if needed.get(name, 0) > limit:
                raise UnsuitableError(f"the cases go past its limit of {limit:,} for {name}")


def _has_unseen_categories(data: Dataset) -> bool:
    columns = zip(data.schema.features, zip(*data.rows))
    return any(
        one.kind != "numeric" and {*cells} - {None, *one.categories} for one, cells in columns
    )


def sizes_of(data: Dataset, parameters: Parameters) -> Sizes:
    """The sizes that are known before fitting."""
    features = data.schema.features
    numeric = [values for one, values in zip(features, zip(*data.rows)) if one.kind == "numeric"]
    return Sizes(
        rows=len(data.rows),
        features=len(features),
        values=max((len(set(values) - {None}) for values in numeric), default=0) or None,
        classes=len(data.schema.labels) or None,
        categories=max(len(feature.categories) for feature in features) or None,
        trees=parameters.get("n_estimators", 1),
    )


@frozen
class Reply:
    """A case, and what the backend returned for it: a model, a function, or both."""

    subject: Subject
    data: Dataset
    parameters: Parameters
    read_model: Callable[[], Model] | None
    function: Callable[[list[Row]], object] | None

    @cached_property
    def model(self) -> Model | None:
        return None if self.read_model is None else self.read_model()

    def needed_model(self) -> Model:
        """The model, for a law that cannot do without one."""
        if self.model is None:
            raise SkipError("it returns only predictions")
        return self.model

    @property
    def profile(self) -> Profile:
        """The adapter's conventions, or else those of its model's library."""
        profile = self.subject.adapter.profile
        profile = profile or (TEXTBOOK if self.model is None else profile_for(self.model))
        if self.subject.supports.further_draws:
            return profile
        return evolve(profile, draw_ends_at="max_features")

    def predict(self, rows: Sequence[Row]) -> list[Value]:
        """The backend's own predictions if it gives any, and otherwise those of its model.

        A missing value is None in the rows, as it is in a data set.
        """
        if self.function is None:
            self.record(rows)
            return self._predictions_of_model(rows)
        size, answers = self.subject.supports.largest.batch or max(len(rows), 1), []
        self.subject.note(Sizes(batch=min(size, len(rows)) or None))
        for start in range(0, len(rows), size):
            self.record(batch := rows[start : start + size])
            answers += as_list(self.function(list(batch)), "the predictions")
        expect(len(answers) == len(rows), f"{len(rows)} predictions", len(answers), "too few rows")
        return answers

    def record(self, rows: Sequence[Row]) -> None:
        """Make these rows the latest request, which is the one that a finding shows."""
        request = Request(Case(self.data, self.parameters), tuple(rows))
        if request != self.subject.requests[-1]:
            self.subject.requests.append(request)

    def numbers(self, rows: Sequence[Row]) -> Sequence[Number]:
        """The predictions in regression."""
        return as_numbers(self.predict(rows))

    @cached_property
    def labels_in_model(self) -> Mapping[Value, Value]:
        """The model's label for each of the table's, since it may know them only by position."""
        labels = self.data.schema.labels
        matched = matched_labels(labels, self.needed_model().schema.labels) or {}
        return dict(matched.items())

    def _predictions_of_model(self, rows: Sequence[Row]) -> list[Value]:
        in_table = {theirs: ours for ours, theirs in self.labels_in_model.items()}
        answers = as_values(predict(self.needed_model(), rows))
        return [in_table.get(answer, answer) for answer in answers]
