"""Charts of SHAP values: one row's waterfall, and a summary over many rows."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from math import floor, fsum, log10
from statistics import fmean
from typing import NamedTuple

import altair as alt

from purerf.analysis.shap import ShapValues
from purerf.api.parameters import whole
from purerf.charts.row_layout import named_rows
from purerf.charts.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    RED,
    TEXT_STYLE,
    WIDTH,
    Channel,
    Chart,
    axis_title,
    chart_of,
    fitted,
    output_name,
    output_position,
)
from purerf.show.words import PICTURE_DIGITS, Wording, counted, printable
from purerf.spec.data import Feature, Label, Number, Value, as_numeric_column
from purerf.spec.support.errors import ParameterError

# A swarm counts its dots in this many columns, and spreads them over this fraction of a row.
SWARM_COLUMNS, SWARM_HEIGHT = 60, 0.8

# So many of a feature's highest categories, and of its lowest, have a line of their own.
EXTREME_CATEGORIES = 3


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
    shown, columns = order[: whole("most", most, 1)], list(zip(*found.rows))
    swarms = [
        swarm
        for feature in shown
        for swarm in _swarms(found.schema.features[feature], columns[feature], amounts[feature])
    ]
    reach = max(max(amounts[feature]) for feature in shown) - min(map(min, amounts)) or 1
    dots = []
    for number, swarm in enumerate(swarms):
        offsets = _offsets(swarm.amounts, reach / SWARM_COLUMNS)
        dots += [
            {"row": number + offset, "amount": amount, "rank": rank, "colour": swarm.colour}
            for amount, offset, rank in zip(swarm.amounts, offsets, swarm.ranks)
        ]
    rows = named_rows([swarm.name for swarm in swarms], width)
    of = output_name(found.quantity, found.outputs[position])
    title = axis_title(f"added to the {of}", width / 2)
    x = alt.X("amount:Q", axis=alt.Axis(title=title, tickCount=5))
    ranked, unranked = ([d for d in dots if (d["rank"] is None) == none] for none in (False, True))
    layers = chart_of([{"amount": 0}]).mark_rule(color=BLACK, strokeWidth=0.5).encode(x)
    fill = alt.Fill("colour:N", scale=None)
    layers += chart_of(unranked).mark_circle(size=14).encode(x, rows.y(), fill)
    if ranked:
        layers += chart_of(ranked).mark_circle(size=14).encode(x, rows.y(), _rank_colours())
    note = _summary_note(found, len(shown), {dot["colour"] for dot in unranked})
    return fitted(layers + rows.names(), "SHAP values", width, note, rows.height)


def _summary_note(found: ShapValues, feature_count: int, colours: Collection[object]) -> str:
    note = f"A dot is one of {counted(len(found.rows), 'row')}."
    if feature_count < len(found.names):
        note += f" The {feature_count} of {len(found.names):,} features that add or take away most"
        note += " are shown."
    if GREEN in colours:
        note += " Green is a category."
    if GREY in colours:
        note += " Grey is a missing number."
    return note


def _rank_colours() -> Channel:
    legend = alt.Legend(
        title="the feature's value",
        values=[0, 1],
        labelExpr="datum.value ? 'high' : 'low'",
        gradientLength=110,
        gradientThickness=10,
    )
    scale = alt.Scale(domain=[0, 1], range=[BLUE, RED], interpolate="lab")
    return alt.Color("rank:Q", scale=scale, legend=legend)


class Swarm(NamedTuple):
    """The dots on one line of a summary."""

    name: str
    amounts: Sequence[float]
    ranks: Sequence[float | None]
    colour: str
    """That of a dot with no rank."""


def _swarms(feature: Feature, column: Sequence[Value], amounts: Sequence[float]) -> list[Swarm]:
    """One line for a number. Categories have a line each, from the highest mean to the lowest."""
    if feature.kind == "numeric":
        return [Swarm(printable(feature.name), amounts, _ranks(as_numeric_column(column)), GREY)]
    by_category = defaultdict(list)
    for category, amount in zip(column, amounts):
        by_category[category].append(amount)
    order = sorted(by_category, key=lambda category: -fmean(by_category[category]))
    lines = [(_setting(feature, category), by_category[category]) for category in order]
    middle = slice(EXTREME_CATEGORIES, -EXTREME_CATEGORIES)
    if len(lines[middle]) > 1:
        name = f"{printable(feature.name)}: {len(lines[middle])} other values"
        lines[middle] = [(name, [amount for _, own in lines[middle] for amount in own])]
    return [Swarm(name, own, [None] * len(own), GREEN) for name, own in lines]


def _ranks(column: Sequence[Number | None]) -> list[float | None]:
    """Each value's rank in its column, from 0 to 1. A missing value has none."""
    present = sorted(value for value in column if value is not None)

    def rank(value: float) -> float:
        return (bisect_left(present, value) + bisect_right(present, value)) / (2 * len(present))

    return [None if value is None else rank(value) for value in column]


def _offsets(amounts: Sequence[float], column_width: float) -> list[float]:
    """Vertical offsets that stack the dots of each column, above and below the line in turn."""
    seen, places = Counter[int](), []
    for amount in amounts:
        column = round(amount / column_width)
        seen[column] += 1
        places.append(seen[column] // 2 * (-1) ** seen[column])
    step = SWARM_HEIGHT / max(8, *seen.values())
    return [place * step for place in places]
