"""The charts of numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt

from purerf.analysis.gains import ThresholdGain
from purerf.analysis.pruning import AlphaChoice, PruningStep
from purerf.analysis.regions import Regions
from purerf.analysis.spread import Spread
from purerf.analysis.validation import SweepPoint
from purerf.analysis.variance import TreeCorrelation
from purerf.charts.style import COLOURS, GREY, RED, Chart, by_name, chart_of, finished, in_words
from purerf.show.words import printable
from purerf.spec.errors import ParameterError
from purerf.spec.predict import answer

_FREE = alt.Scale(zero=False)


def regions(found: Regions, title: str = "What the model answers") -> Chart:
    """From `decision_regions`. A paler region is a closer vote."""
    schema, labels = found.schema, [printable(str(label)) for label in found.schema.labels]

    def shown(target: Any) -> Any:
        return printable(str(target)) if labels else target

    cells = [
        {
            "x": x[0],
            "x2": x[1],
            "y": y[0],
            "y2": y[1],
            "answer": shown(answer(schema, out)),
            "share": max(out),
        }
        for x, y, out in found.cells
    ]
    x, y = (
        channel(
            f"{axis}:Q",
            title=printable(name),
            axis=alt.Axis(grid=False),
            scale=alt.Scale(
                domain=[min(c[axis] for c in cells), max(c[axis + "2"] for c in cells)],
                nice=False,
                zero=False,
            ),
        )
        for channel, axis, name in zip((alt.X, alt.Y), "xy", found.names)
    )
    colour = alt.Color(
        "answer:Q", title=printable(schema.target), scale=alt.Scale(scheme="viridis")
    )
    paleness: Any = alt.value(0.55)
    if labels:
        colour = by_name("answer", labels, printable(schema.target))
        sureness = alt.Scale(domain=[1 / max(len(labels), 2), 1], range=[0.03, 0.4])
        paleness = alt.FillOpacity("share:Q", scale=sureness, legend=None)
    ground = (
        chart_of(cells).mark_rect().encode(x, y, colour, x2="x2:Q", y2="y2:Q", fillOpacity=paleness)
    )
    points = chart_of({"x": a, "y": b, "answer": shown(target)} for a, b, target in found.points)
    size = 45 if len(found.points) < 200 else 18
    dots = points.mark_circle(size=size, opacity=1, stroke="white", strokeWidth=0.6).encode(
        x, y, colour
    )
    return finished(ground + dots, title)


def gains(points: Sequence[ThresholdGain], feature: str = "threshold") -> Chart:
    """From `threshold_gains`. With missing values, each threshold shows its better side."""
    if not points:
        raise ParameterError("the feature has one value, and so no thresholds to draw")
    by_threshold: dict[float, float] = {}
    for point in points:
        by_threshold[point.threshold] = max(point.gain, by_threshold.get(point.threshold, 0))
    best = max(points, key=lambda point: point.gain)
    x, y = (
        alt.X("threshold:Q", title=printable(feature), scale=_FREE),
        alt.Y("gain:Q", title="gain"),
    )
    curve = chart_of({"threshold": t, "gain": gain} for t, gain in by_threshold.items())
    top = chart_of([{"threshold": best.threshold, "gain": best.gain}])
    steps = curve.mark_line(interpolate="step", color=COLOURS[0]).encode(x, y)
    mark = top.mark_rule(color=RED, strokeDash=[4, 3]).encode(x) + top.mark_circle(
        size=80, color=RED, opacity=1
    ).encode(x, y)
    return finished(
        steps + mark, f"The best threshold is {best.threshold:.6g}, gaining {best.gain:.3g}"
    )


def sweep(points: Sequence[SweepPoint], parameter: str, metric: str = "score") -> Chart:
    """From `purerf.sweep`. A band is one standard deviation over the folds."""
    records = [
        {"value": str(point.value), "rows": rows, **_band(spread)}
        for point in points
        for rows, spread in [("training", point.train), ("test", point.test)]
    ]
    x = alt.X(
        "value:O",
        title=parameter,
        sort=[str(point.value) for point in points],
        axis=alt.Axis(labelAngle=0),
    )
    base = chart_of(records).encode(x, by_name("rows", ["test", "training"]))
    y = alt.Y("mean:Q", title=in_words(metric), scale=_FREE)
    band = base.mark_area(opacity=0.15).encode(alt.Y("low:Q", scale=_FREE), y2="high:Q")
    return finished(
        base.mark_line(point=True).encode(y) + band, f"Training and test score against {parameter}"
    )


def _band(spread: Spread) -> dict[str, float]:
    return {
        "mean": spread.mean,
        "low": spread.mean - spread.deviation,
        "high": spread.mean + spread.deviation,
    }


def curves(scores: Mapping[str, Sequence[float]], metric: str = "score") -> Chart:
    """From `score_by_trees`, for each of some named models."""
    records = [
        {"model": name, "trees": count, "score": one}
        for name in scores
        for count, one in enumerate(scores[name], 1)
    ]
    lines = (
        chart_of(records)
        .mark_line()
        .encode(
            alt.X("trees:Q", title="trees"),
            alt.Y("score:Q", title=in_words(metric), scale=_FREE),
            by_name("model", list(scores)),
        )
    )
    return finished(lines, "Score against the number of trees")


def correlation(found: Mapping[Any, TreeCorrelation], metric: str = "score") -> Chart:
    """From `tree_correlation`, for each value of `max_features`."""
    base = chart_of(
        {"value": str(value), "correlation": one.correlation, "strength": one.strength}
        for value, one in found.items()
    )
    x = alt.X(
        "value:O", title="max_features", sort=list(map(str, found)), axis=alt.Axis(labelAngle=0)
    )
    panels = [
        base.mark_line(point=alt.OverlayMarkDef(color=colour), color=colour)
        .encode(x, alt.Y(f"{field}:Q", title=title, scale=_FREE))
        .properties(width=190, height=280)
        for field, title, colour in [
            ("correlation", "correlation of two trees", COLOURS[0]),
            ("strength", f"{in_words(metric)} of one tree", COLOURS[1]),
        ]
    ]
    return finished(alt.hconcat(*panels), "How alike the trees are, and how good", sized=False)


def pruning(path: Sequence[PruningStep], choice: AlphaChoice | None = None) -> Chart:
    """From `pruning_path`, with the alpha of `choose_ccp_alpha` marked if it is given."""
    least = (
        min((step.alpha for step in path if step.alpha), default=1) / 2
    )  # Zero has no logarithm.
    x = alt.X(
        "alpha:Q",
        title="ccp_alpha, the price of a leaf",
        scale=alt.Scale(type="log", nice=False),
        axis=alt.Axis(format="~g", tickCount=5),
    )
    steps = [{"alpha": step.alpha or least, "leaves": step.leaves} for step in path]
    steps.append({"alpha": 2 * steps[-1]["alpha"], "leaves": 1})
    y = alt.Y("leaves:Q", scale=alt.Scale(type="log", nice=False), axis=alt.Axis(format="d"))
    chart = chart_of(steps).mark_line(interpolate="step-after", color=COLOURS[0]).encode(x, y)
    if choice is None:
        return finished(chart, "The pruning path")
    kept = min(step.leaves for step in path if step.alpha <= choice.alpha)
    rule = (
        chart_of([{"alpha": max(choice.alpha, least)}])
        .mark_rule(color=RED, strokeDash=[4, 3])
        .encode(x)
    )
    return finished(chart + rule, f"Validation prunes {path[0].leaves} leaves to {kept}")


def importance(
    impurity: Mapping[str, float],
    shuffled: Mapping[str, Spread],
    groups: Mapping[str, Sequence[str]] | None = None,
    most: int = 15,
) -> Chart:
    """From the two importances and `correlated_groups`, for the `most` highest by impurity."""
    names = sorted(impurity, key=lambda name: -impurity[name])[:most]
    several = [
        members
        for members in (groups or {}).values()
        if len(members) > 1 and set(members) & set(names)
    ]
    group_of = {
        name: f"group {number}" for number, members in enumerate(several, 1) for name in members
    }
    records = [
        {
            "feature": printable(name),
            "impurity": impurity[name],
            "group": group_of.get(name, "on its own"),
            **_band(shuffled[name]),
        }
        for name in names
    ]
    kinds = [f"group {number}" for number in range(1, len(several) + 1)]
    palette = [COLOURS[number % len(COLOURS)] for number in range(len(kinds))] + [
        GREY if kinds else COLOURS[0]
    ]
    legend = alt.Legend(title="correlated") if kinds else None
    colour = alt.Color(
        "group:N", scale=alt.Scale(domain=[*kinds, "on its own"], range=palette), legend=legend
    )
    y = alt.Y("feature:N", title=None, sort=list(map(printable, names)))
    base = chart_of(records).properties(width=250, height=20 * len(names))
    left = base.mark_bar().encode(
        alt.X("impurity:Q", title="share of the decrease in impurity"), y, colour
    )
    bars = base.mark_bar().encode(
        alt.X("mean:Q", title="score lost when shuffled"), y.axis(None), colour
    )
    spread = base.mark_rule(color="#333333").encode(x="low:Q", x2="high:Q", y=y.axis(None))
    return finished(alt.hconcat(left, bars + spread), "Two measures of importance", sized=False)
