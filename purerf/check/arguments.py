"""The arguments that the comparisons and the proofs have in common."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real

from attrs import frozen

from purerf.api.datasets import Rows
from purerf.api.parameters import not_negative, one_of
from purerf.api.predict import plain_rows
from purerf.backends.adapter import Precision
from purerf.backends.backend import Given
from purerf.backends.loading import load_together
from purerf.check.inputs.domains import Scope, scope_of
from purerf.check.report import checked_accept
from purerf.spec.complete_models.model import Model, source_of
from purerf.spec.data import Row
from purerf.spec.support.errors import ParameterError


@frozen
class Arguments:
    """A check's models, the inputs of each that it covers, and the user's other choices."""

    models: Sequence[Model]
    scopes: Sequence[Scope]
    own_rows: Sequence[Row]
    tolerance: float | None
    accept: Mapping[str, str]


def checked_arguments(
    sources: Sequence[object],
    given: Given,
    *,
    missing: object,
    inputs: Precision | None = "float64",
    rows: Rows = (),
    tolerance: object = None,
    accept: object = None,
    codes: Iterable[str] = (),
) -> Arguments:
    """`missing` is the check's own keyword if it is a boolean, and `load`'s if it is a number."""
    if not isinstance(missing, Real):
        raise ParameterError(
            "missing must be True or False, or the number that stands for a missing value in an"
            f" XGBoost model, not {missing!r}"
        )
    if not isinstance(missing, bool):
        given, missing = {**given, "missing": missing}, True
    if isinstance(rows, Iterator):  # Both a reader and the check may go through them.
        rows = list(rows)
    models = load_together(sources, rows, given)
    float32_only = any(source_of(model).float32_only for model in models)
    if inputs is not None:
        float32_only = one_of("inputs", inputs, ("float64", "float32")) == "float32"
    may_be_missing = missing and all(source_of(model).accepts_missing for model in models)
    return Arguments(
        models,
        [scope_of(one, float32_only=float32_only, missing=may_be_missing) for one in models],
        _own_rows(models[0], rows, missing=missing),
        None if tolerance is None else not_negative("tolerance", tolerance),
        checked_accept(accept, codes),
    )


def _own_rows(model: Model, rows: Rows, *, missing: bool) -> list[Row]:
    own = plain_rows(model, rows)
    for index, row in enumerate(own):
        if None in row and not missing:
            name = model.schema.names[row.index(None)]
            raise ParameterError(
                f"inputs are said never to be missing, but row {index} has no value for {name!r}"
            )
    return own
