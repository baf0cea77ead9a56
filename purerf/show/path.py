"""The path of one row through a tree."""

from collections.abc import Iterable

from purerf.api.predict import checked_rows
from purerf.show.words import continues_fork, outcome, side_words, tree_of
from purerf.spec.complete_models.model import Model
from purerf.spec.questions import goes_left
from purerf.spec.tree import Branch, Leaf


def decision_path(model: Model, row: Iterable[object], *, tree: int = 0) -> list[str]:
    """The conditions that a row meets on its way down one tree, and then its leaf.

    >>> import purerf as rf
    >>> tree = rf.fit_tree(rf.classification([[1], [2], [3]], "abc", ["size"]))
    >>> rf.decision_path(tree, [2.7])
    ['size > 1.5 or missing', 'size > 2.5', "'c' (1 sample)"]
    """
    node, (checked,) = tree_of(model, tree), checked_rows(model, [row])
    steps = []
    while isinstance(node, Branch):
        question, answer = node.question, goes_left(node.question, checked)
        node = node.left if answer else node.right
        if answer or isinstance(node, Leaf) or not continues_fork(model, question, node.question):
            steps.append(side_words(model, question, yes=answer))
    return [*steps, outcome(model, node)]
