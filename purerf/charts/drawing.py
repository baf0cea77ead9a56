"""A drawing of a tree. It reads from left to right, which leaves room for long conditions."""

from textwrap import shorten
from typing import Any

import altair as alt

from purerf.api.parameters import whole
from purerf.charts.style import GREY, RED, Chart, chart_of, finished
from purerf.check.auditing.report import AuditReport
from purerf.show.words import forks_of, outcome, tree_of
from purerf.spec.models import Model
from purerf.spec.tree import Branch, Tree, preorder

ROW, INDENT, LETTER = 24, 28, 6.6


def tree(
    model: Model, report: AuditReport | None = None, *, tree: int = 0, max_depth: int = 4
) -> Chart:
    """The top of one tree. An audit's findings are marked on their nodes, or on what hides them."""
    findings = () if report is None else report.findings
    faults = {finding.node: finding for finding in findings if finding.tree == tree}
    rows = _rows(model, tree_of(model, tree), whole("max_depth", max_depth, 0))
    for row in rows:
        covered = range(row["node"], row["node"] + row["size"])
        if found := [faults[node] for node in faults if node in covered]:
            where = "" if found[0].node == row["node"] else "below here, "
            row["text"] += f"   ← {found[0].verdict}: {where}{found[0].reason}"
        row["colour"] = RED if found else "#222222"
    width = max(row["x"] + 12 + LETTER * len(row["text"]) for row in rows)

    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False))
    y = alt.Y(
        "y:Q", axis=None, scale=alt.Scale(domain=[ROW * (len(rows) - 0.5), -ROW / 2], nice=False)
    )
    base, colour = chart_of(rows), alt.Color("colour:N", scale=None)
    down = base.mark_rule(color=GREY).encode(alt.X("parent_x:Q", axis=None), y, y2="parent_y:Q")
    across = base.mark_rule(color=GREY).encode(x, y, x2="parent_x:Q")
    shape = alt.Shape("shape:N", scale=None)
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(x, y, colour, shape)
    words = base.mark_text(align="left", dx=10, fontSize=12).encode(x, y, colour, text="text:N")
    return finished(
        (down + across + dots + words).properties(width=width, height=ROW * len(rows)), sized=False
    )


def _rows(model: Model, root: Tree, max_depth: int) -> list[dict[str, Any]]:
    """A row for each node shown, with the range of nodes that it stands for."""
    rows: list[dict[str, Any]] = []
    pending = [("all rows", root, 0, 0, 0)]
    while pending:
        words, node, level, position, parent = pending.pop()
        is_open = isinstance(node, Branch) and level < max_depth
        words = shorten(words, 70, placeholder=" ...")
        rows.append(
            {
                "x": 8 + INDENT * level,
                "parent_x": 8 + INDENT * max(level - 1, 0),
                "y": ROW * len(rows),
                "parent_y": ROW * parent,
                "node": position,
                "size": 1 if is_open else len(preorder(node)),
                "shape": "circle" if isinstance(node, Branch) else "square",
                "text": words if is_open else f"{words}: {outcome(model, node)}",
            }
        )
        children = []
        for question, condition, side in (
            forks_of(model, node) if isinstance(node, Branch) and is_open else ()
        ):
            position += question is not None  # A question comes just before its side for yes.
            children.append((condition, side, level + 1, position, len(rows) - 1))
            position += len(preorder(side))
        pending += reversed(children)
    return rows
