"""One HTML page with everything in it. It loads nothing, and escapes all the text it is given."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import pairwise
from typing import NewType

import vl_convert

from purerf.charts.escaping import WORD_JOINER
from purerf.charts.style import Chart

Html = NewType("Html", str)

# In pixels: the room on a screen 360 wide, and on the narrowest screen that is not a phone.
NARROW, WIDE = 328, 608

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
_LONG_WORD = 12


def page(title: str, parts: Iterable[Html]) -> str:
    """The whole document."""
    style, script = (
        (files(__package__) / name).read_text(encoding="utf-8") for name in ("page.css", "page.js")
    )
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<link rel="icon" href="data:,">{text("title", title)}<style>{style}</style>'
    )
    body = "\n".join([text("h1", title), *parts, f"<script>{script}</script>"])
    return f'<!doctype html>\n<html lang="en"><head>{head}</head>\n<body>\n{body}\n</body></html>\n'


def element(tag: str, *children: Html, **attributes: object) -> Html:
    """An element. In attributes, `data_when` becomes `data-when`, and `class_` becomes `class`."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
    )
    return Html(f"<{tag}{written}>" + ("" if tag == "input" else f"{''.join(children)}</{tag}>"))


def text(tag: str, content: str, **attributes: object) -> Html:
    """An element that holds only text."""
    return element(tag, Html(escape(content)), **attributes)


def bullets(*items: str) -> Html:
    """A list of sentences."""
    return element("ul", *(text("li", item) for item in items))


def outline(lines: Sequence[tuple[int, str]]) -> Html:
    """Nested lists, from each line's level and text. A line holds the deeper lines after it."""
    if not lines:
        return Html("")
    starts = [number for number, (level, _) in enumerate(lines) if level == lines[0][0]]
    items = (
        element("li", text("span", lines[start][1]), outline(lines[start + 1 : end]))
        for start, end in pairwise([*starts, len(lines)])
    )
    return element("ul", *items, class_="outline")


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """A table of text."""
    top = element("tr", *(text("th", cell) for cell in header)) if header else Html("")
    return element("table", top, *(element("tr", *map(_cell, row)) for row in rows))


def _cell(content: str) -> Html:
    """A cell with a long word may break it, so that its table fits a phone."""
    is_long = any(len(word) > _LONG_WORD for word in content.split())
    return text("td", content, class_="long") if is_long else text("td", content)


def figure(chart: Chart, description: str, kind: str = "") -> Html:
    """A chart as inline SVG, in which Vega has escaped the text."""
    drawn = vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
    drawn = drawn.replace(WORD_JOINER, "")  # Once the chart is drawn, its text needs no escape.
    return element("div", Html(drawn), class_=f"figure {kind}", role="img", aria_label=description)


def figure_at_two_widths(draw: Callable[..., Chart], description: str) -> Html:
    """A chart with long labels, drawn by `draw(width=...)` for a phone and for a larger screen."""
    wide, narrow = draw(width=WIDE), draw(width=NARROW)
    return element("div", figure(wide, description, "wide"), figure(narrow, description, "narrow"))


def beside(*parts: Html) -> Html:
    """Panels of the `NARROW` width, side by side if there is room."""
    return element("div", *parts, class_="beside")


def stage(*parts: Html, **attributes: object) -> Html:
    """Menus and at most one slider, with the frames that they choose among."""
    notice = element("noscript", text("p", "Scripts are off, so these controls do nothing."))
    return element("div", notice, *parts, class_="stage", **attributes)


def frame(values: Sequence[float], *parts: Html, start: Sequence[float]) -> Html:
    """Parts that show only when the first controls of their stage have these values.

    The controls begin at the values in `start`, and that frame shows even without scripts.
    """
    when = " ".join(map(str, values))
    if list(values) == list(start):
        return element("div", *parts, data_when=when)
    return element("div", *parts, data_when=when, hidden="")


def menu(label: str, options: Iterable[str]) -> Html:
    """A menu, whose value is the position of the chosen option."""
    listed = (text("option", option, value=position) for position, option in enumerate(options))
    return element("label", text("span", f"{label} "), element("select", *listed))


def slider(label: str, least: float, most: float, start: float, step: float = 1) -> Html:
    """A slider that shows its value."""
    control = element("input", type="range", min=least, max=most, step=step, value=start)
    value = text("output", str(start), aria_hidden="true")  # The slider itself speaks its value.
    return element("label", text("span", f"{label} "), control, Html(" "), value)
