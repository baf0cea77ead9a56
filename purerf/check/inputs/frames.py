"""The values that a data frame's types can hold, and rows as a frame of those types.

A frame is built by its own class, so neither pandas nor Polars is imported.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from math import nan
from typing import Any

from attrs import evolve

from purerf.api.cells import frame_names
from purerf.api.rows import plain_column, spelled_as_in
from purerf.check.inputs.domains import Scope, is_unread
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Feature, Row, Schema, Value, as_number

# Every type of date holds this many seconds from 1970, and a double holds integers of these bits.
MOST_SECONDS, MOST_BITS = 9 * 10**9, 53


def _positions(schema: Schema, frame: Any) -> list[int]:
    """Where a frame has each feature."""
    names = spelled_as_in(schema, frame_names(frame) or ())
    return list(
        map(names.index, schema.names) if {*schema.names} <= {*names} else range(len(names))
    )


def held_by(frame: Any, schema: Schema, scope: Scope) -> Scope:
    """The part of a scope that the frame's types can hold."""
    dtypes, domains = list(frame.dtypes), []
    for at, (domain, position) in enumerate(zip(scope.domains, _positions(schema, frame))):
        takes = Range() if is_unread(domain.feature) else _range_of(dtypes[position], schema, at)
        domains.append(evolve(domain, takes=domain.takes & takes))
    return Scope(domains)


def _range_of(dtype: Any, schema: Schema, at: int) -> Range:
    name, has_gaps = str(dtype).lower(), not type(dtype).__module__.startswith("numpy")
    if schema.features[at].dates:
        return Range(-MOST_SECONDS, MOST_SECONDS, whole=True)
    if name.startswith("bool"):
        return Range(members=frozenset(plain_column(schema, at, [False, True])), missing=has_gaps)  # type: ignore[arg-type]
    if name == "category" or name.startswith("enum"):
        return Range(members=frozenset(plain_column(schema, at, list(dtype.categories))))  # type: ignore[arg-type]
    if found := re.match(r"(u?)int(\d+)", name):
        bits = min(int(found[2]) - (0 if found[1] else 1), MOST_BITS)
        return Range(0 if found[1] else -(2**bits), 2**bits - 1, missing=has_gaps, whole=True)
    return Range(float32=name == "float32")


def frame_like(frame: Any, schema: Schema, rows: Sequence[Row]) -> Any:
    """A column that the model does not read has the frame's first value throughout."""
    features = dict(zip(_positions(schema, frame), zip(schema.features, zip(*rows))))
    columns = {}
    for position, name in enumerate(frame.columns):
        own, (feature, values) = frame[name], features.get(position, (None, ()))
        if feature is None or is_unread(feature):
            cells = (list(own.head(1)) or [None]) * len(rows)
        else:
            cells = [_cell(value, feature, own.dtype) for value in values]
        columns[name] = type(own)(cells, dtype=own.dtype)
    return type(frame)(columns)


def _cell(value: Value, feature: Feature, dtype: Any) -> object:
    name = str(dtype).lower()
    if value is None or value != value:
        return nan if name == "object" else None
    if feature.dates:
        moment = datetime.fromtimestamp(as_number(value), UTC)
        has_zone = getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)
        moment = moment if has_zone else moment.replace(tzinfo=None)
        return moment if name.startswith("date") else moment.isoformat(" ")
    if name.startswith("bool"):
        return str(value).lower() in ("true", "1", "1.0")
    if name.startswith(("int", "uint")):
        return int(value)
    return float(value) if name.startswith("float") else value
