"""A folded pipeline has no answer for what its steps refuse, or would treat in another way."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from purerf.api.cells import frame_names
from purerf.api.rows import TEXT, plain_types
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Row
from purerf.spec.support.errors import DataError


def check_table(model: Model, table: Any, cells: Sequence[Row]) -> None:
    """Test a frame or an array. `cells` are its rows in the model's order, as yet unconverted."""
    refused = dict(source_of(model).settings).get("other_dtypes", ())
    if not refused or not (frame_names(table) or hasattr(table, "dtype")):
        return
    for feature, dtype, others in zip(model.schema.features, _dtypes(model, table), refused):
        if dtype in others:
            raise DataError(
                f"column {feature.name!r}: the pipeline was read for another type, and its steps"
                f" round otherwise in {dtype}; load it with dtypes=frame.dtypes, or for an array"
                f' dtypes="{dtype}"'
            )
    for feature, column in zip(model.schema.features, zip(*cells)):
        if plain_types(feature) == TEXT and any(cell is None for cell in column):
            raise DataError(
                f"column {feature.name!r}: scikit-learn's steps take None for an unseen category,"
                " and only NaN for a missing value; put NaN or a name in its place"
            )


def _dtypes(model: Model, table: Any) -> Sequence[str]:
    """Each feature's type. A type of pandas that can hold NA is converted to float64."""
    names = model.schema.names
    if (given := frame_names(table)) is None:
        return [str(getattr(table, "dtype", ""))] * len(names)
    dtypes = ["float64" if hasattr(one, "na_value") else str(one).lower() for one in table.dtypes]
    return [dtypes[given.index(name)] for name in names] if {*names} <= {*given} else dtypes


def check_ranges(model: Model, rows: Sequence[Row]) -> None:
    """Test rows that have been converted."""
    for name, takes, column in zip(model.schema.names, model.ranges, zip(*rows)):
        takes = evolve(takes, float32=False)  # Any number can be rounded to that.
        if refused := [value for value in dict.fromkeys(column) if value not in takes]:
            what = "a missing value" if refused[0] is None else repr(refused[0])
            row = column.index(refused[0])
            raise DataError(f"row {row}, column {name!r}: the pipeline does not take {what}")
