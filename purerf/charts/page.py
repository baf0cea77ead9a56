"""One HTML page with everything in it. It loads nothing, and escapes all the text it is given.

A page's controls only choose among frames that Python has already drawn.
"""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NewType

import vl_convert

from purerf.charts.style import Chart

Html = NewType("Html", str)

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"

_STYLE = """
body { font: 16px/1.5 Helvetica, Arial, sans-serif; color: #222; background: white;
       max-width: 1120px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 1.8em; border-bottom: 1px solid #ddd; }
p { max-width: 46em; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: 0.2em 1.5em 0.2em 0; border-bottom: 1px solid #eee; }
label { margin-right: 2em; white-space: nowrap; }
input, select { font: inherit; vertical-align: middle; }
.beside { display: flex; flex-wrap: wrap; gap: 1em 2.5em; align-items: flex-start; }
.figure { margin: 1em 0; overflow-x: auto; max-width: 100%; }
.cut { position: absolute; border-left: 2px dashed #D55E00; }
.handle { position: absolute; margin: 0; opacity: 0; cursor: ew-resize; }
"""

_SCRIPT = """
for (const stage of document.querySelectorAll(".stage")) {
  const show = () => {
    const values = [...stage.querySelectorAll("select, input")].map((control) => control.value);
    for (const frame of stage.querySelectorAll("[data-when]")) {
      frame.hidden = !frame.dataset.when.split(" ").every((value, at) => value === values[at]);
    }
  };
  stage.addEventListener("input", show);
  show();
}
"""


def page(title: str, parts: Iterable[Html]) -> str:
    """The whole document."""
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<link rel="icon" href="data:,">{text("title", title)}<style>{_STYLE}</style>'
    )
    body = "\n".join([text("h1", title), *parts, f"<script>{_SCRIPT}</script>"])
    return f'<!doctype html>\n<html lang="en"><head>{head}</head>\n<body>\n{body}\n</body></html>\n'


def element(tag: str, *children: Html, **attributes: object) -> Html:
    """`data_when` becomes `data-when`, and `class_` becomes `class`."""
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="{escape(str(value))}"'
        for name, value in attributes.items()
    )
    return Html(f"<{tag}{written}>" + ("" if tag == "input" else f"{''.join(children)}</{tag}>"))


def text(tag: str, content: str, **attributes: object) -> Html:
    """An element that holds only text."""
    return element(tag, Html(escape(content)), **attributes)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """A table of text."""
    top = element("tr", *(text("th", cell) for cell in header)) if header else Html("")
    return element(
        "table", top, *(element("tr", *(text("td", cell) for cell in row)) for row in rows)
    )


def figure(chart: Chart) -> Html:
    """A chart as inline SVG, in which Vega has escaped the text."""
    drawn = vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
    return element("div", Html(drawn), class_="figure")


def beside(*parts: Html) -> Html:
    """Side by side, if there is room."""
    return element("div", *parts, class_="beside")


def stage(*parts: Html) -> Html:
    """Controls, and the frames that they choose among."""
    return element("div", *parts, class_="stage")


def frame(values: Sequence[object], *parts: Html) -> Html:
    """It shows when the first controls of its stage have these values."""
    return element("div", *parts, data_when=" ".join(map(str, values)), hidden="")


def choice(label: str, options: Sequence[str]) -> Html:
    """A menu, whose value is the position of an option."""
    listed = (text("option", option, value=position) for position, option in enumerate(options))
    return element("label", text("span", f"{label} "), element("select", *listed))


def slider(label: str, least: int, most: int, start: int) -> Html:
    """A slider over whole numbers."""
    return element(
        "label",
        text("span", f"{label} "),
        element("input", type="range", min=least, max=most, value=start),
    )
