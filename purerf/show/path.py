"""The path of one row through a tree."""

from collections.abc import Iterable
from typing import Any

from purerf.api.predict import checked_rows
from purerf.show.words import forks_of, outcome, tree_of
from purerf.spec.models import Model
from purerf.spec.questions import goes_left
from purerf.spec.tree import Branch


def decision_path(model: Model, row: Iterable[Any], *, tree: int = 0) -> list[str]:
    """The conditions that a row meets on its way down one tree, and then its leaf.

    >>> decision_path(rf.fit_tree(rf.classification([[1], [2], [3]], "abc", ["size"])), [2.7])
    ['size > 1.5 or missing', 'size > 2.5', "'c' (1 sample)"]
    """
    node, (checked,) = tree_of(model, tree), checked_rows(model, [row])
    steps = []
    while isinstance(node, Branch):
        forks = forks_of(model, node)
        _, words, node = next(f for f in forks if f[0] is None or goes_left(f[0], checked))
        steps.append(words)
    return [*steps, outcome(model, node)]
