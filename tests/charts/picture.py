"""Draw the README's picture: `python -m tests.charts.picture docs/regions.svg`."""

import sys

import altair as alt

import purerf as rf
from purerf import charts
from purerf.charts.style import finished


def picture():
    data = rf.noisy_diagonal(rf.Key(0), 100)
    models = {"One tree": rf.fit_tree(data), "A forest": rf.fit_forest(data, rf.Key(1))}
    panels = []
    for title, model in models.items():
        panel = charts.regions(rf.decision_regions(model, data, "x", "y", resolution=30), title)
        panel.config = alt.Undefined
        panels.append(panel.properties(width=300, height=300))
    return finished(alt.hconcat(*panels), sized=False)


if __name__ == "__main__":
    picture().save(sys.argv[1])
