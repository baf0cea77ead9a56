"""Which columns of the training frame had pandas categories.

LightGBM saves the categories of each such column in column order, but not the columns. They need
not be its categorical features: it reads an ordered category as a number, and the user may
declare other columns. So each list is matched to a column whose recorded values could be its
codes. Where that leaves a doubt, a table of the user's may settle it. Otherwise the user must
name the columns.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from math import isfinite
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias

from purerf.api.datasets import position_of
from purerf.backends.backend import IdleKeywordError, TableAtHand
from purerf.backends.building import CategoryNames, require
from purerf.backends.lightgbm.evidence import column_samples, suited_columns
from purerf.backends.lightgbm.text import Text
from purerf.backends.lightgbm.trees import numeric_branches
from purerf.spec.data import Category, as_numbers
from purerf.spec.support.errors import DataError, ModelFileError, ParameterError, UnsupportedError


class RecordedColumn(NamedTuple):
    """What the model records about the values of one column."""

    declared: bool
    """Whether LightGBM treated it as categorical."""
    codes: Sequence[int] | None
    """The codes that it is known to have held, or None if its values cannot be codes."""


Fits: TypeAlias = Callable[[RecordedColumn, Sequence[Category]], bool]


def columns_of(text: Text) -> list[RecordedColumn]:
    """A feature's info is "[least:greatest]", its categories, or "none" if it was unusable."""
    declared = text.parameters.get("categorical_feature", "").split(",")
    thresholds = numeric_branches(text, "threshold") if text.pandas_categorical != "null" else ()
    not_codes = {feature for feature, entry in thresholds if not _is_between_codes(float(entry))}
    columns = []
    for index, info in enumerate(text.header["feature_infos"].split()):
        if info == "none":
            columns.append(RecordedColumn(str(index) in declared, []))
        elif info.startswith("["):
            ends = list(map(float, info.strip("[]").split(":")))
            whole = index not in not_codes and all(end >= 0 and end.is_integer() for end in ends)
            columns.append(
                RecordedColumn(declared=False, codes=list(map(int, ends)) if whole else None)
            )
        else:
            columns.append(
                RecordedColumn(
                    declared=True, codes=[code for code in map(int, info.split(":")) if code >= 0]
                )
            )
    return columns


def _is_between_codes(threshold: float) -> bool:
    """LightGBM puts a threshold just past halfway between two values, or beside zero."""
    return not isfinite(threshold) or abs(2 * threshold - round(2 * threshold)) < 1e-6


def category_names(
    text: Text, columns: list[RecordedColumn], chosen: Any, table: TableAtHand
) -> CategoryNames:
    """The names of the codes of each category column. `chosen` is the user's list of those."""
    lists = list(map(_categories, json.loads(text.pandas_categorical) or []))
    features = text.header["feature_names"].split(" ")
    shown = _as_shown(features, columns, lists, table)
    if chosen is not None:
        return _as_chosen(features, columns, lists, chosen, shown)
    matches = [shown] if shown else _matches(columns, lists)
    if not matches:
        raise ModelFileError("its pandas categories do not fit its features")
    if len(matches) > 1:
        raise _unclear(lists)
    return matches[0]


def _matches(columns: list[RecordedColumn], lists: list[list[Category]]) -> list[CategoryNames]:
    """The matches under the strictest test that allows any."""
    for fits in _is_likely, _is_plausible, _is_possible:
        if matches := _extreme_matches([_fitting(columns, names, fits) for names in lists], lists):
            return matches
    return []


def _as_shown(
    features: list[str],
    columns: list[RecordedColumn],
    lists: list[list[Category]],
    table: TableAtHand,
) -> CategoryNames | None:
    """The one match that the user's table allows, if the model itself allows several."""
    possible = [_fitting(columns, names, _is_possible) for names in lists]
    if len(_extreme_matches(possible, lists)) < 2 or not (
        samples := column_samples(table, features)
    ):
        return None
    suited = [
        suited_columns(samples, {at: max(columns[at].codes or [0]) for at in own}, names)
        for own, names in zip(possible, lists)
    ]
    matches = _extreme_matches(suited, lists)
    return matches[0] if len(matches) == 1 else None


