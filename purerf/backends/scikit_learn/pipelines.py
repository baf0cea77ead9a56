"""A pipeline, as a model of its raw columns."""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from math import nan
from typing import Any

from purerf.api.cells import frame_names
from purerf.api.datasets import checked_names
from purerf.api.predict import unchecked_outputs
from purerf.backends.columns import Column, limiting
from purerf.backends.facts import Facts, with_facts
from purerf.backends.folding import folded
from purerf.backends.probing import confirm
from purerf.backends.scikit_learn.estimators import LIBRARY
from purerf.backends.scikit_learn.steps import through
from purerf.backends.scikit_learn.wrappers import FittedStage
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Value
from purerf.spec.support.errors import ParameterError, UnsupportedError

ADVICE = (
    "Pass pipeline[-1], and give it the rows just as pipeline[:-1].transform returns them. A search"
    " keeps its pipeline as best_estimator_"
)


def folded_pipeline(
    model: Model, steps: Sequence[FittedStage], dtypes: object, table: object
) -> Model:
    """`model` is that of the last step. The raw columns' types are `dtypes`, or else a table's."""
    first = steps[0].transformer
    names = list(getattr(first, "feature_names_in_", ()))
    try:
        with warnings.catch_warnings(action="ignore"):  # Steps warn of extreme and unseen values.
            count = getattr(first, "n_features_in_", len(model.schema.features))
            types = _types(dtypes, table, names, count)
            columns = [Column(at, dtype=one) for at, one in enumerate(types)]
            for name, step, _ in steps:
                columns = through(name, step, columns)
            if source_of(model).library == LIBRARY:
                columns = list(map(_never_missing_if_sparse, columns))
            whole = folded(model, checked_names(names or None, count), columns)
    except UnsupportedError as error:
        raise UnsupportedError(f"{error}. {ADVICE}") from None
    except AttributeError as error:
        raise UnsupportedError(
            f"the pipeline has not been fitted, or is not stored as purerf expects ({error})"
        ) from error
    if not names or "pandas" in sys.modules:
        confirm(whole, partial(_outputs, model, steps, whole, is_named=bool(names)))
    return with_facts(whole, Facts(other_dtypes=_other_dtypes(columns, types)))


def _other_dtypes(
    columns: Sequence[Column], types: Sequence[str | None]
) -> tuple[tuple[str, ...], ...]:
    """For each feature, the types for which the pipeline would have other thresholds."""
    found: list[set[str]] = [set() for _ in types]
    for column in (column for column in columns if column.steps and not column.is_dropped):
        found[column.feature].update(column.leading_steps[-1].other_dtypes)
    return tuple(tuple(sorted(others - {own})) for others, own in zip(found, types))


def _never_missing_if_sparse(column: Column) -> Column:
    """scikit-learn's trees take missing values only in an array."""
    is_dense = column.sparse_from is None or column.is_dropped
    return column if is_dense else column.then(limiting(Range(missing=False)))


def _types(dtypes: Any, table: Any, names: Sequence[str], count: int) -> Sequence[str | None]:
    if dtypes is None:
        given = frame_names(table) or ()
        if given and {*names} <= {*given} and (names or len(given) == count):
            by_name = dict(zip(given, table.dtypes))
            return [_type_name(by_name[name]) for name in names or given]
        return [_type_name(table.dtype) if hasattr(table, "dtype") else None] * count
    is_one = isinstance(dtypes, str | type) or not hasattr(dtypes, "__iter__")
    if is_one and _type_name(dtypes) != "object":
        return [_type_name(dtypes)] * count
    if is_one or len(dtypes) != count:
        raise ParameterError(
            f'dtypes must be "float32", "float64" or the types of {count} columns, not {dtypes!r}'
        )
    return list(map(_type_name, dtypes))


def _type_name(dtype: Any) -> str:
    """NumPy's name for a type of numbers. A type of pandas that can hold NA has none."""
    name = getattr(dtype, "__name__", str(dtype)).lower().replace("boolean", "bool")
    is_numeric = name.rstrip("123468") in ("float", "int", "uint", "bool")
    return name if is_numeric and not hasattr(dtype, "na_value") else "object"


def _outputs(
    last: Model,
    steps: Sequence[FittedStage],
    whole: Model,
    rows: list[list[Value]],
    *,
    is_named: bool,
) -> object:
    """What the trees give for the rows that the real steps return."""
    is_float32 = [takes.float32 for takes in whole.ranges]
    table = as_table(rows, whole.schema.names if is_named else (), is_float32)
    for step in steps:
        table = step.transformer.transform(table)
    return unchecked_outputs(last, table)


def as_table(
    rows: Sequence[Sequence[Value]], names: Sequence[str], is_float32: Sequence[bool]
) -> Any:
    """Rows for a pipeline: a data frame if its columns have names, and otherwise an array."""
    numpy, columns = sys.modules["numpy"], []
    if not names:  # An array has one type.
        is_float32 = [any(is_float32)] * len(is_float32)
    for values, is_narrow in zip(zip(*rows), is_float32):
        has_text = any(isinstance(value, str) for value in values)
        dtype = "object" if has_text else "float32" if is_narrow else "float64"
        columns.append(numpy.array([nan if one is None else one for one in values], dtype))
    if names:
        return sys.modules["pandas"].DataFrame(dict(zip(names, columns)))
    return numpy.column_stack(columns)
