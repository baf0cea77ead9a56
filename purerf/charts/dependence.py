"""The chart of partial dependence, on one feature or on two."""

from collections.abc import Sequence
from itertools import pairwise, product
from typing import Literal, NamedTuple, TypeAlias
from zlib import crc32

import altair as alt

from purerf.analysis.dependence import Axis, PartialDependence
from purerf.charts.rows import named_rows
from purerf.charts.style import (
    BLUE,
    GREY,
    LINE_HEIGHT,
    WIDTH,
    WITHOUT_ZERO,
    Channel,
    Chart,
    axis_title,
    chart_of,
    colour_by,
    feature_axis,
    feature_named,
    fitted,
    inner_width,
    output_name,
    output_position,
    wrapped,
)
from purerf.show.words import printable
from purerf.spec.data import Label, Value

# More curves than this only hide each other, and more cells than this are too small to see.
MOST_CURVES, MOST_CELLS = 50, 60

Curve: TypeAlias = Sequence[Sequence[float]]


class Step(NamedTuple):
    """A stretch of an axis on which the model is constant."""

    position: int
    """Among the axis's values."""
    low: float
    high: float


def partial_dependence(
    found: PartialDependence, *, output: Label | None = None, width: int = WIDTH
) -> Chart:
    """The result of `purerf.partial_dependence`: steps, a dot for each category, or a heat map.

    With three or more classes and one feature, each class is drawn unless `output` names one.
    """
    position = output_position(found.outputs, output)
    names = " and ".join(printable(axis.name) for axis in found.axes)
    title = f"Partial dependence on {names}"
    if len(found.axes) == 2:
        return _heat_map(found, position, title, width)
    every_class = output is None and len(found.outputs) > 2 and not found.individual
    positions = range(len(found.outputs)) if every_class else [position]
    draw = _steps if _is_line(found.axes[0]) else _dots
    return draw(found, positions, title, width)


def _is_line(axis: Axis) -> bool:
    return axis.kind == "numeric" and axis.span is not None


def _steps(found: PartialDependence, positions: Sequence[int], title: str, width: int) -> Chart:
    (axis,), notes = found.axes, []
    steps = _steps_of(axis)
    corners = [(step.low, step.position) for step in steps] + [(steps[-1].high, steps[-1].position)]
    x = feature_axis(
        "x", feature_named(found.schema, axis.name), (steps[0].low, steps[-1].high), width - 80
    )
    y = alt.Y(
        "mean:Q", axis=alt.Axis(title=_quantity(found, positions, width / 2)), scale=WITHOUT_ZERO
    )
    colour = _class_colours(found, positions, width)
    layers = []
    if found.individual:
        curves = _evenly_spaced(found.individual, MOST_CURVES)
        records = (
            {"x": value, "mean": curve[cell][positions[0]], "curve": number}
            for number, curve in enumerate(curves)
            for value, cell in corners
        )
        thin = chart_of(records).mark_line(interpolate="step-after", color=GREY, strokeWidth=0.5)
        layers.append(thin.encode(x, y, detail="curve:N"))
        notes.append(_rows_note("grey line", len(curves), len(found.individual)))
    means = [{"x": v, **_mean(found, cell, at)} for at in positions for v, cell in corners]
    layers.append(chart_of(means).mark_line(interpolate="step-after").encode(x, y, color=colour))
    if axis.values[-1] is None:
        missing = chart_of(_mean(found, -1, at) for at in positions)
        layers.append(missing.mark_rule(strokeDash=[4, 3]).encode(y, color=colour))
        notes.append("A dashed line is the mean where the value is missing.")
    return fitted(alt.layer(*layers), title, width, " ".join(notes))


def _dots(found: PartialDependence, positions: Sequence[int], title: str, width: int) -> Chart:
    (axis,), note = found.axes, ""
    rows, cells = named_rows(list(map(_category, axis.values)), width), range(len(axis.values))
    x = alt.X(
        "mean:Q", axis=alt.Axis(title=_quantity(found, positions, width / 2)), scale=WITHOUT_ZERO
    )
    layers = rows.names()
    if found.individual:
        curves = _evenly_spaced(found.individual, MOST_CURVES)
        records = ({"row": c, "mean": curve[c][positions[0]]} for curve in curves for c in cells)
        layers += chart_of(records).mark_circle(size=14, color=GREY).encode(x, rows.y())
        note = _rows_note("grey dot", len(curves), len(found.individual))
    means = chart_of({"row": cell, **_mean(found, cell, at)} for at in positions for cell in cells)
    colour = _class_colours(found, positions, width)
    layers += means.mark_circle(size=80, opacity=1).encode(x, rows.y(), color=colour)
    return fitted(layers, title, width, note, rows.height)


