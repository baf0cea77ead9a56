"""The setting of an audit: the rules a model is held to, its data, and what cannot be known."""

from collections.abc import Iterator

from attrs import asdict, evolve

from purerf.api.datasets import default_names
from purerf.api.parameters import check_dataset
from purerf.api.predict import checked_rows
from purerf.backends.model import Imported
from purerf.backends.profile import Profile
from purerf.backends.recipe import Recipe, amended
from purerf.check.auditing.gradients import newton_lessons
from purerf.check.auditing.lessons import Lesson, cart_lessons, residual_lessons
from purerf.spec.adaboost import AdaBoost
from purerf.spec.additive import Additive
from purerf.spec.boost import GradientBoosting
from purerf.spec.data import Dataset, Schema
from purerf.spec.errors import DataError, ParameterError, UnsupportedError
from purerf.spec.forest import Forest
from purerf.spec.grow import DecisionTree
from purerf.spec.models import Model, trees_of
from purerf.spec.tree import leaves


def recipe_of(model: Model) -> Recipe:
    """What a model says it was trained with. Training that cannot be checked is refused."""
    recipe = Recipe(refused="AdaBoost" if isinstance(model, AdaBoost) else "an unknown model")
    if isinstance(model, Imported):
        recipe = model.recipe
    elif isinstance(model, DecisionTree | Forest | GradientBoosting):
        given = asdict(model.growth) | {"ccp_alpha": model.growth.ccp_alpha or 0.0}
        del given["thresholds"]
        if model.growth.ccp_alpha == 0:  # That still prunes what gains nothing.
            given["ccp_alpha"] = 5e-324
        if isinstance(model, GradientBoosting):
            given |= {"method": "residuals", "learning_rate": model.boosting.learning_rate}
        greedy = model.growth.splitter in ("best", "random")
        recipe = amended(Recipe(), given) if greedy else Recipe(refused="ID3 or an optimal tree")
    if recipe.refused:
        raise UnsupportedError(f"training with {recipe.refused} cannot be audited")
    return recipe


def aligned(model: Model, data: Dataset) -> Dataset:
    """The data in the model's columns and labels, and with its values as the trees see them."""
    check_dataset(data)
    ours, theirs = model.schema, data.schema
    if ours.task != theirs.task:
        raise DataError(f"the model is for {ours.task}, and the data is for {theirs.task}")
    rows = data.rows
    unnamed = default_names(len(ours.features))
    spelled = [name.replace(" ", "_") for name in theirs.names]  # As LightGBM writes them.
    wanted = [name.replace(" ", "_") for name in ours.names]
    if ours.names != theirs.names and unnamed not in (ours.names, theirs.names):
        if absent := [name for name, one in zip(ours.names, wanted) if one not in spelled]:
            raise DataError(f"the model reads {absent[0]!r}, which the data lacks")
        positions = list(map(spelled.index, wanted))
        rows = tuple(tuple(row[position] for position in positions) for row in rows)
    elif len(ours.features) != len(theirs.features):
        raise DataError(f"the model reads {len(wanted)} features, and the data has {len(spelled)}")
    features = ours.features
    if ours.names == unnamed:
        features = tuple(evolve(one, name=name) for one, name in zip(features, theirs.names))
    schema = Schema(features, ours.labels, theirs.target)
    return Dataset(schema, tuple(checked_rows(model, rows)), _targets(ours, data), data.weights)


def _targets(schema: Schema, data: Dataset) -> tuple[str | int | float, ...]:
    """A library that knows its labels only as 0, 1, 2... was given them in ascending order."""
    own = data.schema.labels
    if set(own) <= set(schema.labels):
        return data.targets
    if schema.labels != tuple(range(len(own))):
        raise DataError(f"the model's labels are {schema.labels}, and the data's are {own}")
    position: dict[object, int] = {label: index for index, label in enumerate(own)}
    return tuple(position.get(target, 0) for target in data.targets)


def lessons(model: Model, data: Dataset, recipe: Recipe, profile: Profile) -> Iterator[Lesson]:
    """Each tree's task, by the recipe's method."""
    size = len(leaves(trees_of(model)[0])[0].value)
    if size != (len(data.schema.labels) or 1 if recipe.method == "cart" else 1):
        raise ParameterError(f"leaves of {size} numbers do not suit method={recipe.method!r}")
    if recipe.method == "cart":
        return cart_lessons(model, data, recipe, profile)
    assert isinstance(model, Additive)
    return (newton_lessons if recipe.method == "newton" else residual_lessons)(
        model, data, recipe, profile
    )


def first_trees(model: Model, recipe: Recipe) -> int:
    """How many trees start from the targets themselves, and so measure their impurity."""
    return (
        len(model.base)
        if isinstance(model, Additive) and recipe.method != "cart"
        else len(trees_of(model))
    )


def unchecked(model: Model, recipe: Recipe, profile: Profile) -> Iterator[str]:
    """What no node's verdict covers."""
    if recipe.max_features and recipe.max_features < len(model.schema.features):
        yield "the feature draws, beyond that each split could have come from one"
    if isinstance(model, Imported):
        if recipe.bootstrap:
            yield "whether the bags were drawn fairly"
        if recipe.method != "cart" and not recipe.base_in_leaves:
            yield "the base score, which is taken as given"
        if model.source.library != "unknown" and any(
            f.kind != "numeric" for f in model.schema.features
        ):
            yield "whether a split on categories would have been better than the one made"
    if recipe.max_bin:
        yield "the choice of bins, and thresholds that are not sure to be among their edges"
    if profile.limits_count == "hessians" and recipe.min_samples_leaf:
        yield "where hessians differ, splits that the library may have counted as too small"
    if recipe.prunes_upward and recipe.gamma:
        yield "whether a split that gamma pruned had one below it that should have saved it"


def notes(model: Model, recipe: Recipe, profile: Profile) -> Iterator[str]:
    """What was assumed."""
    if recipe.assumed:
        yield recipe.assumed
    if isinstance(model, Imported) and profile.versions:
        version = ".".join(model.source.version.split(".")[:2])
        if version not in profile.versions:
            yield (
                f"{model.source.library} {version or 'of an unknown version'} is untested. These"
                f" conventions were tested on {', '.join(profile.versions)}."
            )