def _categories(values: list[Category]) -> list[Category]:
    """purerf takes True and False as the numbers 1 and 0."""
    types = set(map(type, values))
    if not (types <= {str} or types <= {int, float, bool}):
        raise UnsupportedError("a column whose categories mix text and numbers is not supported")
    require(len(set(values)) == len(values), "a category is repeated")
    require(types == {str} or all(map(isfinite, as_numbers(values))), "a category is not finite")
    return [int(value) if type(value) is bool else value for value in values]


def _is_possible(column: RecordedColumn, names: Sequence[Category]) -> bool:
    return column.codes is not None and max(column.codes, default=-1) < len(names)


def _is_plausible(column: RecordedColumn, names: Sequence[Category]) -> bool:
    """The column is categorical, or its numbers run from the first code to the last.

    Numeric names in the wrong column would be misread silently, so they get no such presumption.
    """
    is_silent = str not in map(type, names) and names != list(range(len(names)))
    spans_the_codes = column.codes == [0, len(names) - 1]
    return _is_possible(column, names) and (column.declared or spans_the_codes or is_silent)


def _is_likely(column: RecordedColumn, names: Sequence[Category]) -> bool:
    """Most tables have a column of 0 and 1, so that is no evidence against a categorical feature.

    A wrong match cannot then pass unnoticed, because text is refused in a numeric column. Names
    that equal their codes are safe too, because they read the same in any column.
    """
    is_safe = (len(names) <= 2 and str in map(type, names)) or names == list(range(len(names)))
    return _is_plausible(column, names) and (column.declared or not is_safe)


def _fitting(columns: list[RecordedColumn], names: Sequence[Category], fits: Fits) -> set[int]:
    return {index for index, column in enumerate(columns) if fits(column, names)}


def _extreme_matches(allowed: list[set[int]], lists: list[list[Category]]) -> list[CategoryNames]:
    """The leftmost and the rightmost match. If they are the same, there is no other."""
    every = sorted(set().union(*allowed))
    first, last = _matched(every, allowed, lists), _matched(every[::-1], allowed[::-1], lists[::-1])
    if first is None or last is None:
        return []
    return [first] if first == last else [first, last]


def _matched(
    order: Iterable[int], allowed: list[set[int]], lists: list[list[Category]]
) -> CategoryNames | None:
    """Give each list the next of its allowed columns, or return None if the columns run out."""
    remaining, matched = iter(order), {}
    for own, names in zip(allowed, lists):
        index = next((index for index in remaining if index in own), None)
        if index is None:
            return None
        matched[index] = names
    return matched


def _unclear(lists: list[list[Category]]) -> UnsupportedError:
    return UnsupportedError(
        "LightGBM does not record which columns of its data frame had the category type, and more"
        f" than one choice fits. Their categories are {brief(lists)}. Name those columns with"
        """ category_columns=["NAME", ...], or --set 'category_columns=["NAME", ...]'"""
    )


def _as_chosen(
    names: list[str],
    columns: list[RecordedColumn],
    lists: list[list[Category]],
    chosen: Any,
    shown: CategoryNames | None,
) -> CategoryNames:
    listed = chosen if isinstance(chosen, list | tuple) else [chosen]
    if listed and not lists:
        raise IdleKeywordError(f"category_columns={chosen!r}: the model has no category columns")
    spelled = [one.replace(" ", "_") if isinstance(one, str) else one for one in listed]
    try:
        positions = sorted({position_of(one, names) for one in spelled})
    except DataError as error:
        raise ParameterError(f"category_columns: {error}") from None
    matched = _matched(positions, [_fitting(columns, one, _is_possible) for one in lists], lists)
    if matched is None or len(matched) < len(positions):
        raise ParameterError(
            f"category_columns={chosen!r} does not fit the model, which was trained on"
            f" {len(lists)} category columns, with {list(map(len, lists))} categories"
        )
    if shown not in (None, matched):
        raise ParameterError(
            f"category_columns={chosen!r} does not fit the table, which has the model's categories"
            f" in {[names[index] for index in sorted(shown or ())]}"
        )
    return matched
