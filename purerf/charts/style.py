"""What all the charts share."""

from collections.abc import Iterable
from math import isfinite
from typing import Any, TypeAlias

import altair as alt

# Altair's layered, joined and plain charts have no useful type in common.
Chart: TypeAlias = Any

WIDTH, HEIGHT = 400, 280

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"]
GREY, RED = "#999999", "#D55E00"


def chart_of(records: Iterable[dict[str, Any]]) -> Chart:
    """Users' text only ever goes in as a value or a title, and never as a field's name."""
    values = [{name: _drawable(value) for name, value in record.items()} for record in records]
    return alt.Chart({"values": values})


def _drawable(value: Any) -> Any:
    return None if isinstance(value, float) and not isfinite(value) else value


def finished(chart: Chart, title: str | list[str] = "", sized: bool = True) -> Chart:
    """With its title, size and type. Vega would build spoken descriptions out of users' text."""
    size = {"width": WIDTH, "height": HEIGHT} if sized else {}
    return (
        chart.properties(title=title, **size)
        .configure(aria=False, font="Helvetica, Arial, sans-serif")
        .configure_title(anchor="start", fontSize=14, fontWeight=600)
        .configure_axis(
            labelFontSize=11, titleFontSize=12, titleFontWeight="normal", gridColor="#eeeeee"
        )
        .configure_legend(labelFontSize=11, titleFontSize=12, titleFontWeight="normal")
        .configure_view(stroke=None)
    )


def by_name(field: str, names: list[str], title: str | None = None) -> Any:
    """A colour for each name, in this order."""
    palette: dict[str, Any] = (
        {"range": COLOURS} if len(names) <= len(COLOURS) else {"scheme": "category20"}
    )
    return alt.Color(f"{field}:N", title=title, scale=alt.Scale(domain=names, **palette))


def in_words(metric: str) -> str:
    """A metric's name on an axis."""
    return "R²" if metric == "r2" else metric.replace("_", " ")
