"""What every reader shares: building a checked tree from numbered nodes, and naming damage."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import inf, isfinite
from struct import error as struct_error
from typing import Any, TypeAlias

from purerf.api.datasets import checked_names, checked_targets
from purerf.spec.data import Category, Feature, Label
from purerf.spec.errors import InputError, ModelFileError, UnsupportedError
from purerf.spec.questions import AtMost, IsMissing, OneOf, Question
from purerf.spec.tree import Leaf, Tree, preorder, unfold

# A question, and the numbers of the nodes for yes and for no.
Fork: TypeAlias = tuple[Question, int, int]

# A count in a damaged file must not be able to fill the memory.
MOST_COLUMNS = 10**6


@contextmanager
def reading(what: str) -> Iterator[None]:
    """A reader takes a file's structure for granted. This turns any surprise into one error."""
    try:
        yield
    except (UnsupportedError, ModelFileError):
        raise
    except KeyError as error:
        raise ModelFileError(f"the {what} is damaged or cut short: it lacks {error}") from None
    except (
        ArithmeticError,
        AttributeError,
        IndexError,
        TypeError,
        ValueError,
        struct_error,
    ) as error:
        raise ModelFileError(f"the {what} is damaged or cut short: {error}") from None


def require(holds: object, problem: str) -> None:
    """A check of consistency, for `reading` to report."""
    if not holds:
        raise ValueError(problem)


def counted(text: Any, what: str) -> int:
    """A number of features or of classes."""
    require(0 <= int(text) <= MOST_COLUMNS, f"it claims {text} {what}")
    return int(text)


def tree_from(node: Callable[[int], Leaf | Fork], numbers: range, root: int = 0) -> Tree:
    """The tree under a root. No node may be reached twice, so a cycle cannot run on."""
    reached: set[int] = set()

    def step(number: int) -> Leaf | Fork:
        require(type(number) is int and number in numbers, f"there is no node {number!r}")
        require(number not in reached, f"node {number} is reached twice")
        reached.add(number)
        found = node(number)
        if isinstance(found, Leaf):
            require(all(map(isfinite, found.value)), f"node {number} holds {found.value}")
            require(0 <= found.cover <= 1 and found.count >= 0, f"node {number} has a bad size")
        return found

    return unfold(step, root)


def at_most(feature: int, threshold: float, missing_left: bool, left: int, right: int) -> Fork:
    """A threshold of infinity only asks whether the value is missing."""
    if threshold == inf and not missing_left:
        return IsMissing(feature), right, left
    return AtMost(feature, threshold, missing_left), left, right


def share(part: float, whole: float) -> float:
    """A leaf's cover, kept within range against the rounding of what a library stored."""
    return min(max(part / whole, 0.0), 1.0) if 0 < whole < inf else 0.0


def bits_set(words: Iterable[int]) -> list[int]:
    """The members of a set that is stored in 32-bit words.

    >>> bits_set([0b101, 1])
    [0, 2, 32]
    """
    return [32 * at + bit for at, word in enumerate(words) for bit in range(32) if word >> bit & 1]


def features_of(
    names: Sequence[str] | None, width: int, trees: Iterable[Tree], named: dict[int, Sequence[Any]]
) -> tuple[Feature, ...]:
    """A feature is categorical if `named` lists its categories, or if a tree asks about some."""
    categories: dict[int, set[Category]] = {index: set(values) for index, values in named.items()}
    numeric = set()
    for node in (node for tree in trees for node in preorder(tree) if not isinstance(node, Leaf)):
        require(
            type(node.feature) is int and 0 <= node.feature < width,
            f"there is no feature {node.feature}",
        )
        if isinstance(node, OneOf):
            categories.setdefault(node.feature, set()).update(node.members)
        elif isinstance(node, AtMost):
            numeric.add(node.feature)
    require(width, "it has no features")
    if both := numeric & categories.keys():
        raise UnsupportedError(f"feature {min(both)} is used both as a number and as a category")
    return tuple(
        Feature(name, "categorical", tuple(sorted(categories[index])))
        if index in categories
        else Feature(name)
        for index, name in enumerate(checked_names(names or None, width))
    )


def labels_of(classes: Any) -> tuple[Label, ...]:
    """A library's classes, which must already be in purerf's order."""
    try:
        labels = checked_targets("classification", classes, len(classes))
    except InputError as error:
        raise UnsupportedError(f"these classes cannot be labels: {error}") from None
    if list(labels) != sorted(set(labels)):
        raise UnsupportedError("classes that are not in ascending order are not supported")
    return labels
