"""Charts of scores: against a parameter, the number of trees, `max_features` and pruning."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import altair as alt

from purerf.analysis.pruning import AlphaChoice, PruningStep
from purerf.analysis.spread import Spread
from purerf.analysis.validation import SweepPoint
from purerf.analysis.variance import TreeCorrelation
from purerf.charts.escaping import escaped
from purerf.charts.style import (
    BLUE,
    COLOURS,
    RED,
    SHORT,
    WIDTH,
    WITHOUT_ZERO,
    Channel,
    Chart,
    axis_title,
    chart_of,
    colour_by,
    fitted,
    inner_width,
    metric_name,
    titled,
)
from purerf.show.words import printable

SweptValue = TypeVar("SweptValue")


def sweep(
    points: Sequence[SweepPoint], parameter: str, metric: str = "score", *, width: int = WIDTH
) -> Chart:
    """The result of `purerf.sweep`. A band is one standard deviation over the folds."""
    records = [
        {"value": printable(str(point.value)), "rows": rows, **band(spread)}
        for point in points
        for rows, spread in [("training rows", point.train), ("test rows", point.test)]
    ]
    x = _settings_axis(parameter, [point.value for point in points])
    base = chart_of(records).encode(x, colour_by("rows", ["test rows", "training rows"], width))
    lines = base.mark_line(point=True).encode(_score_axis("mean", metric))
    bands = base.mark_area(opacity=0.15).encode(_score_axis("low", metric), y2="high:Q")
    note = "A band is the mean over the folds ± one standard deviation."
    return fitted(bands + lines, f"Score against {parameter}", width, note)


def band(spread: Spread) -> dict[str, float]:
    """The fields for a mean with one standard deviation on each side."""
    mean, deviation = spread.mean, spread.deviation
    return {"mean": mean, "low": mean - deviation, "high": mean + deviation}


def _settings_axis(parameter: str, values: Sequence[object]) -> Channel:
    title = escaped(printable(parameter))
    axis = alt.Axis(title=title, labelAngle=0, labelOverlap=True, labelFlush=False)
    scale = alt.Scale(domain=[escaped(printable(str(value))) for value in values])
    return alt.X("value:O", scale=scale, axis=axis)


def _score_axis(field: str, metric: str) -> Channel:
    axis = alt.Axis(title=escaped(metric_name(metric)), format=SHORT)
    return alt.Y(f"{field}:Q", scale=WITHOUT_ZERO, axis=axis)


def curves(
    scores: Mapping[str, Sequence[float]], metric: str = "score", *, width: int = WIDTH
) -> Chart:
    """The result of `score_by_trees` for each of some named models."""
    records = [
        {"model": printable(name), "trees": count, "score": score}
        for name in scores
        for count, score in enumerate(scores[name], 1)
    ]
    x = alt.X("trees:Q", axis=alt.Axis(tickMinStep=1), scale=alt.Scale(nice=False))
    colour = colour_by("model", list(map(printable, scores)), width)
    lines = chart_of(records).mark_line().encode(x, _score_axis("score", metric), colour)
    name = metric_name(metric)
    return fitted(lines, f"{name[:1].upper()}{name[1:]} by number of trees", width)


def correlation(
    found: Mapping[SweptValue, TreeCorrelation],
    metric: str = "score",
    *,
    note: str = "",
    width: int = WIDTH,
) -> Chart:
    """The result of `tree_correlation` for each value of `max_features`."""
    base = chart_of(
        {"value": printable(str(value)), "correlation": one.correlation, "strength": one.strength}
        for value, one in found.items()
    )
    x, height = _settings_axis("max_features", list(found)), width // 2 + 30
    titles = {
        "correlation": "correlation of two trees",
        "strength": f"{metric_name(metric)} of one tree",
    }
    spacing = 12
    panels = [
        base.mark_line(point=alt.OverlayMarkDef(color=colour), color=colour)
        .encode(x, alt.Y(f"{field}:Q", scale=WITHOUT_ZERO, axis=_panel_axis(title)))
        .properties(width=(inner_width(width) - spacing) // 2 - 70, height=height)
        for (field, title), colour in zip(titles.items(), COLOURS)
    ]
    title = "How alike the trees are, and how good"
    return titled(alt.hconcat(*panels, spacing=spacing), title, width, note)


def _panel_axis(title: str) -> alt.Axis:
    return alt.Axis(title=axis_title(title, 230), format=SHORT, tickCount=5)


def pruning(
    path: Sequence[PruningStep], choice: AlphaChoice | None = None, *, width: int = WIDTH
) -> Chart:
    """The result of `pruning_path`, with the alpha of `choose_ccp_alpha` marked if it is given."""
    # Zero has no logarithm, so the unpruned tree is drawn at half of the first positive alpha.
    least = min((step.alpha for step in path if step.alpha), default=1) / 2
    steps = [{"alpha": step.alpha or least, "leaves": step.leaves} for step in path]
    steps.append({"alpha": 2 * steps[-1]["alpha"], "leaves": 1})
    logarithmic = alt.Scale(type="log", nice=False)
    axis = alt.Axis(format=SHORT, tickCount=5, labelOverlap="greedy")
    x = alt.X("alpha:Q", title="ccp_alpha, the cost of a leaf", scale=logarithmic, axis=axis)
    y = alt.Y("leaves:Q", scale=logarithmic, axis=alt.Axis(format="d", tickMinStep=1))
    line = chart_of(steps).mark_line(interpolate="step-after", color=BLUE).encode(x, y)
    note = "An alpha of 0 is drawn at the left edge."
    if choice is None:
        return fitted(line, "The pruning path", width, note)
    kept = min(step.leaves for step in path if step.alpha <= choice.alpha)
    chosen = chart_of([{"alpha": max(choice.alpha, least)}])
    rule = chosen.mark_rule(color=RED, strokeDash=[4, 3]).encode(x)
    note += f" Cross-validation chooses the dashed line, which keeps {kept} of {path[0].leaves}."
    return fitted(line + rule, "The leaves that pruning keeps", width, note)
