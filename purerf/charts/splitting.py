"""Charts of how a model divides its rows: decision regions, and the gain of each threshold."""

from collections.abc import Iterable, Sequence

import altair as alt

from purerf.analysis.gains import ThresholdGain
from purerf.analysis.regions import Regions, Span
from purerf.api.targets import check_one_target
from purerf.charts.escaping import escaped
from purerf.charts.style import (
    BLUE,
    RED,
    WIDTH,
    Channel,
    Chart,
    chart_of,
    colour_by,
    feature_axis,
    feature_named,
    fitted,
    inner_width,
    rounded,
)
from purerf.show.words import PICTURE_DIGITS, Wording, printable
from purerf.spec.data import Feature, Target
from purerf.spec.predict import answer
from purerf.spec.support.errors import ParameterError


def regions(found: Regions, title: str = "What the model predicts", *, width: int = WIDTH) -> Chart:
    """The result of `decision_regions`. A paler region has a lower class probability."""
    check_one_target(found.schema, "a chart of regions")
    schema, height = found.schema, inner_width(width) * 2 // 3

    def shown(target: Target) -> Target:
        return printable(str(target)) if schema.labels else target

    cells = [
        dict(zip(["x", "x2", "y", "y2"], [*cell.x, *cell.y]))
        | {"target": shown(answer(schema, cell.output)), "probability": max(cell.output)}
        for cell in found.cells
    ]
    across, up = (feature_named(schema, name) for name in found.names)
    x = feature_axis("x", across, _extent(cell.x for cell in found.cells), width - 80)
    y = feature_axis("y", up, _extent(cell.y for cell in found.cells), height)
    colour, opacity = _region_colours(found, width)
    areas = (
        chart_of(cells).mark_rect().encode(x, y, colour, x2="x2:Q", y2="y2:Q", fillOpacity=opacity)
    )
    points = chart_of({"x": p.x, "y": p.y, "target": shown(p.target)} for p in found.points)
    size = (40 if len(found.points) < 200 else 20) * min(width / 400, 1)
    dots = points.mark_circle(size=size, opacity=1, stroke="white", strokeWidth=0.6)
    note = ""
    if len(schema.features) > 2:
        note = "Other features are held at their medians or commonest categories."
    return fitted(areas + dots.encode(x, y, colour), title, width, note, height)


def _extent(spans: Iterable[Span]) -> Span:
    lows, highs = zip(*spans)
    return min(lows), max(highs)


def _region_colours(found: Regions, width: int) -> tuple[Channel, Channel]:
    """The channels for the colour and the opacity of a region."""
    target = printable(found.schema.target)
    labels = [printable(str(label)) for label in found.schema.labels]
    if not labels:
        legend = alt.Legend(title=escaped(target))
        colour = alt.Color("target:Q", legend=legend, scale=alt.Scale(scheme="viridis"))
        return colour, alt.value(0.55)
    scale = alt.Scale(domain=[1 / max(len(labels), 2), 1], range=[0.03, 0.4])
    opacity = alt.FillOpacity("probability:Q", scale=scale, legend=None)
    return colour_by("target", labels, width, target), opacity


def gains(
    points: Sequence[ThresholdGain],
    feature: str | Feature = "threshold",
    *,
    span: Span | None = None,
    highest: float | None = None,
    width: int = WIDTH,
) -> Chart:
    """The result of `threshold_gains`. `span` and `highest` fix the ends of the two axes.

    The gain changes only where the threshold passes a value in the data, so the curve steps there.
    With missing values, each threshold shows the better of their two sides.
    """
    if not points:
        raise ParameterError("the feature has one value, so it has no thresholds to draw")
    best, corners = max(points, key=lambda point: point.gain), _corners(points, span)
    column = feature if isinstance(feature, Feature) else Feature(feature)
    x = feature_axis("x", column, span, width - 80)
    y = alt.Y("gain:Q", scale=alt.Scale(domainMax=highest or alt.Undefined))
    curve = chart_of({"x": value, "gain": gain} for value, gain in corners)
    top = chart_of([{"x": best.threshold, "gain": best.gain}])
    layers = curve.mark_line(interpolate="step-after", color=BLUE).encode(x, y)
    layers += top.mark_circle(size=80, color=RED, opacity=1).encode(x, y)
    threshold = Wording(PICTURE_DIGITS).value(column, best.threshold)
    title = f"Best threshold {threshold}, gain {rounded(best.gain, 3)}"
    note = "" if best.missing_left is None else "Missing values go to the side that gains more."
    return fitted(layers, title, width, note)


def _corners(points: Sequence[ThresholdGain], span: Span | None) -> list[tuple[float, float]]:
    """Where each step starts, and its gain. Beyond the data a threshold divides nothing."""
    steps: dict[float, float] = {}
    for point in points:
        steps[point.low] = max(point.gain, steps.get(point.low, 0))
    start, end = span or (points[0].low, points[-1].high)
    return [(start, 0), *steps.items(), (points[-1].high, 0), (end, 0)]
