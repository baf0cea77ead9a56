"""The steps that compute with numbers: scalers, bins and functions.

Each runs the library's own code on one column, so it rounds exactly as the library does.
"""

import sys
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from math import inf, nextafter
from numbers import Real
from typing import Any

from purerf.backends.columns import Column, Step
from purerf.backends.float32 import LARGEST_FLOAT32, lowered
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Value
from purerf.spec.support.errors import UnsupportedError

# The attributes that have an entry for each column.
_BY_COLUMN = "mean_ scale_ min_ center_ lambdas_ quantiles_ bin_edges_ n_bins_"

# Those that are kept in the type that the step was fitted on.
_TYPED = "data_min_", "max_abs_", "center_", "lambdas_"

# Types that lead to float64, and those that need not. A function takes small integers as floats of
# twice their size.
_WIDE = "float64", "int64", "uint64", "int32", "uint32"
_NARROW, _BYTES = ("float32", "float16"), ("int8", "uint8", "bool")

# NumPy's monotone functions, each with the lowest number that it is defined for.
FUNCTIONS = {
    **dict.fromkeys(["log", "log2", "log10", "sqrt"], 0.0),
    "log1p": -1.0,
    **dict.fromkeys(["exp", "expm1", "cbrt", "tanh", "arcsinh", "arctan", "negative"], -inf),
    **dict.fromkeys(["floor", "ceil", "rint", "clip"], -inf),
}


def common_dtype(columns: Sequence[Column]) -> str | None:
    """The type of an array that holds all the columns, if that is known."""
    dtypes = [column.dtype for column in columns]
    if None in dtypes:
        return "float64" if "float64" in dtypes else None
    return str(sys.modules["numpy"].result_type(*set(dtypes)))


def _precision(dtype: str | None) -> str | None:
    """The type that a step computes in, given that of its column."""
    if dtype == "float16":
        raise UnsupportedError(
            "a step in float16, which NumPy's functions use for 8-bit integers, is not supported"
        )
    return dtype if dtype in (None, "float32") else "float64"


def finite_range(dtype: str | None = None) -> Range:
    """What scikit-learn's steps take: missing values, and numbers that stay finite in a type."""
    if dtype != "float32":
        return Range(-sys.float_info.max, sys.float_info.max)
    largest = lowered(LARGEST_FLOAT32, cast=True)
    return Range(-largest, largest, float32=True)


def takes_missing(step: Any) -> bool:
    """Whether a step for numbers lets a row of missing values through."""
    try:
        step.transform(sys.modules["numpy"].full((1, step.n_features_in_), float("nan")))
    except ValueError:
        return False
    return True


def through_scaler(
    scaler: Any, columns: Sequence[Column], *, is_sparse: bool = False
) -> list[Column]:
    """If the columns' type is not known, it is the one that the scaler was fitted on."""
    records = (getattr(scaler, name, None) for name in _TYPED)
    recorded = next((str(one.dtype) for one in records if one is not None), None)
    dtype = common_dtype(columns) or recorded
    dtype = _precision(dtype)
    others = _WIDE if dtype == "float32" else () if hasattr(scaler, "bin_edges_") else _NARROW
    is_box_cox = getattr(scaler, "method", "") == "box-cox"
    least = 2.0**-149 if dtype == "float32" else nextafter(0, 1)
    takes = finite_range(dtype) & Range(
        least if is_box_cox else -inf, missing=takes_missing(scaler)
    )
    found = []
    for at, column in enumerate(columns):
        transform = _for_one_column(scaler, at).transform
        convert = partial(_converted, transform, dtype, is_sparse=is_sparse)
        found.append(column.then(Step(convert, takes, other_dtypes=others), dtype))
    # A `PowerTransformer` ends with a scaler, which refuses what has overflowed.
    return through_scaler(scaler._scaler, found) if getattr(scaler, "standardize", False) else found


def _for_one_column(step: Any, at: int) -> Any:
    """A copy of a step, as if it had been fitted on one column of an array."""
    single = copy(step)
    fields = vars(single)
    for name in _BY_COLUMN.split():
        if fields.get(name) is not None:
            fields[name] = fields[name][..., at : at + 1]
    fields.pop("feature_names_in_", None)
    fields.update(n_features_in_=1, standardize=False, encode="ordinal")
    return with_plain_output(single)


def with_plain_output(step: Any) -> Any:
    """A copy of a step that returns an array, whatever `set_output` has said."""
    plain = copy(step)
    plain._sklearn_output_config = {"transform": "default"}
    return plain


def monotone_function(step: Any) -> Callable[[Any], Any] | None:
    """The function of a `FunctionTransformer`, if it is known to be monotone."""
    name, keywords = getattr(step.func, "__name__", ""), step.kw_args or {}
    if name not in FUNCTIONS or step.func is not getattr(sys.modules["numpy"], name):
        return None
    are_limits = name == "clip" and all(isinstance(one, Real | None) for one in keywords.values())
    return partial(step.func, **keywords) if are_limits or not keywords else None


def through_function(
    step: Any, columns: Sequence[Column], *, is_sparse: bool = False
) -> list[Column]:
    """A function computes in each column's own type, unless the columns are made one array."""
    function, numpy, found = monotone_function(step), sys.modules["numpy"], []
    assert function is not None
    for column in columns:
        given = common_dtype(columns) if step.validate else column.dtype
        is_numeric = given not in (None, "object")
        dtype = _precision(str(function(numpy.ones(1, given)).dtype) if is_numeric else given)
        others = (*_WIDE, *_BYTES) if dtype == "float32" else (*_NARROW, *_BYTES, "int16", "uint16")
        takes = Range(FUNCTIONS[step.func.__name__], float32=dtype == "float32")
        if step.validate:
            takes &= finite_range(dtype) & Range(missing=False)
        convert = partial(_converted, function, dtype, is_sparse=is_sparse)
        found.append(column.then(Step(convert, takes, other_dtypes=others), dtype))
    return found


def _converted(
    function: Callable[[Any], Any], dtype: str | None, values: Sequence[Value], *, is_sparse: bool
) -> list[Value]:
    """A scaler multiplies a sparse matrix by a reciprocal, where it divides an array."""
    column = sys.modules["numpy"].array(values, dtype=dtype or "float64").reshape(-1, 1)
    if is_sparse:
        result = function(sys.modules["scipy.sparse"].csr_matrix(column)).toarray()
    else:
        result = function(column)
    return [number if number == number else None for number in result.ravel().tolist()]
