"""Draw every picture in the docs: `python -m tests.charts.pictures`."""

from contextlib import chdir

import altair as alt

import purerf as rf
from purerf import charts
from purerf.charts.style import titled
from tests.test_docs import ROOT, run_examples
from tests.test_guide import CHAPTERS


def tree_beside_forest():
    data = rf.noisy_diagonal(rf.Key(0), 100)
    models = {"One tree": rf.fit_tree(data), "A forest": rf.fit_forest(data, rf.Key(1))}
    panels = []
    for title, model in models.items():
        panel = charts.regions(rf.decision_regions(model, data, "x", "y", resolution=30), title)
        panel.config = alt.Undefined
        panels.append(panel.properties(width=260, height=260))
    return titled(alt.hconcat(*panels), "", 660)


def draw_all(docs):
    """The README's picture, and then the guide's, which its own examples draw."""
    tree_beside_forest().save(docs / "regions.svg")
    with chdir(docs / "guide"):
        for chapter in CHAPTERS:
            if "```pycon charts" in chapter.read_text(encoding="utf-8"):
                run_examples(chapter, ["pycon", "pycon charts"])


if __name__ == "__main__":
    draw_all(ROOT / "docs")
