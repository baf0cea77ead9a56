"""Confirm a reading against the live model that it came from.

A new release of a library can change how it predicts without adding a field that a reader would
notice. So the library predicts a few rows, and the reading is refused if purerf's answers differ.
`purerf.check.compare` is the thorough form of this test.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from io import StringIO
from math import inf, isclose, isfinite, nan, nextafter

from purerf.api.cells import as_list
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model, output_of, source_of
from purerf.spec.complete_models.ranges import Range
from purerf.spec.data import Category, Row, Value, as_number, as_numbers
from purerf.spec.keys import Key, draws
from purerf.spec.questions import AtMost
from purerf.spec.support.arithmetic import float32
from purerf.spec.support.errors import UnsupportedError
from purerf.spec.tree import preorder
from purerf.tolerance import READER_ROUNDING

PROBE_COUNT = 32


# Every library accepts numbers up to this size.
LARGEST_PROBE = 1e30


def confirm(
    model: Model, predict: Callable[[list[list[Value]]], object], *, as_codes: bool = True
) -> None:
    """Refuse `model` unless `predict` gives its outputs on a few rows.

    `predict` takes lists, with NaN for a missing value. If `as_codes`, it takes a named category
    as the library's code for it. For two labels it may give the second probability alone.
    """
    source, combination = source_of(model), model.combination
    codes = {one.feature: one.names for one in model.readings if one.names and as_codes}
    rows = _probes(model)
    ours = [output_of(model, row) for row in rows]
    theirs = _answers(predict, [_spelled(row, codes) for row in rows])
    base = combination.base if isinstance(combination, Sum) else ()
    sizes = [abs(value) for values in (*ours, base) for value in values if isfinite(value)]
    for row, expected, found in zip(rows, ours, theirs, strict=True):
        compared = expected[1:] if (len(expected), len(found)) == (2, 1) else expected
        if not _agree(compared, found, READER_ROUNDING * max(sizes, default=0.0)):
            raise UnsupportedError(
                f"this {source.library} {source.version} model is not supported: for the row"
                f" {list(row)} it predicts {found}, but its trees as purerf reads them give"
                f" {list(compared)}"
            )


def _agree(ours: Sequence[float], theirs: Sequence[float], tolerance: float) -> bool:
    return len(ours) == len(theirs) and all(
        isclose(one, other, abs_tol=tolerance) for one, other in zip(ours, theirs)
    )


def _answers(
    predict: Callable[[list[list[Value]]], object], rows: list[list[Value]]
) -> list[list[float]]:
    # Libraries warn that plain rows have no column names, and LightGBM prints notes.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
        try:
            answers = as_list(predict(rows), "the predictions")
        except Exception as error:
            raise UnsupportedError(
                f"purerf cannot confirm its reading of this model, which fails to predict: {error}"
            ) from error
    return [list(answer) if isinstance(answer, Sequence) else [answer] for answer in answers]


def _spelled(row: Row, codes: Mapping[int, Sequence[Category]]) -> list[Value]:
    return [
        nan if value is None else codes[index].index(value) if index in codes else value
        for index, value in enumerate(row)
    ]


def _probes(model: Model) -> list[Row]:
    """Rows of known categories, missing values, and numbers on both sides of thresholds."""
    choices: list[list[Value]] = [list(feature.categories) for feature in model.schema.features]
    for tree in model.trees:
        for node in preorder(tree):
            if isinstance(node, AtMost) and abs(node.threshold) < LARGEST_PROBE:
                choices[node.feature] += node.threshold, nextafter(node.threshold, inf)
    if model.ranges:
        choices = _taken(model, choices)
    missing = [None] * (PROBE_COUNT // 8) if source_of(model).accepts_missing else []
    columns = []
    for index, values in enumerate(choices):
        unasked = None if missing else 0.0
        drawn = draws(Key(0, index), len(values) or 1, PROBE_COUNT - len(missing))
        column = [values[at] if values else unasked for at in drawn] + missing
        if model.ranges and not model.ranges[index].missing:
            column = [values[0] if value is None else value for value in column]
        turn = index % PROBE_COUNT  # Each feature is missing in different rows.
        columns.append(column[turn:] + column[:turn])
    return list(zip(*columns))


def _taken(model: Model, choices: list[list[Value]]) -> list[list[Value]]:
    """For each feature, some of the values or their neighbours, which a pipeline takes.

    An array has only one type, so if any feature is float32, every value must be.
    """
    in_float32, found = Range(float32=any(takes.float32 for takes in model.ranges)), []
    for feature, takes, values in zip(model.schema.features, model.ranges, choices):
        if feature.kind == "numeric":
            some = [*values[:: len(values) // 1000 | 1], 0.0, 1.0, takes.low + 1, takes.high - 1]
            numbers = [*filter(isfinite, as_numbers([*some, *(takes.members or ())]))]
            values = [*numbers, *map(float32, numbers), *map(round, numbers)]
            values = [value for value in values if abs(as_number(value)) < LARGEST_PROBE]
        found.append(list(filter((takes & in_float32).__contains__, values)) or values)
    return found
