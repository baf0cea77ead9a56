"""Predict: check each row against the model's columns, and let the trees vote."""

from collections.abc import Iterator
from operator import contains, ne
from weakref import finalize

from attrs import frozen

from purerf.api.datasets import Rows
from purerf.api.rows import checked_cell, in_model_order, plain_types
from purerf.fast.bitsets import Bitsets, bitsets_of
from purerf.fast.predict import Prepared, prepare, probe_of, summed
from purerf.spec.additive import Additive
from purerf.spec.data import Row, Target
from purerf.spec.errors import ParameterError
from purerf.spec.forest import Forest
from purerf.spec.models import Model
from purerf.spec.predict import Output, answer
from purerf.spec.tree import leaves


def predict(model: Model, rows: Rows) -> list[Target]:
    """One label or number for each row. A data frame's columns are matched by name.

    >>> predict(rf.fit_tree(rf.classification([[1], [3]], ["a", "b"])), [[2], [2.1]])
    ['a', 'b']
    """
    return [answer(model.schema, output) for output in outputs(model, rows)]


def predict_proba(model: Model, rows: Rows) -> list[Output]:
    """For each row, the share of each label, in the order of `model.schema.labels`.

    >>> predict_proba(rf.fit_tree(rf.classification([[0]] * 4, "abbb")), [[0]])
    [(0.25, 0.75)]
    """
    _check_has_labels(model)
    return outputs(model, rows)


def _check_has_labels(model: Model) -> None:
    check_model(model)
    if model.schema.task == "regression":
        raise ParameterError("a regression model has no class shares; use predict")


def check_model(model: object) -> None:
    """Swapped arguments are the usual mistake."""
    if not isinstance(model, Model):
        raise ParameterError(f"expected a fitted model, not a {type(model).__name__}")


def staged_predict(model: Model, rows: Rows) -> Iterator[list[Target]]:
    """The predictions after each round of boosting, or each further tree of a forest.

    >>> data = rf.regression([[0], [1]], [0, 8])
    >>> model = rf.fit_gradient_boosting(data, n_estimators=2, learning_rate=0.5)
    >>> list(staged_predict(model, [[1]]))
    [[6.0], [7.0]]
    """
    stages = staged_outputs(model, rows)
    return ([answer(model.schema, output) for output in stage] for stage in stages)


def staged_predict_proba(model: Model, rows: Rows) -> Iterator[list[Output]]:
    """The class shares at each stage of `staged_predict`."""
    _check_has_labels(model)
    return staged_outputs(model, rows)


@frozen
class Predictor:
    """A model as `purerf.fast` runs it, and the types that each column takes as they are."""

    prepared: Prepared
    bitsets: Bitsets | None
    types: list[frozenset[type]]


# A model never changes, so it is prepared once. Its entry goes when the model does.
_predictors: dict[int, Predictor] = {}


def predictor_of(model: Model) -> Predictor:
    """The model, prepared."""
    if id(model) not in _predictors:
        check_model(model)
        features, prepared = model.schema.features, prepare(model)
        bitsets = bitsets_of(prepared.walks, len(features)) if isinstance(model, Forest) else None
        _predictors[id(model)] = Predictor(prepared, bitsets, list(map(plain_types, features)))
        finalize(model, _predictors.pop, id(model), None)
    return _predictors[id(model)]


def outputs(model: Model, rows: Rows) -> list[Output]:
    """`spec.models.output_of` for each row."""
    predictor = predictor_of(model)
    prepared, bitsets = predictor.prepared, predictor.bitsets
    return [
        prepared.output(
            bitsets.summed(row)
            if bitsets and complete
            else summed(prepared.walks, row + row if complete else probe_of(row), prepared.empty())
        )
        for row, complete in _checked(model, predictor.types, rows)
    ]


def checked_rows(model: Model, rows: Rows) -> list[Row]:
    """The rows as the specification takes them."""
    return [row for row, _ in _checked(model, predictor_of(model).types, rows)]


def plain_rows(model: Model, rows: Rows) -> list[Row]:
    """The rows checked, and as yet unchanged by the model's own way of reading them."""
    features, types = model.schema.features, predictor_of(model).types
    ordered = enumerate(in_model_order(model.schema, rows))
    return [
        tuple([checked_cell(at, *cell) for cell in zip(row, features, types)])
        for at, row in ordered
    ]


def probes_of(model: Model, rows: Rows) -> list[Row]:
    """The rows, checked and ready for the model's walks."""
    return list(map(probe_of, checked_rows(model, rows)))


def staged_outputs(model: Model, rows: Rows) -> Iterator[list[Output]]:
    """`outputs` after each round or tree. Each stage adds to the one before."""
    probes, prepared = probes_of(model, rows), predictor_of(model).prepared
    if isinstance(model, Additive):
        scores, size = (
            [model.base] * len(probes),
            len(model.base) // len(leaves(model.trees[0])[0].value),
        )
        for start in range(0, len(prepared.walks), size):
            walks = prepared.walks[start : start + size]
            scores = [
                model.added(old, summed(walks, probe, [])) for old, probe in zip(scores, probes)
            ]
            yield list(map(model.output, scores))
    else:
        totals = [0] * len(probes)
        for walk in prepared.walks:
            totals = [summed([walk], probe, total) for probe, total in zip(probes, totals)]
            yield list(map(prepared.output, totals))


def _checked(model: Model, types: list[frozenset[type]], rows: Rows) -> Iterator[tuple[Row, bool]]:
    """Each row as the trees see it, and whether it is sure to have no missing value."""
    schema, read = model.schema, model.read if isinstance(model, Additive) else None
    for index, row in enumerate(in_model_order(schema, rows)):
        complete = all(map(contains, types, map(type, row))) and not any(map(ne, row, row))
        if not complete:
            row = tuple([checked_cell(index, *cell) for cell in zip(row, schema.features, types)])
        seen = read(row) if read else row
        yield seen, complete and seen is row
