"""Charts, each a pure function from results of `purerf.analysis` to an Altair chart.

A chart shows in a notebook, and `chart.save("name.svg")` or `.png` writes it.
"""

from purerf.charts import extra  # noqa: F401
from purerf.charts.drawing import tree
from purerf.charts.plots import correlation, curves, gains, importance, pruning, regions, sweep

__all__ = ["correlation", "curves", "gains", "importance", "pruning", "regions", "sweep", "tree"]
