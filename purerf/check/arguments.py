"""The arguments that the comparisons and the proofs have in common."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import Any, cast

from attrs import frozen

from purerf.api.cells import frame_names
from purerf.api.datasets import Rows
from purerf.api.parameters import not_negative, one_of
from purerf.api.predict import any_plain_rows
from purerf.api.targets import check_same_targets
from purerf.backends.adapter import Precision
from purerf.backends.backend import Given
from purerf.backends.loading import load_together
from purerf.check.inputs.columns_by_name import with_the_same_features
from purerf.check.inputs.domains import Scope, scope_of
from purerf.check.inputs.frames import frame_like, held_by
from purerf.check.inputs.within import Within, check_not_empty, narrowed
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
    frame: object = None
    """The user's rows, if they are a data frame that the backend is to be sent others like."""
    notes: Sequence[str] = ()
    target: tuple[int, int] | None = None
    """If the models are of one among several targets: its position, and how many there are."""

    def for_rows(self, function: Callable[[Any], object]) -> Callable[[list[Row]], object]:
        """The user's function, as one that takes a list of rows."""
        if self.frame is None or not callable(function):
            return function
        return lambda rows: function(frame_like(self.frame, self.models[0].schema, rows))


def checked_arguments(
    sources: Sequence[object],
    given: Given,
    *,
    missing: object,
    inputs: Precision | None = "float64",
    rows: Rows = (),
    within: Within = None,
    sends_rows: bool = False,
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
    is_table = not isinstance(within, Mapping | Iterator | None)
    table = within if is_table and isinstance(rows, tuple) and not rows else rows
    models = load_together(sources, cast("Rows", table), given)
    if len(models) == 2:
        check_same_targets(models[0].schema, models[1].schema, "the second model")
        models = with_the_same_features(*models)
    float32_only = any(source_of(model).float32_only for model in models)
    if inputs is not None:
        float32_only = one_of("inputs", inputs, ("float64", "float32")) == "float32"
    may_be_missing = missing and all(source_of(model).accepts_missing for model in models)
    scopes = [scope_of(one, float32_only=float32_only, missing=may_be_missing) for one in models]
    own_rows = _own_rows(models[0], rows, missing=missing)
    scopes[0] = narrowed(scopes[0], models[0], within, own_rows)
    frame = rows if sends_rows and frame_names(rows) else None
    if frame is not None:
        scopes[0] = held_by(frame, models[0].schema, scopes[0])
    check_not_empty(scopes[0])
    covered = [row for row in own_rows if all(scope.has(row) for scope in scopes)]
    left_out = len(own_rows) - len(covered)
    return Arguments(
        models,
        scopes,
        covered,
        None if tolerance is None else not_negative("tolerance", tolerance),
        checked_accept(accept, codes),
        frame,
        [f"Not covered: {left_out:,} of your rows, which are outside those limits"]
        if left_out
        else (),
    )


def _own_rows(model: Model, rows: Rows, *, missing: bool) -> list[Row]:
    own = any_plain_rows(model, rows)
    for index, row in enumerate(own):
        if None in row and not missing:
            name = model.schema.names[row.index(None)]
            raise ParameterError(
                f"inputs are said never to be missing, but row {index} has no value for {name!r}"
            )
    return own
