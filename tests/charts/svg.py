"""Read back what a chart drew."""

import re
from xml.etree import ElementTree

import vl_convert

from purerf.charts.escaping import WORD_JOINER


def drawn(chart):
    """The root of the chart's SVG. The chart must be valid Vega-Lite."""
    return ElementTree.fromstring(vl_convert.vegalite_to_svg(chart.to_dict()))


def texts(root):
    """Each piece of text, with its lines joined again and without invisible escapes."""
    return [
        " ".join(node.itertext()).replace(WORD_JOINER, "") for node in root.iterfind(".//{*}text")
    ]


def corners(path):
    """The points of an SVG path of straight lines."""
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([-\d.e]+),([-\d.e]+)", path)]


def records(chart, field):
    """The data of the layers that have this field."""
    spec = chart.to_dict()
    return [row for rows in spec["datasets"].values() for row in rows if field in row]


def assert_shown_whole(page):
    """The page does not scroll sideways, and no chart is shrunk or has any text cut off."""
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert (
        page.locator("svg:visible").evaluate_all(
            """(charts) => charts.flatMap((chart) => {
          const box = chart.getBoundingClientRect();
          if (box.width < chart.getAttribute("width") - 1) return ["shrunk"];
          return [...chart.querySelectorAll("text:not([opacity='0'])")].filter((text) => {
            const { left, right, top, bottom } = text.getBoundingClientRect();
            return left < box.left || right > box.right || top < box.top || bottom > box.bottom;
          }).map((text) => text.textContent);
        })"""
        )
        == []
    )
