"""The steps that look values up: the imputer, and the one-hot, ordinal and target encoders."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from math import nan
from typing import Any

from attrs import evolve

from purerf.api.cells import plain
from purerf.backends.columns import Column, Step, each, filling, limiting, marking, unseen_beside
from purerf.backends.scikit_learn.arithmetic import common_dtype, finite_range, with_plain_output
from purerf.backends.scikit_learn.trees import plain_categories
from purerf.spec.complete_models.folding import Convert
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Value
from purerf.spec.support.errors import UnsupportedError

_INDICATOR = Step(each(lambda value: float(value is None)), others="alike")


def imputed(imputer: Any, columns: Sequence[Column]) -> list[Column]:
    """The imputer drops a column that had no values, and may add indicators of missing ones."""
    dtype = common_dtype(columns) or str(imputer._fit_dtype)
    if dtype not in ("float32", "object"):
        dtype = "float64"
    if imputer.missing_values is None:
        raise UnsupportedError("an imputer of None is not supported; train with NaN or a name")
    marker = _value(imputer.missing_values)
    first = limiting(finite_range()) if marker is None else marking(marker, Range(missing=False))
    marked, found = [column.then(first, dtype) for column in columns], []
    for column, statistic in zip(marked, imputer.statistics_):
        if (fill := _value(statistic)) is None:
            found.append(evolve(column, is_dropped=True))
        else:
            found.append(column.then(filling(_as_filled(fill, imputer, dtype), Range())))
    indicated = imputer.indicator_.features_.tolist() if imputer.add_indicator else []
    return found + [marked[at].then(_INDICATOR) for at in indicated]


def _value(value: object) -> Value:
    cell = plain(value, 0, "the imputer")
    assert isinstance(cell, str | int | float | None)
    return cell


def _as_filled(fill: Category, imputer: Any, dtype: str) -> Value:
    """Since 1.8, a fill is also rounded to the type that the imputer was fitted on."""
    for kind in getattr(imputer, "_fill_dtype", object), dtype:
        fill = sys.modules["numpy"].array([fill]).astype(kind).tolist()[0]
    return fill


def encoded(encoder: Any, columns: Sequence[Column]) -> list[Column]:
    """The encoder is asked for each category, for a missing value and for an unseen category."""
    known = [plain_categories(one.tolist()) for one in encoder.categories_]
    tables = [_table(encoder, at, categories) for at, categories in enumerate(known)]
    width = tables[0][1].shape[1] // len(columns)
    widths = getattr(encoder, "_n_features_outs", [width] * len(columns))
    found = []
    for at, start in enumerate(accumulate(widths[:-1], initial=0)):
        (row_of, outputs), categories = tables[at], known[at]
        takes_unseen = unseen_beside(categories) in row_of
        takes = Range(members=None if takes_unseen else frozenset(categories))
        takes &= finite_range() & Range(missing=None in row_of)
        for output in range(start, start + widths[at]):
            convert = _lookup(row_of, row_of.get(unseen_beside(categories)), outputs[:, output])
            step = Step(convert, takes, categories, "alike")
            found.append(columns[at].then(step, str(outputs.dtype)))
    return found


def _table(encoder: Any, at: int, categories: Sequence[Category]) -> tuple[dict[Value, int], Any]:
    """The outputs for the values of one column that the encoder takes, and the row of each."""
    numpy, sparse = sys.modules["numpy"], sys.modules["scipy.sparse"]
    encoder = with_plain_output(encoder)
    encoder.sparse_output = True  # A dense table of many categories would fill the memory.
    has_objects = any(one.dtype.kind in "OUS" for one in encoder.categories_)
    first = [[one[0] for one in encoder.categories_]]
    taken: list[Value] = []
    parts = []
    batch: Sequence[Value]
    for batch in categories, [None], [unseen_beside(categories)]:
        rows = numpy.array(first, dtype=object if has_objects else float).repeat(len(batch), axis=0)
        rows[:, at] = [nan if value is None else value for value in batch]
        with suppress(ValueError):  # It refuses these values.
            parts.append(sparse.csr_matrix(encoder.transform(rows)))
            taken += batch
    return {value: row for row, value in enumerate(taken)}, sparse.vstack(parts).tocsc()


def _lookup(row_of: Mapping[Value, int], unseen: int | None, column: Any) -> Convert:
    """One sparse column of an encoder's outputs, as a function of the value that is encoded."""
    stored = dict(zip(column.indices.tolist(), map(_value, column.data.tolist())))
    return each(lambda value: stored.get(row_of.get(value, unseen), 0.0))
