"""What every reader shares: refusing unknown fields, reporting damage, and building a schema."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import fsum, inf, isfinite
from reprlib import repr as brief
from struct import error as struct_error
from typing import Any, TypeAlias, cast

from purerf.api.datasets import checked_names, checked_targets, with_target_names
from purerf.api.imported import with_settings
from purerf.api.settings import Settings
from purerf.files.models.numbered_nodes import NumberedNode, checked_tree
from purerf.spec.advanced_trees.solution import Solution
from purerf.spec.boosting.sums import Sum
from purerf.spec.complete_models.model import Model, Training, source_of
from purerf.spec.complete_models.readings import Reading
from purerf.spec.data import Category, Feature, Label, Schema
from purerf.spec.impurity import Gini, SquaredError
from purerf.spec.questions import AtMost, IsMissing, OneOf
from purerf.spec.support.errors import InputError, ModelFileError, ParameterError, UnsupportedError
from purerf.spec.support.source import Source
from purerf.spec.tree import Leaf, preorder

# For each feature that a library knows by names, the name of each of its codes 0, 1, 2...
CategoryNames: TypeAlias = Mapping[int, Sequence[Category]]

# A count in a damaged file must not be able to fill the memory.
MAX_COLUMNS = 10**6

_DAMAGE = (ArithmeticError, AttributeError, IndexError, TypeError, ValueError, struct_error)


@contextmanager
def reporting_damage(what: str) -> Iterator[None]:
    """A reader assumes that its file is well formed. Any error that follows is reported here."""
    try:
        yield
    except (UnsupportedError, ParameterError):
        raise
    except KeyError as error:
        raise ModelFileError(f"the {what} is damaged or cut short: it lacks {error}") from None
    except RecursionError:
        raise ModelFileError(f"the {what} is damaged: it is nested too deeply") from None
    except _DAMAGE as error:
        raise ModelFileError(f"the {what} is damaged or cut short: {error}") from None


def require(condition: object, problem: str) -> None:
    """Check that a file is consistent with itself."""
    if not condition:
        raise ModelFileError(problem)


def refuse_unknown(fields: Mapping[str, object], known: Collection[str], what: str) -> None:
    """Refuse a field that the reader does not know, since it may change the predictions.

    An empty field is not in use, so it is allowed.
    """
    for name, value in fields.items():
        if name not in known and value not in (None, "", [], {}):
            raise UnsupportedError(
                f"{what} {brief(name)} is not supported: purerf does not know how it affects"
                " predictions. The model may come from a newer release than purerf has met"
            )


def column_count(stored: Any, what: str) -> int:
    """A stored number of features or of classes."""
    require(0 <= int(stored) <= MAX_COLUMNS, f"it claims {brief(stored)} {what}")
    return int(stored)


def tree_with_gains(
    node_at: Callable[[int], NumberedNode], numbers: Collection[int], gains: Sequence[float]
) -> Solution:
    """The checked tree whose root is node 0, given the recorded gain of each numbered branch."""
    in_preorder: list[float] = []

    def noting_gains(number: int) -> NumberedNode:
        node = node_at(number)
        if gains and not isinstance(node, Leaf):
            in_preorder.append(max(float(gains[number]), 0.0))  # Rounding can make one negative.
        return node

    tree = checked_tree(noting_gains, numbers)
    is_recorded = (gains or isinstance(tree, Leaf)) and all(map(isfinite, in_preorder))
    return Solution(tree, tuple(in_preorder) if is_recorded else None)


def at_most(
    feature: int, threshold: float, missing_left: bool, left: int, right: int
) -> NumberedNode:
    """A numeric branch. A threshold of infinity only asks whether the value is missing."""
    if threshold == inf and not missing_left:
        return IsMissing(feature), right, left
    return AtMost(feature, threshold, missing_left), left, right


def covers_of(weights: Mapping[int, float]) -> dict[int, float]:
    """Each leaf's fraction of the total weight, or all zeros if the weights cannot give one.

    >>> from purerf.backends.building import covers_of
    >>> covers_of({1: 30, 2: 10}), covers_of({1: 30, 2: -10})
    ({1: 0.75, 2: 0.25}, {1: 0.0, 2: 0.0})
    """
    total = fsum(weights.values())
    usable = 0 < total < inf and min(weights.values()) >= 0
    return {leaf: weight / total if usable else 0.0 for leaf, weight in weights.items()}


def bits_set(words: Iterable[int]) -> list[int]:
    """The members of a set that is stored in 32-bit words.

    >>> from purerf.backends.building import bits_set
    >>> bits_set([0b101, 1])
    [0, 2, 32]
    """
    used = [(at, word) for at, word in enumerate(words) if word]
    return [32 * at + bit for at, word in used for bit in range(32) if word >> bit & 1]


def features_of(
    names: Sequence[str] | None, count: int, trees: Iterable[Solution], declared: CategoryNames
) -> tuple[Feature, ...]:
    """A feature is categorical if it is declared so, or if a tree asks about its categories."""
    require(count, "it has no features")
    categories = {index: set(values) for index, values in declared.items()}
    asked, numeric = set(declared), set()
    nodes = (node for one in trees for node in preorder(one.tree))
    for node in (node for node in nodes if not isinstance(node, Leaf)):
        asked.add(node.feature)
        if isinstance(node, OneOf):
            categories.setdefault(node.feature, set()).update(node.members)
        elif isinstance(node, AtMost):
            numeric.add(node.feature)
    for index in asked:
        require(type(index) is int and 0 <= index < count, f"there is no feature {brief(index)}")
    if both := numeric & categories.keys():
        raise UnsupportedError(f"feature {min(both)} is used both as a number and as a category")
    return tuple(
        Feature(name, "categorical", tuple(sorted(categories[index])))
        if index in categories
        else Feature(name)
        for index, name in enumerate(checked_names(names or None, count))
    )


def labels_of(classes: Any) -> tuple[Label, ...]:
    """A library's classes, which must already be in ascending order."""
    try:
        labels = checked_targets("classification", classes, len(classes))
    except InputError as error:
        raise UnsupportedError(f"these classes cannot be labels: {error}") from None
    if list(labels) != sorted(set(labels)):
        raise UnsupportedError("classes that are not in ascending order are not supported")
    return cast("tuple[Label, ...]", labels)


def imported(
    kind: type[Model],
    schema: Schema,
    trees: Sequence[Solution],
    combination: Sum,
    source: Source,
    readings: Iterable[Reading] = (),
) -> Model:
    """A model that predicts. Its library's `with_training` then records how it was trained."""
    gains = tuple(one.gains for one in trees if one.gains is not None)
    return kind(
        schema,
        tuple(one.tree for one in trees),
        combination,
        Training(Gini() if schema.labels else SquaredError()),
        tuple(readings),
        source,
        gains if len(gains) == len(trees) else None,
    )


def without_training(model: Model, reason: str, given: Settings) -> Model:
    """Record why a model's training cannot be audited."""
    if given:
        library = (source_of(model)).library
        raise ParameterError(f"a model from {library} takes no parameter {min(given)!r}")
    # The method says that the leaves are not means, so no gains are derived from them.
    return with_settings(model, {"refused": reason, "method": "newton"})


def not_fitted(estimator: object) -> UnsupportedError:
    """The error for an estimator that has no model yet."""
    return UnsupportedError(f"this {type(estimator).__name__} has not been fitted")


def with_target_count(schema: Schema, count: int) -> Schema:
    """Libraries keep no names for several targets, and give a lone target as a plain number."""
    return with_target_names(schema, (), (0.0,) * count) if count > 1 else schema
