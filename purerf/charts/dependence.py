"""The chart of partial dependence, on one feature or on two."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import dist
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias
from zlib import crc32

import altair as alt

from purerf.analysis.dependence import Axis, PartialDependence
from purerf.api.parameters import whole
from purerf.charts.row_layout import named_rows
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
    found: PartialDependence,
    *,
    output: Label | None = None,
    most: int = 20,
    limits: tuple[float, float] | None = None,
    width: int = WIDTH,
) -> Chart:
    """The result of `purerf.partial_dependence`: steps, a dot for each category, or a heat map.

    With three or more classes and one feature, each class is drawn unless `output` names one.
    A dot is drawn for at most `most` categories. `limits` fixes the ends of the output's scale.
    """
    position, most = output_position(found.outputs, output), whole("most", most, 2)
    scale = alt.Scale(domain=list(limits), nice=True) if limits else WITHOUT_ZERO
    names = " and ".join(printable(axis.name) for axis in found.axes)
    title = f"Partial dependence on {names}"
    if len(found.axes) == 2:
        return _heat_map(found, position, limits, title, width)
    every_class = output is None and len(found.outputs) > 2 and not found.individual
    positions = range(len(found.outputs)) if every_class else [position]
    if _is_line(found.axes[0]):
        return _steps(found, positions, scale, title, width)
    return _dots(found, positions, scale, most, title, width)


def _is_line(axis: Axis) -> bool:
    return axis.kind == "numeric" and axis.span is not None


def _steps(
    found: PartialDependence, positions: Sequence[int], scale: alt.Scale, title: str, width: int
) -> Chart:
    (axis,), notes = found.axes, []
    steps = _steps_of(axis)
    corners = [(step.low, step.position) for step in steps] + [(steps[-1].high, steps[-1].position)]
    x = feature_axis(
        "x", feature_named(found.schema, axis.name), (steps[0].low, steps[-1].high), width - 80
    )
    y = alt.Y("mean:Q", axis=alt.Axis(title=_quantity(found, positions, width / 2)), scale=scale)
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


def _dots(
    found: PartialDependence,
    positions: Sequence[int],
    scale: alt.Scale,
    most: int,
    title: str,
    width: int,
) -> Chart:
    cells, note = _drawn_categories(found, positions, most)
    rows = named_rows([_category(found.axes[0].values[cell]) for cell in cells], width)
    x = alt.X("mean:Q", axis=alt.Axis(title=_quantity(found, positions, width / 2)), scale=scale)
    layers = rows.names()
    if found.individual:
        curves = _evenly_spaced(found.individual, MOST_CURVES)
        records = (
            {"row": row, "mean": curve[cell][positions[0]]}
            for curve in curves
            for row, cell in enumerate(cells)
        )
        layers += chart_of(records).mark_circle(size=14, color=GREY).encode(x, rows.y())
        note += " " + _rows_note("grey dot", len(curves), len(found.individual))
    means = chart_of(
        {"row": row, **_mean(found, cell, at)} for at in positions for row, cell in enumerate(cells)
    )
    colour = _class_colours(found, positions, width)
    layers += means.mark_circle(size=80, opacity=1).encode(x, rows.y(), color=colour)
    return fitted(layers, title, width, note.strip(), rows.height)


def _drawn_categories(
    found: PartialDependence, positions: Sequence[int], most: int
) -> tuple[list[int], str]:
    """The cells to draw, and a note on which they are if some are left out."""
    cells = list(range(len(found.means)))
    if len(cells) <= most:
        return cells, ""
    if len(positions) == 1:
        cells.sort(key=lambda cell: -found.means[cell][positions[0]])
        high, low = most - most // 2, most // 2
        note = f"The {high} highest and the {low} lowest of {len(cells):,} values."
        return cells[:high] + cells[-low:], note
    centre = [fmean(column) for column in zip(*found.means)]
    cells.sort(key=lambda cell: -dist(found.means[cell], centre))
    return cells[:most], f"The {most} of {len(cells):,} values that are farthest from the average."


def _heat_map(
    found: PartialDependence,
    position: int,
    limits: tuple[float, float] | None,
    title: str,
    width: int,
) -> Chart:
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
    scale = alt.Scale(scheme="viridis", domain=list(limits) if limits else alt.Undefined)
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
    return fitted(marks, title, width, _heat_map_note(found), height)


def _heat_map_note(found: PartialDependence) -> str:
    numeric = [axis for axis in found.axes if _is_line(axis)]
    notes = [
        f"{printable(axis.name)} is sampled at {MOST_CELLS} even places."
        for axis in numeric
        if len(_steps_of(axis)) > MOST_CELLS
    ]
    if any(axis.values[-1] is None for axis in numeric):
        notes.append("Missing numbers are not drawn.")
    return " ".join(notes)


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
