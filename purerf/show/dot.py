"""A tree in Graphviz's DOT language."""

from itertools import count

from purerf.api.parameters import whole
from purerf.show.words import forks_of, is_multiway, outcome, printable, tree_of
from purerf.spec.models import Model
from purerf.spec.tree import Leaf


def to_dot(model: Model, *, tree: int = 0, max_depth: int | None = None) -> str:
    """One tree of a model as a graph, for `dot -Tsvg`.

    >>> print(to_dot(rf.fit_tree(rf.classification([[1], [2]], "ab"))))
    digraph tree {
      ordering=out;
      node [shape=box, fontname="Helvetica"];
      edge [fontname="Helvetica"];
      0 [label="x0 <= 1.5 or missing"];
      0 -> 1 [label="yes"];
      0 -> 2 [label="no"];
      1 [label="'a' (1 sample)", style=rounded];
      2 [label="'b' (1 sample)", style=rounded];
    }
    """
    limit = None if max_depth is None else whole("max_depth", max_depth, 0)
    lines = [
        "ordering=out",
        'node [shape=box, fontname="Helvetica"]',
        'edge [fontname="Helvetica"]',
    ]
    names = count()
    pending = [(next(names), tree_of(model, tree), 0)]
    while pending:
        name, node, level = pending.pop()
        if isinstance(node, Leaf) or level == limit:
            lines.append(f"{name} [label={quoted(outcome(model, node))}, style=rounded]")
            continue
        _, conditions, sides = zip(*forks_of(model, node))
        title, edges = conditions[0], ("yes", "no")
        if is_multiway(model):
            title, edges = printable(model.schema.names[node.question.feature]), conditions
        children = [(next(names), side, level + 1) for side in sides]
        lines.append(f"{name} [label={quoted(title)}]")
        lines += [f"{name} -> {to[0]} [label={quoted(edge)}]" for to, edge in zip(children, edges)]
        pending += reversed(children)
    return "digraph tree {\n" + "".join(f"  {line};\n" for line in lines) + "}"


def quoted(text: str) -> str:
    r"""A label that Graphviz shows as it is. It would act on backslashes and on HTML entities.

    >>> print(quoted(r'<b>"\N" &amp;'))
    "<b>\"\\N\" &amp;amp;"
    """
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
