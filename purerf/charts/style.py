"""What all the charts share: colours, type, and fitting a chart to its width.

Users' text goes in an axis's or a legend's title, and never in a channel's own. Vega-Lite pastes a
channel's title into the code of its tooltips and spoken descriptions.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from textwrap import wrap
from typing import Any, Literal, TypeAlias
from unicodedata import east_asian_width

import altair as alt

from purerf.api.parameters import one_of, whole
from purerf.charts.escaping import escaped
from purerf.show.words import printable
from purerf.spec.data import Feature, Label, Schema

# Altair's layered, joined and plain charts have no useful type in common.
Chart: TypeAlias = Any
Channel: TypeAlias = Any

# In pixels. A chart's width includes its axes, its labels and its legend.
WIDTH, LEAST_WIDTH, PADDING = 520, 280, 5
TITLE_SIZE, TEXT_SIZE, LINE_HEIGHT = 14, 12, 14

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555"]
BLUE, GREEN, GREY, RED, BLACK = COLOURS[0], COLOURS[2], "#999999", "#D55E00", "#222222"
MOST_COLOURS = 20  # For more names than `COLOURS`, Vega has a scheme of this size.

WITHOUT_ZERO = alt.Scale(zero=False)

# A label of a million or more takes an exponent, so that it does not crowd out the plot.
SHORT = ".6~g"

# Each text mark has these itself, since a chart drops its configuration to be joined to another.
TEXT_STYLE = {"fontSize": TEXT_SIZE, "lineHeight": LINE_HEIGHT, "lineBreak": "\n"}


def chart_of(records: Iterable[Mapping[str, object]]) -> Chart:
    """A chart of some records. Users' text goes in as values, and never as a field's name."""
    values = ({name: _drawable(value) for name, value in record.items()} for record in records)
    return alt.Chart({"values": tuple(values)})  # Altair would copy a list at every step.


def _drawable(value: object) -> object:
    if isinstance(value, str):
        return escaped(value)
    return None if isinstance(value, float) and not isfinite(value) else value


def inner_width(width: int) -> int:
    """The room inside a chart's padding."""
    return whole("width", width, LEAST_WIDTH) - 2 * PADDING


def fitted(chart: Chart, title: str, width: int, note: str = "", height: int = 0) -> Chart:
    """A chart of one panel, whose plot shrinks until the whole chart has this width."""
    sized = chart.properties(width=width, height=height or inner_width(width) * 3 // 5)
    return titled(sized, title, width, note, autosize={"type": "fit-x", "contains": "padding"})


def titled(chart: Chart, title: str, width: int, note: str = "", **config: object) -> Chart:
    """A chart with its title, a note under the title, and the common style."""
    room = inner_width(width)
    if title:
        lines = wrapped(title, room, TITLE_SIZE + 1)  # Bold letters are wider.
        subtitle = wrapped(note, room) if note else alt.Undefined
        chart = chart.properties(title=alt.TitleParams(lines, subtitle=subtitle))
    text = {"labelFontSize": 11, "titleFontSize": TEXT_SIZE, "titleFontWeight": "normal"}
    return chart.configure(
        aria=False,  # A spoken description of each mark would give only our own field names.
        font="Helvetica, Arial, sans-serif",
        title={"anchor": "start", "fontSize": TITLE_SIZE, "subtitleColor": "#555555", "offset": 8},
        axis={**text, "gridColor": "#eeeeee", "labelSeparation": 6, "labelFlush": True},
        legend={**text, "orient": "bottom", "offset": 8, "titleLimit": room - 60},
        view={"stroke": None},
        **config,
    )


def text_width(text: str, size: int = TEXT_SIZE) -> float:
    """A generous estimate of a line's width in pixels."""
    return size * sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF" or letter in "MWm@%":
        return 1.0
    return 0.75 if letter.isupper() or letter == "w" else 0.3 if letter in " ,.:'ijlt" else 0.58


def wrapped(text: str, room: float, size: int = TEXT_SIZE, most: int | None = None) -> list[str]:
    """Text in escaped lines that each fit the room. Past `most` lines, its middle is cut out."""
    letters = int(len(text) * room / (text_width(text, size) or 1))
    while True:
        lines = wrap(text, max(letters, 2), break_on_hyphens=False)
        if most and len(lines) > most:  # The end often tells a name from its neighbours.
            lines[most - 1 :] = ["…" + text[-max(letters - 1, 1) :]]
        if letters <= 2 or all(text_width(line, size) <= room for line in lines):
            return list(map(escaped, lines)) or [""]
        letters -= 1


def axis_title(text: str, room: float) -> list[str]:
    """An axis's title, on at most three lines."""
    return wrapped(text, room, most=3)


def feature_named(schema: Schema, name: str) -> Feature:
    """The feature that a result names. A model without names of its own borrows the data's."""
    return next((feature for feature in schema.features if feature.name == name), Feature(name))


def feature_axis(
    field: Literal["x", "y"], feature: Feature, span: tuple[float, float] | None, room: float
) -> Channel:
    """An axis for a numeric feature's values. Dates, which are held as seconds, show as dates."""
    axis = alt.Axis(title=axis_title(printable(feature.name), room), grid=False)
    if feature.dates:
        axis.labelExpr = "utcFormat(1000 * datum.value, '%Y-%m-%d')"
    scale = alt.Scale(domain=list(span) if span else alt.Undefined, nice=False, zero=False)
    return (alt.X if field == "x" else alt.Y)(f"{field}:Q", axis=axis, scale=scale)


def colour_by(
    field: str,
    names: Sequence[str],
    width: int,
    title: str | None = None,
    palette: Sequence[str] = COLOURS,
    margin: int = 70,
) -> Channel:
    """A colour for each name, with a legend of as many columns as fit the width."""
    room = inner_width(width) - margin  # The legend starts at the plot's left edge.
    columns = max(1, int(room // (30 + max(text_width(name, 11) for name in names))))
    if len(names) > MOST_COLOURS:
        title = f"{title or field} (colours repeat)"
    legend = alt.Legend(
        title=title and escaped(title),
        columns=columns,
        labelLimit=room - 20,
        symbolLimit=0,
        symbolOpacity=1,
        direction="horizontal",
    )
    domain = list(map(escaped, names))
    scale = alt.Scale(domain=domain, range=list(palette))
    if len(names) > len(palette):
        scale = alt.Scale(domain=domain, scheme="category20")
    return alt.Color(f"{field}:N", scale=scale, legend=legend)


def rounded(number: float, digits: int, sign: str = "") -> str:
    """A number to so many significant digits, with an exponent only if it is huge or tiny."""
    if number == 0:
        return "0"
    return format(float(f"{number:.{digits}g}"), f"{sign},.15g")


def metric_name(metric: str) -> str:
    """A metric's name in words."""
    return "R²" if metric == "r2" else metric.replace("_", " ")


def output_position(outputs: Sequence[str], output: Label | None) -> int:
    """The position of a class among a result's outputs. The default is the last output."""
    if output is None:
        return len(outputs) - 1
    return outputs.index(one_of("output", str(output), outputs))


def output_name(quantity: str, output: str) -> str:
    """The words for what an explanation is of, such as "probability of malignant"."""
    wordings = {"prediction": "predicted", "class probability": "probability of"}
    return f"{wordings.get(quantity, f'{quantity} of')} {printable(output)}"
