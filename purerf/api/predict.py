"""Predict: check each row against the model's features, and combine the leaves that it reaches."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import isfinite, isnan
from operator import contains, is_, ne
from weakref import finalize

from attrs import evolve, frozen

from purerf.api.datasets import Rows, checked_offsets, default_names
from purerf.api.pipeline_rows import check_ranges, check_table
from purerf.api.rows import (
    NUMBERS,
    checked_cell,
    in_model_order,
    plain_types,
    sparse_rows,
    spelled_as_in,
)
from purerf.api.workers import Progress, in_parts
from purerf.fast import Predictor, added, probe_of, summed
from purerf.spec.boosting.sums import Scores, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.data import Dataset, Row, Target, as_numeric_rows
from purerf.spec.predict import Output, Vote, answer
from purerf.spec.support.errors import DataError, ParameterError

Offsets = Iterable[float | Iterable[float]] | None


def predict(
    model: Model, rows: Rows, offsets: Offsets = None, *, progress: Progress | None = None
) -> list[Target]:
    """One label or number for each row. A data frame's columns are matched by name.

    `offsets` are added to a boosted model's raw scores, as those of its training data were.

    >>> import purerf as rf
    >>> rf.predict(rf.fit_tree(rf.classification([[1], [3]], ["a", "b"])), [[2], [2.1]])
    ['a', 'b']
    """
    found = outputs(model, rows, offsets, progress=progress)
    return [answer(model.schema, output) for output in found]


def predict_proba(
    model: Model, rows: Rows, offsets: Offsets = None, *, progress: Progress | None = None
) -> list[Output]:
    """For each row, the probability of each class, in the order of `model.schema.labels`.

    >>> import purerf as rf
    >>> rf.predict_proba(rf.fit_tree(rf.classification([[0]] * 4, "abbb")), [[0]])
    [(0.25, 0.75)]
    """
    _check_has_labels(model)
    return outputs(model, rows, offsets, progress=progress)


def staged_predict(model: Model, rows: Rows, offsets: Offsets = None) -> Iterator[list[Target]]:
    """The predictions after each round of boosting, or each further tree of a forest.

    >>> import purerf as rf
    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5)
    >>> list(rf.staged_predict(model, [[1]]))
    [[6.0], [7.0]]
    """
    stages = staged_outputs(model, rows, offsets)
    return ([answer(model.schema, output) for output in stage] for stage in stages)


def staged_predict_proba(
    model: Model, rows: Rows, offsets: Offsets = None
) -> Iterator[list[Output]]:
    """The class probabilities at each stage of `staged_predict`."""
    _check_has_labels(model)
    return staged_outputs(model, rows, offsets)


def check_model(model: object) -> None:
    """Refuse anything but a model. Swapping the model and the rows is a common mistake."""
    if not isinstance(model, Model):
        raise ParameterError(
            f"expected a purerf model, not a {type(model).__name__};"
            " purerf.backends.load reads other libraries' models"
        )


def _check_has_labels(model: Model) -> None:
    check_model(model)
    if model.schema.task == "regression":
        raise ParameterError("a regression model has no class probabilities; use predict")


@frozen
class _PreparedModel:
    """A model as `purerf.fast` runs it, and the types that each feature takes as they are."""

    predictor: Predictor
    types: list[frozenset[type]]
    all_numbers: bool


# A model never changes, so it is prepared once. Its entry is removed when the model is freed.
_cache: dict[int, _PreparedModel] = {}


def _cached(model: Model) -> _PreparedModel:
    if id(model) not in _cache:
        check_model(model)
        types = list(map(plain_types, model.schema.features))
        _cache[id(model)] = _PreparedModel(
            Predictor(model), types, all_numbers=set(types) == {NUMBERS}
        )
        finalize(model, _cache.pop, id(model), None)
    return _cache[id(model)]


def predictor_of(model: Model) -> Predictor:
    """The model, prepared for prediction."""
    return _cached(model).predictor


def outputs(
    model: Model, rows: Rows, offsets: Offsets = None, *, progress: Progress | None = None
) -> list[Output]:
    """`spec.complete_models.model.output_of` for each row. One that is not finite is an error."""
    check_model(model)
    if isinstance(model.combination, Vote) and offsets is None:
        return unchecked_outputs(model, rows, progress)
    return _linked(model, _sum_of(model), raw_scores(model, rows, offsets, progress=progress))


def unchecked_outputs(model: Model, rows: Rows, progress: Progress | None = None) -> list[Output]:
    """The outputs even if they are infinite, or are for rows that a pipeline refuses."""
    checked, complete = _read(model, _plain(model, rows))

    def outputs_of(part: slice) -> list[Output]:
        return predictor_of(model).outputs(checked[part], complete=complete)

    return in_parts(outputs_of, len(checked), progress)


def _linked(model: Model, combination: Sum, scores: Sequence[Scores]) -> list[Output]:
    classes = len(model.schema.labels)
    linked = [combination.output(row_scores, classes) for row_scores in scores]
    if (row := _first_not_finite(linked)) is not None:
        raise DataError(
            f"row {row}: the prediction is too large for a float, because the {combination.link}"
            f" link is applied to a raw score of {max(scores[row], key=abs):.6g}"
        )
    return linked


def _finite_scores(scores: list[Scores]) -> list[Scores]:
    if (row := _first_not_finite(scores)) is not None:
        raise DataError(f"row {row}: its leaves add up to a raw score too large for a float")
    return scores


def _first_not_finite(rows: Sequence[Sequence[float]]) -> int | None:
    """The position of the first row that holds an infinity or NaN, if any does."""
    if all(map(isfinite, chain.from_iterable(rows))):
        return None
    return next(index for index, row in enumerate(rows) if not all(map(isfinite, row)))


def raw_scores(
    model: Model, rows: Rows, offsets: Offsets = None, *, progress: Progress | None = None
) -> list[Scores]:
    """For each row, a boosted or imported model's sums, before any averaging and any link.

    >>> import purerf as rf
    >>> rf.backends.raw_scores(rf.fit_gradient_boosting(rf.classification([[0], [0]], "ab")), [[0]])
    [(0.0,)]
    """
    checked, complete = _checked(model, rows)
    starts = _starting_scores(model, len(checked), offsets)
    predictor, combination = predictor_of(model), _sum_of(model)

    def scores_of(part: slice) -> list[Scores]:
        return predictor.scores(combination, checked[part], starts[part], complete=complete)

    return _finite_scores(in_parts(scores_of, len(checked), progress))


def staged_outputs(model: Model, rows: Rows, offsets: Offsets = None) -> Iterator[list[Output]]:
    """`outputs` of the model's first round, of its first two rounds, and so on."""
    prepared, probes = predictor_of(model).prepared, list(map(probe_of, checked_rows(model, rows)))
    if isinstance(model.combination, Vote) and offsets is None:
        totals = [0] * len(probes)
        for walk in prepared.walks:
            totals = [summed([walk], probe, total) for probe, total in zip(probes, totals)]
            yield list(map(prepared.output, totals))
        return
    combination, size = _sum_of(model), model.trees_per_round
    scores, averages = _starting_scores(model, len(probes), offsets), model.averages_rounds
    for number in range(model.rounds):
        walks = prepared.walks[number * size : (number + 1) * size]
        scores = [
            added(combination, old, summed(walks, row, [])) for old, row in zip(scores, probes)
        ]
        so_far = evolve(combination, divisor=number + 1) if averages else combination
        yield _linked(model, so_far, _finite_scores(scores))


