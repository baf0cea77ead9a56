"""Record on a reader's model how it was trained. Loading never fails for a setting of training.

What `Training` has no field for is a fact. Each library has a record of its own facts, and a saved
model keeps them by name among its source's settings.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from attrs import asdict, evolve, fields_dict, frozen

from purerf.api.settings import Settings, amended
from purerf.spec.complete_models.model import AnyModel, Model, source_of
from purerf.spec.support.errors import ParameterError


@frozen(kw_only=True)
class Facts:
    """The facts that a model of any library may have."""

    refused: str = ""
    """A setting that the audit cannot follow."""
    assumed: str = ""
    class_weight: str | None = None
    """The name of a rule, such as "balanced"."""
    directions: tuple[int, ...] = ()
    """Monotone constraints that purerf's own models could not have."""
    groups: tuple[tuple[int, ...], ...] = ()
    prunes_upward: bool = False
    bootstrap: bool | None = None
    subspace_size: int | None = None
    row_count: int | None = None
    other_dtypes: tuple[tuple[str, ...], ...] = ()
    """For each feature of a folded pipeline, the types that `predict` refuses."""


AnyFacts = TypeVar("AnyFacts", bound=Facts)


def facts_of(model: Model, kind: type[AnyFacts]) -> AnyFacts:
    """A model's facts, with the defaults for those that it does not have."""
    names, settings = fields_dict(kind), source_of(model).settings
    return kind(**{name: value for name, value in settings if name in names})


def with_facts(model: AnyModel, facts: Facts) -> AnyModel:
    """Add those of some facts that differ from their defaults."""
    given = asdict(facts, recurse=False, filter=lambda field, value: value != field.default)
    source = source_of(model)
    settings = tuple(sorted((dict(source.settings) | given).items()))
    return evolve(model, source=evolve(source, settings=settings))


def with_extras(model: AnyModel, **extras: object) -> AnyModel:
    """Add what only a live estimator can supply."""
    source = source_of(model)
    return evolve(model, source=evolve(source, extras={**source.extras, **extras}))


def with_recorded(model: AnyModel, settings: Settings, refused: str = "") -> AnyModel:
    """Set the training from a library's parameters. One that is out of range stops audits only."""
    model = with_facts(model, Facts(refused=refused))
    try:
        return evolve(model, training=amended(model.training, model.schema, settings))
    except ParameterError as error:
        return with_facts(model, Facts(refused=refused or f"these parameters ({error})"))


def with_directions(model: AnyModel, directions: Sequence[int]) -> AnyModel:
    """Other libraries also constrain many classes, and ordered categories."""
    padded = (*directions, *[0] * (len(model.schema.features) - len(directions)))
    try:
        training = amended(model.training, model.schema, {"monotonic_cst": padded})
    except ParameterError:
        return with_facts(model, Facts(directions=padded))
    return evolve(model, training=training)


def directions_of(model: Model) -> Sequence[int]:
    """The monotone constraints that a model was trained with, if it records any."""
    return model.training.limits.monotonic_cst or facts_of(model, Facts).directions


def with_class_weight(model: AnyModel, class_weight: object) -> AnyModel:
    """Record scikit-learn's `class_weight`, which is None, the name of a rule, or a dictionary."""
    if isinstance(class_weight, Mapping):
        factors = [float(class_weight.get(label, 1)) for label in model.schema.labels]
        return with_recorded(model, {"class_weight": factors or None})
    if class_weight not in (None, "balanced", "balanced_subsample"):
        raise ParameterError(f"class_weight must be 'balanced' or a dict, not {class_weight!r}")
    rule = str(class_weight) if class_weight and model.schema.labels else None
    return with_facts(model, Facts(class_weight=rule))


def first_in_use(unsupported: Mapping[str, object]) -> str:
    """Name the first of some settings that is in use.

    >>> from purerf.backends.facts import first_in_use
    >>> first_in_use({"dart": False, "path_smooth": 0.5})
    'path_smooth'
    """
    return next((name for name, in_use in unsupported.items() if in_use), "")