def _heat_map(found: PartialDependence, position: int, title: str, width: int) -> Chart:
    across, up = found.axes
    cells = chart_of(
        {
            "x": x.low,
            "x2": x.high,
            "y": y.low,
            "y2": y.high,
            "mean": found.means[x.position * len(up.values) + y.position][position],
        }
        for x, y in product(_cells_of(across), _cells_of(up))
    )
    quantity = _quantity(found, [position], width / 2)
    legend = alt.Legend(title=quantity, type="gradient", gradientLength=140, format=",.4~r")
    scale = alt.Scale(scheme="viridis")
    # An outline in each cell's colour hides the seams. A field of its own keeps it off the legend.
    outlined = cells.transform_calculate(edge="datum.mean").mark_rect(strokeWidth=0.7)
    marks = outlined.encode(
        _map_axis("x", found, across, width),
        _map_axis("y", found, up, width),
        x2="x2:Q",
        y2="y2:Q",
        fill=alt.Fill("mean:Q", scale=scale, legend=legend),
        stroke=alt.Stroke("edge:Q", scale=scale, legend=None),
    )
    marks = marks.add_params(*(_names(axis, width) for axis in found.axes if not _is_line(axis)))
    height = max(
        inner_width(width) * 3 // 5, 0 if _is_line(up) else 2 * LINE_HEIGHT * len(up.values)
    )
    omits = any(_is_line(axis) and axis.values[-1] is None for axis in found.axes)
    return fitted(marks, title, width, "Missing numbers are not drawn." if omits else "", height)


def _steps_of(axis: Axis) -> list[Step]:
    """The steps of a numeric axis that lie within the range of the data."""
    low, high = axis.span or (0, 0)
    if low == high:
        low, high = low - 0.5, high + 0.5
    edges = [low, *(min(max(threshold, low), high) for threshold in axis.thresholds), high]
    steps = [Step(position, *ends) for position, ends in enumerate(pairwise(edges))]
    return [step for step in steps if step.low < step.high]


def _cells_of(axis: Axis) -> list[Step]:
    """A heat map's cells on one axis. Of too many steps, each cell shows the one at its centre."""
    if not _is_line(axis):
        return [Step(place, place - 0.5, place + 0.5) for place in range(len(axis.values))]
    steps = _steps_of(axis)
    if len(steps) <= MOST_CELLS:
        return steps
    low, high = steps[0].low, steps[-1].high
    edges = [low + (high - low) * cell / MOST_CELLS for cell in range(MOST_CELLS + 1)]
    return [
        Step(next(step.position for step in steps if (start + end) / 2 <= step.high), start, end)
        for start, end in pairwise(edges)
    ]


def _map_axis(
    field: Literal["x", "y"], found: PartialDependence, axis: Axis, width: int
) -> Channel:
    cells, feature = _cells_of(axis), feature_named(found.schema, axis.name)
    channel = feature_axis(field, feature, (cells[0].low, cells[-1].high), width / 2)
    if _is_line(axis):
        return channel
    return channel.axis(
        title=axis_title(printable(axis.name), width / 2),
        grid=False,
        values=list(range(len(axis.values))),
        labelExpr=f"{_names(axis, width).name}[datum.value]",
        labelAngle=-90 if field == "x" else 0,
        labelFlush=False,
    )


def _names(axis: Axis, width: int) -> alt.Parameter:
    """An axis's categories. As a parameter, users' text is never read as code."""
    names = [wrapped(_category(value), width / 3, most=2) for value in axis.values]
    # The name follows from the contents, so that joined charts each keep their own categories.
    return alt.param(f"names_{crc32(ascii(names).encode())}", names)


def _category(value: Value) -> str:
    return "(missing)" if value is None else printable(str(value))


def _mean(found: PartialDependence, cell: int, position: int) -> dict[str, object]:
    return {"mean": found.means[cell][position], "class": printable(found.outputs[position])}


def _quantity(found: PartialDependence, positions: Sequence[int], room: float) -> list[str]:
    name = output_name(found.quantity, found.outputs[positions[0]])
    return axis_title(f"mean {found.quantity if len(positions) > 1 else name}", room)


def _class_colours(found: PartialDependence, positions: Sequence[int], width: int) -> Channel:
    if len(positions) == 1:
        return alt.value(BLUE)
    return colour_by("class", list(map(printable, found.outputs)), width)


def _evenly_spaced(curves: Sequence[Curve], most: int) -> Sequence[Curve]:
    return curves[:: -(-len(curves) // most)]


def _rows_note(mark: str, shown: int, total: int) -> str:
    return f"A {mark} is one row" + (f", for {shown} of the {total:,}." if shown < total else ".")
