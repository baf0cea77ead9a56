"""A pipeline and its export take their columns by name, and either may leave out unread ones."""

from attrs import evolve

from purerf.api.datasets import default_names
from purerf.check.inputs.domains import is_unread
from purerf.check.reference import with_nodes
from purerf.spec.complete_models.model import Model
from purerf.spec.complete_models.ranges import Range
from purerf.spec.tree import Leaf


def with_the_same_features(one: Model, other: Model) -> list[Model]:
    """Both models with the first one's features, if those have every name that the second reads."""
    names, theirs = one.schema.names, {each.name: each for each in other.schema.features}
    read = {name for name in theirs if not is_unread(theirs[name])}
    if not (one.ranges and other.ranges and read <= {*names}) or names == default_names(len(names)):
        return [one, other]
    ours = [theirs.get(own.name, own) if is_unread(own) else own for own in one.schema.features]
    shared = [theirs[own.name] if own.name in read else own for own in ours]
    moved = {at: names.index(name) for at, name in enumerate(theirs) if name in names}
    ranges = dict(zip(theirs, other.ranges))
    other = evolve(
        with_nodes(
            other, lambda n: n if isinstance(n, Leaf) else evolve(n, feature=moved[n.feature])
        ),
        schema=evolve(other.schema, features=tuple(shared)),
        readings=tuple(evolve(each, feature=moved[each.feature]) for each in other.readings),
        ranges=tuple(ranges.get(name, Range()) for name in names),
    )
    return [evolve(one, schema=evolve(one.schema, features=tuple(ours))), other]
