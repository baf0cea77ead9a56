"""A tree in Graphviz's DOT language."""

from typing import cast

from purerf.show.text import RuleLine, rule_lines
from purerf.show.words import (
    Wording,
    condition,
    is_multiway,
    picture_wording,
    printable,
    tree_of,
)
from purerf.spec.complete_models.model import Model
from purerf.spec.questions import IsMissing
from purerf.spec.tree import Branch, Leaf

STYLE = ("ordering=out", 'node [shape=box, fontname="Helvetica"]', 'edge [fontname="Helvetica"]')
LEGEND = 'graph [label="A missing value follows the solid arrowhead.", fontname="Helvetica"]'


def to_dot(model: Model, *, tree: int = 0, max_depth: int | None = None) -> str:
    """One tree of a model as a graph, for `dot -Tsvg`. Its numbers are rounded for reading.

    >>> import purerf as rf
    >>> print(rf.to_dot(rf.fit_tree(rf.classification([[0.1], [0.2]], "ab"))))
    digraph tree {
      ordering=out;
      node [shape=box, fontname="Helvetica"];
      edge [fontname="Helvetica"];
      0 [label="x0 <= 0.15"];
      1 [label="'a' (1 sample)", style=rounded];
      0 -> 1 [label="yes"];
      2 [label="'b' (1 sample)", style=rounded];
      0 -> 2 [label="no", arrowhead=empty];
      graph [label="A missing value follows the solid arrowhead.", fontname="Helvetica"];
    }
    """
    wording = picture_wording(tree_of(model, tree))
    statements = list(STYLE)
    latest: dict[int, RuleLine] = {}  # A node's parent is the latest one on the level above.
    for line in rule_lines(model, tree, max_depth, wording):
        latest[line.level] = line
        statements.append(f"{line.position} [{_node(model, line, wording)}]")
        if parent := latest.get(line.level - 1):
            edge = _edge(model, parent, line)
            statements.append(f"{parent.position} -> {line.position} [{edge}]")
    if len(latest) > 1 and not is_multiway(model):
        statements.append(LEGEND)
    return "digraph tree {\n" + "".join(f"  {statement};\n" for statement in statements) + "}"


def _node(model: Model, line: RuleLine, wording: Wording) -> str:
    if isinstance(line.node, Leaf) or line.outcome is not None:
        return f"label={quoted(line.outcome or '')}, style=rounded"
    question = line.node.question
    if is_multiway(model):
        return f"label={quoted(printable(model.schema.features[question.feature].name))}"
    return f"label={quoted(condition(model.schema, question, wording=wording))}"


def _edge(model: Model, parent: RuleLine, child: RuleLine) -> str:
    if is_multiway(model):
        return f"label={quoted(child.condition)}"
    question, is_yes = cast(Branch, parent.node).question, child.position == parent.position + 1
    missing_left = isinstance(question, IsMissing) or question.missing_left
    label = 'label="yes"' if is_yes else 'label="no"'
    return label if is_yes == missing_left else f"{label}, arrowhead=empty"


def quoted(text: str) -> str:
    r"""A label that Graphviz shows as it is. It would act on backslashes and on HTML entities.

    >>> from purerf.show.dot import quoted
    >>> print(quoted(r'<b>"\N" &amp;'))
    "<b>\"\\N\" &amp;amp;"
    """
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'
