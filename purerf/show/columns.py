"""Text and numbers in columns."""

from collections.abc import Sequence


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows of cells, with each column padded to one width.

    >>> from purerf.show.columns import aligned
    >>> print(aligned([["a", "1"], ["long", "2"]]))
    a     1
    long  2
    """
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def figure(number: float, sign: str = "") -> str:
    """Four decimal places for a number near 1, and otherwise four significant digits.

    >>> from purerf.show.columns import figure
    >>> [figure(number) for number in (0.95, 0, 31415.9, 2e-7)]
    ['0.9500', '0.0000', '3.142e+04', '2e-07']
    """
    return format(number, sign + (".4f" if number == 0 or 5e-5 <= abs(number) < 10 else ".4g"))
