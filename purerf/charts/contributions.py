"""Charts of SHAP values: one row's waterfall, and a summary over many rows."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import floor, fsum, log10

import altair as alt

from purerf.analysis.shap import ShapValues
from purerf.api.parameters import whole
from purerf.charts.rows import named_rows
from purerf.charts.style import (
    BLACK,
    BLUE,
    GREY,
    RED,
    TEXT_STYLE,
    WIDTH,
    Chart,
    axis_title,
    chart_of,
    fitted,
    output_name,
    output_position,
)
from purerf.show.words import PICTURE_DIGITS, Wording, counted, printable
from purerf.spec.data import Feature, Label, Value
from purerf.spec.errors import ParameterError

# A swarm counts its dots in this many columns, and spreads them over this fraction of a row.
SWARM_COLUMNS, SWARM_HEIGHT = 60, 0.8


def waterfall(
    found: ShapValues,
    row: int = 0,
    *,
    output: Label | None = None,
    most: int = 8,
    width: int = WIDTH,
) -> Chart:
    """How one row's `shap_values` lead from the base value to the output, the largest first."""
    if whole("row", row, 0) >= len(found.rows):
        raise ParameterError(f"there is no row {row}: {counted(len(found.rows), 'row')} explained")
    position = output_position(found.outputs, output)
    names, amounts = _steps(found, row, position, whole("most", most, 1))
    totals = list(accumulate(amounts, initial=found.base[position]))
    # Three digits of the largest step set the precision, which hides rounding errors such as 1e-17.
    decimals = 2 - floor(log10(max(map(abs, amounts)) or abs(totals[0]) or 1))
    first, last = (f"{round(total, decimals) + 0.0:,.12g}" for total in (totals[0], totals[-1]))
    rows = named_rows(names, width)
    base = chart_of(
        {
            "row": number,
            "next": min(number + 1, len(names) - 1),
            "start": start,
            "end": end,
            "colour": RED if amount > 0 else BLUE,
            "amount": f"{round(amount, decimals) + 0.0:+,.12g}",
        }
        for number, (amount, (start, end)) in enumerate(zip(amounts, pairwise(totals)))
    )
    title = axis_title(output_name(found.quantity, found.outputs[position]), width / 2)
    scale = alt.Scale(zero=False, nice=False, padding=6)
    x, y = alt.X("end:Q", scale=scale, axis=alt.Axis(title=title, tickCount=4)), rows.y()
    colour = alt.Color("colour:N", scale=None)
    start = chart_of([{"end": totals[0]}]).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x)
    links = base.mark_rule(color=GREY).encode(x, y, y2="next:Q")
    bars = base.mark_rule(strokeWidth=16).encode(x, y, colour, x2="start:Q")
    labels = base.mark_text(align="left", dx=6, **TEXT_STYLE)
    labels = labels.encode(y, x=alt.value("width"), text="amount:N")
    note = f"From the base value, {first}, to this row's output, {last}."
    layers = start + links + bars + labels + rows.names()
    subject = f"row {row}" if len(found.rows) > 1 else "this row"
    return fitted(layers, f"What each feature adds for {subject}", width, note, rows.height)


def _steps(found: ShapValues, row: int, position: int, most: int) -> tuple[list[str], list[float]]:
    """The names and amounts of the `most` largest contributions, and then of the rest together."""
    amounts = [by_output[position] for by_output in found.values[row]]
    order = sorted(range(len(amounts)), key=lambda feature: -abs(amounts[feature]))
    shown, rest = order[:most], order[most:]
    names = [
        _setting(found.schema.features[feature], found.rows[row][feature]) for feature in shown
    ]
    steps = [amounts[feature] for feature in shown]
    if rest:
        names.append(counted(len(rest), "other feature"))
        steps.append(fsum(amounts[feature] for feature in rest))
    return names, steps


def _setting(feature: Feature, value: Value) -> str:
    words = "is missing" if value is None else f"= {Wording(PICTURE_DIGITS).value(feature, value)}"
    return f"{printable(feature.name)} {words}"


def shap_summary(
    found: ShapValues, *, output: Label | None = None, most: int = 15, width: int = WIDTH
) -> Chart:
    """A dot for each row's `shap_values`, for the `most` features of highest mean magnitude."""
    if not found.rows:
        raise ParameterError("no rows were explained, so there is nothing to draw")
    position = output_position(found.outputs, output)
    amounts = [[by_output[position] for by_output in column] for column in zip(*found.values)]
    order = sorted(range(len(amounts)), key=lambda feature: -fsum(map(abs, amounts[feature])))
    shown = order[: whole("most", most, 1)]
    reach = max(max(amounts[feature]) for feature in shown) - min(map(min, amounts)) or 1
    dots = []
    for number, feature in enumerate(shown):
        ranks = _ranks(found.schema.features[feature], [row[feature] for row in found.rows])
        offsets = _swarm(amounts[feature], reach / SWARM_COLUMNS)
        dots += [
            {"row": number + offset, "amount": amount, "rank": rank}
            for amount, offset, rank in zip(amounts[feature], offsets, ranks)
        ]
    rows = named_rows([printable(found.schema.features[feature].name) for feature in shown], width)
    of = output_name(found.quantity, found.outputs[position])
    title = axis_title(f"added to the {of}", width / 2)
    x = alt.X("amount:Q", axis=alt.Axis(title=title, tickCount=5))
    legend = alt.Legend(
        title="the feature's value",
        values=[0, 1],
        labelExpr="datum.value ? 'high' : 'low'",
        gradientLength=110,
        gradientThickness=10,
    )
    scale = alt.Scale(domain=[0, 1], range=[BLUE, RED], interpolate="lab")
    colour = alt.Color("rank:Q", scale=scale, legend=legend)
    ranked, unranked = ([d for d in dots if (d["rank"] is None) == none] for none in (False, True))
    layers = chart_of([{"amount": 0}]).mark_rule(color=BLACK, strokeWidth=0.5).encode(x)
    layers += chart_of(unranked).mark_circle(size=14, color=GREY).encode(x, rows.y())
    if ranked:
        layers += chart_of(ranked).mark_circle(size=14).encode(x, rows.y(), colour)
    note = f"A dot is one of {counted(len(found.rows), 'row')}."
    note += " Grey is a category or a missing value." if unranked else ""
    return fitted(layers + rows.names(), "SHAP values", width, note, rows.height)


def _ranks(feature: Feature, column: Sequence[Value]) -> list[float | None]:
    """Each value's rank in its column, from 0 to 1. Categories and missing values have none."""
    if feature.kind == "categorical":
        return [None] * len(column)
    present = sorted(value for value in column if value is not None)

    def rank(value: float) -> float:
        return (bisect_left(present, value) + bisect_right(present, value)) / (2 * len(present))

    return [None if value is None else rank(value) for value in column]


def _swarm(amounts: Sequence[float], column_width: float) -> list[float]:
    """Vertical offsets that stack the dots of each column, above and below the line in turn."""
    seen, places = Counter[int](), []
    for amount in amounts:
        column = round(amount / column_width)
        seen[column] += 1
        places.append(seen[column] // 2 * (-1) ** seen[column])
    step = SWARM_HEIGHT / max(8, *seen.values())
    return [place * step for place in places]
