"""Draw every picture in the docs: `python -m tests.charts.pictures`."""

from pathlib import Path

import altair as alt

import purerf as rf
from purerf import charts
from purerf.charts.style import titled

DOCS = Path(__file__).parents[2] / "docs"


def regions_side_by_side(data, models):
    panels = []
    for title, model in models.items():
        panel = charts.regions(rf.decision_regions(model, data, "x", "y", resolution=30), title)
        panel.config = alt.Undefined
        panels.append(panel.properties(width=260, height=260))
    return titled(alt.hconcat(*panels), "", 660)


def tree_and_forest():
    data = rf.noisy_diagonal(rf.Key(0), 100)
    models = {"One tree": rf.fit_tree(data), "A forest": rf.fit_forest(data, rf.Key(1))}
    return regions_side_by_side(data, models)


PICTURES = {"regions.svg": tree_and_forest}

if __name__ == "__main__":
    for name, draw in PICTURES.items():
        draw().save(DOCS / name)