def _sum_of(model: Model) -> Sum:
    if not isinstance(model.combination, Sum):
        raise ParameterError(f"a {type(model).__name__} votes, so it has no raw scores or offsets")
    return model.combination


def _starting_scores(model: Model, count: int, offsets: Offsets) -> list[Scores]:
    combination = _sum_of(model)
    if offsets is None:
        return [combination.base] * count
    checked = checked_offsets(offsets, count, len(combination.base))
    return [combination.added(combination.base, offset) for offset in checked]


def rows_of(model: Model, data: Dataset) -> Sequence[Row]:
    """A data set's rows in the order of the model's features, matched by name if both have any."""
    if (positions := feature_positions(model, data)) is None:
        return data.rows
    return [tuple([row[position] for position in positions]) for row in data.rows]


def feature_positions(model: Model, data: Dataset) -> list[int] | None:
    """Where a data set has each of the model's features. None if its order stays as it is."""
    ours, theirs = model.schema.names, data.schema.names
    if ours == theirs or ours == default_names(len(ours)) or theirs == default_names(len(theirs)):
        return None
    position = {name: index for index, name in enumerate(spelled_as_in(model.schema, theirs))}
    for name in ours:
        if name not in position:
            raise DataError(f"the model has the feature {name!r}, which the data lacks")
    return [position[name] for name in ours]


def checked_rows(model: Model, rows: Rows) -> list[Row]:
    """The rows as the trees see them."""
    return _checked(model, rows)[0]


def plain_rows(model: Model, rows: Rows) -> list[Row]:
    """The rows checked, but not yet changed by the model's `readings`."""
    return _taken(model, rows)[0]


def any_plain_rows(model: Model, rows: Rows) -> list[Row]:
    """The same, with those that a pipeline refuses."""
    return _plain(model, rows)[0]


def _checked(model: Model, rows: Rows) -> tuple[list[Row], bool]:
    return _read(model, _taken(model, rows))


def _taken(model: Model, rows: Rows) -> tuple[list[Row], bool]:
    plain, complete = _plain(model, rows)
    if model.ranges:
        check_ranges(model, plain)
    return plain, complete


def _read(model: Model, plain: tuple[list[Row], bool]) -> tuple[list[Row], bool]:
    return (list(map(model.read, plain[0])), False) if model.readings else plain


def _plain(model: Model, rows: Rows) -> tuple[list[Row], bool]:
    """The rows, and whether they are sure to have no missing value."""
    cached, schema = _cached(model), model.schema
    if hasattr(rows, "tocsr") and model.source:
        rows = sparse_rows(rows, model)
    table, types = in_model_order(schema, rows), cached.types
    if model.ranges:
        check_table(model, rows, table)
    if cached.all_numbers and _are_numbers(table):
        return list(table), True
    plain = [
        row
        if all(map(contains, types, map(type, row))) and not any(map(ne, row, row))
        else tuple([checked_cell(index, *cell) for cell in zip(row, schema.features, types)])
        for index, row in enumerate(table)
    ]
    return plain, all(map(is_, plain, table))


def _are_numbers(table: Sequence[Row]) -> bool:
    """The usual case, tested for a whole table at once. One NaN makes the whole sum NaN."""
    try:
        cell_types = map(type, chain.from_iterable(table))
        return NUMBERS.issuperset(cell_types) and not isnan(sum(map(sum, as_numeric_rows(table))))
    except OverflowError:
        return False
