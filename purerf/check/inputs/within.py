"""Narrow a check to the ranges that the user states, or to those of a table."""

from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from reprlib import repr as brief
from statistics import median_low, mode
from typing import Any, TypeAlias

from attrs import evolve

from purerf.api.datasets import Rows
from purerf.api.predict import any_plain_rows, rows_of
from purerf.api.rows import plain_column, spelled_as_in
from purerf.check.inputs.domains import Domain, Scope, is_unread
from purerf.spec.complete_models.model import Model
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Dataset, Row, Schema, Value, as_numbers
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import DataError, ParameterError

Within: TypeAlias = Mapping[str, object] | Mapping[int, object] | Dataset | Rows | None


def feature_position(schema: Schema, key: object) -> int:
    """A feature, by its name or its position."""
    names = schema.names
    if isinstance(key, str) and (name := spelled_as_in(schema, [key])[0]) in names:
        return names.index(name)
    if isinstance(key, bool | str) or key not in range(len(names)):
        raise ParameterError(f"the model has no feature {key!r}; it has {brief(names)}")
    return range(len(names)).index(key)  # type: ignore[arg-type]


def narrowed(scope: Scope, model: Model, within: Within, own_rows: Sequence[Row]) -> Scope:
    """The scope within some ranges, with the typical values of whichever table is at hand."""
    if within is None or isinstance(within, Mapping):
        stated = [(feature_position(model.schema, key), one) for key, one in (within or {}).items()]
        ranges = [(at, _stated(model.schema, at, one)) for at, one in stated]
    elif isinstance(within, str | PathLike) or getattr(within, "ndim", 2) != 2:
        raise ParameterError(f"within must be a dictionary or a table, not {type(within).__name__}")
    else:
        own_rows = any_plain_rows(
            model, rows_of(model, within) if isinstance(within, Dataset) else within
        )
        if not own_rows:
            raise DataError("the table that is given as within has no rows")
        ranges = list(enumerate(map(_range_of, scope.domains, zip(*own_rows))))
    domains = list(scope.domains)
    for at, column in enumerate(zip(*own_rows)):
        domains[at] = evolve(domains[at], typical=_typical(domains[at], column))
    for at, takes in ranges:
        domains[at] = evolve(
            domains[at], takes=domains[at].takes & _as_received(takes, domains[at])
        )
    return Scope(domains)


def _as_received(takes: Range, domain: Domain) -> Range:
    """If only float32 is covered, a range holds whatever its numbers are rounded to."""
    if not domain.is_numeric or not (domain.float32_only or domain.takes.float32):
        return takes
    members = takes.members and takes.members | {*map(float32, as_numbers([*takes.members]))}
    low, high = min(takes.low, float32(takes.low)), max(takes.high, float32(takes.high))
    return evolve(takes, low=low, high=high, members=members)


def _stated(schema: Schema, at: int, given: Any) -> Range:
    """Two numbers are the ends of a range, unless they are in a set, or in a list of categories."""
    feature = schema.features[at]
    if is_unread(feature):
        return Range()
    is_many = isinstance(given, Iterable) and not isinstance(given, str)
    try:
        values = plain_column(schema, at, list(given) if is_many else [given])
    except DataError as error:
        raise ParameterError(f"within: {str(error).partition(', ')[2]}") from None
    present, may_be_missing = [value for value in values if value is not None], None in values
    is_ordered = feature.kind == "numeric" and not isinstance(given, Set | range)
    may_be_ends = (is_ordered or isinstance(given, tuple)) and bool not in map(type, present)
    if not may_be_ends or len(values) < 2 or any(isinstance(value, str) for value in present):
        return Range(members=frozenset(present), missing=may_be_missing)
    ends = as_numbers(present)
    if len(ends) != 2 or ends[0] > ends[1]:
        raise ParameterError(
            f"within takes (lowest, highest) for {feature.name!r}, with math.inf for no limit, or"
            f" a set of values, and not {brief(given)}"
        )
    return Range(ends[0], ends[1], missing=may_be_missing)


def _range_of(domain: Domain, column: Sequence[Value]) -> Range:
    present = {value for value in column if value is not None}
    if is_unread(domain.feature):
        return Range()
    if domain.is_numeric and present:
        numbers = as_numbers([*present])
        return Range(min(numbers), max(numbers), missing=None in column)
    return Range(members=frozenset(present), missing=None in column)


def _typical(domain: Domain, column: Sequence[Value]) -> Category | None:
    present = [value for value in column if value is not None]
    if not present or is_unread(domain.feature):
        return None
    return median_low(as_numbers(present)) if domain.is_numeric else mode(present)


def check_not_empty(scope: Scope) -> None:
    """A check of no rows would pass whatever the model was."""
    for domain in scope.domains:
        if not domain.accepts(domain.usual):
            name = domain.feature.name
            raise ParameterError(f"no value of {name!r} that is accepted is within its range")
