"""Small tables, each of which makes the report say something different."""

from functools import partial
from random import Random

import purerf as rf


def normal_rows(count, width):
    gauss = Random(0).gauss
    return [[gauss() for _ in range(width)] for _ in range(count)]


def houses():
    """The town matters most, the effects add up, as suits boosting, and prices are large."""
    rows = [[f"town {row % 25}", *others] for row, others in enumerate(normal_rows(150, 3))]
    prices = [5e5 + 2e4 * (row % 25) + 5e4 * area for row, (_, area, *_) in enumerate(rows)]
    return rf.regression(rows, prices, names=["town", "area", "noise", "more"], target="price")


def noise():
    rows = normal_rows(60, 3)
    return rf.regression([row[:2] for row in rows], [row[2] for row in rows])


def classes(count, width):
    rows = sorted(normal_rows(60, width))
    return rf.classification(rows, [f"c{row * count // 60}" for row in range(60)])


def twins():
    """Six noisy measurements of the one thing that decides the label, and some gaps."""
    rows = normal_rows(120, 7)
    measured = [[size + error / 3 for error in errors] for size, *errors in rows]
    for row in measured[::30]:
        row[:] = [None] * len(row)
    return rf.classification(measured, [size > 0 for size, *_ in rows])


def separable():
    """Every model is always right, so they tie."""
    rows = [[row % 2, row % 2] for row in range(30)]
    return rf.classification(rows, "ab" * 15, weights=[1, 2, 3] * 10)


TABLES = {
    "houses": houses,
    "noise": noise,
    "six classes": partial(classes, 6, 16),
    "twelve classes": partial(classes, 12, 2),
    "twins": twins,
    "separable": separable,
}
