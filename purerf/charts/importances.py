"""The chart of impurity importance beside permutation importance."""

from collections.abc import Mapping, Sequence

import altair as alt

from purerf.analysis.spread import Spread
from purerf.api.datasets import default_names
from purerf.api.parameters import whole
from purerf.charts.row_layout import named_rows
from purerf.charts.scores import band
from purerf.charts.style import (
    BLACK,
    BLUE,
    COLOURS,
    GREY,
    SHORT,
    WIDTH,
    Channel,
    Chart,
    axis_title,
    chart_of,
    colour_by,
    inner_width,
    titled,
)
from purerf.show.words import printable
from purerf.spec.support.errors import ParameterError

SPACING, UNGROUPED = 16, "in no group"
MOST_FEATURES = 15


def importance(
    impurity: Mapping[str, float],
    shuffled: Mapping[str, Spread],
    groups: Mapping[str, Sequence[str]] | None = None,
    most: int = MOST_FEATURES,
    *,
    width: int = WIDTH,
) -> Chart:
    """The two importances of the `most` highest features by impurity, with `correlated_groups`."""
    impurity = _under_names_of(shuffled, impurity)
    names = sorted(impurity, key=lambda name: -impurity[name])[: whole("most", most, 1)]
    group_of = _group_names(names, groups or {})
    base = chart_of(
        {"row": row, "impurity": impurity[name], "group": group_of.get(name, UNGROUPED)}
        | band(shuffled[name])
        for row, name in enumerate(names)
    )
    rows = named_rows(list(map(printable, names)), width)
    panel_width = (inner_width(width) - rows.margin - SPACING) // 2 - 2
    colour = _group_colours(list(dict.fromkeys(group_of.values())), width, rows.margin)

    def bars(field: str, title: str) -> Chart:
        x = alt.X(f"{field}:Q", title=axis_title(title, panel_width), axis=alt.Axis(format=SHORT))
        marks = base.mark_bar(orient="horizontal", size=16).encode(x, rows.y(), color=colour)
        return marks.properties(width=panel_width, height=rows.height)

    left = bars("impurity", "fraction of the decrease in impurity") + rows.names()
    right = bars("mean", "score lost when shuffled")
    right += base.mark_rule(color=BLACK).encode(rows.y(), x="low:Q", x2="high:Q")
    note = ""
    if len(names) < len(impurity):
        note = f"The {len(names)} of {len(impurity):,} features that rank highest on the left."
    panels = alt.hconcat(left, right, spacing=SPACING)
    return titled(panels, "Two measures of importance", width, note)


def _under_names_of(
    shuffled: Mapping[str, Spread], impurity: Mapping[str, float]
) -> Mapping[str, float]:
    """A model that was fitted on an array has no names, so it takes the data's, by position."""
    if impurity.keys() <= shuffled.keys():
        return impurity
    if tuple(impurity) == default_names(len(shuffled)):
        return dict(zip(shuffled, impurity.values()))
    absent = next(name for name in impurity if name not in shuffled)
    raise ParameterError(f"there is no permutation importance for the feature {absent!r}")


def _group_names(shown: Sequence[str], groups: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The name of each feature's group, for groups of several that have a member on the chart."""
    visible = [group for group in groups.values() if len(group) > 1 and set(group) & set(shown)]
    return {name: f"group {number}" for number, group in enumerate(visible, 1) for name in group}


def _group_colours(groups: Sequence[str], width: int, margin: int) -> Channel:
    if not groups:
        return alt.value(BLUE)
    palette = [*COLOURS[: len(groups)], GREY]
    return colour_by("group", [*groups, UNGROUPED], width, "correlated features", palette, margin)
