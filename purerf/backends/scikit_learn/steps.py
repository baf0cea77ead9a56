"""Follow the raw columns through a pipeline's steps."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from attrs import evolve

from purerf.backends.columns import Column, limiting
from purerf.backends.scikit_learn import arithmetic
from purerf.backends.scikit_learn.arithmetic import (
    common_dtype,
    finite_range,
    through_function,
    through_scaler,
)
from purerf.backends.scikit_learn.encoders import encoded, imputed
from purerf.backends.scikit_learn.estimators import changes_nothing, kind_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.support.errors import UnsupportedError

# These work on a sparse matrix as they do on an array, and keep its zeros.
_SPARSE_SCALERS = "StandardScaler", "MaxAbsScaler", "RobustScaler"
_SCALERS = *_SPARSE_SCALERS, "MinMaxScaler", "PowerTransformer", "QuantileTransformer", "Binarizer"


def through(name: str, step: Any, columns: Sequence[Column]) -> list[Column]:
    """The columns that come out of a step, and those that it or an earlier step dropped."""
    live = [column for column in columns if not column.is_dropped]
    dropped = [column for column in columns if column.is_dropped]
    if changes_nothing(step):
        return list(columns)
    if kind_of(step) == "FrozenEstimator":
        return through(name, step.estimator, columns)
    if kind_of(step) in _COMPOSITES:
        return _COMPOSITES[kind_of(step)](step, live) + dropped
    if (found := _through_one(step, live)) is None:
        raise UnsupportedError(
            f"the pipeline's step {name!r}, a {type(step).__name__}, is not supported: {_why(step)}"
        )
    return found + dropped


def _through_one(step: Any, columns: Sequence[Column]) -> list[Column] | None:
    kind, is_sparse = kind_of(step), any(one.sparse_from is not None for one in columns)
    if kind and hasattr(step, "get_support"):
        return _selected(step, columns)
    if kind in (_SPARSE_SCALERS if is_sparse else _SCALERS):
        return through_scaler(step, columns, is_sparse=is_sparse)
    if kind == "FunctionTransformer" and arithmetic.monotone_function(step):
        return through_function(step, columns, is_sparse=is_sparse)
    if is_sparse:
        return None
    if kind == "KBinsDiscretizer":
        bins = through_scaler(step, [evolve(one, dtype=one.dtype or "float64") for one in columns])
        return bins if step.encode == "ordinal" else _through_one(step._encoder, bins)
    if kind in ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"):
        found = encoded(step, columns)
        return list(map(_sparse, found)) if getattr(step, "sparse_output", False) else found
    return imputed(step, columns) if kind == "SimpleImputer" else None


def _why(step: Any) -> str:
    if kind_of(step) == "FunctionTransformer":
        return f"its function is not one of NumPy's {', '.join(arithmetic.FUNCTIONS)}"
    if kind_of(step) in (*_SCALERS, "SimpleImputer"):
        return "it is given a sparse matrix"
    return "it may mix columns"


def _selected(selector: Any, columns: Sequence[Column]) -> list[Column]:
    step = limiting(finite_range() & Range(missing=arithmetic.takes_missing(selector)))
    kept = zip(_as_output_of(selector, columns), selector.get_support().tolist())
    return [evolve(column.then(step), is_dropped=not is_kept) for column, is_kept in kept]


def _in_sequence(pipeline: Any, columns: Sequence[Column]) -> list[Column]:
    for name, step in pipeline.steps:
        columns = through(name, step, columns)
    return list(columns)


def _by_columns(transformer: Any, columns: Sequence[Column]) -> list[Column]:
    chosen = transformer._transformer_to_input_indices
    parts = [
        (name, step, [columns[at] for at in chosen[name]])
        for name, step, _ in transformer.transformers_
    ]
    return _stacked(transformer, _side_by_side(parts), is_sparse=transformer.sparse_output_)


def _in_union(union: Any, columns: Sequence[Column]) -> list[Column]:
    found = _side_by_side([(name, step, columns) for name, step in union.transformer_list])
    return _stacked(union, found, is_sparse=any(one.sparse_from is not None for one in found))


def _side_by_side(parts: Sequence[tuple[str, Any, Sequence[Column]]]) -> list[Column]:
    found: list[Column] = []
    for name, step, columns in parts:
        if isinstance(step, str) and step == "drop":
            found += (evolve(column, is_dropped=True) for column in columns)
        elif columns:
            found += through(name, step, columns)
    return found


def _stacked(step: Any, columns: Sequence[Column], *, is_sparse: bool) -> list[Column]:
    if step.transformer_weights:
        raise UnsupportedError(f"a {kind_of(step)} with transformer_weights is not supported")
    joined = _as_output_of(step, columns)
    return [_sparse(one) if is_sparse else evolve(one, sparse_from=None) for one in joined]


def _as_output_of(step: Any, columns: Sequence[Column]) -> Sequence[Column]:
    """The columns of an array have one type, and those of a data frame keep their own."""
    configured = sys.modules["sklearn.utils._set_output"]._get_output_config("transform", step)
    if configured["dense"] != "default":
        return columns
    dtype = common_dtype([column for column in columns if not column.is_dropped])
    return [evolve(column, dtype=dtype) for column in columns]


def _sparse(column: Column) -> Column:
    return evolve(column, sparse_from=len(column.steps)) if column.sparse_from is None else column


_COMPOSITES: dict[str, Callable[[Any, Sequence[Column]], list[Column]]] = {
    "Pipeline": _in_sequence,
    "ColumnTransformer": _by_columns,
    "FeatureUnion": _in_union,
}
