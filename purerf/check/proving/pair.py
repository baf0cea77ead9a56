"""Two models, the inputs that both accept, and the answers of the second in the terms of the first.

One model may take a category by name where the other takes the library's code for it, as an
export may. Rows are always written as the first model takes them, and translated for the second.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property

from attrs import evolve, frozen

from purerf.api.labels import matched_labels
from purerf.check.comparing.cells import joint_domain, listed_values
from purerf.check.comparing.domain import Domain, domains_of
from purerf.check.comparing.reference import Reference
from purerf.check.comparing.values import Values
from purerf.show.words import counted
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Feature, Row, Schema, Value
from purerf.spec.predict import Output, answer
from purerf.spec.support.errors import ParameterError


@frozen
class Column:
    """One feature as the two models take it."""

    one: Domain
    other: Domain
    translation: Mapping[Value, Value] | None
    """From names to codes or the reverse, if that is needed. Any other value becomes missing."""

    @cached_property
    def limits(self) -> Sequence[Domain]:
        """The domains that must all accept a value."""
        if self.translation is None:
            return self.one, self.other
        if _names(self.one):
            return (self.one,)
        codes = tuple(self.translation)
        feature = Feature(self.one.feature.name, "categorical", codes)
        source = evolve(self.one.source, accepts_unseen_names=False)
        return (evolve(self.one, feature=feature, reading=Reading(0, names=codes), source=source),)

    @cached_property
    def joint(self) -> Domain:
        return joint_domain(self.limits)

    def translated(self, value: Value) -> Value:
        return value if self.translation is None else self.translation.get(value)

    def values(self, listed: Sequence[Value]) -> tuple[Values, Values]:
        """The same list of values, as each of the models reads it."""
        return (
            Values(self.joint, listed, self.one.read),
            Values(self.joint, listed, lambda value: self.other.read(self.translated(value))),
        )


@frozen
class Pair:
    """Two models with the same features and labels."""

    one: Reference
    other: Reference
    columns: Sequence[Column]

    @classmethod
    def of(cls, one: Model, other: Model, float32_only: bool, missing: bool) -> "Pair":
        _check_schemas(one.schema, other.schema)
        missing = missing and source_of(one).accepts_missing and source_of(other).accepts_missing
        domains = zip(*(domains_of(model, float32_only, missing) for model in (one, other)))
        columns = [Column(first, second, _translation(first, second)) for first, second in domains]
        return cls(Reference(one), Reference(other), columns)

    @cached_property
    def domains(self) -> list[Domain]:
        return [column.joint for column in self.columns]

    def listed(self) -> list[list[Value]]:
        """For each feature, values that stand for all that both models accept."""
        return [listed_values(column.joint, column.limits) for column in self.columns]

    def accepts(self, row: Row) -> bool:
        return all(
            domain.accepts(value)
            for column, value in zip(self.columns, row)
            for domain in column.limits
        )

    def other_outputs(self, rows: Sequence[Row]) -> list[Output]:
        if any(column.translation for column in self.columns):
            rows = [tuple(map(Column.translated, self.columns, row)) for row in rows]
        return self.other.outputs(rows)

    def predict(self, rows: list[Row]) -> object:
        """The second model as a backend. Its labels are matched to the first's by position."""
        outputs, schema = self.other_outputs(rows), self.one.schema
        answers = [answer(schema, output) for output in outputs]
        return (answers, outputs) if schema.labels else answers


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


def _names(domain: Domain) -> Sequence[Value]:
    """A feature's categories in the order of their codes, unless they are those codes."""
    names = domain.reading.names or (domain.feature.categories if domain.is_text else ())
    return () if names == tuple(range(len(names))) else names


def _translation(one: Domain, other: Domain) -> dict[Value, Value] | None:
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
