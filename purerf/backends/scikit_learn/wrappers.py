"""The estimators that wrap another, which may be from any library.

A search only chooses it. A pipeline converts its rows, and `TransformedTargetRegressor` converts
its targets.
"""

import sys
from collections.abc import Sequence
from contextlib import suppress
from math import log
from typing import Any, NamedTuple

from attrs import evolve

from purerf.backends.building import not_fitted
from purerf.backends.scikit_learn.estimators import changes_nothing, kind_of
from purerf.spec.boosting.sums import Link, Sum
from purerf.spec.complete_models.model import Model
from purerf.spec.support.errors import DataError, UnsupportedError

_SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")

# NumPy's inverses of logarithms, each as a link and its scale.
_LINKS: dict[str, tuple[Link, float]] = {
    "exp": ("exp", 1.0),
    "exp2": ("exp", log(2)),
    "expm1": ("expm1", 1.0),
}


class FittedStage(NamedTuple):
    """A fitted transformer on the way to an estimator."""

    name: str
    transformer: Any
    is_for_targets: bool = False


class Parts(NamedTuple):
    """The estimator that has the trees, and what comes before it, in the order of fitting."""

    estimator: Any
    stages: tuple[FittedStage, ...] = ()

    @property
    def steps(self) -> list[FittedStage]:
        """The stages that convert rows."""
        return [stage for stage in self.stages if not stage.is_for_targets]


def parts_of(source: Any, stages: tuple[FittedStage, ...] = ()) -> Parts:
    """Unwrap any object. `stages` are those of the wrappers around it."""
    kind = kind_of(source)
    if isinstance(source, Parts):
        return source
    if kind in _SEARCHES and not source.refit:
        raise UnsupportedError(f"this {kind} has refit=False, so it kept no fitted model")
    if kind in _SEARCHES:
        return parts_of(fitted(source, "best_estimator_"), stages)
    if kind == "Pipeline":
        steps = (FittedStage(*step) for step in source.steps[:-1] if not changes_nothing(step[1]))
        return parts_of(source.steps[-1][1], (*stages, *steps))
    if kind == "TransformedTarget":
        if not changes_nothing(transformer := fitted(source, "transformer_")):
            stages = *stages, FittedStage(kind, transformer, is_for_targets=True)
        return parts_of(source.regressor_, stages)
    return (
        parts_of(source.estimator, stages) if kind == "FrozenEstimator" else Parts(source, stages)
    )


def fitted(wrapper: Any, attribute: str) -> Any:
    """An attribute that only fitting gives."""
    if not hasattr(wrapper, attribute):
        raise not_fitted(wrapper)
    return getattr(wrapper, attribute)


def with_target_link(model: Model, parts: Parts) -> Model:
    """A model that was fitted to the logarithms of its targets has their inverse as its link."""
    for stage in (stage for stage in parts.stages if stage.is_for_targets):
        inverse, held = getattr(stage.transformer, "inverse_func", None), model.combination
        names = [name for name in _LINKS if inverse is getattr(sys.modules["numpy"], name)]
        if not (names and isinstance(held, Sum) and held.link == "identity"):
            raise UnsupportedError(
                "this TransformedTargetRegressor is not supported: its inverse_func must be NumPy's"
                f" {', '.join(_LINKS)}, and its regressor must have no link. Pass its regressor_,"
                " whose predictions are still transformed"
            )
        link, scale = _LINKS[names[0]]
        model = evolve(model, combination=evolve(held, link=link, scale=held.scale * scale))
    return model


def as_trained(parts: Parts, rows: Any, targets: Any) -> tuple[Any, Any, Sequence[str] | None]:
    """The rows and the targets as they reached the estimator, and the columns' names if known."""
    names = None
    for _, transformer, is_for_targets in parts.stages:
        if is_for_targets:
            column = sys.modules["numpy"].asarray(targets).reshape(-1, 1)
            targets = sys.modules["numpy"].asarray(transformer.transform(column)).ravel()
            continue
        rows, before, names = _as_fitted(transformer, rows, targets), names, None
        with suppress(AttributeError, ValueError):  # Some steps do not name their columns.
            names = list(transformer.get_feature_names_out(before))
    return rows, targets, names


def _as_fitted(step: Any, rows: Any, targets: Any) -> Any:
    """In fitting, a target encoder encodes each fold of the rows from the other folds."""
    inside = step.get_params().values() if hasattr(step, "get_params") else ()
    try:
        if not any(kind_of(one) == "TargetEncoder" for one in (step, *inside)):
            return step.transform(rows)
        tries = [sys.modules["sklearn"].clone(step).fit_transform(rows, targets) for _ in range(2)]
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"the pipeline cannot transform these rows: {error}") from error
    if len(set(map(sys.modules["joblib"].hash, tries))) > 1:
        raise UnsupportedError(
            "training with a TargetEncoder whose folds have no seed cannot be audited; give them a"
            " random_state, as in cv=KFold(shuffle=True, random_state=0), and fit again"
        )
    return tries[0]
