"""A tree as nested rules."""

from collections.abc import Iterator
from typing import NamedTuple

from purerf.api.parameters import whole
from purerf.show.words import EXACT, Wording, continues_fork, outcome, side_words, tree_of
from purerf.spec.complete_models.model import Model
from purerf.spec.questions import Question
from purerf.spec.tree import Leaf, Tree, walk

# Past this depth a line gives its level as a number, or the text would grow quadratically.
DEEPEST_INDENT = 40


def to_text(model: Model, *, tree: int = 0, max_depth: int | None = None) -> str:
    """One tree of a model, with a line for each side of each question. No number is rounded.

    >>> import purerf as rf
    >>> data = rf.classification([[1], [2], [3], [4]], "abbc", names=["size"])
    >>> print(rf.to_text(rf.fit_tree(data)))
    size <= 1.5: 'a' (1 sample)
    size > 1.5 or missing
    |  size <= 3.5 or missing: 'b' (2 samples)
    |  size > 3.5: 'c' (1 sample)
    """
    root, *others = rule_lines(model, tree, max_depth)
    # The root has a line of its own only if it is the whole tree.
    return "\n".join(_indent(line.level) + line.text for line in others or [root])


def _indent(level: int) -> str:
    if level > DEEPEST_INDENT:
        return "|  " * DEEPEST_INDENT + f"[{level}] "
    return "|  " * (level - 1)


class RuleLine(NamedTuple):
    """A node that is shown."""

    level: int
    position: int
    """The node's place in the tree's preorder."""
    node: Tree
    condition: str
    """What holds for the rows that come here from the parent."""
    outcome: str | None
    """What a leaf predicts, or the size of a hidden subtree. None if lines follow below it."""

    @property
    def text(self) -> str:
        return self.condition if self.outcome is None else f"{self.condition}: {self.outcome}"


class _Side(NamedTuple):
    level: int
    question: Question | None
    answer: bool


def rule_lines(
    model: Model, tree: int = 0, max_depth: int | None = None, wording: Wording = EXACT
) -> Iterator[RuleLine]:
    """The nodes of one tree down to `max_depth`, in preorder."""
    limit = None if max_depth is None else whole("max_depth", max_depth, 0)

    def is_continuation(side: _Side, question: Question) -> bool:
        """ID3's chain of questions about one feature is shown as one split with many sides."""
        return not side.answer and continues_fork(model, side.question, question)

    def divide(question: Question, side: _Side) -> tuple[_Side, _Side]:
        level = side.level if is_continuation(side, question) else side.level + 1
        return _Side(level, question, answer=True), _Side(level, question, answer=False)

    nodes = walk(tree_of(model, tree), _Side(0, None, answer=True), divide)
    for position, (node, side) in enumerate(nodes):
        if limit is not None and side.level > limit:
            continue
        if isinstance(node, Leaf) or not is_continuation(side, node.question):
            words = "always"
            if side.question is not None:
                words = side_words(model, side.question, wording, yes=side.answer)
            is_last = isinstance(node, Leaf) or side.level == limit
            ending = outcome(model, node, wording) if is_last else None
            yield RuleLine(side.level, position, node, words, ending)
