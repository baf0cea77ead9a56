"""Two models, the inputs that both accept, and the answers of the second in the terms of the first.

One model may take a category by name where the other takes the library's code for it, as an
export may. Rows are always written as the first model takes them, and translated for the second.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from attrs import evolve, frozen

from purerf.api.labels import matched_labels
from purerf.check.inputs.domains import Domain, Scope
from purerf.check.inputs.values import Values, listed_values
from purerf.check.inputs.within import check_not_empty
from purerf.check.reference import Reference, distance
from purerf.show.words import counted
from purerf.spec.complete_models.model import Model
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Feature, Row, Schema, Value
from purerf.spec.predict import Output, answer
from purerf.spec.support.errors import ParameterError

# Each feature's listed values, as the first model reads them and as the second does.
BothValues: TypeAlias = tuple[Mapping[int, Values], Mapping[int, Values]]


@frozen
class SharedFeature:
    """One feature as the two models take it."""

    one: Domain
    other: Domain
    translation: Mapping[Value, Category] | None
    """From names to codes or the reverse, if that is needed. Any other value becomes missing."""

    @cached_property
    def limits(self) -> Sequence[Domain]:
        """The domains that must all accept a value."""
        if self.translation is None:
            return self.one, self.other
        if _names(self.one):
            return (self.one,)
        codes = tuple(range(len(self.translation)))
        feature = Feature(self.one.feature.name, "categorical", codes)
        source = evolve(self.one.source, accepts_unseen_names=False)
        return (evolve(self.one, feature=feature, reading=Reading(0, names=codes), source=source),)

    @cached_property
    def joint(self) -> Domain:
        """One domain for both. Whatever is special to either is special in it."""
        first = min(self.limits, key=lambda one: (one.is_numeric, not one.reading.missing_between))
        if len(self.limits) == 1:
            return first
        thresholds = sorted({*self.one.thresholds, *self.other.thresholds})
        takes = self.one.takes & self.other.takes
        return evolve(first, thresholds=thresholds, takes=takes, typical=self.one.typical)

    def translated(self, value: Value) -> Value:
        return value if self.translation is None else self.translation.get(value)

    def read_by_other(self, value: Value) -> Value:
        return self.other.read(self.translated(value))


@frozen
class ModelPair:
    """Two models with the same features and labels."""

    one: Reference
    other: Reference
    columns: Sequence[SharedFeature]

    @cached_property
    def scope(self) -> Scope:
        return Scope([column.joint for column in self.columns])

    @property
    def own_scope(self) -> Scope:
        """The inputs of the first model, whether or not the second accepts them."""
        return Scope([column.one for column in self.columns])

    @property
    def adds_in_float32(self) -> bool:
        """Whether either model does."""
        return self.one.as_sum.float32 or self.other.as_sum.float32

    def listed(self) -> list[list[Value]]:
        """For each feature, values that stand for all that both models accept."""
        return [listed_values(column.joint, column.limits) for column in self.columns]

    def values(self, listed: Sequence[Sequence[Value]]) -> BothValues:
        pairs = dict(enumerate(zip(self.columns, listed)))
        return (
            {at: Values(one.joint, own, one.one.read) for at, (one, own) in pairs.items()},
            {at: Values(one.joint, own, one.read_by_other) for at, (one, own) in pairs.items()},
        )

    def gap(self, row: Row) -> float:
        return distance(self.one.outputs([row])[0], self.other_outputs([row])[0])

    def accepts(self, row: Row) -> bool:
        return all(
            domain.accepts(value)
            for column, value in zip(self.columns, row)
            for domain in column.limits
        )

    def translated(self, row: Row) -> Row:
        """A row as the second model takes it."""
        return tuple(map(SharedFeature.translated, self.columns, row))

    def other_outputs(self, rows: Sequence[Row]) -> list[Output]:
        if any(column.translation for column in self.columns):
            rows = list(map(self.translated, rows))
        return self.other.outputs(rows)

    def predict(self, rows: list[Row]) -> object:
        """The second model as a backend. Its labels are matched to the first's by position."""
        outputs, schema = self.other_outputs(rows), self.one.schema
        answers = [answer(schema, output) for output in outputs]
        return (answers, outputs) if schema.labels else answers


def pair_of(models: Sequence[Model], scopes: Sequence[Scope]) -> ModelPair:
    one, other = models
    _check_schemas(one.schema, other.schema)
    domains = zip(*(scope.domains for scope in scopes))
    columns = [
        SharedFeature(first, second, _translation(first, second)) for first, second in domains
    ]
    pair = ModelPair(Reference(one), Reference(other), columns)
    check_not_empty(pair.scope)
    return pair


def _check_schemas(one: Schema, other: Schema) -> None:
    if len(one.features) != len(other.features):
        raise ParameterError(
            f"the first model has {counted(len(one.features), 'feature')},"
            f" and the second has {len(other.features):,}"
        )
    if one.names != other.names and sorted(one.names) == sorted(other.names):
        raise ParameterError("the two models have the same features in different orders")
    labels = one.labels, other.labels
    matches = matched_labels(*labels) is not None or matched_labels(*labels[::-1]) is not None
    if not matches or len(one.labels) != len(other.labels):
        first, second = (f"the labels {s.labels}" if s.labels else "numbers" for s in (one, other))
        raise ParameterError(f"the first model predicts {first}, and the second predicts {second}")


def _names(domain: Domain) -> Sequence[Category]:
    """A feature's categories in the order of their codes, unless they are those codes."""
    names = domain.reading.names or (domain.feature.categories if domain.is_text else ())
    return () if names == tuple(range(len(names))) else names


def _translation(one: Domain, other: Domain) -> dict[Value, Category] | None:
    first, second = _names(one), _names(other)
    if first and second:
        if one.is_text != other.is_text:
            raise ParameterError(f"{one.feature.name!r} is text in only one of the two models")
        return None
    named, coded = (one, other) if first else (other, one)
    takes_names = coded.categories and coded.categories <= named.categories
    if not (first or second) or takes_names:
        return None
    pairs = enumerate(first or second)
    return {name: code for code, name in pairs} if first else dict(pairs)
