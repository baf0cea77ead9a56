"""The layout of a chart that has a named row for each feature or category."""

from collections.abc import Sequence

import altair as alt
from attrs import frozen

from purerf.charts.style import (
    LINE_HEIGHT,
    TEXT_STYLE,
    Channel,
    Chart,
    chart_of,
    inner_width,
    text_width,
    wrapped,
)

GAP, MOST_LINES = 8, 3


@frozen
class NamedRows:
    """Rows that are numbered from 0 at the top, with their names in a margin on the left."""

    lines: tuple[tuple[str, ...], ...]
    """Each name, wrapped to the margin."""

    @property
    def margin(self) -> int:
        return GAP + round(max(text_width(line) for name in self.lines for line in name))

    @property
    def height(self) -> int:
        return len(self.lines) * max(24, 4 + LINE_HEIGHT * max(map(len, self.lines)))

    def y(self, field: str = "row") -> Channel:
        """The channel that places a mark by its row number, which may have a fraction."""
        scale = alt.Scale(domain=[len(self.lines) - 0.5, -0.5], nice=False)
        return alt.Y(f"{field}:Q", axis=None, scale=scale)

    def names(self) -> Chart:
        """A layer of the names. They are marks, since an axis would cut a long name short."""
        row_height = self.height / len(self.lines)
        records = [
            {"name": "\n".join(name), "row": row - (len(name) - 1) * LINE_HEIGHT / 2 / row_height}
            for row, name in enumerate(self.lines)
        ]
        marks = chart_of(records).mark_text(align="right", dx=-GAP, **TEXT_STYLE)
        return marks.encode(self.y(), x=alt.value(0), text="name:N")


def named_rows(names: Sequence[str], width: int) -> NamedRows:
    """Rows whose names take at most two fifths of the width."""
    room = inner_width(width) * 0.4
    return NamedRows(tuple(tuple(wrapped(name, room, most=MOST_LINES)) for name in names))
