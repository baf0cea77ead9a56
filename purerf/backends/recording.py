"""Record on a reader's model how it was trained. Loading never fails for a setting of training."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from purerf.api.settings import Settings, amended
from purerf.spec.complete_models.model import AnyModel
from purerf.spec.support.errors import ParameterError
from purerf.spec.support.source import Setting, Source


def with_facts(model: AnyModel, **facts: Setting) -> AnyModel:
    """Add to the source's settings what `Training` has no field for. Empty facts are left out."""
    source = model.source or Source()
    kept = {name: value for name, value in facts.items() if value not in (None, "", ())}
    settings = tuple(sorted((dict(source.settings) | kept).items()))
    return evolve(model, source=evolve(source, settings=settings))


def with_extras(model: AnyModel, **extras: object) -> AnyModel:
    """Add what only a live estimator can supply."""
    source = model.source or Source()
    return evolve(model, source=evolve(source, extras={**source.extras, **extras}))


def with_recorded(model: AnyModel, settings: Settings, refused: str = "") -> AnyModel:
    """Set the training from a library's parameters. One that is out of range stops audits only."""
    model = with_facts(model, refused=refused)
    try:
        return evolve(model, training=amended(model.training, model.schema, settings))
    except ParameterError as error:
        return with_facts(model, refused=refused or f"these parameters ({error})")


def with_directions(model: AnyModel, directions: Sequence[int]) -> AnyModel:
    """Other libraries also constrain many classes, and ordered categories."""
    padded = (*directions, *[0] * (len(model.schema.features) - len(directions)))
    try:
        training = amended(model.training, model.schema, {"monotonic_cst": padded})
    except ParameterError:
        return with_facts(model, directions=padded)
    return evolve(model, training=training)


def with_class_weight(model: AnyModel, class_weight: object) -> AnyModel:
    """Record scikit-learn's `class_weight`, which is None, the name of a rule, or a dictionary."""
    if isinstance(class_weight, Mapping):
        factors = [float(class_weight.get(label, 1)) for label in model.schema.labels]
        return with_recorded(model, {"class_weight": factors or None})
    if class_weight not in (None, "balanced", "balanced_subsample"):
        raise ParameterError(f"class_weight must be 'balanced' or a dict, not {class_weight!r}")
    return with_facts(model, class_weight=class_weight if model.schema.labels else None)


def first_in_use(unsupported: Mapping[str, object]) -> str:
    """Name the first of some settings that is in use.

    >>> from purerf.backends.recording import first_in_use
    >>> first_in_use({"dart": False, "path_smooth": 0.5})
    'path_smooth'
    """
    return next((name for name, in_use in unsupported.items() if in_use), "")
