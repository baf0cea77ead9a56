"""A tree as nested rules."""

from purerf.api.parameters import whole
from purerf.show.words import forks_of, outcome, tree_of
from purerf.spec.models import Model
from purerf.spec.tree import Leaf, Tree

# Past this depth a line gives its level as a number, or the text would grow quadratically.
DEEPEST_INDENT = 40


def to_text(model: Model, *, tree: int = 0, max_depth: int | None = None) -> str:
    """One tree of a model, with a line for each side of each question.

    >>> data = rf.classification([[1], [2], [3], [4]], "abbc", names=["size"])
    >>> print(to_text(rf.fit_tree(data)))
    size <= 1.5: 'a' (1 sample)
    size > 1.5 or missing
    |  size <= 3.5 or missing: 'b' (2 samples)
    |  size > 3.5: 'c' (1 sample)
    """
    root = tree_of(model, tree)
    limit = None if max_depth is None else whole("max_depth", max_depth, 0)
    lines: list[str] = []
    pending: list[tuple[str, Tree, int]] = [("always", root, 0)]
    while pending:
        rule, node, level = pending.pop()
        if isinstance(node, Leaf) or level == limit:
            lines.append(f"{_indent(level)}{rule}: {outcome(model, node)}")
            continue
        if level:
            lines.append(_indent(level) + rule)
        pending += [(words, side, level + 1) for _, words, side in reversed(forks_of(model, node))]
    return "\n".join(lines)


def _indent(level: int) -> str:
    if level > DEEPEST_INDENT:
        return "|  " * DEEPEST_INDENT + f"[{level}] "
    return "|  " * (level - 1)
