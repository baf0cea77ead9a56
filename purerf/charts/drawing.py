"""A drawing of a tree. It reads from left to right, which leaves room for long conditions."""

from collections.abc import Sequence
from itertools import accumulate

import altair as alt
from attrs import evolve

from purerf.charts.style import (
    BLACK,
    GREY,
    LINE_HEIGHT,
    RED,
    TEXT_STYLE,
    WIDTH,
    Chart,
    chart_of,
    inner_width,
    text_width,
    titled,
    wrapped,
)
from purerf.check.auditing.report import AuditReport
from purerf.show.text import RuleLine, rule_lines
from purerf.show.words import counted, picture_wording, tree_of
from purerf.spec.complete_models.model import Model
from purerf.spec.tree import Branch, preorder

# In pixels: between two nodes' texts, between levels, and from a marker's centre to its text.
GAP, INDENT, MARKER = 10, 24, 10


def tree(
    model: Model,
    report: AuditReport | None = None,
    *,
    tree: int = 0,
    max_depth: int = 4,
    mention_missing: bool = False,
    width: int = WIDTH,
) -> Chart:
    """The top of one tree. An audit's findings are marked on their nodes, or on what hides them.

    Numbers are rounded for reading. `mention_missing` says which side missing values take.
    """
    wording = evolve(
        picture_wording(tree_of(model, tree), mention_missing=mention_missing), name_target=True
    )
    lines = list(rule_lines(model, tree, max_depth, wording))
    lines[0] = lines[0]._replace(condition="all rows")
    remarks = [_remark(line, report, tree, max_depth) for line in lines]
    room = inner_width(width) - 2 * MARKER
    indent = min(INDENT, room / 3 / (max(line.level for line in lines) or 1))
    texts = [
        wrapped(line.text + remark, room - indent * line.level)
        for line, remark in zip(lines, remarks)
    ]
    tops = list(accumulate((GAP + LINE_HEIGHT * len(text) for text in texts), initial=0))
    base = chart_of(
        {
            "x": indent * line.level,
            "parent_x": indent * lines[parent].level,
            "y": top,
            "parent_y": tops[parent],
            "shape": "circle" if isinstance(line.node, Branch) else "square",
            "colour": RED if remark else BLACK,
            "text": "\n".join(text),
        }
        for line, parent, top, text, remark in zip(lines, _parents(lines), tops, texts, remarks)
    )
    ends = [indent * line.level + max(map(text_width, text)) for line, text in zip(lines, texts)]
    title = f"Tree {tree}, one of {len(model.trees):,}" if len(model.trees) > 1 else ""
    return titled(_layers(base, MARKER + max(ends), tops[-1]), title, width)


def _remark(line: RuleLine, report: AuditReport | None, tree: int, max_depth: int) -> str:
    """What the audit found at this node, or in the subtree that it stands for."""
    if report is None:
        return ""
    size = len(preorder(line.node)) if line.level == max_depth else 1
    nodes = range(line.position, line.position + size)
    findings = [one for one in report.findings if one.tree == tree and one.node in nodes]
    if not findings:
        return ""
    first, *others = findings
    where = "" if first.node == line.position else "below here, "
    more = f" (and {counted(len(others), 'more finding')})" if others else ""
    return f" ← {first.verdict}: {where}{first.reason}{more}"


def _parents(lines: Sequence[RuleLine]) -> list[int]:
    """A line's parent is the latest line one level up. The root is its own parent."""
    latest_at_level, parents = {-1: 0}, []
    for number, line in enumerate(lines):
        parents.append(latest_at_level[line.level - 1])
        latest_at_level[line.level] = number
    return parents


def _layers(base: Chart, width: float, height: int) -> Chart:
    """The edges, markers and texts of records whose places are in pixels."""
    x, y = alt.X("x:Q", axis=None, scale=None), alt.Y("y:Q", axis=None, scale=None)
    parent_x, colour = alt.X("parent_x:Q", axis=None, scale=None), alt.Color("colour:N", scale=None)
    down = base.mark_rule(color=GREY).encode(parent_x, y, y2="parent_y:Q")
    across = base.mark_rule(color=GREY).encode(x, y, x2="parent_x:Q")
    shape = alt.Shape("shape:N", scale=None)
    markers = base.mark_point(filled=True, size=70, opacity=1).encode(x, y, colour, shape)
    words = base.mark_text(align="left", dx=MARKER, **TEXT_STYLE)
    words = words.encode(x, y, colour, text="text:N")
    return (down + across + markers + words).properties(width=width, height=height - LINE_HEIGHT)
